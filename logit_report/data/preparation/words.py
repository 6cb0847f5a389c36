"""What values usually mean, in English and Japanese. The lists are model-written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...i18n.strings import fold, words
from .. import vocabulary as known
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

# Nobody alive has none of these.
NEVER_ZERO = Vocabulary(
    "bp sbp dbp sysbp diabp systolic diastolic bloodpressure trestbps restingbp bmi cholesterol chol totchol tchol ldl "
    "hdl glucose glu hba1c hemoglobin haemoglobin hgb hb hematocrit haematocrit albumin creatinine pulse heartrate "
    "maxhr height weight bodyweight birthweight bwt waist skinthickness skinfold triceps spo2 bodytemp "
    "triglycerides triglyceride ht",
    "血圧 身長 体重 コレステロール 血糖 脈拍 心拍 腹囲 体温 ヘモグロビン アルブミン クレアチニン 中性脂肪",
)
# A zero is a code under these names only where the table has such zeros elsewhere.
SELDOM_ZERO = Vocabulary("insulin skin pressure pres plas mass", "インスリン")
_OF_PEOPLE = Vocabulary(
    "body birth baseline base initial entry admission pre preop pregnancy prepregnancy current patient pt subject "
    "mother maternal father child infant baby standing measured reported s"
)
_CAN_BE_ZERO = Vocabulary(
    "change diff difference delta gain loss lost drop rise increase decrease reduction dose dosage intake use units "
    "added meds medication years days score sampling survey sample urine dry",
    "変化 差 増加 減少 量 摂取 尿",
)
_NOMINAL = Vocabulary(
    "race ethnicity ethnic ethnicgroup occupation occup occ job profession industry sector type kind category cat "
    "religion marital maritalstatus marstat employment nationality country state province county city language "
    "colour color brand breed species strain genotype histology diagnosis cause reason method mode channel department "
    "district dept party purpose location bloodgroup celltype jobtype worktype insurance payer residence",
    "職業 職種 業種 人種 民族 国籍 宗教 種類 種別 区分 分類 型 タイプ 婚姻 婚姻状況 診療科 部位 術式 原因 理由 品種 "
    "居住地",
)
# Under these, single digits are labels, but larger numbers may be doses.
ARMS = Vocabulary("treatment trt arm group grp condition regimen status", "群 グループ 治療法")
_POSTAL = Vocabulary("zip zipcode postcode postal postalcode fips plz", "郵便")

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


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", known.meaning(text))


def is_non_answer(label: str, of_amount: bool = False) -> bool:
    """Also several joined, as in "Don't know/Refused". Among categories, "not applicable" can be a real answer."""

    def says_so(text: str) -> bool:
        return bool(_NON_ANSWER.fullmatch(_letters(text)) or (of_amount and _NOT_APPLICABLE.fullmatch(_letters(text))))

    parts = re.split(r"[/,;・、]| or ", label)
    joined = any(map(says_so, parts)) and all(says_so(it) or is_remainder(it) for it in parts if len(parts) > 1)
    return says_so(label) or (joined and not any(_letters(it).startswith(("other", "その他")) for it in parts))


def is_remainder(level: str) -> bool:
    """Whether a level only holds what the others do not: other, unknown, refused."""
    parts = [_letters(part) for part in re.split(r"[/・]", level)]
    return all(_REMAINDER.fullmatch(it) or _NON_ANSWER.fullmatch(it) or it == "notapplicable" for it in parts)


def names_measure(name: str, measures: Vocabulary) -> bool:
    """`Resting blood pressure` names a measure; `weight change` does not."""
    parts = words(name)
    joined = ["".join(parts[at : at + length]) for length in (2, 3) for at in range(len(parts))]
    return (measures.within(name) or any(it in measures for it in joined)) and not _CAN_BE_ZERO.within(name)


def names_size_of_thing(name: str) -> bool:
    """A person's height or weight is never 0, but a tumour's, a plant's or a wave's can be."""
    parts = [word for word in words(name) if word.isascii() and not word.isdigit()]
    return any(word in ("height", "weight") and whose not in _OF_PEOPLE for whose, word in pairwise(parts))


def names_nominal(name: str) -> bool:
    """`race`, `chest pain type` and `race2` do; `job satisfaction` and `number of job` do not."""
    parts = [word for word in words(re.sub(r"[(（].*", "", name)) if not word.isdigit() and word != "cd"]
    if not parts or known.AMOUNT.within(name):
        return False
    leading = parts[1:2] == ["of"] and parts[0] in _NOMINAL
    return leading or parts[-1] in _NOMINAL or "".join(parts) in _NOMINAL or parts[-1].endswith(_NOMINAL_ENDINGS)


_NOMINAL_ENDINGS = tuple(_NOMINAL.japanese.split())


def names_label(name: str) -> bool:
    """Whether digits under this name spell something, as a postal code's do."""
    return _POSTAL.within(name) or known.names_code(name) or names_nominal(name)


def graded(levels: Sequence[str]) -> list[str] | None:
    """The levels in the order of their scale, if all are on one. What they all share, as in "low risk", is ignored."""
    if len(levels) < 2:
        return None
    split = [words(level) for level in levels]
    shared = set.intersection(*map(set, split))
    bare = [_letters(level) for level in levels]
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
