"""What the first step settles, before anything is fitted."""

from __future__ import annotations

from dataclasses import dataclass

from ..results.account import DataSummary
from ..results.findings import Choice, Finding
from ..spec.analysis import AnalysisSpec
from .sample import Sample


@dataclass(frozen=True)
class Plan:
    """The specification, the rows, and what the reader must be told of both."""

    spec: AnalysisSpec
    sample: Sample
    test: Sample | None  # the rows that --test-size held out, less any with a level that training lacks
    account: DataSummary
    findings: tuple[Finding, ...]
    choices: tuple[Choice, ...]
