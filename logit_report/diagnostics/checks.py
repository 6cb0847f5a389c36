"""The checks of a fitted model, in the order of the report.

The tests share a small false-alarm rate, and fail only when the departure is also large enough to matter.
"""

from __future__ import annotations

import math

from ..core.flags import with_flag
from ..core.tally import Tally
from ..design.terms import variables_of
from ..i18n.messages import Message
from ..inference.contrasts import sole_form
from ..inference.predictors import Described
from ..models.binomial import BinomialFit
from ..models.covariance import design_effect, unmeasured_columns
from ..models.design_matrix import Design
from ..models.dispersion import Dispersion
from ..models.fit import Fit
from ..results.checks import Check, CheckName, InfluentialRow
from ..results.findings import Finding
from .collinearity import check_collinearity
from .goodness import check_calibration, check_dispersion
from .linearity import Departure, departures
from .verdicts import FEWEST_FOR_SHAPE, Verdict, failed, passed, unchecked

_EVENTS_PER_PARAMETER = 10
_FEWEST_CLUSTERS = 40
# Where dispersion is tested, that test takes much of the false-alarm rate that the checks share.
_BEND_ALPHA, _BEND_ALPHA_IN_GROUPS = 0.04, 0.01
_NOTABLE_BEND = 0.1
_VAST_SHIFT = 10
_FEW_VALUES = 7  # so few are better told as categories than by a spline


def run_checks(
    fit: BinomialFit, described: Described, influential: list[InfluentialRow], scores: Tally
) -> tuple[list[Check], list[Finding]]:
    design = fit.design
    verdicts: dict[CheckName, Verdict] = {
        "events": _events(fit),
        "separation": _separation(fit),
        "linearity": _linearity(design, fit, fit.groups),
        "collinearity": check_collinearity(fit, design.design_info, list(described.terms)),
        "influence": _influence(influential),
        "calibration": check_calibration(design, fit, fit.groups, scores, fit.deviance),
        "dispersion": check_dispersion(design, fit, fit.groups, list(described.coefficients)),
    }
    checks = [Check(name, it.outcome, it.evidence, it.action) for name, it in verdicts.items()]
    findings = [
        Finding(it.code, it.columns, Message("finding.and_also", first=it.evidence, second=it.action))
        for it in verdicts.values()
        if it.code
    ]
    return checks, findings + _thin_sandwich(design, fit)


def _events(fit: BinomialFit) -> Verdict:
    rarer, parameters = fit.design.totals.rarer, fit.design.size - 1
    # Rounded down, so that 9.96 does not fail as "10.0".
    ratio = math.floor(10 * rarer / parameters) / 10
    evidence = Message("check.events", count=rarer, parameters=parameters, ratio=ratio)
    if ratio >= _EVENTS_PER_PARAMETER:
        return passed(evidence)
    advice = "single" if parameters == 1 else "penalised" if fit.estimator.is_penalised else "plain"
    action = Message(f"check.events_{advice}")
    return failed("few_events", evidence, action)


def _separation(fit: BinomialFit) -> Verdict:
    if found := fit.solution.separation:
        return failed("separation", found.evidence, Message(f"check.separation_{fit.estimator.name}"), found.columns)
    return passed(Message("check.no_separation"))


def _linearity(design: Design, fit: Fit, dispersion: Dispersion | None) -> Verdict:
    if all(variable.levels for variable in design.spec.variables.values()):
        return unchecked(Message("check.no_amounts"))
    if design.totals.rarer < FEWEST_FOR_SHAPE:
        return unchecked(Message("check.too_few", count=design.totals.rarer))
    tested = sorted(departures(design, fit.params, design_effect(fit)), key=lambda it: it.p)
    if not tested:
        return unchecked(Message("check.too_few_values"))
    alpha = (_BEND_ALPHA_IN_GROUPS if dispersion and dispersion.testable else _BEND_ALPHA) / len(tested)
    bent = _bent(tested, alpha)
    # A bend inflates the very dispersion that it is judged against.
    inflated = not bent and dispersion is not None and dispersion.excessive and design_effect(fit) > 1
    if inflated and (masked := _bent(departures(design, fit.params, 1.0), alpha)):
        name = max(masked, key=lambda it: it.size).name
        if advice := _logged_dose(design, name):
            return failed("nonlinearity", Message("check.dose_scale", column=name), advice, [name])
        return unchecked(Message("check.bend_or_scatter", column=name), _freer_form(design, name))
    worst = (bent or tested)[0]
    values = {"column": worst.name, "p": min(1.0, worst.p * len(tested)), "size": worst.size}
    if not bent:
        key = "check.slight_bend" if worst.p < alpha else "check.straight"
        return passed(Message(key, count=len(tested), **values))
    names = [it.name for it in bent]
    evidence = Message("check.bends" if len(names) > 1 else "check.bend", columns=names, **values)
    return failed("nonlinearity", evidence, _freer_form(design, worst.name), names)


def _bent(tested: list[Departure], alpha: float) -> list[Departure]:
    return [it for it in tested if it.p < alpha and it.size >= _NOTABLE_BEND]


def _logged_dose(design: Design, name: str) -> Message | None:
    """For doses that rise by multiples, the options that put them on a log scale."""
    plain = all(it.transform in ("identity", "level") for term in design.spec.terms for it in term)
    doses = design.sample.tallies[name].values
    if name != design.spec.dose or not plain or doses[0] < 0:
        return None
    given = doses[doses > 0]
    if given[-1] < 8 * given[0] or given[len(given) // 2] > 0.45 * given[-1]:
        return None
    written = {
        it: f"C({_quoted(it)})" if variable.levels else _quoted(it) for it, variable in design.spec.variables.items()
    }
    written[name] = f"log({written[name]})"
    terms = (":".join(written[it.variable] for it in term) for term in design.spec.terms)
    options = [
        *with_flag("formula", "~ " + " + ".join(terms)),
        *(with_flag("missing", f"{name}=0") if doses[0] == 0 else []),
    ]
    return Message("check.log_dose", options=options)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def _freer_form(design: Design, name: str) -> Message:
    if advice := _logged_dose(design, name):
        return advice
    if len(design.sample.tallies[name].values) <= _FEW_VALUES:
        return Message("check.bend_action_levels", option=with_flag("categorical", name))
    knots = 4 if sole_form(design, name) == "identity" else 5
    return Message("check.bend_action", term=f"spline({_quoted(name)}, {knots})")


def _influence(rows: list[InfluentialRow]) -> Verdict:
    if not rows:
        return unchecked(Message("check.saturated"))
    if flagged := [row for row in rows if row.flagged]:
        # The one-step estimate of a vast shift says only that it is vast.
        key = "check.influential" if flagged[0].shift < _VAST_SHIFT else "check.dominant"
        evidence = Message(key, places=[row.place for row in flagged], shift=min(flagged[0].shift, _VAST_SHIFT))
        return failed("influence", evidence, Message("check.influential_action"))
    return passed(Message("check.no_influence", place=rows[0].place, shift=rows[0].shift))


def _thin_sandwich(design: Design, fit: Fit) -> list[Finding]:
    """Sandwich errors run short when few clusters inform the model, or a single one informs a coefficient."""
    kind, units = fit.inference.covariance.name, design.sample.clusters or design.totals.expanded_rows
    if kind not in ("cluster", "robust"):
        return []
    findings = []
    if units < _FEWEST_CLUSTERS:
        message = Message("finding.few_clusters" if kind == "cluster" else "finding.few_rows_for_robust", count=units)
        findings.append(Finding("few_clusters", tuple(filter(None, [design.spec.cluster])), message))
    if names := variables_of(design.design_info.columns[index].term for index in unmeasured_columns(fit)):
        message = Message("finding.lone_cluster" if kind == "cluster" else "finding.lone_row", columns=names)
        findings.append(Finding("few_clusters", tuple(names), message))
    return findings
