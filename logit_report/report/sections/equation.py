"""The fitted equation in the data's own units, as text and as LaTeX."""

from __future__ import annotations

import math

import numpy as np

from ...design.terms import BasisFunction, DesignInfo
from ...i18n import numbers
from ...i18n.strings import visible
from ...results.results import Results
from ..blocks import Block, Code, Paragraph
from ..tex import in_formula
from ..translator import Translator

_LEFT = {"logit": "log(p / (1 − p))", "probit": "Φ⁻¹(p)", "cloglog": "log(−log(1 − p))"}
_LATEX_LEFT = {"logit": r"\log\frac{p}{1-p}", "probit": r"\Phi^{-1}(p)", "cloglog": r"\log(-\log(1-p))"}
_LATEX_FUNCTIONS = {"log": r"\ln({})", "log2": r"\log_2({})", "log10": r"\log_{{10}}({})", "sqrt": r"\sqrt{{{}}}"}


def blocks(results: Results, say: Translator, label: str) -> list[Block]:
    """The text, what its symbols mean, and last the LaTeX."""
    model = results.model
    design_info = model.design_info
    # The saved model's coefficients, not the table's: its intercept may have been moved to give better probabilities.
    raw = (design_info.to_own_units() @ np.array(model.beta)).tolist()
    intercept, *slopes = (
        _digits(value, abs(centre) + scale)
        for value, centre, scale in zip(raw, design_info.centres, design_info.scales, strict=True)
    )
    text = [f"{_LEFT[model.link]} = {intercept.replace('-', numbers.MINUS)}"]
    latex = [f"{_LATEX_LEFT[model.link]} = {{}} & {intercept}"]
    for slope, column in zip(slopes, design_info.columns[1:], strict=True):
        signed = f"- {slope[1:]}" if slope[0] == "-" else f"+ {slope}"
        components = (_text(design_info, function) for function in column.functions)
        text.append("    " + " × ".join([signed.replace("-", numbers.MINUS), *components]))
        latex.append(
            "  & " + r" \cdot ".join([signed, *(_latex(design_info, function) for function in column.functions)])
        )
    if model.offset:
        text.append(f"    + {visible(model.offset.label)}")
        latex.append(f"  & + {in_formula(model.offset.label)}")
    functions = dict.fromkeys(function for column in design_info.columns for function in column.functions)
    cubics = [
        _cubic(design_info, function)
        for function in functions
        if function.component.transform == "spline" and function.index
    ]
    transforms = {function.component.transform for function in functions}
    notes = {
        "p": model.control_mortality is None,
        "log": model.link != "probit" or "log" in transforms,
        "indicator": "level" in transforms,
        "spline": bool(cubics),
        "normal": model.link == "probit",
        "separated": any(alias.separated for alias in design_info.aliases),
    }
    told = [say(f"equation.{key}") for key, wanted in notes.items() if wanted]
    return [
        Code(label, "\n".join([*text, *([""] if cubics else []), *cubics])),
        Paragraph(say.join([*told, results.probability_note or ""]), "note"),
        Code("", "\\begin{aligned}\n" + " \\\\\n".join(latex) + "\n\\end{aligned}", "latex"),
    ]


def _digits(value: float, size: float) -> str:
    """A column of large values, such as a year, needs more decimals for the equation to give the right answer."""
    decimals = max(4, math.ceil(math.log10(size)) + 2)
    if abs(value) * size > 1e-9:
        decimals = max(decimals, 2 - math.floor(math.log10(abs(value))))
    return f"{value:.{decimals}f}"


def _text(design_info: DesignInfo, function: BasisFunction) -> str:
    variable = design_info.variables[function.component.variable]
    if function.component.transform == "level":
        return visible(f"[{variable.label} = {variable.levels[function.index]}]")
    if function.component.transform == "spline":
        return visible(variable.label) + "′" * function.index
    return function.component.text(visible(variable.label))


def _cubic(design_info: DesignInfo, function: BasisFunction) -> str:
    name = visible(design_info.variables[function.component.variable].label)
    terms = (
        f"{'−' if weight < 0 else '+'} {numbers.exact(float(f'{abs(weight):.9g}'))} × "
        f"({name} {'+' if knot < 0 else '−'} {numbers.exact(float(f'{abs(knot):.12g}'))})₊³"
        for weight, knot in function.cubes()
    )
    return f"{_text(design_info, function)} = " + "\n    ".join(terms).removeprefix("+ ")


def _latex(design_info: DesignInfo, function: BasisFunction) -> str:
    variable, transform = design_info.variables[function.component.variable], function.component.transform
    name = in_formula(variable.label)
    if transform == "level":
        return f"[{name} = {in_formula(variable.levels[function.index])}]"
    if transform == "power":
        return f"{name}^{{{numbers.exact(function.component.parameters[0])}}}"
    return _LATEX_FUNCTIONS.get(transform, "{}").format(name) + "'" * function.index
