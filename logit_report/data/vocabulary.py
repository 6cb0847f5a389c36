"""What a header usually means, in English and Japanese. The lists are model-written."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from ..i18n.strings import fold, words


@dataclass(frozen=True)
class Vocabulary:
    """English entries match whole words. Japanese has no spaces, so its entries match anywhere."""

    english: str
    japanese: str = ""

    @cached_property
    def _entries(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset(self.english.split()), frozenset(self.japanese.split())

    def __contains__(self, text: str) -> bool:
        """Whether the whole text is an entry."""
        entry, (english, japanese) = fold(text).replace("_", "").rstrip("."), self._entries
        return entry in english or entry in japanese

    def within(self, name: str) -> bool:
        """Whether a word of the name is an entry. A single letter counts only as the whole name."""
        folded, (english, japanese) = fold(name), self._entries
        found = any(word in english for word in words(name) if len(word) > 1)
        return found or name in self or any(entry in folded for entry in japanese)


OUTCOME = Vocabulary(
    "y target outcome label response survived survival died dead death deceased mortality churn churned default "
    "defaulted event relapse recurrence readmitted readmission converted conversion clicked fraud success attrition "
    "exited admit admitted purchased responded",
    "死亡 再発 解約 転帰 生存 生死 発症 目的変数 アウトカム イベント 退会 離反 合否 結果",
)
COVARIATE = Vocabulary(
    "sex gender male female treatment treat treated trt arm group grp site centre center region cohort batch "
    "condition variant version drug therapy smoker smoking race side year wave period time",
    "性別 治療 群 施設 地域 グループ 喫煙 介入",
)
EVENTS = Vocabulary(
    "killed dead died deaths death events successes success cases ncases positive positives responders responded "
    "affected infected germinated survived survivors conversions converted clicks defects defective admitted "
    "y r s k",
    "死亡 死虫 発症 成功 陽性 イベント 発芽 反応 生存",
)
TRIALS = Vocabulary(
    "exposed total trials tested attempts treated sown visitors impressions sent inspected denominator n m",
    "総数 供試 合計 試行 全体 対象者数 例数 検査数 個体数",
)
FAILURES = Vocabulary(
    "failures failure alive ncontrols controls negative negatives unaffected rejected", "失敗 陰性 生存"
)
FREQUENCY = Vocabulary("freq frequency count counts n", "度数 人数 件数 頻度")
PERCENT = Vocabulary("percent percentage pct perc", "% パーセント 百分率")
SHARE = Vocabulary(PERCENT.english + " rate share proportion", PERCENT.japanese + " 率 割合")
AMOUNT = Vocabulary(
    "dose ldose dosage age count counts number num n year years month months week weeks day days hour hours time times "
    "duration score size amount visits children kids weight height length conc concentration tenure income price "
    "rooms bedrooms bathrooms bathrms baths stories storeys floors parity gravidity births siblings cars cards "
    "exposure doy",
    "用量 年齢 回数 数 量 年 月 週 日 時間 点 スコア 濃度 曝露",
)
DOSE = Vocabulary("dose ldose logdose dosage conc concentration", "用量 濃度 投与量 線量")
ROW_NUMBER = Vocabulary("no nr # № row rows obs index serial", "行 連番 通番 番号")
DATE = Vocabulary("date dob birthday", "日付 年月 生年 日時")
CASE_STATUS = Vocabulary("case casecontrol case-control case/control casestatus iscase", "症例対照 症例/対照")
# Numbers under such a name are labels.
CODES = Vocabulary(
    "site centre center hospital clinic prefecture region industry occupation nationality",
    "施設 病院 都道府県 地域 職業 職種 業種 国籍",
)
_CONTACTS = Vocabulary("mrn ssn phone telephone tel fax phonenumber", "電話")
_MEASURES = Vocabulary(
    "killed dead died deaths mortality responders affected infected germinated survivors", "死亡 死虫 発芽 生存"
)
# Whole numbers under such a name are measured, and count no individuals.
MEASURE = Vocabulary(
    "age dose score year years month months day days time duration height length bmi pressure temperature temp income "
    "price cost salary amount level rating distance speed conc concentration pack",
    "年齢 用量 スコア 点数 身長 体重 血圧 金額 価格 濃度 温度",
)
# Numbers under such a name are steps in an order.
STEP = Vocabulary("t period wave visit round quarter trial session grade stage rank step lag season cycle episode")
SETS = Vocabulary("pair pairs set stratum match matched", "ペア 組")
# Rows from one of these are alike, whether it is numbered or named.
_INSTITUTIONS = Vocabulary(
    "school classroom hospital clinic centre center site practice facility herd flock litter farm village cluster "
    "cage tank pen nest brood dam sire",
    "学校 学級 病院 施設 医療機関 診療所 農場 農家 牛群 ケージ 腹",
)
# Words under these are ordinary categories, but numbers are labels.
_PLACES = Vocabulary(
    "district region county state province prefecture country city town community neighbourhood neighborhood "
    "ward department dept branch store shop firm company team teacher doctor physician surgeon therapist "
    "nurse provider rater interviewer observer operator lab laboratory batch block plot plate colony family "
    "household study institution inst municipality nation stratum strata",
    "国 地区 地域 都道府県 市区町村 市町村 病棟 店舗 支店 部署 クラス 医師 世帯 ブロック "
    "校区 学区 保健所 医療圏 自治体 事業所 層",
)
# Years of school, or the size of a litter.
GROUP_OR_AMOUNT = Vocabulary("school litter brood family household", "世帯")
_LABEL = Vocabulary("id no nr num number code name", "番号 コード 名")
# With many values these identify a household, and with few they count its members.
HOUSEHOLD = Vocabulary("household family", "世帯")
CREATURES = Vocabulary(
    "child infant mother woman pupil user player cow calf dog horse pig sheep bird tree plant",
    "症例 対象者 参加者 回答者 児童 生徒",
)
UNITS = Vocabulary(
    "subject subj patient participant person individual respondent animal mouse rat household family zip zipcode "
    "postcode fips customer student usubjid subjid ptid seqn chart",
    "患者 被験者 個体 世帯",
)
_NUMBERED = Vocabulary(
    "subject subj patient participant person respondent animal customer case record serial account sample user member "
    "student school class teacher town county store firm household hh family fam employee emp cust pat pt order row "
    "child mother person client seq id",
    "患者 症例 被験者 対象者 参加者 回答者 カルテ 個体 会員 顧客 社員 学籍 登録 受付 検体 世帯",
)


_NOMINAL = Vocabulary(
    "race ethnicity ethnic ethnicgroup occupation occup occ job profession industry sector type kind category cat "
    "religion marital maritalstatus marstat employment nationality country state province county city language "
    "colour color brand breed species strain genotype histology diagnosis cause reason method mode channel department "
    "district dept party purpose location bloodgroup celltype jobtype worktype insurance payer residence",
    "職業 職種 業種 人種 民族 国籍 宗教 種類 種別 区分 分類 型 タイプ 婚姻 婚姻状況 診療科 部位 術式 原因 理由 品種 "
    "居住地",
)
_NOMINAL_ENDINGS = tuple(_NOMINAL.japanese.split())
# Under these, single digits are labels, but larger numbers may be doses.
ARMS = Vocabulary("treatment trt arm group grp condition regimen status", "群 グループ 治療法")
_POSTAL = Vocabulary("zip zipcode postcode postal postalcode fips plz", "郵便")
_FILLER = Vocabulary("n no num number of count size group sample", "数")


def without_brackets(name: str) -> str:
    """`Weight (kg)` is Weight."""
    return re.split(r"[(（\[［【]", name, maxsplit=1)[0].strip()


def names_group_size(name: str) -> bool:
    """`total` and `number exposed` name nothing but a group's size; `total_cholesterol` names something else."""
    return TRIALS.within(name) and all(TRIALS.within(word) or word in _FILLER for word in words(name))


def counts_outcome(name: str, outcome: str) -> bool:
    """Beside `dead 48h`, so do `dead 24h` and `corrected mortality`; beside `rep1`, `rep2`."""
    stems = [[word for word in words(it) if not word.isdigit()] for it in (name, outcome)]
    return (bool(stems[0]) and stems[0] == stems[1]) or (
        _MEASURES.within(name) and _MEASURES.within(outcome) and not AMOUNT.within(name)
    )


def names_group(name: str, numbered: bool) -> bool:
    """`school`, `Herd no.`, `villnum` and `study site` do; `school years`, `litter size` and `tumour site` do not."""
    parts = [word for word in words(name) if word not in _LABEL]
    parts = parts[1:] if len(parts) == 2 and parts[0] in ("study", "trial") else parts
    if len(parts) != 1:
        return False
    word = re.sub(r"(?<=..)(id|番号|コード|名)$", "", parts[0])
    short = re.fullmatch(r"([a-z]{4,})(?:num|no|id|code?)|(sch|fam|vil)(?:num|no|id)", parts[0])
    groups = f"{_INSTITUTIONS.english} {_PLACES.english}".split()
    abbreviated = bool(short and any(group.startswith(short[1] or short[2]) for group in groups))
    return word in _INSTITUTIONS or (numbered and (word in _PLACES or abbreviated))


def names_code(name: str) -> bool:
    return name in CODES or words(name)[-1:] == ["code"] or fold(name).endswith("コード")


def legend(name: str) -> dict[str, str]:
    """What a header says that each number means: `relapse (1: yes, 2: no)`, or `転帰(生存=0、死亡=1)`."""
    text = unicodedata.normalize("NFKC", name).casefold()
    listed = re.search(r"[(\[]([^(\[]*)[)\]]\s*$", text)
    text = listed[1] if listed else text
    code_first = re.findall(r"(\d+)\s*[:=;.]?\s*([^\W\d_][^\d,;/、・)\]]*)", text)
    code_last = [pair[::-1] for pair in re.findall(r"([^\W\d_][^\d,;:=/、・]*)[:=;]?\s*(\d+)", text)]
    found = {code: fold(word) for code, word in (code_last if text.rstrip()[-1:].isdigit() else code_first)}
    return found if len(found) > 1 else {}


def names_identifier(name: str) -> bool:
    """`id`, `patient`, `store_id` and `case no` do; `patient_age` and `paid` do not."""
    parts = words(name)
    if not parts:
        return False
    labels = parts[-1] in ("no", "nr", "number", "num", "code", "name") and len(parts) > 1
    labels = labels and all(part in _NUMBERED for part in parts[:-1])
    # `patno`, `症例No.` and `患者コード` are one word.
    joined = re.fullmatch(r"(.+?)(?:id|no|nr|key|code|コード)", "".join(parts))
    coded = bool({parts[0], parts[-1]} & {"id", "uuid", "uid", "pid"})
    return (
        coded
        or labels
        or bool(joined and joined[1] in _NUMBERED)
        or name in UNITS
        or name in _CONTACTS
        or fold(name).endswith(("番号", "氏名"))
    )


def names_nominal(name: str) -> bool:
    """`race`, `chest pain type` and `race2` do; `job satisfaction` and `number of job` do not."""
    parts = [word for word in words(without_brackets(name)) if not word.isdigit() and word != "cd"]
    if not parts or AMOUNT.within(name):
        return False
    leading = parts[1:2] == ["of"] and parts[0] in _NOMINAL
    return leading or parts[-1] in _NOMINAL or "".join(parts) in _NOMINAL or parts[-1].endswith(_NOMINAL_ENDINGS)


def names_label(name: str) -> bool:
    """Whether digits under this name spell something, as a postal code's do."""
    return _POSTAL.within(name) or names_code(name) or names_nominal(name)
