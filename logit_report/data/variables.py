"""What is learned from the training rows about each predictor: its levels, range, fill value and knots."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..cases import Cases, Wanted, learn
from ..errors import DataError, OptionError
from ..model.terms import Factor, Piece, Term, Variable
from ..options import suggestion
from ..parts import Integers, Parts
from ..places import Places
from ..results import Choice, choice
from ..tally import Earliest, Grid, Span, Tally
from . import vocabulary as known
from .cells import marked_numbers
from .table import Profile

LEARNED = ("median", "mean", "mode")
# Harrell's quantiles for the outermost knots of a restricted cubic spline; the rest are evenly spaced.
_OUTER_KNOT = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


def tallies_of(cases: Cases, grids: Mapping[str, Grid | None]) -> dict[str, Tally]:
    return {name: Tally.of(cases.values[name], cases.events, cases.trials, grid) for name, grid in grids.items()}


def spans_of(cases: Cases, names: Collection[str]) -> dict[str, Span]:
    return {name: Span.of(cases.values[name]) for name in names}


def ordered_levels(
    profile: Profile, tally: Tally, wanted: str | None, blank: str | None, choices: list[Choice]
) -> tuple[str, ...]:
    """The levels that the rows hold, with the reference first."""
    every = profile.levels
    levels = [*filter(None, [blank]), *(every[int(code)] for code in tally.values)]
    if wanted is not None:
        reference = _level(profile, wanted, levels, "--reference")
    else:
        absences = [] if profile.order else [level for level in levels if known.denies(level, levels)]
        reference = (absences or levels)[0]
        if levels != ["0", "1"]:
            choices.append(choice("reference", "--reference", column=profile.name, level=reference))
    return (reference, *(level for level in levels if level != reference))


def _level(profile: Profile, wanted: str, levels: list[str] | tuple[str, ...], option: str) -> str:
    found = wanted if wanted in levels else profile.find(wanted)
    if found is None or found not in levels:
        hint = suggestion(wanted, levels)
        raise OptionError("option.no_level", option=option, column=profile.name, level=wanted, levels=levels, hint=hint)
    return found


def recoding(profile: Profile, levels: tuple[str, ...]) -> Integers:
    """From positions among a column's levels to positions among the model's, with −2 for one that it lacks."""
    positions = {level: index for index, level in enumerate(levels)}
    return np.array([*(positions.get(level, -2) for level in profile.levels), -1], np.int16)


def recode(cases: Cases, recodings: Mapping[str, Integers]) -> Cases:
    """The rows under the model's levels. A test row with a level that training lacked cannot be scored."""
    values = {name: table[cases.values[name]] for name, table in recodings.items()}
    seen = np.logical_and.reduce([np.ones(len(cases), bool), *(codes != -2 for codes in values.values())])
    return replace(cases, values=cases.values | values).select(seen)


def fill_values(
    cases: Parts[Cases],
    rows: int,
    asked: Mapping[str, str],
    variables: Mapping[str, Variable],
    profiles: Mapping[str, Profile],
) -> dict[str, float]:
    fills, wanted = {}, []
    for name, text in asked.items():
        variable, how = variables[name], text.lower()
        if how == "mode" and not cases.local and not profiles[name].levels:
            raise OptionError("limit.mode", column=name)
        if how in LEARNED and (how == "mode" or not variable.levels):
            wanted.append(Wanted(name, how, variable.span))
        elif variable.levels and how in LEARNED:
            raise OptionError("option.impute_category", column=name, how=how)
        elif variable.levels:
            fills[name] = float(variable.levels.index(_level(profiles[name], text, variable.levels, "--impute")))
        elif (number := marked_numbers([text])) and np.isfinite(number[0]):
            fills[name] = number[0]
        else:
            raise OptionError("option.impute_how", column=name, value=text)
    return fills | dict(zip((want.name for want in wanted), learn(cases, rows, wanted), strict=True))


def with_knots(terms: list[Term], cases: Parts[Cases], rows: int, variables: Mapping[str, Variable]) -> list[Term]:
    """The terms, with each spline's count of knots replaced by their places."""
    placed: dict[Factor, Factor] = {}
    for factor in {it for term in terms for it in term if it.transform == "spline" and len(it.parameters) == 1}:
        name, count = factor.variable, int(factor.parameters[0])
        shares = np.linspace(_OUTER_KNOT[count], 1 - _OUTER_KNOT[count], count)
        knots = learn(cases, rows, [Wanted(name, float(share), variables[name].span) for share in shares])
        if len(set(knots)) < count:
            raise DataError("data.tied_knots", column=name, count=count)
        placed[factor] = replace(factor, parameters=tuple(knots))
    return [tuple(placed.get(factor, factor) for factor in term) for term in terms]


def check_domains(terms: list[Term], cases: Parts[Cases], places: Places) -> None:
    """Refuse a value for which a transform has no answer, such as the log of a dose of 0."""
    factors = [
        it for it in dict.fromkeys(it for term in terms for it in term) if it.transform not in ("identity", "level")
    ]
    for factor, first in (cases.sum(_undefined, factors) if factors else {}).items():
        where = {"term": factor.text(), "column": factor.variable, "place": places.of(first.line)}
        if factor.transform.startswith("log") and first.value == 0:
            raise DataError("data.log_of_zero", mark=f"{factor.variable}=0", **where)
        raise DataError("data.undefined", value=first.value, **where)


def _undefined(cases: Cases, factors: list[Factor]) -> dict[Factor, Earliest]:
    found = {}
    for factor in factors:
        values = cases.values[factor.variable]
        if (wrong := ~np.isfinite(Piece(factor).value(values))).any():
            found[factor] = Earliest(int(cases.lines[wrong.argmax()]), float(values[wrong.argmax()]))
    return found
