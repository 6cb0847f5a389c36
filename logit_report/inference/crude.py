"""Crude models: each predictor alone, on the same rows and by the same method."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import DataError, FitError
from ..core.parts import Floats
from ..core.tally import Tally
from ..design.terms import matrix, terms_alone
from ..models.binomial import BinomialFit, Solution, as_binomial
from ..models.design_matrix import Design
from ..models.engine.blocks import tallied_block
from ..models.engine.kernel import ModelRows
from ..models.existence import null_start
from ..models.fit import Fit


class Crude(NamedTuple):
    fit: Fit
    columns: list[int]  # those of the fit's design that its coefficients belong to


def crude_models(fit: Fit, names: Iterable[str]) -> dict[str, Crude]:
    """None for a variable that has no finite estimate alone, or where the method gives no intervals."""
    if fit.vcov is None:
        return {}
    own_terms = terms_alone(fit.spec.terms, names)
    batched: list[str] = []
    models: dict[str, Crude] = {}
    if (binomial := as_binomial(fit)) and not (fit.design.separated or fit.control_mortality):
        # Without the others, nothing of a tied variable is aliased, so it needs a design of its own.
        batched = [name for name in own_terms if name not in fit.design_info.tied_variables]
        models = _batched(binomial, batched)
    for name, terms in own_terms.items():
        if terms and name not in batched:
            with suppress(FitError, DataError):
                alone = fit.like(terms)
                models[name] = Crude(alone, list(range(alone.design.size)))
    return models


def _batched(fit: BinomialFit, names: list[str]) -> dict[str, Crude]:
    """From the columns of the full design, all in the same passes."""
    design, tallies, positions = fit.design, fit.sample.tallies, fit.design_info.terms
    columns = {
        name: (0, *sorted(index for term in terms for index in positions[term]))
        for name, terms in terms_alone(positions, names).items()
        if terms
    }
    on_rows = {name: ModelRows(design.blocks, design.link, its) for name, its in columns.items()}
    starts = {name: null_start(design, len(its)) for name, its in columns.items()}

    def solved(rows: dict[str, ModelRows], tolerance: float) -> dict[str, Solution]:
        likelihoods = [replace(fit.likelihood, rows=its) for its in rows.values()]
        found = fit.estimator.refit(design, likelihoods, [starts[name] for name in rows], tolerance) if rows else []
        return {
            name: Solution(it, best) for name, it, best in zip(rows, likelihoods, found, strict=True) if best.converged
        }

    solutions: dict[str, Solution] = {}
    if fit.spec.offset is None and fit.estimator.fits_tallies:
        # A variable's tally holds all that its likelihood needs; binned, it gives a start one step from the top.
        small = [name for name in columns if len(tallies[name].values) < design.totals.rows / 2]
        # Each model reads only the intercept and its own columns, so that one matrix has room for them all.
        x = np.zeros((design.size, max((len(tallies[name].values) for name in small), default=0)))
        tallied = solved({name: _on_tally(design, on_rows[name], name, tallies[name], x) for name in small}, 1e-12)
        starts |= {name: it.best.beta for name, it in tallied.items()}
        solutions = {name: it for name, it in tallied.items() if not tallies[name].binned}
    solutions |= solved({name: rows for name, rows in on_rows.items() if name not in solutions}, design.tolerance)
    fits = fit.estimator.with_covariance(design, list(solutions.values())) if solutions else []
    return {name: Crude(it, list(columns[name])) for name, it in zip(solutions, fits, strict=True)}


def _on_tally(design: Design, rows: ModelRows, name: str, tally: Tally, room: Floats) -> ModelRows:
    design_info, columns = design.design_info, list(rows.columns or ())
    own = matrix([design_info.columns[index] for index in columns], {name: tally.values}, len(tally.values))
    x = room[:, : len(tally.values)]
    x[columns] = (own - np.take(design_info.centres, columns)[:, None]) / np.take(design_info.scales, columns)[:, None]
    return replace(rows, blocks=tallied_block(tally, x))
