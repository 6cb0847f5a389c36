"""The options that apply to a saved model."""

from .options import DECLARED

_READING = ("missing", "encoding", "sheet", "header", "decimal", "as_of")
SCORE_OPTIONS = (*_READING, "lang", "threshold", "decile")
_VALIDATING = (
    *("outcome", "event", "trials", "failures", "weights", "survey_weights", "cluster", "case_control"),
    *("where", "recode", "subgroups", "cut", "threshold", "level", "scheduler"),
)
VALIDATE_OPTIONS = tuple(
    name for name, it in DECLARED.items() if name in (*_READING, *_VALIDATING) or it.group == "Output"
)
# A validation judges a model as a means of prediction, which is what --subgroups needs.
IMPLIED_BY_VALIDATE = {"prediction": True}
