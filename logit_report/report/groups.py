"""What a sentence calls those at one level of a variable: "for male", "for pclass 2", "with smoking"."""

from __future__ import annotations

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


def level_name(results: Results, say: Translator, variable: Variable, level: str | float | None) -> str:
    """The level alone where it speaks for itself, and otherwise after its variable's name."""
    if _speaks_for_itself(results, variable):
        return say("group.alone", text=say.value(level))
    is_word = say.value(level)[:1].isalpha()
    return say("group.word" if is_word else "group.code", name=variable.label, text=say.value(level))


def two_groups(
    results: Results, say: Translator, variable: Variable, to: str | float, start: str | float | None
) -> tuple[str, str]:
    """Those who are compared, and those they are compared with. In English each has its preposition."""
    name = say.name(variable.name)
    match answer(str(to), variable.label), answer(str(start), variable.label):
        case True, False:
            return say("group.with", name=name), say("group.without", name=name)
        case False, True:
            return say("group.without", name=name), say("group.with", name=name)
    first, second = (say("group.for", text=level_name(results, say, variable, level)) for level in (to, start))
    return first, second


def _speaks_for_itself(results: Results, variable: Variable) -> bool:
    """Whether every level is a word that no other variable has for a level."""
    others = results.model.design_info.variables.values()
    taken = {*_VAGUE.split()} | {
        fold(level) for other in others if other.name != variable.name for level in other.levels
    }
    return all(len(level) > 1 and level[0].isalpha() and fold(level) not in taken for level in variable.levels)
