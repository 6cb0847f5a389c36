"""Where the stages meet: input, to study, to results."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from ..core.errors import DataError
from ..core.parts import numerics
from ..data.planning import make_plan
from ..io.source import check_fits_in_memory, input_files, is_dask_frame, load_locally, open_source
from ..sample.plan import Plan
from ..spec.options import Options

if TYPE_CHECKING:
    from ..models.fit import Fit
    from ..results.results import Results

# These change where and how a report is written, not what it finds; a configuration file's options are spelt out.
_NOT_REPRODUCED = ("output", "quiet", "config", "scheduler")
_LARGE_BYTES = 5_000_000
_SLOW_IMPORTS = ("pandas", "logit_report.workflows.analysis", "statsmodels.genmod.generalized_linear_model")


class Run(NamedTuple):
    plan: Plan
    fit: Fit
    results: Results


def run(data: Any, options: Options, progress: Callable[[str], None] = lambda stage: None) -> Run:
    progress("reading")
    with ExitStack() as stack:
        stack.enter_context(numerics())
        try:
            if options.scheduler or is_dask_frame(data):
                from ..distributed.client import connect, open_on_cluster

                source, sheets = open_on_cluster(stack.enter_context(connect(options.scheduler)), data, options)
                plan = make_plan(sheets, source, options)
            else:
                plan = _plan_in_memory(data, options)
            from ..models.estimators import fit_model
            from .analysis import analyse

            progress("fitting")
            fit = fit_model(plan.sample, plan.spec)
            return Run(plan, fit, analyse(plan, fit, _command(data, options), progress))
        except MemoryError as error:
            raise DataError("limit.out_of_memory") from error


def _plan_in_memory(data: Any, options: Options) -> Plan:
    check_fits_in_memory(data)
    size = sum(file.stat().st_size for file in input_files(data)) if isinstance(data, str | os.PathLike) else 0
    with ThreadPoolExecutor(1) as pool:
        # The parsers leave the interpreter free, and these imports take a second. Loading the rows needs the first.
        loading = [pool.submit(import_module, name) for name in _SLOW_IMPORTS if size > _LARGE_BYTES]
        source = open_source(data, options)
        wait(loading[:1])
        sheets = load_locally(source)
    plan = make_plan(sheets, source, options)
    del source, sheets
    pa.default_memory_pool().release_unused()
    return plan


def _command(data: Any, options: Options) -> tuple[str, ...]:
    """A report is sent on, so it names neither the sender's folders nor their cluster."""
    if not isinstance(data, str | os.PathLike):
        return ()
    path = Path(data).expanduser()
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    name = f"./{path.as_posix()}" if str(path).startswith("-") or str(path) == "predict" else path.as_posix()
    scale = ["--scheduler", "local"] if options.scheduler else []
    return ("python", "-m", "logit_report", name, *options.arguments(without=_NOT_REPRODUCED), *scale)
