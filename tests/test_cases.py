"""Every stored case: public data against R, inputs that trip other tools, and one table saved in many ways."""

import json
import math

import pytest

from logit_report.cli.main import main
from tests.support import CASES, EXAMPLES

COUNTS = ("rows_read", "rows_used", "df", "df_resid")


def stored(refused):
    return [
        pytest.param(folder, case, id=f"{folder}-{case['name']}")
        for folder in ("reference", "pitfalls", "files")
        for case in json.loads((CASES / folder / "cases.json").read_text(encoding="utf-8"))
        if ("refuse" in case) == refused
    ]


def data_of(folder, case):
    own = CASES / folder / case["data"]
    return own if own.exists() else EXAMPLES / case["data"]


def allowance(field, row, tolerance):
    """How far a number may be from R's. A coefficient near zero is judged against its own uncertainty."""
    size = abs(row[field])
    if field in COUNTS:
        return 0
    if field in ("estimate", "crude_estimate", "ci_low", "ci_high"):
        return tolerance * max(size, row.get("se") or (row["ci_high"] - row["ci_low"]) / 4)
    if field in ("ame", "ame_se"):
        return 10 * tolerance * max(size, row["ame_se"])  # R takes these by finite differences
    if field in ("loglik", "aic", "deviance", "null_deviance"):
        return tolerance + 1e-7 * size
    return tolerance * (size if field == "se" else max(size, 1))


def assert_matches(found, expected, tolerance):
    for field, value in expected.items():
        if field == "r_name":
            continue
        if isinstance(value, dict):
            assert_matches(found[field], value, tolerance)
        elif isinstance(value, list):
            # R names and orders its rows differently, so they are paired by their first number.
            first = next(name for name in value[0] if name != "r_name")
            ours, theirs = (sorted(rows, key=lambda row: row[first]) for rows in (found[field], value))
            for our, their in zip(ours, theirs, strict=True):
                assert_matches(our, their, tolerance)
        elif isinstance(value, str):
            assert found[field] == value, field
        elif field in ("p", "p_wald"):
            ours, theirs = (math.log(max(p, 1e-300)) for p in (found[field], value))
            assert ours == pytest.approx(theirs, rel=10 * tolerance, abs=10 * tolerance), field
        else:
            assert found[field] == pytest.approx(value, rel=0, abs=allowance(field, expected, tolerance)), field


@pytest.mark.parametrize(("folder", "case"), stored(refused=False))
def test_gives_the_known_answer(folder, case, tmp_path):
    output = tmp_path / "report.json"
    assert main([str(data_of(folder, case)), *case["args"], "-o", str(output)]) == 0
    report = json.loads(output.read_text(encoding="utf-8"))
    assert_matches(report, case["expect"], case.get("tolerance", 1e-4))
    codes = {finding["code"] for finding in report["findings"]}
    assert codes >= set(case.get("findings", []))
    assert codes.isdisjoint(case.get("absent", []))


@pytest.mark.parametrize(("folder", "case"), stored(refused=True))
def test_refuses_and_says_why(folder, case, tmp_path, capsys):
    data, output = data_of(folder, case), tmp_path / "report.json"
    assert main([str(data), *case["args"], "-o", str(output)]) == 2
    assert not output.exists()
    message = capsys.readouterr().err.replace(str(data), "").replace(data.name, "").lower()
    assert [word for word in case["refuse"] if word.lower() not in message] == []
