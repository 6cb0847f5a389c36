"""The Python interface."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.errors import OptionError
from .core.flags import flag
from .io.source import input_files, is_dask_frame
from .report.writers import json
from .results.saved_model import SavedModel, load_model
from .scoring.frames import score_frame
from .spec.options import PREDICT_OPTIONS, Options

if TYPE_CHECKING:
    import pandas as pd

    from .results.results import Results
    from .workflows.pipeline import Run


def analyze(data: Any, **options: Any) -> Analysis:
    """Fit a logistic regression to a file, a folder, a pattern, or a pandas or Dask data frame.

    The options are those of the command line, as keywords: `outcome="low"`, `predictors=["age", "smoke"]`,
    `reference={"race": 1}`. Whatever is not given is decided from the data, and listed in `choices`.
    """
    from .workflows import pipeline

    checked = Options.of(options)
    analysis = Analysis(pipeline.run(data, checked), input_files(data) if isinstance(data, str | os.PathLike) else [])
    if checked.output:
        analysis.save(*checked.output)
    return analysis


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a report's JSON, ready to score new rows."""
    return Model(load_model(Path(path).expanduser()))


class Model:
    def __init__(self, saved: SavedModel, lang: str = "en") -> None:
        self._saved = saved
        self._lang = lang

    def predict(self, data: Any, **options: Any) -> pd.DataFrame:
        """The rows of a data frame or a file, with `probability`, its limits and a `note` added.

        The options are `lang`, `missing`, and for a file `encoding`, `sheet` and `decimal`.
        A Dask data frame gives a Dask data frame.
        """
        checked = Options.of({"lang": self._lang, **options})
        for name in set(options) - set(PREDICT_OPTIONS):
            raise OptionError("option.not_for_predict", option=flag(name))
        if is_dask_frame(data):
            empty = score_frame(data._meta, self._saved, checked)
            return data.map_partitions(score_frame, self._saved, checked, meta=empty)
        return score_frame(data, self._saved, checked)


class Analysis(Model):
    """A finished analysis. In a notebook it shows as the report."""

    def __init__(self, run: Run, inputs: list[Path]) -> None:
        super().__init__(run.results.model, run.results.options.lang)
        self._run = run
        self._inputs = [path.absolute() for path in inputs]

    @property
    def results(self) -> Results:
        return self._run.results

    @property
    def coefficients(self) -> pd.DataFrame:
        return _frame(json.coefficient_rows(self.results), text=("term", "level"))

    @property
    def terms(self) -> pd.DataFrame:
        return _frame(json.term_rows(self.results), text=("term", "test", "df"))

    @property
    def findings(self) -> list[Record]:
        """What the reader must know, the gravest first. Each has a `code`, `columns` and a `message`."""
        return [Record(row) for row in json.finding_rows(self.results, self._lang)]

    @property
    def choices(self) -> list[Record]:
        """What was decided for the user. Each has a `message`, and the `option` that changes it."""
        return [Record(row) for row in json.choice_rows(self.results, self._lang)]

    def to_dict(self) -> dict[str, Any]:
        """What the JSON holds."""
        return json.as_dict(self.results, self._lang)

    def save(self, *paths: str | os.PathLike[str], lang: str | None = None, title: str | None = None) -> None:
        """Write the report as .html, .md, .docx or .json: every path, or none of them."""
        from .report.writers.outputs import save

        asked = Options.of({"lang": lang or self._lang, "title": title or self.results.options.title})
        save(self.results, [Path(path).expanduser() for path in paths], asked.lang, asked.title, self._inputs)

    def to_statsmodels(self) -> Any:
        """statsmodels' GLMResults for a maximum-likelihood fit, in the data's own units and names."""
        from .models.glm import as_results

        if self.results.fit.method != "ml":
            raise OptionError("option.not_ml", method=self.results.fit.method)
        if self.results.distributed:
            raise OptionError("option.not_in_memory")
        return as_results(self._run.fit)

    def __repr__(self) -> str:
        from .report.summary import summary

        return "\n".join(summary(self.results, self._lang))

    def _repr_html_(self) -> str:
        from .report.assembly import build
        from .report.writers import html

        return html.fragment(build(self.results, self._lang, self.results.options.title))


class Record(dict[str, Any]):
    """A row of the JSON, whose fields are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def _frame(rows: list[dict[str, Any]], text: tuple[str, ...]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows).astype({name: float for name in rows[0] if name not in text})
