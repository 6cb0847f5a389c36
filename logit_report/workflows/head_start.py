"""On a small table a run is mostly imports, of which statsmodels' take half. A command gives those a second core."""

from __future__ import annotations

from contextlib import suppress

from ..core.aside import aside
from ..core.host import cores
from ..core.paths import user_path
from ..spec.options import Options

# A larger file has too many rows for statsmodels to fit (`models/glm.py`).
_SMALL_BYTES = 5_000_000
_FOR_THE_FIT = ("statsmodels.genmod.generalized_linear_model", "logit_report.models.glm")
_FOR_THE_REPORT = ("logit_report.workflows.analysis", "logit_report.report.charts.export", "jinja2")


def head_start(data: str, options: Options) -> None:
    if options.method not in ("auto", "ml") or options.scheduler or cores() == 1:
        return
    with suppress(OSError, ValueError):
        if user_path(data).stat().st_size <= _SMALL_BYTES:
            aside.start(_FOR_THE_FIT, meanwhile=_FOR_THE_REPORT)
