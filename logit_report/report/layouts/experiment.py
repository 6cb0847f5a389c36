"""The reports of an experiment: of one factor alone, such as an A/B test, and of factors crossed by design."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...design.terms import Term, variables_of
from ...results.arms import Arms
from ...results.results import Results
from ..blocks import Block, Bullets
from ..layout import Layout
from ..sections import (
    appendix,
    arms,
    baseline,
    calculator,
    checks,
    coefficients,
    comparisons,
    crossings,
    cutoffs,
    flow,
    opening,
    pairs,
    performance,
    predictors,
    terms,
)
from ..sentences import headline, is_contrast_of_contrasts
from ..translator import Translator
from ..vocabulary import Scale, translator_for
from . import optional

_MOST_COMPARED_IN_WORDS = 3


def _title(results: Results, say: Translator) -> str:
    return say("experiment.title", names=[say.label(predictor.variable.name) for predictor in results.predictors])


def _findings(results: Results, say: Translator) -> list[str]:
    found = results.find(Arms)
    if found is None:
        return opening.strongest(results, say)
    tests = _interaction_tests(results)
    told, has_rates = list(_interactions(results, say, tests)), False
    # An average over the other factor can be nil where the differences are large, and of both signs.
    modified = variables_of([term for term, p in tests.items() if p < say.alpha])
    for predictor in opening.by_strength(results):
        name, alone = predictor.variable.name, len(results.predictors) == 1
        reference, *others = own = found.by_factor[name]
        sentences, whole = [], predictor.whole
        if len(others) > 1:
            # A test with fewer degrees of freedom has left out a level that has only one outcome.
            sentences.append(arms.extremes(say, name, own, whole.p if whole and whole.df == len(others) else None))
        if name not in modified and len(others) <= (_MOST_COMPARED_IN_WORDS if alone else 1):
            sentences += [arms.comparison(say, name, arm, reference) for arm in others]
        has_rates |= any(sentences)
        told += [text for text in sentences if text] or [headline(results, say, predictor)]
    if has_rates and len(results.predictors) > 1:
        told.append(say("experiment.averaged", others=len(results.predictors) - 1))
    return told


def _interaction_tests(results: Results) -> dict[Term, float]:
    """The p of each."""
    return {
        test.term: test.p
        for test in results.terms
        if len(variables_of([test.term])) > 1 and test.p is not None and is_contrast_of_contrasts(results, test)
    }


def _interactions(results: Results, say: Translator, tests: Mapping[Term, float]) -> Iterator[str]:
    scale = Scale.of(results.fit.link, say)
    for term, p in tests.items():
        names = [say.label(name) for name in variables_of([term])]
        if p < say.alpha:
            yield say("experiment.interact", names=names, link=scale.link, p=say.p_phrase(p))
        elif not terms.omits_separated(results):
            yield say("experiment.may_not_interact", names=names, link=scale.link, p=say.p_phrase(p))


def _opening(results: Results, say: Translator) -> Iterator[Block]:
    yield from opening.sample_blocks(results, say)
    found = results.find(Arms)
    if found and [len(own) for own in found.by_factor.values()] == [2]:
        yield arms.key_figures(say, *next(iter(found.by_factor.items())))
    yield Bullets(tuple(_findings(results, say)))
    yield from opening.warning_blocks(results, say)
    yield from opening.choice_blocks(results, say)


def _summary(results: Results, say: Translator) -> Iterator[str]:
    yield opening.sample(results, say)
    yield from (f"- {text}" for text in _findings(results, say))
    yield from opening.warning_lines(results, say)
    yield from opening.choice_lines(results, say)


_OF_THE_MODEL = (
    comparisons.SECTION,
    cutoffs.SECTION,
    coefficients.SECTION,
    checks.SECTION,
    calculator.SECTION,
    optional.METHODS,
)

ONE_FACTOR = Layout[Results](
    translator=translator_for,
    title=_title,
    subtitle=opening.subtitle,
    opening=_opening,
    summary=_summary,
    sections=(arms.SECTION, pairs.SECTION, *_OF_THE_MODEL),
    appendix=(flow.IF_ANY_EXCLUDED, baseline.SECTION, predictors.SECTION, performance.SECTION, *appendix.SECTIONS),
)
CROSSED_FACTORS = replace(
    ONE_FACTOR, sections=(crossings.SECTION, arms.SECTION, terms.SECTION, pairs.SECTION, *_OF_THE_MODEL)
)
