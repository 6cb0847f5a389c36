"""Score intervals for the difference and the ratio of two independent rates. They hold up with few events, or none.

Each is the set of values that Pearson's χ² does not reject, at the two rates that are likeliest given that value: Mee
(1984) for the difference and Koopman (1984) for the ratio. So both agree with the usual test of a 2 × 2 table.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...models.distributions import critical_value, two_sided
from ...results.fit import Estimate
from ..rates import wilson_limits

_HALVINGS = 60
_LOG_REACH = 60.0


class Share(NamedTuple):
    """A rate, and the number of independent trials that it is worth."""

    rate: float
    size: float


def wilson(share: Share, level: float, df: float | None = None) -> Estimate:
    return Estimate(share.rate, None, *wilson_limits(share.rate, share.size, critical_value(level, df)))


def difference(share: Share, reference: Share, level: float, df: float | None = None) -> Estimate:
    critical, value = critical_value(level, df), share.rate - reference.rate

    def rejects(gap: float) -> bool:
        return _chi_square(share, reference, 1, gap) > critical**2

    return Estimate(value, None, _edge(rejects, value, -1), _edge(rejects, value, 1), _p(share, reference, df))


def ratio(share: Share, reference: Share, level: float, df: float | None = None) -> Estimate | None:
    """None where the reference has no events."""
    if not reference.rate:
        return None
    critical, value = critical_value(level, df), share.rate / reference.rate

    def rejects(log_ratio: float) -> bool:
        return _chi_square(share, reference, math.exp(log_ratio), 0) > critical**2

    start = math.log(value) if value else -_LOG_REACH
    low, high = (math.exp(_edge(rejects, start, side * _LOG_REACH)) for side in (-1, 1))
    return Estimate(value, None, low if value else 0.0, high, _p(share, reference, df))


def _p(share: Share, reference: Share, df: float | None) -> float:
    return two_sided(math.sqrt(_chi_square(share, reference, 1, 0)), df)


def _chi_square(share: Share, reference: Share, slope: float, gap: float) -> float:
    """Of the hypothesis that the rate is `slope` times the reference's, plus `gap`."""

    def score(one: Share, p: float) -> float:
        return one.size * (one.rate - p) / max(p * (1 - p), 1e-300)

    def falls(p: float) -> bool:
        return slope * score(share, slope * p + gap) + score(reference, p) < 0

    likeliest = _edge(falls, max(0, -gap / slope), min(1, (1 - gap) / slope))
    rate = slope * likeliest + gap
    variance = rate * (1 - rate) / share.size + slope**2 * likeliest * (1 - likeliest) / reference.size
    return (share.rate - slope * reference.rate - gap) ** 2 / max(variance, 1e-300)


def _edge(beyond: Callable[[float], bool], inside: float, outside: float) -> float:
    """Where, on the way from `inside` to `outside`, the condition starts to hold."""
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if beyond(middle) else (middle, outside)
    return inside
