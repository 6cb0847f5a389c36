"""Opening whatever the user named: a file, a folder, a pattern, standard input or a table in memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import limits
from ..core.errors import OptionError
from ..core.host import spare_pandas
from ..core.parts import LocalParts, Parts
from ..core.streamed import StreamedParts
from ..results.findings import choice
from ..spec.options import Options
from .delimited import open_delimited
from .files import STANDARD_INPUT, InputFile, list_files, named_format, on_disk, standard_input
from .several import combined, naming
from .sheet import Sheet, Source, joined, working_bytes
from .typed import open_in_memory

_TEXT = frozenset({"text", "gzip"})
# The formats that have a use for each option.
_TAKE_SHEET = frozenset({"Excel", "SAS transport"})
_TAKE_HEADER = _TEXT | {"Excel"}
_TAKE_ENCODING = _TEXT | {"SPSS", "Stata", "SAS", "SAS transport"}


def input_files(data: str | os.PathLike[str]) -> list[Path]:
    """The files that a path, a folder or a pattern names, in order. Standard input is no file."""
    return list_files(data).files


def is_dask_frame(data: Any) -> bool:
    return type(data).__module__.startswith("dask") and hasattr(data, "columns")


def open_source(
    data: Any,
    options: Options,
    spread: Callable[[Sequence[Path]], Parts[Path]] = LocalParts,
    *,
    keep_ragged: bool = False,
) -> Source:
    """Describe the input without yet loading it. `spread` shares its files out among threads or workers.

    With `keep_ragged`, a row with too few or too many cells is listed in its sheet, and not refused.
    """
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        refuse_unused(options, "DataFrame")
        return open_in_memory(data)
    if data == STANDARD_INPUT:
        if options.scheduler:
            raise OptionError("read.piped_to_cluster")
        piped = standard_input()
        refuse_unused(options, piped.format)
        return replace(_open_file(piped, options, keep_ragged), files=[STANDARD_INPUT])
    files, skipped = ([path.absolute() for path in paths] for paths in list_files(data))
    refuse_unused(options, *dict.fromkeys(map(named_format, files)))
    names = _short_names(files, files)
    sources = spread(files).collect(_open_path, options, _root(files) if len(files) > 1 else None, keep_ragged)
    source = replace(combined(sources, names) if len(files) > 1 else sources[0], files=names)
    if source.has_lines:  # all of it is text, whose reader has no use for pandas
        spare_pandas()
    if not skipped:
        return source
    passed_over = choice("skipped_files", "", count=len(skipped), files=_short_names(skipped, files + skipped))
    return replace(source, choices=(*source.choices, passed_over))


def check_fits_in_memory(data: Any) -> None:
    if isinstance(data, str | os.PathLike):
        limits.check_memory(sum(map(_working_bytes, input_files(data))))


def load_locally(source: Source) -> LocalParts[Sheet]:
    limits.check_memory(source.memory)
    sheets = joined(StreamedParts(source.pieces).keep().items)
    rows = sum(map(len, sheets))
    return LocalParts([part for sheet in sheets for part in sheet.divided(rows)])


def refuse_unused(options: Options, *formats: str) -> None:
    """An option is refused if none of the input's formats has a use for it."""
    if options.sheet is not None and _TAKE_SHEET.isdisjoint(formats):
        raise OptionError("read.sheet_needs_workbook")
    if options.header is not None and _TAKE_HEADER.isdisjoint(formats):
        raise OptionError("read.header_needs_rows", format=formats[0])
    if options.encoding is not None and _TAKE_ENCODING.isdisjoint(formats):
        raise OptionError("read.encoding_needs_text", format=formats[0])


def _root(files: Collection[Path]) -> Path:
    return Path(os.path.commonpath(list({file.parent for file in files})))


def _short_names(files: Sequence[Path], among: Collection[Path]) -> list[str]:
    depth = len(_root(among).parts)
    return ["/".join(file.parts[depth:]) for file in files]


def _working_bytes(path: Path) -> int:
    if named_format(path) != "Parquet":
        return working_bytes(path.stat().st_size, 0)
    from .parquet import parquet_bytes

    return parquet_bytes(on_disk(path))


def _open_path(path: Path, options: Options, folder: Path | None, keep_ragged: bool) -> Source:
    """`folder` is given where the file is one of several."""
    if folder is None:
        return _open_file(on_disk(path), options, keep_ragged)
    with naming(path.relative_to(folder).as_posix()):
        return _open_file(on_disk(path), options, keep_ragged)


def _open_file(file: InputFile, options: Options, keep_ragged: bool) -> Source:
    if file.format in _TEXT:
        return open_delimited(file, options, keep_ragged)
    if file.format == "Parquet":
        from .parquet import open_parquet

        source = open_parquet(file)
    elif file.format == "Excel":
        from .workbook import open_workbook

        source = open_workbook(file, options)
    else:
        from .labelled import open_labelled

        source = open_labelled(file, options if file.format in _TAKE_ENCODING else replace(options, encoding=None))
    return replace(source, digest=file.digest())
