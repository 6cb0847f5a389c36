"""The Jinja2 set-up that the text formats share."""

from __future__ import annotations

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def environment(**settings: Any) -> Environment:
    templates = Environment(
        loader=PackageLoader("logit_report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **settings,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates
