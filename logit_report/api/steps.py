"""From data to an analysis: in one call, or step by step as `plan(data).fit().report()`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import OptionError
from ..i18n.strings import visible
from ..io.source import is_dask_frame
from ..report.writers import json
from ..spec.options import Options
from ..workflows import pipeline
from .analysis import Analysis
from .keywords import with_keywords_of
from .records import Record
from .refusals import in_keywords
from .reported import files_of, written

if TYPE_CHECKING:
    import pandas as pd

    from ..models import fit as models
    from ..sample import plan as planning
    from ..spec.analysis import AnalysisSpec


@with_keywords_of(Options)
def analyze(data: Any, options: Options) -> Analysis:
    """Fit a logistic regression to a file, a folder, a pattern, a data frame or a dict of columns.

    The options are those of the command line, as keywords: `outcome="low"`, `predictors=["age", "smoke"]`,
    `reference={"race": 1}`. Whatever is not given is decided from the data, and listed in `choices`.
    """
    return written(Analysis(pipeline.run(data, options), files_of(data)), options)


@with_keywords_of(Options)
def plan(data: Any, options: Options) -> Plan:
    """What `analyze` would decide, with nothing fitted. What it cannot decide is raised as a `QuestionError`."""
    if options.scheduler or is_dask_frame(data):
        raise OptionError("fit.steps_on_dask")
    with pipeline.planned(data, options) as planned:
        return Plan(planned, pipeline.command_for(data, options), files_of(data))


class Plan:
    """Each column's role, and the rows to use."""

    def __init__(self, planned: planning.Plan, command: tuple[str, ...], inputs: list[Path]) -> None:
        self._plan, self._command, self._inputs = planned, command, inputs

    @property
    def spec(self) -> AnalysisSpec:
        """The resolved outcome, terms, levels and knots."""
        return self._plan.spec

    @property
    def roles(self) -> dict[str, str]:
        """What became of each column, in words."""
        return {it.column: it.role.text(self.spec.options.lang) for it in self._plan.account.dispositions}

    @property
    def findings(self) -> list[Record]:
        return [Record(row) for row in json.finding_rows(self._plan.findings, self.spec.options.lang)]

    @property
    def choices(self) -> list[Record]:
        return [Record(row) for row in json.choice_rows(self._plan.choices, self.spec.options.lang)]

    @in_keywords()
    def fit(self) -> Fit:
        """The estimates alone, without the intervals, checks and validation that a report needs."""
        return Fit(self, pipeline.fit_step(self._plan))

    def __repr__(self) -> str:
        return "\n".join(f"{visible(column)}: {role}" for column, role in self.roles.items())


class Fit:
    """Coefficients and their covariance, per one unit of each column."""

    def __init__(self, source: Plan, fitted: models.Fit) -> None:
        self._source, self._fit = source, fitted
        design_info = fitted.design_info
        # A model without probabilities, as of matched sets, has no intercept.
        estimated = slice(1 if fitted.prediction_params is None else 0, None)
        self._names = list(map(design_info.name_of, design_info.columns[estimated]))
        self._own_units = design_info.to_own_units()[estimated]

    @property
    def method(self) -> str:
        return self._fit.estimator.name

    @property
    def params(self) -> pd.Series:
        import pandas as pd

        return pd.Series(self._own_units @ self._fit.params, self._names)

    @property
    def vcov(self) -> pd.DataFrame | None:
        """None where the method gives no standard errors."""
        import pandas as pd

        if self._fit.vcov is None:
            return None
        return pd.DataFrame(self._own_units @ self._fit.vcov @ self._own_units.T, self._names, self._names)

    @in_keywords()
    def report(self) -> Analysis:
        source = self._source
        report = pipeline.report_step(source._plan, self._fit, source._command)
        return written(Analysis(pipeline.Run(source._plan, self._fit, report), source._inputs), source.spec.options)

    def __repr__(self) -> str:
        return repr(self.params)
