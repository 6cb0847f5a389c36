"""Rebuilds the gallery in reports/. Usage: python examples/gallery.py"""

import os
import shlex
from pathlib import Path

from logit_report.cli.main import main

GALLERY = (
    "examples/titanic.csv -o reports/titanic_en.html -o reports/titanic.md",
    "examples/titanic.csv --config examples/titanic_ja.toml -o reports/titanic_ja.html -o reports/titanic_ja.docx",
    "examples/birthwt.csv --config examples/birthwt.toml -o reports/birthwt.html -o reports/birthwt.docx",
    "examples/beetles.csv -o reports/beetles.html -o reports/beetles.md",
    "examples/budworm.csv --formula 'dead ~ sex * ldose' --label 'ldose=log2 dose' -o reports/budworm.html",
    "examples/assay.csv --formula 'dead ~ compound + log10(conc)' --link probit --ed 50 90 -o reports/assay.html",
    "examples/churn.csv -o reports/churn.html",
)

if __name__ == "__main__":
    os.chdir(Path(__file__).parents[1])
    raise SystemExit(max(main([*shlex.split(command), "--quiet"]) for command in GALLERY))
