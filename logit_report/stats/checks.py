"""The checks: a verdict, a number and an action for each, and a finding for those that fail.

The tests share a small false-alarm rate, and fail only when the departure is also large enough to matter.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..cases import Study
from ..model.terms import term_name, variables_of
from ..options import with_flag
from ..results import Check, Coefficient, Finding, InfluentialRow, TermTest
from ..tally import Tally
from ..text.messages import Message
from ..text.numbers import ratios, significant
from .contrasts import sole_form
from .covariance import Dispersion, design_effect
from .design import Design
from .estimators import Estimation
from .fitted import Fitted, chi_square_p, critical_value
from .linearity import departures

_EVENTS_PER_PARAMETER = 10
_LARGEST_VIF = 10
_FEWEST_CLUSTERS = 40
_FEWEST_FOR_SHAPE = 15
_LINEARITY_ALPHA, _LINEARITY_SIZE = 0.02, 0.1
_CALIBRATION_ALPHA, _CALIBRATION_SIZE = 0.01, 0.05

Name = Literal["events", "separation", "linearity", "collinearity", "influence", "calibration", "dispersion"]


@dataclass
class Checker:
    """Each method adds one check, and any findings that come of it."""

    study: Study
    design: Design
    estimation: Estimation
    fitted: Fitted
    dispersion: Dispersion | None
    checks: list[Check] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def _passed(self, name: Name, key: str, **values: Any) -> None:
        self.checks.append(Check(name, "passed", Message(key, **values)))

    def _unchecked(self, name: Name, key: str, **values: Any) -> None:
        self.checks.append(Check(name, "unchecked", Message(key, **values)))

    def _failed(self, name: Name, code: str | None, columns: list[str], evidence: Message, action: Message) -> None:
        self.checks.append(Check(name, "failed", evidence, action))
        if code:
            self.findings.append(
                Finding(code, tuple(columns), Message("finding.and_also", first=evidence, second=action))
            )

    def events(self) -> None:
        rarer, parameters = self.study.totals.rarer, self.design.size - 1
        evidence = Message(
            "check.events", count=rarer, parameters=parameters, ratio=math.floor(10 * rarer / parameters) / 10
        )
        if rarer >= _EVENTS_PER_PARAMETER * parameters:
            self.checks.append(Check("events", "passed", evidence))
        else:
            action = Message("check.events_action" if parameters > 1 else "check.events_action_single")
            self._failed("events", "few_events", [], evidence, action)
        kind = self.fitted.errors.kind
        units = self.study.clusters or self.study.totals.copies
        if kind in ("cluster", "robust") and units < _FEWEST_CLUSTERS:
            message = Message(
                "finding.few_clusters" if kind == "cluster" else "finding.few_rows_for_robust", count=units
            )
            self.findings.append(Finding("few_clusters", tuple(filter(None, [self.study.summary.cluster])), message))

    def separation(self) -> None:
        if found := self.estimation.separation:
            action = Message(f"check.separation_{self.estimation.method}")
            self._failed("separation", "separation", list(found.columns), found.evidence, action)
        else:
            self._passed("separation", "check.no_separation")

    def linearity(self) -> None:
        if all(variable.levels for variable in self.study.variables.values()):
            return self._unchecked("linearity", "check.no_amounts")
        if self.study.totals.rarer < _FEWEST_FOR_SHAPE:
            return self._unchecked("linearity", "check.too_few", count=self.study.totals.rarer)
        tested = sorted(
            departures(self.study, self.design, self.fitted.best.beta, design_effect(self.fitted)), key=lambda it: it.p
        )
        if not tested:
            return self._unchecked("linearity", "check.too_few_values")
        bent = [it for it in tested if it.p < _LINEARITY_ALPHA / len(tested) and it.size >= _LINEARITY_SIZE]
        closest = (bent or tested)[0]
        values = {"column": closest.name, "p": min(1.0, closest.p * len(tested)), "size": closest.size}
        if not bent:
            slight = closest.p < _LINEARITY_ALPHA / len(tested)
            return self._passed(
                "linearity", "check.slight_bend" if slight else "check.straight", count=len(tested), **values
            )
        names = [it.name for it in bent]
        plain = sole_form(self.study, closest.name) == "identity"
        quoted = closest.name if closest.name.isidentifier() else f"`{closest.name}`"
        if len(self.study.tallies[closest.name].values) <= 7:
            action = Message("check.bend_action_levels", option=with_flag("categorical", closest.name))
        else:
            action = Message("check.bend_action", term=f"spline({quoted}, {4 if plain else 5})")
        return self._failed("linearity", "nonlinearity", names, Message("check.bend", columns=names, **values), action)

    def collinearity(self, tests: list[TermTest]) -> None:
        """Powers and interactions overlap with their own parts by construction, so only lone terms are judged."""
        uses = [name for test in tests for name in variables_of([test.term])]
        factors = {
            term_name(test.term): (test.gvif ** (1 / test.df), variables_of([test.term]))
            for test in tests
            if test.gvif is not None and all(uses.count(name) == 1 for name in variables_of([test.term]))
        }
        if not factors:
            ridge = self.estimation.method == "ridge"
            return self._unchecked("collinearity", "check.vif_ridge" if ridge else "check.vif_nothing")
        worst = max(factors, key=lambda term: factors[term][0])
        if factors[worst][0] <= _LARGEST_VIF:
            return self._passed("collinearity", "check.vif", term=worst, vif=factors[worst][0])
        high = [term for term, (vif, _) in factors.items() if vif > _LARGEST_VIF]
        evidence = Message(
            "check.vif_high", terms=high, term=worst, vif=factors[worst][0], times=math.sqrt(factors[worst][0])
        )
        names = [name for term in high for name in factors[term][1]]
        return self._failed("collinearity", "collinearity", names, evidence, Message("check.vif_action"))

    def influence(self, rows: list[InfluentialRow]) -> None:
        if not rows:
            self._unchecked("influence", "check.saturated")
        elif flagged := [row for row in rows if row.flagged]:
            evidence = Message("check.influential", places=[row.place for row in flagged], shift=flagged[0].shift)
            self._failed("influence", "influence", [], evidence, Message("check.influential_action"))
        else:
            self._passed("influence", "check.no_influence", place=rows[0].place, shift=rows[0].shift)

    def calibration(self, scores: Tally, deviance: float) -> None:
        if (groups := self.dispersion) and groups.testable:
            p = chi_square_p(deviance, groups.df)
            evidence = Message(
                "check.group_fit", deviance=deviance, pearson=groups.pearson, df=groups.df, p_deviance=p, p=groups.p
            )
            # The dispersion check reports the same excess, so it gets no second finding.
            if groups.excessive:
                return self._failed("calibration", None, [], evidence, Message("check.group_fit_action"))
            return self.checks.append(Check("calibration", "passed", evidence))
        group, p_event = scores.groups(10), self.design.link.probability(scores.values)
        observed, expected, size = (
            np.bincount(group, it) for it in (scores.events, p_event * scores.trials, scores.trials)
        )
        df = len(size) - (self.design.size if len(size) == len(scores.values) else 2)
        if df < 1:
            return self._unchecked("calibration", "check.saturated")
        if self.study.totals.rarer < _FEWEST_FOR_SHAPE:
            return self._unchecked("calibration", "check.too_few", count=self.study.totals.rarer)
        statistic = float(np.nansum((observed - expected) ** 2 / (expected * (1 - expected / size))))
        p, gap = chi_square_p(statistic / design_effect(self.fitted), df), float(abs(observed - expected).sum())
        evidence = Message(
            "check.hosmer", statistic=min(statistic, 1e12), df=df, p=p, groups=len(size), gap=100 * gap / size.sum()
        )
        # A group that expects almost no events can fail the test on a single row, which is for the influence check.
        solid = np.minimum(expected, size - expected) >= 1
        rest = float(((observed - expected)[solid] ** 2 / (expected * (1 - expected / size))[solid]).sum())
        robust_p = chi_square_p(rest / design_effect(self.fitted), df)
        if robust_p < _CALIBRATION_ALPHA and gap > _CALIBRATION_SIZE * self.study.totals.rarer:
            return self._failed("calibration", "miscalibration", [], evidence, Message("check.hosmer_action"))
        tolerated = Message("check.hosmer_slight", evidence=evidence) if p < 0.05 else evidence
        return self.checks.append(Check("calibration", "passed", tolerated))

    def overdispersion(self, coefficients: list[Coefficient]) -> None:
        groups, kind = self.dispersion, self.fitted.errors.kind
        if groups is None:
            return self._unchecked("dispersion", "check.not_grouped")
        if groups.df <= 0:
            return self._unchecked("dispersion", "check.saturated")
        if not groups.testable:
            return self._unchecked("dispersion", "check.small_groups", trials=groups.median_trials)
        evidence = Message("check.dispersion", ratio=groups.ratio, df=groups.df, p=groups.p)
        widening = math.sqrt(groups.ratio)
        if groups.excessive:
            key = {"quasi": "check.quasi_used", "cluster": "check.sandwich_used", "robust": "check.sandwich_used"}
            action = Message(key.get(kind, "check.quasi_unused"), times=widening)
            return self._failed(
                "dispersion", "overdispersion", [], Message("check.overdispersed", evidence=evidence), action
            )
        clearest = max(coefficients[1:], key=lambda it: abs(it.z or 0))
        if groups.ratio <= 1.5 or kind != "model" or clearest.estimate.se is None:
            return self.checks.append(Check("dispersion", "passed", evidence))
        half = critical_value(self.fitted.errors.level, groups.df) * clearest.estimate.se * widening
        bounds = [clearest.estimate.value - half, clearest.estimate.value + half]
        odds = self.design.link.name == "logit"
        low, high = (
            ratios(1, *(math.exp(min(it * clearest.unit, 700)) for it in bounds))[1:]
            if odds
            else map(significant, bounds)
        )
        term = self.design.encoding.name_of(clearest.column)
        action = Message("check.wider_ratio" if odds else "check.wider_coefficient", term=term, low=low, high=high)
        return self.checks.append(
            Check("dispersion", "unchecked", Message("check.dispersion_unclear", evidence=evidence), action)
        )
