"""What to call the event of grouped data, whose column is often named for a quantity and not for what happened."""

from __future__ import annotations

import re
import unicodedata

_QUANTITY = (
    r"(?:n|no|num|nr|number|count|counts|freq|frequency|percent|percentage|pct|perc|share|proportion|prop|fraction"
    r"|frac|rate|%|#)"
)
# "no" is left alone unless a full stop makes it a number: "no show" is an event.
_BEFORE = re.compile(rf"^(?!no[\s_-]){_QUANTITY}(?:[\s_.]+(?:of[\s_.]+)?|(?<=[%#])|(?<=^n)(?=(?:cases|dead)$))", re.I)
_AFTER = re.compile(
    rf"(?:[\s_.]+(?!no$){_QUANTITY}|\s*[(\[]{_QUANTITY}[)\]]|%|の?(?:百分率|割合|比率|[人件者例個回度]?数|率))$", re.I
)
_NAMELESS = re.compile(rf"{_QUANTITY}|events?|outcome|パーセント|イベント|.?", re.I)


def counted(column: str) -> str:
    """What a column counts: "dead" for `pct_dead`, and nothing for `percent` or `s`."""
    name = text = unicodedata.normalize("NFKC", column).strip()
    while (shorter := _AFTER.sub("", _BEFORE.sub("", name))) != name:
        name = shorter
    if _NAMELESS.fullmatch(name):
        return ""
    return column if name == text else name
