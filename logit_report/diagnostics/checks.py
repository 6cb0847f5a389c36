"""The checks of a fitted model.

The tests share a small false-alarm rate, and fail only when the departure is also large enough to matter.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..core.tally import Tally
from ..inference.predictors import Described
from ..models.fit import Fit
from ..results.checks import Check, InfluentialRow
from ..results.findings import Finding
from . import calibration, collinearity, dispersion, events, influence, linearity, separation
from .verdicts import CheckSpec, Examined, Verdict, unchecked

# In the order of the report.
CHECKS: tuple[CheckSpec, ...] = (
    events.CHECK,
    separation.CHECK,
    linearity.CHECK,
    collinearity.CHECK,
    influence.CHECK,
    calibration.CHECK,
    dispersion.CHECK,
)


def run_checks(
    fit: Fit, described: Described, influential: Sequence[InfluentialRow], scores: Tally | None
) -> tuple[list[Check], list[Finding]]:
    examined, checks, findings = Examined(fit, described, influential, scores), [], []
    for spec in CHECKS:
        verdict = _verdict(spec, examined)
        told = verdict.evidence, verdict.caveat, verdict.advice
        checks.append(Check(spec.name, spec.title, verdict.outcome, *told, verdict.code))
        if verdict.code:
            message = verdict.evidence.then(verdict.caveat)
            findings.append(Finding(verdict.code, verdict.columns, message, verdict.advice, verdict.brief))
    return checks, findings + fit.inference.covariance.findings(fit)


def _verdict(spec: CheckSpec, examined: Examined) -> Verdict:
    for need in spec.needs:
        if reason := need(examined.fit):
            return unchecked(reason)
    return spec.run(examined)
