"""The rows that move the estimates most, and whether any is more than chance would give."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..core.parts import Floats
from ..core.tally import Tally
from ..design.links import Link
from ..i18n.messages import Message
from ..models.binomial import BinomialFit, as_binomial
from ..models.design_matrix import Design
from ..models.dispersion import Dispersion
from ..models.distributions import two_sided
from ..models.engine.blocks import DesignBlock
from ..models.engine.kernel import ModelRows, solve
from ..models.engine.solver import maximise
from ..models.fit import Fit
from ..results.checks import InfluentialRow
from .needs import binomial_model, no_sampling_weights
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

_LISTED = 5
# How often a correct model may hold such a surprise. Groups also face the test of dispersion, so theirs is rarer.
_CHANCE, _CHANCE_IN_GROUPS = 0.02, 0.005
# In standard errors: a shift that matters by itself, and one that matters when the outcome is also a surprise.
_LARGE_SHIFT, _NOTABLE_SHIFT = 1.5, 0.5
_VAST_SHIFT = 10


class _Row(NamedTuple):
    displacement: float
    line: int
    events: float
    trials: float
    eta: float
    leverage: float


def _check(examined: Examined) -> Verdict:
    rows = examined.influential
    if not rows:
        return unchecked(Message("check.none_to_leave_out"))
    if not (flagged := [row for row in rows if row.flagged]):
        return passed(Message("check.no_influence", shift=rows[0].shift))
    if flagged[0].shift < _VAST_SHIFT:
        evidence = Message("check.influential", count=len(flagged), shift=flagged[0].shift)
    else:
        # The one-step estimate of a vast shift says only that it is vast.
        evidence = Message("check.dominant", count=len(flagged), shift=_VAST_SHIFT)
    advice = Message("check_advice.influential", places=[row.place for row in flagged])
    return failed("influence", evidence, Message("check.influential_caveat"), advice)


CHECK = CheckSpec("influence", Message("check_title.influence"), _check, (binomial_model, no_sampling_weights))


def influential_rows(fit: Fit, scores: Tally | None) -> list[InfluentialRow]:
    """The most influential first. There are none where the check cannot run."""
    if (binomial := as_binomial(fit)) is None or scores is None or any(need(fit) for need in CHECK.needs):
        return []
    design, dispersion, deviance = fit.design, fit.groups, binomial.deviance
    found = _ranked(design.blocks.sum(_largest, design.link, fit.params, fit.cov_unscaled))
    if binomial.likelihood.firth and any(row.displacement > _NOTABLE_SHIFT**2 for row in found):
        found = _ranked([_refitted(design, binomial, row) for row in found])
    rows = []
    for row in found:
        p = float(design.link.probability(np.array(row.eta)))
        if dispersion and design.totals.trials > design.totals.expanded_rows:
            flagged = _is_outlying_group(row, p, dispersion, deviance, design.totals.expanded_rows)
        else:
            chance = _chance_of_such_a_miss(row, scores, design.link)
            flagged = row.displacement > (_NOTABLE_SHIFT if chance < _CHANCE else _LARGE_SHIFT) ** 2
        # Against a variance that the row itself inflated, it would look harmless.
        scale = 1.0 if flagged else fit.dispersion
        cook, shift = row.displacement / design.size / fit.dispersion, math.sqrt(row.displacement / scale)
        rows.append(InfluentialRow(design.sample.places.of(row.line), row.events, row.trials, p, cook, shift, flagged))
    return rows


def _ranked(rows: list[_Row]) -> list[_Row]:
    return sorted(rows, key=lambda row: (-round(row.displacement, 9), row.line))[:_LISTED]


def _refitted(design: Design, fit: BinomialFit, row: _Row) -> _Row:
    """One step ignores Firth's penalty, and near separation can be far too long or too short."""
    likelihood = replace(fit.likelihood, rows=ModelRows(design.blocks.map(_without, row), design.link))
    rest = solve(maximise(likelihood, fit.params, 1e-8))
    move = rest.beta - fit.params
    return row._replace(displacement=float(move @ np.linalg.solve(fit.cov_unscaled, move))) if rest.converged else row


def _without(block: DesignBlock, row: _Row) -> DesignBlock:
    """One occurrence fewer of that row."""
    observations = block.observations
    occurrences = observations.repeated(np.ones(len(observations))) - (observations.lines == row.line)
    return replace(block, observations=replace(observations, freq_weights=occurrences))


def _largest(block: DesignBlock, link: Link, beta: Floats, cov_unscaled: Floats) -> list[_Row]:
    """Pregibon's one-step change in the estimates when one copy of a row is left out."""
    observations, eta = block.observations, block.eta(beta, block.x)
    events, trials = observations.row_events, observations.row_trials
    _, residual, weight = link.derivatives(eta, events, trials, weighted=True)
    assert weight is not None
    spread = np.empty(len(observations))
    for rows in block.chunks(len(beta)):
        spread[rows] = np.einsum("ij,ij->j", cov_unscaled @ block.x[:, rows], block.x[:, rows])
    leverage = weight * spread
    # A row that alone fixes a coefficient cannot be left out.
    displacement = np.where(leverage < 1 - 1e-6, spread * (residual / (1 - leverage)) ** 2, 0)
    rounded = displacement.round(9)
    least = np.partition(rounded, -_LISTED)[-_LISTED] if len(observations) > _LISTED else 0
    candidates = np.flatnonzero((rounded >= least) & (rounded > 0))
    top = candidates[np.argsort(-rounded[candidates], kind="stable")[:_LISTED]]
    columns = (displacement, observations.lines, events, trials, eta, leverage)
    return [_Row(*values) for values in zip(*(column[top].tolist() for column in columns), strict=True)]


def _chance_of_such_a_miss(row: _Row, scores: Tally, link: Link) -> float:
    """How many outcomes this unlikely the model expects in the whole sample."""
    log_p, log_q, _ = link.logs(np.append(scores.values, row.eta))
    observed = (log_p if row.events else log_q)[-1]
    unlikelier = np.minimum(log_p, log_q)[:-1]
    return (
        float(scores.trials @ np.where(unlikelier <= observed + 1e-6, np.exp(unlikelier), 0)) + math.exp(observed) / 2
    )


def _is_outlying_group(row: _Row, p: float, dispersion: Dispersion, deviance: float, groups: float) -> bool:
    """Bonferroni's test of the studentised deviance residual, against the spread of the other groups."""
    others = row.trials - row.events
    own = 2 * float(
        xlogy(row.events, row.events / (row.trials * p + 1e-300))
        + xlogy(others, others / (row.trials * (1 - p) + 1e-300))
    )
    squared = max(0.0, own) / (1 - row.leverage)
    scale, df = 1.0, None
    if dispersion.excessive:
        if dispersion.df < 2:
            return False
        df = dispersion.df - 1
        scale = max(1.0, (deviance - squared) / df)
    surprising = two_sided(math.sqrt(squared / scale), df) * groups < _CHANCE_IN_GROUPS
    return surprising and row.displacement / scale > _NOTABLE_SHIFT**2
