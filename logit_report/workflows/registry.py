"""The workflows, and the analyses that any of them may carry."""

from __future__ import annotations

from ..report.layouts.association import ASSOCIATION
from ..report.layouts.exposure import EXPOSURE
from ..report.layouts.prediction import PREDICTION
from ..sample.plan import Plan
from .baseline import describe_baseline
from .cutoffs import marker_cutoffs, population_threshold
from .development import record_development
from .dose import ASSAY, describe_doses
from .experiment import EXPERIMENTS
from .exposure import analyse_exposure
from .factors import interaction_cells, pairs_asked_for
from .imputation import describe_imputation
from .nested import compare_added
from .prediction import develop, with_shrunk_model
from .workflow import FurtherAnalysis, Workflow

# The first that applies is used.
WORKFLOWS: tuple[Workflow, ...] = (
    Workflow(lambda plan: plan.spec.exposure is not None, EXPOSURE, (analyse_exposure,), cross_validates=False),
    Workflow(lambda plan: plan.spec.options.prediction, PREDICTION, (develop,), conclude=with_shrunk_model),
    ASSAY,
    *EXPERIMENTS,
    Workflow(lambda plan: True, ASSOCIATION),
)
# Each is offered every analysis, before the workflow's own.
COMMON_ANALYSES: tuple[FurtherAnalysis, ...] = (
    describe_doses,
    describe_imputation,
    describe_baseline,
    interaction_cells,
    pairs_asked_for,
    population_threshold,
    marker_cutoffs,
    record_development,
    compare_added,
)


def workflow_for(plan: Plan) -> Workflow:
    return next(workflow for workflow in WORKFLOWS if workflow.applies(plan))
