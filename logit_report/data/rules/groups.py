"""Identifiers and numbered groups. Their values are labels: a category, the clusters, or of no use; never amounts."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

import numpy as np

from ...core.errors import QuestionError
from ...core.parts import Floats
from ...core.tally import Tally
from ...i18n.messages import Message
from ...results.findings import Finding, choice
from .. import vocabulary as known
from ..identifiers import constant_within, describes_groups, repetition
from ..roles import Assign, Decision, DesignRole, LeaveOut, Roles, TakeAsCategory
from ..table import ColumnSummary, Frame, as_words
from .given import Given, tallies
from .unusable import has_too_many_levels, names_compared_groups

_REPEATING_SHARE = 0.1
# Groups are few up to the first of these; and up to the second, if each brings ten of the rarer outcome.
_FEW, _AT_MOST = 10, 20
_FIRST_NUMBERS = (1, 101, 1001)
_ERRATIC_Z, _ERRATIC_SHARE = 4.5, 0.75


def groups(given: Given, roles: Roles) -> Iterator[Decision]:
    free = given.summaries(roles.free)
    identifiers = [
        it.name for it in free if it.name in roles.withheld or _is_identifier(it) or _is_serial(given, roles, it)
    ]
    labels = [it for it in free if it.name in identifiers or _is_group(given, roles, it)]
    others = [it for it in given.summaries(roles.predictors) if it not in labels and (it.numeric or it.levels)]
    if roles.cluster is None and roles.strata is None:
        unnamed = [it for it in free if it not in labels and _is_unnamed_group(given, roles, it, others, labels)]
        labels, others = [*labels, *unnamed], [it for it in others if it not in unnamed]
    clusters, categories = list[ColumnSummary](), list[ColumnSummary]()
    for summary in labels:
        name, person = summary.name, summary.name in roles.withheld
        reason = Message("role.people") if person else Message("role.identifier")
        if not person and names_compared_groups(roles, summary):
            yield from _as_category(roles, summary)
        elif repetition(given.table, summary).share < _REPEATING_SHARE:
            yield LeaveOut(name, reason)
        elif alike := next((it for it in (*categories, *clusters) if _group_alike(given, it, summary)), None):
            yield LeaveOut(name, Message("role.same_groups", other=alike.name))
        elif not person and _can_be_category(given, roles, summary, others):
            categories.append(summary)
            yield from _as_category(roles, summary)
        elif summary.distinct > 2:
            clusters.append(summary)
        else:
            yield LeaveOut(name, reason)
    yield from _clustered(given, roles, clusters or _many_labels(given, roles, [it for it in free if it not in labels]))
    # A group that the user names as a predictor is a category, however many they are.
    for summary in given.summaries(name for name in given.names.plain_predictors if name not in given.names.amounts):
        meant = summary.name in (*given.names.as_is, *given.names.categorical)
        if not meant and summary.levels and _is_named_group(summary) and not _could_be_amount(summary):
            yield from _as_category(roles, summary)


def _is_identifier(summary: ColumnSummary) -> bool:
    # With few values, `child` and `cow` are as likely to count them.
    if summary.name in known.CREATURES and summary.distinct > _AT_MOST and (summary.whole or not summary.numeric):
        return not summary.numeric or (summary.span.low >= 1 and _is_even(summary))
    counts_members = summary.name in known.HOUSEHOLD and summary.distinct < _AT_MOST
    return known.names_identifier(summary.name) and not counts_members and summary.distinct > 2


def _is_even(summary: ColumnSummary) -> bool:
    """Whether no value is far commoner than the usual one, as the middle values of a measure are."""
    counts = [summary.count(level) for level in summary.levels]
    return bool(counts) and max(counts) <= 2.5 * median(counts)


def _is_serial(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    """Row numbers from which some rows have been deleted."""
    rows, span = summary.rows, summary.span
    if roles.outcome.grouped or roles.predictors == (summary.name,):
        return False
    if not summary.whole or rows < 30 or summary.distinct < rows or _is_named_amount(summary):
        return False
    return 0 <= span.low <= 10 and rows - 1 <= span.high - span.low <= 1.5 * rows and _counts_up(given, summary)


def _is_named_amount(summary: ColumnSummary) -> bool:
    return any(it.within(summary.name) for it in (known.AMOUNT, known.MEASURE, known.STEP))


def _is_unnamed_group(
    given: Given, roles: Roles, summary: ColumnSummary, predictors: list[ColumnSummary], labels: list[ColumnSummary]
) -> bool:
    """Under any name, in any order: many numbers with few gaps, each with a predictor or an event rate of its own."""
    if not summary.whole or not _AT_MOST < summary.distinct <= summary.rows / 1.5 or _is_named_amount(summary):
        return False
    if summary.span.high - summary.span.low >= 2 * summary.distinct:
        return False
    described = describes_groups(given.table, summary, [it for it in predictors if it is not summary])
    if not (described or _has_erratic_rates(given, roles, summary)):
        return False
    # A measure that each known subject has once is that subject's, and no group.
    subjects = [it for it in labels if repetition(given.table, it).share >= _REPEATING_SHARE]
    return not any(constant_within(given.table, it, [summary]) for it in subjects)


def _has_erratic_rates(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    """Whether neighbouring numbers differ in their event rates beyond chance, and about as much as distant ones do.

    An amount's neighbours are alike, whatever the shape of its effect. Each pair's chi-square has mean 1 by chance, and
    the mean of m overlapping pairs has a variance of at most 3/m.
    """
    # A measurement can be erratic too, where people round it, but then some of its values are far commoner than others.
    if roles.counted or summary.span.low not in _FIRST_NUMBERS or not _is_even(summary):
        return False
    tally = given.table.frames.sum(tallies, [summary], roles.outcome, None)[summary.name]
    near, far = _chi_squares(tally, 1), _chi_squares(tally, len(tally.values) // 3)
    if min(len(near), len(far)) < _FEW:
        return False
    return bool(near.mean() > max(1 + _ERRATIC_Z * np.sqrt(3 / len(near)), _ERRATIC_SHARE * far.mean()))


def _chi_squares(tally: Tally, apart: int) -> Floats:
    """The N − 1 chi-square of each two values that lie so far apart, and have both outcomes between them."""
    events, trials = (np.array([it[: len(it) - apart], it[apart:]]) for it in (tally.events, tally.trials))
    total, with_event = trials.sum(axis=0), events.sum(axis=0)
    margins = trials.prod(axis=0) * with_event * (total - with_event)
    crossed = (total - 1) * (events[0] * trials[1] - events[1] * trials[0]) ** 2
    return np.asarray(crossed[margins > 0] / margins[margins > 0])


def _many_labels(given: Given, roles: Roles, columns: list[ColumnSummary]) -> list[ColumnSummary]:
    """Countries, plots or blocks of rows that are too many to be a category: the one that holds any others."""
    if roles.cluster or roles.strata or roles.survey_weights:
        return []
    texts = [it for it in columns if it.rule.kind == "text" and not it.rule.problem]
    # A cluster that is missing would cost its row.
    many = [it for it in texts if not it.missing and has_too_many_levels(given, roles, it)]
    many = [it for it in many if known.names_group(it.name, numbered=True) or _comes_in_blocks(given, it)]
    return _outermost(given, [it for it in many if repetition(given.table, it).average >= 1.5])[:1]


def _comes_in_blocks(given: Given, summary: ColumnSummary) -> bool:
    """Whether rows that share a text are next to each other, as a subject's are."""
    runs = given.table.frames.collect(_runs, summary.name)
    return bool(summary.levels) and sum(runs) < summary.distinct + len(runs)


def _runs(frame: Frame, name: str) -> int:
    return int(np.count_nonzero(np.diff(as_words(frame.columns[name]).codes))) + 1


def _numbers_members(summary: ColumnSummary, group: ColumnSummary) -> bool:
    """Pupils numbered afresh in each school: nearly every school has a first pupil, and only the largest a last."""
    if summary is group or not summary.whole or not summary.levels or summary.span.low != 1:
        return False
    counts = [summary.count(level) for level in summary.levels]
    return 0.8 * group.distinct <= counts[0] <= max(counts) <= group.distinct and counts[-1] <= counts[0] / 5


def _outermost(given: Given, groups: list[ColumnSummary]) -> list[ColumnSummary]:
    return [it for it in groups if all(other is it or constant_within(given.table, other, [it]) for other in groups)]


def _is_named_group(summary: ColumnSummary) -> bool:
    if summary.distinct <= 2 or summary.rule.problem:
        return False
    if summary.numeric:
        return summary.whole and summary.span.low >= 0 and known.names_group(summary.name, numbered=True)
    return known.names_group(summary.name, numbered=False)


def _could_be_amount(summary: ColumnSummary) -> bool:
    """Years of school, or the size of a litter: small numbers, of which some are far commoner than the rest."""
    if not summary.numeric or summary.name not in known.GROUP_OR_AMOUNT or summary.span.high > 25:
        return False
    return not _is_even(summary) or (summary.name in known.HOUSEHOLD and summary.distinct < _AT_MOST)


def _is_group(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    name = summary.name
    if not _is_named_group(summary):
        return _is_laid_out_as_groups(given, roles, summary)
    if not _could_be_amount(summary) or _counts_up(given, summary) or _has_own_predictor(given, roles, summary):
        return True
    # Groups are numbered from 1, and their sizes have no reason to peak at a usual length of schooling.
    schooling = summary.span.low != 1 and 8 <= float(max(summary.levels, key=summary.count)) <= 16
    if name in roles.predictors and name not in known.HOUSEHOLD and not schooling:
        question = Message("ask.group_or_amount", column=name, low=summary.span.low, high=summary.span.high)
        raise QuestionError(question, [{"numeric": [name]}, {"categorical": [name]}, {"cluster": [name]}])
    return False


def _is_laid_out_as_groups(given: Given, roles: Roles, summary: ColumnSummary) -> bool:
    """Under any name: many blocks of rows numbered in turn from 1, or fewer with a predictor assigned to each."""
    if not summary.whole or summary.distinct < 8 or summary.span.low not in _FIRST_NUMBERS:
        return False
    values = summary.span.high - summary.span.low + 1
    if (summary.levels and summary.distinct < 0.9 * values) or values > summary.rows / 1.5:
        return False
    if _is_named_amount(summary):
        return False
    return _counts_up(given, summary) and (values > _AT_MOST or _has_own_predictor(given, roles, summary))


def _counts_up(given: Given, summary: ColumnSummary) -> bool:
    return not given.table.frames.sum(_steps_back, summary.name)


def _steps_back(frame: Frame, name: str) -> int:
    return int(np.count_nonzero(np.diff(frame.numbers(name)) < 0))


def _has_own_predictor(given: Given, roles: Roles, group: ColumnSummary) -> bool:
    others = [it for it in given.summaries(roles.predictors) if it is not group and it.distinct < group.distinct]
    return bool(constant_within(given.table, group, others))


def _group_alike(given: Given, first: ColumnSummary, second: ColumnSummary) -> bool:
    return bool(constant_within(given.table, first, [second]) and constant_within(given.table, second, [first]))


def _can_be_category(given: Given, roles: Roles, group: ColumnSummary, predictors: list[ColumnSummary]) -> bool:
    """A coefficient for each group would absorb any predictor that is the same throughout a group."""
    if group.distinct > _AT_MOST or group.distinct > max(_FEW, given.rarer_count(roles) / 10):
        return False
    return not constant_within(given.table, group, predictors)


def _as_category(roles: Roles, summary: ColumnSummary) -> Iterator[Decision]:
    if summary.numeric and summary.name in roles.predictors:
        yield TakeAsCategory(summary.name)


def categories_kept(given: Given, roles: Roles) -> Iterator[Decision]:
    """Tells of the groups taken as categories, once no other rule can leave them out."""
    for summary in given.summaries(name for name in roles.predictors if name in roles.categories):
        yield choice("groups", "--numeric, --cluster", column=summary.name, count=summary.distinct)


def _clustered(given: Given, roles: Roles, candidates: list[ColumnSummary]) -> Iterator[Decision]:
    """Clusters that hold all the other groups whole allow for those too."""
    cluster = roles.cluster
    if candidates and cluster is None:
        wholes = [it for it in candidates if not any(_numbers_members(it, other) for other in candidates)]
        if not (outermost := _outermost(given, wholes)):
            names = [it.name for it in candidates]
            answers = [*({"cluster": [name]} for name in names), {"exclude": names}]
            raise QuestionError(Message("ask.cluster", columns=names), answers)
        cluster, average = outermost[0].name, repetition(given.table, outermost[0]).average
        yield Assign(cluster, DesignRole.CLUSTER)
        yield choice("cluster", "--cluster, --exclude", column=cluster)
        message = Message("finding.clustered", column=cluster, average=average)
        yield Finding("clustered", (cluster,), message, Message("remedy.clustered", column=cluster))
    for name in (it.name for it in candidates if it.name != cluster):
        yield LeaveOut(name, Message("role.people") if name in roles.withheld else Message("role.identifier"))
