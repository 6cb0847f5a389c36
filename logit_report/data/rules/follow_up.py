"""Follow-up time. The outcome cuts it short, so adjusting for it erases the effect of whatever delays the outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.errors import QuestionError
from ...core.tally import Tally
from ...i18n.messages import Message
from ...i18n.strings import fold, words
from ...results.findings import Finding
from .. import vocabulary as known
from ..preparation.words import death_among
from ..roles import Decision, LeaveOut, Roles
from ..table import ColumnSummary
from ..vocabulary import Vocabulary
from .given import Given, tallies

# The lists are model-written.
_TIME = Vocabulary(
    "time times t days day weeks week months month mos years yrs duration dur period stop exit tstop",
    "期間 日数 月数 年数 週数 時間 日 月 年 週 ヶ月",
)
_FOLLOWED = Vocabulary(
    "survival surv os pfs dfs rfs efs css mfs ttp tte fu fup follow followup followed observed obs observation "
    "futime survtime survt lenfol pyears pyrs personyears persontime "
    "censoring overall free up study risk contact person",
    "生存 観察 追跡 フォロー 無再発 無増悪 無病 予後",
)
# With no word for time, these still name one.
_SPANS = Vocabulary(
    "followup survt lenfol pyears pyrs tte os pfs dfs rfs efs mfs ttp lastcontact fu fup py surv survival",
    "フォローアップ フォロー 追跡",
)
# Prothrombin, operating, bypass, reaction and other times that are measured.
_MEASURED = Vocabulary("pro pt op or cpb rt run lap bed air")
# A time under such a name was over before follow-up began.
_BEFOREHAND = Vocabulary("pre preop preoperative prior previous past", "術前 入院前 過去 前回 罹病 罹患期間 病悩")
_EXIT = Vocabulary("exit end stop out last final death died censoring censored fu followup follow")
_AT_EXIT = Vocabulary("age up contact visit seen study")
_AGE_AT_EXIT = re.compile(r"(死亡|打ち?切り?|最終(観察|確認|生存|追跡|フォロー).*|(観察|追跡)終了)(時点?)?の?年齢")
_GESTATION = {"week", "weeks", "週", "週数"}
_FILLERS = Vocabulary("in of to at on until the total last length len")
_ELAPSED = Vocabulary("elapsedtime elapseddays", "経過期間 経過日数 経過月数 経過年数")
_SURVIVING = Vocabulary("alive survived survival surv cens censor censored", "生存 打ち切り")
_ENDPOINT = Vocabulary(
    "status stat fustat event cens censor censored delta death dead died deceased mortality alive survived survival "
    "surv relapse recur recurrence progression failure fail failed os pfs dfs rfs outcome",
    "死亡 生死 生存 転帰 再発 イベント 打ち切り 発症 増悪",
)


def follow_up_time(given: Given, roles: Roles) -> Iterator[Decision]:
    if roles.outcome.grouped:
        return
    outcome = roles.outcome.column
    times = [it for it in possible_times(given, roles) if _could_name_follow_up(it.name, outcome.name)]
    by_value = given.table.frames.sum(tallies, times, roles.outcome, roles.weights) if times else {}
    found = [it.name for it in times if _is_follow_up(given, roles, it, by_value[it.name])]
    if found and len(found) == len(roles.predictors):
        raise QuestionError(Message("ask.follow_up", columns=found), [{"as_is": found}])
    if unsure := [it.name for it in times if it.name not in found and _may_be_follow_up(it, by_value[it.name])]:
        raise QuestionError(Message("ask.maybe_follow_up", columns=unsure), [{"exclude": unsure}, {"as_is": unsure}])
    for name in found:
        yield LeaveOut(name, Message("role.follow_up"))
        yield Finding("leak", (name,), Message("finding.follow_up", column=name), Message("remedy.keep", column=name))


def possible_times(given: Given, roles: Roles) -> list[ColumnSummary]:
    """The predictors, not asked for, whose values could be times that ran until the outcome."""
    amounts = [it for it in given.summaries(roles.optional) if it.numeric and it.span.low >= 0 and it.distinct > 2]
    return [it for it in amounts if not _BEFOREHAND.within(it.name)]


def _could_name_follow_up(name: str, outcome: str) -> bool:
    named_after = len(outcome) >= 3 and fold(outcome) in fold(name)
    return named_after or _has_time_word(name) or _says_follow_up(name, outcome) or _says_exit(name)


def _is_follow_up(given: Given, roles: Roles, time: ColumnSummary, tally: Tally) -> bool:
    outcome, varied = roles.outcome.column, time.distinct > 5
    endpoint = _ENDPOINT.within(outcome.name) or death_among(outcome.levels) is not None
    if varied and (_says_follow_up(time.name, outcome.name) or (endpoint and _says_exit(time.name))):
        return True
    columns, auc = list(given.table.columns), tally.auc()
    side_by_side = abs(columns.index(time.name) - columns.index(outcome.name)) == 1
    if not _has_time_word(time.name):
        # `edrel` beside `rel`: the name says only whose it is, so the values must show that it is a time.
        return side_by_side and auc < 0.25 and time.span.high > 50 * time.span.low and time.distinct > 50
    if varied and _ends_together(tally):
        return True
    if words(time.name)[:2] in (["day", "of"], ["time", "of"]):
        return False
    # Follow-up in whole years looks planned too. But deaths then come early, and in an experiment they come late.
    shortened = endpoint and auc < 0.4 and roles.cluster is None and not _SURVIVING.within(outcome.name)
    if _looks_planned(time, tally) and not (shortened and roles.outcome.events[0] not in _SURVIVING):
        return False
    events_come_early = auc < (0.4 if endpoint else 0.25)
    if bare := re.fullmatch(r"([a-z]{0,3})times?\d?|t\d?|tstop", "".join(words(time.name))):
        prefix = bare[1] or ""
        if prefix in _MEASURED or (len(prefix) > 1 and auc > 0.6):
            return False
        early = events_come_early or (side_by_side and not prefix and auc < 0.4)
        return endpoint or (early and not _has_time_word(outcome.name))
    if time.name in _ELAPSED:
        return endpoint
    if all(word in _TIME or word in _FILLERS for word in words(time.name)):
        return endpoint and (side_by_side or events_come_early)
    return endpoint and side_by_side and events_come_early and not known.MEASURE.within(time.name)


def _may_be_follow_up(time: ColumnSummary, tally: Tally) -> bool:
    """A bare `days` on which events come early, beside an outcome of any name: `fracture`, or `low_income`."""
    parts = words(time.name)
    bare = all(word in _TIME or word in _FILLERS for word in parts) and not set(parts) & _GESTATION
    return bare and not _looks_planned(time, tally) and tally.events.sum() >= 20 and tally.auc() < 0.38


def _looks_planned(time: ColumnSummary, tally: Tally) -> bool:
    """Visits fall on a few values that many rows share, or begin at 0, where hardly anyone's follow-up ends."""
    from_baseline = time.span.low == 0 and tally.others[0] > tally.others.sum() / 20
    return bool(time.distinct <= max(5, min(12, time.rows / 10)) or from_baseline)


def _has_time_word(name: str) -> bool:
    return _TIME.within(name) or any(re.search(r"time|^t$|days$", word) for word in words(name))


def _says_follow_up(name: str, outcome: str) -> bool:
    """`futime`, `OS months` and `days to relapse` do; `follow-up visits` and `time since diagnosis` do not."""
    parts = [re.sub(r"^(time|days|months)|(time|days|months)$", r" \g<0> ", it) for it in words(name)]
    parts = [word for word in " ".join(parts).split() if not word.isdigit()]
    rest = [word for word in parts if word not in _TIME and word not in _FILLERS]
    if not "".join(rest).isascii():
        timed = re.search(r"期間|[日月年週]数|時間|^(観察|追跡|生存)[月年週]$|\([かヶカ]?[日月年週]\)", fold(name))
        # Only what the time runs up to counts: 発症までの日数 is follow-up, and 発症から来院までの時間 is not.
        end = re.search(r"(?:.*から)?(.+)まで", name)
        until_outcome = end and (_ENDPOINT.within(end[1]) or end[1] in outcome)
        return name in _SPANS or bool(timed and (_FOLLOWED.within(name) or until_outcome))
    if (joined := "".join(rest)) in _SPANS:
        # By itself, `os` is as often an operating system.
        return len(joined) > 3 or len(rest) < len(parts) or _ENDPOINT.within(outcome)
    # `study time` is as often a pupil's, and `contact time` a chemical's.
    if rest in (["study"], ["contact"], ["risk"]) and not set(parts) & {"in", "on", "at", "last"}:
        return False
    stems = {word[:6] for word in words(outcome)}
    own = all(word in _FOLLOWED or word in _ENDPOINT or word[:6] in stems for word in rest)
    return own and 0 < len(rest) < len(parts)


def _says_exit(name: str) -> bool:
    """The age or time at which follow-up ended: `exit`, `age at last contact`, `死亡時年齢`."""
    parts = words(known.without_brackets(name))
    if not all(any(word in it for it in (_EXIT, _AT_EXIT, _TIME, _FILLERS)) for word in parts):
        return bool(_AGE_AT_EXIT.match(fold(name)))
    return "exit" in parts or ("age" in parts and any(word in _EXIT for word in parts))


def _ends_together(tally: Tally) -> bool:
    """Most of those without the event stop at the last time, when the study closed, and few of those with it do."""
    return bool(tally.others[-1] > tally.others.sum() / 2 and tally.events[-1] < tally.events.sum() / 10)
