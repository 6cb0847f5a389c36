"""Models of the same rows, each of which adds terms to the one before."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..design.terms import Term, term_name
from .fit import TermTest
from .predictors import Comparison
from .supplement import Supplement


@dataclass(frozen=True)
class NestedModel:
    """A figure is None where the method of fitting has no such thing."""

    terms: tuple[Term, ...]  # those that could be estimated
    added: tuple[Term, ...]  # of them, those that the model before lacks
    rows_used: int
    loglik: float | None
    aic: float | None
    auc: float | None  # apparent
    test: TermTest | None  # against the model before


@dataclass(frozen=True, kw_only=True)
class AddedTerms(Supplement):
    """Nested models with no exposure."""

    models: tuple[NestedModel, ...]
    comparisons: tuple[Mapping[str, tuple[Comparison, ...]], ...]  # in each model, by variable

    def as_json(self, lang: str) -> dict[str, Any]:
        return {"models": model_rows(self.models)}


def model_rows(models: Sequence[NestedModel]) -> list[dict[str, Any]]:
    return [
        {
            "model": number,
            "terms": [term_name(term) for term in model.terms],
            **{name: getattr(model, name) for name in ("rows_used", "loglik", "aic", "auc")},
            **{name: getattr(model.test, name, None) for name in ("test", "statistic", "df", "p")},
        }
        for number, model in enumerate(models)
    ]
