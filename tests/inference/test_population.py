"""Case-control data give odds ratios, and probabilities only for a stated prevalence."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, logit

import logit_report as lr

PREVALENCE = 0.02


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(5)
    everyone = pd.DataFrame({"age": random.normal(50, 10, 60_000), "smoker": random.choice(["no", "yes"], 60_000)})
    everyone["ill"] = (random.logistic(size=60_000) < -7 + 0.05 * everyone.age + (everyone.smoker == "yes")).astype(int)
    return everyone.groupby("ill").head(300)


def test_without_a_prevalence_there_is_no_probability(study):
    analysis = lr.analyze(study, outcome="ill", case_control=True)
    assert analysis.to_dict()["adjusted_probabilities"] == [] and analysis.coefficients.ame.isna().all()
    with pytest.raises(lr.LogitReportError, match="prevalence"):
        analysis.predict(study)


def test_a_prevalence_gives_the_populations_probabilities(study):
    analysis = lr.analyze(study, outcome="ill", prevalence=PREVALENCE)
    stock = smf.glm("ill ~ age + smoker", study, family=sm.families.Binomial()).fit()

    def risks(frame):
        return expit(logit(stock.predict(frame)) + logit(PREVALENCE) - logit(0.5))

    np.testing.assert_allclose(analysis.predict(study).probability, risks(study), rtol=1e-6)
    assert analysis.coefficients.estimate[0] == pytest.approx(stock.params.Intercept)
    weights = np.where(study.ill, PREVALENCE, 1 - PREVALENCE)
    smokers = next(it for it in analysis.to_dict()["adjusted_probabilities"] if it["at"] == "yes")
    assert smokers["probability"] == pytest.approx(np.average(risks(study.assign(smoker="yes")), weights=weights))


def test_the_correction_is_refused_under_another_link(study):
    with pytest.raises(lr.OptionError, match="probit"):
        lr.analyze(study, outcome="ill", prevalence=PREVALENCE, link="probit")


def test_a_threshold_is_the_populations_probability(study):
    analysis = lr.analyze(study, outcome="ill", prevalence=PREVALENCE, threshold=0.03, folds=0)
    (row,) = (it for it in analysis.to_dict()["thresholds"] if it["threshold"] == 0.03)
    flagged, ill = (analysis.predict(study).probability >= 0.03).to_numpy(), study.ill.to_numpy() == 1
    found, mistaken = flagged[ill].mean(), flagged[~ill].mean()
    weights = np.where(ill, PREVALENCE, 1 - PREVALENCE)
    expected = {
        "sensitivity": found,
        "specificity": 1 - mistaken,
        "ppv": np.average(ill[flagged], weights=weights[flagged]),
        "npv": np.average(~ill[~flagged], weights=weights[~flagged]),
        "net_benefit": PREVALENCE * found - (1 - PREVALENCE) * mistaken * 0.03 / 0.97,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    # Mercaldo, Lau and Zhou's (2007) logit interval.
    half = 1.959964 * np.sqrt((1 - found) / found / 300 + (1 - mistaken) / mistaken / 300)
    assert [row["ppv_low"], row["ppv_high"]] == pytest.approx(expit(logit(row["ppv"]) + np.array([-half, half])))
    assert row["npv_low"] < row["npv"] < row["npv_high"] and "classification" in analysis.tables


@pytest.mark.parametrize("options", [{"threshold": 0.03}, {"threshold": "top:10%", "prevalence": PREVALENCE}])
def test_other_thresholds_are_refused(study, options):
    with pytest.raises(lr.OptionError, match="chosen by their outcome"):
        lr.analyze(study, outcome="ill", case_control=True, **options)
