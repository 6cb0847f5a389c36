"""A fit's summary: its statistics, and the estimator's own account of what ran."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..i18n.messages import Message
from ..inference.population import probability_note
from ..models.fit import Description, Fit
from ..results.fit import FitSummary, TermTest


def summarise(fit: Fit, tests: Sequence[TermTest], r2_tjur: float | None, versions: Mapping[str, str]) -> FitSummary:
    description, options = fit.estimator.describe(fit), fit.spec.options
    programs = {
        "program": f"logit-report {versions['logit_report']}",
        "engine": f"statsmodels {versions['statsmodels']}",
    }
    return FitSummary(
        name=description.name,
        interval_note=description.interval_note,
        methods=(
            *description.methods,
            *_how_terms_were_tested(description, tests),
            *filter(None, [probability_note(fit)]),
        ),
        software=Message(f"software.{description.software}", **programs),
        wald_tests=description.wald_tests,
        method=fit.estimator.name,
        link=options.link,
        engine=description.software,
        covariance=fit.inference.covariance.name,
        ci="none" if fit.vcov is None else "profile" if fit.inference.profiled else "wald",
        level=options.level,
        t_df=fit.t_df,
        clusters=fit.sample.clusters if fit.spec.cluster else None,
        df_resid=fit.df_resid,
        dispersion=fit.dispersion,
        r2_tjur=r2_tjur,
        control_mortality=fit.spec.control_mortality if fit.spec.controls else None,
        **fit.statistics()._asdict(),
    )


def _how_terms_were_tested(description: Description, tests: Sequence[TermTest]) -> list[Message]:
    """Nothing, where each term has one coefficient, whose own p is its test."""
    sentences = {"lr": description.likelihood_test, "wald": Message("term_tests.wald"), "f": description.f_test}
    return [sentences[it.test] for it in tests if it.test and (it.df > 1 or len(it.term) > 1)][:1]
