"""The options that apply to a saved model."""

from .options import PREDICT_OPTIONS

SCORE_OPTIONS = (*PREDICT_OPTIONS, "threshold", "decile")
VALIDATE_OPTIONS = (
    *PREDICT_OPTIONS,
    *("outcome", "event", "trials", "failures", "weights", "survey_weights", "cluster", "case_control"),
    *("where", "recode", "threshold", "level", "title", "sections", "template", "scheduler"),
)
