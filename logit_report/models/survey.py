"""Design-based regression, for a survey or for inverse-probability weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import FitError
from ..core.parts import Floats
from ..i18n.messages import Message
from ..results.findings import Finding
from ..sample.survey import narrowed
from ..spec.analysis import AnalysisSpec
from ..spec.features import Feature
from .binomial import BinomialFit, Solution
from .covariance import Models, row_scores, unmeasured_variables, with_unmeasured
from .design_matrix import Design
from .dispersion import Dispersion
from .engine.solver import Maximum
from .fit import Covariance, Description, Fit, FitStatistics, InferenceSpec, Variance, WaldTest
from .limit import LimitOfMaximumLikelihood, limit_design
from .separation import Separation, plain_separation

_FEW_DF = 8  # under which the US National Center for Health Statistics holds a variance unreliable


class Linearised(Covariance):
    """B·V·B, where B is the inverse of the weighted information and V is the design's covariance of the score."""

    name = "survey"

    def of(self, design: Design, models: Models) -> list[Variance]:
        survey, rows, variances = design.sample.survey, design.sample.changed(narrowed).in_memory(), []
        assert survey is not None
        for likelihood, best in models:
            scores = np.hstack(design.blocks.collect(row_scores, design.link, likelihood.rows.columns, best.beta))
            vcov = best.cov_unscaled @ survey.covariance(rows, scores) @ best.cov_unscaled
            variances.append(with_unmeasured(design, (likelihood, best), vcov, survey.df))
        return variances

    def describe(self, fit: Fit) -> tuple[Message, Message]:
        return Message("interval_note.survey"), Message("interval_method.survey", level=fit.level_text, df=fit.t_df)

    def findings(self, fit: Fit) -> list[Finding]:
        survey, findings = fit.sample.survey, []
        assert survey is not None
        if survey.lonely:
            message, advice = Message("finding.lonely_strata", names=survey.lonely), Message("remedy.lonely_strata")
            findings.append(Finding("lonely_strata", (fit.spec.strata or "",), message, advice))
        if survey.df < _FEW_DF:
            findings.append(Finding("few_clusters", (), Message("finding.few_design_df", df=survey.df)))
        if names := unmeasured_variables(fit):
            findings.append(Finding("few_clusters", names, Message("finding.lone_unit", columns=names)))
        return findings


@dataclass(frozen=True, kw_only=True)
class SurveyFit(BinomialFit):
    def statistics(self) -> FitStatistics:
        """None: a weighted sum of log-likelihoods is not the likelihood of anything."""
        return FitStatistics()

    def wald_test(self, contrasts: Floats) -> WaldTest | None:
        """Adjusted for a covariance that d degrees of freedom estimate: W·(d − m + 1)/(d·m) is F(m, d − m + 1).

        Korn and Graubard (1990), Am Stat 44:270.
        """
        assert self.t_df is not None
        plain, df = super().wald_test(contrasts), self.t_df - len(contrasts) + 1
        return WaldTest(plain.chi_square * df / self.t_df, df) if plain and df > 0 else None


@dataclass(frozen=True)
class Survey(LimitOfMaximumLikelihood):
    name = "survey"
    maximises_likelihood = False

    @classmethod
    def is_asked_for(cls, spec: AnalysisSpec) -> bool:
        return spec.survey_weights is not None

    def choose_inference(self, design: Design, groups: Dispersion | None) -> InferenceSpec:
        return InferenceSpec(Linearised())

    def fit_from(self, design: Design, found: Maximum | Separation) -> BinomialFit:
        if isinstance(found, Maximum):
            return super().fit_from(design, found)
        # Its evidence counts people.
        found = plain_separation(replace(design, sample=design.sample.unweighted)) or found
        if (limit := limit_design(design)) is None:
            raise FitError("fit.separated_unserved", evidence=found.evidence, options=[Feature.SURVEY.value])
        return self.fit_limit(limit, found)

    def with_covariance(self, design: Design, solutions: Sequence[Solution]) -> list[BinomialFit]:
        return [SurveyFit.of(fit) for fit in super().with_covariance(design, solutions)]

    def describe(self, fit: Fit) -> Description:
        plain, spec, survey = super().describe(fit), fit.spec, fit.sample.survey
        assert survey is not None
        units, strata = int(survey.units.sum()), int(np.count_nonzero(survey.units))
        sentences = [Message("survey.estimation", name=spec.survey_weights)]
        if spec.cluster and spec.strata:
            values = {"units": units, "cluster": spec.cluster, "strata": strata, "name": spec.strata}
            sentences.append(Message("survey.units_in_strata", **values))
        elif spec.cluster:
            sentences.append(Message("survey.units", units=units, cluster=spec.cluster))
        elif spec.strata:
            sentences.append(Message("survey.strata", strata=strata, name=spec.strata))
        else:
            sentences.append(Message("survey.weights_alone"))
        if survey.lonely:
            sentences.append(Message("survey.lonely", names=survey.lonely))
        return plain._replace(
            name=Message("estimator.survey"),
            methods=(*sentences, *plain.methods[1:], Message("survey.descriptives")),
            f_test=Message("term_tests.survey"),
        )
