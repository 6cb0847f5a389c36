"""The two readers: whoever receives the report gets plain words, and only the analyst's appendix has the rest."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from statsmodels.genmod.families import Binomial

import logit_report as lr
from logit_report.i18n.messages import LANGUAGES, Message, catalogue
from logit_report.report import pieces
from logit_report.report.blocks import Panel
from logit_report.results.findings import Finding
from tests.report.documents import body, build, methods_of
from tests.report.runs import BIRTHS, RUNS, document_of
from tests.support import EXAMPLES, titanic

FOR_THE_ANALYST = (
    r"(?<![\w-])--[a-z]|\b(?:[Rr]ows?|[Cc]olumns?|line \d+)\b"
    r"|\d行|[のたるい各]行(?![いうっわ])|(?<![系配行並序陳])列(?!挙)"
)


@pytest.mark.parametrize("run", RUNS)
def test_the_body_is_for_the_reader(run):
    told = [text for lang in LANGUAGES for text in body(document_of(run, lang))]
    assert [found[0] for text in told if (found := re.search(f".{{0,30}}({FOR_THE_ANALYST}).{{0,30}}", text))] == []
    methods = methods_of(document_of(run, "ja"))
    assert re.findall(".{0,20}(?:です|ます|ました|でした)。", methods) == [], "a paper's methods are in the plain style"


def test_probabilities_at_a_supplied_prevalence_are_not_called_the_samples():
    text = " ".join(body(document_of("case_control", "en")))
    assert re.search(r"a population in which 5(\.0)?% have the event: the intercept was shifted", text)
    assert not re.findall("over th[ei]s? sample", text)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_nor_does_any_warning_or_check(lang):
    told = {key: text for key, text in catalogue(lang).items() if key.startswith(("finding.", "check.", "brief."))}
    plain = {
        key: re.sub(r"\{\w+(:[^|}]*)?\}", "0", re.sub(r"\{\w+:([^}]*\|)", r"{\1", text)) for key, text in told.items()
    }
    assert [key for key, text in plain.items() if re.search(FOR_THE_ANALYST, text)] == []


def warnings_of(blocks):
    return [block.text for block in blocks if getattr(block, "role", "") == "warning"]


def test_like_warnings_are_one_and_none_is_lost():
    alike = [Finding("sentinel", (it,), Message("finding.sentinel", column=it, value=999, count=3)) for it in "abc"]
    document = build(replace(titanic().results, findings=tuple(alike)))
    (first,) = warnings_of(document.opening)
    assert first.startswith("“a” is 999")
    assert first.endswith("There are like warnings for “b” and “c”.")
    assert warnings_of(document.blocks())[1].count("is 999") == 3


def test_a_leak_that_was_left_out_does_not_crowd_out_what_qualifies_the_results():
    document = build(titanic().results)
    first = " ".join(warnings_of(document.opening))
    assert "“sex” × “pclass”" in first
    assert "“boat”" not in first
    assert "χ²" not in first
    assert "“boat”" in " ".join(warnings_of(document.blocks()))


def test_findings_are_not_called_strongest_when_none_is_clear():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(200, 4)), columns=list("abcd")).assign(y=random.integers(0, 2, 200))
    assert "none of the 4 variables" in build(lr.analyze(frame, outcome="y", folds=0).results).opening[1].text
    assert build(titanic().results).opening[1].text.startswith("The strongest findings among 7 variables")


def panels(analysis, lang="en"):
    return {block.name: block for block in build(analysis.results, lang).blocks() if isinstance(block, Panel)}


def births(**options):
    return lr.analyze(EXAMPLES / "birthwt.csv", **BIRTHS, folds=0, **options)


def test_groups_are_named_as_a_person_would():
    assert panels(titanic())["sex"].text.startswith("The odds of “survived” were 93% lower for male than for female")
    assert "Compared with pclass 1," in panels(titanic())["pclass"].text
    told = panels(births(label={"low": "低出生体重", "smoke": "喫煙"}), "ja")["smoke"].text
    assert told.startswith("多変量解析では、喫煙あり群の低出生体重のオッズは、喫煙なし群の2.89倍でした")
    assert "for sex 1 as for sex 0" in panels(births(label={"smoke": "sex"}))["smoke"].text


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"unit": {"lwt": "10 pounds"}}, "Each further 10 pounds of lwt was"),
        ({"unit": {"lwt": "1 pounds"}}, "Each further pound of lwt was"),
        ({"label": {"lwt": "weight (lb)"}}, "Each further 10 lb of weight was"),
        ({"label": {"lwt": "weight (before)"}}, "Each further 10 units of weight (before) was"),
    ],
)
def test_a_step_is_told_in_its_unit(options, told):
    assert panels(births(**options))["lwt"].text.startswith(told)


def likelihood_ratio_p(frame, larger, smaller):
    first, second = (smf.glm(formula, frame, family=Binomial()).fit() for formula in (larger, smaller))
    return chi2.sf(second.deviance - first.deviance, first.df_model - second.df_model)


def test_an_unsupported_interaction_leaves_the_main_finding_with_its_own_test():
    analysis = lr.analyze(EXAMPLES / "birthwt.csv", formula="low ~ smoke * ui", folds=0)
    p = likelihood_ratio_p(pd.read_csv(EXAMPLES / "birthwt.csv"), "low ~ smoke + ui", "low ~ ui")
    assert panels(analysis)["smoke"].text.startswith(
        f"Overall, smoke was associated with “low”, after adjustment (p = {p:.3f})"
    )
    supported = lr.analyze(EXAMPLES / "titanic.csv", formula="survived ~ sex * C(pclass)", folds=0)
    assert "Overall" not in panels(supported)["sex"].text


def test_the_crude_odds_ratio_has_its_own_p():
    row = births().table("odds_ratios").iloc[0]
    assert row.crude_p == pytest.approx(
        likelihood_ratio_p(pd.read_csv(EXAMPLES / "birthwt.csv"), "low ~ lwt", "low ~ 1")
    )
    assert not math.isclose(row.crude_p, row.p)


@pytest.mark.parametrize(("levels", "drawn"), [(12, 12), (40, 30)])
def test_a_factor_of_many_levels_has_its_marks_and_its_chart(levels, drawn):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {"site": [f"site{at:02}" for at in range(levels)] * 100, "y": random.random(100 * levels) < 0.4}
    )
    analysis = lr.analyze(frame.assign(x=random.normal(size=len(frame))), formula="y ~ site + x", folds=0)
    panel = panels(analysis)["site"]
    assert len(panel.chart.strips) == drawn
    assert ("15 highest and the 15 lowest of the 40" in panel.text) == (drawn < levels)
    assert "forest_site" in pieces.figure_names(build(analysis.results))


def test_a_check_that_failed_in_the_imputations_is_told_once_under_checks():
    options = {"formula": "survived ~ age + sex + C(pclass)", "impute": "multiple", "imputations": 2, "folds": 0}
    document = build(lr.analyze(EXAMPLES / "titanic.csv", **options).results)
    assert "“sex” × “pclass”" in " ".join(warnings_of(document.opening))
    assert warnings_of(document.blocks()) == warnings_of(document.opening)
