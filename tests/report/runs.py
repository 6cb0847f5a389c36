"""One run of each kind of report, for the tests that all of them must pass."""

from functools import cache

import logit_report as lr
from logit_report.report import assembly
from logit_report.report.presentation import Presentation
from tests.support import CASES, EXAMPLES

BIRTHS = {"outcome": "low", "predictors": ["lwt", "smoke", "race"]}
RUNS = {
    "titanic": (EXAMPLES / "titanic.csv", {"folds": 2, "missing": ["zzz"]}),
    "filled": (EXAMPLES / "titanic.csv", {"impute": {"age": "median"}, "where": ["fare > 0"], "test_size": 0.3}),
    "case_control": (EXAMPLES / "birthwt.csv", BIRTHS | {"case_control": True, "prevalence": 0.05, "folds": 2}),
    "dose": (EXAMPLES / "budworm.csv", {}),
    "assay": (EXAMPLES / "assay.csv", {"formula": "dead ~ compound + log10(conc)", "threshold": 0.3}),
    "validation": (EXAMPLES / "birthwt.csv", BIRTHS | {"where": ["race != 3"], "folds": 0}),
    "one_factor": (EXAMPLES / "birthwt.csv", {"outcome": "low", "predictors": ["race"], "folds": 2}),
    "crossed": (EXAMPLES / "orobanche.csv", {"formula": "y ~ seed * root", "trials": "n", "folds": 0}),
    "frequencies": (CASES / "reference" / "admissions.csv", {"folds": 0}),
    "exposure": (
        EXAMPLES / "birthwt.csv",
        {"outcome": "low", "exposure": "smoke", "adjust": ["lwt"], "subgroups": ["race"]},
    ),
    "prepared": (EXAMPLES / "titanic.csv", {"cut": ["fare=quartiles"], "impute": {"age": "indicator"}, "folds": 0}),
    "prediction": (EXAMPLES / "birthwt.csv", BIRTHS | {"prediction": True, "bootstrap": 20}),
    "shrunk": (EXAMPLES / "birthwt.csv", BIRTHS | {"prediction": True, "bootstrap": 20, "shrink": True, "folds": 2}),
    "imputed": (
        EXAMPLES / "titanic.csv",
        {"predictors": ["sex", "age"], "impute": "multiple", "imputations": 2, "folds": 0},
    ),
    "matched": (EXAMPLES / "infert.csv", {"outcome": "case", "matched": "stratum", "exposure": "spontaneous"}),
    "clustered": (CASES / "defaults" / "two_eyes.csv", {"outcome": "progressed", "folds": 2}),
    "separated": (CASES / "pitfalls" / "quasi_separation.csv", {"folds": 2}),
    "collinear": (CASES / "pitfalls" / "collinear.csv", {"folds": 2}),
}


@cache
def report_of(run):
    data, options = RUNS[run]
    analysis = lr.analyze(data, **options)
    return (analysis.validate(data, threshold="youden") if run == "validation" else analysis)._report


def document_of(run, lang):
    return assembly.build(report_of(run).results, report_of(run).layout, Presentation(lang))
