"""What the methods paragraph says of the imputations and their pooling."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n.messages import Message
from ..covariance import FEW_UNITS
from ..fit import Description, Fit
from .chains import Imputations
from .draws import DONORS


def described(fit: Fit, imputations: Imputations) -> Description:
    first, count = fit.completed[0], len(fit.completed)
    own = first.estimator.describe(first)
    # The last of a fit's own sentences is on its intervals, which pooling replaces.
    methods = [*_imputing(fit, imputations), *own.methods[:-1]]
    note = Message("imputation.interval_note", count=count)
    if not fit.inference.covariance.is_model_based:
        methods.append(_sandwich(fit))
        note = Message("imputation.interval_note_robust", count=count)
    methods.append(Message("imputation.methods_pooled", level=fit.level_text))
    name = Message("imputation.estimator", method=own.name)
    return Description(name, note, tuple(methods), own.likelihood_test, own.software)


def _imputing(fit: Fit, imputations: Imputations) -> Iterator[Message]:
    spec, rows, rounds = fit.spec, fit.sample.in_memory(), imputations.rounds
    variables = spec.all_variables
    gaps = [Message("imputation.gap", column=name, count=int(rows.gaps[name].sum())) for name in spec.imputed]
    ran = {"gaps": gaps, "count": len(imputations.samples), "rounds": rounds, "seed": str(spec.options.seed)}
    yield Message("imputation.methods_chained", **ran) if rounds > 1 else Message("imputation.methods_single", **ran)
    if amounts := [name for name in spec.imputed if not variables[name].levels]:
        yield Message("imputation.methods_amounts", columns=amounts, donors=DONORS)
    if categories := [name for name in spec.imputed if variables[name].levels]:
        yield Message("imputation.methods_categories", columns=categories)
    yield Message("imputation.methods_predictors")
    if spec.subgroups or any(len({it.variable for it in term}) > 1 for term in spec.terms):
        yield Message("imputation.methods_interactions")
    if spec.auxiliary:
        yield Message("imputation.methods_auxiliary", columns=spec.auxiliary)
    if spec.cluster and len(imputations.by_cluster) < len(spec.imputed):
        yield Message("imputation.methods_clusters")
    if imputations.by_cluster:
        yield Message("imputation.methods_by_cluster", columns=imputations.by_cluster)


def _sandwich(fit: Fit) -> Message:
    if not fit.spec.cluster:
        return Message("imputation.methods_robust")
    values = {"name": fit.spec.cluster, "clusters": fit.sample.clusters}
    if fit.sample.clusters < FEW_UNITS:
        return Message("imputation.methods_few_clusters", **values)
    return Message("imputation.methods_clustered", **values)
