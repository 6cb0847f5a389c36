"""In a bioassay, a replicate's label only tells one batch from the next. It is no predictor."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n.messages import Message
from ...i18n.strings import words
from .. import vocabulary as known
from ..roles import Decision, LeaveOut, Roles
from .given import Given

_REPLICATE = known.Vocabulary("rep reps repl replicate replicates replication repeat run", "反復 繰り返し 繰返し 連")
_VESSEL = known.Vocabulary(
    "block tank vial jar cup dish beaker bottle tube cage plate well tray pot batch",
    "ブロック 水槽 容器 シャーレ ケージ",
)
_LABEL = known.Vocabulary("id no nr num number", "番号")


def replicates(given: Given, roles: Roles) -> Iterator[Decision]:
    """The scatter between groups is measured as heterogeneity. Individuals in one vessel are for the rule on groups."""
    options = given.options
    has_dose = any(it.numeric and known.DOSE.within(it.name) for it in given.summaries(roles.predictors))
    if not (has_dose or options.dose or options.ed or options.control_mortality):
        return
    for name in roles.optional:
        parts = [word.removesuffix("番号") for word in words(name) if word not in _LABEL]
        if len(parts) == 1 and (parts[0] in _REPLICATE or (parts[0] in _VESSEL and roles.outcome.grouped)):
            yield LeaveOut(name, Message("assay.replicate"))
