"""The page's fields are the declared options, and its choices are a command's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_report.app.choices import Choices
from logit_report.app.questions import ANALYSES, ON_PAGE, USES_OF_A_MODEL
from logit_report.cli.parser import parse
from logit_report.core.errors import OptionError
from logit_report.i18n.messages import LANGUAGES, catalogue
from logit_report.spec.options import DECLARED, Options
from tests.support import EXAMPLES

ASSOCIATION, EXPOSURE, PREDICTION, *_ = ANALYSES
FRESH = Choices(ASSOCIATION)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_option_has_its_label_its_help_and_words_for_its_choices(lang):
    keys = {f"app_{part}.{name}" for name in ON_PAGE for part in ("label", "help")}
    keys |= {f"app_value.{it}" for name in ON_PAGE for it in DECLARED[name].choices if it.isalpha()}
    assert not keys - catalogue(lang).keys()


def test_every_option_belongs_to_a_question_unless_it_names_a_place():
    offered = {name for question in (*ANALYSES, *USES_OF_A_MODEL) for name in question.options}
    assert DECLARED.keys() - offered == {
        "config",
        "output",
        "figures",
        "figure_format",
        "template",
        "quiet",
        "scheduler",
    }
    assert not [
        it for it in offered if any(word in DECLARED[it].metavar for word in ("PATH", "DIR", "FILE", "ADDRESS"))
    ]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda it: it.name)
def test_an_options_file_means_what_it_means_to_the_command(path):
    choices = FRESH.from_toml(path.read_bytes(), path.name)
    assert Options.of(choices.keywords()).arguments() == Options.of({"config": path}).arguments(without=["config"])
    assert FRESH.from_toml(choices.as_toml().encode(), "saved.toml") == choices


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=3))
def test_any_words_survive_the_file_and_the_command(words):
    choices = FRESH.setting("exclude", words).setting("title", words[:1])
    assert FRESH.from_toml(choices.as_toml().encode(), "a.toml") == choices
    options = Options.of(choices.keywords())
    assert Options.of(parse(["data.csv", *options.arguments()])[2]) == options


@pytest.mark.parametrize(
    ("content", "told"), [(b"outcome = ", "TOML"), (b"\xff", "TOML"), (b"outcom = 'a'", "outcome")]
)
def test_a_bad_options_file_is_refused(content, told):
    with pytest.raises(OptionError, match=told):
        FRESH.from_toml(content, "a.toml")


def test_another_questions_choices_rest_and_come_back():
    exposure = (
        FRESH.setting("predictors", ["a"]).setting("link", ["probit"]).asking(EXPOSURE).setting("exposure", ["b"])
    )
    assert exposure.keywords() == {"exposure": "b", "link": "probit"}
    assert exposure.asking(PREDICTION).keywords() == {"predictors": ["a"], "link": "probit", "prediction": True}
    assert exposure.asking(PREDICTION).asking(EXPOSURE).keywords() == exposure.keywords()


def test_a_column_has_one_role():
    choices = FRESH.setting("outcome", ["y"]).setting("event", ["1"]).with_role("c", "predictor", ["a", "b"])
    assert choices.keywords() == {"outcome": "y", "event": ["1"], "predictors": ["a", "b", "c"]}
    choices = choices.with_role("a", "outcome", []).with_role("b", "exclude", [])
    assert choices.keywords() == {"outcome": "a", "predictors": ["c"], "exclude": ["b"]}


def test_what_is_said_of_a_column_stays_with_it_whatever_its_name():
    columns = ["a", "a=b"]
    choices = FRESH.saying("label", "a=b", ["one"], columns).saying("label", "a", ["two"], columns)
    assert [choices.said_of("label", it, columns) for it in columns] == [["two"], ["one"]]
    assert choices.saying("label", "a", [""], columns).words("label") == ["a=b=one"]


def test_the_coding_of_a_column_rests_while_it_is_out_of_the_model():
    columns = ["y", "age", "stage", "bmi"]
    coded = FRESH.setting("unit", ["age=10", "bmi=5"]).setting("cut", ["y=2"]).setting("categorical", ["stage"])
    assert coded.in_force(columns) == coded
    assert coded.setting("exclude", ["age"]).in_force(columns).words("unit") == ["bmi=5"]
    listed = coded.setting("predictors", ["STAGE"]).setting("add", ["log(bmi)"]).in_force(columns)
    assert [listed.words(it) for it in ("unit", "cut", "categorical")] == [["bmi=5"], ["y=2"], ["stage"]]


def test_a_column_that_is_named_without_its_unit_keeps_its_coding():
    chosen = FRESH.setting("predictors", ["weight"]).setting("unit", ["weight (kg)=10"])
    assert chosen.in_force(["y", "weight (kg)"]) == chosen
