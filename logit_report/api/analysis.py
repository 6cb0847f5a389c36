"""A finished analysis."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..report.writers import json
from ..results.development import DevelopmentRecord
from ..spec.options import Options
from .model import Model
from .records import Record, frame_of
from .reported import Reported

if TYPE_CHECKING:
    import pandas as pd

    from ..results.results import Results
    from ..workflows.pipeline import Run


class Analysis(Reported, Model):
    """A finished analysis. In a notebook it shows as the report."""

    def __init__(self, run: Run, inputs: list[Path]) -> None:
        record = run.results.find(DevelopmentRecord)
        Reported.__init__(self, run.report, inputs)
        Model.__init__(self, run.results.model, run.results.options.lang, record.development if record else None)
        self._run = run

    @property
    def results(self) -> Results:
        return self._run.report.results

    @property
    def coefficients(self) -> pd.DataFrame:
        return frame_of(json.coefficient_rows(self.results), text=("term", "level"))

    @property
    def terms(self) -> pd.DataFrame:
        return frame_of(json.term_rows(self.results), text=("term", "test", "df"))

    @property
    def choices(self) -> list[Record]:
        """What was decided for the user. Each has a `message`, and the `option` that changes it."""
        return [Record(row) for row in json.choice_rows(self.results.choices, self._lang)]

    def to_statsmodels(self) -> Any:
        """statsmodels' GLMResults for a maximum-likelihood fit, in the data's own units and names.

        Its `predict` and `get_prediction` take a data frame of the original columns.
        """
        from ..models.to_statsmodels import as_results
        from ..scoring.frames import design_of

        return as_results(self._run.fit, partial(design_of, saved=self._saved, options=Options()))
