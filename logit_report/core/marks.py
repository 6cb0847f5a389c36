"""Telling our own outputs from the user's files, so that a path that the user did not name is safe to reuse.

A mark is `logit_report ORIGIN CONTENT`: a hash of what the file was made from, and a hash of the file without its mark.
A file that anyone has changed no longer matches its mark, and counts as the user's.
"""

from __future__ import annotations

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

_DIGITS = 16
_MARK = re.compile(rb"logit_report ([0-9a-f]{16}) ([0-9a-f]{16})")
# No report or picture of ours is larger, so a larger file need not be read.
_LARGEST_BYTES = 200_000_000


class _Carrier(NamedTuple):
    """How a format holds a mark unseen, and before which of its last bytes."""

    wrap: Callable[[bytes], bytes]
    ending: bytes


def _png_comment(mark: bytes) -> bytes:
    """A tEXt chunk: the data's length, the type, the data and a checksum (PNG specification, 5.3 and 11.3.3)."""
    data = b"Comment\0" + mark
    return struct.pack(">I", len(data)) + b"tEXt" + data + struct.pack(">I", zlib.crc32(b"tEXt" + data))


_CARRIERS = {
    ".html": _Carrier(lambda mark: b"<!-- " + mark + b" -->\n", b"</html>"),
    ".png": _Carrier(_png_comment, b"\0\0\0\0IEND"),
    ".svg": _Carrier(lambda mark: b"<!-- " + mark + b" -->", b"</svg>"),
    ".pdf": _Carrier(lambda mark: b"% " + mark + b"\n", b"startxref"),
    # A reader follows the file's offsets, and none leads past its end.
    ".tiff": _Carrier(lambda mark: mark, b""),
    ".tif": _Carrier(lambda mark: mark, b""),
}


def origin(*names: str) -> bytes:
    """What a file was made from, as its mark has it. Reports are sent on, so the names themselves stay out."""
    return _hash(os.fsencode("\0".join(names)))


def whereabouts(data: Path) -> str:
    """One name for every spelling of a path. Below the working folder, it stays the same if that folder is moved."""
    path, here = Path(os.path.realpath(data)), Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def marked(content: bytes, suffix: str, origin: bytes) -> bytes:
    """A page or a picture, with its mark inside."""
    carrier = _CARRIERS[suffix]
    at = content.rindex(carrier.ending)
    return content[:at] + carrier.wrap(_mark(origin, _hash(content))) + content[at:]


def mark_beside(path: Path, origin: bytes) -> None:
    """Mark a written table, which has no room inside, in a hidden file beside it."""
    _beside(path).write_bytes(_mark(origin, _file_hash(path)) + b"\n")


def origin_of(path: Path) -> bytes | None:
    """The origin of an unchanged file of ours. Anything else has none."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        if (carrier := _CARRIERS.get(path.suffix)) is None:
            mark = _MARK.match(_beside(path).read_bytes())
            return mark[1] if mark and mark[2] == _file_hash(path) else None
        content = path.read_bytes() if path.stat().st_size <= _LARGEST_BYTES else b""
    except OSError:
        return None
    marks = _MARK.finditer(content)
    return next((it[1] for it in marks if it[2] == _hash(content.replace(carrier.wrap(it[0]), b"", 1))), None)


def numbered(path: Path, suffix: str = "") -> Iterator[Path]:
    """`data.html`, `data-2.html`, `data-3.html` and so on."""
    yield path
    for number in count(2):
        yield path.with_name(f"{path.name.removesuffix(suffix)}-{number}{suffix}")


def free_path(path: Path, origin: bytes) -> Path:
    """The first of the numbered paths that holds nothing, or holds our own output of the same origin."""
    return next(it for it in numbered(path, path.suffix) if not os.path.lexists(it) or origin_of(it) == origin)


def _mark(origin: bytes, content: bytes) -> bytes:
    return b"logit_report " + origin + b" " + content


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.logit_report")


def _hash(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:_DIGITS].encode()


def _file_hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS].encode()
