"""How a table's rows gave their outcome, so that other rows can be read alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .terms import Variable


@dataclass(frozen=True)
class OutcomeCoding:
    variable: Variable  # with all its levels, unless it is a count or a share
    events: tuple[str, ...] = ()  # the levels that were modelled against the rest
    trials: Variable | None = None
    failures: Variable | None = None
    scale: Literal["count", "proportion", "percent"] | None = None  # of grouped data; None if their values must tell
    weights: Variable | None = None
    survey_weights: Variable | None = None
    cluster: str | None = None

    @property
    def size(self) -> Variable | None:
        """The column that makes the data grouped."""
        return self.trials or self.failures
