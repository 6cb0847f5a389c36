"""Rows of the JSON, as Python users handle them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Record(dict[str, Any]):
    """A row of the JSON, whose fields are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def frame_of(rows: list[dict[str, Any]], text: tuple[str, ...]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows).astype({name: float for name in rows[0] if name not in text})
