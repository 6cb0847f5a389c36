"""The report of a model that the user fitted with statsmodels."""

from __future__ import annotations

from typing import Any

from ..core.errors import OptionError
from ..core.flags import flag
from ..core.parts import numerics
from ..spec.options import DECLARED, Options
from ..workflows import pipeline
from .analysis import Analysis
from .refusals import in_keywords
from .reported import written

# Besides those of the output. None of them changes the model.
_ALLOWED = (
    "label",
    "unit",
    "level",
    "folds",
    "seed",
    "threshold",
    "case_control",
    "prevalence",
    "dose",
    "ed",
    "pairwise",
)


@in_keywords()
def from_statsmodels(results: Any, **options: Any) -> Analysis:
    """The report of a fitted binomial GLM, Logit or Probit, with its own estimates and covariance.

    The options are those of `analyze` that leave the model as it is, such as `label`, `unit`, `lang` and `output`.
    """
    from ..models.design_matrix import build_design
    from ..models.foreign.adopted import adopt
    from ..models.foreign.reading import restate

    Options.of(options)
    for name in options:
        if name not in _ALLOWED and DECLARED[name].group != "Output":
            raise OptionError("foreign.not_for", option=flag(name))
    table, restated = restate(results)
    with pipeline.planned(table, Options.of(restated | options)) as plan, numerics():
        fit = adopt(results, build_design(plan.sample, plan.spec))
        run = pipeline.Run(plan, fit, pipeline.report_step(plan, fit, command=()))
    return written(Analysis(run, inputs=[]), plan.spec.options)
