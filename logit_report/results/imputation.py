"""What multiple imputation filled in, and what difference it made."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from ..design.terms import DesignColumn, Variable, term_name
from .fit import Estimate
from .predictors import Comparison
from .supplement import Supplement


@dataclass(frozen=True)
class ImputedVariable:
    """Its recorded values beside the imputed ones: as the share at each level, or as quantiles at `shares`."""

    variable: Variable
    missing: int
    auxiliary: bool
    by_cluster: bool
    shares: tuple[float, ...]  # empty for a category
    recorded: tuple[float, ...]
    imputed: tuple[float, ...]  # of all the imputations together
    each: tuple[tuple[float, ...], ...]  # the same, of the first few alone

    def as_json(self) -> dict[str, Any]:
        levels = self.variable.levels
        points = zip(levels or self.shares, self.recorded, self.imputed, strict=True)
        return {
            "variable": self.variable.name,
            "missing": self.missing,
            "method": "pmm" if not levels else "logistic" if len(levels) == 2 else "multinomial",
            "auxiliary": self.auxiliary,
            "by_cluster": self.by_cluster,
            "distribution": [
                {"level" if levels else "quantile": at, "recorded": recorded, "imputed": imputed}
                for at, recorded, imputed in points
            ],
        }


@dataclass(frozen=True)
class Compared:
    """One comparison on the link's scale: pooled, which is its `adjusted`, and in the complete cases."""

    variable: str
    comparison: Comparison
    complete_case: Estimate | None
    missing_information: float  # its fraction


@dataclass(frozen=True)
class PooledCoefficient:
    column: DesignColumn
    level: str | None
    df: float
    missing_information: float
    monte_carlo_se: float  # how far another seed would move the estimate
    complete_case: Estimate | None

    def as_json(self) -> dict[str, Any]:
        return {
            "term": term_name(self.column.term),
            "level": self.level,
            "df": self.df,
            "missing_information": self.missing_information,
            "monte_carlo_se": self.monte_carlo_se,
            "complete_case": self.complete_case and asdict(self.complete_case),
        }


@dataclass(frozen=True, kw_only=True)
class Imputation(Supplement):
    imputations: int
    rounds: int
    seed: int
    rows_incomplete: int  # that lack a value which some model needs, and were kept
    complete_rows: int  # that have every variable of the main model
    complete_events: int
    variables: tuple[ImputedVariable, ...]
    comparisons: tuple[Compared, ...]
    coefficients: tuple[PooledCoefficient, ...]

    def as_json(self, lang: str) -> dict[str, Any]:
        counts = ("imputations", "rounds", "seed", "rows_incomplete", "complete_rows", "complete_events")
        return {
            "imputation": {
                **{name: getattr(self, name) for name in counts},
                "variables": [it.as_json() for it in self.variables],
                "coefficients": [it.as_json() for it in self.coefficients],
                "saved_model": "pooled_coefficients",
                "scores_rows_with_gaps": False,
            }
        }


@dataclass(frozen=True, kw_only=True)
class NothingToImpute(Supplement):
    """Multiple imputation was asked for, and no predictor had a gap."""

    def as_json(self, lang: str) -> dict[str, Any]:
        return {"imputation": None}
