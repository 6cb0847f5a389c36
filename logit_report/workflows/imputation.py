"""The account of multiple imputation, as a further analysis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..i18n.messages import Message
from ..inference.complete_cases import compare, complete_case_fit, complete_cases, pooled_coefficients
from ..models.imputation.chains import incomplete_rows
from ..models.imputation.pooled_fit import PooledFit
from ..results.findings import Finding, choice
from ..results.imputation import Compared, Imputation, ImputedVariable, NothingToImpute
from ..results.performance import Validation
from ..sample.observations import Observations
from ..spec.analysis import AnalysisSpec
from .workflow import Context

_SHARES = tuple(it / 100 for it in (1, *range(5, 100, 5), 99))
_SHOWN_ALONE = 10
_MUCH_MISSING = 0.5  # of an estimate's information


def describe_imputation(context: Context) -> Imputation | NothingToImpute | None:
    fit, spec = context.fit, context.fit.spec
    if not spec.imputed:
        asked = spec.options.imputes_multiply
        return NothingToImpute(choices=(choice("nothing_to_impute", "--impute"),)) if asked else None
    assert isinstance(fit, PooledFit)
    imputations = fit.imputations
    completed = [sample.in_memory() for sample in imputations.samples]
    variables = tuple(_variable(spec, name, completed, name in imputations.by_cluster) for name in spec.imputed)
    complete = complete_cases(fit)
    other = complete_case_fit(fit, complete)
    comparisons, count = compare(fit, other), len(completed)
    return Imputation(
        imputations=count,
        rounds=imputations.rounds,
        seed=spec.options.seed,
        rows_incomplete=int(incomplete_rows(completed[0], spec).sum()),
        complete_rows=complete.totals.rows,
        complete_events=round(complete.totals.events),
        variables=variables,
        comparisons=comparisons,
        coefficients=pooled_coefficients(fit, other),
        findings=tuple(_findings(comparisons)),
        methods=_methods(context.results.validation),
    )


def _methods(validation: Validation | None) -> tuple[Message, ...]:
    if validation is None:
        return ()
    return (Message("imputation.methods_performance" if validation.validated else "imputation.methods_derived"),)


def _variable(spec: AnalysisSpec, name: str, completed: Sequence[Observations], by_cluster: bool) -> ImputedVariable:
    variable, gaps = spec.all_variables[name], completed[0].gaps[name]

    def distribution(values: NDArray[Any]) -> tuple[float, ...]:
        if variable.levels:
            return tuple((np.bincount(values, minlength=len(variable.levels)) / len(values)).tolist())
        return tuple(np.quantile(values, _SHARES).tolist())

    drawn = [rows.values[name][gaps] for rows in completed]
    return ImputedVariable(
        variable=variable,
        missing=int(gaps.sum()),
        auxiliary=name in spec.auxiliary and name not in spec.variables,
        by_cluster=by_cluster,
        shares=() if variable.levels else _SHARES,
        recorded=distribution(completed[0].values[name][~gaps]),
        imputed=distribution(np.concatenate(drawn)),
        each=tuple(map(distribution, drawn[:_SHOWN_ALONE])),
    )


def _findings(comparisons: Sequence[Compared]) -> Iterator[Finding]:
    if uncertain := [it for it in comparisons if it.missing_information > _MUCH_MISSING]:
        names = tuple(dict.fromkeys(it.variable for it in uncertain))
        share = max(it.missing_information for it in uncertain)
        message = Message("imputation.much_missing", columns=names, share=share)
        yield Finding("imputed", names, message, Message("imputation.much_missing_advice"))
