"""The baseline table, against pandas on the raw rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_report.inference import balance
from logit_report.inference.baseline import baseline
from logit_report.spec.options import Options
from logit_report.workflows.pipeline import planned
from tests.inference.support import EXPECTED, TITANIC


def people(rows=300):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"age": random.normal(60, 9, rows).round(1), "crp": random.lognormal(0, 1, rows).round(2)})
    frame["arm"], frame["smoker"] = random.choice(["a", "b", "c"], rows), random.integers(0, 2, rows)
    frame["died"] = (random.logistic(size=rows) + (frame.age - 60) / 9 > 0).astype(int)
    return frame


def described(frame, spec=None, **options):
    with planned(frame, Options(outcome="died", **options)) as plan:
        return baseline(replace(plan, spec=replace(plan.spec, **spec or {})))


def table(found):
    rows = pd.DataFrame(found.as_json("en")["baseline"]).fillna({"level": "", "group": "all"})
    return rows.set_index(["variable", "level", "group"]).sort_index()


def assert_amounts(rows, frame, name, by, quantile_tolerance=1e-12):
    for group, values in [("all", frame[name]), *frame[name].groupby(by)]:
        row = rows.loc[name, "", str(group)]
        assert (row.n, row.missing) == (values.count(), values.isna().sum())
        assert [row["mean"], row.sd] == pytest.approx([values.mean(), values.std()], rel=1e-10)
        quartiles = values.quantile([0.25, 0.5, 0.75]).tolist()
        assert [row.q1, row["median"], row.q3] == pytest.approx(quartiles, rel=quantile_tolerance)


@pytest.mark.parametrize(("rows", "tolerance"), [(300, 1e-12), (70_000, 1 / 512)])
@pytest.mark.parametrize("exposure", [None, "arm", "smoker"])
def test_each_group_is_described_by_its_recorded_values(exposure, rows, tolerance):
    frame = people(rows)
    frame.loc[::7, "age"] = np.nan
    found = described(frame, {"exposure": exposure}, impute=("age=median",))
    for name in ("age", "crp"):
        assert_amounts(table(found), frame, name, frame[exposure or "died"], tolerance)
    assert [one.variable for one in found.characteristics if one.skewed] == ["crp"]


def test_levels_are_counted_and_the_difference_is_over_the_mean_variance():
    frame = people()
    rows = table(described(frame))
    for (level, group), count in frame.groupby(["arm", "died"]).size().items():
        row = rows.loc["arm", level, str(group)]
        assert (row.n, row.share) == (count, pytest.approx(count / (frame.died == group).sum()))
    age, smokers = frame.age.groupby(frame.died), frame.smoker.groupby(frame.died).mean()
    assert rows.loc["age", "", "1"].smd == pytest.approx(np.ptp(age.mean()) / np.sqrt(age.var().mean()))
    spread = np.sqrt((smokers * (1 - smokers)).mean())
    assert rows.loc["smoker", "1", "1"].smd == pytest.approx(np.ptp(smokers) / spread)


def test_three_groups_take_the_mean_over_their_pairs():
    frame = people()
    age = frame.age.groupby(frame.arm).agg(["mean", "var"])
    pairs = [np.ptp(age["mean"][list(it)]) / np.sqrt(age["var"][list(it)].mean()) for it in ("ab", "ac", "bc")]
    assert table(described(frame, {"exposure": "arm"})).loc["age", "", "a"].smd == pytest.approx(np.mean(pairs))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=6))
def test_the_difference_of_many_levels_is_yang_and_daltons(counts):
    p, q = (column / column.sum() for column in np.array([(1, 1), *counts], float).T)
    pooled = sum(np.diag(it) - np.outer(it, it) for it in (p[1:], q[1:])) / 2
    expected = np.sqrt((p - q)[1:] @ np.linalg.pinv(pooled) @ (p - q)[1:])
    assert balance.between_shares([p, q]) == pytest.approx(expected, abs=1e-9)


def test_groups_that_share_no_level_have_no_difference_to_give():
    assert balance.between_shares([(0.5, 0.5, 0), (0, 0, 1)]) is None


def test_frequencies_count_as_individuals():
    frame = people().assign(times=np.arange(300) % 4 + 1)
    expanded = frame.loc[frame.index.repeat(frame.times)].drop(columns="times").reset_index(drop=True)
    pd.testing.assert_frame_equal(table(described(frame, weights="times")), table(described(expanded)))


def test_a_numeric_exposure_is_cut_at_its_quartiles_as_the_headings_say():
    frame = people()
    found = described(frame, {"exposure": "age"})
    cuts = frame.age.quantile([0.25, 0.5, 0.75]).round(1).tolist()
    assert (found.groups[0].name, found.groups[-1].name) == (f"<{cuts[0]:g}", f"≥{cuts[-1]:g}")
    groups = pd.cut(frame.age, [0, *cuts, 200], right=False, labels=[it.name for it in found.groups])
    assert_amounts(table(found), frame, "crp", groups.astype(str))
    assert [it.events for it in found.groups] == frame.died.groupby(groups).sum().tolist()


def test_a_filled_exposure_puts_nobody_in_a_group():
    frame = people()
    frame.loc[:19, "arm"] = None
    found = described(frame, {"exposure": "arm"}, impute=("arm=mode",))
    assert {it.name: it.size for it in found.groups} == frame.arm.value_counts().to_dict()
    assert_amounts(table(found), frame, "age", frame.arm)


def test_cases_and_controls_are_the_groups_whatever_the_exposure():
    found = described(people(), {"exposure": "arm", "case_control": True})
    assert (found.by, found.characteristics[0].variable) == ("outcome", "arm")


def test_grouped_data_have_no_table():
    frame = pd.DataFrame({"dose": [1, 2, 3], "died": [1, 4, 8], "n": 10})
    assert described(frame, trials="n") is None


def test_sampling_weights_weigh_all_but_the_counts():
    frame = TITANIC.assign(weight=1 + np.arange(1, len(TITANIC) + 1) % 7 / 3)
    with planned(TITANIC, Options(outcome="survived", predictors=("age", "sex"))) as plan:
        sample = plan.sample.reweight(lambda _: frame.weight.to_numpy())
        rows = table(baseline(replace(plan, sample=sample, spec=replace(plan.spec, survey_weights="weight"))))
    expected, age, male = EXPECTED["weighted_survivors"], rows.loc["age", "", "1"], rows.loc["sex", "male", "1"]
    assert [age["mean"], age.sd, male.share] == pytest.approx([expected[key] for key in ("mean", "sd", "male")])
    assert [age.q1, age["median"], age.q3] == expected["quartiles"]
    assert (age.n, male.n) == (frame.survived.sum(), frame.survived[frame.sex == "male"].sum())


def test_ordered_groups_keep_their_order_whichever_is_the_reference():
    frame = people()
    with planned(
        frame, Options.of({"predictors": ["age"], "cut": {"age": [55, 65]}, "reference": {"age": 60}})
    ) as plan:
        found = baseline(plan)
    (age,) = found.characteristics
    assert age.levels == ("<55", "55–<65", "≥65")
    groups = pd.cut(frame.age, [0, 55, 65, 200], right=False)
    assert age.overall.counts == tuple(groups.value_counts(sort=False))
