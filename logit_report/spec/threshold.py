"""Where predicted probabilities are cut: at a given one, or by a rule that the rows settle."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ..core.errors import OptionError

if TYPE_CHECKING:
    from ..core.parts import Floats, Mask


@dataclass(frozen=True)
class Youden:
    """The cut with the largest sum of sensitivity and specificity."""

    def __str__(self) -> str:
        return "youden"


@dataclass(frozen=True)
class TopShare:
    """The cut that flags this share, from the highest probability down."""

    share: float

    def __str__(self) -> str:
        return f"top:{self.share * 100:.10g}%"


ThresholdRule: TypeAlias = Youden | TopShare
Threshold: TypeAlias = float | ThresholdRule


class _Unasked(float):
    """A threshold that nobody asked for. `predict` flags at 0.5 only if it is told to."""


DEFAULT_THRESHOLD = _Unasked(0.5)


def is_given(threshold: Threshold) -> bool:
    return not isinstance(threshold, _Unasked)


def check_threshold_by_outcome(threshold: Threshold) -> None:
    """Among people chosen by their outcome, only Youden's cut means what it would in a population."""
    if is_given(threshold) and not isinstance(threshold, Youden):
        raise OptionError("threshold.by_outcome")


# A group with 3 events in 10 is at a threshold of 0.3, whichever way its fitted probability was rounded.
_TIE = 1e-8


def is_flagged(probabilities: Floats, threshold: float) -> Mask:
    return probabilities >= threshold * (1 - _TIE)


def read_threshold(given: Any) -> Threshold:
    """Such as 0.2, "20%", "youden" or "top:10%"."""
    text = unicodedata.normalize("NFKC", str(given)).lower().replace(" ", "")
    if text == "youden":
        return Youden()
    number = text.removeprefix("top:")
    try:
        share = round(float(number[:-1]) / 100, 14) if number.endswith("%") else float(number)
    except ValueError:
        share = 0.0
    if not 0 < share < 1:
        raise OptionError("threshold.unreadable", value=str(given))
    return share if number == text else TopShare(share)
