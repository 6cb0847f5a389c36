"""The flow diagram: from the rows read to the rows used, and on to the groups that are compared."""

from __future__ import annotations

from ...results.account import Exclusion
from ...results.baseline import Baseline
from ...results.results import Results
from ..blocks import Figure, Section
from ..layout import SectionSpec
from ..plots import Flow, Stage
from ..translator import Translator
from ..vocabulary import is_cases_and_controls
from .baseline import group_names

_MOST_ARMS = 5
_MOST_GAPS_NAMED = 5


def section(results: Results, say: Translator) -> Section:
    return Section(say("flow.title"), (_figure(results, say),))


def _figure(results: Results, say: Translator) -> Figure:
    data = results.data
    # In a table of counts, a row is not an individual.
    counted = data.grouped or data.weights is not None
    stages = []
    if data.exclusions:
        lines = tuple(line for step in data.exclusions for line in _excluded(results, say, step, counted))
        stages.append(Stage(say("flow.read_counts" if counted else "flow.read", count=data.rows_read), lines))
    used = say("flow.used_counts" if counted else "flow.used", rows=data.rows_used, count=data.trials)
    arms = _arms(results, say)
    stages.append(Stage(used if arms else say("flow.with_events", group=used, events=data.events)))
    alt = say.series([*(text for stage in stages for text in (stage.text, *stage.excluded)), *arms]).replace("\n", " ")
    caption = [say("flow.caption")]
    if not data.exclusions:
        caption.append(say("flow.none_excluded"))
    elif sum(data.missing.values()) > data.rows_incomplete:
        caption.append(say("flow.overlap"))
    return Figure("flow", say.join(caption), (Flow(alt, tuple(stages), arms),))


def _excluded(results: Results, say: Translator, step: Exclusion, counted: bool) -> list[str]:
    key = "flow.excluded"
    if counted:
        key = "flow.excluded_counts" if step.individuals else "flow.excluded_records"
    lines = [say(key, reason=step.reason, count=step.rows, individuals=step.individuals)]
    if step.kind == "incomplete":
        gaps = list(results.data.missing.items())
        lines += [say("flow.gaps", name=_label(results, say, name), count=n) for name, n in gaps[:_MOST_GAPS_NAMED]]
        if len(gaps) > _MOST_GAPS_NAMED:
            lines.append(say("flow.more_gaps", count=len(gaps) - _MOST_GAPS_NAMED))
    return lines


def _label(results: Results, say: Translator, column: str) -> str:
    return results.data.outcome_label if column == results.data.outcome else say.label(column)


def _arms(results: Results, say: Translator) -> tuple[str, ...]:
    baseline = results.find(Baseline)
    if baseline is None or len(baseline.groups) > _MOST_ARMS:
        return ()
    groups = list(zip(group_names(results, baseline, say), baseline.groups, strict=True))
    if baseline.by == "outcome":
        sampled = is_cases_and_controls(results)
        return tuple(say("baseline.heading", group=name, count=group.size) for name, group in groups if sampled)
    label = say.label(baseline.variable)
    arms = [say("flow.arm", name=label, value=name, count=group.size, events=group.events) for name, group in groups]
    if ungrouped := baseline.size - sum(group.size for group in baseline.groups):
        arms.append(say("flow.unrecorded", name=label, count=ungrouped))
    return tuple(arms)


def _if_any_excluded(results: Results, say: Translator) -> Section | None:
    return section(results, say) if results.data.exclusions else None


SECTION = SectionSpec("flow", section)
IF_ANY_EXCLUDED = SectionSpec("flow", _if_any_excluded)
