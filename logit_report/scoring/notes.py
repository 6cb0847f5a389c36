"""The notes that go out beside the scores."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..core.parts import Mask
from ..i18n.messages import Message


@dataclass(frozen=True)
class Reason:
    message: Message
    rows: int

    def __add__(self, other: Reason) -> Reason:
        return Reason(self.message, self.rows + other.rows)


class RowNotes:
    """The notes gathered so far, and which rows can still be scored."""

    def __init__(self, count: int, lang: str) -> None:
        self.scorable = np.ones(count, bool)
        self._lang = lang
        self._notes: dict[str, Mask] = {}
        self._fatal: dict[str, Message] = {}

    def note(self, rows: Mask, message: Message, fatal: bool = False) -> None:
        if rows.any():
            text = message.text(self._lang)
            self._notes[text] = rows
            if fatal:
                self.scorable, self._fatal[text] = self.scorable & ~rows, message

    def excuse(self, rows: Mask) -> None:
        """These rows can be scored, whatever was noted of them."""
        self._notes = {text: noted & ~rows for text, noted in self._notes.items()}
        self.scorable = self.scorable | rows

    def overrule(self, rows: Mask, message: Message) -> None:
        """These rows cannot be scored, for a reason that makes their other notes meaningless."""
        if rows.any():
            self.excuse(rows)
            self.note(rows, message, fatal=True)

    def reasons(self) -> dict[str, Reason]:
        """Why rows cannot be scored, by the note's text."""
        return {text: Reason(message, int(self._notes[text].sum())) for text, message in self._fatal.items()}

    def notes(self) -> pa.Array:
        """Each row's notes as one text, made once for each combination that occurs."""
        combination, texts = np.zeros(len(self.scorable), np.int32), [""]
        for text, rows in sorted(self._notes.items(), key=lambda item: item[0]):
            earlier, index = np.unique(combination[rows], return_inverse=True)
            combination[rows] = len(texts) + index
            texts += [f"{texts[code]} {text}".lstrip() for code in earlier]
        return pa.array(texts, pa.string()).take(combination)
