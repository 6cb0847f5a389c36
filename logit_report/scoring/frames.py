"""Scoring for Python callers: a data frame or a file in, a data frame out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..core.parts import Floats, add, numerics
from ..core.tally import Tally
from ..design.terms import matrix
from ..io.sheet import Sheet
from ..io.source import load_locally, open_source
from ..results.saved_model import SavedModel
from ..spec.options import Options
from .columns import common_types, forms, own_columns
from .notes import RowNotes
from .ranking import Cuts
from .score import Scorer

if TYPE_CHECKING:
    import pandas as pd


def score_frame(data: Any, model: SavedModel, options: Options, cuts: Cuts | None = None) -> pd.DataFrame:
    """`cuts` are given where these rows are only a part of those that were ranked."""
    source = open_source(data, options, keep_ragged=True)
    scorer, sheets = Scorer.of(model, source, options), load_locally(source)
    with numerics():
        cuts = cuts or Cuts.of(options, lambda: sheets.sum(scorer.rank))
        added = pa.concat_tables(sheets.map(scorer.score, cuts).items).to_pandas(types_mapper=_nullable)
    if not hasattr(data, "iloc"):
        types = common_types(sheets.sum(forms))
        data = pa.concat_tables([own_columns(sheet, types) for sheet in sheets.items]).to_pandas()
    scored = data.copy()
    for name, column in added.items():
        scored[name if data.columns.nlevels == 1 else (name, *[""] * (data.columns.nlevels - 1))] = column.array
    return scored


def _nullable(kind: pa.DataType) -> Any:
    """A flag or a decile stays a whole number where some rows have none."""
    import pandas as pd

    return pd.Int8Dtype() if kind == pa.int8() else None


def score_dask_frame(data: Any, model: SavedModel, options: Options) -> Any:
    """Lazily, but for the pass that ranks the rows where a decile or a top share needs one."""

    def rank_all() -> Tally:
        import dask

        parts = dask.compute(*(dask.delayed(_rank)(part, model, options) for part in data.to_delayed()))
        risks: Tally = reduce(add, parts)
        return risks

    cuts = Cuts.of(options, rank_all)
    work = partial(score_frame, model=model, options=options, cuts=cuts)
    return data.map_partitions(work, meta=work(data._meta))


def _rank(data: Any, model: SavedModel, options: Options) -> Tally:
    source = open_source(data, options)
    with numerics():
        return load_locally(source).sum(Scorer.of(model, source, options).rank)


def design_of(data: Any, saved: SavedModel, options: Options) -> tuple[Floats, Floats | None]:
    """The design in the data's own units, as (rows, columns), and the offset. A row that cannot be read is NaN."""
    source = open_source(data, options)
    scorer = Scorer.of(replace(saved, no_probabilities=None), source, options)
    with numerics():
        designs, offsets = zip(*load_locally(source).map(_design, scorer).items, strict=True)
    return np.vstack(designs), np.concatenate(offsets) if saved.offset else None


def _design(sheet: Sheet, scorer: Scorer) -> tuple[Floats, Floats | None]:
    rows = RowNotes(len(sheet), scorer.options.lang)
    values, _, offset = scorer.read(sheet, rows)
    scorer.linear_predictor(values, rows)
    design = matrix(scorer.model.design_info.columns, values, len(sheet)).T
    return np.where(rows.scorable[:, None], design, np.nan), offset
