"""--test-size: which rows are held out for testing."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import limits
from ..core.errors import OptionError
from ..core.parts import Parts
from ..sample.observations import Observations, Totals, clusters_in

# Weighted rows are split as scikit-learn would split their copies up to the first; numpy can draw up to the second.
_SHUFFLED, _DRAWN = 20_000_000, 1_000_000_000


def split(
    observations: Parts[Observations], share: float, seed: int
) -> tuple[Parts[Observations], Parts[Observations]]:
    """Training and test rows, as scikit-learn's train_test_split picks them. Clusters stay whole."""
    clusters = clusters_in(observations)
    sizes = [int(totals.expanded_rows) for totals in observations.collect(Totals.of)]
    count = len(clusters) or sum(sizes)
    weights = observations.collect(_freq_weights) if not len(clusters) and _SHUFFLED < count < _DRAWN else []
    if weights and weights[0] is not None:
        # Too many copies to shuffle, so each row's count of test copies is drawn, from the same distribution.
        drawn = np.random.default_rng(seed).multivariate_hypergeometric(
            np.concatenate(weights), math.ceil(share * count)
        )
        held_out = np.split(drawn, np.cumsum([len(part) for part in weights])[:-1])
        return observations.map(_copies, False, each=held_out), observations.map(_copies, True, each=held_out)
    if count > limits.SPLIT_INDIVIDUALS:
        raise OptionError("limit.split", limit=limits.SPLIT_INDIVIDUALS)
    # Shuffled in place, 32-bit positions fall as `permutation`'s 64-bit ones do. With a flag, that is 5 bytes each.
    limits.check_memory(5 * count)
    order, tested = np.arange(count, dtype=np.uint32), np.zeros(count, bool)
    np.random.RandomState(seed).shuffle(order)
    for positions in np.array_split(order[: math.ceil(share * count)], 100):  # indexing widens them to 64 bits
        tested[positions] = True
    del order, positions
    each: list[Any]
    if len(clusters):
        each = [clusters[tested]] * len(sizes)
    else:
        each = [np.packbits(part) for part in np.split(tested, np.cumsum(sizes)[:-1])]
    return observations.map(_side, False, each=each), observations.map(_side, True, each=each)


def _side(observations: Observations, test: bool, chosen: NDArray[Any]) -> Observations:
    """`chosen` lists the test clusters, or has a bit for each copy of each row."""
    if observations.cluster is not None:
        return observations.select(np.isin(observations.cluster, chosen) == test)
    if observations.freq_weights is None:
        return observations.select(np.unpackbits(chosen, count=len(observations)) == test)
    # The bits set before each row's end: those of the whole bytes, and the leading ones of the next.
    whole, leading = np.divmod(np.append(0, observations.freq_weights.cumsum()).astype(np.int64), 8)
    in_bytes = np.append(0, np.bitwise_count(chosen).cumsum())[whole]
    held_out = np.diff(in_bytes + np.bitwise_count(np.append(chosen, 0)[whole] >> (8 - leading))).astype(float)
    return _copies(observations, test, held_out)


def _freq_weights(observations: Observations) -> Any:
    return None if observations.freq_weights is None else observations.freq_weights.astype(np.int64)


def _copies(observations: Observations, test: bool, held_out: NDArray[Any]) -> Observations:
    assert observations.freq_weights is not None
    freq_weights = held_out.astype(float) if test else observations.freq_weights - held_out
    return replace(observations, freq_weights=freq_weights).select(freq_weights > 0)
