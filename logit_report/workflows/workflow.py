"""A kind of question: when it is the one being asked, what more it needs computed, and how it is told."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ..models.fit import Fit
from ..report.layout import Layout
from ..results.results import Results
from ..results.supplement import Supplement
from ..sample.plan import Plan


@dataclass(frozen=True)
class Context:
    """What a further analysis may draw on. `results` holds the supplements before it."""

    plan: Plan
    fit: Fit
    results: Results


# None where it was not asked for, or does not apply.
FurtherAnalysis: TypeAlias = Callable[[Context], Supplement | None]


@dataclass(frozen=True)
class Workflow:
    applies: Callable[[Plan], bool]
    layout: Layout[Results]
    analyses: tuple[FurtherAnalysis, ...] = ()
    cross_validates: bool = True  # unasked; --folds always asks
    conclude: Callable[[Results], Results] = lambda results: results  # last, such as to save another model
