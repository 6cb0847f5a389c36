"""Which thresholds suit a model, and what they flag. All is read from a tally of the risks."""

from __future__ import annotations

import math

import numpy as np

from ..core.parts import Floats, Integers
from ..core.tally import Keyed, Tally
from ..design.links import Link
from ..results.classification import NetBenefit
from ..spec.threshold import is_flagged

_MOST_LISTED, _DECISION_POINTS = 7, 100
# The roundest first. A longer series is tried where a shorter one has too few among the model's risks.
_ROUND_SERIES = (
    (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99),
    (*(digit / 10**power for power in (4, 3, 2) for digit in (1, 2, 3, 5, 7)), *(step / 20 for step in range(2, 20))),
    (*(digit / 10**power for power in (5, 4, 3) for digit in range(1, 10)), *(step / 100 for step in range(1, 100))),
)


def rung_of(probabilities: Floats) -> Integers:
    """Rounded down to a ladder with steps of 0.000001 up to 0.01, and of 0.0001 above.

    The bins of many scores do not end at round probabilities. The ladder does, so counts at those stay exact.
    """
    nudged = probabilities * (1 + 1e-8)
    return np.minimum(nudged * 1e6, 9900 + nudged * 1e4).astype(np.intp)


def risk_tally(scores: Tally, rungs: Tally | None, link: Link, times: float = 1) -> Tally:
    """Events and individuals at each predicted probability, where the average individual was counted `times`."""
    if rungs is None:
        return Tally.of(link.probability(scores.values), scores.events / times, scores.trials / times)
    return Tally(Keyed(np.maximum(rungs.values / 1e6, (rungs.values - 9900) / 1e4), rungs.keyed.sums / times), False)


def flagged_at(risks: Tally, threshold: float) -> tuple[float, float]:
    """The true and the false positives."""
    flagged = is_flagged(risks.values, threshold)
    return float(risks.events @ flagged), float(risks.others @ flagged)


def share_below(risks: Tally, share: float) -> float:
    """The risk that this share of individuals do not exceed."""
    running = risks.trials.cumsum()
    return float(risks.values[min(int(np.searchsorted(running, share * running[-1])), len(running) - 1)])


def round_thresholds(risks: Tally) -> list[float]:
    """A few around the overall rate, which flag from 90% to 1% of the individuals, and no two the same ones."""
    low, high = share_below(risks, 0.1), share_below(risks, 0.99)
    best: list[float] = []
    for series in _ROUND_SERIES:
        inside = [it for it in series if low < it <= high]
        distinct = sorted({int(is_flagged(risks.values, it).sum()): it for it in inside}.values())
        best = max(best, distinct, key=len)
        if len(best) >= 4:
            break
    odds = float(risks.events.sum() / risks.others.sum())
    return sorted(sorted(best, key=lambda it: abs(math.log(it / (1 - it) / odds)))[:_MOST_LISTED])


def decision_curve(risks: Tally, chosen: float) -> tuple[NetBenefit, ...]:
    """Net benefit = TP/n − FP/n · t/(1 − t) (Vickers and Elkin 2006), at thresholds t over the model's risks."""
    events, others = float(risks.events.sum()), float(risks.others.sum())
    reach = max(share_below(risks, 0.99), 1.2 * events / (events + others), chosen if chosen < risks.values[-1] else 0)
    step = next(it for it in (1e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01) if it * _DECISION_POINTS >= min(reach, 1))
    cuts = (step * np.arange(1, min(math.ceil(reach / step), round(0.99 / step)) + 1)).round(10)
    spared = np.searchsorted(risks.values, cuts * (1 - 1e-8))
    found, mistaken = (np.append(it[::-1].cumsum()[::-1], 0)[spared] for it in (risks.events, risks.others))
    odds, count = cuts / (1 - cuts), events + others
    curves = cuts, (found - mistaken * odds) / count, (events - others * odds) / count
    return tuple(map(NetBenefit, *(it.tolist() for it in curves)))
