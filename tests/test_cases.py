"""Every stored case: public data against R, inputs that trip other tools, and tables that are easy to misread."""

import json
import math
from itertools import zip_longest

import pytest

from logit_report.cli.main import main
from tests.support import CASES, EXAMPLES

FOLDERS = ("reference", "pitfalls", "files", "defaults", "studies")
COUNTS = ("rows_read", "rows_used", "df", "df_resid", "n", "missing")
LIMITS = (("ci_low", "ci_high"), ("low", "high"))


def stored(refused):
    return [
        pytest.param(folder, case, id=f"{folder}-{case['name']}")
        for folder in FOLDERS
        for case in json.loads((CASES / folder / "cases.json").read_text(encoding="utf-8"))
        if ("refuse" in case) == refused
    ]


def data_of(folder, name):
    own = CASES / folder / name
    return own if own.exists() else EXAMPLES / name


def allowance(field, row, case):
    """How far a number may be from R's. An estimate near zero is judged against its own uncertainty."""
    size, tolerance = abs(row[field]), case.get("tolerance", 1e-4)
    if field in COUNTS:
        return 0
    if "noise" in case and field in ("estimate", "se"):  # a random method, which R runs with other draws
        return case["noise"] * row["se"] / (1 if field == "estimate" else 3)
    if field in ("estimate", "crude_estimate", *LIMITS[0], *LIMITS[1]):
        widths = [row[high] - row[low] for low, high in LIMITS if low in row]
        return tolerance * max(size, row.get("se") or sum(widths) / 4)
    if field in ("ame", "ame_se"):
        return 10 * tolerance * max(size, row["ame_se"])  # R takes these by finite differences
    if field in ("loglik", "aic", "deviance", "null_deviance"):
        return tolerance + 1e-7 * size
    return tolerance * (size if field == "se" else max(size, 1))


def names_in_r(row):
    """What R may call a coefficient or a term: `sexM:ldose`; or `smoke`, where it took 0 and 1 for a number."""
    if not row.get("level"):
        return {row["term"]}
    parts, levels = row["term"].split(":"), row["level"].split(":")
    spelt = [part + level for part, level in zip_longest(parts, levels, fillvalue="")]
    return {":".join(spelt), *([row["term"]] if levels == ["1"] else [])}


def paired(found, expected):
    """Each of R's rows with ours of the same name, so that a right number under a wrong name fails."""
    if "match" in expected[0]:
        ours = [[row for row in found if it["match"].items() <= row.items()] for it in expected]
        assert [len(rows) for rows in ours] == [1] * len(expected), [it["match"] for it in expected]
        return zip((rows[0] for rows in ours), expected, strict=True)
    if "r_name" in expected[0]:
        by_name = {name: row for row in found for name in names_in_r(row)}
        assert len(found) == len(expected)
        return [(by_name[it["r_name"].strip("`")], it) for it in expected]
    if "dose" in expected[0]:
        found, expected = (sorted(rows, key=lambda row: row["dose"]) for rows in (found, expected))
    return zip(found, expected, strict=True)


def assert_matches(found, expected, case):
    for field, value in expected.items():
        if field in ("r_name", "match"):
            continue
        if isinstance(value, dict):
            assert_matches(found[field], value, case)
        elif isinstance(value, list):
            for ours, theirs in paired(found[field], value):
                assert_matches(ours, theirs, case)
        elif isinstance(value, str):
            assert found[field] == value, field
        elif field in ("p", "p_wald") and value == 0:  # logistf rounds a tiny p to zero
            assert found[field] < 1e-14
        elif field in ("p", "p_wald"):
            slack = 10 * case.get("tolerance", 1e-4)
            assert math.log(max(found[field], 1e-300)) == pytest.approx(
                math.log(max(value, 1e-300)), rel=slack, abs=slack
            )
        else:
            assert found[field] == pytest.approx(value, rel=0, abs=allowance(field, expected, case)), field


@pytest.mark.parametrize(("folder", "case"), stored(refused=False))
def test_gives_the_known_answer(folder, case, tmp_path):
    output = tmp_path / "report.json"
    assert main([str(data_of(folder, case["data"])), *case["args"], "-o", str(output)]) == 0
    if "validate" in case:
        model, output = output, tmp_path / "validated.json"
        new_rows = str(data_of(folder, case["validate"]))
        assert main(["validate", str(model), new_rows, *case["validate_args"], "-o", str(output)]) == 0
    report = json.loads(output.read_text(encoding="utf-8"))
    assert_matches(report, case["expect"], case)
    codes = {finding["code"] for finding in report["findings"]}
    assert codes >= set(case.get("findings", []))
    assert codes.isdisjoint(case.get("absent", []))
    told = " ".join(it["message"] for it in (*report["findings"], *report.get("choices", []))).lower()
    assert [word for word in case.get("says", []) if word.lower() not in told] == []
    assert [key for key in case.get("empty", []) if report.get(key)] == []


@pytest.mark.parametrize(("folder", "case"), stored(refused=True))
def test_refuses_and_says_why(folder, case, tmp_path, capsys):
    data, output = data_of(folder, case["data"]), tmp_path / "report.json"
    assert main([str(data), *case["args"], "-o", str(output)]) == 2
    assert not output.exists()
    message = capsys.readouterr().err.replace(str(data), "").replace(data.name, "").lower()
    assert [word for word in case["refuse"] if word.lower() not in message] == []


def test_a_right_number_under_the_wrong_level_fails():
    ours = [{"term": "g", "level": "b", "estimate": 2.0}, {"term": "g", "level": "c", "estimate": 1.0}]
    theirs = [{"r_name": "gb", "estimate": 1.0}, {"r_name": "gc", "estimate": 2.0}]
    with pytest.raises(AssertionError):
        assert_matches({"coefficients": ours}, {"coefficients": theirs}, {})
