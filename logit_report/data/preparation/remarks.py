"""What is to be said of a column's values, if the column ends up used."""

from __future__ import annotations

from dataclasses import dataclass

from ...i18n.messages import Message
from ...results.findings import Choice, Finding


@dataclass(frozen=True)
class Remarks:
    choices: tuple[Choice, ...] = ()
    findings: tuple[Finding, ...] = ()
    methods: tuple[Message, ...] = ()  # whole sentences

    def __add__(self, other: Remarks) -> Remarks:
        return Remarks(self.choices + other.choices, self.findings + other.findings, self.methods + other.methods)
