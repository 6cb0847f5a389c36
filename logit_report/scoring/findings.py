"""What the reader of a saved model's validation must know."""

from __future__ import annotations

from collections.abc import Iterator

from ..i18n.messages import Message
from ..results.development import Development
from ..results.external import ExternalValidation
from ..results.findings import Finding

_FEWEST_EVENTS = 100  # Vergouwe et al. 2005; Collins et al. 2016
_NOTABLE_LOSS, _NOTABLE_OUTSIDE = 0.05, 0.2


def findings_of(found: ExternalValidation, trained: Development) -> Iterator[Finding]:
    rows, coding = found.rows, found.development.outcome
    if found.digest and found.digest == trained.digest:
        yield Finding("same_data", (), Message("external.same_data"))
    if trained.case_control and found.shows_risk:
        yield Finding("case_control", (), Message("external.was_case_control"), Message("external.say_case_control"))
    for it in found.shifts:
        if it.outside > _NOTABLE_OUTSIDE:
            name = it.variable.name
            yield Finding(
                "outside",
                (name,),
                Message("external.outside", column=name, share=it.outside),
                Message("external.check_units"),
            )
    for saved, read in (
        (trained.outcome.weights, coding.weights),
        (trained.outcome.survey_weights, coding.survey_weights),
    ):
        if saved and not (read or coding.weights or coding.survey_weights):
            yield Finding("unweighted", (saved.name,), Message("external.unweighted", column=saved.name))
    if trained.outcome.cluster and not coding.cluster:
        name = trained.outcome.cluster
        yield Finding("clustered", (name,), Message("external.unclustered", column=name))
    if (share := rows.unscored / (rows.read - rows.excluded)) > _NOTABLE_LOSS:
        yield Finding("missing", (), Message("external.many_unscored", share=share, reason=rows.reasons[0][0]))
    if min(found.events, found.individuals - found.events) < _FEWEST_EVENTS:
        counts = {"events": found.events, "others": found.individuals - found.events}
        yield Finding("few_events", (), Message("external.few_events", fewest=_FEWEST_EVENTS, **counts))
