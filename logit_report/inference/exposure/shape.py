"""How the outcome changes along the exposure: the trend over ordered levels, and the curve of an amount."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.errors import FitError
from ...design.terms import BasisFunction, TermComponent, Variable
from ...models.fit import Fit
from ...results.exposure import Curve
from ...results.fit import Estimate, TermTest
from ...results.predictors import Comparison
from ..contrasts import plan_comparisons, quartiles, reference_of
from ..hypotheses import Hypothesis
from ..intervals import term_tests
from ..nested import estimated
from .conditional import as_effects, moved, terms_with

_CURVE_POINTS = 49
_CURVE_TAIL = 0.01  # the share of individuals beyond each end of the curve


def trend(fit: Fit, exposure: Variable) -> TermTest | None:
    """The test of the levels' scores, put in the levels' place in the last model."""
    if not exposure.ordered or len(exposure.levels) < 3:
        return None
    score = TermComponent(exposure.name, "score", exposure.scores)
    terms = [tuple(score if it.variable == exposure.name else it for it in term) for term in fit.spec.terms]
    try:
        (test,) = term_tests(fit.like(terms), [[(score,)]])
    except FitError:
        return None
    return None if test.p is None else test


def curve(fit: Fit, exposure: Variable) -> Curve | None:
    """Against the reference or the median, with Wald's limits. None unless the model lets the exposure bend."""
    name = exposure.name
    plans = {it.comparison.given: it for it in plan_comparisons(fit.design, name)[0] if it.comparison.kind == "span"}
    if not plans:
        return None
    tally = fit.sample.recorded_tallies[name]
    if (reference := reference_of(fit.design, name)) is None:
        reference = min(quartiles(tally), key=lambda it: abs(it - tally.quantile(0.5)))
    ends = tally.quantile(_CURVE_TAIL), tally.quantile(1 - _CURVE_TAIL)
    grid = np.union1d(
        np.linspace(min(ends[0], reference), max(ends[1], reference), _CURVE_POINTS), [reference]
    ).tolist()
    changes = ((plan, replace(plan.comparison, start=reference, to=at)) for plan in plans.values() for at in grid)

    def with_estimate(plan_comparison: Comparison, estimate: Estimate | None) -> Comparison:
        at_reference = plan_comparison.to == reference
        limit = None if fit.vcov is None else 0.0
        return replace(plan_comparison, adjusted=Estimate(0.0, None, limit, limit) if at_reference else estimate)

    points = (
        with_estimate(it.comparison, None if it.contrast is None else fit.contrast(it.contrast))
        for it in moved(fit, name, changes)
    )
    return Curve(reference, as_effects(fit, points), _nonlinearity(fit, name), name in fit.spec.curve_references)


def _is_straight(function: BasisFunction) -> bool:
    return function.component.transform in ("identity", "spline") and not function.index


def _nonlinearity(fit: Fit, name: str) -> TermTest | None:
    """That every column which bends is zero. None if no straight line would be left."""
    own = {at: it.split(name)[0].functions for at, it in enumerate(fit.design_info.columns) if name in it.variables}
    bent = [at for at, functions in own.items() if len(functions) > 1 or not _is_straight(functions[0])]
    if not 0 < len(bent) < len(own):
        return None
    held = np.eye(fit.design.size)[bent]
    (test,) = estimated(fit, [], [Hypothesis(terms_with(fit, name)[0], held[:0], held)])[1]
    return None if test.p is None else test
