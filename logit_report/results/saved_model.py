"""The part of a report's JSON that scores new rows. Reading it checks every field and evaluates nothing."""

from __future__ import annotations

import json
import math
import types
from dataclasses import asdict, dataclass, is_dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..core import limits
from ..core.errors import ModelFileError
from ..design.controls import ControlMortality
from ..design.links import LINKS
from ..design.terms import BasisFunction, DesignInfo, Variable

FORMAT_VERSION = 2
# The fields that the file spells otherwise.
_KEYS = {"design_info": "encoding", "functions": "pieces", "component": "factor"}


@dataclass(frozen=True)
class SavedModel:
    """`beta` and `covariance` belong to the standardised columns. Limits are ± `critical` standard errors."""

    link: str
    design_info: DesignInfo
    beta: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...] | None
    critical: float
    offset: Variable | None
    # The design, where it leaves the absolute probability unknown.
    no_probabilities: Literal["case_control", "matched"] | None = None
    # In a bioassay whose controls had events. The link then gives the corrected response, and not the probability.
    control_mortality: ControlMortality | None = None

    @property
    def inputs(self) -> list[Variable]:
        """The variables that a row's probability depends on. All but the indicators are columns of the new rows."""
        variables = self.design_info.variables
        used = self.design_info.used | {variables[name].indicates for name in self.design_info.used}
        needed = [variable for name, variable in variables.items() if name in used]
        return [*needed, self.offset] if self.offset and self.offset.name not in used else needed

    def to_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {_KEYS.get(name, name): value for name, value in pairs})


def load_model(path: str | Path) -> SavedModel:
    try:
        if Path(path).stat().st_size > limits.MODEL_FILE_BYTES:
            raise ModelFileError("model.damaged", path=str(path), where="size")
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ModelFileError("read.unreadable", path=str(path), reason=error.strerror) from error
    except (ValueError, RecursionError) as error:
        raise ModelFileError("model.not_json", path=str(path)) from error
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ModelFileError("model.not_json", path=str(path))
    if version > FORMAT_VERSION:
        raise ModelFileError("model.newer", path=str(path), version=version, known=FORMAT_VERSION)
    try:
        scoring = document.get("scoring")
        model: SavedModel = build(SavedModel, _from_version_1(scoring) if version == 1 else scoring, "scoring")
        _check(model)
    except (ValueError, OverflowError) as error:
        raise ModelFileError("model.damaged", path=str(path), where=str(error)) from error
    return model


def _from_version_1(scoring: Any) -> Any:
    """Add what version 2 added, with the values that leave every score as it was."""
    try:
        for alias in scoring["encoding"]["aliases"]:
            alias["separated"] = False
        for variable in filter(None, [*scoring["encoding"]["variables"].values(), scoring["offset"]]):
            steps: dict[str, Any] = {"recodings": [], "days_before": None, "cut": None, "pool": None}
            variable.update(percent=None, value_labels=[], preparation=steps, scores=[], unit="", indicates=None)
        scoring["no_probabilities"] = scoring["control_mortality"] = None
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("scoring") from error
    return scoring


def build(kind: Any, value: Any, where: str) -> Any:
    """A value of the annotated type, or a ValueError that says where the JSON departs from it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (types.UnionType, Union):
        return None if value is None else build(arguments[0], value, where)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        built = {}
        for name, hint in get_type_hints(kind).items():
            key = _KEYS.get(name, name)
            _require(key in value, f"{where}.{key}")
            built[name] = build(hint, value[key], f"{where}.{key}")
        return kind(**built)
    if origin is tuple and isinstance(value, list):
        return tuple(build(arguments[0], item, where) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: build(arguments[1], item, where) for key, item in value.items()}
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    _require(value in arguments if origin is Literal else kind is not float and type(value) is kind, where)
    return value


def _check(model: SavedModel) -> None:
    design_info, size = model.design_info, len(model.beta)
    _require(model.link in LINKS, "link")
    _require(0 < size <= limits.COEFFICIENTS and model.critical > 0, "beta")
    _require(size == len(design_info.columns) == len(design_info.centres) == len(design_info.scales), "columns")
    _require(all(scale > 0 for scale in design_info.scales), "scales")
    _require(all(len(alias.weights) == size and alias.scale > 0 for alias in design_info.aliases), "aliases")
    if model.covariance is not None:
        _require(len(model.covariance) == size and all(len(row) == size for row in model.covariance), "covariance")
    _require(model.control_mortality is None or model.control_mortality.is_sound(size), "control_mortality")
    _require(all(name == variable.name for name, variable in design_info.variables.items()), "variables")
    _require(model.offset is None or not model.offset.levels, "offset")
    for column in (*design_info.columns, *(alias.column for alias in design_info.aliases)):
        _require(all(_is_sound(function, design_info) for function in column.functions), "pieces")
    _require(bool(model.inputs), "columns")
    for variable in model.inputs:
        fill_is_level = variable.fill is None or variable.fill in range(len(variable.levels))
        has_range = variable.numbers and variable.low is not None and variable.high is not None
        _require(variable.decimal in (".", ",") and (fill_is_level if variable.levels else has_range), "variables")
        _require(len(variable.scores) in (0, len(variable.levels)), "scores")
        if variable.indicates is not None:
            filled = design_info.variables.get(variable.indicates)
            _require(filled is not None and filled.indicates is None and len(variable.levels) == 2, "indicates")
        _require(_can_be_replayed(variable), "preparation")


def _can_be_replayed(variable: Variable) -> bool:
    steps = variable.preparation
    if steps.days_before:
        date.fromisoformat(steps.days_before.date)
    if steps.cut and not (steps.cut.points and list(steps.cut.points) == sorted(set(steps.cut.points))):
        return False
    return bool(variable.levels) or not (steps.cut or steps.pool)


def _is_sound(function: BasisFunction, design_info: DesignInfo) -> bool:
    component, parameters = function.component, function.component.parameters
    variable = design_info.variables.get(component.variable)
    if variable is None or component.transform == "score" or bool(variable.levels) != (component.transform == "level"):
        return False
    if component.transform == "level":
        return 0 <= function.index < len(variable.levels)
    if component.transform == "spline":
        ordered = len(parameters) >= 3 and list(parameters) == sorted(set(parameters))
        return ordered and parameters[-1] - parameters[0] > 1e-100 and 0 <= function.index < len(parameters) - 1
    return function.index == 0 and len(parameters) == (component.transform == "power")


def _require(condition: bool, where: str) -> None:
    if not condition:
        raise ValueError(where)
