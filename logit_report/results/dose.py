"""A bioassay's results: its curves, effective doses, slopes, dose ratios and controls."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..design.terms import TermComponent, Variable
from .fit import Estimate, TermTest
from .predictors import Prediction, Rate, Setting
from .supplement import Supplement


@dataclass(frozen=True)
class EffectiveDose:
    """On the data's own scale. Limits are Fieller's, and None where no finite ones exist."""

    probability: float  # of the response corrected for any control mortality
    dose: float | None  # None where the curve is flat
    se: float | None
    low: float | None
    high: float | None
    extrapolated: bool


@dataclass(frozen=True)
class GoodnessOfFit:
    """Pearson's, of the dosed groups about their own line."""

    chi_square: float
    df: int
    p: float


@dataclass(frozen=True)
class DoseCurve:
    given: tuple[Setting, ...]  # the levels of the factors
    observed: tuple[Rate, ...]
    fitted: tuple[Prediction, ...]  # with any control mortality, as the observed shares are
    doses: tuple[EffectiveDose, ...]  # those asked for
    median: EffectiveDose
    trials: float  # without the controls
    slope: Estimate | None  # of its own line, whether or not the model's lines are parallel
    fit: GoodnessOfFit | None
    # Its ED50 against the first curve's in the parallel model: a ratio for a logged dose, and otherwise a difference.
    relative: Estimate | None

    @property
    def name(self) -> str:
        return " / ".join(str(level) for _, level in self.given)


@dataclass(frozen=True)
class Parallelism:
    test: TermTest | None  # None where separate slopes have no finite estimate
    denominator_df: float | None  # of an F test
    slope: Estimate | None  # the common one
    is_assumed: bool  # by the model that gives the effective doses


@dataclass(frozen=True)
class ControlResponse:
    observed: Rate
    handling: Literal["estimate", "abbott", "none", "no_events"]
    share: Estimate  # c, as the model has it


@dataclass(frozen=True, kw_only=True)
class DoseResponse(Supplement):
    variable: Variable
    scale: TermComponent  # what a slope is per unit of
    logarithmic: bool
    held: tuple[Setting, ...]  # other numbers, and the offset, are held at their means
    curves: tuple[DoseCurve, ...]
    parallelism: Parallelism | None  # None for a single line
    controls: ControlResponse | None

    @property
    def is_corrected(self) -> bool:
        return self.controls is not None and self.controls.share.value > 0

    def as_json(self, lang: str) -> dict[str, Any]:
        controls, test = self.controls, self.parallelism and self.parallelism.test
        relatives = [
            {"from": self.curves[0].name, "to": it.name, "estimate": found.value, "low": found.low, "high": found.high}
            for it in self.curves
            if (found := it.relative)
        ]
        return {
            "effective_doses": [{**asdict(dose), "given": dict(it.given)} for it in self.curves for dose in it.doses],
            "dose_ratios": relatives if self.logarithmic else [],
            "dose_differences": [] if self.logarithmic else relatives,
            "dose_slopes": [
                {
                    "given": dict(it.given),
                    "trials": it.trials,
                    "slope": it.slope and it.slope.value,
                    "se": it.slope and it.slope.se,
                    **(asdict(it.fit) if it.fit else dict.fromkeys(("chi_square", "df", "p"))),
                }
                for it in self.curves
            ],
            "parallelism": test and {"test": test.test, "statistic": test.statistic, "df": test.df, "p": test.p},
            "controls": controls
            and {
                "events": controls.observed.events,
                "trials": controls.observed.trials,
                "handling": controls.handling,
                "estimate": controls.share.value,
                "se": controls.share.se,
                "low": controls.share.low,
                "high": controls.share.high,
            },
        }
