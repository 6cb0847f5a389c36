"""The cut that a rule settles on, from a tally of predicted probabilities."""

from __future__ import annotations

import math

import numpy as np

from ..core.parts import Floats
from ..core.tally import Tally
from ..spec.threshold import Threshold, TopShare, Youden, is_flagged


def youden_index(events: Floats, others: Floats) -> Floats:
    """Sensitivity + specificity − 1 of flagging each value and those after it. The values run along the last axis."""
    found, mistaken = (np.flip(np.flip(it, -1).cumsum(-1), -1) for it in (events, others))
    # Rounded, so that equal indices tie whatever the order of the sums.
    index: Floats = (found / found[..., :1] - mistaken / mistaken[..., :1]).round(12)
    return index


def settled(threshold: Threshold, risks: Tally) -> float:
    """A rule's cut, as the shortest decimal that flags the same individuals. Equal risks are never parted."""
    if isinstance(threshold, Youden):
        first = int(youden_index(risks.events, risks.others).argmax())
    elif isinstance(threshold, TopShare):
        shares = risks.trials[::-1].cumsum()[::-1] / risks.trials.sum()
        first = int(abs(shares - threshold.share).argmin())
    else:
        return float(threshold)
    lowest_flagged, highest_spared = float(risks.values[first]), float(risks.values[first - 1]) if first else 0.0
    for decimals in range(1, 16):
        cut = round(math.floor(lowest_flagged * (1 + 1e-9) * 10.0**decimals) / 10.0**decimals, decimals)
        if cut < 1 and not is_flagged(np.array(highest_spared), cut):
            return cut
    return lowest_flagged
