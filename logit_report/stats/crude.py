"""Crude models: each predictor alone, on the same rows and by the same method."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..cases import Study
from ..model.terms import matrix
from .covariance import with_errors
from .design import Design, tallied_block
from .estimators import Estimation, null_start, refit
from .fitted import Errors, Fitted
from .kernel import Rows
from .solver import Likelihood


def crude_models(study: Study, design: Design, estimation: Estimation, errors: Errors) -> dict[str, Fitted]:
    """By variable. A model's columns are the intercept and those that hold the variable alone."""
    if estimation.method == "ridge":
        return {}
    encoding, likelihoods, starts = design.encoding, {}, []
    for name in study.variables:
        columns = [0, *(index for index, column in enumerate(encoding.columns) if column.variables == [name])]
        # Without one of its levels a variable would be fitted with that level in the reference.
        if len(columns) == 1 or any(alias.column.variables == [name] for alias in encoding.aliases):
            continue
        likelihoods[name] = _likelihood(study, design, estimation, name, columns)
        starts.append(null_start(design, len(columns), study))
    fits = refit(design, estimation.method, list(likelihoods.values()), starts, design.tolerance / 100)
    models = {name: (it, fit) for (name, it), fit in zip(likelihoods.items(), fits, strict=True) if fit.converged}
    return dict(zip(models, with_errors(design, list(models.values()), errors), strict=True)) if models else {}


def _likelihood(study: Study, design: Design, estimation: Estimation, name: str, columns: list[int]) -> Likelihood:
    rows, tally = Rows(design.blocks, design.link, tuple(columns)), study.tallies[name]
    if not tally.binned and study.offset is None:
        # The variable's tally holds all that its likelihood needs.
        encoding, x = design.encoding, np.zeros((design.size, len(tally.values)))
        own = matrix([encoding.columns[index] for index in columns], {name: tally.values}, len(tally.values))
        x[columns] = (own - np.take(encoding.centres, columns)[:, None]) / np.take(encoding.scales, columns)[:, None]
        rows = replace(rows, blocks=tallied_block(tally, x))
    return replace(estimation.likelihood, rows=rows)
