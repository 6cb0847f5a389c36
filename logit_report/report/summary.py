"""The few lines that a terminal shows."""

from __future__ import annotations

from ..results.results import Results
from .sections import opening
from .voice import Voice


def summary(results: Results, lang: str) -> list[str]:
    """One unwrapped line for each thing said."""
    say = Voice(results, lang)
    lines = [opening.sample(say)]
    lines += [say.join([say("lead.warning"), finding.message]) for finding in results.findings]
    if results.data.case_control:
        lines.append(say.rate_caveat().text)
    lines += [f"- {text}" for text in opening.strongest(say)]
    lines.append(opening.prediction(say))
    if results.choices:
        lines.append(say.join([say("lead.chosen"), opening.choices(say)]))
    return lines
