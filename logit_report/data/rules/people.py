"""Columns of people's names. They identify someone, so they are no predictors, and nothing prints them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from ...core.errors import QuestionError
from ...i18n.messages import Message
from ...i18n.strings import fold, words
from ..preparation.scales import graded
from ..preparation.words import ABSENCE
from ..roles import Decision, Roles, Withhold
from ..table import ColumnSummary
from ..vocabulary import Vocabulary
from .given import Given

# The lists are model-written. Names that are also common words or places are left off.
_HEADERS = Vocabulary(
    "surname forename firstname lastname fullname givenname familyname fname lname initials nachname vorname",
    "氏名 姓名 名字 苗字 患者名 担当者名 医師名 顧客名 被験者名 フリガナ ふりがな",
)
_PEOPLE = Vocabulary(
    "patient subject participant person customer client member student pupil employee owner doctor physician surgeon "
    "nurse therapist clinician teacher agent rep manager rater reader observer interviewer operator author contact by",
    "患者 担当 主治医 医師 術者 看護師 評価者 記入者 顧客",
)
# Under these, single words are surnames, unless they are ranks or specialties.
_STAFF = Vocabulary(
    "doctor physician surgeon nurse therapist clinician teacher interviewer",
    "担当者 担当医 主治医 医師 術者 執刀医 看護師 記入者",
)
_RANK = re.compile(
    r"(ist|ian|eon|ant|ent|ior|ee|ar|al|ic|ce|ed|ing|gy|ry|ate|ert|ow|ern|cum|ff|ale)$|^(other|unknown|none|yes|no)$"
    r"|[医科師士長手員任他性]$|不明|なし",
    re.IGNORECASE,
)
_SURNAME = re.compile(r"[A-Z][a-z'’-]{2,}|[一-鿿々]{1,4}")
# Towns, shops and varieties are often named after people.
_THINGS = Vocabulary(
    "town city village county district region state province country place location area station street port store "
    "shop branch company firm brand variety cultivar breed species strain product model team site storm hurricane",
    "地区 地域 市 町 村 都道府県 住所 居住地 駅 店 会社 品種 産地 施設 病院 学校",
)
_NAME = Vocabulary("name names", "名前 お名前 姓 名")
_COMMON = Vocabulary(
    "james john robert michael william david richard joseph thomas daniel matthew mark paul steven andrew peter "
    "kevin brian george tom bob dave mike chris sam ben jack harry oliver ahmed ali mohammed carlos juan jose luis "
    "hans mary patricia jennifer linda elizabeth barbara susan jessica sarah karen lisa nancy emily anna maria "
    "laura emma alice carol jane kate helen julia olivia sophie eve priya wei taro hanako hiroshi yuki smith "
    "johnson williams jones miller davis garcia rodriguez martinez lopez anderson taylor moore thompson harris "
    "clark lewis walker evans lee kim chen wang li zhang liu nguyen patel singh khan müller schmidt sato suzuki "
    "takahashi tanaka ito watanabe yamamoto nakamura kobayashi kato yoshida yamada",
    "佐藤 鈴木 高橋 田中 伊藤 渡辺 渡邊 山本 中村 小林 加藤 吉田 山田 佐々木 松本 井上 木村 斎藤 斉藤 清水 "
    "山崎 池田 橋本 阿部 山下 中島 石井 小川 前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 福田 西村 "
    "藤井 金子 岡本 藤原",
)
_TITLED = re.compile(r"\b(Mr|Mrs|Ms|Miss|Dr|Prof)\b\.? ?[A-Z]|^[A-Z]\. ?[A-Z][a-z]{2,}$|..(さん|先生)$")
_TWO_NAMES = re.compile(r"[A-Z][\w'’-]+,?( [A-Z][\w'’.-]*){1,2}|[一-鿿]{1,3} [ぁ-ヿ一-鿿]{1,4}")
_PLACE = re.compile(r"hospital|clinic|school|cent(er|re)|univ|college|county|^st\b|[院校市区町県店]$", re.IGNORECASE)


def peoples_names(given: Given, roles: Roles) -> Iterator[Decision]:
    """The rule for groups then takes them as identifiers."""
    for summary in given.summaries([*roles.free, *filter(None, [roles.cluster])]):
        if summary.rule.kind == "text" and _holds_names(summary, roles.outcome.grouped):
            yield Withhold(summary.name)
    # A predictor's levels are printed throughout a report, which is made to be sent on.
    for summary in given.summaries(it for it in roles.variables if it in roles.named and it not in given.names.as_is):
        if summary.rule.kind == "text" and summary.name not in _NAME and _holds_names(summary, roles.outcome.grouped):
            raise QuestionError(Message("ask.people", column=summary.name), [{"as_is": [summary.name]}])


def _holds_names(summary: ColumnSummary, grouped: bool) -> bool:
    header, parts = summary.name, words(summary.name)
    if _HEADERS.within(header) or "".join(parts) in _HEADERS:
        return True
    if _THINGS.within(header) and not _PEOPLE.within(header):
        return False
    if header in _NAME and any(level in ABSENCE for level in summary.levels if summary.distinct <= 10):
        return False
    if header in _STAFF and summary.distinct > 2 and _are_surnames(summary.levels):
        return True
    # In a table of counts, a bare "name" is as likely to be a drug's or a town's.
    if (header in _NAME and not grouped) or (_PEOPLE.within(header) and any(part in _NAME for part in parts)):
        return True
    texts = [unicodedata.normalize("NFKC", level) for level in summary.levels[:200]]
    texts = [text for text in texts if len(text) <= 60 and not _PLACE.search(text)]
    if len(texts) < max(2, min(200, len(summary.levels)) / 2):
        return False
    shaped = sum(bool(_TWO_NAMES.fullmatch(text)) for text in texts) >= 0.8 * len(texts)
    familiar = sum(map(_is_familiar, texts))
    if _PEOPLE.within(header) or header in _NAME:
        # "Patient type" holds no names, though it may hold "Day Case".
        about_people = all(_PEOPLE.within(part) or part in _NAME for part in parts)
        if (shaped and about_people and not grouped) or familiar >= max(1, 0.2 * len(texts)):
            return True
    return familiar >= max(2, (0.3 if shaped else 0.5) * len(texts))


def _are_surnames(levels: list[str]) -> bool:
    surnames = sum(bool(_SURNAME.fullmatch(it)) and not _RANK.search(it) for it in levels)
    return surnames > 0.6 * len(levels) and graded(levels) is None


def _is_familiar(text: str) -> bool:
    parts = words(text)
    common = len(parts) <= 4 and any(part in _COMMON for part in parts)
    return (
        common
        or bool(_TITLED.search(text))
        or (len(text) <= 7 and fold(text).startswith(tuple(_COMMON.japanese.split())))
    )
