"""The analysis of one exposure."""

from __future__ import annotations

from ..core.errors import DataError, FitError
from ..inference.exposure.conditional import conditional_effects
from ..inference.exposure.counts import counts_by
from ..inference.exposure.shape import curve, trend
from ..inference.exposure.standardisation import check_trial, standardise
from ..inference.exposure.subgroups import subgroup
from ..inference.nested import nested_fits
from ..results.exposure import Exposure
from .nested import summarised
from .workflow import Context


def analyse_exposure(context: Context) -> Exposure:
    fit, spec = context.fit, context.fit.spec
    assert spec.exposure is not None
    if not any(spec.exposure in column.variables for column in fit.design_info.columns):
        if spec.exposure in fit.design.separated_variables:
            cells = [cell.text(spec.variables) for cell in fit.design.separated]
            raise FitError("exposure.separated", name=spec.exposure, cells=cells)
        raise DataError("exposure.not_estimable", name=spec.exposure)
    variable = spec.variables[spec.exposure]
    if spec.options.randomised:
        check_trial(fit, variable)
    fits = nested_fits(fit)
    conditional, tests = zip(*(conditional_effects(it, variable.name) for it in fits), strict=True)
    (counts,) = counts_by(fit.sample, variable)
    standardised = standardise(fit, variable, conditional[-1], counts)
    return Exposure(
        variable=variable,
        randomised=spec.options.randomised,
        counts=counts,
        models=summarised(fits),
        conditional=conditional,
        tests=tests,
        standardised=standardised.effects,
        risks_caveat=standardised.caveat,
        trend=trend(fit, variable),
        curve=curve(fit, variable),
        subgroups=tuple(subgroup(fit, variable, name) for name in spec.subgroups),
        methods=standardised.methods,
    )
