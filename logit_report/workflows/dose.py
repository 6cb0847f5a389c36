"""A dose and its response, with what the reader must know of the controls and of lines that are not parallel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..core.errors import OptionError
from ..i18n.messages import Message
from ..inference.assay.curves import dose_response
from ..inference.population import population_fit
from ..models.control_mortality import AssayFit
from ..models.fit import Fit
from ..report.layouts.dose import DOSE
from ..results.dose import DoseResponse
from ..results.findings import Finding, choice
from ..sample.plan import Plan
from .workflow import Context, Workflow

# Above this, the WHO's protocols for insecticides discard the test.
_HIGH_CONTROL_MORTALITY = 0.2


def describe_doses(context: Context) -> DoseResponse | None:
    fit, spec, options = context.fit, context.fit.spec, context.fit.spec.options
    population = fit if isinstance(fit, AssayFit) else population_fit(fit)
    if spec.dose is None or population is None:
        if options.dose or options.ed:
            raise OptionError("fit.dose_needs_probabilities")
        return None
    found = dose_response(fit, population, spec.dose)
    chosen = found.controls and options.control_mortality is None
    return replace(
        found,
        findings=tuple(_findings(found, fit)),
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
