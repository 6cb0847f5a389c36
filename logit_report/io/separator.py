"""Finding the mark between a text file's cells."""

from __future__ import annotations

import io
import re
from functools import lru_cache
from itertools import islice

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_LINES = 40
_LINE_CHARACTERS = 1000


def find_separator(head: str) -> str:
    return _most_consistent(_outline(head))


def _outline(head: str) -> str:
    """The first lines, with 0 for each number and a for each text: `"Doe, J.";61,5` gives `a;0,0`.

    Spaces are part of the text, unless they alone divide every line. Titles and notes have no say if they have no mark.
    """
    lines = islice(filter(str.strip, io.StringIO(head, newline=None)), 3 * _LINES)
    text = re.sub(r'"[^"]*"', "a", "".join(lines))
    rows = [row.strip(" ")[:_LINE_CHARACTERS] for row in text.split("\n") if row.strip()]
    marked = [row for row in rows if re.search(r"[,;\t|]", row)]
    if not marked and all(" " in row for row in rows):
        return "\n".join(" ".join("a" * len(row.split())) for row in rows[:_LINES])
    text = re.sub(r"[^,;\t|\n]*[^\d,;\t|\n. -][^,;\t|\n]*", "a", "\n".join(marked[-_LINES:] + marked[:1]))
    return re.sub(r"[\d. -]+", "0", text)


@lru_cache(64)
def _most_consistent(outline: str) -> str:
    """By van den Burg, Nazábal and Sutton's (2019) measure: rows of one length, and cells of known types."""
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, "", "") for mark in SEPARATOR_NAMES]
    scores = ConsistencyDetector().compute_consistency_scores(outline, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)
