"""Each arm's rate, with its difference from the reference's and their ratio, under the fit's own covariance."""

from __future__ import annotations

from dataclasses import replace

from ...i18n.messages import Message
from ...models.fit import Fit
from ...results.arms import Arm, Arms
from ...results.fit import Estimate
from ..estimands import RISK_DIFFERENCE, RISK_RATIO
from . import two_rates
from .cells import CellCounts, cell_means, count_cells, probability
from .two_rates import Share


def of_one_factor(population: Fit, name: str) -> Arms:
    """The rates are the observed ones. Independent trials get score intervals."""
    counts = count_cells(population.sample, population.spec, [name])
    if population.vcov is not None and not population.inference.covariance.is_model_based:
        return _by_delta_method(population, {name: counts})
    sizes = counts.trials * (population.vcov is not None)
    shares = list(map(Share, (counts.weighted_events / counts.weighted_trials).tolist(), sizes.tolist()))
    arms = _counted(population, name, counts)
    scored = tuple(_scored(population, arm, shares[at], shares[0] if at else None) for at, arm in enumerate(arms))
    if population.vcov is None:
        return Arms(by_factor={name: scored}, interval_notes=(), methods=(Message("arms.methods"),))
    notes, methods = (Message("arms.score"),), (Message("arms.methods_score"),)
    return Arms(by_factor={name: scored}, interval_notes=notes, methods=methods)


def of_crossed_factors(population: Fit) -> Arms:
    spec = population.spec
    found = _by_delta_method(
        population, {name: count_cells(population.sample, spec, [name]) for name in spec.variables}
    )
    return replace(found, methods=(Message("arms.averaged"), *found.methods))


def _by_delta_method(fit: Fit, factors: dict[str, CellCounts]) -> Arms:
    arms = {name: _with_pure_levels(fit, _modelled(fit, name, counts), counts) for name, counts in factors.items()}
    if fit.vcov is None:
        return Arms(by_factor=arms, interval_notes=(), methods=(Message("arms.methods"),))
    pure = () if all(counts.mixed.all() for counts in factors.values()) else (Message("arms.effective"),)
    notes, methods = (Message("arms.delta"), *pure), (Message("arms.methods_delta"), *pure)
    return Arms(by_factor=arms, interval_notes=notes, methods=methods)


def _counted(fit: Fit, name: str, counts: CellCounts) -> list[Arm]:
    rows = zip(fit.spec.variables[name].levels, counts.events.tolist(), counts.trials.tolist(), strict=True)
    return [Arm(level, round(events), round(trials), None) for level, events, trials in rows]


def _modelled(fit: Fit, name: str, counts: CellCounts) -> tuple[Arm, ...]:
    """By the delta method, which says nothing sound of a level with only one outcome."""
    means = cell_means(fit, [name])
    known, arms = means.estimable & counts.mixed, []
    for at, counted in enumerate(_counted(fit, name, counts)):
        arm = replace(counted, rate=probability(fit, means, at)) if known[at] else counted
        if at and known[at] and known[0]:
            gap, ratio = (
                it.estimate(fit, means.probabilities, means.gradients, at) for it in (RISK_DIFFERENCE, RISK_RATIO)
            )
            if gap.low is not None and gap.high is not None:
                gap = replace(gap, low=max(gap.low, -1), high=min(gap.high, 1))
            arm = replace(arm, difference=gap, ratio=ratio)
        arms.append(arm)
    return tuple(arms)


def _with_pure_levels(fit: Fit, arms: tuple[Arm, ...], counts: CellCounts) -> tuple[Arm, ...]:
    """A level with only one outcome has a rate of 0 or 1, and score intervals for that and for its comparisons.

    It shows nothing of its own design effect, so it takes the largest of the others'. With none, it gets no intervals.
    """
    shares = {at: _as_share(arm.rate) for at, arm in enumerate(arms) if arm.rate}
    effects = [arms[at].trials / share.size for at, share in shares.items() if share.size]
    if fit.vcov is not None and fit.inference.covariance.is_model_based:
        effects = [1.0]
    pure = [at for at, mixed in enumerate(counts.mixed) if not mixed]
    for at in pure:
        shares[at] = Share(float(arms[at].events > 0), arms[at].trials / max(1, *effects) if effects else 0)
    completed = list(arms)
    for at, share in shares.items():
        if at in pure or 0 in pure:
            scored = _scored(fit, arms[at], share, shares.get(0) if at else None)
            completed[at] = replace(scored, rate=arms[at].rate or scored.rate)
    return tuple(completed)


def _as_share(rate: Estimate) -> Share:
    """With the number of independent trials that would measure it as well; 0 if that is not known."""
    return Share(rate.value, rate.value * (1 - rate.value) / rate.se**2 if rate.se else 0)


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
