"""The models that --exposure, --adjust and --add ask for, each of which holds the one before."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..core.errors import OptionError
from ..core.flags import flag
from ..design.terms import Term, TermComponent, Variable, variables_of
from ..spec.formula import Formula
from ..spec.options import Options

# From a name as it was typed, and the option that gave it, to the column. It refuses a name that is none.
Resolve = Callable[[str, str], str]


@dataclass(frozen=True)
class Nesting:
    """Terms are as a formula writes them: not yet marked as categories, and without their knots."""

    exposure: str | None
    exposure_terms: tuple[Term, ...]
    steps: tuple[tuple[Term, ...], ...]  # what each --adjust or --add puts in

    @classmethod
    def of(cls, options: Options, is_column: Callable[[str], bool], column: Resolve) -> Nesting:
        def terms_of(typed: Iterable[str], option: str) -> tuple[Term, ...]:
            return tuple(dict.fromkeys(term for it in typed for term in _terms(it, option, is_column, column)))

        option = "adjust" if options.adjust else "add"
        steps = tuple(terms_of(group, option) for group in options.adjust or options.add)
        own = terms_of([options.exposure], "exposure") if options.exposure is not None else ()
        if options.exposure is not None and len(variables_of(own)) != 1:
            raise OptionError("question.one_exposure", value=options.exposure)
        return cls(next(iter(variables_of(own)), None), own, steps)

    @property
    def terms(self) -> list[Term]:
        return [*self.exposure_terms, *(term for step in self.steps for term in step)]

    @property
    def bare(self) -> list[str]:
        """The columns that are written as they stand."""
        return variables_of(it for it in self.terms if all(part.transform == "identity" for part in it))

    def all_terms(self, base: Iterable[Term]) -> list[Term]:
        """Those of the last model. A bare exposure gives way to a form of it that another option writes."""
        rest = [*base, *(term for step in self.steps for term in step)]
        forms = {term[0].transform for term in rest if variables_of([term]) == [self.exposure]} - {"power"}
        own = [] if forms and self.exposure_terms == ((TermComponent(self.exposure or ""),),) else self.exposure_terms
        first = sorted([*own, *rest], key=lambda term: (len(term), variables_of([term]) != [self.exposure]))
        distinct: dict[frozenset[TermComponent], Term] = {}
        for term in first:
            distinct.setdefault(frozenset(term), term)
        return list(distinct.values())

    def nested(self, terms: Sequence[Term], variables: Mapping[str, Variable]) -> tuple[tuple[Term, ...], ...]:
        """The terms of each model, given all of them as they were coded."""
        if not (self.exposure or self.steps):
            return ()
        added_in = {_form(term): at for at, step in reversed(list(enumerate(self.steps, 1))) for term in step}

        def stage(term: Term) -> int:
            # An indicator of gaps enters with the variable whose gaps they are.
            if indicated := variables[term[0].variable].indicates:
                return min(stage(it) for it in terms if indicated in variables_of([it]))
            return -1 if variables_of([term]) == [self.exposure] else added_in.get(_form(term), 0)

        stages = sorted(set(map(stage, terms)))
        if not self.exposure and len(stages) < 2:
            raise OptionError("question.nothing_to_add_to")
        return tuple(_without_repeats([it for it in terms if stage(it) <= last]) for last in stages)


def _form(term: Term) -> frozenset[tuple[str, str, tuple[float, ...]]]:
    """What a term keeps through coding, which marks its categories and places its knots."""
    return frozenset(
        (
            it.variable,
            "identity" if it.transform == "level" else it.transform,
            it.parameters * (it.transform == "power"),
        )
        for it in term
    )


def _without_repeats(terms: list[Term]) -> tuple[Term, ...]:
    """A spline holds the straight line that an earlier model had."""
    curved = {(TermComponent(term[0].variable),) for term in terms if len(term) == 1 and term[0].transform == "spline"}
    return tuple(term for term in terms if term not in curved)


def _terms(typed: str, option: str, is_column: Callable[[str], bool], column: Resolve) -> list[Term]:
    """A column, several with commas between, or the right side of a formula."""
    if is_column(typed) or not re.search(r"[~+*:()^`（＊：＋]", typed):
        names = [typed] if is_column(typed) else filter(None, map(str.strip, re.split("[,、]", typed)))
        return [(TermComponent(column(name, option)),) for name in names]

    def no_dot() -> list[str]:
        raise OptionError("question.no_dot", option=flag(option))

    return Formula(f"~ {typed}").terms(lambda name: column(name, option), no_dot)
