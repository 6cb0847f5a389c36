"""Each arm's rate, with its difference from the reference's and their ratio, under the fit's own covariance."""

from __future__ import annotations

from dataclasses import replace

from ..i18n.messages import Message
from ..models.fit import Fit
from ..results.arms import Arm, Arms
from ..results.fit import Estimate
from . import two_rates
from .cells import CellCounts, cell_means, count_cells, probability
from .estimands import RISK_DIFFERENCE, RISK_RATIO
from .two_rates import Share


def of_one_factor(population: Fit, name: str) -> Arms:
    """The rates are the observed ones. Score intervals serve independent trials, and any arm with only one outcome."""
    counts = count_cells(population.sample, population.spec, [name])
    rates = (counts.weighted_events / counts.weighted_trials).tolist()
    independent = population.vcov is not None and population.inference.covariance.is_model_based
    modelled = _modelled(population, name, counts)
    sizes = counts.trials.tolist() if independent else _effective_sizes(modelled, counts)
    shares = [Share(rate, size) for rate, size in zip(rates, sizes, strict=True)]
    arms = []
    for at, arm in enumerate(modelled):
        scored = _scored(population, arm, shares[at], shares[0] if at else None)
        if independent or population.vcov is None or not counts.mixed[at]:
            arms.append(scored)
        else:
            arms.append(arm if counts.mixed[0] else replace(scored, rate=arm.rate))
    if independent:
        notes = [Message("arms.score")]
    else:
        notes = [Message("arms.delta"), *[Message("arms.effective")] * (not counts.mixed.all())] * any(sizes)
    method = Message("arms.methods_score" if independent else "arms.methods_delta" if notes else "arms.methods")
    return Arms(by_factor={name: tuple(arms)}, interval_notes=tuple(notes), methods=(method, *notes[1:]))


def of_crossed_factors(population: Fit) -> Arms:
    spec = population.spec
    arms = {name: _modelled(population, name, count_cells(population.sample, spec, [name])) for name in spec.variables}
    if population.vcov is None:
        return Arms(by_factor=arms, interval_notes=(), methods=(Message("arms.averaged"), Message("arms.methods")))
    methods = (Message("arms.averaged"), Message("arms.methods_delta"))
    return Arms(by_factor=arms, interval_notes=(Message("arms.delta"),), methods=methods)


def _modelled(fit: Fit, name: str, counts: CellCounts) -> tuple[Arm, ...]:
    """By the delta method, which says nothing sound of a level with only one outcome."""
    means = cell_means(fit, [name])
    known, arms = means.estimable & counts.mixed, []
    for at, level in enumerate(fit.spec.variables[name].levels):
        rate = probability(fit, means, at) if known[at] else None
        arm = Arm(level, round(counts.events[at]), round(counts.trials[at]), rate)
        if at and known[at] and known[0]:
            gap, ratio = (
                it.estimate(fit, means.probabilities, means.gradients, at) for it in (RISK_DIFFERENCE, RISK_RATIO)
            )
            if gap.low is not None and gap.high is not None:
                gap = replace(gap, low=max(gap.low, -1), high=min(gap.high, 1))
            arm = replace(arm, difference=gap, ratio=ratio)
        arms.append(arm)
    return tuple(arms)


def _effective_sizes(arms: tuple[Arm, ...], counts: CellCounts) -> list[float]:
    """How many independent trials would measure each rate as well; 0 if that is not known.

    An arm with only one outcome shows nothing of its own design effect, so it takes the largest of the others'.
    """
    sizes = [
        arm.rate.value * (1 - arm.rate.value) / arm.rate.se**2 if arm.rate and arm.rate.se else 0.0 for arm in arms
    ]
    effects = [arm.trials / size for arm, size in zip(arms, sizes, strict=True) if size]
    return [
        size if mixed or not effects else arm.trials / max(1, *effects)
        for arm, size, mixed in zip(arms, sizes, counts.mixed, strict=True)
    ]


def _scored(fit: Fit, arm: Arm, share: Share, reference: Share | None) -> Arm:
    level, df = fit.level, fit.t_df
    arm = replace(arm, rate=two_rates.wilson(share, level, df) if share.size else Estimate(share.rate))
    if reference is None:
        return arm
    if not (share.size and reference.size):
        ratio = Estimate(share.rate / reference.rate) if reference.rate else None
        return replace(arm, difference=Estimate(share.rate - reference.rate), ratio=ratio)
    return replace(
        arm,
        difference=two_rates.difference(share, reference, level, df),
        ratio=two_rates.ratio(share, reference, level, df),
    )
