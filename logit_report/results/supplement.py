"""What a further analysis adds to the results."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ..i18n.messages import Message
from .findings import Choice, Finding


@dataclass(frozen=True, kw_only=True)
class Supplement(ABC):
    """Its findings, choices and sentences join the report's own. A section gets it with `Results.find`."""

    findings: tuple[Finding, ...] = ()
    choices: tuple[Choice, ...] = ()
    methods: tuple[Message, ...] = ()

    @abstractmethod
    def as_json(self, lang: str) -> dict[str, Any]:
        """Merged into the JSON: a mapping by its keys, and a list end to end."""
