"""The files that the user named, and the format of each."""

from __future__ import annotations

import glob
import hashlib
import io
import os
import re
import sys
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..core import limits
from ..core.errors import DataError
from ..core.paths import user_path
from ..spec.options import suggestion

STANDARD_INPUT = "-"
_ZIP, _OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Each format's suffixes, and the first bytes that its files can have.
_FORMATS: dict[str, tuple[tuple[str, ...], tuple[bytes, ...]]] = {
    "text": ((".csv", ".tsv", ".txt", ".tab", ".dat"), ()),
    "gzip": ((".gz",), (b"\x1f\x8b",)),
    "Excel": ((".xlsx", ".xlsm", ".xls"), (_ZIP, _OFFICE)),
    "Parquet": ((".parquet", ".pq"), (b"PAR1\x15",)),
    "SPSS": ((".sav", ".zsav"), (b"$FL2", b"$FL3")),
    "SPSS portable": ((".por",), ()),
    "Stata": ((".dta",), (b"<stata_dta>",)),
    "SAS": ((".sas7bdat",), (bytes(12) + b"\xc2\xea\x81\x60",)),
    "SAS transport": ((".xpt",), (b"HEADER RECORD*",)),
    "PDF": ((), (b"%PDF-",)),
    "HTML": ((), (b"<!doctype html", b"<!DOCTYPE html", b"<!DOCTYPE HTML", b"<html", b"<HTML")),
    "XML": ((), (b"<?xml",)),
    "JSON": ((), (b'{"', b"{\n", b"{\r", b"[{", b"[\n", b"[\r")),
}
_BY_SUFFIX = {suffix: name for name, (suffixes, _) in _FORMATS.items() for suffix in suffixes}
_UNREAD = (".ods", ".xlsb", ".numbers", ".zip", ".rds", ".rda", ".rdata", ".jmp", ".json", ".feather", ".docx", ".pdf")
# These tables keep their superseded rows, and only a log says which files still count.
_TABLE_LOGS = {
    "_delta_log": "Delta Lake",
    ".hoodie": "Apache Hudi",
    "metadata/[v0-9]*.metadata.json": "Apache Iceberg",
    "snapshot/LATEST": "Apache Paimon",
}
_ABOUT_THE_DATA = re.compile(r"(?i)(read_?me|licen[cs]e|manifest)\b")
_LITTER = re.compile(r"(?i)\._.*|~\$.*|\.DS_Store|Thumbs\.db|desktop\.ini|.*\.sas7bcat")


@dataclass(frozen=True)
class InputFile:
    """A file on disk, or the bytes of standard input, which are never written to one."""

    path: Path
    format: str
    content: bytes | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.path.name

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)

    def start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def digest(self) -> str:
        digest = hashlib.sha256()
        with self.open() as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        return digest.hexdigest()

    def damaged(self) -> DataError:
        return DataError("read.damaged", path=self.name, format=self.format)


class Listing(NamedTuple):
    files: list[Path]
    skipped: list[Path]


def named_format(path: Path) -> str:
    return _BY_SUFFIX.get(path.suffix.lower(), "text")


def on_disk(path: Path) -> InputFile:
    """A file of the format that its name promises, once its first bytes do not gainsay it."""
    if path.suffix.lower() in _UNREAD:
        raise DataError("read.other_format", suffix=path.suffix)
    file = InputFile(path, named_format(path))
    try:
        actual = _marked_format(file.start(64))
    except OSError as error:
        raise DataError("read.unreadable", path=path.name, reason=error.strerror) from error
    if actual not in (None, file.format):
        raise DataError("read.misnamed", path=path.name, actual="Excel / zip" if actual == "Excel" else actual)
    return file


def standard_input() -> InputFile:
    """It has no name, so its first bytes tell its format."""
    content = io.BytesIO()
    try:
        while sys.stdin and (chunk := sys.stdin.buffer.read(1 << 24)):
            content.write(chunk)
            limits.check_memory(2 * content.tell())
    except OSError as error:
        raise DataError("read.unreadable", path=STANDARD_INPUT, reason=error.strerror) from error
    format_name = _marked_format(content.getvalue()[:64]) or "text"
    if format_name not in _BY_SUFFIX.values():
        raise DataError("read.other_format", suffix=format_name)
    return InputFile(Path(STANDARD_INPUT), format_name, content.getvalue())


def _marked_format(start: bytes) -> str | None:
    if not start:
        raise DataError("read.empty")
    return next((name for name, (_, marks) in _FORMATS.items() if start.startswith(marks)), None)


def list_files(data: str | os.PathLike[str]) -> Listing:
    """The files that a path, a folder or a pattern names, in order, and those among them that are not read."""
    if data == STANDARD_INPUT:
        return Listing([], [])
    path = user_path(data)
    if os.path.isfile(path):  # noqa: PTH113 (unlike Path's, this one is False for a name too long)
        return Listing([path], [])
    matches = [path] if os.path.isdir(path) else list(map(Path, glob.glob(str(path))))  # noqa: PTH112, PTH207
    listing = Listing([], [])
    for match in matches:
        for file in _within(match) if match.is_dir() else [match]:
            is_data = file == match or (file.suffix.lower() in _BY_SUFFIX and not _ABOUT_THE_DATA.match(file.name))
            hidden = _is_hidden(file, path)
            if is_data and not hidden and file.is_file():
                listing.files.append(file)
            elif (is_data or not hidden) and not _LITTER.fullmatch(file.name):
                listing.skipped.append(file)
    if not listing.files:
        beside = [file.name for file in path.parent.glob("*")] if os.path.isdir(path.parent) else []  # noqa: PTH112
        raise DataError("read.not_found", path=str(data), hint=suggestion(path.name, set(beside) - {path.name}))
    _refuse_logged_tables(listing.files)
    return Listing(sorted(listing.files), sorted(listing.skipped))


def _within(folder: Path) -> list[Path]:
    """Everything in a folder but its sub-folders. A link to a folder is listed, and not followed."""

    def refuse(error: OSError) -> None:
        if not _is_hidden(Path(error.filename), folder):
            raise DataError("read.unreadable", path=Path(error.filename).name, reason=error.strerror) from error

    found = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        found += [Path(parent, name) for name in files]
        found += [link for name in folders if (link := Path(parent, name)).is_symlink()]
    return found


def _is_hidden(file: Path, named: Path) -> bool:
    """Editors and Spark keep copies of the data in files and folders with such names."""
    folders = [
        part for part, asked in zip_longest(file.parts[:-1], named.parts) if part and part[0] != (asked or " ")[0]
    ]
    # A folder named _date=2026 holds a column's value.
    return any(part.startswith((".", "_", "~$")) for part in (*(it for it in folders if "=" not in it), file.name))


def _refuse_logged_tables(files: list[Path]) -> None:
    """The log can stand in any folder above a Parquet file, as when one partition alone is named."""
    for file in files:
        if re.fullmatch(r"ducklake-[0-9a-f-]{36}.*\.parquet", file.name):
            raise DataError("read.logged_table", path=file.absolute().parent.name, format="DuckLake")
    folders = {file.parent for file in files if named_format(file) == "Parquet"}
    for folder in sorted({above for it in folders for above in (it.resolve(), *it.resolve().parents)}):
        for pattern, name in _TABLE_LOGS.items():
            if next(glob.iglob(pattern, root_dir=folder), None):  # noqa: PTH207 (it passes over what it may not read)
                raise DataError("read.logged_table", path=folder.name, format=name)
