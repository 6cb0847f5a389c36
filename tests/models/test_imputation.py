"""Multiple imputation. R's values are made by cases/imputation/values.R."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import logit_report as lr
from logit_report.core.errors import DataError, OptionError
from logit_report.models.imputation import estimator
from logit_report.models.imputation.chains import Imputations, impute
from logit_report.models.imputation.draws import match
from logit_report.spec.options import Options
from logit_report.workflows import pipeline
from tests.support import CASES

GAPS = pd.read_csv(CASES / "imputation" / "gaps.csv")
R = json.loads((CASES / "imputation" / "values.json").read_text())
MODEL = {"formula": "died ~ age + bmi + smoker + grade", "reference": ("grade=a", "smoker=no")}


def options(**given):
    return Options.of({"impute": ("multiple",), "imputations": 5, "folds": 0} | given)


def run(frame=GAPS, **given):
    return pipeline.run(frame, options(**given))


def fitted(frame, **given):
    with pipeline.planned(frame, options(**given)) as plan:
        return pipeline.fit_step(plan)


def coefficients(fit):
    info = fit.design_info
    return dict(zip(map(info.name_of, info.columns), map(fit.contrast, info.to_own_units()), strict=True))


@pytest.fixture(scope="module")
def with_mices_values():
    """The whole analysis, given the very five imputations that mice drew."""

    def mices(sample, spec):
        rows = sample.in_memory()

        def completed(name, at):
            values, levels, drawn = rows.values[name].copy(), spec.variables[name].levels, R["imputed"][name][at]
            values[rows.gaps[name]] = list(map(levels.index, drawn)) if levels else drawn
            return values

        return Imputations(
            tuple(sample.with_values({it: completed(it, at) for it in spec.imputed}) for at in range(5)), 6, ()
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(estimator, "impute", mices)
        return run(**MODEL).report.json()


def test_rubins_rules_are_mices(with_mices_values):
    pooled = with_mices_values["imputation"]["coefficients"]
    for row, more, expected in zip(with_mices_values["coefficients"], pooled, R["five"], strict=True):
        found = row["estimate"], row["se"], more["df"], more["missing_information"]
        assert found == pytest.approx([expected[key] for key in ("estimate", "se", "df", "fmi")], rel=1e-3)


def test_a_whole_term_is_tested_by_d1(with_mices_values):
    (grade,) = (it for it in with_mices_values["terms"] if it["term"] == "grade")
    assert (grade["statistic"], grade["p"]) == pytest.approx((R["grade"]["statistic"], R["grade"]["p"]), rel=2e-3)


def test_a_single_coefficient_and_its_term_have_one_p(with_mices_values):
    coefficient, term = (
        next(it for it in with_mices_values[key] if it["term"] == "bmi") for key in ("coefficients", "terms")
    )
    assert term["p"] == pytest.approx(coefficient["p"])


def test_crude_models_margins_and_performance_are_pooled_over_the_same_imputations(with_mices_values):
    rows, apparent = (
        {it["term"]: it for it in with_mices_values["coefficients"]},
        with_mices_values["performance"]["apparent"],
    )
    assert rows["bmi"]["crude_estimate"] == pytest.approx(R["crude_bmi"][0]["estimate"], rel=1e-5)
    assert {"estimate": rows["smoker"]["ame"], "se": rows["smoker"]["ame_se"]} == pytest.approx(
        R["smoker_effect"], rel=1e-3
    )
    assert {"estimate": apparent["auc"], "se": apparent["auc_se"]} == pytest.approx(R["auc"], rel=1e-4)


def test_the_complete_cases_are_beside_it(with_mices_values):
    told = with_mices_values["imputation"]
    assert (told["complete_rows"], told["rows_incomplete"]) == (len(GAPS.dropna()), len(GAPS) - len(GAPS.dropna()))
    for row, expected in zip(told["coefficients"], R["complete_cases"], strict=True):
        found = row["complete_case"]
        assert (found["value"], found["se"]) == pytest.approx((expected["estimate"], expected["se"]), rel=1e-4)


def test_imputed_amounts_and_categories_lead_where_mices_do():
    fit = fitted(GAPS, imputations=100, **MODEL)
    for found, expected in zip(coefficients(fit).values(), R["many"], strict=True):
        assert found.value == pytest.approx(expected["estimate"], abs=0.25 * expected["se"])
        assert found.se == pytest.approx(expected["se"], rel=0.08)
    completed = [it.sample.in_memory() for it in fit.completed]
    for name, shares in R["shares"].items():
        drawn = np.concatenate([rows.values[name][rows.gaps[name]] for rows in completed])
        assert np.bincount(drawn) / len(drawn) == pytest.approx(shares, abs=0.025)


def test_only_gaps_are_filled_and_the_seed_decides_with_what():
    def drawn(seed):
        with pipeline.planned(GAPS, options(seed=seed, **MODEL)) as plan:
            return np.array([it.in_memory().values["bmi"] for it in impute(plan.sample, plan.spec).samples])

    first, recorded = drawn(1), GAPS.bmi.notna().to_numpy()
    assert (first[:, recorded] == GAPS.bmi.dropna().to_numpy()).all() and np.isin(first, GAPS.bmi).all()
    assert (first == drawn(1)).all() and (first != drawn(2)).any() and (first[0] != first[1]).any()


def test_the_default_count_follows_the_incomplete_rows_and_the_outcome_is_never_imputed():
    frame = GAPS.assign(died=GAPS.died.mask(GAPS.index < 100))
    fit = fitted(frame, formula="died ~ age + bmi", imputations=None)
    assert fit.sample.totals.rows == 500
    assert len(fit.completed) == max(20, -(-frame.bmi[100:].isna().sum() // 5))


def simulated(eta, rows=6000):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
    frame = frame.assign(a=random.integers(2, size=rows), g=random.choice(["p", "q"], rows))
    frame["y"] = random.binomial(1, expit(eta(frame)))
    return frame, random.random(rows) < 0.5


@pytest.mark.parametrize(
    ("formula", "eta", "term"),
    [
        ("y ~ x * z", lambda it: 0.8 * it.x * it.z, "x × z"),
        ("y ~ x * a", lambda it: it.x * it.a, "x × a = 1"),
        ("y ~ x + I(x**2) + z", lambda it: -1 + 0.7 * it.x**2, "x^2"),
    ],
)
def test_interactions_and_curves_survive_half_the_values_missing(formula, eta, term):
    frame, lost = simulated(eta)
    whole, pooled = (
        coefficients(fitted(it, formula=formula))[term] for it in (frame, frame.assign(x=frame.x.mask(lost)))
    )
    assert pooled.value == pytest.approx(whole.value, rel=0.15)


def test_an_exposures_effect_within_imputed_subgroups_survives():
    frame, lost = simulated(lambda it: 1.2 * it.a * (it.g == "q") - 0.5)
    done = run(frame.assign(g=frame.g.mask(lost)), outcome="y", exposure="a", adjust=(("z",),), subgroups=("g",))
    larger = done.fit.like([*done.fit.spec.terms, *fitted(frame, formula="y ~ a * g").spec.terms[1:]])
    assert coefficients(larger)["a = 1 × g = q"].value == pytest.approx(1.2, abs=0.25)
    assert "multiple imputation" in done.report.summary()[0]


def test_a_near_copy_that_is_missing_too_does_not_dilute_the_estimate():
    frame, lost = simulated(lambda it: it.x, rows=3000)
    gapped = frame.assign(x=frame.x.mask(lost), copy=(2 * frame.x + frame.z / 50).mask(lost))
    assert coefficients(fitted(gapped, formula="y ~ x", auxiliary="copy"))["x"].value == pytest.approx(1, abs=0.15)


def test_donors_who_tie_all_give_and_imputations_vary_as_a_bootstrap_would():
    rng, values = np.random.default_rng(0), np.random.default_rng(1).normal(size=100)
    means = [values[match(np.zeros(100), np.zeros(2000), np.full(2000, 0.01), rng)].mean() for _ in range(300)]
    assert np.std(means) == pytest.approx(values.std() / 10, rel=0.15)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=1, max_size=30), st.floats(-20, 20))
def test_a_donor_is_one_of_the_five_nearest(donors, wanted):
    donors, recipients = np.array(donors, float), np.full(20, wanted)
    chosen = match(donors, recipients, recipients, np.random.default_rng(0))
    assert abs(donors[chosen] - wanted).max() <= np.sort(abs(donors - wanted))[:5].max()


def test_a_level_that_is_separated_in_some_imputations_gets_firths_method_in_all():
    frame = GAPS.assign(grade=GAPS.grade.mask((GAPS.died == 0) & (GAPS.index % 25 == 0), "rare"))
    for seed in range(3):
        fit = fitted(frame, seed=seed, imputations=10, **MODEL)
        assert {it.estimator.name for it in fit.completed} == {"firth"} and fit.choices
        assert -6 < coefficients(fit)["grade = rare"].value < 0


def test_what_belongs_to_a_cluster_is_imputed_for_the_whole_cluster():
    random, clinic = np.random.default_rng(0), GAPS.index // 6
    size = pd.Series(random.normal(size=100)[clinic])
    frame = GAPS.assign(clinic=clinic, size=size.mask((clinic % 5 == 0) | (GAPS.index % 7 == 0)))
    fit = fitted(frame, formula="died ~ size + bmi", cluster="clinic")
    values = fit.completed[1].sample.in_memory().values["size"]
    assert (pd.Series(values).groupby(clinic).nunique() == 1).all()
    assert values[clinic % 5 > 0] == pytest.approx(size[clinic % 5 > 0])
    assert fit.t_df < 99


def test_descriptions_and_quartiles_are_of_recorded_values():
    pooled = run(formula="died ~ spline(bmi) + grade", imputations=2).results.predictors[0]
    plain = lr.analyze(GAPS, formula="died ~ spline(bmi)", folds=0).results.predictors[0]
    assert pooled.observed == plain.observed and pooled.with_event.mean == pytest.approx(plain.with_event.mean)
    assert [it.to for it in pooled.comparisons] == [it.to for it in plain.comparisons]


@pytest.mark.parametrize("threshold", [0.5, "youden"])
def test_averaged_thresholds_can_be_worked_from_their_counts(threshold):
    validation = run(folds=3, threshold=threshold, **MODEL).results.validation
    rows = validation.cross_validated.thresholds
    assert len(rows) > 3 and [it.threshold for it in rows] == sorted(it.threshold for it in rows)
    for row in rows:
        assert row.sensitivity.value == pytest.approx(row.true_positives / GAPS.died.sum())
    assert any("not repeated" in str(note) for note in validation.notes)


@pytest.mark.parametrize("given", [{"link": "probit"}, {"robust": True}, {"offset": "shift"}, {"method": "firth"}])
def test_other_links_and_errors_follow_the_fit_of_complete_data(given):
    frame = GAPS.dropna().reset_index(drop=True).assign(shift=lambda it: it.index % 3 / 2)
    whole = coefficients(fitted(frame, **MODEL, **given))
    pooled = coefficients(run(frame.assign(bmi=frame.bmi.mask(frame.index == 0)), **MODEL, **given).fit)
    for name, found in pooled.items():
        assert found.value == pytest.approx(whole[name].value, abs=0.2 * found.se)
        assert found.se == pytest.approx(whole[name].se, rel=0.03)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"test_size": 0.3}, "--test-size"),
        ({"weights": "n"}, "--weights"),
        ({"trials": "n"}, "--trials"),
        ({"method": "ridge"}, "--method ridge"),
        ({"ci": "profile"}, "--ci profile"),
        ({"matched": "set"}, "--matched"),
        ({"survey_weights": "n"}, "--survey-weights"),
        ({"imputations": 1}, "--imputations"),
    ],
)
def test_what_is_not_served_is_refused_by_name(given, named):
    with pytest.raises(OptionError) as refused:
        fitted(GAPS.assign(n=2 + GAPS.index % 3, set=GAPS.index // 4), **MODEL, **given)
    assert named in refused.value.message.text()


def test_a_variable_with_almost_nothing_recorded_is_refused():
    with pytest.raises(DataError, match="only 6 recorded"):
        fitted(GAPS.assign(age=GAPS.age.where(GAPS.index < 6)), formula="died ~ age + bmi")


def test_with_nothing_missing_the_fit_is_the_ordinary_one_and_says_so():
    frame = GAPS.assign(died=GAPS.died.mask(GAPS.bmi.isna()))
    results = run(frame, formula="died ~ age + bmi").results
    assert results.fit.method == "ml" and any("nothing was imputed" in str(it.message) for it in results.choices)


def test_the_saved_model_is_the_pooled_one_and_scores_no_row_with_a_gap():
    analysis = lr.analyze(GAPS, impute="multiple", imputations=3, folds=0, formula="died ~ age + bmi")
    intercept, age, bmi = (it.estimate.value for it in analysis.results.coefficients)
    expected = expit(intercept + age * GAPS.age + bmi * GAPS.bmi).to_numpy()
    assert analysis.predict(GAPS)["probability"].to_numpy(float) == pytest.approx(expected, nan_ok=True)
