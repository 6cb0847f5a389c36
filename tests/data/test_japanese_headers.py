"""The rules of a run with no options hold under Japanese headers and levels too."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from tests.data.support import ROWS, chosen, plan, table


@pytest.mark.parametrize("name", ["患者ID", "症例番号", "カルテNo", "学校", "地区", "牛群"])
def test_identifiers_and_many_groups_are_the_clusters(name):
    assert plan(table(**{name: range(500, 540)})).spec.cluster == name


@pytest.mark.parametrize("name", ["職業", "人種", "組織型", "病棟"])
def test_labels_are_a_category(name):
    assert plan(table(**{name: [0, 1, 3, 6]})).spec.variables[name].levels == ("0", "1", "3", "6")


def test_other_small_numbers_are_listed_as_an_amount():
    assert "treated as an amount" in chosen(plan(table(問7=[0, 1, 3, 6])))


@pytest.mark.parametrize("name", ["抽出ウェイト", "調査区"])
def test_a_surveys_design_is_asked_about(name):
    with pytest.raises(lr.QuestionError, match="--survey-weights"):
        plan(table(**{name: range(1, 9)}))


def test_cases_and_controls_in_sets():
    found = plan(table().drop(columns="y").assign(群=["症例", "対照", "対照"] * 80, 組番号=np.arange(ROWS) // 3))
    assert (found.account.event, found.spec.case_control, found.spec.matched) == ("症例", True, "組番号")


@pytest.mark.parametrize(("other", "event"), [("しなかった", "した"), ("受診しなかった", "受診した"), ("生存", "死亡")])
def test_the_event_affirms(other, event):
    assert plan(table(転帰=[other, event, event]).drop(columns="y")).account.event == event


def test_frequencies():
    frame = pd.DataFrame(product("甲乙丙", ["治癒", "不変"]), columns=["薬", "結果"]).assign(
        該当=[3, 40, 8, 33, 12, 50]
    )
    found = plan(frame)
    assert (found.spec.weights, found.account.event, found.account.events) == ("該当", "治癒", 23)


def test_a_row_of_sums():
    frame = pd.DataFrame({"施設": ["甲", "全国", "乙", "丙"], "死亡数": [12, 65, 31, 22], "総数": [101, 340, 140, 99]})
    assert plan(frame).account.trials == 340


@pytest.mark.parametrize(("name", "code"), [("収縮期血圧", 0), ("体重(kg)", 0), ("脂質", 999), ("脂質", -9)])
def test_codes_for_missing(name, code):
    assert plan(table(**{name: [*range(61, 120), code]})).account.rows_used == ROWS - 4


def test_spellings_of_yes_and_the_reference():
    variables = plan(
        table(既往=["あり", "あり", "有", "1", "なし", "なし", "無"], 部位=["その他", "不明", "肺"])
    ).spec.variables
    assert (variables["既往"].levels, variables["部位"].levels[0]) == (("なし", "あり"), "肺")


def test_a_level_of_nothing_but_events_is_a_leak():
    frame = table(退院先=["自宅", "転院"])
    frame.loc[(frame.y == 1) & (frame.index < 100), "退院先"] = "霊安室"
    assert [it.code for it in plan(frame).findings] == ["leak"]


def test_a_dose_of_zero_beside_replicates():
    deaths = [1, 0, 3, 4, 8, 9, 14, 13, 19, 18]
    frame = pd.DataFrame({"濃度": np.repeat([0, 1, 2, 4, 8], 2), "反復": [1, 2] * 5, "死亡数": deaths, "供試数": 20})
    assert (plan(frame).spec.dose, list(plan(frame).spec.variables)) == ("濃度", ["濃度"])
    assert plan(frame, formula="死亡数 ~ log(濃度)").spec.controls.trials == 40
