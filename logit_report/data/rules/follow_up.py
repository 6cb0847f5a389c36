"""Follow-up time. The outcome cuts it short, so adjusting for it erases the effect of whatever delays the outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.tally import Tally
from ...i18n.messages import Message
from ...i18n.strings import fold, words
from ...results.findings import Finding
from .. import vocabulary as known
from ..roles import Decision, LeaveOut, Roles
from ..table import ColumnSummary
from ..vocabulary import Vocabulary
from .given import Given, tallies

# The lists are model-written.
_TIME = Vocabulary(
    "time times t days day weeks week months month mos years yrs duration period stop exit",
    "期間 日数 月数 年数 週数 時間 日 月 年 週 ヶ月",
)
_FOLLOWED = Vocabulary(
    "survival surv os pfs dfs rfs efs css mfs ttp tte fu fup follow followup followed observed obs observation "
    "futime survtime survt lenfol pyears pyrs personyears persontime censoring overall free up",
    "生存 観察 追跡 フォロー 無再発 無増悪 無病",
)
_FILLERS = Vocabulary("in of to until the total last length len")
_ENDPOINT = Vocabulary(
    "status stat fustat event cens censor censored delta death dead died deceased mortality alive survived survival "
    "surv relapse recur recurrence progression failure fail failed os pfs dfs rfs outcome",
    "死亡 生死 生存 転帰 再発 イベント 打ち切り 発症 増悪",
)


def follow_up_time(given: Given, roles: Roles) -> Iterator[Decision]:
    if roles.outcome.grouped or len(roles.predictors) < 2:
        return
    times = [it for it in given.summaries(roles.optional) if it.numeric and it.span.low >= 0 and it.distinct > 5]
    times = [it for it in times if _has_time_word(it.name) or _says_follow_up(it.name, roles.outcome.column.name)]
    by_value = given.table.frames.sum(tallies, times, roles.outcome, roles.weights) if times else {}
    for summary in times:
        if _is_follow_up(given, roles.outcome.column, summary, by_value[summary.name]):
            yield LeaveOut(summary.name, Message("role.follow_up"))
            message = Message("finding.follow_up", column=summary.name)
            yield Finding("leak", (summary.name,), message, Message("remedy.keep", column=summary.name))


def _is_follow_up(given: Given, outcome: ColumnSummary, time: ColumnSummary, tally: Tally) -> bool:
    if _says_follow_up(time.name, outcome.name) or _ends_together(tally):
        return True
    # Visits are planned, and so fall on a few values that many rows share. A time of day is no length of time.
    if time.distinct <= min(12, time.rows / 10) or words(time.name)[:2] in (["day", "of"], ["time", "of"]):
        return False
    endpoint = _ENDPOINT.within(outcome.name) or known.death_among(outcome.levels) is not None
    events_come_early = tally.auc() < (0.4 if endpoint else 0.25)
    if re.fullmatch(r"[a-z]{0,3}times?\d?|t\d?", "".join(words(time.name))):
        return endpoint or (events_come_early and not _has_time_word(outcome.name))
    columns = list(given.table.columns)
    side_by_side = abs(columns.index(time.name) - columns.index(outcome.name)) == 1
    if all(word in _TIME or word in _FILLERS for word in words(time.name)):
        return endpoint and (side_by_side or events_come_early)
    return endpoint and side_by_side and events_come_early and not known.MEASURE.within(time.name)


def _has_time_word(name: str) -> bool:
    return _TIME.within(name) or any(re.search(r"time|^t$|days$", word) for word in words(name))


def _says_follow_up(name: str, outcome: str) -> bool:
    """`futime`, `OS months` and `days to relapse` do; `follow-up visits` and `time since diagnosis` do not."""
    parts = [re.sub(r"(?<=.)(time|days|months)$", r" \1", word) for word in words(name) if not word.isdigit()]
    parts = " ".join(parts).split()
    if not name.isascii():
        timed = any(word in name for word in ("期間", "日数", "月数", "年数", "週数", "時間"))
        return timed and (_FOLLOWED.within(name) or (_ENDPOINT.within(name) and "まで" in name))
    rest = [word for word in parts if word not in _TIME and word not in _FILLERS]
    if not rest or not all(word in _FOLLOWED or word in _ENDPOINT or word in words(outcome) for word in rest):
        return False
    return len(rest) < len(parts) or fold("".join(rest)) in ("followup", "survt", "lenfol", "pyears", "pyrs", "tte")


def _ends_together(tally: Tally) -> bool:
    """Most of those without the event stop at the last time, when the study closed, and few of those with it do."""
    return bool(tally.others[-1] > tally.others.sum() / 2 and tally.events[-1] < tally.events.sum() / 10)
