"""Each marker's best cut-off, in its own units."""

from __future__ import annotations

from collections.abc import Iterator

from ...i18n import numbers, precision
from ...results.cutoffs import Cutoff, Cutoffs
from ...results.results import Results
from ..axes import PlottedEstimate, share_axis
from ..blocks import Block, Figure, Paragraph, Section
from ..layout import SectionSpec
from ..plots import Plot, Series
from ..translator import Translator
from .calibration import DIAGONAL
from .thresholds import classification_table


def section(results: Results, say: Translator) -> Section | None:
    if (found := results.find(Cutoffs)) is None:
        return None
    blocks: list[Block] = []
    notes = [say("confusion.weighted") * found.weighted, say("classification.optimistic")]
    for number, marker in enumerate(found.markers, 1):
        caption = say("cutoff.table", rule=_rule(say, marker))
        name = "cutoff" if number == 1 else f"cutoff_{number}"
        blocks.append(Paragraph(say.join(_in_words(say, marker))))
        blocks.append(classification_table(say, marker.classification, name, caption, notes))
    series = [_curve(say, marker, style) for style, marker in enumerate(found.markers)]
    plot = Plot(
        say("cutoff.figure"),
        share_axis(say("plot.roc_x")),
        share_axis(say("plot.roc_y")),
        (DIAGONAL, *series),
        "square",
    )
    return Section(say("cutoff.title"), (*blocks, Figure("cutoff_roc", say("cutoff.figure"), (plot,))))


def lines(results: Results, say: Translator) -> Iterator[str]:
    """For a first screen or a terminal."""
    found = results.find(Cutoffs)
    for marker in found.markers if found else ():
        yield say.join([_best(say, marker), _optimism(say, marker)])


def _rule(say: Translator, marker: Cutoff) -> str:
    value = f"{numbers.amount(marker.value.value, 12)} {marker.variable.unit}".rstrip()
    return f"{say.label(marker.variable.name)} {'≥' if marker.flags_high else '≤'} {value}"


def _best(say: Translator, marker: Cutoff) -> str:
    cut = marker.classification
    return say(
        "cutoff.best", rule=_rule(say, marker), sensitivity=cut.sensitivity.value, specificity=cut.specificity.value
    )


def _optimism(say: Translator, marker: Cutoff) -> str:
    return (
        say("cutoff.corrected", **marker.corrected._asdict()) if marker.corrected else say("classification.optimistic")
    )


def _in_words(say: Translator, marker: Cutoff) -> Iterator[str]:
    yield say("cutoff.auc", name=say.label(marker.variable.name), auc=say.with_limits(marker.auc, precision.SCORE))
    if marker.auc.low is not None and marker.auc.low <= 0.5:
        yield say("cutoff.chance")
    yield _best(say, marker)
    yield _optimism(say, marker)
    if marker.value.low is not None and marker.value.high is not None:
        yield say("cutoff.spread", low=marker.value.low, high=marker.value.high)


def _curve(say: Translator, marker: Cutoff, style: int) -> Series:
    cut = marker.classification
    best = (1 - cut.specificity.value, PlottedEstimate(cut.sensitivity.value))
    return Series(_rule(say, marker), style, marker.roc, dots=(best,))


SECTION = SectionSpec("cutoffs", section)
