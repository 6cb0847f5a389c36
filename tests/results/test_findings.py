"""A finding whose code has no rank would come after the most trivial ones."""

import re
from pathlib import Path

import logit_report
from logit_report.results.findings import CODES
from tests.support import ROOT


def test_every_code_has_a_rank():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(logit_report.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'\b(?:Finding|failed)\(\s*"(\w+)"', source)) == set(CODES)


def test_the_manual_lists_every_code():
    listed = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").partition("Finding codes:")[2]
    assert set(re.findall(r"`(\w+)`", listed.partition(".")[0])) == set(CODES)
