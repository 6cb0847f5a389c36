"""Nested models side by side, as a further analysis."""

from __future__ import annotations

from collections.abc import Sequence

from ..i18n.messages import Message
from ..inference.contrasts import plan_comparisons
from ..inference.nested import against_smaller, estimated, lacking, nested_fits
from ..models.fit import Fit
from ..results.nested import AddedTerms, NestedModel
from ..results.predictors import Comparison
from ..validation.cross_validation import apparent_scores
from .workflow import Context


def compare_added(context: Context) -> AddedTerms | None:
    spec = context.fit.spec
    if spec.exposure or len(spec.nested) < 2:
        return None
    fits = nested_fits(context.fit)
    models = summarised(fits)
    last = {it.variable.name: it.comparisons for it in context.results.predictors}
    methods = [Message("nested.methods", count=len(fits))]
    if test := next((it.test for it in models if it.test), None):
        methods.append(Message("nested.methods_test", test=Message(f"test_name.{test.test}")))
    return AddedTerms(models=models, comparisons=(*map(_comparisons, fits[:-1]), last), methods=tuple(methods))


def summarised(fits: Sequence[Fit]) -> tuple[NestedModel, ...]:
    statistics, models = [fit.statistics() for fit in fits], list[NestedModel]()
    for at, (fit, own) in enumerate(zip(fits, statistics, strict=True)):
        info = fit.design_info
        kept = {*info.terms, *(alias.column.term for alias in info.aliases if alias.separated)}
        terms = [term for term in fit.spec.terms if term in kept]
        added = lacking(terms, models[-1].terms if at else ())
        test = against_smaller(fit, fits[at - 1], (own, statistics[at - 1])) if at else None
        rows = fit.sample.totals.rows
        models.append(NestedModel(tuple(terms), tuple(added), rows, own.loglik, own.aic, _auc(fit), test))
    return tuple(models)


def _auc(fit: Fit) -> float | None:
    """Apparent, and averaged over any imputations."""
    aucs = [
        apparent_scores(one.design, params, 0.5).tally.auc()
        for one in fit.completed
        if (params := one.prediction_params) is not None
    ]
    return sum(aucs) / len(aucs) if aucs else None


def _comparisons(fit: Fit) -> dict[str, tuple[Comparison, ...]]:
    plans = {name: plan_comparisons(fit.design, name)[0] for name in fit.spec.variables}
    found = iter(estimated(fit, [plan for own in plans.values() for plan in own])[0])
    return {name: tuple(next(found) for _ in own) for name, own in plans.items()}
