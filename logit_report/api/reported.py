"""Any finished report, as Python users hold it."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..io.source import input_files
from ..report.writers import json
from ..spec.options import Options
from .records import Record
from .refusals import in_keywords

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ..report.report import Report


class Reported:
    """A report's pieces and its files. In a notebook it shows as the report."""

    def __init__(self, report: Report[Any], inputs: list[Path]) -> None:
        self._report = report
        self._inputs = [path.absolute() for path in inputs]

    @property
    def findings(self) -> list[Record]:
        """What the reader must know, the gravest first. Each has a `code`, `columns` and a `message`."""
        return [Record(row) for row in json.finding_rows(self._report.results.findings, self._report.presentation.lang)]

    @property
    def tables(self) -> list[str]:
        """The names of the report's tables."""
        from ..report import pieces

        return pieces.table_names(self._report.document)

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        from ..report import pieces

        return pieces.figure_names(self._report.document)

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's tables, as unrounded numbers."""
        from ..report import pieces

        return pieces.table(self._report.document, name)

    def figure(self, name: str) -> Figure:
        """One of the report's figures, drawn anew as a matplotlib Figure."""
        from ..report import pieces

        return pieces.figure(self._report.document, name)

    def to_dict(self) -> dict[str, Any]:
        """What the JSON holds."""
        return self._report.json()

    @in_keywords()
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

        report = self._report
        told = {"lang": lang or report.presentation.lang, "title": title or report.presentation.title}
        asked = Options.of(told | {"output": [*map(Path, paths)], "figures": figures, "figure_format": figure_format})
        presentation = replace(report.presentation, lang=asked.lang, title=asked.title)
        if presentation != report.presentation:
            report = replace(report, presentation=presentation)
        save(report, Outputs.of(asked, self._inputs))

    def __repr__(self) -> str:
        return "\n".join(self._report.summary())

    def _repr_html_(self) -> str:
        from ..report.writers import html

        return html.fragment(self._report.document)


R = TypeVar("R", bound=Reported)


def written(reported: R, options: Options) -> R:
    """The same report, once it is saved wherever the options ask."""
    if options.output or options.figures:
        reported.save(*options.output, figures=options.figures, figure_format=options.figure_format)
    return reported


def files_of(data: Any) -> list[Path]:
    """Those that no output may overwrite."""
    return input_files(data) if isinstance(data, str | os.PathLike) else []
