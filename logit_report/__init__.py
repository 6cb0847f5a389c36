"""From a table to a logistic-regression report: `analyze(data).save("report.html")`."""

from typing import TYPE_CHECKING, Any

from .core.errors import DataError, FitError, LogitReportError, ModelFileError, OptionError, OutputError
from .version import __version__

if TYPE_CHECKING:
    from .api import Analysis, Model, analyze, load

__all__ = [
    "Analysis",
    "DataError",
    "FitError",
    "LogitReportError",
    "Model",
    "ModelFileError",
    "OptionError",
    "OutputError",
    "__version__",
    "analyze",
    "load",
]


def __getattr__(name: str) -> Any:
    # The numerical libraries take a second to import, which `--help` must not wait for.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
