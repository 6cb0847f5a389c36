"""The columns within whose levels a saved model is validated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.errors import OptionError
from ..core.parts import Parts
from ..data.cells import marked_numbers
from ..data.naming import Names
from ..data.preparation.recode import is_genotype
from ..data.preparation.scales import graded
from ..design.steps import Cut
from ..design.terms import Variable
from ..i18n.strings import squeeze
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
            variable = variable or Variable(name, name)
            marks = (*variable.missing_marks, *names.marks[name])
            yield _by_its_values(variable, sheets.sum(spellings_in, name, marks))


def _cut(name: str, asked: Sequence[str]) -> Cut:
    points = marked_numbers(asked)
    if len(points) < len(asked) or points != sorted(set(points)):
        raise OptionError("external.cut_points", column=name, value=",".join(asked))
    return Cut(tuple(points))


def _by_its_values(variable: Variable, spellings: set[str]) -> Variable:
    match_case = any(is_genotype(it) and it not in (it.lower(), it.upper()) for it in spellings)
    if match_case:
        levels = sorted(set(map(squeeze, spellings)))
    else:
        # 2.0 is shown as 2, and 007 as it stands.
        levels = [key if "." in it and marked_numbers([it]) else it for key, it in distinct_values(spellings).items()]
    most = _MOST_NUMBERS if len(marked_numbers(levels)) == len(levels) else _MOST_LEVELS
    if len(levels) > most:
        raise OptionError("external.needs_groups", column=variable.name, most=most)
    as_words = Variable(variable.name, variable.label, tuple(graded(levels) or levels), numbers=False)
    return replace(as_words, match_case=match_case, missing_marks=variable.missing_marks)
