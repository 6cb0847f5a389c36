"""Changes to the raw cells, made before a column's type is decided."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from ...core.errors import OptionError
from ...core.parts import Parts
from ...design.steps import Recoding, Replacement
from ...i18n.messages import Message
from ...i18n.numbers import exact
from ...i18n.strings import fold, natural_order, squeeze
from ...io.sheet import Sheet
from ...results.findings import Finding
from ...spec.options import suggestion
from ..cells import marked_numbers
from .remarks import Remarks


def value_key(text: str) -> str:
    """Equal for two spellings of a value: 1 and 1.0, or Male and male, but not the genotypes Aa and aa."""
    text = squeeze(text)
    if re.fullmatch(r"[-+−]?[\d.]+([eE][-+]?\d{1,2})?", text) and len(text) < 16 and (number := marked_numbers([text])):
        return exact(number[0])
    return text if is_genotype(text) else fold(text)


def is_genotype(text: str) -> bool:
    """Such as Aa or AaBb, in which letter case counts."""
    return bool(re.fullmatch(r"(([a-z])/?\2)+", text, re.I))


def no_such_level(option: str, column: str, level: str, levels: Sequence[str]) -> OptionError:
    hint = suggestion(level, levels)
    return OptionError("option.no_level", option=option, column=column, level=level, levels=levels, hint=hint)


def distinct_cells(sheet: Sheet, name: str) -> list[str]:
    return list(sheet.table[name].cast(pa.string()).drop_null().unique().to_pylist())


def rewritten(sheet: Sheet, name: str, rewrite: Callable[[str], str]) -> Sheet:
    """The sheet with a column's cells rewritten, each distinct one once."""
    encoded = sheet.table[name].cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
    column = pa.array(map(rewrite, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
    return replace(
        sheet,
        table=sheet.table.set_column(sheet.table.column_names.index(name), name, column),
        codes={other: it for other, it in sheet.codes.items() if other != name},
        converted={other: it for other, it in sheet.converted.items() if other != name},
        sorted_cells={key: it for key, it in sheet.sorted_cells.items() if key[0] != name},
    )


def translated(sheet: Sheet, name: str, pairs: Iterable[tuple[str, str]]) -> Sheet:
    new = {value_key(old): text for old, text in pairs}
    return rewritten(sheet, name, lambda text: new.get(value_key(text), text))


def recoded(sheet: Sheet, name: str, recodings: Sequence[Recoding], as_amount: bool) -> Sheet:
    """A labelled column that has to be an amount is recoded by its codes."""
    if recodings and as_amount and name in sheet.codes:
        sheet = translated(sheet, name, ((label, exact(code)) for label, code in sheet.codes[name].items()))
    for recoding in recodings:
        sheet = translated(sheet, name, ((old, it.new) for it in recoding for old in it.old))
    return sheet


def recoded_text(text: str, recodings: Sequence[Recoding]) -> str:
    for recoding in recodings:
        text = next((it.new for it in recoding if value_key(text) in map(value_key, it.old)), text)
    return text


def as_shown(sheet: Sheet, names: Iterable[str]) -> Sheet:
    """A workbook stores 50% as 0.5. It is read as it is shown, and so as it would be from a text file."""
    for name in sheet.percentages.intersection(names):
        sheet = rewritten(sheet, name, lambda text: f"{it[0] * 100:.13g}%" if (it := marked_numbers([text])) else text)
    return replace(sheet, percentages=sheet.percentages.difference(names))


def checked_recoding(
    sheets: Parts[Sheet], name: str, asked: Recoding, labels: Mapping[str, str]
) -> tuple[Recoding, Remarks]:
    """--recode, in the column's own words. `labels` lets a value be named by its code."""
    cells = sheets.sum(_distinct, name)
    present = set(map(value_key, cells))

    def spelt(old: str) -> str:
        return old if value_key(old) in present else labels.get(value_key(old), old)

    recoding, absent, given = [], [], dict[str, str]()
    for typed in asked:
        # A value may hold a comma of its own, and a TOML key lists several with commas.
        whole = ",".join(typed.old)
        listed = typed.old if len(typed.old) > 1 or value_key(spelt(whole)) in present else whole.split(",")
        old = (whole,) if value_key(whole) in present else tuple(spelt(it.strip()) for it in listed)
        lacking = [text for text in old if value_key(text) not in present]
        if len(lacking) == len(old):
            raise no_such_level("--recode", name, old[0], sorted(filter(None, cells), key=natural_order))
        for text in old:
            if (first := given.setdefault(value_key(text), typed.new)) != typed.new:
                raise OptionError("prepare.recoded_twice", column=name, value=text, first=first, second=typed.new)
        recoding.append(Replacement(old, typed.new))
        absent += lacking
    blank = Message("data.blank")
    changes = [Message("prepared.replacement", old=[old or blank for old in it.old], new=it.new) for it in recoding]
    unused = Finding(
        "near_miss",
        (name,),
        Message("finding.unused_recode", column=name, values=absent),
        Message("advice.unused_recode"),
    )
    told = Message("prepared.recoded", column=name, changes=changes)
    return tuple(recoding), Remarks(findings=(unused,) if absent else (), methods=(told,))


def _distinct(sheet: Sheet, name: str) -> set[str]:
    return {*distinct_cells(sheet, name), *([""] if sheet.table[name].null_count else [])}
