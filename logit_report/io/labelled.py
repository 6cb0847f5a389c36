"""SPSS, Stata and SAS files, with their variable labels, value labels and user-missing codes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from ..core import limits
from ..core.errors import DataError
from ..core.host import no_warnings
from ..i18n.messages import Message
from ..spec.options import Options
from . import dates
from .encoding import Encoding, detected_encoding, named_encoding, telling_cells
from .file_headers import portable_weight, spss_weight, states_encoding, transport_member, with_known_character_set
from .files import InputFile
from .sheet import Loaded, Sheet, Source, column_names, numbered, working_bytes
from .typed import plain_table

_Labels = dict[float | str, str]
# Each of its bytes is a character, so text read in it can be turned back into the file's own bytes.
_ANY_BYTES = "ISO-8859-1"
# pyreadstat has releases in which threads that read streams at once get each other's bytes.
_READING = threading.Lock()


class _Format(NamedTuple):
    read: Callable[..., tuple[pd.DataFrame, Any]]
    times: dates.Calendar


_FORMATS = {
    "SPSS": _Format(pyreadstat.read_sav, dates.spss_times),
    "SPSS portable": _Format(pyreadstat.read_por, dates.spss_times),
    "Stata": _Format(pyreadstat.read_dta, dates.stata_times),
    "SAS": _Format(pyreadstat.read_sas7bdat, dates.sas_times),
    "SAS transport": _Format(pyreadstat.read_xport, dates.sas_times),
}


def open_labelled(file: InputFile, options: Options) -> Source:
    notes = [Message("cleaned.labelled", format=file.format)]
    if file.format == "SAS transport":
        file, member = transport_member(file, options.sheet)
        notes += [Message("cleaned.member", name=member)] if member else []
    frame, about, encoding = _decoded(file, options)
    names, unnamed = column_names(list(frame.columns))
    if not names:
        raise DataError("read.empty")
    if not all(isinstance(name, str) for name in about.column_names):
        raise file.damaged()
    value_labels = {name: labels for name in frame if (labels := _value_labels(about, name))}
    columns, used = {}, {}
    for name, cells in frame.items():
        columns[name] = _column(cells, about, _FORMATS[file.format].times)
        # An amount may label a value or two, such as 0 = "none"; it stays an amount.
        labels = value_labels.get(name, {})
        if labels and (codes := sorted(set(cells.dropna()) - {""})) and all(code in labels for code in codes):
            used[name] = {labels[code]: code for code in codes}, len(codes)
            columns[name] = pa.array(cells.map({code: labels[code] for code in codes}), pa.string(), from_pandas=True)
    codes_of = {
        name: {label: float(code) for label, code in by_label.items()}
        for name, (by_label, count) in used.items()
        if len(by_label) == count and about.readstat_variable_types[name] != "string"
    }
    table = plain_table(pa.table(columns), names)
    sheet = Sheet(table, numbered(1, len(table)), codes=codes_of, labelled=frozenset(used))
    durations = [name for name, column in columns.items() if pa.types.is_duration(column.type)]
    timed = [
        name
        for name, column in columns.items()
        if about.readstat_variable_types[name] != "string"
        and name not in used
        and (pa.types.is_string(column.type) or pa.types.is_temporal(column.type))
    ]
    return Source(
        names,
        [Loaded(sheet)],
        has_lines=False,
        unnamed=unnamed,
        labels={name: text.strip() for name, text in about.column_names_to_labels.items() if text and text.strip()},
        orders={name: list(by_label) for name, (by_label, _) in used.items()},
        codes=codes_of,
        value_labels=value_labels,
        labelled=sheet.labelled,
        stored_times={name: frame[name].to_numpy(np.float64, na_value=np.nan) for name in timed},
        weights=_case_weight(file, about),
        encodings=encoding.guesses,
        notes=notes + ([Message("cleaned.value_labels", columns=list(used))] if used else []),
        choices=encoding.choices + dates.duration_choices(durations),
    )


def _column(cells: pd.Series, about: Any, times: dates.Calendar) -> pa.Array:
    stored = about.readstat_variable_types[cells.name]
    if stored == "string":
        return pa.array(cells, pa.string(), from_pandas=True)
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    if (timed := times(numbers, about.original_variable_types.get(cells.name) or "")) is not None:
        return timed
    # The reader widens Stata's float, in which 0.3 becomes 0.30000001192. Whole numbers are exact as they are.
    if stored == "float" and (numbers % 1 > 0).any():
        return pa.array(numbers.astype(np.float32), from_pandas=True)
    return pa.array(numbers, from_pandas=True).cast(pa.int64() if stored.startswith("int") else pa.float64())


def _value_labels(about: Any, name: str) -> _Labels:
    """Stata's and SAS's letters for kinds of missing can have labels too, but are no value of a column of numbers."""
    is_text = about.readstat_variable_types[name] == "string"
    declared = about.value_labels.get(about.variable_to_label.get(name), {})
    return {
        code if is_text else float(code): label.strip()
        for code, label in declared.items()
        if isinstance(code, str) == is_text and code == code and label and label.strip()
    }


def _case_weight(file: InputFile, about: Any) -> str | None:
    numeric = [name for name in about.column_names if about.readstat_variable_types[name] != "string"]
    if file.format == "SPSS":
        return spss_weight(file, numeric)
    return portable_weight(file, numeric) if file.format == "SPSS portable" else None


def _decoded(file: InputFile, options: Options) -> tuple[pd.DataFrame, Any, Encoding]:
    if options.encoding:
        encoding = named_encoding(options.encoding)
        return *_read(with_known_character_set(file), _iconv_name(encoding)), encoding
    if states_encoding(file):
        return *_read(file, None), Encoding("utf-8")
    frame, about = _read(file, _ANY_BYTES)
    texts = [
        *frame.columns,
        *about.column_labels,
        *(it for labels in about.value_labels.values() for it in labels.values()),
    ]
    texts += [
        it for name, kind in about.readstat_variable_types.items() if kind == "string" for it in frame[name].unique()
    ]
    sample = telling_cells("\n".join(it for it in texts if isinstance(it, str)).encode(_ANY_BYTES))
    encoding = detected_encoding(sample, options.lang)
    return *(_read(file, _iconv_name(encoding)) if sample else (frame, about)), encoding


def _iconv_name(encoding: Encoding) -> str:
    name = encoding.name.replace("_", "-").replace("iso8859", "iso-8859").replace("mac-roman", "macintosh")
    return name.removesuffix("-sig").upper()


def _read(file: InputFile, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    settings = {"encoding": encoding} if encoding else {}

    def read(**more: bool) -> tuple[pd.DataFrame, Any]:
        with _READING, file.open() as stream:
            return _FORMATS[file.format].read(stream, disable_datetime_conversion=True, **settings, **more)

    try:
        with no_warnings():
            # These formats are compressed, and the reader sets aside room for as many rows as the header claims.
            about = read(metadataonly=True)[1]
            column_names(about.column_names)
            limits.check_memory(working_bytes(0, (about.number_rows or 0) * len(about.column_names)))
            frame, about = read()
            # SAS keeps value labels in a file of their own.
            if file.path.suffix.lower() == ".sas7bdat" and (catalog := file.path.with_suffix(".sas7bcat")).exists():
                about.value_labels = pyreadstat.read_sas7bcat(str(catalog), **settings)[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError, LookupError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise DataError("read.labelled_encoding", path=file.name) from error
        raise file.damaged() from error
    return frame, about
