"""Putting outputs in place: all of them or none, and never over an input."""

from __future__ import annotations

import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...core.errors import OutputError


def check_outputs(paths: Sequence[Path], suffixes: Sequence[str], inputs: Iterable[Path]) -> None:
    """Refuse before the work what would fail after it."""
    for path in paths:
        if path.suffix.lower() not in suffixes:
            raise OutputError("output.format", path=str(path), suffixes=list(suffixes))
    _check_places(paths, list(inputs))


def _check_places(paths: Iterable[Path], inputs: Sequence[Path]) -> None:
    for path in paths:
        try:
            found = path.stat()
        except FileNotFoundError:
            continue
        except (OSError, ValueError) as error:
            raise OutputError("output.unwritable", path=str(path), reason=getattr(error, "strerror", error)) from error
        if stat.S_ISDIR(found.st_mode):
            raise OutputError("output.is_folder", path=str(path))
        if not stat.S_ISREG(found.st_mode):
            raise OutputError("output.is_device", path=str(path))
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise OutputError("output.is_input", path=str(path))


class Staging:
    """Files written beside their destinations, under names that nobody would open."""

    def __init__(self, inputs: Sequence[Path]) -> None:
        self._inputs = inputs
        self._drafts: dict[Path, Path] = {}
        self._folders: list[Path] = []
        self.current = Path()

    def open(self, path: Path) -> BinaryIO:
        self.current = path
        _check_places([path], self._inputs)
        path = path.resolve()
        for folder in reversed([parent for parent in path.parents if not parent.exists()]):
            folder.mkdir()
            self._folders.append(folder)
        draft = self._drafts.setdefault(path, path.with_name(f".{secrets.token_hex(8)}.part"))
        file = draft.open("wb")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        return file

    def write(self, files: Mapping[Path, bytes]) -> None:
        for path, content in files.items():
            with self.open(path) as file:
                file.write(content)

    def commit(self) -> None:
        for path in self._drafts:
            if path.exists():
                # A file that Word or Excel holds open cannot be replaced: learn that before any other one is.
                self.current = path
                os.close(os.open(path, os.O_WRONLY))
        for path, draft in self._drafts.items():
            self.current = path
            draft.replace(path)

    def discard(self) -> None:
        for draft in self._drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(self._folders):
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def staged(inputs: Sequence[Path]) -> Iterator[Staging]:
    staging = Staging(inputs)
    try:
        yield staging
        staging.commit()
    except BaseException as error:
        staging.discard()
        if isinstance(error, OSError):
            raise OutputError("output.unwritable", path=str(staging.current), reason=error.strerror) from error
        raise
