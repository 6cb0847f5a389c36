"""Layouts, numbering, references, and tables whose cells keep their values."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_report import OptionError
from logit_report.i18n import numbers, precision
from logit_report.report import assembly, cells, pieces
from logit_report.report.blocks import Section
from logit_report.report.layout import SectionSpec
from logit_report.report.presentation import Presentation
from logit_report.report.tables import Column, Row
from logit_report.report.translator import Translator
from logit_report.results.fit import Estimate
from tests.report.documents import build, summary
from tests.report.showcase import LAYOUT, Trial, showcase, subgroups
from tests.support import titanic


def names(document):
    return [section.name for section in document.sections]


def test_a_section_with_nothing_to_tell_is_left_out():
    assert names(showcase()) == ["flow", "subgroups", "curves", "appendix"]
    assert "follow_up" in names(showcase(Trial(follow_up=2)))


def test_prose_refers_ahead_to_the_numbers_of_the_chosen_sections():
    assert showcase().opening[1].text == "See: Table 1|Figure 3|"
    assert showcase(Trial(follow_up=2), lang="ja").opening[1].text == "See: 表1|図3|Follow-up"
    assert showcase(sections=("curves", "flow")).opening[1].text == "See: |Figure 1|"


def test_sections_come_in_the_order_asked_for_and_an_unknown_one_is_refused():
    assert names(showcase(sections=("notes", "curves", "flow"))) == ["curves", "flow", "appendix"]
    with pytest.raises(OptionError, match=r"“flwo”.*flow, subgroups"):
        showcase(sections=("flwo",))


def test_two_tables_cannot_share_a_name():
    twice = replace(LAYOUT, sections=(SectionSpec("a", subgroups), SectionSpec("b", subgroups)))
    with pytest.raises(ValueError, match="are named"):
        assembly.build(Trial(), twice, Presentation())


def test_every_table_has_a_caption_and_the_appendix_its_own_numbers():
    tables = pieces.tables(build(titanic().results)).values()
    assert all(table.caption for table in tables)
    body = sum("A" not in table.number for table in tables)
    expected = [*range(1, body + 1), *(f"A{n + 1}" for n in range(len(tables) - body))]
    assert [table.number for table in tables] == [f"Table {n}." for n in expected]


def test_a_result_without_validation_or_checks_has_neither_section():
    results = replace(titanic().results, validation=None, checks=(), influential=(), findings=())
    assert not {"performance", "checks"} & set(names(build(results)))
    assert "AUC" not in " ".join(summary(results))


def column(ratios, decimals=None):
    lines = [Row(("x", cells.estimate(Estimate(v, low=low, high=high), precision.RATIO))) for v, low, high in ratios]
    table = cells.tabulate(Translator("en", decimals=decimals), "t", "", [Column("a", ""), Column("b", "")], lines)
    return [row.cells[1].text for row in table.rows]


def test_a_column_has_one_precision():
    assert column([(1.06, 0.5, 2), (12.345, 3, 40)]) == ["1.06 (0.50 to 2.00)", "12.35 (3.00 to 40.00)"]
    assert column([(1.06, 0.5, 2), (1.159, 1.002, 1.3)]) == ["1.060 (0.500 to 2.000)", "1.159 (1.002 to 1.300)"]


def test_the_users_decimals_never_make_a_limit_read_as_one_or_zero():
    shown = column([(2.34, 1.26, 5), (2, 1.04, 4), (0.5, 0.002, math.inf)], decimals=1)
    assert shown == ["2.3 (1.3 to 5.0)", "2.00 (1.04 to 4.00)", "0.5 (0.0020 to ∞)"]


def test_decimals_reach_tables_and_sentences_alike():
    document = build(titanic().results, decimals=4)
    value = titanic().coefficients.set_index("level").odds_ratio["male"]
    assert f"OR {value:.4f};" in "".join(item for block in document.opening for item in getattr(block, "items", ()))
    assert f"{value:.4f} (" in str([row.cells[4].text for row in pieces.tables(document)["odds_ratios"].rows])


@settings(derandomize=True, deadline=None)
@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9))
def test_a_range_rounded_outward_holds_the_range_and_keeps_its_sign(low, length):
    start, end = numbers.outward(low, low + length)
    assert start <= low < low + length <= end
    assert end - start <= 1.21 * length
    assert (start > 0) == (low > 0)


def test_a_table_as_a_data_frame_holds_unrounded_numbers_under_the_same_names_in_any_language():
    frame = pieces.table(showcase(), "subgroups")
    assert frame[["group", "subgroup"]].to_numpy().tolist() == [["Sex", "Sex"], ["Sex", "Women"], ["Sex", "Men"]]
    assert frame.p[0] == 0.0612
    women = frame.loc[1, ["treated_count", "treated_total", "treated_share", "or", "or_low", "or_high"]]
    assert women.tolist() == [12, 140, 12 / 140, 0.38, 0.18, 0.76]
    english, japanese = (pieces.table(build(titanic().results, lang), "coefficients") for lang in ("en", "ja"))
    assert english.drop(columns="term").equals(japanese.drop(columns="term"))
    assert english.estimate.tolist() == titanic().coefficients.estimate.tolist()
    with pytest.raises(OptionError, match="subgroups"):
        pieces.table(showcase(), "nothing")


def test_an_empty_section_is_still_a_section():
    layout = replace(LAYOUT, sections=(SectionSpec("bare", lambda trial, say: Section("Bare", ())),), appendix=())
    assert names(assembly.build(Trial(), layout, Presentation())) == ["bare"]


def test_no_warning_is_lost_with_the_section_of_checks():
    first = titanic().results.findings[0]
    results = replace(titanic().results, findings=tuple(replace(first, code=code) for code in "abcde"))
    for sections, first_screen in (((), 3), (("ratios",), 5)):
        document = build(results, sections=sections)
        assert sum(getattr(block, "role", "") == "warning" for block in document.opening) == first_screen
        assert sum(getattr(block, "role", "") == "warning" for block in document.blocks()) == 5
