"""The three steps, each of which can be called alone: plan, fit and report."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from ..core.errors import DataError, OptionError
from ..core.parts import numerics
from ..core.paths import user_path
from ..core.progress import Stage, announce
from ..data.planning import make_plan
from ..io.source import check_fits_in_memory, input_files, is_dask_frame, load_locally, open_source
from ..report.presentation import Presentation, section_names
from ..sample.plan import Plan
from ..spec.options import Options

if TYPE_CHECKING:
    from ..models.fit import Fit
    from ..report.report import Report
    from ..results.results import Results

# These change where and how a report is written, not what it finds; a configuration file's options are spelt out.
_NOT_REPRODUCED = ("output", "quiet", "config", "scheduler", "template", "figures", "figure_format")
_LARGE_BYTES = 5_000_000
_SLOW_IMPORTS = ("logit_report.workflows.analysis", "logit_report.report.charts.export")


class Run(NamedTuple):
    plan: Plan
    fit: Fit
    report: Report[Results]

    @property
    def results(self) -> Results:
        return self.report.results


def run(data: Any, options: Options) -> Run:
    with planned(data, options) as plan:
        fit = fit_step(plan)
        return Run(plan, fit, report_step(plan, fit, command_for(data, options)))


@contextmanager
def planned(data: Any, options: Options) -> Iterator[Plan]:
    """The first step. Rows on a Dask cluster last only as long as the block."""
    if options.decile:
        raise OptionError("predict.decile_only")
    with ExitStack() as stack:
        with _computing():
            if options.scheduler or is_dask_frame(data):
                from ..distributed.client import connect, open_on_cluster

                source, sheets = open_on_cluster(stack.enter_context(connect(options.scheduler)), data, options)
                plan = make_plan(sheets, source, options)
            else:
                plan = _plan_in_memory(data, options)
        yield plan


def fit_step(plan: Plan) -> Fit:
    from ..models.estimators import fit_model

    announce(Stage.FITTING)
    with _computing():
        return fit_model(plan.sample, plan.spec)


def report_step(plan: Plan, fit: Fit, command: tuple[str, ...]) -> Report[Results]:
    from ..report.assembly import chosen_sections
    from ..report.report import Report
    from ..report.writers.json import as_dict
    from .analysis import analyse
    from .registry import workflow_for

    workflow, presentation = workflow_for(plan), presentation_of(plan.spec.options)
    chosen_sections(workflow.layout, presentation.sections)  # refuses an unknown name before the long work
    with _computing():
        results = analyse(plan, fit, workflow, command)
    return Report(results, workflow.layout, as_dict, plan.account.digest, presentation)


def presentation_of(options: Options) -> Presentation:
    template = user_path(options.template) if options.template else None
    sections = section_names(options.sections)
    return Presentation(options.lang, options.title, sections, options.decimals, template)


@contextmanager
def _computing() -> Iterator[None]:
    try:
        with numerics():
            yield
    except MemoryError as error:
        raise DataError("limit.out_of_memory") from error


def _plan_in_memory(data: Any, options: Options) -> Plan:
    check_fits_in_memory(data)
    size = sum(file.stat().st_size for file in input_files(data)) if isinstance(data, str | os.PathLike) else 0
    with ThreadPoolExecutor(1) as pool:
        # The parsers leave the interpreter free for these imports.
        for name in _SLOW_IMPORTS if size > _LARGE_BYTES else ():
            pool.submit(import_module, name)
        source = open_source(data, options)
        sheets = load_locally(source)
    plan = make_plan(sheets, source, options)
    del source, sheets
    pa.default_memory_pool().release_unused()
    return plan


def command_for(data: Any, options: Options) -> tuple[str, ...]:
    """A report is sent on, so it names neither the sender's folders nor their cluster."""
    if not isinstance(data, str | os.PathLike):
        return ()
    path = user_path(data)
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    name = (
        f"./{path.as_posix()}"
        if (str(path).startswith("-") and data != "-") or str(path) in ("predict", "validate", "app")
        else path.as_posix()
    )
    scale = ["--scheduler", "local"] if options.scheduler else []
    return ("python", "-m", "logit_report", name, *options.arguments(without=_NOT_REPRODUCED), *scale)
