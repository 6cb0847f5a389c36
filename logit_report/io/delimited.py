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
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..core import limits
from ..core.errors import DataError, OptionError
from ..core.parts import Integers
from ..i18n.messages import Message
from .body import is_footnote, tidied
from .layout import HEAD_ROWS, find_header, title_notes
from .sheet import Sheet, Source, column_names, numbered, working_bytes

PIECE_BYTES = 16_000_000
_HEAD_BYTES = 2_000_000
# A block this size is parsed within the cache. A longer line is read record by record.
_BLOCK_BYTES = 2_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")
_SEPARATORS = ",;\t|"
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}


@dataclass
class _Scan:
    """What one pass over the bytes shows: where records can be cut, and a sample that betrays the encoding."""

    head: bytes = b""
    sample: bytes = b""
    size: int = 0
    lines: int = 1
    digest: str = ""
    cuts: list[tuple[int, int]] = field(default_factory=lambda: [(0, 1)])  # (byte, line)


def open_delimited(path: Path, encoding: str | None) -> Source:
    scan = _scan(path)
    codec = _codec(encoding, scan.sample or scan.head[:4096])
    head = _decode(scan.head, codec, 1, final=scan.size == len(scan.head))
    if "\0" in head:
        raise DataError("read.not_text", path=path.name)
    separator = _separator(head)
    records = list(islice(_records(head, separator, 1), HEAD_ROWS))
    rows = [row for _, _, row in records]
    limits.check_columns(max(map(len, rows[:2]), default=0))
    at = find_header(rows)
    line, header_end, header = records[at]
    if any(cell.count(separator) >= 2 and "\n" in cell and header_end > line + 1 for cell in header):
        raise DataError("read.unclosed_quote", line=line)
    header = _fitted_to_body(header, [row for row in rows[at + 1 :] if any(row)])
    names, unnamed = column_names(header)
    whole = _Piece(path, codec, separator, names, 0, None, 1, header_end, last=True)
    pieces = [whole]
    if not _is_gzip(path) and not codec.startswith(("utf-16", "utf-32")):
        pieces = [replace(whole, start=a, stop=b, line=n, last=False) for (a, n), (b, _) in pairwise(scan.cuts)]
        pieces.append(replace(whole, start=scan.cuts[-1][0], line=scan.cuts[-1][1]))
    shown = Message(f"cleaned.{_SEPARATOR_NAMES[separator]}")
    notes = [Message("cleaned.format", encoding=codec, separator=shown), *title_notes(rows, at, line)]
    memory = working_bytes(scan.size, min(scan.lines * len(names), scan.size))
    return Source(names, pieces, separator=separator, unnamed=unnamed, notes=notes, memory=memory, digest=scan.digest)


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if _is_gzip(path) else path.open("rb")


def _scan(path: Path) -> _Scan:
    scan, digest, quotes = _Scan(), hashlib.sha256(), 0
    try:
        with _open(path) as file:
            while chunk := file.read(PIECE_BYTES):
                chunk += file.readline(PIECE_BYTES)
                if len(chunk) == 2 * PIECE_BYTES and b"\r" not in chunk[PIECE_BYTES:]:
                    raise DataError("limit.line", limit=PIECE_BYTES)
                # A short remainder joins the piece before it, so that totals and notes are seen with the rows above.
                if len(chunk) > PIECE_BYTES / 4 and quotes % 2 == 0 and scan.lines > scan.cuts[-1][1]:
                    scan.cuts.append((scan.size, scan.lines))
                scan.head += chunk[: _HEAD_BYTES - len(scan.head)]
                if not scan.sample and not chunk.isascii():
                    scan.sample = _unusual_lines(chunk)
                scan.size += len(chunk)
                if _is_gzip(path) and scan.size > limits.UNPACKED_BYTES:
                    raise DataError("limit.unpacked", path=path.name, limit=limits.UNPACKED_BYTES / 1e6)
                digest.update(chunk)
                codes = np.frombuffer(chunk, np.uint8)
                scan.lines += int(np.count_nonzero(codes == ord("\n")))
                quotes += int(np.count_nonzero(codes == ord('"'))) if b'"' in chunk else 0
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("read.damaged", path=path.name, format="gzip") from error
    scan.digest = digest.hexdigest()
    return scan


def _unusual_lines(chunk: bytes) -> bytes:
    """The bytes from the first line that is not ASCII, which may lie far beyond what a detector reads."""
    first = int(np.argmax(np.frombuffer(chunk, np.uint8) > 127))
    start = 0 if first < 10_000 else chunk.rfind(b"\n", 0, first) + 1
    return chunk[start : start + _HEAD_BYTES]


def _codec(named: str | None, sample: bytes) -> str:
    if named is None:
        import chardet

        named = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "utf-8"
        # To the detector, plain ASCII is cp1252.
        named = "utf-8" if named == "cp1252" and sample.isascii() else named
    try:
        "".encode(named)
        return codecs.lookup(named).name
    except (LookupError, ValueError) as error:
        raise OptionError("read.unknown_encoding", name=named) from error


def _decode(data: bytes, codec: str, line: int, final: bool = True) -> str:
    try:
        return codecs.getincrementaldecoder(codec)().decode(data, final).removeprefix("\ufeff")
    except UnicodeError as error:
        line += data[: getattr(error, "start", 0)].count(b"\n")
        raise DataError("read.encoding", encoding=codec, line=line) from error


def _separator(head: str) -> str:
    lines = [line for line in head.splitlines()[:40] if line.strip()]
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(lines)).splitlines()
    present = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in unquoted) > len(unquoted)]
    if len(present) > 1:
        import clevercsv

        sample = "\n".join(line for line in lines if len(line) < 20_000)
        dialect = clevercsv.Detector().detect(sample, delimiters=present, method="consistency")
        return dialect.delimiter if dialect and dialect.delimiter else present[0]
    anywhere = [mark for mark in _SEPARATORS if any(mark in line for line in unquoted)]
    return (present or anywhere or [" " if lines and all(" " in line.strip() for line in lines) else ","])[0]


def _records(text: str, separator: str, line: int) -> Iterator[tuple[int, int, list[str]]]:
    """Each record, with its first and last line."""
    lines = io.StringIO(text, newline="")
    trimmed = (row.strip(" \r\n") + "\n" for row in lines) if separator == " " else lines
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=separator != "\t")
    start = line
    try:
        for row in reader:
            yield start, line + reader.line_num - 1, row
            start = line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error) and line + reader.line_num - 1 == start:
            raise DataError(
                "limit.cell", place=Message("place.line", number=start), limit=limits.CELL_CHARACTERS
            ) from error
        raise DataError("read.unclosed_quote", line=start) from error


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

    path: Path
    codec: str
    separator: str
    names: list[str]
    start: int
    stop: int | None
    line: int
    header_end: int
    last: bool

    def __call__(self) -> Sheet:
        with _open(self.path) as file:
            file.seek(self.start)
            data = file.read(-1 if self.stop is None else self.stop - self.start)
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

    def _irregular(self, text: str, line: int) -> Sheet:
        """Record by record: this allows for notes, stray separators and line breaks, and finds the line at fault."""
        width, rows, lines = len(self.names), [], []
        note: tuple[int, int] | None = None
        for first, last, row in _records(text, self.separator, line):
            if last > first and any(self._swallows_rows(cell) for cell in row):
                raise DataError("read.unclosed_quote", line=first)
            if len(row) != width and any(cell.strip() for cell in row):
                if is_footnote(row, width) and self.last:
                    note = note or (first, len(row))
                elif len(row) < width or any(cell.strip() for cell in row[width:]):
                    raise DataError("read.ragged", line=first, found=len(row), expected=width)
            rows.append((row + [""] * width)[:width] if len(row) != width else row)
            lines.append(first)
        if lines and text.count('"') % 2 and rows[-1][-1].endswith("\n"):
            raise DataError("read.unclosed_quote", line=lines[-1])
        columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(width)]
        sheet = tidied(pa.table(columns, self.names), np.array(lines, dtype=np.int64), self.start == 0, self.last)
        if note and note[0] not in sheet.footer_lines:
            raise DataError("read.ragged", line=note[0], found=note[1], expected=width)
        return sheet

    def _swallows_rows(self, cell: str) -> bool:
        """Whether a quoted cell's later lines are as wide as the table: prose has a space after its commas."""
        separators = re.compile(re.escape(self.separator) + "(?! )")
        return any(len(separators.findall(line)) >= len(self.names) - 1 > 0 for line in cell.splitlines()[1:])
