"""Dose-response curves, with their effective doses, slopes and dose ratios."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...core.errors import OptionError
from ...core.parts import Floats
from ...core.tally import Grid, Span, Tally
from ...design.links import LINKS, Link
from ...design.terms import LOG_BASES, BasisFunction, TermComponent
from ...models.dispersion import IMPOSSIBLE, SIZEABLE_GROUP
from ...models.distributions import chi_square_p
from ...models.engine.blocks import DesignBlock
from ...models.fit import Fit, inverse_linked
from ...results.dose import ControlResponse, DoseCurve, DoseResponse, EffectiveDose, GoodnessOfFit, Parallelism
from ...results.fit import Estimate
from ...results.predictors import Prediction, Setting
from ...sample.observations import Observations
from ...spec.effective_doses import probabilities_asked
from ..contrasts import forms_of, sole_form
from ..rates import grouped_rates
from .lines import Line, distance_to, line_of
from .parallelism import parallel_and_separate

_MOST_CURVES = 24
_CURVE_POINTS = 81

_Cell = tuple[tuple[str, int], ...]  # each factor, and the position of its level


def dose_response(fit: Fit, population: Fit, name: str) -> DoseResponse:
    """The curves and effective doses are those of `population`, which has `fit`'s slopes."""
    design, spec, form = fit.design, fit.spec, sole_form(fit.design, name)
    if form != "identity" and form not in LOG_BASES:
        raise OptionError("option.dose_form", column=name)
    factors = [it for it in spec.variables.values() if it.levels]
    if (count := math.prod(len(it.levels) for it in factors)) > _MOST_CURVES:
        raise OptionError("option.dose_curves", count=count, limit=_MOST_CURVES, columns=[it.name for it in factors])
    held: list[Setting] = [
        (other, float(np.average(tally.values, weights=tally.trials)))
        for other, tally in design.sample.tallies.items()
        if other != name and other in spec.variables and not spec.variables[other].levels
    ]
    span, scale = spec.variables[name].span, forms_of(design, name)[0]
    axis = _Axis(scale, (np.geomspace if form in LOG_BASES else np.linspace)(span.low, span.high, _CURVE_POINTS))
    cells = list(product(*([(it.name, index) for index in range(len(it.levels))] for it in factors)))
    observed = population.design.blocks.sum(_tallies, name, cells, Grid.over(span, design.totals.rows))
    parallel, separate, test = parallel_and_separate(fit, scale)
    # Only then does each line have just an intercept and a slope, and no share in another's.
    stand_alone = separate is not None and separate.design.rank == 2 * len(cells) and not held and not spec.offset
    curves, commons = list[DoseCurve](), list[Line | None]()
    for cell, tally in zip(cells, observed, strict=True):
        given = tuple((factor, spec.variables[factor].levels[index]) for factor, index in cell)
        line, common, own = (
            line_of(it, scale, [*given, *held], axis.doses) if it else None for it in (fit, parallel, separate)
        )
        # A group that was never dosed, such as "control", has no curve of its own.
        if line is None or not tally.values.any():
            continue
        commons.append(common)
        # Compounds are often tested over different doses. Bins of doses do not keep a group's own ends.
        tested = span if tally.binned else Span.of(tally.values[tally.trials > 0])
        median, *doses = (
            _effective_dose(population, axis, line, it, tested) for it in (0.5, *probabilities_asked(spec.options))
        )
        curves.append(
            DoseCurve(
                given=given,
                observed=grouped_rates(tally, fit.level, most=30),
                fitted=tuple(map(Prediction, axis.doses.tolist(), _probabilities(population, line))),
                doses=tuple(doses),
                median=median,
                trials=float(tally.trials.sum()),
                slope=separate.contrast(own.slope) if separate and own else None,
                fit=_goodness_of_fit(separate, axis, own, cell, tally) if stand_alone and separate and own else None,
                relative=_relative(parallel, axis, commons[0], common) if parallel and commons[0] and common else None,
            )
        )
    slope = parallel.contrast(commons[0].slope) if parallel and commons and commons[0] else None
    df = separate.t_df if separate else None
    return DoseResponse(
        variable=spec.variables[name],
        scale=scale,
        logarithmic=form in LOG_BASES,
        held=(*held, *([(spec.offset.name, spec.mean_offset)] if spec.offset else [])),
        curves=tuple(curves),
        parallelism=Parallelism(test, df, slope, is_assumed=parallel is fit) if len(curves) > 1 else None,
        controls=_controls(fit),
    )


@dataclass(frozen=True)
class _Axis:
    scale: TermComponent
    doses: Floats  # from the least tested to the greatest

    @property
    def base(self) -> float | None:
        return LOG_BASES.get(self.scale.transform)

    def along(self, doses: Floats) -> Floats:
        return BasisFunction(self.scale).value(doses)

    def back(self, *places: float) -> list[float | None]:
        """In the data's own units. Limits come as a pair, or not at all."""
        own = np.power(self.base, places) if self.base else np.array(places)
        return list(own.tolist()) if np.isfinite(own).all() else [None] * len(places)


def _within(observations: Observations, cell: _Cell) -> Floats:
    """Each row's trials, if it is in the cell."""
    return math.prod((observations.values[factor] == index for factor, index in cell), start=observations.trials)


def _tallies(block: DesignBlock, name: str, cells: list[_Cell], grid: Grid | None) -> tuple[Tally, ...]:
    rows = block.observations
    return tuple(Tally.of(rows.values[name], rows.events, _within(rows, cell), grid) for cell in cells)


def _probabilities(fit: Fit, line: Line) -> list[Estimate]:
    etas, link = fit.params @ line.x + fit.spec.mean_offset, LINKS[fit.spec.options.link]
    if fit.control_mortality is None:
        return [inverse_linked(fit.wald(eta, row), link) for eta, row in zip(etas.tolist(), line.x.T, strict=True)]
    assert fit.vcov is not None
    variances = np.einsum("ij,ij->j", fit.vcov @ line.x, line.x)
    found = np.array(fit.control_mortality.probabilities(link, etas, variances, line.x, fit.critical))
    return [Estimate(p, low=low, high=high) for p, low, high in found.T.tolist()]


def _effective_dose(fit: Fit, axis: _Axis, line: Line, probability: float, tested: Span) -> EffectiveDose:
    target = float(LINKS[fit.spec.options.link].of(np.array(probability))) - fit.spec.mean_offset
    found, origin = distance_to(fit, line.x[:, 0], line.slope, target), axis.along(axis.doses)[0]
    (dose,), (low, high) = axis.back(origin + found.distance), axis.back(origin + found.low, origin + found.high)
    if dose is None:
        return EffectiveDose(probability, None, None, None, None, extrapolated=False)
    se = found.se * dose * math.log(axis.base) if axis.base else found.se
    outside = not tested.low <= dose <= tested.high
    return EffectiveDose(probability, dose, se if math.isfinite(se) else None, low, high, extrapolated=outside)


def _relative(parallel: Fit, axis: _Axis, first: Line, line: Line) -> Estimate | None:
    """How far along the dose's scale one line lies from the first. None if the model makes them one line."""
    apart = line.x[:, 0] - first.x[:, 0]
    if not apart.any():
        return None
    found = distance_to(parallel, apart, line.slope, 0)
    (value,), (low, high) = axis.back(found.distance), axis.back(found.low, found.high)
    return None if value is None else Estimate(value, low=low, high=high)


def _goodness_of_fit(separate: Fit, axis: _Axis, line: Line, cell: _Cell, tally: Tally) -> GoodnessOfFit | None:
    """Over the rows where they are groups of some size, and otherwise over the individuals given each dose."""
    if separate.groups and separate.groups.sizeable:
        chi_square, groups = separate.design.blocks.sum(_pearson_of_rows, separate.design.link, separate.params, cell)
    elif np.median(tally.trials) >= SIZEABLE_GROUP and not tally.binned and not separate.spec.cluster:
        etas = np.interp(axis.along(tally.values), axis.along(axis.doses), separate.params @ line.x)
        chi_square, groups = float(_squares(separate.design.link, etas, tally.events, tally.trials).sum()), len(etas)
    else:
        return None
    df = round(groups) - 2
    return GoodnessOfFit(chi_square, df, chi_square_p(chi_square, df)) if df > 0 else None


def _pearson_of_rows(block: DesignBlock, link: Link, beta: Floats, cell: _Cell) -> tuple[float, float]:
    rows = block.observations
    times = rows.repeated((_within(rows, cell) > 0).astype(float))
    return float(_squares(link, block.eta(beta, block.x), rows.row_events, rows.row_trials) @ times), float(times.sum())


def _squares(link: Link, etas: Floats, events: Floats, trials: Floats) -> Floats:
    p, q = np.exp(link.logs(etas)[:2])
    return np.asarray(np.nan_to_num((events * q - (trials - events) * p) ** 2 / (trials * p * q), posinf=IMPOSSIBLE))


def _controls(fit: Fit) -> ControlResponse | None:
    if (controls := fit.spec.controls) is None:
        return None
    counts = Tally.of(np.zeros(1), np.array([controls.events]), np.array([controls.trials]))
    (observed,) = grouped_rates(counts, fit.level)
    if fit.control_mortality is None:
        return ControlResponse(observed, "none" if controls.events else "no_events", Estimate(0.0))
    share, variance = fit.control_mortality.share, fit.control_mortality.variance
    if not variance:
        return ControlResponse(observed, "abbott", Estimate(share))
    centre, se = math.log(share / (1 - share)), math.sqrt(variance) / (share * (1 - share))
    log_odds = Estimate(centre, se, centre - fit.critical * se, centre + fit.critical * se)
    return ControlResponse(observed, "estimate", inverse_linked(log_odds, LINKS["logit"]))
