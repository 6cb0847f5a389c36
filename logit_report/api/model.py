"""A fitted model that scores new rows, and is validated on them."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import OptionError
from ..core.flags import flag
from ..core.paths import user_path
from ..i18n.messages import Message
from ..io.source import is_dask_frame
from ..results.development import Development, load_development
from ..results.saved_model import SavedModel, load_model
from ..scoring.frames import score_dask_frame, score_frame
from ..spec.command_options import IMPLIED_BY_VALIDATE, SCORE_OPTIONS, VALIDATE_OPTIONS
from ..spec.options import DECLARED, Options
from .refusals import in_keywords
from .reported import Reported, files_of, written

if TYPE_CHECKING:
    import pandas as pd


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a report's JSON, ready to score new rows."""
    file = user_path(path).absolute()
    return Model(load_model(user_path(path)), development=load_development(file), file=file)


class Model:
    def __init__(
        self, saved: SavedModel, lang: str = "en", development: Development | None = None, file: Path | None = None
    ) -> None:
        self._saved, self._development, self._lang, self._file = saved, development, lang, file

    @in_keywords()
    def predict(self, data: Any, **options: Any) -> pd.DataFrame:
        """The rows of a data frame or a file, with `probability`, its limits and a `note` added.

        `threshold=0.2` or `"top:10%"` adds a `flag`, and `decile=True` a `decile`, in which 10 is the highest risk.
        The other options are `lang`, `missing`, `as_of`, and for a file `encoding`, `sheet`, `header` and `decimal`.
        A Dask data frame gives a Dask data frame.
        """
        _refuse_others(options, SCORE_OPTIONS, "option.not_for_predict")
        checked = Options.of({"lang": self._lang, **options})
        return (score_dask_frame if is_dask_frame(data) else score_frame)(data, self._saved, checked)

    @in_keywords()
    def validate(self, data: Any, **options: Any) -> Reported:
        """How the model does, with no refit, on other rows whose outcome is known.

        The options are those of the `validate` command, such as `threshold=0.2` and `subgroups=["sex"]`.
        The result has `save()`, `to_dict()`, `table()` and `figure()`.
        """
        from ..workflows.external import command_with_model, validate_model

        _refuse_others(options, VALIDATE_OPTIONS, "external.not_an_option")
        checked, file = Options.of({"lang": self._lang, **options, **IMPLIED_BY_VALIDATE}), self._file
        command = command_with_model("validate", file, data, checked) if file else ()
        report = validate_model(self._saved, self._development, data, checked, file.name if file else "", command)
        return written(Reported(report, [*files_of(data), *filter(None, [file])]), checked)

    def __repr__(self) -> str:
        if self._development is None:
            return super().__repr__()
        trained, outcome = self._development, self._development.outcome
        event = " = ".join(filter(None, [outcome.variable.name, " / ".join(outcome.events)]))
        told = (
            Message(
                "external.model",
                link=self._saved.link,
                event=event,
                individuals=trained.individuals,
                events=trained.events,
            ),
            Message("external.model_needs", names=[it.name for it in self._saved.inputs if not it.indicates]),
            Message("external.model_methods"),
        )
        return "\n".join(it.text(self._lang) for it in told)


def _refuse_others(given: Collection[str], allowed: Collection[str], refusal: str) -> None:
    for name in given:
        if name in DECLARED and name not in allowed:
            raise OptionError(refusal, option=flag(name))
