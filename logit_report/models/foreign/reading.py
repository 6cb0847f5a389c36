"""The table and the options that would give a user's statsmodels model."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from statsmodels.discrete.discrete_model import Logit, Probit
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from ...core.errors import OptionError
from ...core.parts import Floats
from .predictors import from_arrays, from_formula

_LINKS = {families.links.Logit: "logit", families.links.Probit: "probit", families.links.CLogLog: "cloglog"}


class Restated(NamedTuple):
    table: pd.DataFrame
    options: dict[str, Any]


def restate(results: Any) -> Restated:
    model = getattr(results, "model", None)
    link = _link(model)
    if not hasattr(results, "cov_type") or hasattr(results, "nnz_params"):
        raise OptionError("foreign.penalised")
    rows = _formula_rows(model)
    table, options = from_arrays(model) if rows is None else from_formula(model, rows)
    restated = Restated(table, options | {"link": link, "ci": "wald"})
    _add_outcome(restated, model, rows)
    _add_design(restated, results)
    options = restated.options
    options["formula"] = f"`{options.pop('outcome')}` {options['formula']}"
    return Restated(table, options | {"as_is": list(table.columns)})


def _link(model: Any) -> str:
    if type(model) in (Logit, Probit):
        return "logit" if type(model) is Logit else "probit"
    if type(model) is not GLM or not isinstance(model.family, families.Binomial):
        raise OptionError("foreign.not_binomial", kind=type(getattr(model, "family", model)).__name__)
    if (link := _LINKS.get(type(model.family.link))) is None:
        raise OptionError("foreign.link", link=type(model.family.link).__name__)
    return link


def _formula_rows(model: Any) -> pd.DataFrame | None:
    """The rows of a formula's data that the model used."""
    if getattr(model, "formula", None) is None:
        return None
    frame = pd.DataFrame(model.data.frame)
    if len(frame) != len(model.exog):
        if not frame.index.is_unique:
            raise OptionError("foreign.rows_unknown")
        frame = frame.loc[model.data.row_labels]
    return frame.reset_index(drop=True)


def _add(restated: Restated, role: str, name: str, values: Any) -> None:
    """A column in this role, under a name that no other has."""
    while name in restated.table:
        name += "_"
    restated.table[name], restated.options[role] = np.asarray(values), name


def _add_outcome(restated: Restated, model: Any, rows: pd.DataFrame | None) -> None:
    shares = np.asarray(model.endog, float)
    trials = np.ones(len(shares)) * getattr(model, "n_trials", 1)
    weights = np.ones(len(shares)) * getattr(model, "var_weights", 1)
    is_binary = np.isin(shares, (0, 1)).all() and (trials == 1).all()
    names = model.endog_names
    name = str(names if isinstance(names, str) else names[0]).replace("`", "'")
    if is_binary and (weights == 1).all():
        # A formula models the first level of a text or boolean outcome, which is often "no". The report names it.
        written = name.partition("[")[0]
        values = rows[written] if rows is not None and written in rows else pd.Series(shares.astype(int))
        _add(restated, "outcome", written, values.astype(str))
        restated.options["event"] = values.astype(str)[shares == 1].unique().tolist()
        return
    # A share weighted by its group's size is the other way to write grouped data.
    counts = np.array([shares * trials * weights, trials * weights])
    if is_binary or abs(counts - counts.round()).max() > 1e-6:
        raise OptionError("foreign.weights")
    _add(restated, "outcome", name, counts[0].round())
    _add(restated, "trials", "trials", counts[1].round())


def _add_design(restated: Restated, results: Any) -> None:
    model = results.model
    offsets: list[Floats] = [it for name in ("offset", "exposure") if (it := getattr(model, name, None)) is not None]
    if offsets:
        _add(restated, "offset", "offset", np.sum(offsets, axis=0))
    if np.any((weights := getattr(model, "freq_weights", 1)) != 1):
        _add(restated, "weights", "freq_weights", weights)
    kind, scaled = results.cov_type.lower(), results.scale != 1
    if kind == "cluster" and np.ndim(groups := results.cov_kwds["groups"]) == 1:
        _add(restated, "cluster", "cluster", pd.factorize(np.asarray(groups))[0])
    elif kind.startswith("hc"):
        restated.options["robust"] = True
    elif kind not in ("nonrobust", "eim") or (scaled and "trials" not in restated.options):
        raise OptionError("foreign.covariance", kind=f"scale={results.scale:g}" if scaled else results.cov_type)
    else:
        restated.options["dispersion"] = "quasi" if scaled else "binomial"
