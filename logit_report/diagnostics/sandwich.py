"""Sandwich errors are unsure when few units inform the model, and fail where a single one informs a coefficient."""

from __future__ import annotations

from ..design.terms import variables_of
from ..i18n.messages import Message
from ..models.covariance import FEW_UNITS, Clustered, Robust, unmeasured_columns
from ..models.fit import Fit
from ..results.findings import Finding


def sandwich_findings(fit: Fit) -> list[Finding]:
    if isinstance(fit.inference.covariance, Clustered):
        units: float = fit.sample.clusters
        few: tuple[Message, Message | None] = Message("finding.few_clusters", count=units), None
        lone, mend = "finding.lone_cluster", Message("check_advice.lone_cluster")
    elif isinstance(fit.inference.covariance, Robust):
        units = fit.design.totals.expanded_rows
        few = Message("finding.few_rows_for_robust", count=units), Message("check_advice.drop_robust")
        lone, mend = "finding.lone_row", Message("check_advice.lone_row")
    else:
        return []
    findings = []
    if units < FEW_UNITS:
        findings.append(Finding("few_clusters", tuple(filter(None, [fit.spec.cluster])), *few))
    if names := variables_of(fit.design_info.columns[index].term for index in unmeasured_columns(fit)):
        findings.append(Finding("few_clusters", tuple(names), Message(lone, columns=names), mend))
    return findings
