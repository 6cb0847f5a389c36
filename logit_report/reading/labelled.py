"""SPSS, Stata and SAS files, with their variable labels, value labels and user-missing codes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from ..errors import DataError
from ..text.messages import Message
from .sheet import Source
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
    suffix = path.suffix.lower()
    settings: dict[str, Any] = {"encoding": encoding} if encoding and suffix != ".por" else {}
    try:
        frame, about = _READERS[suffix](str(path), **settings)
        value_labels = about.variable_value_labels
        # SAS keeps value labels in a file of their own.
        if suffix == ".sas7bdat" and (catalog := path.with_suffix(".sas7bcat")).exists():
            formats = pyreadstat.read_sas7bcat(str(catalog), **settings)[1].value_labels
            value_labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise DataError("read.damaged", path=path.name, format=format_name) from error
    labelled = []
    for name, labels in value_labels.items():
        codes = sorted(set(frame[name].dropna()) - {""}) if name in frame else []
        # An amount may label a value or two, such as 0 = "none"; it stays an amount.
        if codes and all(code in labels for code in codes):
            levels = list(dict.fromkeys(labels[code] for code in codes))
            frame[name] = pd.Categorical(frame[name].map({code: labels[code] for code in codes}), levels, ordered=True)
            labelled.append(name)
    titles = {name: label.strip() for name, label in about.column_names_to_labels.items() if label and label.strip()}
    notes = [Message("cleaned.labelled", format=format_name)]
    notes += [Message("cleaned.value_labels", columns=labelled)] if labelled else []
    return replace(open_frame(frame), labels=titles, notes=notes)
