"""The calculator: its fields, and the saved model in the form that its script reads."""

from __future__ import annotations

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from ...design.terms import BasisFunction, DesignColumn, Variable
from ...i18n import numbers
from ...i18n.strings import visible
from ...results.results import Results
from ..blocks import Calculator, Field, Paragraph, Section
from ..layout import SectionSpec
from ..translator import Translator
from ..vocabulary import entry_label, has_probabilities
from .opening import rate_caveat


def section(results: Results, say: Translator) -> Section | None:
    if not has_probabilities(results):
        return None
    fields = tuple(_field(results, say, variable) for variable in results.model.inputs if not variable.indicates)
    calculator = Calculator(fields, say("each.probability_of"), say("calculator.needs_scripts"), _model(results, say))
    blocks = (Paragraph(say("calculator.intro")), calculator, rate_caveat(results, say))
    return Section(say("calculator.title"), blocks)


def _field(results: Results, say: Translator, variable: Variable) -> Field:
    label = entry_label(say, variable)
    if variable.low is None or variable.high is None or variable.levels:
        rates = [rate for one in results.predictors if one.variable.name == variable.name for rate in one.observed]
        commonest = str(max(rates, key=lambda rate: rate.trials).at) if rates else variable.levels[0]
        return Field(label, tuple(map(visible, variable.levels)), str(variable.levels.index(commonest)), "")
    typical = variable.low if variable.typical is None else variable.typical
    rounded = float(f"{typical:.4g}")
    start = rounded if variable.low <= rounded <= variable.high else typical
    low, high = numbers.outward(variable.low, variable.high)
    hint = say("calculator.range", low=_typed(low, variable), high=_typed(high, variable))
    return Field(label, (), _typed(start, variable), hint)


def _typed(value: float, variable: Variable) -> str:
    """As the field will read it. Where the data had decimal commas, 1.234 could be a thousand, and 1.2340 cannot."""
    text = numbers.exact(value)
    return text + "0" * (variable.decimal == "," and len(text.partition(".")[2]) == 3)


def _model(results: Results, say: Translator) -> dict[str, Any]:
    model = results.model
    inputs = model.inputs
    positions = {variable.name: position for position, variable in enumerate(inputs)}

    def function(one: BasisFunction) -> dict[str, Any]:
        transform, parameters = one.component.transform, one.component.parameters
        argument: Any = one.index
        if transform == "spline":
            transform, argument = ("spline", one.cubes()) if one.index else ("identity", 0)
        elif transform == "power":
            argument = parameters[0]
        return {"input": positions[one.component.variable], "transform": transform, "argument": argument}

    def functions(column: DesignColumn) -> list[dict[str, Any]]:
        return [function(one) for one in column.functions]

    return {
        "link": model.link,
        "inputs": [
            {"label": visible(one.label), "indicates": positions[one.indicates]} if one.indicates else _input(say, one)
            for one in inputs
        ],
        "offset": model.offset and positions[model.offset.name],
        "columns": [functions(column) for column in model.design_info.columns],
        "centres": model.design_info.centres,
        "scales": model.design_info.scales,
        "beta": model.beta,
        "covariance": model.covariance and _packed(model.covariance),
        "critical": model.critical,
        "controls": model.control_mortality and asdict(model.control_mortality),
        "aliases": [
            {
                "column": functions(alias.column),
                "scale": alias.scale,
                "weights": alias.weights,
                "separated": alias.separated,
            }
            for alias in model.design_info.binding_aliases
        ],
        "words": {
            "interval": say("phrase.limits", limits=say("phrase.range", low="{low}", high="{high}")),
            "unseen": say("calculator.unseen", names="{names}"),
            "separated": say("calculator.separated", names="{names}"),
            "comma": say("list.comma"),
            "tooLarge": say("calculator.too_large"),
        },
    }


def _input(say: Translator, variable: Variable) -> dict[str, Any]:
    label = visible(variable.label)
    if variable.levels:
        return {"label": label}
    notes = {
        key: say(f"calculator.{key}", name=variable.label)
        for key in ("empty", "unreadable", "ambiguous", "marked", "outside", "undefined")
    }
    low, high = numbers.outward(variable.span.low, variable.span.high)
    return {
        "label": label,
        "low": low,
        "high": high,
        "decimal": variable.decimal,
        "missing": variable.missing_marks,
        "recodings": [[(one.old, one.new) for one in recoding] for recoding in variable.preparation.recodings],
        "fill": variable.fill,
        "filled": say("calculator.filled", name=variable.label, value=numbers.amount(variable.fill or 0, 6)),
        **notes,
    }


def _packed(covariance: tuple[tuple[float, ...], ...]) -> str:
    """The lower triangle, row by row, as little-endian doubles in Base64: a quarter of the size of JSON."""
    triangle = np.array(covariance, dtype="<f8")[np.tril_indices(len(covariance))]
    return base64.b64encode(triangle.tobytes()).decode()


SECTION = SectionSpec("calculator", section)
