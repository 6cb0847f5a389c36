"""The options are real keywords."""

import inspect
import pydoc

import pytest

import logit_report as lr
from logit_report.spec.options import DECLARED
from tests.support import CLEAN, EXAMPLES


@pytest.mark.parametrize("name", ["analyze", "plan"])
def test_help_and_tab_completion_see_every_option(name):
    function = getattr(lr, name)
    assert name in dir(lr)
    assert list(inspect.signature(function).parameters) == ["data", *DECLARED]
    assert inspect.signature(function).parameters["folds"].annotation == int | None
    assert "outcome: the column to explain" in pydoc.render_doc(function)


def test_a_misspelt_keyword_is_refused_with_the_right_one():
    with pytest.raises(lr.OptionError, match="“outcome”"):
        lr.analyze(CLEAN, outcom="died")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "firth", "robust": True}, 'method="firth" and robust=True cannot be used together'),
        ({"test_size": 3}, "test_size= must lie between 0 and 1, such as 0.3, and is 3"),
        ({"exclude": "--link"}, "exclude=: there is no column “--link”"),
        ({"auxiliary": "age"}, 'only with impute="multiple"'),
    ],
)
def test_refusals_speak_in_keywords(options, words):
    with pytest.raises(lr.OptionError) as refused:
        lr.analyze(CLEAN, **options)
    assert words in str(refused.value) and "--" in refused.value.message.text()


def test_a_question_lists_keywords_to_paste():
    with pytest.raises(lr.QuestionError, match='\n  outcome="low"'):
        lr.analyze(EXAMPLES / "birthwt.csv")
