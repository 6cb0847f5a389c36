"""The options are real keywords."""

import inspect
import pydoc

import pytest

import logit_report as lr
from logit_report.spec.options import DECLARED
from tests.support import CLEAN


@pytest.mark.parametrize("name", ["analyze", "plan"])
def test_help_and_tab_completion_see_every_option(name):
    function = getattr(lr, name)
    assert name in dir(lr)
    assert list(inspect.signature(function).parameters) == ["data", *DECLARED]
    assert "outcome: the column to explain" in pydoc.render_doc(function)


def test_a_misspelt_keyword_is_refused_with_the_right_one():
    with pytest.raises(lr.OptionError, match="“outcome”"):
        lr.analyze(CLEAN, outcom="died")
