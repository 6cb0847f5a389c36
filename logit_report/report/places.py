"""Where the tables, figures and sections of a document are, for prose that refers to them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

Kind = Literal["table", "figure", "section"]


class DocumentPlaces:
    """Each method gives such as "Table 2" or a section's title, and "" for what the document does not hold.

    Nothing has a number until every section is built. So the first answers are stand-ins, and the assembly builds
    again those sections that asked.
    """

    def __init__(self) -> None:
        self.known: Mapping[tuple[Kind, str], str] | None = None
        self.times_asked = 0

    def table(self, name: str) -> str:
        return self._find("table", name)

    def figure(self, name: str) -> str:
        return self._find("figure", name)

    def section(self, name: str) -> str:
        return self._find("section", name)

    def _find(self, kind: Kind, name: str) -> str:
        self.times_asked += 1
        return name if self.known is None else self.known.get((kind, name), "")
