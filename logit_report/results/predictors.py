"""What was found about each predictor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..design.terms import Variable
from .fit import Estimate, TermTest

Setting = tuple[str, str | float]  # a variable's name, and a level or a number

MOST_PLOTTED = 24  # of the predictors, the strongest so many have a plot of their own


@dataclass(frozen=True)
class Comparison:
    """One odds ratio, on the link scale: exp(value) is the ratio, for the logit link.

    level: `to` against the level `start`.             step: an increase of `to` units.
    fold: a multiplication by `to` (2 is a doubling).  span: the value `to` against the value `start`, on a curve.
    """

    kind: Literal["level", "step", "fold", "span"]
    start: str | float | None
    to: str | float
    given: tuple[Setting, ...]  # where the variable interacts: the other variables' values
    adjusted: Estimate | None  # None: not estimable, because a column is aliased or a cell is empty
    crude: Estimate | None  # None where `given` is set, for ridge, and where not estimable


@dataclass(frozen=True)
class Rate:
    """Observed events among individuals, at a level or a mean value, with a Wilson interval for the share."""

    at: str | float
    events: float
    trials: float
    low: float
    high: float
    weighted: tuple[float, float] | None = None  # the events and trials by sampling weights, whose mean is 1

    @property
    def share(self) -> float:
        events, trials = self.weighted or (self.events, self.trials)
        return events / trials


@dataclass(frozen=True)
class Prediction:
    """A probability at a level or a value."""

    at: str | float
    probability: Estimate


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None


@dataclass(frozen=True)
class Predictor:
    variable: Variable
    comparisons: tuple[Comparison, ...]  # empty where every column of the variable is aliased
    tests: tuple[TermTest, ...]  # of the terms that hold this variable alone
    whole: TermTest | None  # of those terms together
    interactions: tuple[TermTest, ...]  # of the terms that it shares with others
    observed: tuple[Rate, ...]  # each level, or up to ten groups of a number
    adjusted: tuple[Prediction, ...]  # averaged over the sample: at each estimable level, or at the quartiles
    curve: tuple[Prediction, ...]  # a number's adjusted probabilities on a fine grid, if it is plotted
    with_event: Spread | None  # numbers only
    without_event: Spread | None
    ame: Estimate | None  # numbers only: the average slope of the probability, per one unit
    strength: float  # orders the predictors: larger is clearer evidence (for ridge, a larger coefficient)
    settings_cut: bool  # there were too many combinations of the other variables to list them all
    crude_whole: TermTest | None = None  # `whole` with no other variable, where that has several coefficients
