"""What the report says: the rules of its sentences, under every method and in both languages."""

import hashlib
import math
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import logit_report as lr
from logit_report.report import pieces
from logit_report.report.blocks import Code, Disclosure, Panel
from logit_report.report.events import counted
from logit_report.report.presentation import Presentation
from logit_report.report.sentences import headline
from logit_report.report.tables import Table
from logit_report.report.vocabulary import translator_for
from logit_report.results.fit import Estimate
from tests.report.documents import build, summary
from tests.support import EXAMPLES

BIRTHS = {"outcome": "low", "predictors": ["lwt", "smoke", "race", "ui"], "folds": 2}
RUNS = {
    "plain": ("birthwt", BIRTHS),
    "labelled": ("birthwt", BIRTHS | {"label": {"low": "low birth weight", "lwt": "weight"}}),
    "single": ("birthwt", BIRTHS | {"predictors": ["smoke"], "folds": 0, "level": 0.9}),
    "firth": ("birthwt", BIRTHS | {"method": "firth"}),
    "ridge": ("birthwt", BIRTHS | {"method": "ridge"}),
    "gradient": ("birthwt", BIRTHS | {"method": "gradient"}),
    "probit": ("birthwt", BIRTHS | {"link": "probit", "robust": True}),
    "cluster": ("birthwt", BIRTHS | {"cluster": "age", "test_size": 0.3, "folds": None}),
    "formula": ("birthwt", {"formula": "low ~ smoke * ui + spline(lwt, 3) + log(age)", "folds": 2}),
    "imputed": ("titanic", {"predictors": ["age", "sex"], "impute": {"age": "median"}, "folds": 2}),
    "wls": ("beetles", {"method": "wls"}),
    "quasi": ("beetles", {"dispersion": "quasi", "link": "cloglog"}),
    "dose": ("budworm", {}),
}


@cache
def analysis(run):
    data, options = RUNS[run]
    return lr.analyze(EXAMPLES / f"{data}.csv", **options)


def words(results, lang="en", section=None):
    """All the prose and table cells of the report, or of one section."""
    document = build(results, lang, None)
    if section:
        document = replace(document, opening=(), sections=[one for one in document.sections if one.name == section])
    found = [document.title]
    for block in document.blocks():
        if isinstance(block, Table):
            found += [
                *(column.heading for column in block.columns),
                *block.notes,
                *(cell.text for row in block.rows for cell in row.cells),
            ]
        found += [getattr(block, "text", ""), *getattr(block, "items", ())]
        found += [block.caption] if hasattr(block, "caption") else []
    return "\n".join(found)


def told(run, name, estimate=None, lang="en"):
    results = analysis(run).results
    predictor = next(one for one in results.predictors if one.variable.name == name)
    if estimate:
        predictor = replace(predictor, comparisons=(replace(predictor.comparisons[0], adjusted=estimate),))
    return headline(results, translator_for(results, Presentation(lang)), predictor)


def ratio(value, low, high, p):
    return Estimate(math.log(value), 1, low and math.log(low), high and math.log(high), p)


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("run", RUNS)
def test_no_run_prints_a_placeholder_or_a_machines_number(run, lang):
    results = analysis(run).results
    text = "\n".join([words(results, lang), *summary(results, lang)])
    text = re.sub(r"(?s)\\begin.*?\\end\{aligned\}|[0-9a-f]{64}", "", text)
    assert not re.findall(r"\b(?:nan|inf|None)\b|\de[-+]\d|[{}]|\(\)|（）", text, re.ASCII)


@pytest.mark.parametrize("run", RUNS)
def test_findings_claim_no_cause_and_no_absence(run):
    panels = [block.text for block in build(analysis(run).results, "en", None).blocks() if isinstance(block, Panel)]
    assert panels
    assert not re.findall("effect|cause|risk|as likely|no association|significan|intercept|confound", " ".join(panels))


def test_a_number_is_told_per_its_unit():
    estimate = ratio(0.86, 0.74, 0.98, 0.025)
    assert told("labelled", "lwt", estimate) == (
        "Each further 10 units of weight was associated with 14% lower odds of low birth weight, "
        "after adjustment (OR 0.86; 95% CI 0.74 to 0.98; p = 0.025)."
    )
    assert told("labelled", "lwt", estimate, "ja").endswith("（オッズ比 0.86、95%信頼区間 0.74～0.98、p = 0.025）。")


def test_a_level_is_told_against_its_reference():
    sentence = told("plain", "smoke", ratio(2.33, 1.06, 5.29, 0.036))
    assert sentence.startswith("The odds of “low” were 2.33 times as high with “smoke” as without it,")


def test_an_interval_that_spans_one_is_uncertain():
    sentence = told("plain", "ui", ratio(2.04, 0.81, 5.06, 0.13))
    assert "is uncertain" in sentence
    assert sentence.endswith("anything from 19% lower odds to 5.06 times the odds.")


def test_a_finding_that_adjustment_reversed_says_so():
    assert "runs the other way (crude OR 2.02)" in told("plain", "smoke", ratio(0.5, 0.3, 0.8, 0.01))
    assert "other way" not in told("plain", "smoke")


def test_a_factor_is_told_with_its_whole_term_test():
    test = next(test for test in analysis("plain").results.terms if test.df == 2)
    assert f"overall p = {test.p:.3f}" in told("plain", "race")


def test_an_interaction_is_told_only_with_its_conditions():
    sentence = told("formula", "smoke")
    assert sentence.count("where ui = ") == 2
    assert "(interaction p = " in sentence
    assert "after adjustment" in sentence
    alone = lr.analyze(EXAMPLES / "birthwt.csv", formula="low ~ smoke * ui", folds=0).results
    assert not re.findall("where [^.]*after adjustment", words(alone, section="predictors"))


def test_curves_and_logarithms():
    assert "as a curve" in told("formula", "lwt")
    assert "doubling" in told("formula", "age")


def test_one_predictor_is_not_adjusted_and_any_level_is_named():
    text = words(analysis("single").results)
    assert not re.findall("after adjustment|Crude|Adjusted|95%", text)
    assert "90% CI" in text
    assert "It was not validated" in text


def test_other_links_give_no_odds_ratios_and_say_so():
    results = analysis("probit").results
    assert "The probit link gives no odds ratios" in words(results, section="ratios")
    assert not re.findall(r"odds|\bOR\b", words(results, section="predictors"))


def test_firth_shows_no_wald_test_and_ridge_no_inference():
    assert "Wald" not in words(analysis("firth").results, section="coefficients")
    for section in ("ratios", "coefficients", "predictors"):
        assert not re.findall("% CI|p [=<]|uncertain", words(analysis("ridge").results, section=section))


@pytest.mark.parametrize(
    ("run", "phrase"),
    [
        ("plain", "profile-likelihood confidence intervals"),
        ("firth", "Firth’s penalised likelihood"),
        ("ridge", "ridge penalty of 1"),
        ("gradient", "gradient ascent"),
        ("probit", "robust (HC0)"),
        ("cluster", "clustering by age"),
        ("cluster", "30% of the clusters"),
        ("formula", "restricted cubic spline was used for lwt"),
        ("imputed", "single imputation (age by the median, 28)"),
        ("wls", "weighted least squares"),
        ("quasi", "quasi-binomial"),
        ("dose", "Fieller"),
    ],
)
def test_the_methods_say_what_ran(run, phrase):
    assert phrase in words(analysis(run).results, section="methods")


@pytest.mark.parametrize("run", RUNS)
def test_japanese_methods_are_in_the_plain_style(run):
    paragraph = words(analysis(run).results, "ja", "methods").splitlines()[-1]
    assert paragraph.endswith("た。")
    assert not re.findall("です|ます|ました|でした", paragraph)


def test_a_model_no_better_than_chance_says_so():
    results = analysis("plain").results
    chance = replace(results.validation.cross_validated, auc=Estimate(0.52, 0.04, 0.44, 0.6))
    results = replace(results, validation=replace(results.validation, cross_validated=chance))
    assert "do not show that the model predicts better than chance" in " ".join(summary(results, "en"))


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_case_control_report_gives_no_absolute_probability(lang):
    results = analysis("plain").results
    results = replace(results, data=replace(results.data, case_control=True))
    document = build(results, lang)
    assert "calculator" not in [section.name for section in document.sections]
    assert not {"margins", "performance", "classification"} & set(pieces.table_names(document))
    assert pieces.figure_names(document) == ["forest", "coefficients", "performance", "roc"]
    text = "\n".join([words(results, lang), *summary(results, lang)])
    # 59 of the 189 are cases, and so are 30 of the 74 smokers, who are 51% of the cases and 34% of the controls.
    assert not re.search(r"59/189|30/74|[(（](31|31.2|40.5)%[)）]|predicted probability|予測確率は|log\(p", text)
    assert re.search(r"30 \(50.8%\) .* 44 \(33.8%\)", text)


def test_rare_events_and_many_levels():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"site": random.choice(list("abcdefghijkl"), 3000), "y": random.random(3000) < 0.06})
    results = lr.analyze(frame, outcome="y", predictors=["site"], folds=2).results
    table, fold = build(results, "en", None).sections[0].blocks
    assert isinstance(fold, Disclosure)
    assert (len(table.rows), len(fold.blocks[0].rows)) == (2, 13)
    assert "precision-recall" in words(results, section="performance")


def test_the_printed_equation_gives_the_models_probability():
    fitted = lr.analyze(EXAMPLES / "birthwt.csv", formula="low ~ spline(lwt, 4) + age + I(age**2)", folds=0)
    text = next(block.text for block in build(fitted.results, "en", None).blocks() if isinstance(block, Code))
    text = re.sub(r"\(([^()]*)\)₊³", r"max(\1, 0)**3", text.replace("\n    ", " ").replace("log(p / (1 − p))", "eta"))
    text = text.translate(str.maketrans({"−": "-", "×": "*", "′": "_", "^": "**"}))
    values = {"lwt": 160, "age": 31}
    exec("\n".join(reversed(text.splitlines())), {}, values)
    expected = fitted.predict(pd.DataFrame({"lwt": [160], "age": [31]}))["probability"].iloc[0]
    assert 1 / (1 + math.exp(-values["eta"])) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("column", "event"),
    [
        *((name, "") for name in ("percent", "Share", "s", "%", "n_events", "割合", "人数", "rate (%)")),
        *((name, "dead") for name in ("pct_dead", "% dead", "No. dead", "number of dead", "dead (%)", "dead_count")),
        *((name, "死亡") for name in ("死亡数", "死亡率（％）", "死亡者数", "死亡の割合")),
        *((name, name) for name in ("killed", "no_show", "said no", "nausea", "shared", "migrate", "non-responders")),
        ("ncases", "cases"),
    ],
)
def test_a_grouped_event_is_not_named_after_a_quantity(column, event):
    assert counted(column) == event


def test_a_nameless_event_is_traced_to_its_column():
    frame = pd.DataFrame({"dose": [1, 2, 4, 8], "percent": [10, 30, 60, 90], "n": 20})
    results = lr.analyze(frame, outcome="percent", trials="n", folds=0).results
    text = "\n".join([*summary(results, "en"), words(results)])
    assert "had the event. The events are those recorded as “percent”." in text
    assert "odds of the event" in text
    assert not re.findall("of “percent”|outcome the event|event is the event", text)


def test_a_median_dose_names_the_values_it_holds_at():
    frame = pd.DataFrame({"dose": [1, 2, 4] * 2, "heat": [10] * 3 + [20] * 3, "dead": [2, 7, 13, 5, 11, 17], "n": 20})
    told = repr(lr.analyze(frame, formula="dead ~ log(dose) + heat", trials="n", dose="dose", folds=0))
    assert next(line for line in told.splitlines() if "ED50" in line).endswith("held at heat = 15.")


def test_a_panel_carries_the_warning_about_its_variable():
    random = np.random.default_rng(4)
    x, z = random.normal(size=(2, 600))
    frame = pd.DataFrame({"x": x, "z": z, "y": random.logistic(size=600) < x + 1.5 * x**2 - 1})
    blocks = build(lr.analyze(frame, outcome="y", folds=0).results, "en", None).blocks()
    assert [one.title for one in blocks if isinstance(one, Panel) and "linearity check failed" in one.text] == ["x"]


def test_a_label_stands_alone_for_numbered_words():
    frame = pd.DataFrame({"x": range(12), "y": ["0_no", "1_yes", "0_no"] * 4})
    results = lr.analyze(frame, outcome="y", predictors=["x"], label={"y": "relapse"}, folds=0).results
    assert words(results).startswith("What is associated with relapse?")


def test_warnings_name_a_column_by_its_label_and_its_option_by_its_name():
    told = repr(lr.analyze(EXAMPLES / "titanic.csv", label={"age": "age in years", "parch": "relatives"}, folds=0))
    assert "263 in “age in years”" in told
    assert "“relatives” does not follow" in told
    assert "--categorical parch" in told


def markdown_of(tmp_path, data, **options):
    lr.analyze(data, output=tmp_path / "report.md", **{"folds": 0} | options)
    return (tmp_path / "report.md").read_text(encoding="utf-8")


def test_a_probit_difference_names_its_scale():
    assert "(difference on the probit scale 19.7" in repr(
        lr.analyze(pd.read_csv(EXAMPLES / "beetles.csv").rename(columns={"dose": "x"}), link="probit", unit={"x": 1})
    )


def test_odds_are_never_a_hundred_percent_lower():
    assert ">99.999% lower" in told("plain", "ui", ratio(0.5, 1e-30, 9, 0.5))


def test_the_footnote_names_a_test_that_is_not_walds(tmp_path):
    assert "or interaction, by likelihood ratio" in markdown_of(tmp_path, EXAMPLES / "birthwt.csv", **BIRTHS, ci="wald")


def test_a_separated_level_gets_no_wald_limits_for_its_difference(tmp_path):
    frame = pd.DataFrame({"plan": ["basic"] * 100 + ["trial"] * 4, "y": [1] * 45 + [0] * 59})
    # Firth's odds ratio is (0.5/4.5) / (45.5/55.5). With it, 44.6% of 100 and 9.8% of 4 add up to the 45 events.
    assert re.search(r"trial \| 9\.8% \(.*\) \| −34\.8 \|", markdown_of(tmp_path, frame))


def test_the_methods_say_what_was_pooled_and_what_was_drawn(tmp_path):
    pooled = markdown_of(tmp_path, EXAMPLES / "birthwt.csv", outcome="race", event=2, predictors=["age"])
    assert "other values (“1” and “3”) were counted as non-events" in pooled
    grouped = markdown_of(tmp_path, pd.read_csv(EXAMPLES / "budworm.csv").assign(w=3), weights="w", test_size=0.25)
    assert "25% of the groups" in grouped
    assert "observations in 27 groups" in grouped


def test_only_the_gaps_that_were_filled_are_counted(tmp_path):
    births = pd.read_csv(EXAMPLES / "birthwt.csv").astype(float)
    births.loc[:29, "age"] = births.loc[:27, "low"] = np.nan
    text = markdown_of(
        tmp_path, births, outcome="low", predictors=["age", "lwt"], impute={"age": "mean", "lwt": "mean"}
    )
    assert "2 missing values of “age” were filled" in text
    assert "Gaps in “age” were filled" in text


def test_the_first_screen_has_three_warnings_at_most_and_the_appendix_the_hash(tmp_path):
    text = markdown_of(tmp_path, EXAMPLES / "titanic.csv", missing=["zzz", "yyy"])
    assert text.partition("## Odds ratios")[0].count("**Warning:**") == 3 < text.count("**Warning:**")
    assert hashlib.sha256((EXAMPLES / "titanic.csv").read_bytes()).hexdigest() in text


def test_the_counts_of_cases_and_controls_do_not_seem_to_be_of_those_left_out(tmp_path):
    options = {"outcome": "case", "matched": "stratum", "exposure": "induced", "recode": {"induced": {2: 1}}}
    text = markdown_of(tmp_path, EXAMPLES / "infert.csv", **options, folds=None)
    assert "No record was left out. The analysis included 36 cases and 69 controls" in text
