"""A dose and its response, with what the reader must know of the controls and of lines that are not parallel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..core.errors import OptionError
from ..i18n.messages import Message
from ..inference.assay.curves import dose_response
from ..inference.population import population_fit
from ..models.distributions import chi_square_p
from ..models.fit import Fit
from ..report.layouts.dose import DOSE
from ..results.dose import DoseResponse
from ..results.findings import Finding, choice
from ..sample.plan import Plan
from .workflow import Context, Workflow

# Above this, the WHO's protocols for insecticides discard the test.
_HIGH_CONTROL_MORTALITY = 0.2
_UNLIKE_CONTROLS = 0.01  # a p-value


def describe_doses(context: Context) -> DoseResponse | None:
    fit, spec, options = context.fit, context.fit.spec, context.fit.spec.options
    population = fit if fit.control_mortality else population_fit(fit)
    if spec.dose is None or population is None:
        if options.dose or options.ed:
            raise OptionError("fit.dose_needs_probabilities")
        return None
    found = dose_response(fit, population, spec.dose)
    chosen = found.controls and options.control_mortality is None
    return replace(
        found,
        findings=(*_unresponsive(found, fit), *_findings(found, fit), *_unlike_controls(fit)),
        choices=(choice("controls", "--control-mortality", column=spec.dose),) if chosen else (),
        methods=() if spec.case_control else tuple(_methods(found, has_limits=fit.vcov is not None)),
    )


def _findings(found: DoseResponse, fit: Fit) -> Iterator[Finding]:
    dose, controls, lines = (found.variable.name,), found.controls, found.parallelism
    alpha, totals = 1 - fit.level, fit.design.totals
    if controls and controls.handling == "none":
        falls = fit.spec.controls and fit.spec.controls.exceed(totals.events, totals.trials)
        advice = Message("assay.falls_advice") if falls else Message("assay.uncorrected_advice")
        share = controls.observed.share
        message = Message("assay.uncorrected_fall", share=share) if falls else Message("assay.uncorrected", share=share)
        yield Finding("control_mortality", dose, message, advice)
    elif controls and controls.observed.share > _HIGH_CONTROL_MORTALITY:
        yield Finding("control_mortality", dose, Message("assay.high", share=controls.observed.share))
    if lines and lines.is_assumed and lines.test and lines.test.p is not None and lines.test.p < alpha:
        names = [name for name, _ in found.curves[0].given]
        advice = Message("assay.not_parallel_advice", columns=names, dose=found.scale.text())
        yield Finding("not_parallel", (*dose, *names), Message("assay.not_parallel", p=lines.test.p), advice)


def _unresponsive(found: DoseResponse, fit: Fit) -> Iterator[Finding]:
    """The common slope lends finite limits even to a group whose own response is flat."""
    if not (found.parallelism and found.parallelism.is_assumed):
        return
    flat = [
        " / ".join(f"{fit.spec.variables[name].label} = {level}" for name, level in it.given)
        for it in found.curves
        if it.median.extrapolated and it.slope and (it.slope.low or 0) < 0 < (it.slope.high or 0)
    ]
    if flat:
        columns = (found.variable.name, *(name for name, _ in found.curves[0].given))
        yield Finding("no_response", columns, Message("assay.no_response", groups=flat))


def _unlike_controls(fit: Fit) -> Iterator[Finding]:
    """Pearson's test of one rate in all the control groups, where they expect an event or more on average."""
    controls = fit.spec.controls
    if not (controls and fit.control_mortality and fit.spec.grouped):
        return
    rate = controls.rate
    count = round(sum(it.times for it in controls.groups))
    squares = sum(it.times * (it.events - it.trials * rate) ** 2 / it.trials for it in controls.groups)
    if 1 < count <= controls.events and chi_square_p(squares / (rate * (1 - rate)), count - 1) < _UNLIKE_CONTROLS:
        rates = [it.events / it.trials for it in controls.groups]
        message = Message("assay.unlike_controls", low=min(rates), high=max(rates))
        yield Finding("unlike_controls", (), message, Message("assay.unlike_controls_advice"))


def _methods(found: DoseResponse, has_limits: bool) -> Iterator[Message]:
    if found.controls and not found.is_corrected:
        events, trials = found.controls.observed.events, found.controls.observed.trials
        yield (
            Message("assay.methods_none", events=events, trials=trials)
            if events
            else Message("assay.methods_zero", trials=trials)
        )
    yield Message("assay.methods_fieller" if has_limits else "assay.methods_doses")
    if any(curve.relative for curve in found.curves):
        yield Message("assay.methods_ratios" if found.logarithmic else "assay.methods_differences")
    if found.parallelism and (test := found.parallelism.test):
        yield Message("assay.methods_parallelism", test=Message(f"test_name.{test.test}"))


def _is_assay(plan: Plan) -> bool:
    return plan.spec.dose is not None and not plan.spec.case_control


ASSAY = Workflow(_is_assay, DOSE)
