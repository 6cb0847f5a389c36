"""The encoding and the separator."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logit_report as lr
from logit_report.io.separator import find_separator
from tests.io.support import cells, opened, said
from tests.support import HEADER, LINES, TEXT, joined

JAPANESE = ["あり なし", "有 無", "男 女", "死亡 生存", "陽性 陰性", "○ ×", "有効 無効", "ポリープ なし"]
WESTERN = ["décédé vivant", "Männlich Weiblich", "sí no", "não sim", "µg mg", "£5 €5", "Zürich Genève"]


def with_levels(levels, encoding):
    first, second = levels.split()
    return TEXT.replace("female", first).replace("male", second).encode(encoding)


@pytest.mark.parametrize(
    ("levels", "encoding", "lang"),
    [
        *((it, "cp932", lang) for it in JAPANESE for lang in ("en", "ja")),
        *((it, "cp932", "ja") for it in ("ｱﾘ ﾅｼ", "男 F")),
        *((it, "cp1252", "en") for it in WESTERN),
        *((it, "utf-8", lang) for it in ("é e", "有 無") for lang in ("en", "ja")),
        *(("有 無", it, "en") for it in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    ],
)
def test_a_little_text_among_many_numbers(saved, levels, encoding, lang):
    path = saved(with_levels(levels, encoding))
    assert set(cells(path, lang=lang)["sex"]) == set(levels.split())
    assert (encoding in said(path, lang=lang)) != encoding.startswith("utf-8")
    assert not said(path, encoding=encoding)


def test_text_that_begins_far_down(saved):
    path = saved(joined(HEADER, *LINES * 3000, "61,70.5,男性,1").encode("cp932"))
    assert cells(path)["sex"][-1] == "男性"


def test_an_event_that_hangs_on_a_guess_is_asked_about(saved):
    path = saved(with_levels("ｱﾘ ﾅｼ", "cp932"))
    with pytest.raises(lr.OptionError, match=r"(?s)“ｱﾘ” and “ﾅｼ” if it is cp932.*encoding=.?cp932"):
        lr.plan(path, outcome="sex")
    assert lr.plan(path, outcome="sex", encoding="cp932").spec.outcome_coding.events == ("ｱﾘ",)
    assert opened(path, lang="ja").encodings == ("cp932",)
    assert opened(saved(with_levels("死亡 生存", "cp932"))).encodings == ("cp932",)


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("weight, kg;died\n60,5;1\n71,2;0\n", ";"),
        ("a;b;c\n1,5;2,5;3,5\n1,5;2,5;3,5\n", ";"),
        ("seen at,died\n2020-01-01 10:00,1\n2020-01-02 11:00,0\n", ","),
        ('name,died\n"a;b;c",1\n"d;e;f",0\n', ","),
        ("drugs,died\n" + "a|b|c,1\na|b|c,0\n" * 5, ","),
        ("name\tdied\nDoe, J\t1\nRoe, R\t0\n", "\t"),
        ('"x" "y"\n"1" 1.5 2\n"2" 2.5 3\n', " "),
        ("state\nnot ill\nill\n", ","),
        ("Title, one\nTitle, two, three\n" + "a;b\n1;2\n3;4\n5;6\n7;8\n", ";"),
    ],
)
def test_separator(text, separator):
    assert find_separator(text) == separator


CELLS = st.sampled_from(["1", "2.5", "2,5", "", "yes", "not ill", "a, b", "a;b", "a|b", 'say "hi"', "2020-01-01 10:00"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(",;\t|"), st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=3, max_size=12))
def test_the_separator_that_wrote_a_table_is_found(separator, rows):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["age", "body weight", "died"], *rows])
    assert find_separator(text.getvalue()) == separator
