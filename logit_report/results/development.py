"""What a saved model keeps of the data that it was developed on: summaries, and never a row."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.errors import ModelFileError
from ..design.outcome_coding import OutcomeCoding
from ..design.terms import Variable
from .saved_model import build
from .supplement import Supplement

# Version 1 tells the column of group sizes only by these words for its role.
_TRIALS_IN_VERSION_1 = ("group size", "グループの大きさ")
_FAILURES_IN_VERSION_1 = ("count of non-events", "非イベントの数")


@dataclass(frozen=True)
class Distribution:
    """Of a predictor's recorded values, over individuals. A version-1 model has only the median."""

    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    shares: tuple[float, ...] = ()  # of a category's levels


@dataclass(frozen=True)
class Development:
    outcome: OutcomeCoding
    events: float
    individuals: float
    case_control: bool
    digest: str
    auc: float | None
    auc_validated: bool
    predictors: dict[str, Distribution]


@dataclass(frozen=True)
class DevelopmentRecord(Supplement):
    development: Development

    def as_json(self, lang: str) -> dict[str, Any]:
        return {"development": asdict(self.development)}


def load_development(path: Path) -> Development | None:
    """From a file that `load_model` has accepted. None if it was cut down to what scores rows."""
    try:
        document = json.loads(path.read_bytes())
        if "development" not in document and "data" not in document:
            return None
        record = document["development"] if "development" in document else _from_report(document)
        development: Development = build(Development, record, "development")
    except (OSError, ValueError, OverflowError, KeyError, TypeError, AttributeError) as error:
        raise ModelFileError("model.damaged", path=str(path), where=str(error)) from error
    if not development.individuals > 0:
        raise ModelFileError("model.damaged", path=str(path), where="development.individuals")
    return development


def _from_report(document: dict[str, Any]) -> Any:
    """Version 1 has no such record, but its report names the outcome and the event. The other levels are unknown."""
    data, performance = document["data"], document.get("performance") or {}

    def variable(name: str | None) -> Variable | None:
        return None if name is None else Variable(name, name, percent=None)

    def having(roles: tuple[str, ...]) -> Variable | None:
        return variable(next((it["name"] for it in data["columns"] if it["role"] in roles), None))

    outcome = OutcomeCoding(
        Variable(data["outcome"], data["outcome"], percent=None),
        () if data["grouped"] else (data["event"],),
        having(_TRIALS_IN_VERSION_1),
        having(_FAILURES_IN_VERSION_1),
        weights=variable(data["weights"]),
        cluster=data["cluster"],
    )
    validated = performance.get("test") or performance.get("cross_validated")
    auc = (validated or performance.get("apparent") or {}).get("auc")
    medians = {
        name: Distribution(median=it["typical"]) for name, it in document["scoring"]["encoding"]["variables"].items()
    }
    found = Development(outcome, data["events"], data["trials"], False, data["digest"], auc, bool(validated), medians)
    # As the file would hold it, so that it passes the same checks.
    return json.loads(json.dumps(asdict(found)))
