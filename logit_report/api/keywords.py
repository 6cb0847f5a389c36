"""The options as real keywords, which `help()`, tab completion and type checkers all see."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, get_args, get_type_hints

from ..spec.options import DECLARED, Options
from .refusals import in_keywords

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class _TakesOptions(Protocol[P, R_co]):
    def __call__(self, data: Any, *args: P.args, **options: P.kwargs) -> R_co: ...


def with_keywords_of(declared: Callable[P, Options]) -> Callable[[Callable[[Any, Options], R]], _TakesOptions[P, R]]:
    """Turns a function of data and `Options` into one of data and keywords. `declared` is there for type checkers."""

    def decorate(function: Callable[[Any, Options], R]) -> Any:
        @wraps(function)
        def with_keywords(data: Any, **options: Any) -> R:
            with in_keywords():
                return function(data, Options.of(options))

        with_keywords.__signature__ = _signature()  # type: ignore[attr-defined]
        keywords = "\n".join(f"{name}: {it.help}" for name, it in DECLARED.items())
        with_keywords.__doc__ = f"{inspect.getdoc(function)}\n\n{keywords}"
        return with_keywords

    return decorate


def _signature() -> inspect.Signature:
    data, hints = inspect.Parameter("data", inspect.Parameter.POSITIONAL_OR_KEYWORD), get_type_hints(Options)
    keywords = [
        inspect.Parameter(
            it.name, inspect.Parameter.KEYWORD_ONLY, default=it.default, annotation=get_args(hints[it.name])[1]
        )
        for it in fields(Options)
    ]
    return inspect.Signature([data, *keywords])
