"""Opening whatever the user named: a file, a folder, a pattern or a data frame."""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from pathlib import Path
from typing import Any

from ..core import limits
from ..core.errors import DataError, OptionError
from ..core.parts import LocalParts, Parts
from ..core.places import FILE_SHIFT
from ..spec.options import Options, suggestion
from .delimited import open_delimited
from .sheet import Sheet, Source, file_digest, working_bytes
from .typed import open_frame, open_parquet, parquet_bytes

_ZIP, _OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Each format's suffixes, and the first bytes that its files can have.
_FORMATS: dict[str, tuple[tuple[str, ...], tuple[bytes, ...]]] = {
    "Excel": ((".xlsx", ".xlsm", ".xls"), (_ZIP, _OFFICE)),
    "Parquet": ((".parquet", ".pq"), (b"PAR1\x15",)),
    "SPSS": ((".sav", ".zsav", ".por"), (b"$FL2", b"$FL3")),
    "Stata": ((".dta",), (b"<stata_dta>",)),
    "SAS": ((".sas7bdat", ".xpt"), (b"HEADER RECORD*", bytes(12) + b"\xc2\xea\x81\x60")),
    "gzip": ((".gz",), (b"\x1f\x8b",)),
    "PDF": ((), (b"%PDF-",)),
    "HTML": ((), (b"<!doctype html", b"<!DOCTYPE html", b"<!DOCTYPE HTML", b"<html", b"<HTML")),
    "XML": ((), (b"<?xml",)),
    "JSON": ((), (b'{"', b"{\n", b"{\r", b"[{", b"[\n", b"[\r")),
}
_UNREAD = (".ods", ".xlsb", ".numbers", ".zip", ".rds", ".rda", ".rdata", ".jmp", ".json", ".feather", ".docx", ".pdf")
_IN_FOLDERS = (".csv", ".tsv", ".gz", ".parquet", ".pq")


def input_files(data: str | os.PathLike[str]) -> list[Path]:
    """The files that a path, a folder or a pattern names, in order."""
    path = Path(os.path.expanduser(data))  # noqa: PTH111 (unlike Path's, this one lets "~name.csv" be)
    if os.path.isfile(path):  # noqa: PTH113 (unlike Path's, this one is False for a name too long)
        return [path]
    if os.path.isdir(path):  # noqa: PTH112
        found = [file for file in path.rglob("*") if file.suffix.lower() in _IN_FOLDERS]
    else:
        found = [Path(name) for name in glob.glob(str(path))]  # noqa: PTH207
    files = sorted(file for file in found if file.is_file() and not _is_hidden(file, path))
    if not files:
        beside = [file.name for file in path.parent.glob("*")] if os.path.isdir(path.parent) else []  # noqa: PTH112
        raise DataError("read.not_found", path=str(data), hint=suggestion(path.name, set(beside) - {path.name}))
    return files


def _is_hidden(file: Path, named: Path) -> bool:
    """Editors and Spark keep copies of the data in files and folders with such names."""
    folders = [
        part for part, asked in zip_longest(file.parts[:-1], named.parts) if part and part[0] != (asked or " ")[0]
    ]
    # A folder named _date=2026 holds a column's value.
    return any(part.startswith((".", "_", "~$")) for part in (*(it for it in folders if "=" not in it), file.name))


def is_dask_frame(data: Any) -> bool:
    return type(data).__module__.startswith("dask") and hasattr(data, "columns")


def open_source(data: Any, options: Options, spread: Callable[[Sequence[Path]], Parts[Path]] = LocalParts) -> Source:
    """Describe the input without yet loading it. `spread` shares its files out among threads or workers."""
    if not isinstance(data, str | os.PathLike):
        import pandas as pd

        if not isinstance(data, pd.DataFrame):
            raise DataError("read.not_a_table", kind=type(data).__name__)
        refuse_unused(options, "DataFrame")
        return open_frame(data)
    files = input_files(data)
    sources = spread([file.absolute() for file in files]).collect(_open_file, options)
    root = Path(os.path.commonpath([file.absolute().parent for file in files]))
    names = [file.absolute().relative_to(root).as_posix() for file in files]
    first = replace(sources[0], files=names)
    if len(files) == 1:
        return first
    for name, source in zip(names, sources, strict=True):
        if differing := sorted(set(source.names) ^ set(first.names)):
            raise DataError("read.different_columns", first=names[0], other=name, columns=differing)
        # The separator hints at the decimal mark, and that is settled once for all the files.
        if source.separator and first.separator not in (None, source.separator):
            raise DataError(
                "read.different_separators", first=next(compress(names, (it.separator for it in sources))), other=name
            )
        if differing := sorted(source.codes.keys() ^ first.codes.keys()):
            raise DataError("read.different_labels", first=names[0], other=name, columns=differing)
        first = replace(first, separator=first.separator or source.separator)
    # Folders named column=value hold that column's value, as Spark, Hive and Dask write them.
    keys = [dict(part.split("=", 1) for part in name.split("/")[:-1] if "=" in part) for name in names]
    added = [key for key in keys[0] if key not in first.names and all(key in found for found in keys)]
    pieces = [
        _InFile(piece, index, first.names, {key: keys[index][key] for key in added})
        for index, source in enumerate(sources)
        for piece in source.pieces
    ]
    digest = hashlib.sha256("".join(source.digest for source in sources).encode()).hexdigest()
    memory = sum(source.memory for source in sources)
    return replace(first, names=first.names + added, pieces=pieces, digest=digest, memory=memory)


def check_fits_in_memory(data: Any) -> None:
    if isinstance(data, str | os.PathLike):
        sizes = (
            parquet_bytes(file) if _format(file) == "Parquet" else working_bytes(file.stat().st_size, 0)
            for file in input_files(data)
        )
        limits.check_memory(sum(sizes))


def load_locally(source: Source) -> LocalParts[Sheet]:
    limits.check_memory(source.memory)
    sheets = LocalParts(source.pieces).map(lambda piece: piece()).items
    rows = sum(map(len, sheets))
    return LocalParts([part for sheet in sheets for part in sheet.divided(rows)])


def _format(path: Path) -> str:
    """The format that the name promises, once the first bytes do not gainsay it."""
    if path.suffix.lower() in _UNREAD:
        raise DataError("read.other_format", suffix=path.suffix)
    named = next((name for name, (suffixes, _) in _FORMATS.items() if path.suffix.lower() in suffixes), "text")
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise DataError("read.unreadable", path=path.name, reason=error.strerror) from error
    if not start:
        raise DataError("read.empty")
    actual = next((name for name, (_, marks) in _FORMATS.items() if start.startswith(marks)), None)
    if actual not in (None, named):
        raise DataError("read.misnamed", path=path.name, actual="Excel / zip" if actual == "Excel" else actual)
    return "text" if named == "gzip" else named


def _open_file(path: Path, options: Options) -> Source:
    format_name = _format(path)
    refuse_unused(options, format_name)
    if format_name == "text":
        return open_delimited(path, options.encoding)
    if format_name == "Parquet":
        return open_parquet(path)
    if format_name == "Excel":
        from .workbook import open_workbook

        source = open_workbook(path, options.sheet)
    else:
        from .labelled import open_labelled

        source = open_labelled(path, format_name, options.encoding)
    return replace(source, digest=file_digest(path))


def refuse_unused(options: Options, format_name: str) -> None:
    if options.sheet is not None and format_name != "Excel":
        raise OptionError("read.sheet_needs_workbook")
    if options.encoding is not None and format_name in ("Excel", "Parquet", "DataFrame"):
        raise OptionError("read.encoding_needs_text", format=format_name)


@dataclass(frozen=True)
class _InFile:
    """A piece of one of several files, with its columns in the first file's order."""

    piece: Callable[[], Sheet]
    file: int
    names: list[str]
    constants: dict[str, str]

    def __call__(self) -> Sheet:
        from urllib.parse import unquote

        import pyarrow as pa

        sheet, shift = self.piece(), self.file << FILE_SHIFT
        table = sheet.table.select(self.names)
        for name, value in self.constants.items():
            text = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            table = table.append_column(name, pa.repeat(text, len(table)))
        footers, headers = (tuple(line + shift for line in it) for it in (sheet.footer_lines, sheet.header_lines))
        return Sheet(table, sheet.lines + shift, sheet.blank_rows, footers, headers, sheet.codes, sheet.typed)
