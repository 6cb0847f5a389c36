"""Multiple imputation, as an estimator that wraps the one which would fit complete data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core import limits
from ...core.errors import FitError
from ...core.progress import counted
from ...i18n.messages import Message
from ...results.findings import choice
from ...spec.features import Feature, obstacles_to
from ..automatic import Automatic
from ..design_matrix import Design, build_design
from ..firth import Firth
from ..fit import Description, Estimator, Fit, InferenceSpec
from .chains import Imputations, how_many, impute
from .description import described
from .pooled_fit import PooledFit

# Of each imputation: the design, the crude models' designs, and the completed columns with their tallies.
_COPIES = 6


@dataclass(frozen=True, kw_only=True)
class MultipleImputation(Estimator):
    """Once it has fitted, it keeps its imputations and its method, so that further models share both."""

    each: Estimator  # of each completed sample
    imputations: Imputations | None = None

    name = "multiple_imputation"

    def fit(self, design: Design) -> PooledFit:
        imputations = self._imputations_of(design)
        designs = [build_design(sample, design.spec) for sample in imputations.samples]
        if self.inference:
            fits = _alike([self.each.fit(it) for it in designs])
            return PooledFit.of(replace(self, imputations=imputations), imputations, fits)
        first, fits = self._by_one_method(designs)
        settled = replace(self, inference=fits[0].inference, each=fits[0].estimator, imputations=imputations)
        return replace(PooledFit.of(settled, imputations, fits), choices=first.choices)

    def _imputations_of(self, design: Design) -> Imputations:
        """Other rows are imputed afresh. A pooled fit's own sample is the first imputation."""
        if self.imputations and design.sample is self.imputations.samples[0]:
            return self.imputations
        count = how_many(design.sample.in_memory(), design.spec)
        limits.check_memory(8 * _COPIES * count * design.size * design.totals.rows)
        return impute(design.sample, design.spec)

    def _by_one_method(self, designs: Sequence[Design]) -> tuple[Fit, list[Fit]]:
        """The fit that settled the method, and all the fits. Where only some are separated, Firth's method fits all."""
        try:
            return _following(self.each.fit(designs[0]), designs)
        except FitError:
            spec = designs[0].spec
            if spec.options.method != Automatic.name or obstacles_to(Feature.FIRTH, spec):
                raise
        first, fits = _following(Firth().fit(designs[0]), designs)
        return replace(first, choices=(choice("firth_imputed", "--method"),)), fits

    def describe(self, fit: Fit) -> Description:
        assert self.imputations is not None
        return described(fit, self.imputations)


def _following(first: Fit, designs: Sequence[Design]) -> tuple[Fit, list[Fit]]:
    """Rubin's rules need only Wald's variance of each fit."""
    settled = replace(first.estimator, inference=InferenceSpec(first.inference.covariance))
    return first, _alike([settled.fit(it) for it in counted(designs, Message("progress.fitting_imputed"))])


def _alike(fits: list[Fit]) -> list[Fit]:
    """The fits, if they all estimate the same coefficients."""
    first = fits[0]
    for fit in fits:
        if fit.design_info.columns != first.design_info.columns or fit.design.separated != first.design.separated:
            columns = set(fit.design_info.columns) ^ set(first.design_info.columns)
            names = {name for it in columns for name in it.variables}
            names = names or fit.design.separated_variables | first.design.separated_variables
            raise FitError("imputation.unlike", columns=sorted(names))
    return fits
