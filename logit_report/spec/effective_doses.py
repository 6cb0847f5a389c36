"""Which effective doses are asked for."""

from __future__ import annotations

import re

from ..core.errors import OptionError
from ..i18n.strings import fold
from .options import Options

_USUAL = (0.1, 0.5, 0.9)
_PERCENT = re.compile(r"(?:[eli][dc])?(\d*\.?\d+)%?")  # 50, 99.9%, LC50


def probabilities_asked(options: Options) -> tuple[float, ...]:
    """In rising order. Values that are all under 1 were surely meant as shares, and are refused."""
    percents = set()
    for typed in (fold(it) for given in options.ed for it in re.split(r"[,、，\s]+", str(given)) if it):
        if not (found := _PERCENT.fullmatch(typed)) or not 0 < float(found[1]) < 100:
            raise OptionError("assay.not_percent", value=typed)
        percents.add(float(found[1]))
    if percents and max(percents) < 1:
        raise OptionError("assay.not_percent", value=f"{max(percents):g}")
    return tuple(round(it / 100, 14) for it in sorted(percents)) or _USUAL
