"""--cut and --pool: numbers into ordered groups, and rare levels into one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.errors import OptionError
from ...core.parts import Floats, Integers, Parts
from ...design.steps import Cut, Pool
from ...i18n.strings import fold, squeeze
from ...sample.observations import Observations
from ...sample.statistics import StatisticRequest, exact_statistics
from ..cells import marked_numbers
from ..table import CleanTable, ColumnSummary, Frame, Words, as_words, level_key

QUANTILES = {"median": 2, "tertiles": 3, "quartiles": 4, "quintiles": 5, "deciles": 10}
_MOST_POINTS = 50
_POINT_DIGITS = 5  # the significant digits of a quantile, where no value lies between it and its rounding
# The product, over these, of the sum of each one's columns is the number of individuals in a row.
Sizes = Sequence[Sequence[str]]


def uncut(name: str) -> str:
    """Where a frame keeps the numbers of a column that was cut. No header ends in a space."""
    return f"{name} "


def _individuals(frame: Frame, sizes: Sizes) -> Floats:
    counts = np.ones(len(frame.lines))
    for columns in sizes:
        counts = counts * sum(frame.numbers(name) for name in columns)
    return np.maximum(np.nan_to_num(counts), 0)


def cut(values: Floats, step: Cut) -> Words:
    groups = np.searchsorted(step.points, values, side="right")
    return Words(np.where(np.isnan(values), -1, groups), pa.array(step.groups))


def given_points(summary: ColumnSummary, asked: Sequence[str]) -> Cut:
    points = marked_numbers([squeeze(text).removesuffix("%") for text in asked])
    if len(points) < len(asked) or not np.isfinite(points).all() or not 0 < len(points) <= _MOST_POINTS:
        raise OptionError("prepare.cut_form", column=summary.name, value=",".join(asked), words=list(QUANTILES))
    if points != sorted(set(points)):
        raise OptionError("prepare.cut_order", column=summary.name, value=",".join(asked))
    low, high = summary.span.low, summary.span.high
    for point in points:
        if not low < point <= high:
            raise OptionError("prepare.cut_outside", column=summary.name, point=point, low=low, high=high)
    return Cut(tuple(points))


def quantile_points(table: CleanTable, summary: ColumnSummary, word: str, sizes: Sizes) -> Cut:
    """Sample quantiles of the individuals, interpolated as R's and NumPy's are by default."""
    name, count = summary.name, QUANTILES[fold(word)]
    wanted = [StatisticRequest(name, at / count, summary.span) for at in range(1, count)]
    found = exact_statistics(table.frames.map(_recorded, name, sizes), table.rows, wanted)
    # Interpolation leaves noise in the last digits, which a group's name should not show.
    points = [float(f"{point:.13g}") for point in found]
    if len({summary.span.low, *points}) < count:
        raise OptionError("prepare.cut_ties", column=name, word=word, points=points)
    return Cut(tuple(_shortest(table, name, point) for point in points))


def _shortest(table: CleanTable, name: str, point: float) -> float:
    """A rounding that puts every recorded value in the same group, so that 262.3333333333 reads 262.33."""
    exact = Decimal(repr(point))
    places = (Decimal(1).scaleb(min(0, exact.adjusted() + 1 - digits)) for digits in range(_POINT_DIGITS, 13))
    rounded = [
        float(exact.quantize(place, way, Context(prec=400)))
        for place in places
        for way in (ROUND_HALF_EVEN, ROUND_FLOOR)
    ]
    if rounded[0] == point:
        return point
    *below, wanted = table.frames.sum(_counts_below, name, [*rounded, point])
    return next((it for it, count in zip(rounded, below, strict=True) if count == wanted), point)


def _counts_below(frame: Frame, name: str, points: list[float]) -> Integers:
    values = frame.numbers(name)
    return np.array([np.count_nonzero(values < point) for point in points])


def _recorded(frame: Frame, name: str, sizes: Sizes) -> Observations:
    values, counts = frame.numbers(name), _individuals(frame, sizes)
    return Observations({name: values}, 0 * counts, counts, frame.lines).select(~np.isnan(values) & (counts > 0))


def group_medians(table: CleanTable, name: str, training: Parts[Observations]) -> dict[str, float]:
    """The median of each group of a cut column, among the individuals that the model is fitted on."""
    step = table.columns[name].preparation.cut
    assert step is not None
    parts = table.frames.map(_by_group, name, step, each=training.collect(_lines_and_sizes)).keep()
    span = table.columns[name].uncut_span
    wanted = [StatisticRequest(group, "median", span) for group in step.groups]
    return dict(zip(step.groups, exact_statistics(parts, table.rows, wanted), strict=True))


def _lines_and_sizes(observations: Observations) -> tuple[Integers, Floats]:
    return observations.lines, observations.trials


def _by_group(frame: Frame, name: str, step: Cut, used: tuple[Integers, Floats]) -> Observations:
    lines, counts = used
    values = frame.numbers(uncut(name))[np.isin(frame.lines, lines)]
    groups = cut(values, step).codes
    others = {group: groups != at for at, group in enumerate(step.groups)}
    return Observations(dict.fromkeys(others, values), 0 * counts, counts, lines, gaps=others).select(groups >= 0)


def pooled(column: Floats | Words, step: Pool, match_case: bool) -> Words:
    codes, texts = as_words(column)
    kept = {level_key(level, match_case) for level in step.kept}
    levels = [text if level_key(text, match_case) in kept else step.level for text in texts.to_pylist()]
    return Words(codes, pa.array(levels, pa.string()))


def learn_pool(table: CleanTable, summary: ColumnSummary, fewest: int, level: str, sizes: Sizes) -> tuple[Pool, int]:
    """The step, and how many levels it pools."""
    counts = table.frames.sum(_level_counts, summary.name, summary.match_case, sizes)
    kept = sorted(key for key, count in counts.items() if count >= fewest)
    if not kept:
        most = max(counts.values(), default=0)
        raise OptionError("prepare.pool_all", column=summary.name, fewest=fewest, most=most)
    return Pool(tuple(kept), summary.find(level) or level), len(counts) - len(kept)


def _level_counts(frame: Frame, name: str, match_case: bool, sizes: Sizes) -> Counter[str]:
    codes, texts = as_words(frame.columns[name])
    sums: NDArray[Any] = np.bincount(codes + 1, _individuals(frame, sizes), len(texts) + 1)[1:]
    counts = Counter[str]()
    for text, count in zip(texts.to_pylist(), sums.tolist(), strict=True):
        counts[level_key(text, match_case)] += round(count)
    return +counts
