"""Whether each amount follows the shape that the model gives it."""

from __future__ import annotations

from dataclasses import replace

from ..core.flags import with_flag
from ..i18n.messages import Message
from ..inference.contrasts import sole_form
from ..models.covariance import design_effect
from ..models.design_matrix import Design
from ..models.fit import Fit
from .departures import Departure, departures
from .formulas import formula_of, quoted
from .needs import binomial_model, enough_events, no_sampling_weights
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

# Where dispersion is tested, that test takes much of the false-alarm rate that the checks share.
_ALPHA, _ALPHA_IN_GROUPS = 0.04, 0.01
_NOTABLE_BEND = 0.1
_FEW_VALUES = 7  # so few are better told as categories than by a spline


def _an_amount(fit: Fit) -> Message | None:
    return Message("check.no_amounts") if all(it.levels for it in fit.spec.variables.values()) else None


def _check(examined: Examined) -> Verdict:
    fit = examined.fit
    design, dispersion, inflation = fit.design, fit.groups, design_effect(fit)
    tested = sorted(departures(design, fit.params, inflation), key=lambda it: it.p)
    if not tested:
        return unchecked(Message("check.too_few_values"))
    alpha = (_ALPHA_IN_GROUPS if dispersion and dispersion.testable else _ALPHA) / len(tested)
    bent = _bent(tested, alpha)
    # A bend inflates the very dispersion that it is judged against.
    inflated = not bent and dispersion is not None and dispersion.excessive and inflation > 1
    if inflated and (masked := _bent(departures(design, fit.params, 1.0), alpha)):
        name = max(masked, key=lambda it: it.size).name
        if advice := _logged_dose(design, name):
            evidence = Message("check.dose_scale", column=name)
            return failed("nonlinearity", evidence, Message("check.log_dose"), advice, [name])
        evidence = Message("check.bend_or_scatter", column=name)
        return unchecked(evidence, Message("check.bend_caveat"), _freer_form(design, name))
    worst = (bent or tested)[0]
    p = min(1.0, worst.p * len(tested))
    values = {"column": worst.name, "p": p, "size": worst.size, "count": len(tested)}
    if bent:
        names = [it.name for it in bent]
        evidence = Message("check.bends", columns=names, **values) if bent[1:] else Message("check.bend", **values)
        advice = _freer_form(design, worst.name)
        if _logged_dose(design, worst.name):
            return failed("nonlinearity", evidence, Message("check.log_dose"), advice, names)
        brief = Message("check_brief.bend", columns=names)
        return failed("nonlinearity", evidence, Message("check.bend_caveat"), advice, names, brief)
    if worst.p < alpha:
        return passed(Message("check.slight_bend", **values))
    evidence = Message("check.straight", **values)
    if len(tested) == 1:
        evidence = Message("check.straight_alone", column=worst.name, p=p)
    return passed(Message("check.weak", evidence=evidence, alpha=alpha * len(tested)) if p < 0.05 else evidence)


def _bent(tested: list[Departure], alpha: float) -> list[Departure]:
    return [it for it in tested if it.p < alpha and it.size >= _NOTABLE_BEND]


def _logged_dose(design: Design, name: str) -> Message | None:
    """For doses that rise by multiples, the options that put them on a log scale. A dose of 0 is then a control."""
    plain = all(it.transform in ("identity", "level") for term in design.spec.terms for it in term)
    doses = design.sample.tallies[name].values
    if name != design.spec.dose or not plain or doses[0] < 0:
        return None
    given = doses[doses > 0]
    if given[-1] < 8 * given[0] or given[len(given) // 2] > 0.45 * given[-1]:
        return None
    terms = [
        tuple(replace(it, transform="log") if it.variable == name else it for it in term) for term in design.spec.terms
    ]
    return Message("check_advice.log_dose", options=with_flag("formula", formula_of(design.spec, terms)))


def _freer_form(design: Design, name: str) -> Message:
    if advice := _logged_dose(design, name):
        return advice
    if len(design.sample.tallies[name].values) <= _FEW_VALUES:
        return Message("check_advice.try_option", option=with_flag("categorical", name))
    knots = 4 if sole_form(design, name) == "identity" else 5
    return Message("check_advice.spline", term=f"spline({quoted(name)}, {knots})")


CHECK = CheckSpec(
    "linearity",
    Message("check_title.linearity"),
    _check,
    (_an_amount, binomial_model, no_sampling_weights, enough_events),
)
