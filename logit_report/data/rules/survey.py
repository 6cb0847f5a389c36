"""The columns of a survey's design. Fitted as predictors or as frequencies, or ignored, they give wrong answers."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from ...core.errors import OptionError, QuestionError
from ...core.parts import Floats
from ...i18n.messages import Message
from ...i18n.strings import words
from .. import vocabulary as known
from ..identifiers import constant_within, row_hashes
from ..roles import Decision, LeaveOut, Roles
from ..table import ColumnSummary, Frame
from .given import Given

# Each pattern is matched against a header's words, run together. They are model-written.
_WEIGHT = r"(?:weights?|wts?|wgt|wght)"
_SAMPLING_WEIGHT = re.compile(
    rf"(?:sampl(?:e|ing)|samp|survey|svy|design|per|p|hh|household|raked?|poststrat|llcp|replicate|ipt?w?)"
    rf"{_WEIGHT}\d*|wt(?:mec|int|saf|drd|dr|sa|sb|fa)\d*(?:yr|prp|d|a)?|fin(?:al)?wg?t|wtssall|ipt?w|ipcw|siptw|pspwght"
    rf"|rep{_WEIGHT}\d+|wf(?:stu|sch)r?wt\d*|(?:tot|hou|sen)wgt"
    r"|dweight|anweight|.*(?:抽出|標本|集計|調査|サンプリング)(?:用|の)?(?:ウ[ェエ]イト|重み)|ウ[ェエ]イト(?:バック.*)?|乗率"
)
# These name a body's weight as often.
_ANY_WEIGHT = re.compile(rf".*{_WEIGHT}\d*|{_WEIGHT}.*|p?w|.*(?:ウ[ェエ]イト|重み).*")
_BODY = known.Vocabulary("body birth bwt lwt kg g lb lbs gain loss change")
_UNIT = re.compile(r"(?:sdmv|var|v|p)?psu(?:id|[a-z]|\d+)?|(?:primary)?samplingunit|調査区|抽出単位")
_STRATUM = re.compile(r"sdmvstra|(?:var|v|p)?strat(?:a|um)?(?:id|[a-z])?|ststr|varstr|層|層番号|抽出層")
_FEWEST_ROWS = 100
_LARGE_FREQUENCY = 20


def design_columns(given: Given, roles: Roles) -> Iterator[Decision]:
    """Asks about any that has no role. Once the design is settled, further weights are left out."""
    free = given.summaries(roles.free)
    units, strata = (
        [it for it in free if _is_named(it, name) and it.distinct > 1 and (it.whole or not it.numeric)]
        for name in (_UNIT, _STRATUM)
    )
    # A trial has strata too, so they count only beside a survey's other columns.
    beside_design = bool(units or (roles.cluster and _is_named(given.table.columns[roles.cluster], _UNIT)))
    weights = [it for it in free if _is_sampling_weight(given, it, beside_design, strata)]
    unassigned = {
        "cluster": [] if roles.cluster else units[:1],
        "strata": [] if roles.strata else strata[:1],
    }
    design = {option: [it.name for it in found] for option, found in unassigned.items() if found}
    columns = [name for names in design.values() for name in names]
    if roles.survey_weights:
        if design:
            raise QuestionError(Message("ask.survey_design", columns=columns), [design, {"exclude": columns}])
        yield from (LeaveOut(it.name, Message("role.other_weights")) for it in weights)
        yield from (LeaveOut(it.name, Message("role.other_design")) for it in (*units, *strata))
    elif weights and not roles.weights:
        names = [it.name for it in weights]
        answers = [{"survey_weights": [name], **design} for name in names[:3]]
        ignored = [{"exclude": [*names, *columns]}, {"as_is": [*names, *columns]}]
        raise QuestionError(Message("ask.survey", columns=[*names, *columns]), [*answers, *ignored])
    elif "cluster" in design:
        clustered = {"cluster": design["cluster"]} | ({"exclude": design["strata"]} if "strata" in design else {})
        raise QuestionError(Message("ask.survey_unweighted", columns=columns), [clustered, {"as_is": columns}])


def _is_named(summary: ColumnSummary, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch("".join(words(summary.name))))


def _is_sampling_weight(given: Given, summary: ColumnSummary, beside_units: bool, strata: list[ColumnSummary]) -> bool:
    if not summary.numeric or summary.span.low < 0 or summary.distinct < 2 or (summary.whole and summary.span.high < 2):
        return False
    if _is_named(summary, _SAMPLING_WEIGHT):
        return True
    count = summary.rows - summary.missing
    if count < _FEWEST_ROWS:
        return False
    # Weights are often scaled to sum to the sample size, which no measurement does by chance.
    off_one = abs(summary.measures.total / count - 1)
    if not _is_named(summary, _ANY_WEIGHT) or _BODY.within(summary.name):
        return not summary.whole and summary.span.low > 0 and summary.distinct > 10 and off_one < 1e-6
    if not summary.whole and off_one < 0.02:
        return True
    if beside_units or strata:
        # People do not weigh thousands, nor differ a hundredfold, nor weigh the same throughout a stratum.
        vast = summary.span.high > 100 * summary.span.low or (beside_units and summary.span.high > 1000)
        return vast or any(constant_within(given.table, it, [summary]) for it in strata)
    # A few odd values, each shared by many rows, are the weights of a stratified sample.
    odd = any(len(level.partition(".")[2]) > 1 for level in summary.levels)
    return odd and summary.span.low >= 1 and summary.distinct <= count / 25


def weights_that_are_not_frequencies(given: Given, roles: Roles) -> tuple[Decision, ...]:
    """As frequencies, rounded sampling weights claim a sample as large as the population."""
    if roles.weights is None or roles.weights in given.names.as_is:
        return ()
    summary = given.table.columns[roles.weights]
    if not summary.numeric or not (_is_named(summary, _SAMPLING_WEIGHT) or _weighs_individuals(given, summary)):
        return ()
    if given.names.weights:
        raise OptionError("survey.not_frequencies", column=summary.name)
    answers = [{"survey_weights": [summary.name]}, {"weights": [summary.name], "as_is": [summary.name]}]
    raise QuestionError(Message("ask.declared_survey", column=summary.name), answers)


def _weighs_individuals(given: Given, weights: ColumnSummary) -> bool:
    """A table of large frequencies lists each combination once. Individuals repeat one another, or have an ID."""
    count = weights.rows - weights.missing
    if count < _FEWEST_ROWS or weights.measures.total < _LARGE_FREQUENCY * count:
        return False
    if known.FREQUENCY.within(weights.name) or weights.distinct == 1:
        return False
    others = [it for it in given.table.columns.values() if it is not weights and not given.labels_rows(it)]
    if any(_is_named(it, _UNIT) for it in others):
        return True
    if not _is_named(weights, _ANY_WEIGHT):
        return False
    if any(it.distinct > count / 2 for it in others):
        return True
    return len(np.unique(np.concatenate(given.table.frames.collect(_combinations, others)))) < count / 2


def _combinations(frame: Frame, summaries: list[ColumnSummary]) -> Floats:
    """A number for each different row."""
    hashes = (np.nan_to_num(row_hashes(frame, it)) * np.sqrt(at + 2) for at, it in enumerate(summaries))
    return np.unique(sum(hashes, np.zeros(len(frame.lines))))
