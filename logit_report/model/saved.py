"""The part of a report's JSON that scores new rows. Reading it checks every field and evaluates nothing."""

from __future__ import annotations

import json
import math
import types
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from .. import limits
from ..errors import ModelFileError
from .links import LINKS
from .terms import Encoding, Piece, Variable

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SavedModel:
    """`beta` and `covariance` belong to the standardised columns. Limits are ± `critical` standard errors."""

    link: str
    encoding: Encoding
    beta: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...] | None
    critical: float
    offset: Variable | None

    @property
    def inputs(self) -> list[Variable]:
        """The columns that new rows must have."""
        used = self.encoding.used
        needed = [variable for name, variable in self.encoding.variables.items() if name in used]
        return [*needed, self.offset] if self.offset and self.offset.name not in used else needed

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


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
        model: SavedModel = _build(SavedModel, document.get("scoring"), "scoring")
        _check(model)
    except (ValueError, OverflowError) as error:
        raise ModelFileError("model.damaged", path=str(path), where=str(error)) from error
    return model


def _build(kind: Any, value: Any, where: str) -> Any:
    """A value of the annotated type, or a ValueError that says where the JSON departs from it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _build(arguments[0], value, where)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        for field in fields(kind):
            _require(field.name in value, f"{where}.{field.name}")
        return kind(**{name: _build(hint, value[name], f"{where}.{name}") for name, hint in hints.items()})
    if origin is tuple and isinstance(value, list):
        return tuple(_build(arguments[0], item, where) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _build(arguments[1], item, where) for key, item in value.items()}
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    _require(value in arguments if origin is Literal else kind is not float and type(value) is kind, where)
    return value


def _check(model: SavedModel) -> None:
    encoding, size = model.encoding, len(model.beta)
    _require(model.link in LINKS, "link")
    _require(0 < size <= limits.COEFFICIENTS and model.critical > 0, "beta")
    _require(size == len(encoding.columns) == len(encoding.centres) == len(encoding.scales), "columns")
    _require(all(scale > 0 for scale in encoding.scales), "scales")
    _require(all(len(alias.weights) == size and alias.scale > 0 for alias in encoding.aliases), "aliases")
    if model.covariance is not None:
        _require(len(model.covariance) == size and all(len(row) == size for row in model.covariance), "covariance")
    _require(all(name == variable.name for name, variable in encoding.variables.items()), "variables")
    _require(model.offset is None or not model.offset.levels, "offset")
    for column in (*encoding.columns, *(alias.column for alias in encoding.aliases)):
        _require(all(_is_sound(piece, encoding) for piece in column.pieces), "pieces")
    _require(bool(model.inputs), "columns")
    for variable in model.inputs:
        fill_is_level = variable.fill is None or variable.fill in range(len(variable.levels))
        has_range = variable.numbers and variable.low is not None and variable.high is not None
        _require(variable.decimal in (".", ",") and (fill_is_level if variable.levels else has_range), "variables")


def _is_sound(piece: Piece, encoding: Encoding) -> bool:
    factor, parameters = piece.factor, piece.factor.parameters
    variable = encoding.variables.get(factor.variable)
    if variable is None or bool(variable.levels) != (factor.transform == "level"):
        return False
    if factor.transform == "level":
        return 0 <= piece.index < len(variable.levels)
    if factor.transform == "spline":
        ordered = len(parameters) >= 3 and list(parameters) == sorted(set(parameters))
        return ordered and parameters[-1] - parameters[0] > 1e-100 and 0 <= piece.index < len(parameters) - 1
    return piece.index == 0 and len(parameters) == (factor.transform == "power")


def _require(condition: bool, where: str) -> None:
    if not condition:
        raise ValueError(where)
