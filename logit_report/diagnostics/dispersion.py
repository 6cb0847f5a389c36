"""Whether groups scatter as the binomial model says, and whether the intervals allow for any excess."""

from __future__ import annotations

import math

from ..i18n.messages import Message
from ..i18n.numbers import significant
from ..i18n.precision import RATIO
from ..models.design_matrix import Design
from ..models.dispersion import Dispersion
from ..models.distributions import critical_value
from ..models.fit import Fit
from ..results.fit import Coefficient
from .needs import binomial_model, no_sampling_weights
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

_HIGH_DISPERSION = 1.5


def _grouped_data(fit: Fit) -> Message | None:
    return None if fit.spec.grouped else Message("check.not_grouped")


def _check(examined: Examined) -> Verdict:
    fit, groups = examined.fit, examined.fit.groups
    assert groups is not None
    if groups.df <= 0:
        return unchecked(Message("check.saturated"))
    if not groups.testable:
        return unchecked(Message("check.small_groups"))
    if groups.sizeable:
        evidence = Message("check.dispersion", ratio=groups.ratio, df=groups.df, p=groups.p)
    else:
        evidence = Message("check.dispersion_small", ratio=groups.ratio, p=groups.p)
    if groups.excessive:
        overdispersed = Message("check.overdispersed", evidence=evidence)
        return failed("overdispersion", overdispersed, *_allowance(fit, math.sqrt(groups.ratio)))
    if groups.ratio <= _HIGH_DISPERSION or not fit.inference.covariance.is_model_based:
        return passed(Message("check.no_excess", evidence=evidence) if groups.p < 0.05 else evidence)
    clearest = max(examined.described.coefficients[1:], key=lambda it: abs(it.z or 0))
    widened = _widened(fit.design, clearest, groups, fit.level)
    return unchecked(Message("check.dispersion_unclear", evidence=evidence), widened, Message("check_advice.use_quasi"))


def _allowance(fit: Fit, times: float) -> tuple[Message, Message | None]:
    """What the fit's errors make of the excess, as a caveat and its advice."""
    if fit.vcov is None:
        return Message("check.quasi_ridge"), Message("check_advice.missing_term")
    if fit.inference.covariance.is_model_based:
        return Message("check.quasi_unused", times=times), Message("check_advice.use_quasi")
    if fit.inference.covariance.is_quasi:
        return Message("check.quasi_used", times=times), Message("check_advice.quasi_off")
    return Message("check.sandwich_used", times=times), None


def _widened(design: Design, coefficient: Coefficient, groups: Dispersion, level: float) -> Message:
    """The interval that quasi-binomial errors would give."""
    half = critical_value(level, groups.df) * (coefficient.estimate.se or 0.0) * math.sqrt(groups.ratio)
    limits = coefficient.estimate.value - half, coefficient.estimate.value + half
    term = design.design_info.name_of(coefficient.column)
    if not design.link.is_logit:
        return Message("check.wider_coefficient", term=term, low=significant(limits[0]), high=significant(limits[1]))
    _, low, high = RATIO.alone(1, *(math.exp(min(limit * coefficient.unit, 700)) for limit in limits))
    return Message("check.wider_ratio", term=term, low=low, high=high)


CHECK = CheckSpec(
    "dispersion", Message("check_title.dispersion"), _check, (_grouped_data, binomial_model, no_sampling_weights)
)
