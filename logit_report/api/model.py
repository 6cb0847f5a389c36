"""A fitted model that scores new rows."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ..core.errors import OptionError
from ..core.flags import flag
from ..core.paths import user_path
from ..io.source import is_dask_frame
from ..results.development import Development
from ..results.saved_model import SavedModel, load_model
from ..scoring.frames import score_frame
from ..spec.options import PREDICT_OPTIONS, Options

if TYPE_CHECKING:
    import pandas as pd


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a report's JSON, ready to score new rows."""
    return Model(load_model(user_path(path)))


class Model:
    def __init__(self, saved: SavedModel, lang: str = "en", development: Development | None = None) -> None:
        self._saved, self._lang, self._development = saved, lang, development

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
