"""Rebuilds the gallery in reports/. Usage: python examples/gallery.py"""

import os
import shlex
from pathlib import Path

from logit_report.cli.main import main

GALLERY = (
    "examples/titanic.csv --unit 'age=10 years' -o reports/titanic_en.html -o reports/titanic.md",
    "examples/titanic.csv --config examples/titanic_ja.toml -o reports/titanic_ja.html -o reports/titanic_ja.docx",
    "examples/birthwt.csv --config examples/birthwt.toml -o reports/birthwt.html -o reports/birthwt.docx",
    "examples/titanic.csv --predictors sex age pclass --impute multiple -o reports/titanic_imputed.html",
    "examples/churn.csv -o reports/churn.html",
    "examples/nhefs.csv --config examples/nhefs.toml -o reports/nhefs.html -o reports/nhefs.docx",
    "examples/indo_rct.csv --config examples/indo_rct.toml -o reports/indo_rct.html -o reports/indo_rct.docx",
    "examples/surgery_ja.csv --config examples/surgery_ja.toml -o reports/surgery_ja.html -o reports/surgery_ja.docx",
    "examples/nhanes.csv --config examples/nhanes.toml -o reports/nhanes.html",
    "examples/orobanche.csv --formula 'y ~ seed * root' --trials n --label y=germination -o reports/orobanche.html",
    "examples/beetles.csv -o reports/beetles.html -o reports/beetles.md",
    "examples/budworm.csv --formula 'dead ~ sex * ldose' --label 'ldose=log2 dose' -o reports/budworm.html",
    "examples/assay.csv --formula 'dead ~ compound + log10(conc)' --link probit --ed 50 90 -o reports/assay.html",
    "examples/pima_train.csv --config examples/pima.toml -o reports/pima.html -o reports/pima.json",
    "validate reports/pima.json examples/pima_test.csv --threshold 0.3 -o reports/pima_validation.html",
)

if __name__ == "__main__":
    os.chdir(Path(__file__).parents[1])
    raise SystemExit(max(main([*shlex.split(command), "--quiet"]) for command in GALLERY))
