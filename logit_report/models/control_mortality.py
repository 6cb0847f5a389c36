"""A response above that of untreated controls: p = c + (1 − c)·F(η), with p = c at a dose of 0.

Finney (1971), Probit Analysis, chapter 7. The parameters are θ = (β, logit c), so that no step can take c out of
(0, 1). For y events in n, with J = ∂p/∂θ, the score is Σ J·(y − np)/(pq) and the expected information Σ JJᵀ·n/(pq):

    ∂p/∂β = (1 − c)·F′(η)·x        ∂p/∂logit c = c·q
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, gammaln, logit, xlogy

from ..core.errors import FitError
from ..core.parts import Floats
from ..design.controls import AboveControls, ControlMortality, Controls
from ..i18n.messages import Message
from ..results.findings import choice
from ..spec.analysis import AnalysisSpec
from ..spec.features import corrects_for_controls
from .binomial import BinomialFit, Solution, described
from .design_matrix import Design
from .dispersion import Dispersion, measure_dispersion
from .engine.blocks import DesignBlock
from .engine.kernel import Task, solve, weighted_square
from .engine.solver import Likelihood, Maximum, Point, invert, maximise
from .existence import checked, highest, likelihood_of, null_start
from .fit import Description, Fit, FitStatistics, InferenceSpec
from .inference_choice import choose_inference, is_overdispersed
from .maximum_likelihood import MaximumLikelihood


@dataclass(frozen=True, kw_only=True)
class AssayFit(BinomialFit):
    """Its design's link holds c, so fitted probabilities and residuals allow for it.

    `vcov` allows for c's being estimated. `likelihood`, `best` and `cov_unscaled` are of the dosed rows with c held.
    """

    control_mortality: ControlMortality

    @property
    def controls(self) -> Controls:
        assert self.spec.controls is not None
        return self.spec.controls

    @property
    def df_resid(self) -> int:
        """Each control group adds one, and c takes one."""
        return self.design.df_resid + round(sum(it.times for it in self.controls.groups)) - 1

    @property
    def loglik(self) -> float:
        events, trials, times = np.array(self.controls.groups).T
        ways = gammaln(trials + 1) - gammaln(events + 1) - gammaln(trials - events + 1)
        return super().loglik + float(ways @ times) + _loglik_of(self.controls, self.control_mortality.share)

    @property
    def deviance(self) -> float:
        events, trials, times = np.array(self.controls.groups).T
        saturated = float((xlogy(events, events / trials) + xlogy(trials - events, 1 - events / trials)) @ times)
        return super().deviance + 2 * (saturated - _loglik_of(self.controls, self.control_mortality.share))

    @property
    def probability_note(self) -> Message:
        return Message("assay.equation", share=self.control_mortality.share, rest=1 - self.control_mortality.share)

    def statistics(self) -> FitStatistics:
        comparable = self.dispersion == 1 and self.control_mortality.variance > 0
        aic = 2 * (self.design.rank + 1) - 2 * self.loglik if comparable else None
        return FitStatistics(loglik=self.loglik, aic=aic, deviance=self.deviance)


@dataclass(frozen=True, kw_only=True)
class _JointLikelihood(Likelihood):
    controls: Controls

    @property
    def is_newton(self) -> bool:
        return False

    def at(self, beta: Floats, curvature: bool) -> Task[Point]:
        """`beta` is θ."""
        yield from ()
        share, controls = float(expit(beta[-1])), self.controls
        rounding = 1e-14 * self.individuals * (1 + float(np.abs(beta).sum()))
        if 0 < share < 1:
            loglik, score, information = self.rows.blocks.sum(_sums, AboveControls(self.rows.link, share), beta[:-1])
            loglik += _loglik_of(controls, share)
            score[-1] += controls.events - controls.trials * share
            information[-1, -1] += controls.trials * share * (1 - share)
            if np.isfinite(information).all():
                return Point(beta, loglik, loglik, score, invert(information)[0], rounding)
        return Point(beta, -math.inf, -math.inf, np.zeros_like(beta), None, rounding)


def _loglik_of(controls: Controls, share: float) -> float:
    return controls.events * math.log(share) + (controls.trials - controls.events) * math.log1p(-share)


def _sums(block: DesignBlock, link: AboveControls, beta: Floats) -> tuple[float, Floats, Floats]:
    """The dosed rows' log-likelihood, score, (k + 1,), and information, (k + 1, k + 1)."""
    events, trials = block.observations.events, block.observations.trials
    log_p, log_q, log_slope = link.logs(block.eta(beta, block.x))
    p, q = np.exp(log_p), np.exp(log_q)
    over_q = np.vstack([block.x * np.exp(log_slope - log_q), np.full(len(p), link.share)])  # J/q
    loglik = float(events @ log_p + (trials - events) @ log_q)
    return loglik, over_q @ (events / p - trials), weighted_square(over_q, trials * q / p)


@dataclass(frozen=True)
class AboveControlMortality(MaximumLikelihood):
    name = "control_mortality"
    maximises_likelihood = False  # of the plain binomial model

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        return corrects_for_controls(spec)

    def fit(self, design: Design) -> AssayFit:
        controls, is_fixed = design.spec.controls, design.spec.options.control_mortality == "abbott"
        assert controls is not None
        if controls.exceed(design.totals.events, design.totals.trials):
            raise FitError("assay.falls", controls=controls.rate, dosed=design.totals.rate)
        held = _held_maximum(_above(design, controls.rate))
        if is_fixed:
            share, beta, unscaled = controls.rate, held.beta, np.pad(held.cov_unscaled, (0, 1))
            _check_finite(design, held)
        else:
            share, beta, unscaled = _joint_maximum(_above(design, 0), controls, held.beta)
        design = _above(design, share)
        likelihood = likelihood_of(design)
        best = checked(solve(maximise(likelihood, beta, 1e-14)))
        groups = _with_controls(measure_dispersion(design, best), controls, share) if design.spec.grouped else None
        inference = self.inference or InferenceSpec(choose_inference(design, groups).covariance)
        scatter = None if inference.covariance.is_model_based else groups
        vcov = unscaled * (scatter.ratio if scatter else 1.0)
        turned = self.inference is None and is_overdispersed(design, groups)
        return AssayFit(
            estimator=replace(self, inference=inference),
            design=design,
            params=best.beta,
            vcov=vcov[:-1, :-1],
            cov_unscaled=best.cov_unscaled,
            t_df=scatter.df if scatter else None,
            dispersion=scatter.ratio if scatter else 1.0,
            choices=(choice("quasi", "--dispersion"),) if turned else (),
            likelihood=likelihood,
            best=best,
            solution=Solution(likelihood, best),
            groups=groups,
            control_mortality=ControlMortality(share, float(vcov[-1, -1]), tuple(vcov[-1, :-1].tolist())),
        )

    def describe(self, fit: Fit) -> Description:
        assert isinstance(fit, AssayFit)
        counts = {"events": fit.controls.events, "trials": fit.controls.trials}
        if fit.control_mortality.variance:
            return described(fit, Message("estimator.control_mortality"), Message("assay.estimation", **counts))
        return described(fit, Message("estimator.abbott"), Message("assay.estimation_abbott", **counts))


def _above(design: Design, share: float) -> Design:
    return replace(design, spec=replace(design.spec, control_mortality=share))


def _held_maximum(design: Design) -> Maximum:
    """With c held. The plain fit is the start, since far below c the likelihood is level."""
    plain = _above(design, 0)
    start = solve(maximise(likelihood_of(plain), null_start(plain, design.size), 1e-2)).beta
    return solve(maximise(likelihood_of(design), start, 1e-12))


def _joint_maximum(plain: Design, controls: Controls, held: Floats) -> tuple[float, Floats, Floats]:
    """c, β, and the inverse information of (β, c). The likelihood is not concave, so it is climbed from two starts."""
    likelihood = _JointLikelihood(likelihood_of(plain).rows, plain.totals.trials + controls.trials, controls=controls)
    starts = [np.append(it, logit(controls.rate)) for it in (held, null_start(plain, plain.size))]
    rough = max((solve(maximise(likelihood, start, 1e-12)) for start in starts), key=lambda it: it.value)
    _check_finite(plain, rough)
    best = highest(likelihood, [rough.beta])
    share = float(expit(best.beta[-1]))
    to_share = np.append(np.ones(plain.size), share * (1 - share))
    return share, best.beta[:-1], best.cov_unscaled * np.outer(to_share, to_share)


def _check_finite(design: Design, found: Maximum) -> None:
    """Where a coefficient runs to infinity, steps gain nothing and stay long, or its information vanishes."""
    size = design.size
    moves, spread = abs(found.step[:size]), np.sqrt(abs(found.cov_unscaled.diagonal()[:size]))
    if not (found.converged and moves @ design.reach < 0.01 and spread.max() < 1e3):
        raise FitError("assay.no_maximum")


def _with_controls(dosed: Dispersion, controls: Controls, share: float) -> Dispersion:
    """Each control group adds its residual and a degree of freedom, and c takes one."""
    events, trials, times = np.array(controls.groups).T
    pearson = float(((events - trials * share) ** 2 / (trials * share * (1 - share))) @ times)
    return replace(dosed, pearson=dosed.pearson + pearson, df=dosed.df + round(times.sum()) - 1)
