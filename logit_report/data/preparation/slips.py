"""Levels that are probably another level, mistyped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from ...core.errors import QuestionError
from ...i18n.messages import Message
from ...i18n.strings import fold, squeeze
from ...results.findings import Finding
from ...spec.option_kinds import ColumnSetting
from ..table import ColumnSummary
from .scales import graded
from .words import ANSWERS

# Among more levels than this, such as countries, two real ones can well be a letter apart.
_FEW_LEVELS = 12
_MOST_LEVELS = 100
_SYNONYMS = ({"m", "male", "男", "男性"}, {"f", "female", "女", "女性"}, {"+", "(+)", "1+", "(1+)"})
_PUNCTUATION = re.compile(r"(?<!\d)[.,;:_\"。、・]|[.,;:。、]$|(?<=[a-z])['’-](?=[a-z])|(?<=[男女])性$")
_AS_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}


class Slip(NamedTuple):
    column: str
    rare: str
    rows: int
    common: str
    likely: bool


def slips(summary: ColumnSummary) -> Iterator[Slip]:
    if summary.numeric or summary.labelled or summary.match_case or summary.distinct > _MOST_LEVELS:
        return
    counts, found = {level: summary.count(level) for level in summary.levels}, set()
    for common, rare in permutations(sorted(counts, key=counts.__getitem__, reverse=True), 2):
        if rare in found or common in found or counts[rare] > counts[common]:
            continue
        same = _same_word(rare[:200], common[:200])
        if same or (counts[rare] <= counts[common] / 5 and _mistyped(rare[:200], common[:200], counts)):
            found.add(rare)
            scarce = counts[rare] <= max(3, counts[common] / 10) and len(counts) <= _FEW_LEVELS
            yield Slip(summary.name, rare, counts[rare], common, same or scarce)


def settle_slips(summaries: Iterable[ColumnSummary]) -> list[Finding]:
    """Ask about the likely slips, all at once, and warn of the others."""
    found = [slip for summary in summaries for slip in slips(summary)]
    if likely := [slip for slip in found if slip.likely]:
        told = [Message("prepare.slip", **slip._asdict()) for slip in likely]
        recodes = [str(ColumnSetting(slip.column, (slip.common,), (slip.rare,))) for slip in likely]
        columns = list(dict.fromkeys(slip.column for slip in likely))
        raise QuestionError(Message("prepare.ask_slips", slips=told), [{"recode": recodes}, {"as_is": columns}])
    return [
        Finding(
            "near_miss",
            (slip.column,),
            Message("finding.near_miss", **slip._asdict()),
            Message("advice.near_miss", recode=f"{slip.column}:{slip.rare}={slip.common}"),
        )
        for slip in found
    ]


def _same_word(one: str, other: str) -> bool:
    """Equal but for punctuation or the kind of kana, or two spellings of yes, or 男 and 男性."""
    pair = {fold(one), fold(other)}
    letters = {_PUNCTUATION.sub("", it).translate(_AS_KATAKANA) for it in pair}
    answers = {ANSWERS.get(it) for it in pair}
    same_answer = len(answers) == 1 and None not in answers and not pair & set("nytf")
    return same_answer or (len(letters) == 1 and letters != {""}) or any(pair <= it for it in _SYNONYMS)


def _mistyped(rare: str, common: str, levels: Iterable[str]) -> bool:
    """One letter dropped, added, changed or swapped with the next; or the initial alone."""
    slip, word = fold(rare), fold(common)
    if len(slip) == 1:
        initials = [level for level in levels if fold(level).startswith(slip)]
        spelt_out = len(word) > 2 or word == "no"
        return word.isascii() and word.isalpha() and word.startswith(slip) and spelt_out and len(initials) == 2
    start = next((at for at, (a, b) in enumerate(zip(slip, word, strict=False)) if a != b), min(len(slip), len(word)))
    left, right = slip[start:], word[start:]
    swapped = len(left) > 1 and left[1::-1] + left[2:] == right
    if swapped:
        changed = left[:2]
    elif left[1:] == right[1:] or left[1:] == right or left == right[1:]:
        changed = left[: len(left) >= len(right)] + right[: len(right) >= len(left)]
    else:
        return False
    # Digits, signs and kanji each mean something, and so does the first letter: "mother" is no slip for "other".
    if not re.fullmatch(r"[a-zぁ-ヿ]+", changed) or (start == 0 and not swapped) or graded([rare, common]):
        return False
    # "Drug A" and "Drug B", or "stage II" and "stage III", differ on purpose.
    if any(_is_tag(text, start) for text in (rare, common)) and not (
        rare.isupper() and len(word) > 4 and " " not in common
    ):
        return False
    doubled = left[1:] == right and slip[start - 1 : start] == left[:1]
    return len(word) >= 4 or (word in ("yes", "no") and (swapped or doubled or len(word) == 3))


def _is_tag(text: str, position: int) -> bool:
    """Whether the letter at this position, spaces not counted, is a capital or in a word of one or two letters."""
    words = re.findall(r"[^\W_]+|\S", text)
    lengths = [len(word) for word in words for _ in word]
    if position >= min(len(lengths), len(squeeze(text))):
        return False
    return (position > 0 and squeeze(text)[position].isupper()) or (len(words) > 1 and lengths[position] <= 2)
