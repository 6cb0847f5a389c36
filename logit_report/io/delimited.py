"""CSV, TSV and other delimited text, plain or gzipped."""

from __future__ import annotations

import codecs
import csv
import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..core import limits
from ..core.errors import DataError, OptionError
from ..core.parts import Integers
from ..i18n.messages import Message
from ..spec.options import Options
from .body import is_footnote, tidied
from .encoding import detected_encoding, named_encoding, telling_cells
from .files import InputFile
from .layout import HEAD_ROWS, header_notes, header_number, is_figure, locate_header, question_labels
from .separator import SEPARATOR_NAMES, find_separator
from .sheet import Sheet, Source, column_names, numbered, working_bytes

PIECE_BYTES = 16_000_000
_HEAD_BYTES = 2_000_000
# A block this size is parsed within the cache. A longer line is read record by record.
_BLOCK_BYTES = 2_000_000
_SAMPLE_BYTES = 4096
_SAMPLE_LINES = 2000


@dataclass
class _Scan:
    """What one pass over the bytes shows: where records can be cut, and a sample that betrays the encoding."""

    head: bytes = b""
    sample: bytes = b""
    size: int = 0
    lines: int = 1
    digest: str = ""
    cuts: list[tuple[int, int]] = field(default_factory=lambda: [(0, 1)])  # (byte, line)


def open_delimited(file: InputFile, options: Options, keep_ragged: bool = False) -> Source:
    asked, scan = header_number(options.header), _scan(file)
    encoding = named_encoding(options.encoding) if options.encoding else detected_encoding(scan.sample, options.lang)
    codec = encoding.name
    head = _decode(scan.head, codec, 1, final=scan.size == len(scan.head))
    if "\0" in head:
        raise DataError("read.not_text", path=file.name)
    # Whatever stands above a header that the user named is not even parsed.
    top = asked or 1
    head = "".join(islice(io.StringIO(head, newline=""), top - 1, None)) if top > 1 else head
    if asked and not head.strip():
        raise OptionError("read.no_such_header", number=asked)
    separator = find_separator(head)
    records = list(islice(_records(head, separator, top), HEAD_ROWS))
    rows = [record.cells for record in records]
    limits.check_columns(max(map(len, rows[:2]), default=0))
    prose = {index for index, record in enumerate(records) if record.is_prose}
    header = locate_header(rows, [record.first for record in records], asked, prose)
    line = records[header.first].first
    header_end = records[header.body - 1].last if header.body else 0
    if records[header.first].last > line + 1 and any(it.count(separator) >= 2 and "\n" in it for it in header.cells):
        raise DataError("read.unclosed_quote", line=line)
    body = [record for record in records[header.body :] if any(record.cells)]
    names, unnamed = column_names(_fitted_to_body(header.cells, [record.cells for record in body]))
    spaced = bool(body) and body[0].is_prose
    whole = _Piece(file, codec, separator, spaced, names, 0, None, 1, header_end, last=True, keep_ragged=keep_ragged)
    pieces = [whole]
    if file.format != "gzip" and not codec.startswith(("utf-16", "utf-32")):
        pieces = [replace(whole, start=a, stop=b, line=n, last=False) for (a, n), (b, _) in pairwise(scan.cuts)]
        pieces.append(replace(whole, start=scan.cuts[-1][0], line=scan.cuts[-1][1]))
    shown = Message(f"cleaned.{SEPARATOR_NAMES[separator]}")
    notes = [Message("cleaned.format", encoding=codec, separator=shown), *header_notes(rows, header, line)]
    return Source(
        names,
        pieces,
        separator=separator,
        unnamed=unnamed,
        labels=question_labels(header),
        encodings=encoding.guesses,
        notes=notes + ([Message("cleaned.title", line=top)] if top > 1 else []),
        choices=encoding.choices,
        memory=working_bytes(scan.size, min(scan.lines * len(names), scan.size)),
        digest=scan.digest,
    )


@contextmanager
def _unpacked(file: InputFile) -> Iterator[BinaryIO | gzip.GzipFile]:
    with file.open() as stream:
        yield gzip.GzipFile(fileobj=stream) if file.format == "gzip" else stream


def _scan(file: InputFile) -> _Scan:
    scan, digest, quotes = _Scan(), hashlib.sha256(), 0
    try:
        with _unpacked(file) as stream:
            while chunk := stream.read(PIECE_BYTES):
                chunk += stream.readline(PIECE_BYTES)
                if len(chunk) == 2 * PIECE_BYTES and b"\r" not in chunk[PIECE_BYTES:]:
                    raise DataError("limit.line", limit=PIECE_BYTES)
                # A short remainder joins the piece before it, so that totals and notes are seen with the rows above.
                if len(chunk) > PIECE_BYTES / 4 and quotes % 2 == 0 and scan.lines > scan.cuts[-1][1]:
                    scan.cuts.append((scan.size, scan.lines))
                scan.head += chunk[: _HEAD_BYTES - len(scan.head)]
                scan.sample = scan.sample or _sample(chunk)
                scan.size += len(chunk)
                if file.format == "gzip" and scan.size > limits.UNPACKED_BYTES:
                    raise DataError("limit.unpacked", path=file.name, limit=limits.UNPACKED_BYTES / 1e6)
                digest.update(chunk)
                codes = np.frombuffer(chunk, np.uint8)
                scan.lines += int(np.count_nonzero(codes == ord("\n")))
                quotes += int(np.count_nonzero(codes == ord('"'))) if b'"' in chunk else 0
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise file.damaged() from error
    scan.digest = digest.hexdigest()
    return scan


def _sample(chunk: bytes) -> bytes:
    """What shows the encoding, which may lie far down. UTF-16, with its zero bytes, cannot be cut into cells."""
    if b"\0" in chunk[:_SAMPLE_BYTES]:
        return chunk[:_SAMPLE_BYTES]
    if chunk.isascii():
        return b""
    lines = (line for line in io.BytesIO(chunk) if not line.isascii())
    return telling_cells(b"".join(islice(lines, _SAMPLE_LINES)))


def _decode(data: bytes, codec: str, line: int, final: bool = True) -> str:
    try:
        return codecs.getincrementaldecoder(codec)().decode(data, final).removeprefix("\ufeff")
    except UnicodeError as error:
        line += data[: getattr(error, "start", 0)].count(b"\n")
        raise DataError("read.encoding", encoding=codec, line=line) from error


class _Record(NamedTuple):
    first: int  # its first line
    last: int
    cells: list[str]
    is_prose: bool  # whether it has separators, and a space after each


def _records(text: str, separator: str, line: int) -> Iterator[_Record]:
    latest = ""

    def lines() -> Iterator[str]:
        nonlocal latest
        for latest in io.StringIO(text, newline=""):
            yield latest.strip(" \r\n") + "\n" if separator == " " else latest

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=separator != "\t")
    start, spaced = line, separator + " " if separator in ",;" else "\0"
    try:
        for row in reader:
            is_prose = 0 < len(row) - 1 == latest.count(spaced) == latest.count(separator)
            yield _Record(start, line + reader.line_num - 1, row, is_prose)
            start = line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error) and line + reader.line_num - 1 == start:
            raise DataError(
                "limit.cell", place=Message("place.line", number=start), limit=limits.CELL_CHARACTERS
            ) from error
        raise DataError("read.unclosed_quote", line=start) from error


def _rejoin_notes(records: list[_Record], separator: str) -> None:
    """Make one cell of each sentence below the table. A row of data typed with spaces has figures, or single words."""
    for index in reversed(range(len(records))):
        cells = records[index].cells
        wordy = 3 * sum(map(is_figure, cells)) <= len(cells) < sum(len(cell.split()) for cell in cells) - 1
        if records[index].is_prose and wordy:
            records[index] = records[index]._replace(cells=[f"{separator} ".join(cells)])
        elif any(cell.strip() for cell in cells[1:]) and not is_footnote(cells, len(cells)):
            break


def _fitted_to_body(header: list[str], body: list[list[str]]) -> list[str]:
    """The header, with the cell that R omits above row names and those that trailing separators add or lack."""
    widths = [len(row) for row in body]
    width = max(set(widths), key=widths.count, default=len(header))
    if width < len(header):
        return header if any(cell.strip() for cell in header[width:]) else header[:width]
    regular = [row for row in body if len(row) == width]
    if not any(cell.strip() for row in regular for cell in row[len(header) :]):
        return header + [""] * (width - len(header))
    row_names = width == len(header) + 1 and len({row[0] for row in regular}) == len(body) > 1
    # A decimal comma in a comma-separated file also adds a cell, so a first column of measurements is no row name.
    if row_names and all(re.fullmatch(r"\d+|\D.*", row[0]) for row in regular):
        return ["", *header]
    return header


@dataclass(frozen=True)
class _Piece:
    """A range of a file's bytes that begins and ends between records."""

    file: InputFile
    codec: str
    separator: str
    spaced: bool  # whether the rows of data have a space after each separator, as prose does
    names: list[str]
    start: int
    stop: int | None
    line: int
    header_end: int
    last: bool
    keep_ragged: bool

    def __call__(self) -> Sheet:
        with _unpacked(self.file) as stream:
            stream.seek(self.start)
            data = stream.read(-1 if self.stop is None else self.stop - self.start)
        if not (self.codec == "utf-8" and data.isascii()):
            data = _decode(data, self.codec, self.line).encode(errors="replace")
        skipped = max(0, self.header_end - self.line + 1)
        ends = [match.end() for match in islice(re.finditer(rb"\r\n|\r|\n|\Z", data), skipped)]
        data, line = data[ends[-1] if ends else 0 :].rstrip(b"\x1a"), self.line + skipped
        regular = self._regular(data, line)
        if regular is not None:
            return tidied(*regular, self.start == 0, self.last)
        return self._irregular(data.decode(), line)

    def _regular(self, data: bytes, line: int) -> tuple[pa.Table, Integers] | None:
        """The fast way, for when every line is one full record."""
        quoted = b'"' in data
        if self.last and self._ends_in_prose(data):
            return None
        if self.separator == " " or (quoted and (data.count(b'"') % 2 or f'{self.separator} "'.encode() in data)):
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=self.names, use_threads=False, block_size=_BLOCK_BYTES),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False, newlines_in_values=quoted),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        if quoted and len(table) != data.count(b"\n") + (not data.endswith(b"\n")):
            return None
        return table, numbered(line, len(table))

    def _ends_in_prose(self, data: bytes) -> bool:
        """A note can have just as many commas as a row."""
        ending, mark = data[-2000:].rstrip().rpartition(b"\n")[2], self.separator.encode()
        return not self.spaced and mark in b",;" and 0 < ending.count(mark + b" ") == ending.count(mark)

    def _irregular(self, text: str, line: int) -> Sheet:
        """Record by record: this allows for notes, stray separators and line breaks, and finds the line at fault."""
        width, rows, lines = len(self.names), [], []
        note: tuple[int, int] | None = None
        ragged: dict[int, int] = {}  # the cells found on each line that has too few or too many
        records = list(_records(text, self.separator, line))
        if self.last and not self.spaced:
            _rejoin_notes(records, self.separator)
        for first, last, row, _ in records:
            if last > first and any(self._swallows_rows(cell) for cell in row):
                raise DataError("read.unclosed_quote", line=first)
            if len(row) != width and any(cell.strip() for cell in row):
                if self.last and (note or is_footnote(row, width)):
                    note = note or (first, len(row))
                elif len(row) < width or any(cell.strip() for cell in row[width:]):
                    ragged[first] = len(row)
                    row = [*row[: width - 1], self.separator.join(row[width - 1 :])]
            rows.append((row + [""] * width)[:width] if len(row) != width else row)
            lines.append(first)
        # Where most rows are ragged, it is the header or the separator that is wrong.
        if ragged and not (self.keep_ragged and len(ragged) <= max(1, len(rows) // 2)):
            raise DataError("read.ragged", line=min(ragged), found=ragged[min(ragged)], expected=width)
        if lines and text.count('"') % 2 and rows[-1][-1].endswith("\n"):
            raise DataError("read.unclosed_quote", line=lines[-1])
        columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(width)]
        sheet = tidied(pa.table(columns, self.names), np.array(lines, dtype=np.int64), self.start == 0, self.last)
        if note and note[0] not in sheet.footer_lines:
            raise DataError("read.ragged", line=note[0], found=note[1], expected=width)
        return replace(sheet, ragged_lines=tuple(ragged))

    def _swallows_rows(self, cell: str) -> bool:
        """Whether a quoted cell's later lines are as wide as the table: prose has a space after its commas."""
        separators = re.compile(re.escape(self.separator) + "(?! )")
        return any(len(separators.findall(line)) >= len(self.names) - 1 > 0 for line in cell.splitlines()[1:])
