"""Scoring for Python callers: a data frame or a file in, a data frame out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..core.parts import Floats, numerics
from ..design.terms import matrix
from ..io.sheet import Sheet
from ..io.source import load_locally, open_source
from ..results.saved_model import SavedModel
from ..spec.options import Options
from .columns import common_types, forms, own_columns
from .notes import RowNotes
from .score import Scorer

if TYPE_CHECKING:
    import pandas as pd


def score_frame(data: Any, model: SavedModel, options: Options) -> pd.DataFrame:
    source = open_source(data, options)
    scorer, sheets = Scorer.of(model, source, options), load_locally(source)
    with numerics():
        added = pa.concat_tables(sheets.map(scorer.score).items).to_pandas()
    if not hasattr(data, "iloc"):
        types = common_types(sheets.sum(forms))
        data = pa.concat_tables([own_columns(sheet, types) for sheet in sheets.items]).to_pandas()
    scored = data.copy()
    for name, column in added.items():
        scored[name if data.columns.nlevels == 1 else (name, *[""] * (data.columns.nlevels - 1))] = column.array
    return scored


def design_of(data: Any, saved: SavedModel, options: Options) -> tuple[Floats, Floats | None]:
    """The design in the data's own units, as (rows, columns), and the offset. A row that cannot be read is NaN."""
    source = open_source(data, options)
    scorer = Scorer.of(replace(saved, no_probabilities=None), source, options)
    with numerics():
        designs, offsets = zip(*load_locally(source).map(_design, scorer).items, strict=True)
    return np.vstack(designs), np.concatenate(offsets) if saved.offset else None


def _design(sheet: Sheet, scorer: Scorer) -> tuple[Floats, Floats | None]:
    rows = RowNotes(len(sheet), scorer.options.lang)
    values, offset = scorer.read(sheet, rows)
    scorer.linear_predictor(values, rows)
    design = matrix(scorer.model.design_info.columns, values, len(sheet)).T
    return np.where(rows.scorable[:, None], design, np.nan), offset
