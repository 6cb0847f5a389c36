"""The numbers in the methods paragraph."""

import pandas as pd
import pytest

from tests.report.documents import build, summary
from tests.support import fit

# Nobody on diet c died, so under a probit link its coefficient is infinite, and is not listed.
TANKS = pd.DataFrame({"diet": list("aaabbbccc"), "x": [1, 2, 3] * 3, "dead": [2, 5, 9, 4, 8, 12, 0, 0, 0], "total": 20})


@pytest.mark.parametrize(
    ("weights", "told"), [({}, "180 observations in 9 groups"), ({"weights": "times"}, "360 observations in 18 groups")]
)
def test_groups_with_an_infinite_coefficient_are_counted(weights, told):
    analysis = fit(TANKS.assign(times=2), formula="dead ~ diet + x", trials="total", link="probit", **weights)
    (methods,) = (it.text for it in build(analysis.results).blocks() if getattr(it, "role", "") == "quotation")
    assert told in methods
    assert f"in {told.split()[3]} groups" in "".join(summary(analysis.results))
