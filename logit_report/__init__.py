"""From a table to a logistic-regression report: `analyze(data).save("report.html")`."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import DataError, FitError, LogitReportError, ModelFileError, OptionError, OutputError, QuestionError
from .version import __version__

__all__ = [
    "Analysis",
    "DataError",
    "Fit",
    "FitError",
    "LogitReportError",
    "Model",
    "ModelFileError",
    "OptionError",
    "OutputError",
    "Plan",
    "QuestionError",
    "__version__",
    "analyze",
    "from_statsmodels",
    "load",
    "plan",
]

if TYPE_CHECKING:
    from .api.analysis import Analysis
    from .api.foreign import from_statsmodels
    from .api.model import Model, load
    from .api.steps import Fit, Plan, analyze, plan
else:
    # The numerical libraries take a second to import, which `--help` must not wait for.
    _HOMES = {"Analysis": "analysis", "Model": "model", "load": "model", "from_statsmodels": "foreign"}

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".api.{_HOMES.get(name, 'steps')}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
