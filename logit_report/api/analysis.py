"""A finished analysis."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..report.writers import json
from ..spec.options import Options
from .model import Model
from .tables import Record, frame_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ..results.results import Results
    from ..workflows.pipeline import Run


class Analysis(Model):
    """A finished analysis. In a notebook it shows as the report."""

    def __init__(self, run: Run, inputs: list[Path]) -> None:
        super().__init__(run.report.results.model, run.report.results.options.lang)
        self._run = run
        self._inputs = [path.absolute() for path in inputs]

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
    def findings(self) -> list[Record]:
        """What the reader must know, the gravest first. Each has a `code`, `columns` and a `message`."""
        return [Record(row) for row in json.finding_rows(self.results.findings, self._lang)]

    @property
    def choices(self) -> list[Record]:
        """What was decided for the user. Each has a `message`, and the `option` that changes it."""
        return [Record(row) for row in json.choice_rows(self.results.choices, self._lang)]

    @property
    def tables(self) -> list[str]:
        """The names of the report's tables."""
        from ..report import pieces

        return pieces.table_names(self._run.report.document)

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        from ..report import pieces

        return pieces.figure_names(self._run.report.document)

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's tables, as unrounded numbers."""
        from ..report import pieces

        return pieces.table(self._run.report.document, name)

    def figure(self, name: str) -> Figure:
        """One of the report's figures, drawn anew as a matplotlib Figure."""
        from ..report import pieces

        return pieces.figure(self._run.report.document, name)

    def to_dict(self) -> dict[str, Any]:
        """What the JSON holds."""
        return self._run.report.json()

    def save(
        self,
        *paths: str | os.PathLike[str],
        lang: str | None = None,
        title: str | None = None,
        figures: str | os.PathLike[str] | None = None,
        figure_format: str | None = None,
    ) -> None:
        """Write the report in the formats that the paths name, and each figure into `figures`: all, or nothing."""
        from ..report.writers.outputs import Outputs, save

        report = self._run.report
        told = {"lang": lang or self._lang, "title": title or report.presentation.title}
        asked = Options.of(told | {"output": [*map(Path, paths)], "figures": figures, "figure_format": figure_format})
        presentation = replace(report.presentation, lang=asked.lang, title=asked.title)
        if presentation != report.presentation:
            report = replace(report, presentation=presentation)
        save(report, Outputs.of(asked, self._inputs))

    def to_statsmodels(self) -> Any:
        """statsmodels' GLMResults for a maximum-likelihood fit, in the data's own units and names.

        Its `predict` and `get_prediction` take a data frame of the original columns.
        """
        from ..models.to_statsmodels import as_results
        from ..scoring.frames import design_of

        return as_results(self._run.fit, partial(design_of, saved=self._saved, options=Options()))

    def __repr__(self) -> str:
        return "\n".join(self._run.report.summary())

    def _repr_html_(self) -> str:
        from ..report.writers import html

        return html.fragment(self._run.report.document)
