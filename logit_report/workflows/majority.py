"""The checks of a multiply imputed model: each is run in every imputation, and the commonest verdict stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..i18n.messages import Message
from ..results.checks import Check, InfluentialRow
from ..results.findings import Finding


def by_majority(each: Sequence[tuple[list[Check], list[Finding]]]) -> tuple[list[Check], list[Finding]]:
    """From each imputation's checks and findings. A fault counts if half of them show it."""
    if len(each) == 1:
        return each[0]
    checks = [_check(alike) for alike in zip(*(checks for checks, _ in each), strict=True)]
    codes = dict.fromkeys(it.code for _, findings in each for it in findings)
    of_a_kind = ([[it for it in findings if it.code == code] for _, findings in each] for code in codes)
    return checks, [finding for alike in of_a_kind for finding in _findings(alike)]


def typical_rows(each: Sequence[list[InfluentialRow]]) -> list[InfluentialRow]:
    """The influential rows of the first imputation that agrees with the verdict on them."""
    flagged = [any(row.flagged for row in rows) for rows in each]
    return each[flagged.index(2 * sum(flagged) >= len(each))]


def _findings(each: Sequence[list[Finding]]) -> list[Finding]:
    seen = [own for own in each if own]
    if 2 * len(seen) < len(each):
        return []
    if len({tuple(str(it.message) for it in own) for own in each}) == 1:
        return seen[0]
    counts = {"seen": len(seen), "count": len(each)}
    return [replace(it, message=Message("imputation.finding", message=it.message, **counts)) for it in seen[0]]


def _check(each: Sequence[Check]) -> Check:
    counts = Counter(it.verdict for it in each)
    failed = counts.pop("failed", 0)
    verdict = "failed" if 2 * failed >= len(each) else counts.most_common(1)[0][0]
    example = next(it for it in each if it.verdict == verdict)
    if (verdict == "unchecked" and not failed) or len({str(it.evidence) for it in each}) == 1:
        return example
    values = {"evidence": example.evidence, "failed": failed, "count": len(each)}
    told = Message("imputation.check_failed", **values) if failed else Message("imputation.check_passed", **values)
    return replace(example, evidence=told)
