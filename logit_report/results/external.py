"""How a saved model did on rows that it has not seen."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from ..design.terms import Variable
from ..i18n.messages import Message
from ..spec.options import Options
from .development import Development, Distribution
from .findings import Finding
from .performance import Performance
from .prediction import SubgroupPerformance
from .saved_model import SavedModel


@dataclass(frozen=True)
class Shift:
    """One predictor, in the development data and in the new."""

    variable: Variable
    before: Distribution
    after: Distribution
    differences: tuple[float | None, ...]  # standardised, new less old: of the mean, or of each level's share
    outside: float  # the share of the new individuals beyond the development data's range
    filled: float  # the share whose value was missing, and filled in as the model says


@dataclass(frozen=True)
class RowAccount:
    read: int
    excluded: int  # by --where
    unscored: int
    empty: int  # no trials, or a weight of 0
    used: int
    reasons: tuple[tuple[Message, int], ...]  # why rows could not be scored, the commonest first; one can have several


@dataclass(frozen=True)
class ExternalValidation:
    options: Options
    model: SavedModel
    model_file: str  # empty for a model in memory
    command: tuple[str, ...]  # that repeats this; empty unless both the model and the data are files
    files: tuple[str, ...]
    digest: str
    development: Development  # its `outcome` is as the new rows were read
    rows: RowAccount
    events: float
    individuals: float
    performance: Performance
    shows_risk: bool  # False where the rows were chosen by outcome, or the model gives no probabilities
    subgroups: tuple[SubgroupPerformance, ...]
    shifts: tuple[Shift, ...]
    findings: tuple[Finding, ...]
    notes: tuple[Message, ...]  # for the analyst: how the new rows were read
    methods: tuple[Message, ...]
    version: str

    def as_json(self, lang: str) -> dict[str, Any]:
        rows, outcome = self.rows, self.development.outcome
        return {
            "data": {
                "outcome": outcome.variable.name,
                "event": " / ".join(outcome.events) or outcome.variable.name,
                "rows_read": rows.read,
                "rows_excluded": rows.excluded,
                "rows_unscored": rows.unscored,
                "rows_empty": rows.empty,
                "rows_used": rows.used,
                "events": self.events,
                "trials": self.individuals,
                "unscored": [{"reason": reason.text(lang), "rows": count} for reason, count in rows.reasons],
                "cleaning": [note.text(lang) for note in self.notes],
                "digest": self.digest,
            },
            "performance": {"external": self._measures(self.performance)},
            "subgroup_performance": [
                {"variable": it.variable.name, "level": it.level, "events": it.events, "individuals": it.individuals}
                | self._measures(it.performance)
                for it in self.subgroups
            ],
            **self.performance.curves_as_json(self.shows_risk),
            "shifts": [
                {
                    "variable": it.variable.name,
                    "levels": it.variable.levels,
                    "development": asdict(it.before),
                    "validation": asdict(it.after),
                    "smd": it.differences,
                    "outside": it.outside,
                    "filled": it.filled,
                }
                for it in self.shifts
            ],
            "findings": [
                {"code": it.code, "columns": it.columns, "message": it.in_full.text(lang)} for it in self.findings
            ],
            "versions": {"logit_report": self.version},
        }

    def _measures(self, performance: Performance | None) -> dict[str, Any]:
        measures = performance.as_json() if performance else {}
        return {name: value for name, value in measures.items() if self.shows_risk or name.startswith("auc")}
