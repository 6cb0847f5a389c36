"""Where a row stands in the user's input."""

from __future__ import annotations

from dataclasses import dataclass

from ..i18n.messages import Message

# A row's place is one integer: its file's number, shifted by this much, plus its line.
FILE_SHIFT = 40


@dataclass(frozen=True)
class Places:
    files: tuple[str, ...]
    has_lines: bool

    def of(self, line: int) -> Message:
        file, number = divmod(int(line), 1 << FILE_SHIFT)
        within = Message("place.line" if self.has_lines else "place.row", number=number)
        return Message("place.in_file", place=within, file=self.files[file]) if len(self.files) > 1 else within
