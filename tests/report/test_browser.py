"""The HTML report in real Chromium."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from pypdf import PdfReader

import logit_report as lr
from logit_report.report.writers import html
from tests.report.documents import build
from tests.report.printing import assert_prints_well, crossed
from tests.report.runs import document_of
from tests.report.showcase import showcase
from tests.support import EXAMPLES, awkward, titanic

PHONE, DESKTOP = 390, 1280

# Each chart label that leaves its chart or touches another.
MISPLACED_LABELS = """() => [...document.querySelectorAll("svg.chart, svg.scale")].flatMap((chart) => {
  const box = (chart.matches(".scale") ? chart.parentNode : chart).getBoundingClientRect();
  const labels = [...chart.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const outside = (a) => Math.max(box.left - a.left, a.right - box.right, box.top - a.top, a.bottom - box.bottom);
  const overlap = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top - 2, b.bottom - a.top - 2);
  return labels
    .filter(([, a], i) => a.width && (outside(a) > 1 || labels.slice(0, i).some(([, b]) => overlap(a, b) > 0)))
    .map(([text]) => text);
})"""


@cache
def long_labels():
    random = np.random.default_rng(3)
    levels = [
        f"{word} treatment with a remarkably long and wordy description" for word in ("Early", "Delayed", "Withheld")
    ]
    frame = pd.DataFrame(
        {
            "Mean systolic blood pressure over the first 24 hours (mm Hg)": random.normal(130, 20, 400),
            "annual_household_income_before_tax_in_the_previous_year_yen": random.lognormal(15, 0.5, 400).round(),
            "入院時に測定した収縮期血圧の二十四時間平均値と前回入院時の値との差": random.normal(0, 1e-4, 400),
            "W" * 60: random.choice(levels, 400),
            "Readmitted to any hospital within thirty days of going home": random.integers(0, 2, 400),
        }
    )
    return lr.analyze(frame, outcome=frame.columns[-1], predictors=frame.columns[:-1], method="gradient", folds=2)


@cache
def doses():
    return lr.analyze(EXAMPLES / "budworm.csv")


REPORTS = [(titanic, "en"), (titanic, "ja"), (doses, "en"), (awkward, "en"), (long_labels, "ja")]


@pytest.fixture
def show(browser, tmp_path):
    """Opens some HTML as a local file. The test fails if the page logs anything or asks for anything else."""
    pages, noise = [], []

    def open_page(source, width=DESKTOP, **settings):
        path = tmp_path / "report.html"
        path.write_text(source, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **settings)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on(
            "request", lambda request: request.url.startswith(("data:", path.as_uri())) or noise.append(request.url)
        )
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert noise == []


def report(analysis, lang="en"):
    return html.render(build(analysis.results, lang, None))


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")


@pytest.mark.parametrize(("analysis", "lang"), REPORTS)
def test_nothing_scrolls_sideways_and_no_chart_label_is_clipped_or_overlapped(show, analysis, lang):
    page = show(report(analysis(), lang))
    unfold(page)
    assert page.locator("svg.chart text").count() > 50
    for width in (DESKTOP, 768, PHONE, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(MISPLACED_LABELS) == []


@pytest.mark.parametrize(("lang", "width", "scheme"), [("en", DESKTOP, "light"), ("ja", PHONE, "dark")])
def test_axe_finds_nothing_serious(show, lang, width, scheme):
    # axe-core's own probes would otherwise be reported by the page's security policy.
    page = show(report(titanic(), lang), width, color_scheme=scheme, bypass_csp=True)
    unfold(page)
    violations = Axe().run(page).response["violations"]
    assert [found["id"] for found in violations if found["impact"] in ("serious", "critical")] == []


def churn():
    return lr.analyze(EXAMPLES / "churn.csv", folds=2)


@pytest.mark.parametrize(("analysis", "lang"), [(titanic, "en"), (titanic, "ja"), (churn, "en")])
def test_the_first_screen_has_the_findings_then_the_warnings_then_the_main_table(show, analysis, lang):
    page = show(report(analysis(), lang))
    parts = ("header li", "header .warning", ".plotted tbody tr:nth-child(4)")
    finding, warning, row = (page.locator(part).first.bounding_box() for part in parts)
    assert finding["y"] < warning["y"] < row["y"] < 800 - row["height"]


def test_all_but_the_calculator_works_without_scripts(show):
    page = show(report(titanic()), java_script_enabled=False)
    assert page.locator(".plotted circle").first.is_visible()
    assert not page.locator(".calculator").is_visible()
    assert page.locator("noscript p").is_visible()


@pytest.mark.parametrize(("analysis", "lang"), REPORTS)
def test_print_fits_a4_and_opens_the_folds(show, analysis, lang):
    page = show(report(analysis(), lang), width=680)  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert page.evaluate("[...document.querySelectorAll('details table')].every((table) => table.checkVisibility())")


def test_a_notebook_keeps_its_own_styles(show):
    page = show(f"<!DOCTYPE html><h1>Notebook</h1>{html.fragment(build(titanic().results, 'en', None))}")
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"
    frame = page.frame_locator("iframe")
    frame.locator("nav a[href='#calculator']").click()
    assert frame.locator("output strong").inner_text().endswith("%")


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_the_calculator_allows_for_control_mortality(show, link):
    analysis = lr.analyze(EXAMPLES / "assay.csv", formula="dead ~ compound + log10(conc)", link=link)
    cases = pd.DataFrame({"compound": ["A", "B", "A"], "conc": [0.01, 8, 16]})
    page = show(report(analysis))
    for (_, case), (_, row) in zip(cases.iterrows(), analysis.predict(cases).iterrows(), strict=True):
        expected = list(row[["probability", "probability_low", "probability_high"]])
        assert calculate(page, analysis, case)[0] == pytest.approx(expected, abs=1e-9)


def calculate(page, analysis, case):
    for position, variable in enumerate(one for one in analysis.results.model.inputs if not one.indicates):
        control = page.locator(".calculator :is(input, select)").nth(position)
        if variable.levels:
            control.select_option(index=variable.levels.index(case[variable.name]))
        else:
            control.fill("" if pd.isna(case[variable.name]) else str(case[variable.name]))
    answer = page.evaluate("({...document.querySelector('output').dataset})")
    return [float(answer[key] or "nan") for key in ("probability", "low", "high")], page.inner_text("output .remark")


@pytest.mark.parametrize(
    "options",
    [
        {"formula": "y ~ g * h + spline(x, 4) + log(z)"},
        {"formula": "y ~ g * x + I(x**2) + sqrt(z) + h", "link": "probit", "offset": "o"},
        {"formula": "y ~ x * log2(z) + g", "link": "cloglog", "cluster": "c", "level": 0.9},
        {"formula": "y ~ x + log10(z) + h", "method": "ridge"},
    ],
)
def test_the_calculator_agrees_with_predict(show, options):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"x": random.normal(50, 10, 500), "z": random.lognormal(size=500), "o": random.random(500)})
    frame["g"], frame["h"] = random.choice(["a", "b", "c"], 500), random.choice(["no", "yes"], 500)
    frame["y"], frame["c"] = random.logistic(size=500) + (frame["x"] - 50) / 8 > 0, np.arange(500) // 10
    frame.loc[frame["g"] == "c", "h"] = "no"  # an empty cell, whose interaction cannot be estimated
    analysis = lr.analyze(frame, folds=0, **options)
    cases = pd.DataFrame(
        [
            (50.5, 1.25, 0.5, "a", "no"),
            (71, 0.5, 0.25, "b", "yes"),
            (29, 3, 0.75, "c", "no"),
            (50, 1, 0.5, "c", "yes"),
            (-40, 1, 0.5, "a", "no"),
            (50, -1, 0.5, "a", "no"),
            (np.nan, 1, 0.5, "a", "no"),
        ],
        columns=["x", "z", "o", "g", "h"],
    )
    page = show(report(analysis))
    for (_, case), (_, row) in zip(cases.iterrows(), analysis.predict(cases).iterrows(), strict=True):
        answer, note = calculate(page, analysis, case)
        expected = row[["probability", "probability_low", "probability_high"]].to_numpy(float, na_value=np.nan)
        assert answer == pytest.approx(list(expected), abs=1e-9, rel=0, nan_ok=True)
        assert bool(note) == (isinstance(row["note"], str) and row["note"] != "")


@pytest.mark.parametrize("decimal", [".", ","])
def test_the_calculator_reads_a_number_as_predict_does_or_says_that_it_cannot(show, tmp_path, decimal):
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"dose": random.uniform(0.0517, 19.43, 300).round(2)})
    frame["y"] = (random.logistic(size=300) + frame.dose / 5 > 2).astype(int)
    frame.to_csv(tmp_path / "doses.csv", sep=";", decimal=decimal, index=False)
    analysis = lr.analyze(tmp_path / "doses.csv", outcome="y", formula="y ~ dose", missing=["99"], folds=0)
    page = show(report(analysis))
    assert page.inner_text("output strong").endswith("%")
    read = ["1,5", "1.5", "１．５", " 12 ", "−2", "+3", ".5", "5.", "1e1", "0,125", "1.2340", "１，５"]
    refused = ["１。５", "1/2", "1,234", "1,2,3", "10²", "0x10", "Infinity", "abc", "", "99", "99.0"]
    (read if decimal == "." else refused).append("1.234")
    for text in (*read, *refused):
        (probability, *_), note = calculate(page, analysis, {"dose": text})
        if text in read:
            assert probability == pytest.approx(analysis.predict(pd.DataFrame({"dose": [text]})).probability[0]), text
        else:
            assert np.isnan(probability) and "dose" in note, text
    for end in page.inner_text(".calculator small").removeprefix("Data: ").split(" to "):
        assert calculate(page, analysis, {"dose": end})[1] == ""


def test_a_table_is_copied_whole_and_plain_from_a_dark_phone(show):
    page = show(html.render(showcase()), 320, color_scheme="dark", permissions=["clipboard-read", "clipboard-write"])
    page.click(".table .copy")
    text, rich = page.evaluate("""async () => {
      const [item] = await navigator.clipboard.read();
      return Promise.all(["text/plain", "text/html"].map(async (type) => (await item.getType(type)).text()));
    }""")
    assert text.splitlines()[:5] == [
        "Table 1. Subgroups",
        "\tEvents/N (%)\t\t\t",
        "Subgroup\tTreated\tControl\tOR (95% CI)\tInteraction p",
        "Sex\t\t\t\t0.061",
        "\u2003Women\t12/140 (8.6%)\t30/150 (20.0%)\t0.38 (0.18 to 0.76)\t",
    ]
    assert 'colspan="2"' in rich
    assert "log scale" not in rich


def test_every_kind_of_chart_fits_at_any_width(show):
    page = show(html.render(showcase()))
    for width in (DESKTOP, 768, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(MISPLACED_LABELS) == []


def test_a_row_and_the_index_lead_to_the_predictor(show):
    page = show(report(awkward()))
    for link in (page.locator(".plotted th a", has_text="50% & up"), page.locator(".index a", has_text="年齢")):
        name = link.inner_text().removesuffix(", per 1")
        link.click()
        assert page.inner_text(":target h3") == name


@pytest.mark.parametrize("run", ["exposure", "prediction", "crossed", "one_factor", "imputed", "validation"])
def test_every_layout_fits_any_screen_and_a4(show, run):
    page = show(html.render(document_of(run, "ja")))
    unfold(page)
    for width, media in ((920, "screen"), (768, "screen"), (320, "screen"), (680, "print")):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print(show):
    assert_prints_well(show(crossed()).pdf(prefer_css_page_size=True))


def test_the_calculator_follows_what_was_done_to_each_variable(show):
    random = np.random.default_rng(8)
    frame = pd.DataFrame({"bmi": random.normal(25, 4, 600).round(1), "ldl": random.normal(130, 30, 600).round()})
    frame["visits"] = random.integers(0, 15, 600)
    frame["ward"] = random.choice(["east", "west", "north", "south"], 600, p=[0.46, 0.46, 0.04, 0.04])
    frame["y"] = (random.logistic(size=600) + (frame.ldl - 130) / 40 > 0).astype(int)
    frame.loc[:70, "ldl"] = np.nan
    steps = {"cut": ["bmi=22,28"], "pool": {"ward": 50}, "recode": ["visits:13,14=12"], "impute": {"ldl": "indicator"}}
    analysis = lr.analyze(frame, outcome="y", folds=0, unit={"ldl": "10 mg/dL"}, **steps)
    pooled = analysis.results.model.design_info.variables["ward"].preparation.pool.level
    page = show(report(analysis))
    assert page.locator(".calculator label span").all_inner_texts() == ["bmi", "ldl (mg/dL)", "visits", "ward"]
    for raw, chosen in [
        ({"bmi": 30, "ldl": 150, "visits": 3, "ward": "east"}, {"bmi": "≥28"}),
        ({"bmi": 22, "ldl": np.nan, "visits": 14, "ward": "north"}, {"bmi": "22–<28", "ward": pooled}),
    ]:
        expected = analysis.predict(pd.DataFrame([raw])).iloc[0]
        answer, note = calculate(page, analysis, raw | chosen)
        assert answer == pytest.approx(list(expected[["probability", "probability_low", "probability_high"]]), abs=1e-9)
        assert ("filled in" in note) == pd.isna(raw["ldl"])


def test_the_calculator_says_why_it_has_no_probability(show):
    random = np.random.default_rng(9)
    frame = pd.DataFrame({"site": random.choice(["north", "south", "isle"], 900, p=[0.495, 0.495, 0.01])})
    frame["ward"], frame["drug"] = random.choice(["day", "night"], 900), random.choice(["old", "new"], 900)
    frame.loc[frame.ward == "night", "drug"] = "old"
    frame["y"] = random.integers(0, 2, 900) * (frame.site != "isle")
    analysis = lr.analyze(frame, formula="y ~ site + ward * drug", robust=True, folds=0)
    page = show(report(analysis))
    (probability, *_), note = calculate(page, analysis, {"site": "isle", "ward": "day", "drug": "old"})
    assert np.isnan(probability)
    assert note.startswith("Everyone in the data with this choice of site had the same outcome")
    (probability, *_), note = calculate(page, analysis, {"site": "north", "ward": "night", "drug": "new"})
    assert np.isnan(probability)
    assert re.fullmatch("The data held no such combination.*: ward, drug.", note)


def test_a_long_level_is_shown_whole_under_its_list(show):
    page = show(report(long_labels()), 320)
    under = page.locator(".calculator select + small")
    for level in page.locator(".calculator option").all_inner_texts():
        page.select_option(".calculator select", label=level)
        assert under.inner_text() == level
        assert under.evaluate("(it) => it.scrollWidth <= it.clientWidth && it.getBoundingClientRect().right <= 320")


def test_the_wheel_over_a_field_leaves_its_value(show):
    page = show(report(titanic()))
    field = page.locator(".calculator input").first
    before = field.input_value()
    field.click()
    page.mouse.wheel(0, -200)
    field.press("ArrowUp")
    assert field.input_value() == before


def test_the_methods_are_copied_as_one_paragraph(show):
    page = show(report(titanic(), "ja"), permissions=["clipboard-read", "clipboard-write"])
    page.click(".quotation + .copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.text_content(".quotation")


def test_a_phone_shows_only_the_adjusted_p_beside_a_factor(show):
    analysis = lr.analyze(EXAMPLES / "birthwt.csv", outcome="low", predictors=["race", "smoke"], folds=0)
    for width, shown in ((1280, 2), (375, 1)):
        row = show(report(analysis), width).locator(".plotted tr.group", has_text="race").first
        assert row.locator("td[data-heading]:visible").count() == shown
        assert row.locator(".main + td").is_visible()


@cache
def wide():
    """43 predictors, one of them with 30 levels."""
    random = np.random.default_rng(10)
    frame = pd.DataFrame(random.normal(size=(1500, 42)), columns=[f"lab_{at:02}" for at in range(42)])
    frame["site"], frame["y"] = [f"site{at:02}" for at in range(30)] * 50, random.integers(0, 2, 1500)
    return report(lr.analyze(frame, outcome="y", predictors=list(frame)[:-1], ci="wald", folds=0))


def test_a_copied_table_brings_its_folded_levels(show):
    page = show(wide(), permissions=["clipboard-read", "clipboard-write"])
    for name in ("odds_ratios", "baseline"):
        page.click(f"#table-{name} .copy")
        assert len(set(re.findall(r"\u2003site\d\d\t", page.evaluate("navigator.clipboard.readText()")))) == 30


def test_a_long_table_keeps_its_headings_in_view(show):
    page = show(wide())
    page.evaluate("document.querySelector('#table-odds_ratios tbody tr:nth-child(30)').scrollIntoView()")
    assert page.locator("#table-odds_ratios thead").bounding_box()["y"] == pytest.approx(0, abs=2)


def test_thirty_bars_print_with_their_axis_and_the_last_page_holds_a_whole_part(show):
    pdf = PdfReader(io.BytesIO(show(wide()).pdf(prefer_css_page_size=True)))
    pages = [re.sub(r"\s+", "", page.extract_text()) for page in pdf.pages]
    (bars,) = (page for page in pages if "The30largest" in page)
    assert len(re.findall(r"site=site\d\d|lab_\d\d", bars)) >= 30 and bars.count("Standardisedcoefficient") > 1
    assert "howtoreproduce" in pages[-1]


def test_key_figures_stand_in_one_line_however_long_their_labels(show):
    labels = {"qsmk": "giving up smoking between the two visits"}
    analysis = lr.analyze(EXAMPLES / "nhefs.csv", outcome="death", exposure="qsmk", adjust=["age"], label=labels)
    page = show(html.render(analysis._report.document))
    for width, media in ((DESKTOP, "screen"), (800, "screen"), (680, "print")):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        tops = [it.bounding_box()["y"] for it in page.locator(".key-figures strong").all()]
        assert len(tops) == 5 and max(tops) - min(tops) < 1


def test_a_phone_names_each_analysis_once_above_its_figures(show):
    row = show(html.render(document_of("imputed", "en")), 320).locator("#table-imputation tbody tr").last
    told = row.evaluate("""(row) => [...row.querySelectorAll("td")].flatMap((cell) =>
      ["::after", "::before"].map((part) => getComputedStyle(cell, part).content).filter((text) => text !== "none"))""")
    assert [text.strip('"').partition(" (")[0] for text in told] == [
        *("Multiple imputation", "OR", "p", "Missing information"),
        *("Complete cases", "OR", "p"),
    ]
