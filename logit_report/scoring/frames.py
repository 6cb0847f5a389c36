"""Scoring for Python callers: a data frame or a file in, a data frame out."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ..core.parts import numerics
from ..io.source import load_locally, open_source
from ..results.saved_model import SavedModel
from ..spec.options import Options
from .columns import common_types, forms, own_columns
from .score import Scorer

if TYPE_CHECKING:
    import pandas as pd


def score_frame(data: Any, model: SavedModel, options: Options) -> pd.DataFrame:
    source = open_source(data, options)
    scorer, sheets = Scorer.of(model, source, options), load_locally(source)
    with numerics():
        added = pa.concat_tables(sheets.map(scorer.score).items).to_pandas()
    if isinstance(data, str | os.PathLike):
        types = common_types(sheets.sum(forms))
        data = pa.concat_tables([own_columns(sheet, types) for sheet in sheets.items]).to_pandas()
    scored = data.copy()
    for name, column in added.items():
        scored[name if data.columns.nlevels == 1 else (name, *[""] * (data.columns.nlevels - 1))] = column.array
    return scored
