"""Every pair of a factor's levels: Wald contrasts with Tukey's adjustment, as R's emmeans gives them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from ...core.errors import OptionError
from ...core.parts import Floats
from ...i18n.messages import Message
from ...models.fit import Fit
from ...results.fit import Estimate
from ...results.pairwise import Family, Pair, Pairwise
from ...results.predictors import Setting
from ..contrasts import modifier_settings, values_at
from .studentised_range import tukey_critical, tukey_p

MOST_PAIRS = 2000


def compare_pairs(fit: Fit, names: Sequence[str]) -> Pairwise:
    for name in names:
        _check(fit, name)
    families = tuple(
        _family(fit, name, given) for name in names for given in product(*modifier_settings(fit.design, name))
    )
    sentence = Message("pairwise.methods", names=list(names))
    return Pairwise(families=families, is_ratio=fit.design.link.is_logit, methods=(sentence,))


def count_pairs(fit: Fit, name: str) -> int:
    families = math.prod(map(len, modifier_settings(fit.design, name)))
    return families * math.comb(len(fit.spec.variables[name].levels), 2)


def _check(fit: Fit, name: str) -> None:
    if name not in fit.spec.variables:
        raise OptionError("pairwise.not_in_model", column=name)
    if not fit.spec.variables[name].levels:
        raise OptionError("pairwise.not_a_category", column=name)
    if fit.vcov is None:
        raise OptionError("pairwise.needs_intervals")
    if (count := count_pairs(fit, name)) > MOST_PAIRS:
        raise OptionError("pairwise.too_many", column=name, count=count, limit=MOST_PAIRS)


def _family(fit: Fit, name: str, given: tuple[Setting, ...]) -> Family:
    design_info, levels = fit.design_info, fit.spec.variables[name].levels
    values = values_at(design_info.variables, [{**dict(given), name: level} for level in levels])
    rows = design_info.standardised(values, len(levels))  # (columns, levels)
    gaps = design_info.alias_gaps(design_info.binding_aliases, values, rows)
    pairs = list(combinations(range(len(levels)), 2))
    # The data determine a difference if its two ends stray alike from the relations that made columns aliased.
    contrasts = {
        (start, to): contrast
        for start, to in pairs
        if (contrast := rows[:, to] - rows[:, start]).any() and np.allclose(gaps[:, to], gaps[:, start], atol=1e-6)
    }
    means = len({level for pair in contrasts for level in pair})
    estimates = {pair: _adjusted(fit, contrast, means) for pair, contrast in contrasts.items()}
    return Family(
        name, given, tuple(Pair(levels[start], levels[to], estimates.get((start, to))) for start, to in pairs)
    )


def _adjusted(fit: Fit, contrast: Floats, means: int) -> Estimate:
    wald = fit.contrast(contrast)
    if wald.se is None:
        return wald
    df = fit.df(contrast)
    half = tukey_critical(fit.level, means, df) * wald.se
    return replace(wald, low=wald.value - half, high=wald.value + half, p=tukey_p(wald.value / wald.se, means, df))
