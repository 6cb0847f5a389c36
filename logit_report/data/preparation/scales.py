"""Levels that are the grades of a scale, in English and Japanese. The lists are model-written."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...i18n.strings import fold, words
from .words import letters

# Each scale's grades from the first, with a grade's synonyms joined by slashes.
_SCALES = (
    "none/no/zero lowest/verylow low/lo/lower lowermiddle/mediumlow medium/med/mid/middle/moderate/intermediate/average"
    "/normal uppermiddle/mediumhigh high/hi/higher/upper highest/veryhigh",
    "none/no/absent/normal minimal/trace slight mild some moderate marked severe verysevere/critical/extreme",
    "verysmall/tiny small medium/mid/middle/midsize large/big verylarge/huge",
    "none/no light medium/moderate heavy veryheavy",
    "short medium long/tall",
    "child young/younger adult middle/middleaged/mid old/older/elderly/senior",
    "underweight normal/normalweight/healthy overweight obese",
    "pre/before/baseline during/mid/peri post/after followup",
    "early mid/middle late/advanced",
    "never/non/no/nonsmoker/neversmoker/neversmoked former/ex/past/previous/quit/exsmoker/formersmoker/formerlysmoked"
    " current/currently/currentsmoker/smoker/smokes",
    "never/none rarely/seldom occasionally/occasional sometimes monthly often/frequently/frequent/weekly"
    " usually/veryoften/regularly always/daily/everyday",
    "stronglyagree agree somewhatagree/slightlyagree neutral/neither/undecided/neitheragreenordisagree"
    " somewhatdisagree/slightlydisagree disagree stronglydisagree",
    "verydissatisfied dissatisfied/unsatisfied somewhatdissatisfied neutral somewhatsatisfied satisfied verysatisfied",
    "verypoor/verybad poor/bad fair average good verygood excellent",
    "notatall alittle/slightly somewhat moderately quiteabit very/alot/verymuch extremely",
    "none primary/elementary secondary/highschool somecollege tertiary/college/university/bachelor/bachelors"
    " master/masters/graduate/postgraduate phd/doctorate",
    "first second third fourth fifth",
    "0 i ia ib ii iia iib iii iiia iiib iiic iv iva ivb v vi",
    "なし/無/正常 軽症/軽度 中等症/中等度 高度 重症/重度 最重症",
    "なし/無 低/低い/小/少/少ない 中/普通/ふつう/中程度 高/高い/大/多/多い",
    "-/−/ー/陰性/neg/negative ±/+-/trace +/1+ ++/2+ +++/3+ ++++/4+",
    "高分化 中分化 低分化 未分化",
    "自立 見守り 一部介助/部分介助 全介助",
    "なし/自立/非該当 要支援 要支援1 要支援2 要介護 要介護1 要介護2 要介護3 要介護4 要介護5",
    "若年 中年 高齢",
    "前 中 後",
    "なし/非/非喫煙/吸わない/未経験 過去/過去喫煙/禁煙/以前/やめた/既往 現在/現在喫煙/現喫煙/喫煙/喫煙中/吸う",
    "ない/なし/全くない/飲まない まれに/ほとんどない たまに 時々/ときどき よく/よくある いつも/毎日",
    "とてもそう思う/強くそう思う そう思う ややそう思う どちらともいえない/どちらでもない あまりそう思わない"
    " そう思わない 全くそう思わない",
    "大いに賛成 賛成 やや賛成/どちらかといえば賛成 どちらともいえない やや反対/どちらかといえば反対 反対 大いに反対",
    "非常に不満 不満 やや不満 普通/どちらともいえない やや満足 満足 非常に満足/とても満足",
)
_GRADES = [{word: rank for rank, grade in enumerate(it.split()) for word in grade.split("/")} for it in _SCALES]
_BAND = re.compile(
    r"([<>≤≥]=?|under|below|over|above)?\d[\d.,]*(\D{0,3}[-–~〜]<?(\d[\d.,]*)?\D{0,6}|\+|\D?(以上|未満|以下|代))?"
)


def graded(levels: Sequence[str]) -> list[str] | None:
    """The levels in the order of their scale, if all are on one. What they all share, as in "low risk", is ignored."""
    if len(levels) < 2:
        return None
    split = [words(level) for level in levels]
    shared = set.intersection(*map(set, split))
    bare = [letters(level) for level in levels]
    unshared = ["".join(word for word in it if word not in shared) for it in split]
    with_signs = [fold(level).strip("()") for level in levels]
    for texts in (bare, unshared, _without_affixes(bare), with_signs):
        for grades in _GRADES:
            ranks = [grades.get(text, -1) for text in texts]
            if min(ranks) >= 0 and len(set(ranks)) == len(ranks):
                return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _without_affixes(texts: list[str]) -> list[str]:
    """For words that no space divides: 術前 and 術後, or pretest and posttest."""
    while all(len(text) > 1 for text in texts) and len({text[0] for text in texts}) == 1 and not texts[0].isascii():
        texts = [text[1:] for text in texts]
    while all(len(text) > 1 for text in texts) and len({text[-1] for text in texts}) == 1:
        texts = [text[:-1] for text in texts]
    return texts


def are_bands(levels: Sequence[str]) -> bool:
    """Such as <20, 20-39 and 40+."""
    texts = [fold(level) for level in levels]
    return all(map(_BAND.fullmatch, texts)) and not all(re.fullmatch(r"[\d.,]+", text) for text in texts)
