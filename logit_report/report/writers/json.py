"""The results as strict, unrounded JSON, which is also the saved model."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from typing import Any

from ...design.terms import term_name
from ...i18n.messages import Message
from ...results.classification import bounded
from ...results.findings import Choice, Finding
from ...results.predictors import Comparison
from ...results.results import Results
from ...results.saved_model import FORMAT_VERSION
from ..vocabulary import sample_shows_risk

JsonRow = dict[str, Any]
_DATA_FIELDS = (
    "outcome event grouped rows_read rows_used rows_incomplete rows_empty rows_test events trials missing "
    "weights offset cluster digest"
)


def render(document: JsonRow) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def as_dict(results: Results, lang: str) -> JsonRow:
    data, validation, ascent = results.data, results.validation, results.ascent
    document = {
        "format_version": FORMAT_VERSION,
        "data": {name: getattr(data, name) for name in _DATA_FIELDS.split()}
        | {
            "imputed": [note.text(lang) for note in data.imputed],
            "cleaning": [note.text(lang) for note in data.cleaning],
            "columns": [
                {"name": it.column, "role": it.role.text(lang), "missing": it.missing} for it in data.dispositions
            ],
        },
        "model": {name: value for name, value in vars(results.fit).items() if not isinstance(value, Message | tuple)},
        "coefficients": coefficient_rows(results),
        "terms": term_rows(results),
        "comparisons": [_comparison(it.variable.name, one) for it in results.predictors for one in it.comparisons],
        "adjusted_probabilities": [
            {"variable": it.variable.name, "at": point.at, **bounded("probability", point.probability)}
            for it in results.predictors
            for point in it.adjusted
        ],
        "performance": validation
        and {
            "apparent": validation.apparent.as_json(),
            "cross_validated": validation.cross_validated and validation.cross_validated.as_json(),
            "test": validation.test and validation.test.as_json(),
            "folds": validation.folds,
            "repeats": validation.repeats,
        },
        **(validation.lead.curves_as_json(sample_shows_risk(results)) if validation else {}),
        "effective_doses": [],
        "gradient_ascent": ascent
        and {"learning_rate": ascent.learning_rate, "steps": len(ascent.logliks) - 1, "distance": ascent.distance},
        "checks": [
            {
                "name": it.name,
                "verdict": it.verdict,
                "evidence": it.evidence.text(lang),
                "action": it.action and it.action.text(lang),
            }
            for it in results.checks
        ],
        "influential_rows": [
            {
                "place": it.place.text(lang),
                "cooks_distance": it.cooks_distance,
                "shift": it.shift,
                "flagged": it.flagged,
            }
            for it in results.influential
        ],
        "findings": finding_rows(results.findings, lang),
        "choices": choice_rows(results.choices, lang),
        "command": results.command,
        "versions": results.versions,
        "scoring": results.model.to_json(),
    }
    for supplement in results.supplements:
        document = _merged(document, supplement.as_json(lang))
    checked: JsonRow = strict(document)
    return checked


def coefficient_rows(results: Results) -> list[JsonRow]:
    return [
        {
            "term": term_name(it.column.term),
            "level": results.model.design_info.level_of(it.column),
            "estimate": it.estimate.value,
            "se": it.estimate.se,
            "z": it.z,
            "p_wald": it.p_wald,
            "p": it.estimate.p,
            "ci_low": it.estimate.low,
            "ci_high": it.estimate.high,
            "unit": it.unit,
            "odds_ratio": it.odds_ratio and it.odds_ratio.value,
            "odds_ratio_low": it.odds_ratio and it.odds_ratio.low,
            "odds_ratio_high": it.odds_ratio and it.odds_ratio.high,
            "std_estimate": it.standardised.value,
            "crude_estimate": it.crude and it.crude.value,
            "crude_p": it.crude and it.crude.p,
            "ame": it.ame and it.ame.value,
            "ame_se": it.ame and it.ame.se,
            **({"ml_estimate": it.ml.value, "ml_se": it.ml.se} if it.ml else {}),
        }
        for it in results.coefficients
    ]


def term_rows(results: Results) -> list[JsonRow]:
    return [
        {
            "term": term_name(it.term),
            "df": it.df,
            "lr_chi2": it.statistic if it.test == "lr" else None,
            "p": it.p,
            "gvif": it.gvif,
            "test": it.test,
            "statistic": it.statistic,
        }
        for it in results.terms
    ]


def finding_rows(findings: Iterable[Finding], lang: str) -> list[JsonRow]:
    return [{"code": it.code, "columns": list(it.columns), "message": it.in_full.text(lang)} for it in findings]


def choice_rows(choices: Iterable[Choice], lang: str) -> list[JsonRow]:
    return [{"message": it.message.text(lang), "option": it.option} for it in choices]


def _comparison(variable: str, comparison: Comparison) -> JsonRow:
    return {
        "variable": variable,
        "kind": comparison.kind,
        "from": comparison.start,
        "to": comparison.to,
        "given": dict(comparison.given),
        **bounded("estimate", comparison.adjusted),
        "p": comparison.adjusted and comparison.adjusted.p,
        **bounded("crude", comparison.crude),
    }


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) and isinstance(new, list) else new


def strict(value: Any) -> Any:
    """With null for every number that is not finite."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    return [strict(item) for item in value] if isinstance(value, list | tuple) else value
