"""Scoring a file piece by piece, so that its size does not matter."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any, BinaryIO, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DataError, LogitReportError
from ..core.parts import add, or_refusal
from ..core.progress import counted
from ..core.tally import Tally
from ..io.sheet import Sheet
from .columns import Form, common_types, forms, own_columns, plain_number_columns
from .ranking import Cuts
from .score import Scorer
from .writers import DelimitedWriter, ParquetWriter, TableWriter, as_lines

T = TypeVar("T")
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")


class Counts(NamedTuple):
    rows: int
    scored: int
    noted: int
    flagged: int
    skipped: int  # totals and notes below the table


class Workers(NamedTuple):
    executor: Executor
    width: int  # how many pieces are in hand at a time


def find_cuts(scorer: Scorer, pieces: Sequence[Callable[[], Sheet]], workers: Workers) -> Cuts:
    jobs = [partial(_ranked, scorer, piece) for piece in pieces]
    return Cuts.of(scorer.options, lambda: reduce(add, _in_order(workers, jobs)))


def score_file(
    scorer: Scorer,
    cuts: Cuts,
    pieces: Sequence[Callable[[], Sheet]],
    suffix: str,
    file: BinaryIO,
    workers: Workers,
    workbook: Callable[[BinaryIO, list[str]], TableWriter],
) -> Counts:
    """Write the scored rows to `file`, in the format that `suffix` names."""
    names = ["" if name in scorer.source.unnamed else name for name in scorer.source.names]
    names += scorer.added().values()
    shape: Callable[[Sheet, pa.Table], Any]
    writer: TableWriter
    if suffix == ".xlsx":
        amounts = {scorer.columns[it.name] for it in scorer.model.inputs if it.numbers and not it.indicates}
        shape, writer = partial(_for_workbook, amounts, scorer.source.separator), workbook(file, names)
    elif suffix == ".parquet":
        jobs = [partial(_forms, piece) for piece in pieces]
        types = common_types(reduce(add, _in_order(workers, jobs))) if len(scorer.source.files) > 1 else None
        shape, writer = partial(_beside, types), ParquetWriter(file)
    else:
        separator = "\t" if suffix != ".csv" else ";" if scorer.source.separator == ";" else ","
        shape, writer = partial(_for_text, separator), DelimitedWriter(file, names, separator, scorer.options.lang)
    total = Counts(0, 0, 0, 0, 0)
    with closing(writer):
        for content, counts in _in_order(workers, [partial(_scored, scorer, cuts, it, shape) for it in pieces]):
            total = add(total, counts)
            writer.write_table(content)
    if not total.rows:
        raise DataError("read.header_only")
    return total


def _in_order(workers: Workers, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    submitted = (workers.executor.submit(or_refusal, job) for job in jobs)
    pending = deque(islice(submitted, workers.width))
    for _ in counted(jobs):
        pending.extend(islice(submitted, 1))
        if isinstance(answer := pending.popleft().result(), LogitReportError):
            raise answer
        yield answer


def _forms(piece: Callable[[], Sheet]) -> dict[str, set[Form]]:
    return forms(piece())


def _ranked(scorer: Scorer, piece: Callable[[], Sheet]) -> Tally:
    return scorer.rank(piece())


def _scored(
    scorer: Scorer, cuts: Cuts, piece: Callable[[], Sheet], shape: Callable[[Sheet, pa.Table], T]
) -> tuple[T, Counts]:
    sheet, names = piece(), scorer.added()
    added = scorer.score(sheet, cuts)
    noted = pc.sum(pc.not_equal(added[names["note"]], "")).as_py() or 0
    flagged = pc.sum(added[names["flag"]]).as_py() or 0 if "flag" in names else 0
    scored = len(sheet) - added.column(0).null_count
    return shape(sheet, added), Counts(len(sheet), scored, noted, flagged, len(sheet.footer_lines))


def _beside(types: dict[str, pa.DataType] | None, sheet: Sheet, added: pa.Table) -> pa.Table:
    own = own_columns(sheet, types)
    return pa.table([*own.columns, *added.columns], [*own.column_names, *added.column_names])


def _for_workbook(amounts: set[str], separator: str | None, sheet: Sheet, added: pa.Table) -> pa.Table:
    """A text file has no types, so its columns of plain numbers become numbers."""
    numbers = plain_number_columns(sheet, amounts, has_points=separator != ";") if separator else None
    return _beside(None, replace(sheet, typed=sheet.typed | numbers) if numbers else sheet, added)


def _for_text(separator: str, sheet: Sheet, added: pa.Table) -> pa.Buffer:
    # As a float, a long decimal would lose digits.
    sheet = replace(sheet, typed={name: it for name, it in sheet.typed.items() if pa.types.is_decimal(it.type)})
    return as_lines(_beside(None, sheet, added), separator, set(sheet.converted))
