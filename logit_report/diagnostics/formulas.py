"""The model written out as a formula, for advice that changes it."""

from __future__ import annotations


def quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"
