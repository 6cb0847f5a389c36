"""Crude models: each predictor alone, on the same rows and by the same method."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.tally import Tally
from ..design.terms import DesignInfo, matrix, variables_of
from ..models.covariance import with_errors
from ..models.design_matrix import Design, build_design, tallied_block
from ..models.engine.kernel import ModelRows
from ..models.engine.solver import Likelihood, Maximum
from ..models.estimators import Estimation, null_start, refit
from ..models.fitted import Fitted, InferenceSpec
from ..sample.study import Study


class Crude(NamedTuple):
    fitted: Fitted
    design_info: DesignInfo

    @property
    def columns(self) -> list[int]:
        """Of the encoding: the intercept, and those that hold the variable alone."""
        return list(self.fitted.likelihood.rows.columns or ())


def crude_models(study: Study, design: Design, estimation: Estimation, errors: InferenceSpec) -> dict[str, Crude]:
    if estimation.method == "ridge":
        return {}
    tied = design.design_info.tied_variables
    models = _alone(study, design, estimation, errors, [name for name in study.variables if name not in tied])
    # Without the others, nothing of such a variable is aliased, so it needs a design of its own.
    for name, variable in study.variables.items():
        if name in tied and (terms := [term for term in study.terms if variables_of([term]) == [name]]):
            own = replace(study, terms=terms, variables={name: variable})
            models |= _alone(own, build_design(own, design.link)[0], estimation, errors, [name])
    return models


def _alone(
    study: Study, design: Design, estimation: Estimation, errors: InferenceSpec, names: list[str]
) -> dict[str, Crude]:
    design_info, columns = design.design_info, {}
    for name in names:
        if own := [index for index, column in enumerate(design_info.columns) if column.variables == [name]]:
            columns[name] = (0, *own)
    on_rows = {name: ModelRows(design.blocks, design.link, its) for name, its in columns.items()}
    starts = {name: null_start(design, len(its), study) for name, its in columns.items()}
    tallied: dict[str, tuple[Likelihood, Maximum]] = {}

    def fit(rows: dict[str, ModelRows], tolerance: float) -> dict[str, tuple[Likelihood, Maximum]]:
        likelihoods = [replace(estimation.likelihood, rows=its) for its in rows.values()]
        fits = refit(design, estimation.method, likelihoods, [starts[name] for name in rows], tolerance) if rows else []
        return {name: (it, best) for name, it, best in zip(rows, likelihoods, fits, strict=True) if best.converged}

    if study.offset is None and estimation.method != "wls":
        # A variable's tally holds all that its likelihood needs; binned, it gives a start one step from the top.
        small = [name for name in columns if len(study.tallies[name].values) < design.totals.rows / 2]
        tallied = fit({name: _on_tally(design, on_rows[name], name, study.tallies[name]) for name in small}, 1e-12)
        starts |= {name: best.beta for name, (_, best) in tallied.items()}
    models = {name: model for name, model in tallied.items() if not study.tallies[name].binned}
    models |= fit({name: rows for name, rows in on_rows.items() if name not in models}, design.tolerance * 10)
    fitted = with_errors(design, list(models.values()), errors) if models else []
    return {name: Crude(it, design_info) for name, it in zip(models, fitted, strict=True)}


def _on_tally(design: Design, rows: ModelRows, name: str, tally: Tally) -> ModelRows:
    design_info, columns = design.design_info, list(rows.columns or ())
    own = matrix([design_info.columns[index] for index in columns], {name: tally.values}, len(tally.values))
    x = np.zeros((design.size, len(tally.values)))
    x[columns] = (own - np.take(design_info.centres, columns)[:, None]) / np.take(design_info.scales, columns)[:, None]
    return replace(rows, blocks=tallied_block(tally, x))
