"""What a level usually means, in English and Japanese. The lists are model-written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from ...i18n.strings import fold
from ..vocabulary import Vocabulary

# For each way of answering, its spellings of yes and of no.
YES_AND_NO = (
    ("y yes", "n no"),
    ("t true", "f false"),
    ("1 1.0", "0 0.0"),
    ("あり 有 有り アリ", "なし 無 無し ナシ"),
    ("はい", "いいえ"),
    ("○", "×"),
    ("pos positive 陽性", "neg negative 陰性"),
    ("present", "absent"),
)
# A dash is as often a blank, so it says no only beside a plus.
PLUS_AND_MINUS = ("+ (+)", "- (-) − (−) ー (ー) ― ‐")
EQUIVOCAL = Vocabulary("± +- +/- equivocal indeterminate borderline", "疑陽性 判定保留 保留")


class Answer(NamedTuple):
    way: tuple[str, str]
    yes: bool


ANSWERS = {
    word: Answer(way, side == way[0]) for way in (*YES_AND_NO, PLUS_AND_MINUS) for side in way for word in side.split()
}
YES = Vocabulary(
    "true t yes y case cases positive pos + present dead died death deceased event churned success "
    "won closedwon ja oui sí si",
    "あり 有 有り はい 陽性 死亡 症例 症例群 ケース ケース群 再発 解約 発症 該当 ○ 成功 合格 有効 奏効 改善",
)
ABSENCE = Vocabulary(
    "false no n none never control controls ctrl placebo negative neg - − absent normal baseline untreated unexposed "
    "vehicle sham wt wildtype nonsmoker non-smoker healthy observation obs benign nein non "
    "referent",
    "なし 無 無し いいえ 陰性 対照 対照群 プラセボ 正常 非該当 × 未治療 無治療 経過観察 偽薬 非喫煙 非喫煙者 良性 "
    "コントロール コントロール群 健常 健常者 健常群",
)
COVARIATE_LEVELS = Vocabulary(
    "a b m f male female man woman men women boy girl left right placebo", "男 女 男性 女性 雄 雌 左 右"
)
_CASE = Vocabulary("case cases ncase ncases", "症例 症例群 ケース ケース群")
_CONTROL = Vocabulary("control controls ctrl ncontrol ncontrols referent", "対照 対照群 コントロール コントロール群")
_PATIENT = Vocabulary("patient patients", "患者 患者群")
_DEAD = Vocabulary("dead died death deceased expired", "死亡")
_ALIVE = Vocabulary("alive living live lived survived survivor censored", "生存 打ち切り")
_TOTAL = Vocabulary(
    "total totals subtotal sum all overall both combined pooled gesamt summe", "合計 総計 小計 総数 全体 全施設 全例"
)
_NON_ANSWER = re.compile(
    r"refus(ed|al)(toanswer)?|(dont|donot|doesnt|doesnot)know|dk|unknown|notknown|(system|user)?missing(data|value)?"
    r"|no(answer|response|reply|data|information)|non(response)|not(answered|stated|reported|recorded|ascertained|asked)"
    r"|declined?to(answer|say|state)|prefernotto(say|answer)|(cant|cannot)(say|choose|remember)|skipped"
    r"|無回答|未回答|回答なし|回答拒否|不明|不詳|わからない|分からない|欠損値?|欠測値?|未記入|答えたくない|weißnicht|keineangabe"
)
_NOT_APPLICABLE = re.compile(
    r"na|nap|iap|notapplicable|inapplicable|doesnotapply|notinuniverse|niu|declined|非該当|拒否"
)
_REMAINDER = re.compile(r"(all)?others?(specify)?|misc(ellaneous)?|unspecified|unclassified|unsure|notsure|その他|他")


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", meaning(text))


def is_non_answer(label: str, of_amount: bool = False) -> bool:
    """Also several joined, as in "Don't know/Refused". Among categories, "not applicable" can be a real answer."""

    def says_so(text: str) -> bool:
        return bool(_NON_ANSWER.fullmatch(letters(text)) or (of_amount and _NOT_APPLICABLE.fullmatch(letters(text))))

    parts = re.split(r"[/,;・、]| or ", label)
    joined = any(map(says_so, parts)) and all(says_so(it) or is_remainder(it) for it in parts if len(parts) > 1)
    return says_so(label) or (joined and not any(letters(it).startswith(("other", "その他")) for it in parts))


def is_remainder(level: str) -> bool:
    """Whether a level only holds what the others do not: other, unknown, refused."""
    parts = [letters(part) for part in re.split(r"[/・]", level)]
    return all(_REMAINDER.fullmatch(it) or _NON_ANSWER.fullmatch(it) or it == "notapplicable" for it in parts)


def meaning(level: str) -> str:
    """A level without its code or brackets: "1: yes", "yes (1)" and "(+)" mean yes, yes and +."""
    bare = re.sub(r"^\(?\d+[.:=)_-]?(?=[^\d.-])|(?<=.)\(\d+\)$", "", fold(level))
    return bare[1:-1] if bare.startswith("(") and bare.endswith(")") else bare


def denies(level: str, levels: Sequence[str]) -> bool:
    """Whether a level means absence: no, placebo, 再発なし, or "non-responder" beside "responder"."""
    word, others = meaning(level), (meaning(other) for other in levels if other != level)
    # N is "no" beside Y, and north beside S.
    if word == "n":
        return set(others) <= {"y", "yes", "p", "u", "unknown"}
    # Beside a word for absence, a dash is a blank.
    if word in ("-", "−"):
        return not any(other in ABSENCE for other in others)
    if word.startswith("どちら"):  # neither
        return False
    negated = re.fullmatch(r"(?:not|non|no|un|非|未|無|不)[-_]?(.+)", word)
    # A verb in the negative: "did not buy", "hasn't", しなかった, 受けていない.
    verb = re.match(r"(?:\w+ )?(?:not|never) \w|\w+n['’]t\b|(?:no|without) \w", level.casefold().replace("_", " "))
    ending = re.search(r"(?:なし|無し|\(-\)|(?<!少)ない|なかった|ません(?:でした)?|[せらわ]ず|.-free)$", word)
    return word in ABSENCE or bool(ending or (verb and len(levels) == 2) or (negated and negated[1] in others))


def death_among(levels: Sequence[str]) -> str | None:
    """Of two levels that say alive and dead, in words (生存退院, 死亡退院) or as A and D, the one for death."""
    for first, second in permutations(levels, 2) if len(levels) == 2 else ():
        worded = _DEAD.within(first) and _ALIVE.within(second) and not (_ALIVE.within(first) or _DEAD.within(second))
        if worded or (meaning(first), meaning(second)) in (("d", "a"), ("d", "l"), ("死", "生")):
            return first
    return None


def are_case_and_control(levels: Sequence[str]) -> bool:
    meanings = [meaning(level) for level in levels]
    return any(it in _CASE for it in meanings) and any(it in _CONTROL for it in meanings)


def are_patients_and_controls(levels: Sequence[str]) -> bool:
    meanings = [meaning(level) for level in levels]
    return any(it in _PATIENT for it in meanings) and any(it in _CONTROL for it in meanings)


def is_total(level: str) -> bool:
    return _TOTAL.within(level) or fold(level).endswith("計")
