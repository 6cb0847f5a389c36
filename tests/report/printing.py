"""A report that is hard to print, and what its pages must be like in any browser."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
from pypdf import PdfReader

import logit_report as lr
from logit_report.report.writers import html
from tests.report.documents import build


@cache
def crossed():
    """A 4 × 4 interaction, whose main table runs over a page."""
    random = np.random.default_rng(6)
    frame = pd.DataFrame({"age": random.integers(30, 80, 1600)})
    frame["treatment"] = random.choice(["aspirin", "heparin", "placebo", "warfarin"], 1600)
    frame["stage"] = random.choice(["first", "second", "third", "fourth"], 1600)
    frame["y"] = (random.logistic(size=1600) + (frame.age - 55) / 20 > 0).astype(int)
    return html.render(build(lr.analyze(frame, formula="y ~ age + treatment * stage", folds=0).results))


def assert_prints_well(pdf):
    pages = [re.sub(r"\s+", "", page.extract_text()) for page in PdfReader(io.BytesIO(pdf)).pages]
    text = "".join(pages)
    assert "Randomseed" in text, "the folds are open"
    assert not re.findall(r"begin\{aligned|LaTeX|Enteronecase|Copy", text)
    assert min(map(len, pages[:-1])) > 300, "no page is nearly empty"
    # A row's name wraps, so a row that was split would leave the name's start on one page and its end on the next.
    of_table = [page for page in pages if re.search(r"vs\w+,where", page) and "AdjustedOR" in page]
    assert len(of_table) > 1, "the table runs on, under its headings"
    whole = r"vs[a-z]+,where(?:stage|treatment)=(?:first|second|third|fourth|aspirin|heparin|placebo|warfarin)\d"
    assert sum(len(re.findall(whole, page)) for page in of_table) == 24
    (bars,) = (page for page in pages if "Standardisedcoefficients:" in page)
    assert bars.count("Standardisedcoefficient") > 1, "the chart has its axis and its caption on one page"
