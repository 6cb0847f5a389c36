"""The page in real Chromium, from upload to download."""

import shutil
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.app.support import PATIENCE
from tests.support import CASES, EXAMPLES, patients


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The user's own folder, where the command that the page shows is run."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def opened(visit, here):
    return lambda path, **settings: visit(**settings).open(shutil.copy(path, here))


def test_association_with_the_columns_changed_in_place(opened, here):
    user = opened(EXAMPLES / "birthwt.csv").choose("outcome", "low")
    user.page.click("#tab-columns")
    user.sees("#column-4", "1 (96, reference) 2 (26) 3 (67)")
    user.choose("column-6-role", "exclude").choose("column-9-type", "categorical")
    user.type("column-2-cut", "20,30").type("column-4-recode", "1=white\n2,3=not white")
    user.choose("column-4-reference", "white").type("column-3-label", "weight")
    user.sees("#column-4", "not white (93)")
    for words in ("--exclude ptl", "--categorical ftv", "--cut age=20,30", "race=white", "--label lwt=weight"):
        assert words in user.command
    found = user.json_as_the_command_gives(here)
    assert {it["level"] for it in found["coefficients"] if it["term"] == "race"} == {"not white"}


def test_one_exposure_and_the_choices_as_a_file(opened, here):
    user = opened(EXAMPLES / "birthwt.csv").choose("outcome", "low")
    assert not user.page.locator("#exposure").count()
    user.ask("exposure").sees("#field-exposure .warning", "Choose a column")
    user.choose("exposure", "smoke").tick("adjust", "age")
    user.reach("#adjust-step-2 [value=race]").check()
    assert user.command.endswith("--outcome low --exposure smoke --adjust age --adjust race")
    found = user.json_as_the_command_gives(here)
    saved = user.download("#save-choices", here)
    assert tomllib.loads(saved.read_text()) == {"outcome": "low", "exposure": "smoke", "adjust": [["age"], ["race"]]}
    assert "--exposure" not in user.ask("association").command

    again = opened(EXAMPLES / "birthwt.csv")
    again.page.set_input_files("#open-choices", saved)
    expect(again.page.locator("#questions [value=exposure]")).to_be_checked()
    assert again.json_as_the_command_gives(here) == found


def test_prediction_then_scoring_and_validating_another_file(opened, here):
    user = opened(EXAMPLES / "pima_train.csv").choose("outcome", "type").ask("prediction").type("bootstrap", "20")
    assert user.command.endswith("--prediction --bootstrap 20")
    user.json_as_the_command_gives(here)
    user.open(shutil.copy(EXAMPLES / "pima_test.csv", here), "#use-score").type("threshold", "0.3")
    user.sees("#scored", "332")
    user.sees("#scored th >> nth=0", "probability")
    assert user.command == "python -m logit_report predict pima_train.json pima_test.csv --threshold 0.3"
    assert user.download("#download-csv", here).read_bytes() == user.run_command(here / "a.csv").read_bytes()
    assert len(pd.read_excel(user.download("#download-xlsx", here), engine="openpyxl")) == 332
    assert user.ask("validate").command.startswith("python -m logit_report validate pima_train.json pima_test.csv")
    user.tick("subgroups", "age").type("cut", "age=30")
    assert [it["level"] for it in user.json_as_the_command_gives(here)["subgroup_performance"]] == ["<30", "≥30"]


def test_dose_and_response_in_every_format(opened, here):
    user = opened(EXAMPLES / "beetles.csv").ask("dose").choose("dose", "dose").type("ed", "50\n95")
    assert [it["probability"] for it in user.json_as_the_command_gives(here)["effective_doses"]] == [0.5, 0.95]
    assert user.download("#download-html", here).read_text(encoding="utf-8").startswith("<!DOCTYPE html>")
    inside = {"docx": "word/document.xml", "xlsx": "xl/workbook.xml", "md": "beetles.md", "tex": "beetles.tex"}
    for form, name in inside.items():
        with zipfile.ZipFile(user.download(f"#download-{form}", here)) as archive:
            assert name in archive.namelist()
    with zipfile.ZipFile(user.download("#download-svg", here)) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".svg"}


def test_an_experiment(visit, saved, here):
    table = saved("variant,converted,visitors\nA,120,2400\nB,160,2380\nC,131,2410\n", "test.csv")
    user = visit().open(table).ask("experiment").tick("pairwise", "variant")
    assert user.json_as_the_command_gives(here)["data"]["events"] == 411


def test_a_matched_study(opened, here):
    user = opened(EXAMPLES / "infert.csv").choose("outcome", "case").choose("matched", "stratum")
    assert user.json_as_the_command_gives(here)["model"]["method"] == "conditional"


def test_a_messy_japanese_workbook_in_japanese(opened, here):
    user = opened(CASES / "files/messy_ja.xlsx", locale="ja-JP")
    user.sees("#questions", "何を知りたいですか")
    expect(user.report.locator("h1")).to_contain_text("転帰")
    user.sees("#column-3", "欠測 3 件")
    user.reach("#multiple").check()
    assert user.type("imputations", "3").json_as_the_command_gives(here)["data"]["rows_used"] == 120
    user.page.click(".language")
    user.sees("#questions", "What do you want to know?")


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_example_by_keyboard_with_no_barrier(visit, lang):
    user = visit(locale=lang)
    page = user.page

    def barriers():
        page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((it) => (it.open = true))")
        return [
            (it["id"], it["nodes"][0]["target"])
            for it in Axe().run(page, options={"iframes": False}).response["violations"]
        ]

    assert not barriers()
    page.press("#example", "Enter")
    before = user.command
    page.focus("#questions :checked")
    page.keyboard.press("ArrowUp" if lang == "ja" else "Tab")
    if lang == "en":
        for key in ("Tab", "Tab", "Space"):
            page.keyboard.press(key)
    assert user.command != before
    assert page.evaluate("document.activeElement.value") == {"en": "age", "ja": "association"}[lang]
    page.press("#tab-columns", "Enter")
    assert lang == "ja" or not barriers()


def test_a_question_is_asked_with_the_columns_in_view(visit, saved):
    frame = patients().assign(died=lambda it: it.died + 1)
    user = visit().open(saved(frame.to_csv(index=False)))
    user.sees("#field-event .warning", "Which is the event?")
    expect(user.page.locator("#column-1")).to_be_visible()
    ticked = user.page.locator("#field-predictors label:has(:checked)")
    while_asking = ticked.all_inner_texts()
    assert user.page.inner_text("#event :checked") == "Automatic"
    user.page.get_by_role("button", name="Event: 2").click()
    user.settled()
    assert while_asking == ticked.all_inner_texts() != []
    assert user.command.endswith("--event 2")


def test_a_narrow_window_shows_the_answers_and_the_way_to_the_report(visit, saved):
    user = visit()
    user.page.set_viewport_size({"width": 700, "height": 800})
    user.open(saved(patients().assign(died=lambda it: it.died + 1).to_csv(index=False)))
    answer = user.page.locator("#field-event").get_by_role("button", name="Event: 2")
    expect(answer).to_be_in_viewport()
    answer.click()
    assert user.command.endswith("--event 2")
    expect(user.page.locator(".skip")).to_have_css("opacity", "1")
    user.page.click(".skip")
    expect(user.page.locator("#downloads")).to_be_in_viewport()


def test_a_refusal_stands_beside_its_field_and_a_reload_loses_nothing(opened):
    user = opened(EXAMPLES / "titanic.csv").type("title", "Who lived").type("level", "95")
    for _ in range(2):
        expect(user.page.locator("#field-level .warning")).to_be_visible()
        expect(user.page.locator("#outdated")).to_be_visible()
        expect(user.page.locator("#field-predictors [value=age]")).to_be_checked()
        assert not user.page.locator("#downloads, #command").count()
        assert (user.page.input_value("#title"), user.page.input_value("#level")) == ("Who lived", "95")
        user.page.reload()
    expect(user.type("level", "0.9").report.locator("h1")).to_have_text("Who lived")
    expect(user.page.locator("#outdated")).to_be_hidden()
    user.page.fill("#level", "0.8")  # and not yet sent
    expect(user.page.locator("#outdated")).to_be_visible()


def test_bad_files(visit, saved):
    user = visit()
    for name, content, told in [
        ("a.csv", b"", "empty"),
        ("b.xlsx", b"PK\x03\x04 cut short", "b.xlsx"),
        ("c.pdf", b"%PDF-", ".pdf"),
    ]:
        user.open(saved(content, name)).sees("#stopped", told)
        with user.page.expect_navigation():
            user.page.click(".brand")
    with (large := saved(b"", "large.csv")).open("wb") as file:
        file.truncate(200_000_001)
    user.page.set_input_files("#open", large)
    user.sees("#notice", "larger than 200 MB")
    assert user.open(EXAMPLES / "beetles.csv").state == "current"


def test_a_file_is_not_missed_while_the_script_is_loading(visit):
    user = visit()
    held = []
    user.page.route("**/page.js", lambda route: held.append(route), times=1)
    user.page.reload(wait_until="commit")
    user.page.wait_for_timeout(500)
    assert held and not user.page.locator("#open").count()
    held[0].continue_()
    assert user.open(EXAMPLES / "beetles.csv").state == "current"


def test_users_text_stays_text(visit, saved):
    markup = "<img src=x onerror=alert(1)>'\""
    frame = patients().assign(**{markup: [markup, "</select><i>b"] * 40})
    user = visit().open(saved(frame.to_csv(index=False), "a&lt;'.csv")).type("title", markup)
    expect(user.report.locator("h1")).to_have_text(markup)
    user.page.click("#tab-columns")
    user.choose(f"column-{frame.shape[1]}-role", "exclude").type("level", markup)
    user.sees("#stopped", "<img src=x")
    user.sees("#pane-columns", "</select><i>b (40)")
    user.sees("h1", "a&lt;'.csv")
    assert not user.page.locator("img, i").count()


def test_two_tabs(opened, visit):
    first = opened(EXAMPLES / "titanic.csv")
    second, other = visit(first.page.url).settled(), opened(EXAMPLES / "beetles.csv")
    second.type("title", "Shared")
    first.sees("#command", "--title Shared")
    expect(first.report.locator("h1")).to_have_text("Shared")
    first.choose("link", "probit")
    second.sees("#command", "--link probit --title Shared")
    assert other.command == "python -m logit_report beetles.csv"


def test_long_work_shows_its_progress_and_survives_cancelling_and_a_crash(opened, server):
    user = opened(EXAMPLES / "churn.csv")
    user.page.set_input_files(
        "#open-choices", {"name": "a.toml", "mimeType": "", "buffer": b"prediction = true\nbootstrap = 10000"}
    )
    user.sees("#progress", "of 10,000")
    expect(user.page.locator("#outdated")).to_be_visible()
    user.page.click("#cancel")
    user.sees("#stopped", "cancelled")
    user.page.click("#again")
    user.sees("#progress", "of 10,000")
    [worker] = [it for it in psutil.Process(server.process.pid).children() if "spawn_main" in " ".join(it.cmdline())]
    worker.kill()
    user.sees("#stopped", "stopped unexpectedly")
    expect(user.ask("association").report.locator("h1")).to_be_visible(timeout=PATIENCE)
