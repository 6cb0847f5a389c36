"""The kinds of question that the page offers, and the options that belong to each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from ..spec.command_options import IMPLIED_BY_VALIDATE, SCORE_OPTIONS, VALIDATE_OPTIONS
from ..spec.options import DECLARED, Options

# No request may name a path or another machine. The rest of these mean nothing in a page.
_PATHS = [option.name for option in fields(Options) if option.type in ("Path", "Paths")]
ON_PAGE = tuple(name for name in DECLARED if name not in (*_PATHS, "scheduler", "quiet", "figure_format"))
DEFAULTS = {option.name: option.default for option in fields(Options)}
# Every other group of options belongs to every analysis.
_SPECIAL_GROUPS = ("One exposure", "Comparisons", "Bioassay", "Prediction", "Validation")


@dataclass(frozen=True)
class Question:
    name: str
    first: tuple[str, ...]  # the options in plain sight; the rest are folded away
    options: tuple[str, ...]
    defined_by: str | None = None  # a flag that the question sets, or an option that it cannot do without
    enters_by: str = "predictors"  # the option that puts a column in the model
    command: str = ""  # the command's first word, where it works on a saved model
    implied: Mapping[str, bool] = field(default_factory=dict)  # the flags that this command stands for


def _analysis(
    name: str, first: str, groups: tuple[str, ...], defined_by: str | None = None, enters_by: str = "predictors"
) -> Question:
    def belongs(option: str) -> bool:
        declared = DECLARED[option]
        return declared.group not in _SPECIAL_GROUPS or declared.group in groups or defined_by in declared.needs

    # Predictors that were chosen for another question would adjust an exposure unseen.
    foreign = ("decile",) if enters_by == "predictors" else ("decile", "predictors", "formula")
    options = tuple(option for option in ON_PAGE if belongs(option) and option not in foreign)
    return Question(name, tuple(first.split()), options, defined_by, enters_by)


def _use(name: str, first: str, options: tuple[str, ...], command: str, **implied: bool) -> Question:
    on_page = tuple(it for it in ON_PAGE if it in options)
    return Question(name, tuple(first.split()), on_page, command=command, implied=implied)


ANALYSES = (
    _analysis("association", "outcome event predictors", ("Comparisons", "Validation")),
    _analysis("exposure", "outcome event exposure adjust randomised", ("One exposure",), "exposure", "adjust"),
    _analysis("prediction", "outcome event predictors", ("Prediction", "Comparisons", "Validation"), "prediction"),
    _analysis("dose", "dose outcome event trials predictors", ("Bioassay", "Comparisons"), "dose"),
    _analysis("experiment", "outcome event trials predictors pairwise", ("Comparisons",)),
)
USES_OF_A_MODEL = (
    _use("score", "threshold decile", SCORE_OPTIONS, "predict"),
    _use("validate", "outcome event threshold", VALIDATE_OPTIONS, "validate", **IMPLIED_BY_VALIDATE),
)
