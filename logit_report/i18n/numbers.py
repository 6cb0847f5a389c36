"""Number formats. Every number that a reader sees passes through one of these."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

MINUS = "−"


def _signed(text: str) -> str:
    if not text.strip("-0.,"):
        return text.lstrip("-")
    return text.replace("-", MINUS)


def exact(value: float) -> str:
    """As it would be typed: no separators, no needless digits, no exponent."""
    return f"{Decimal(f'{value + 0.0:.15g}'):f}" if math.isfinite(value) else str(value)


def count(value: float) -> str:
    return f"{round(value):,}"


def fixed(value: float, decimals: int) -> str:
    return _signed(f"{value:,.{decimals}f}")


def decimals_for(value: float, digits: int) -> int:
    """How many decimals show this many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))) if value else 0


def significant(value: float, digits: int = 3) -> str:
    """At least this many significant digits, and all those before the decimal point."""
    return fixed(value, decimals_for(value, digits))


def common_decimals(values: Sequence[float]) -> int:
    """For an estimate and its limits: enough to show their spread, and on which side of 0 each is."""
    decimals = max(decimals_for(max(map(abs, values)), 3), decimals_for(max(values) - min(values), 2))
    return max(decimals, *(min(decimals_for(value, 1), decimals + 6) for value in values))


def together(*values: float, decimals: int = 0) -> list[str]:
    """An estimate and its limits to the same decimals, and no fewer than these."""
    return [fixed(value, max(decimals, common_decimals(values))) for value in values]


def doses(*values: float, decimals: int = 0) -> list[str]:
    """A dose and its limits. On a log scale these can lie so far apart that only their order of size means anything."""
    dose = values[0]
    if dose <= 0 or min(values) < 0 or max(values) < 100 * min(values):
        return together(*values, decimals=decimals)
    least, most = (10.0 ** (round(math.log10(dose)) + powers) for powers in (-3, 3))
    shown = [significant(float(f"{value:.3g}")) for value in values]
    return [
        f"<{significant(least, 1)}" if value < least else f">{significant(most, 1)}" if value > most else text
        for value, text in zip(values, shown, strict=True)
    ]


def measured(value: float, decimals: int) -> str:
    """In the units of one of the user's columns. It may be a year, so four digits take no separator."""
    return fixed(value, decimals).replace(",", "") if abs(value) < 10_000 else fixed(value, decimals)


def means(*groups: tuple[float, float | None]) -> list[str]:
    """Each group as "mean (SD)", all to the same decimals."""
    largest = max(abs(value or 0) for group in groups for value in group)
    widest = max(sd or 0 for _, sd in groups)
    decimals = max(min(2, decimals_for(largest, 3)), decimals_for(largest, 2), decimals_for(widest, 2))
    return [measured(mean, decimals) + ("" if sd is None else f" ({measured(sd, decimals)})") for mean, sd in groups]


def score(value: float) -> str:
    """A measure between 0 and 1, such as an AUC, which reads 0 or 1 only when it is."""
    if 0.9995 <= value < 1 - 1e-9:
        return ">0.999"
    return "<0.00001" if 1e-15 < value < 1e-5 else fixed(value, max(3, decimals_for(round(value, 15), 2)))


def amount(value: float, digits: int = 4) -> str:
    """A value of one of the user's columns, without trailing zeros."""
    text = measured(value, decimals_for(value, digits))
    return text.rstrip("0").rstrip(".") if "." in text else text


def outward(low: float, high: float) -> tuple[float, float]:
    """A range widened to two digits of its length, so that its ends are seldom one person's exact values.

    A range of positive numbers stays positive, since it may be under a logarithm.
    """

    def rounded(value: float, exponent: int, rounding: str) -> float:
        return float(Decimal(repr(float(value))).scaleb(-exponent).to_integral_value(rounding).scaleb(exponent))

    if not high > low:
        return low, high
    exponent = math.floor(math.log10(high - low)) - 1
    finest = min(exponent, math.floor(math.log10(low))) if low > 0 else exponent
    return rounded(low, finest, ROUND_FLOOR), rounded(high, exponent, ROUND_CEILING)


def ratio(value: float) -> str:
    """An odds ratio. Beyond a million either way, the digits mean nothing."""
    if value > 1e6:
        return ">1,000,000"
    if value < 1e-6:
        return "<0.000001"
    if value < 0.0995:
        return significant(value, 2)
    return fixed(value, 2) if value < 9.995 else significant(float(f"{value:.3g}"))


def p_value(p: float, alpha: float = 0.05) -> str:
    if p < 0.001:
        return "<0.001"
    if p > 0.9995:
        return ">0.999"
    decimals = next((digits for digits in range(3, 7) if round(p, digits) != round(alpha, 6)), 3)
    return f"{p:.{decimals}f}"


def p_phrase(p: float, alpha: float = 0.05) -> str:
    text = p_value(p, alpha)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def percent(share: float, decimals: int = 0) -> str:
    """A share as a percentage, which reads 0% or 100% only when it is."""
    distance = min(abs(share), abs(1 - share)) * 100
    if 0 < distance < 0.001:
        return "<0.001%" if share < 0.5 else ">99.999%"
    if distance == 0:
        decimals = 0
    elif distance < 9.5 and share < 1:
        decimals = max(decimals, (1 if share < 0.5 else 0) - math.floor(math.log10(distance)))
    # A fitted share equals the observed one only to the solver's tolerance, and at a tie both must round alike.
    return fixed(round(share * 100, decimals + 5), decimals) + "%"
