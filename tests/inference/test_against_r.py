"""What goes beyond coefficients, against values that cases/methods/values.R computed."""

import json

import pandas as pd
import pytest

import logit_report as lr
from logit_report.results.dose import DoseResponse
from tests.support import CASES, EXAMPLES

EXPECTED = json.loads((CASES / "methods" / "values.json").read_text(encoding="utf-8"))


def load(name):
    paths = (CASES / "reference" / f"{name}.csv", EXAMPLES / f"{name}.csv")
    frame = pd.read_csv(next(path for path in paths if path.exists()))
    return frame.assign(dose=2.0**frame.ldose) if name == "budworm" else frame


def table(results, title):
    """Our rows for one of R's tables, such as "doses" or "slope age"."""
    kind, _, name = title.partition(" ")
    predictor = next((it for it in results.predictors if it.variable.name == name), None)
    match kind:
        case "coefficients":
            rows = [it.estimate for it in results.coefficients]
        case "terms":
            rows = results.terms
        case "doses":
            rows = [dose for curve in results.find(DoseResponse).curves for dose in curve.doses]
        case "comparisons":
            rows = [it.adjusted for it in predictor.comparisons]
        case "probabilities":
            rows = [it.probability for it in predictor.adjusted]
        case "slope":
            rows = [it.ame for it in results.coefficients if it.ame and it.column.variables == [name]]
        case "influence":
            rows = results.influential
        case "hosmer":
            return [it.evidence.values for it in results.checks if it.name == "calibration"]
    return [vars(row) for row in rows]


@pytest.mark.parametrize("name", EXPECTED)
def test_agrees_with_r(name):
    case = EXPECTED[name]
    results = lr.analyze(load(case["data"]), **case["options"], folds=0).results
    for title, expected in case["tables"].items():
        found = table(results, title)
        if title == "terms":
            found, expected = (sorted(rows, key=lambda row: row["statistic"]) for rows in (found, expected))
        # R takes the errors of averages by finite differences.
        tolerance = 1e-4 if title.startswith(("slope", "probabilities")) else 1e-5
        for ours, theirs in zip(found, expected, strict=True):
            assert {field: ours[field] for field in theirs} == pytest.approx(theirs, rel=tolerance, abs=0), title
