"""SPSS, Stata and SAS files, with their variable labels, value labels and user-missing codes."""

from __future__ import annotations

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from ..core import limits
from ..core.errors import DataError
from ..i18n.messages import Message
from .sheet import Loaded, Source, column_names, working_bytes
from .typed import open_frame

_READERS = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".por": pyreadstat.read_por,
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}


def open_labelled(path: Path, format_name: str, encoding: str | None) -> Source:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frame, variable_labels, value_labels = _read(path, encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError, LookupError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            raise DataError("read.labelled_encoding", path=path.name) from error
        raise DataError("read.damaged", path=path.name, format=format_name) from error
    labelled, numbered = [], {}
    for name, labels in value_labels.items():
        codes = sorted(set(frame[name].dropna()) - {""}) if name in frame else []
        # An amount may label a value or two, such as 0 = "none"; it stays an amount.
        if codes and all(labels.get(code, "").strip() for code in codes):
            texts = {code: labels[code].strip() for code in codes}
            frame[name] = pd.Categorical(frame[name].map(texts), list(dict.fromkeys(texts.values())), ordered=True)
            labelled.append(name)
            if len(set(texts.values())) == len(codes) and isinstance(codes[0], int | float):
                numbered[name] = {text: float(code) for code, text in texts.items()}
    titles = {name: label.strip() for name, label in variable_labels.items() if label and label.strip()}
    notes = [Message("cleaned.labelled", format=format_name)]
    notes += [Message("cleaned.value_labels", columns=labelled)] if labelled else []
    source = open_frame(frame)
    piece = Loaded(replace(source.pieces[0](), codes=numbered))
    return replace(source, pieces=[piece], labels=titles, codes=numbered, notes=notes)


def _read(path: Path, encoding: str | None) -> tuple[pd.DataFrame, dict[str, str | None], dict[str, dict[Any, str]]]:
    suffix = path.suffix.lower()
    settings: dict[str, Any] = {"encoding": encoding} if encoding and suffix != ".por" else {}
    # These formats are compressed, and the reader sets aside room for as many rows as the header claims.
    about = _READERS[suffix](str(path), metadataonly=True, **settings)[1]
    column_names(about.column_names)
    limits.check_memory(working_bytes(0, (about.number_rows or 0) * len(about.column_names)))
    frame, about = _READERS[suffix](str(path), **settings)
    value_labels = about.variable_value_labels
    # SAS keeps value labels in a file of their own.
    if suffix == ".sas7bdat" and (catalog := path.with_suffix(".sas7bcat")).exists():
        formats = pyreadstat.read_sas7bcat(str(catalog), **settings)[1].value_labels
        value_labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    return frame, about.column_names_to_labels, value_labels
