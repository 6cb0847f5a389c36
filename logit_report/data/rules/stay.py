"""Length of stay. Death cuts it short and a complication prolongs it, but it is over before any readmission."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.errors import QuestionError
from ...i18n.messages import Message
from ...i18n.strings import fold, words
from ...results.findings import Finding
from .. import vocabulary as known
from ..preparation.words import death_among
from ..roles import Decision, LeaveOut, Roles
from ..vocabulary import Vocabulary
from .follow_up import possible_times
from .given import Given, tallies

# The lists are model-written.
_STAY = Vocabulary("los stay lengthofstay hospitalstay iculos hosplos hlos hospdays icudays ventdays")
_CARE = Vocabulary("hospital hosp hospitalisation hospitalization inpatient icu ward vent ventilator ventilation")
_DURATION = Vocabulary("days hours nights time duration length")
_FILLERS = Vocabulary("in of on total mechanical")
_JAPANESE_STAY = re.compile(r"(在院|入院|在室|滞在|入室|呼吸器装着|呼吸管理)(日数|期間|時間)")
_DEATH = Vocabulary(
    "death dead died deceased mortality mort expire expired alive survived survival", "死亡 生死 生存 転帰"
)
_AFTER_DISCHARGE = re.compile(r"re-?adm|re-?hosp|(post|after)[-_]?discharge|再入院|退院後")
# A stay that tells the outcome this well, in either direction, may follow from it.
_TELLING_AUC, _FEWEST_EVENTS = 0.65, 20


def length_of_stay(given: Given, roles: Roles) -> Iterator[Decision]:
    outcome = roles.outcome.column
    stays = [it for it in possible_times(given, roles) if _names_stay(it.name)]
    if roles.outcome.grouped or not stays or _AFTER_DISCHARGE.search(fold(outcome.name)):
        return
    names = [it.name for it in stays]
    if not (any(map(_DEATH.within, [outcome.name, *outcome.levels])) or death_among(outcome.levels)):
        by_value = given.table.frames.sum(tallies, stays, roles.outcome, roles.weights)
        telling = [name for name, it in by_value.items() if max(it.auc(), 1 - it.auc()) >= _TELLING_AUC]
        if telling and given.rarer_count(roles) >= _FEWEST_EVENTS:
            raise QuestionError(Message("ask.stay", columns=telling), [{"exclude": telling}, {"as_is": telling}])
    elif len(stays) == len(roles.predictors):
        raise QuestionError(Message("ask.follow_up", columns=names), [{"as_is": names}])
    else:
        for name in names:
            yield LeaveOut(name, Message("role.stay"))
            yield Finding("leak", (name,), Message("finding.stay", column=name), Message("remedy.keep", column=name))


def _names_stay(name: str) -> bool:
    """`los_days` and `time in hospital` do; `time to hospital` and `stay cost` do not."""
    parts = [word for word in words(known.without_brackets(name)) if word not in _FILLERS]
    rest = [word for word in parts if word not in _DURATION and word not in _CARE]
    timed_care = any(word in _CARE for word in parts) and any(word in _DURATION for word in parts)
    return bool(_JAPANESE_STAY.search(name)) or (all(word in _STAY for word in rest) if rest else timed_care)
