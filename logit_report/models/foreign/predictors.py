"""A statsmodels model's predictors as variables and a formula, so that the report knows which columns go together."""

from __future__ import annotations

import re
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import OptionError
from ...i18n.numbers import exact

# From the spelling of patsy and formulaic to ours.
_RESPELT = (
    (r"""Q\(\s*(["'])(.*?)\1\s*\)""", r"`\2`"),
    (r"\b(?:np|numpy)\.", ""),
    (r"\bC\(\s*(`[^`]*`|\w+)\s*,(?:[^()]|\([^()]*\))*\)", r"C(\1)"),
)


def from_formula(model: Any, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    text = _respelt(str(model.formula).partition("~")[2])
    words = {quoted or plain for quoted, plain in re.findall(r"`([^`]*)`|(\w+)", text)}
    table = rows[[name for name in rows if name in words]].copy()
    references = {}
    for name in table:
        # The reference is the level that has no column of its own.
        pattern = rf"(?:^|:)(?:C\()?`?{re.escape(name)}`?\)?\[T\.(.*?)\](?=:|$)"
        coded = {level for column in model.exog_names for level in re.findall(pattern, _respelt(column))}
        if coded and len(left := [it for it in table[name].unique() if str(it) not in coded]) == 1:
            references[name] = exact(left[0]) if isinstance(left[0], float) else str(left[0])
    return table, {"formula": "~" + text, "reference": references}


def _respelt(text: str) -> str:
    for pattern, replacement in _RESPELT:
        text = re.sub(pattern, replacement, text)
    return text


def from_arrays(model: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Dummies of one variable are that variable again, and a square or a product is written as one."""
    exog = pd.DataFrame(model.exog, columns=[str(name).replace("`", "'") for name in model.exog_names])
    table = exog.loc[:, exog.nunique() > 1].copy()
    if table.shape[1] != exog.shape[1] - 1:
        raise OptionError("foreign.no_intercept")
    products = _products(table)
    factors = {name for pair in products.values() for name in pair}
    table = table.drop(columns=list(products))
    references = _merge_dummies(
        table, [name for name in table if table[name].isin((0, 1)).all() and name not in factors]
    )
    terms = [f"`{name}`" for name in table]
    terms += [f"I(`{one}`**2)" if one == other else f"`{one}`:`{other}`" for one, other in products.values()]
    return table, {"formula": "~ " + " + ".join(terms), "reference": references}


def _products(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The columns that are products of two others. A random projection of each spares comparing them all."""
    x, names = table.to_numpy(), list(table)
    probe = np.random.default_rng(0).normal(size=len(x))
    own, paired, found = probe @ x, (x.T * probe) @ x, {}
    for one, other in combinations_with_replacement(range(len(names)), 2):
        for at in np.flatnonzero(np.isclose(own, paired[one, other], rtol=1e-9, atol=0)):
            if at not in (one, other) and np.allclose(x[:, at], x[:, one] * x[:, other]):
                found[names[at]] = names[one], names[other]
    return {name: pair for name, pair in found.items() if found.keys().isdisjoint(pair)}


def _merge_dummies(table: pd.DataFrame, dummies: list[str]) -> dict[str, str]:
    """Replace `race_2` and `race_3`, if no row has both, by `race`. Returns each new column's reference level."""
    groups: dict[str, list[str]] = {}
    for name in dummies:
        groups.setdefault(name.rpartition("_")[0], []).append(name)
    references = {}
    for stem, names in groups.items():
        if stem and stem not in table and len(names) > 1 and table[names].sum(axis=1).max() == 1:
            references[stem] = "(reference)"
            levels = [name.rpartition("_")[2] for name in names]
            merged = np.select([table[name] == 1 for name in names], levels, references[stem])
            table.insert(table.columns.get_loc(names[0]), stem, merged)
            for name in names:
                del table[name]
    return references
