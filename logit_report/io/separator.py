"""Finding the mark between a text file's cells."""

from __future__ import annotations

import io
import re
from functools import lru_cache
from itertools import islice

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_LINES = 100
_LINE_CHARACTERS = 1000


def find_separator(head: str) -> str:
    outline = _outline(head)
    marks = "".join(mark for mark in SEPARATOR_NAMES if mark in outline)
    # With one mark or none there is nothing to choose between, and the library is slow to load.
    return _most_consistent(outline, marks) if len(marks) > 1 else marks or ","


def _outline(head: str) -> str:
    """The first lines, with 0 for each number and a for each text: `"Doe, J.";61,5` gives `a;0,0`.

    Spaces are part of the text, unless most lines have no other mark, and each of those has a space.
    """
    lines = islice(filter(str.strip, io.StringIO(head, newline=None)), _LINES)
    rows = re.sub(r'"[^"]*"', "a", "".join(lines)).split("\n")
    text = "".join(row.strip(" ")[:_LINE_CHARACTERS] + "\n" for row in rows if row.strip())
    unmarked = [row for row in text.splitlines() if not re.search(r"[,;\t|]", row)]
    if 2 * len(unmarked) > text.count("\n") and all(" " in row for row in unmarked):
        return "\n".join(" ".join("a" * len(row.split())) for row in unmarked)
    return re.sub(r"0?a[a0]*", "a", re.sub(r"[^,;\t|\n0]+", "a", re.sub(r"[\d. -]+", "0", text)))


@lru_cache(64)
def _most_consistent(outline: str, marks: str) -> str:
    """By van den Burg, Nazábal and Sutton's (2019) measure: rows of one length, and cells of known types."""
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, "", "") for mark in marks]
    scores = ConsistencyDetector().compute_consistency_scores(outline, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)
