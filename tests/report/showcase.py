"""A layout with no fit behind it, which holds every kind of block and chart."""

import math
from dataclasses import dataclass

from logit_report.i18n import precision
from logit_report.report import assembly, cells
from logit_report.report.axes import PlottedEstimate, category_axis, linear_axis, ratio_axis, share_axis
from logit_report.report.blocks import Figure, KeyFigure, KeyFigures, Paragraph, Section
from logit_report.report.layout import Layout, SectionSpec
from logit_report.report.plots import Flow, Histogram, Plot, ReferenceLine, Series, Stage, over_categories
from logit_report.report.presentation import Presentation
from logit_report.report.tables import Column, Row
from logit_report.report.translator import Translator
from logit_report.results.fit import Estimate


@dataclass(frozen=True)
class Trial:
    subgroups: tuple = (("Women", 12, 140, 30, 150, 0.38, 0.18, 0.76), ("Men", 41, 210, 44, 200, 0.86, 0.53, 1.39))
    follow_up: float | None = None


def subgroups(trial, say):
    columns = (
        Column("subgroup", "Subgroup"),
        Column("treated", "Treated", spanner="Events/N (%)"),
        Column("control", "Control", spanner="Events/N (%)"),
        Column("or", "OR (95% CI)"),
        Column("p", "Interaction p"),
    )
    lines = [Row(("Sex", None, None, None, cells.p_value(say, 0.0612)), "group")]
    for name, a, n, b, m, value, low, high in trial.subgroups:
        ratio = cells.estimate(Estimate(value, low=low, high=high), precision.RATIO)
        lines.append(Row((name, cells.count_of(a, n), cells.count_of(b, m), ratio, None), "member"))
    table = cells.tabulate(say, "subgroups", "Subgroups", columns, lines, ["Made-up numbers."])
    table = cells.with_forest(say, table, "forest", "or", "OR", is_ratio=True, beside=("treated", "control", "p"))
    return Section("By subgroup", (table,))


def flow(trial, say):
    stages = (
        Stage("1,309 read", ("266 with missing values", "12 aged under 18 years at the first visit")),
        Stage("1,031 eligible"),
        Stage("700 analysed, of whom 127 had the event"),
    )
    return Section(
        "Flow", (Figure("flow", "Flow of participants.", (Flow("Flow", stages, ("350 treated", "350 controls")),)),)
    )


def curves(trial, say):
    grid = [step / 20 for step in range(21)]
    ratios = [(20 + 60 * t, math.exp(4 * (t - 0.5) ** 2), math.exp(abs(t - 0.5))) for t in grid]
    curve = Series(line=tuple((x, y) for x, y, _ in ratios), band=tuple((x, y / w, y * w) for x, y, w in ratios))
    y_axis = ratio_axis("Odds ratio", [PlottedEstimate(y, y / w, y * w) for _, y, w in ratios])
    people = Histogram(tuple(range(20, 81, 10)), (3, 9, 20, 31, 12, 4), "Events", (30, 40, 35, 20, 9, 0), "No events")
    references = (ReferenceLine("x", 50),)
    spline = Plot("Curve", linear_axis("Age", (20, 80)), y_axis, (curve,), "wide", references, people)
    arms = {
        "Treated": [PlottedEstimate(0.2, 0.1, 0.3), PlottedEstimate(0.3, 0.2, 0.45), None],
        "Control": [PlottedEstimate(0.25, 0.15, 0.4), PlottedEstimate(0.5, 0.4, 0.6), PlottedEstimate(0.7, 0.5, 0.85)],
    }
    stages = category_axis("Stage", ["Early", "Locally advanced", "Spread"])
    benefits = (
        Series("Model", line=tuple((t, 0.3 - 0.3 * t) for t in grid)),
        Series("Treat all", 1, ((0, 0.3), (1, -0.7))),
    )
    dots = Series(dots=tuple((t, PlottedEstimate((t + 0.1 * math.sin(40 * t)) % 1)) for t in grid))
    small = (
        Plot("Interaction", stages, share_axis("Risk", [0.85]), over_categories(arms), "square", name="interaction"),
        Plot(
            "Decision",
            share_axis("Threshold"),
            linear_axis("Net benefit", (0, 0.3), 0),
            benefits,
            "square",
            name="decision",
        ),
        Plot("Dots", share_axis("Original"), share_axis("Resampled"), (dots,), "square"),
    )
    return Section("Curves", (Figure("spline", "A curve.", (spline,)), Figure("small", "Three plots.", small)))


def opening(trial, say):
    yield KeyFigures(
        (KeyFigure("Risk, treated", "15%", "53 of 350"), KeyFigure("Risk ratio", "0.72", "95% CI 0.52 to 0.99"))
    )
    places = say.places.table("subgroups"), say.places.figure("spline"), say.places.section("follow_up")
    yield Paragraph("See: " + "|".join(places))


LAYOUT = Layout(
    translator=lambda trial, shown: Translator(shown.lang, decimals=shown.decimals),
    title=lambda trial, say: "A trial",
    subtitle=lambda trial, say: "Made up",
    opening=opening,
    summary=lambda trial, say: ["A trial"],
    sections=(
        SectionSpec("flow", flow),
        SectionSpec("subgroups", subgroups),
        SectionSpec("follow_up", lambda trial, say: trial.follow_up and Section("Follow-up", ())),
        SectionSpec("curves", curves),
    ),
    appendix=(SectionSpec("notes", lambda trial, say: Section("Notes", (Paragraph("None."),))),),
)


def showcase(trial=None, **settings):
    return assembly.build(trial or Trial(), LAYOUT, Presentation(**settings))
