"""The baseline table, as a further analysis."""

from __future__ import annotations

from ..inference.baseline import baseline
from ..results.baseline import Baseline
from .workflow import Context


def describe_baseline(context: Context) -> Baseline | None:
    return baseline(context.plan)
