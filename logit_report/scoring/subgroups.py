"""The columns within whose levels a saved model is validated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.errors import OptionError
from ..core.parts import Parts
from ..data.cells import marked_numbers
from ..data.naming import Names
from ..design.steps import Cut
from ..design.terms import Variable
from ..io.sheet import Sheet
from .outcomes import distinct_values, spellings_in
from .score import Scorer

_MOST_LEVELS, _MOST_NUMBERS = 50, 20


def subgroup_variables(scorer: Scorer, sheets: Parts[Sheet], names: Names) -> Iterator[Variable]:
    """Each is named as the new table names it. One of the model's categories keeps its levels, and is never filled."""
    for name in names.cut.keys() - set(names.subgroups):
        raise OptionError("external.cut_not_subgroup", column=name)
    known = {scorer.columns[it.name]: it for it in scorer.model.inputs if not it.indicates}
    for name in names.subgroups:
        variable = replace(scorer.new_column(known[name]).variable, name=name, fill=None) if name in known else None
        if name in names.cut:
            variable, cut = variable or Variable(name, name), _cut(name, names.cut[name])
            yield replace(variable, levels=cut.groups, preparation=replace(variable.preparation, cut=cut, pool=None))
        elif variable and variable.levels:
            yield variable
        else:
            marks = (*(variable.missing_marks if variable else ()), *names.marks[name])
            levels = _few(name, list(distinct_values(sheets.sum(spellings_in, name, marks)).values()))
            yield Variable(name, variable.label if variable else name, levels, numbers=False, missing_marks=marks)


def _cut(name: str, asked: Sequence[str]) -> Cut:
    points = marked_numbers(asked)
    if len(points) < len(asked) or points != sorted(set(points)):
        raise OptionError("external.cut_points", column=name, value=",".join(asked))
    return Cut(tuple(points))


def _few(name: str, levels: list[str]) -> tuple[str, ...]:
    most = _MOST_NUMBERS if len(marked_numbers(levels)) == len(levels) else _MOST_LEVELS
    if not 0 < len(levels) <= most:
        raise OptionError("external.needs_groups", column=name, most=most)
    return tuple(levels)
