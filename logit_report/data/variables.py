"""What is learned from the training rows about each predictor: its levels, range, fill value and knots."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..core.errors import DataError, OptionError
from ..core.parts import Integers, Parts
from ..core.places import Places
from ..core.tally import Earliest, Span, Tally
from ..design.terms import BasisFunction, Term, TermComponent, Variable
from ..sample.observations import Observations
from ..sample.statistics import StatisticRequest, exact_statistics
from .cells import marked_numbers
from .naming import FILLS, INDICATOR
from .preparation.recode import no_such_level
from .preparation.words import denies, is_remainder
from .table import ColumnSummary

# A level is rare with under this share or count of the individuals, and under a quarter of an even share.
_RARE_SHARE, _RARE_COUNT = 0.05, 10
# Harrell's quantiles for the outermost knots of a restricted cubic spline; the rest are evenly spaced.
_OUTER_KNOT = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


def spans_of(observations: Observations, names: Collection[str]) -> dict[str, Span]:
    return {name: Span.of(observations.values[name]) for name in names}


def ordered_levels(summary: ColumnSummary, tally: Tally, wanted: str | None) -> tuple[str, ...]:
    """The levels that the rows hold, with the reference first."""
    every = summary.levels
    counts = {every[int(code)]: float(trials) for code, trials in zip(tally.values, tally.trials, strict=True)}
    levels = list(counts)
    reference = _level(summary, wanted, levels, "--reference") if wanted else _reference(summary, counts)
    return (reference, *(level for level in levels if level != reference))


def _reference(summary: ColumnSummary, counts: Mapping[str, float]) -> str:
    """The level that means absence, or else the first that is neither rare nor a remainder such as "other"."""
    levels = list(counts)
    # An order that the user gave, or that a data frame's category declares, begins with the reference.
    if summary.order_given or (summary.order and not summary.labelled) or (summary.numeric and len(levels) == 2):
        return levels[0]
    proper = [level for level in levels if not is_remainder(level) and level not in summary.added_levels] or levels
    absences = [] if summary.order else [level for level in proper if denies(level, levels)]
    if len(proper) == 2 and (absences or summary.ordered):
        return (absences or proper)[0]
    total = sum(counts.values())
    fewest = min(max(_RARE_SHARE * total, _RARE_COUNT), total / len(levels) / 4)
    return next(
        (level for level in (*absences, *proper) if counts[level] >= fewest), max(proper, key=counts.__getitem__)
    )


def _level(summary: ColumnSummary, wanted: str, levels: list[str] | tuple[str, ...], option: str) -> str:
    found = wanted if wanted in levels else summary.find(wanted)
    if found is None or found not in levels:
        raise no_such_level(option, summary.name, wanted, levels)
    return found


def renumbering(summary: ColumnSummary, levels: tuple[str, ...]) -> Integers:
    """From positions among a column's levels to positions among the model's, with −2 for one that it lacks."""
    positions = {level: index for index, level in enumerate(levels)}
    return np.array([*(positions.get(level, -2) for level in summary.levels), -1], np.int16)


def renumbered(observations: Observations, renumberings: Mapping[str, Integers]) -> Observations:
    """The rows under the model's levels. A test row with a level that training lacked cannot be scored."""
    values = {name: table[observations.values[name]] for name, table in renumberings.items()}
    seen = np.logical_and.reduce([np.ones(len(observations), bool), *(codes != -2 for codes in values.values())])
    return replace(observations, values=observations.values | values).select(seen)


def fill_values(
    observations: Parts[Observations],
    rows: int,
    asked: Mapping[str, str],
    variables: Mapping[str, Variable],
    summaries: Mapping[str, ColumnSummary],
) -> dict[str, float]:
    fills, wanted = dict[str, float](), []
    for name, text in asked.items():
        variable, how = variables[name], text.lower()
        if level := summaries[name].missing_level:
            # Its gaps are a level already. The fill is for new rows, and only if the model has that level.
            fills |= {name: float(variable.levels.index(level))} if level in variable.levels else {}
            continue
        # Beside an indicator, the value that fills the gaps does not move a linear term.
        how = how if how != INDICATOR else "mode" if variable.levels else "median"
        if how == "mode" and not observations.local and not summaries[name].levels:
            raise OptionError("limit.mode", column=name)
        if how in FILLS and (how == "mode" or not variable.levels):
            wanted.append(StatisticRequest(name, how, variable.span))
        elif variable.levels and how in FILLS:
            raise OptionError("option.impute_category", column=name, how=how)
        elif variable.levels:
            fills[name] = float(variable.levels.index(_level(summaries[name], text, variable.levels, "--impute")))
        elif (number := marked_numbers([text])) and np.isfinite(number[0]):
            fills[name] = number[0]
        else:
            raise OptionError("option.impute_how", column=name, value=text)
    return fills | dict(zip((want.name for want in wanted), exact_statistics(observations, rows, wanted), strict=True))


def with_knots(
    terms: list[Term], observations: Parts[Observations], rows: int, variables: Mapping[str, Variable]
) -> list[Term]:
    """The terms, with each spline's count of knots replaced by their places."""
    placed: dict[TermComponent, TermComponent] = {}
    for component in {it for term in terms for it in term if it.transform == "spline" and len(it.parameters) == 1}:
        name, count = component.variable, int(component.parameters[0])
        shares = np.linspace(_OUTER_KNOT[count], 1 - _OUTER_KNOT[count], count)
        knots = exact_statistics(
            observations, rows, [StatisticRequest(name, float(share), variables[name].span) for share in shares]
        )
        if len(set(knots)) < count:
            raise DataError("data.tied_knots", column=name, count=count)
        placed[component] = replace(component, parameters=tuple(knots))
    return [tuple(placed.get(component, component) for component in term) for term in terms]


def check_domains(terms: list[Term], observations: Parts[Observations], places: Places) -> None:
    """Refuse a value for which a transform has no answer, such as the log of a dose of 0."""
    components = [
        it for it in dict.fromkeys(it for term in terms for it in term) if it.transform not in ("identity", "level")
    ]
    for component, first in (observations.sum(_undefined, components) if components else {}).items():
        where = {"term": component.text(), "column": component.variable, "place": places.of(first.line)}
        if component.transform.startswith("log") and first.value == 0:
            raise DataError("data.log_of_zero", mark=f"{component.variable}=0", **where)
        raise DataError("data.undefined", value=first.value, **where)


def _undefined(observations: Observations, components: list[TermComponent]) -> dict[TermComponent, Earliest]:
    found = {}
    for component in components:
        values = observations.values[component.variable]
        if (wrong := ~np.isfinite(BasisFunction(component).value(values))).any():
            found[component] = Earliest(int(observations.lines[wrong.argmax()]), float(values[wrong.argmax()]))
    return found
