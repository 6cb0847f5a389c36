"""What the headers of SPSS and SAS files say, and their reader does not pass on."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..core.errors import OptionError, QuestionError
from ..i18n.messages import Message
from ..i18n.strings import fold
from ..spec.options import suggestion
from .files import InputFile

_RECORD_BYTES = 80
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")
# Where a SAS file has its character set's number, and the numbers that mean "default" and "any".
_CHARACTER_SET, _UNSTATED = 70, (b"\x00", b"\xcc")


def states_encoding(file: InputFile) -> bool:
    """Transport files do not, nor those of Stata 13 and earlier, nor some of SAS's."""
    start = file.start(_CHARACTER_SET + 1)
    if file.format == "Stata":
        return bool(re.search(rb"<release>1(1[89]|[2-9]\d)", start))
    return start[_CHARACTER_SET:] not in _UNSTATED if file.format == "SAS" else file.format != "SAS transport"


def with_known_character_set(file: InputFile) -> InputFile:
    """The reader refuses a SAS character set that it has not heard of, even when it is told the encoding."""
    if file.format != "SAS":
        return file
    content = file.start(-1)
    return replace(file, content=content[:_CHARACTER_SET] + _UNSTATED[0] + content[_CHARACTER_SET + 1 :])


def spss_weight(file: InputFile, numeric: Sequence[str]) -> str | None:
    """The column that WEIGHT BY named, among the file's numeric columns.

    The header gives the position of its variable record. Text takes a record for every 8 bytes, so it is the numeric
    records that are counted. The layout is in the PSPP Developers Guide, "System File Format".
    """
    with file.open() as stream:
        header = stream.read(176)
        order = "<" if header[64] else ">"
        (position,) = struct.unpack_from(f"{order}i", header, 76)
        counted, width = 0, None
        for _ in range(position):
            record = stream.read(32).ljust(32)
            kind, width, has_label, missing_codes = struct.unpack_from(f"{order}4i", record)
            if kind != 2:
                raise file.damaged()
            label_bytes = struct.unpack(f"{order}i", stream.read(4))[0] if has_label else 0
            stream.seek(-(-label_bytes // 4) * 4 + 8 * abs(missing_codes), 1)
            counted += width == 0
    if counted > len(numeric):
        raise file.damaged()
    return numeric[counted - 1] if width == 0 else None


def portable_weight(file: InputFile, numeric: Sequence[str]) -> str | None:
    """Record 6 names it, after the number of variables (4) and the precision (5). Lengths are in base 30."""
    lines = file.start(2000).decode("latin-1").splitlines()
    text = "".join(line.ljust(_RECORD_BYTES) for line in lines)
    match = re.search(r"4[0-9A-T]+/(?:5[0-9A-T]+/)?6([0-9A-T]+)/(.*)", text.partition("SPSSPORT")[2].partition("/7")[0])
    name = match[2][: int(match[1], 30)] if match else None
    return name if name in numeric else None


def transport_member(file: InputFile, wanted: str | None) -> tuple[InputFile, str | None]:
    """One data set of a SAS transport file as a file of its own, and its name if there are several."""
    content = file.start(-1)
    starts = [match for match in _MEMBER.finditer(content) if match.start() % _RECORD_BYTES == 0]
    if not starts:
        raise file.damaged()
    members: dict[str, slice] = {}
    for match, (start, stop) in zip(starts, pairwise([*(it.start() for it in starts), len(content)]), strict=True):
        # The third record holds "SAS     ", and then the name.
        at = start + 2 * _RECORD_BYTES + 8
        name = content[at : at + (8 if match[1] == b"ER" else 32)].decode("latin-1").strip()
        members[name if name not in members else f"{name} ({len(members) + 1})"] = slice(start, stop)
    if wanted is None and len(members) > 1:
        raise QuestionError(Message("read.which_member"), [{"sheet": [name]} for name in members])
    chosen = next((name for name in members if wanted is None or fold(name) == fold(wanted)), None)
    if chosen is None:
        known = list(members)
        raise OptionError("read.unknown_member", name=wanted, hint=suggestion(wanted or "", known), known=known)
    if len(members) == 1:
        return file, None
    return replace(file, content=content[: starts[0].start()] + content[members[chosen]]), chosen
