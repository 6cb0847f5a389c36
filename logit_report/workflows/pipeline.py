"""Where the stages meet: input, to study, to results."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ..core.errors import DataError
from ..core.parts import numerics
from ..data.prepare import prepare
from ..io.source import check_fits_in_memory, input_files, is_dask_frame, load_locally, open_source
from ..sample.study import Study
from ..spec.options import Options
from ..version import __version__

if TYPE_CHECKING:
    from .analysis import Analysed

# These change where and how a report is written, not what it finds; a configuration file's options are spelt out.
_NOT_REPRODUCED = ("output", "quiet", "config", "scheduler")
_LARGE_BYTES = 5_000_000
_SLOW_IMPORTS = ("pandas", "logit_report.workflows.analysis", "statsmodels.genmod.generalized_linear_model")


def run(data: Any, options: Options, progress: Callable[[str], None] = lambda stage: None) -> Analysed:
    progress("reading")
    with ExitStack() as stack:
        stack.enter_context(numerics())
        try:
            if options.scheduler or is_dask_frame(data):
                from ..distributed.client import connect, open_on_cluster

                source, sheets = open_on_cluster(stack.enter_context(connect(options.scheduler)), data, options)
                study = prepare(sheets, source, options)
            else:
                study = _study_in_memory(data, options)
            from .analysis import analyse

            return analyse(study, options, _command(data, options), _versions(), progress)
        except MemoryError as error:
            raise DataError("limit.out_of_memory") from error


def _study_in_memory(data: Any, options: Options) -> Study:
    check_fits_in_memory(data)
    size = sum(file.stat().st_size for file in input_files(data)) if isinstance(data, str | os.PathLike) else 0
    with ThreadPoolExecutor(1) as pool:
        # The parsers leave the interpreter free, and these imports take a second. Loading the rows needs the first.
        loading = [pool.submit(import_module, name) for name in _SLOW_IMPORTS if size > _LARGE_BYTES]
        source = open_source(data, options)
        wait(loading[:1])
        sheets = load_locally(source)
    study = prepare(sheets, source, options)
    del source, sheets
    pa.default_memory_pool().release_unused()
    return study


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


def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("statsmodels", "numpy", "scipy")}
    return {"logit_report": __version__, "Python": platform.python_version(), **libraries}
