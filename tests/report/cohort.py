"""A cohort, and its report as text."""

import pandas as pd

import logit_report as lr
from tests.support import EXAMPLES

COHORT = pd.read_csv(EXAMPLES / "nhefs.csv")


def written(tmp_path, frame=COHORT, **options):
    """The first screen, the rest of the body, and the appendix."""
    lr.analyze(frame, **{"outcome": frame.columns[0]} | options).save(tmp_path / "report.md")
    body, _, appendix = (tmp_path / "report.md").read_text(encoding="utf-8").partition("## Appendix")
    return *body.split("\n## ", 1), appendix
