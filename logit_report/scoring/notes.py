"""The notes that go out beside the scores."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from ..core.parts import Mask
from ..i18n.messages import Message


class RowNotes:
    """The notes gathered so far, and which rows can still be scored."""

    def __init__(self, count: int, lang: str) -> None:
        self.scorable = np.ones(count, bool)
        self._lang = lang
        self._notes: dict[str, Mask] = {}

    def note(self, rows: Mask, message: Message, fatal: bool = False) -> None:
        if rows.any():
            self._notes[message.text(self._lang)] = rows
            self.scorable = self.scorable & ~rows if fatal else self.scorable

    def notes(self) -> pa.Array:
        """Each row's notes as one text, made once for each combination that occurs."""
        combination, texts = np.zeros(len(self.scorable), np.int32), [""]
        for text, rows in sorted(self._notes.items(), key=lambda item: item[0]):
            earlier, index = np.unique(combination[rows], return_inverse=True)
            combination[rows] = len(texts) + index
            texts += [f"{texts[code]} {text}".lstrip() for code in earlier]
        return pa.array(texts, pa.string()).take(combination)
