"""Several files as one table."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote

import pyarrow as pa

from ..core.errors import DataError, QuestionError
from ..core.places import FILE_SHIFT
from ..i18n.messages import Message
from .sheet import Sheet, Source

T = TypeVar("T")


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Say which of the files a refusal is about."""
    try:
        yield
    except DataError as error:
        raise DataError("read.in_file", file=file, problem=error.message) from error


def combined(sources: Sequence[Source], names: Sequence[str]) -> Source:
    """`names` are the files' paths, from the folder that holds them all."""
    first = sources[0]
    _check_alike(sources, names)
    # Folders named column=value hold that column's value, as Spark, Hive and Dask write them.
    keys = [dict(part.split("=", 1) for part in name.split("/")[:-1] if "=" in part) for name in names]
    added = [key for key in keys[0] if key not in first.names and all(key in found for found in keys)]
    pieces = [
        _InFile(piece, index, names[index], first.names, {key: keys[index][key] for key in added})
        for index, source in enumerate(sources)
        for piece in source.pieces
    ]
    # One file that leaves no doubt about the code page settles it for the others.
    guesses = min((source.encodings for source in sources if source.encodings), key=len, default=())
    return replace(
        first,
        names=first.names + added,
        pieces=pieces,
        has_lines=all(source.has_lines for source in sources),
        separator=next((source.separator for source in sources if source.separator), None),
        codes={name: _merged(source.codes[name] for source in sources) for name in first.codes},
        value_labels={
            name: _merged(source.value_labels.get(name, {}) for source in sources)
            for name in _merged(source.value_labels for source in sources)
        },
        encodings=guesses,
        notes=_distinct(note for source in sources for note in source.notes),
        choices=tuple(_distinct(choice for source in sources for choice in source.choices)),
        findings=tuple(_distinct(finding for source in sources for finding in source.findings)),
        digest=hashlib.sha256("".join(source.digest for source in sources).encode()).hexdigest(),
        memory=sum(source.memory for source in sources),
    )


def _check_alike(sources: Sequence[Source], names: Sequence[str]) -> None:
    first = sources[0]
    for name, source in zip(names, sources, strict=True):
        if differing := sorted(set(source.names) ^ set(first.names)):
            raise DataError("read.different_columns", first=names[0], other=name, columns=differing)
        if differing := sorted((source.codes.keys() ^ first.codes.keys()) | (source.labelled ^ first.labelled)):
            raise DataError("read.different_labels", first=names[0], other=name, columns=differing)
        if differing := sorted(source.percentages ^ first.percentages):
            raise DataError("read.different_percentages", first=names[0], other=name, columns=differing)
        if source.weights != first.weights:
            raise DataError("read.different_weights", first=names[0], other=name)
    # The separator hints at the decimal mark, and that is settled once for all the files.
    separators = _merged({it.separator: name} for name, it in zip(names, sources, strict=True) if it.separator)
    if len(separators) > 1:
        one, other, *_ = separators.values()
        raise DataError("read.different_separators", first=one, other=other)
    pages = _merged({it.encodings[0]: name} for name, it in zip(names, sources, strict=True) if it.encodings)
    if len(pages) > 1:
        question = Message("read.different_encodings", files=list(pages.values()), encodings=list(pages))
        raise QuestionError(question, [{"encoding": [page]} for page in pages])


def _merged(mappings: Iterable[dict[Any, T]]) -> dict[Any, T]:
    """The first file to give a key has the say."""
    merged: dict[Any, T] = {}
    for mapping in mappings:
        for key, value in mapping.items():
            merged.setdefault(key, value)
    return merged


def _distinct(said: Iterable[T]) -> list[T]:
    return list({repr(it): it for it in said}.values())


@dataclass(frozen=True)
class _InFile:
    """A piece of one of several files, with its columns in the first file's order."""

    piece: Callable[[], Sheet]
    file: int
    path: str
    names: list[str]
    constants: dict[str, str]

    def __call__(self) -> Sheet:
        with naming(self.path):
            sheet, shift = self.piece(), self.file << FILE_SHIFT
        table = sheet.table.select(self.names)
        for name, value in self.constants.items():
            text = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            table = table.append_column(name, pa.repeat(text, len(table)))
        footers, headers = (tuple(line + shift for line in it) for it in (sheet.footer_lines, sheet.header_lines))
        ragged = tuple(line + shift for line in sheet.ragged_lines)
        return replace(
            sheet,
            table=table,
            lines=sheet.lines + shift,
            footer_lines=footers,
            header_lines=headers,
            ragged_lines=ragged,
        )
