"""What a sentence calls those at one level of a variable: "for male", "for pclass 2", "with smoking"."""

from __future__ import annotations

from collections.abc import Sequence

from ..design.terms import Variable
from ..i18n.strings import fold
from ..results.results import Results
from .translator import Translator
from .vocabulary import answer

# Levels that say nothing until their variable is named.
_VAGUE = (
    "yes no none other others unknown missing low lower high higher medium middle mid moderate mild severe normal "
    "abnormal small large short long early late good fair poor bad never former current past ever often sometimes "
    "always rarely positive negative present absent left right new old true false agree disagree ii iii iv "
    "高 中 低 大 小 その他 不明 欠測 陽性 陰性 正常 異常 軽度 中等度 重度 あり なし"
)


def level_text(say: Translator, label: str, levels: Sequence[str], level: str) -> str:
    """As a table shows it. Where 1 and 0 answer yes and no, they are written so."""
    answers = [answer(it, label) for it in levels]
    if level.isdigit() and set(answers) == {True, False} and len(levels) == 2:
        return say("baseline.yes" if answer(level, label) else "baseline.no")
    return say.value(level)


def level_name(results: Results, say: Translator, variable: Variable, level: str | float | None) -> str:
    """The level alone where it speaks for itself, and otherwise after its variable's name."""
    if _speaks_for_itself(results, variable):
        return say("group.alone", text=say.value(level))
    text = level_text(say, variable.label, variable.levels, level) if isinstance(level, str) else say.value(level)
    return say("group.word" if text[:1].isalpha() else "group.code", name=variable.label, text=text)


def group(results: Results, say: Translator, variable: Variable, level: str | float | None) -> str:
    """Those at one level. In English it has its preposition."""
    if _is_yes_or_no(variable):
        key = "group.with" if answer(str(level), variable.label) else "group.without"
        return say(key, name=say.name(variable.name))
    return say("group.for", text=level_name(results, say, variable, level))


def two_groups(
    results: Results, say: Translator, variable: Variable, to: str | float, start: str | float | None
) -> tuple[str, str]:
    """Those who are compared, and those they are compared with: "with smoking" and "without it"."""
    first, second = (group(results, say, variable, level) for level in (to, start))
    if _is_yes_or_no(variable):
        key = "group.than_with" if answer(str(start), variable.label) else "group.than_without"
        second = say(key, names=[say.name(variable.name)])
    return first, second


def _is_yes_or_no(variable: Variable) -> bool:
    return [answer(level, variable.label) for level in variable.levels] in ([True, False], [False, True])


def _speaks_for_itself(results: Results, variable: Variable) -> bool:
    """Whether every level is a word that no other variable has for a level."""
    others = results.model.design_info.variables.values()
    taken = {*_VAGUE.split()} | {
        fold(level) for other in others if other.name != variable.name for level in other.levels
    }
    return all(len(level) > 1 and level[0].isalpha() and fold(level) not in taken for level in variable.levels)
