"""Whatever the input, only a result or a LogitReportError comes out. FUZZ_EXAMPLES sets how long to look."""

import copy
import json
import os
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import logit_report as lr
from logit_report.core.parts import numerics
from logit_report.data.cells import Cells
from logit_report.data.planning import make_plan
from logit_report.io.source import load_locally, open_source
from logit_report.spec.options import Options
from tests.support import CLEAN, fit

seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
ODD = ["", " ", "NA", "-", "Total", "Max", "sd", "Mean", "inf", "1e999", "1,5", "1.234", "1,234", "50%", "$3", "(4)"]
ODD += [
    "2020-01-02",
    '"',
    '"a\nb"',
    "a b: c",
    "#N/A",
    "y",
    "x",
    "１",
    "²",
    "999",
    "-1",
    "\0",
    "合計",
    "1e308",
    "#",
    "()",
]
odd = st.sampled_from(ODD) | st.text("0123456789.,-+e%$()▲ '", max_size=6) | st.text(max_size=3)
NAMES = ["y", "x", "n", "dead", "total", "id", "Freq", "", "dose"]


def prepared(data, **options):
    """The data stage alone, with every message told in both languages."""
    try:
        with numerics():
            source = open_source(data, checked := Options.of(options))
            plan = make_plan(load_locally(source), source, checked)
        messages = [it.message for it in (*plan.findings, *plan.choices)] + [*plan.account.cleaning]
    except lr.LogitReportError as refusal:
        messages = [refusal.message]
    assert all(message.text("en") and message.text("ja") for message in messages)


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    cycles = [draw(st.sampled_from(["01", "12", "1234567", "ab", "abc", "9", "58796"])) for _ in names]
    rows = [list(names), *([it[row % len(it)] for it in cycles] for row in range(draw(st.integers(0, 14))))]
    for _ in range(draw(st.integers(0, 3))):
        row = rows[draw(st.integers(-1, len(rows) - 1))]
        row[draw(st.integers(0, len(row) - 1))] = draw(odd)
    for _ in range(draw(st.integers(0, 2))):
        extra = draw(st.lists(odd, min_size=len(names), max_size=len(names)) | st.lists(odd, max_size=5))
        rows.insert(draw(st.sampled_from([0, 1, len(rows)])), extra)
    separator, end = draw(st.sampled_from(",,;\t ")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    roles = ["outcome", "trials", "failures", "weights", "offset", "cluster", "numeric", "categorical", "dose"]
    options = draw(st.dictionaries(st.sampled_from(roles), st.sampled_from(names), max_size=2))
    further = [{"missing": draw(odd)}, {"decimal": ","}, {"test_size": 0.5}, {"impute": f"{names[-1]}=mode"}, {}, {}]
    return end.join(map(separator.join, rows)), options | draw(st.sampled_from(further))


@seeded
@given(tables())
def test_tables(tmp_path, table):
    (tmp_path / "a.csv").write_bytes(table[0].encode())
    prepared(tmp_path / "a.csv", **table[1])


@seeded
@given(st.binary(max_size=60), st.sampled_from([b"", b"x,y\n1,0\n", b"\xff\xfe"]))
def test_bytes(tmp_path, content, start):
    (tmp_path / "a.csv").write_bytes(start + content)
    prepared(tmp_path / "a.csv")


@seeded
@given(st.lists(odd, max_size=30), st.sampled_from(".,"))
def test_any_cells(texts, decimal):
    cells = Cells.of(pa.chunked_array([texts], pa.string()))
    assert len(cells.numbers(decimal)[cells.codes]) == len(texts)


@seeded
@given(st.integers(-(10**12), 10**12), st.integers(0, 4), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_written_number_reads_back(digits, decimals, marks):
    number = digits / 10**decimals
    text = f"{number:,.{decimals}f}".translate(str.maketrans(",.", marks))
    assert Cells.of(pa.chunked_array([[text]])).numbers(marks[1])[0] == number


ATOMS = ["age", "sex", "weight", ".", "1", "log(age)", "C(age)", "spline(age,3)", "I(weight**-2)", "C(sex)", "died"]
formulas = st.recursive(
    st.sampled_from(ATOMS), lambda inner: st.builds("({}{}{})".format, inner, st.sampled_from("+-:*"), inner)
) | st.lists(st.sampled_from([*ATOMS, *"+-:*()`~,[]^0", "spline(", "I(", "**"]) | odd, max_size=8).map("".join)


@seeded
@given(formulas)
def test_formulas(formula):
    prepared(CLEAN, formula=f"died ~ {formula}")


@pytest.fixture(scope="module")
def document():
    frame = CLEAN.assign(twice=2 * CLEAN.age, base=0.1)
    formula = "died ~ age * sex + twice + spline(weight, 3) + log(age) + I(age**2)"
    return {"format_version": 1, "scoring": fit(frame, formula=formula, offset="base").to_dict()["scoring"]}


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else list(enumerate(node))[:9] if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key)) if key not in ("covariance", "weights") else ()


VALUES = [None, True, False, 0, -1, 1, 2, 10**400, 1e308, -1e308, 1e-320, "", "age", "sex", "level", "spline", "power"]
VALUES += ["\ud800", ",", [], {}, [0], ["a"], ["a", "A"], [-1e308, 0, 1e308], [[]], [str(n) for n in range(33_000)]]


@seeded
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, len(VALUES))), min_size=1, max_size=2))
def test_saved_models(tmp_path, document, changes):
    changed = json.loads(json.dumps(document))
    for where, what in changes:
        paths = list(places(changed))
        *path, last = paths[where % len(paths)]
        node = changed
        for key in path:
            node = node[key]
        if what == len(VALUES):
            del node[last]
        else:
            node[last] = copy.deepcopy(VALUES[what])
    (tmp_path / "a.json").write_text(json.dumps(changed))
    with suppress(lr.LogitReportError):
        scored = lr.load(tmp_path / "a.json").predict(CLEAN[:5].assign(twice=2 * CLEAN.age, base=0.1))
        assert not np.any((scored.probability < 0) | (scored.probability > 1))
