"""Between floats and exact integers, rounding only on the way out."""

import math
import sys
from collections.abc import Iterable
from fractions import Fraction

Number = float | int | Fraction
ROUNDING = 4 * sys.float_info.epsilon  # of a short calculation in floats, beside its terms


def over_one_denominator(values: Iterable[Number]) -> tuple[list[int], int]:
    """Integers, and the one denominator that turns them back into the values."""
    ratios = [value.as_integer_ratio() for value in values]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator and numerator * (common // denominator) for numerator, denominator in ratios], common


def ratio(numerator: int, denominator: int) -> float:
    """The nearest float: infinite if too large for one, NaN if undefined."""
    try:
        return numerator / denominator
    except ZeroDivisionError:
        return math.nan
    except OverflowError:
        return math.inf if (numerator > 0) == (denominator > 0) else -math.inf


def rounded(value: Number) -> float:
    return ratio(*value.as_integer_ratio())


def root(numerator: int, denominator: int) -> float:
    """The square root of a ratio, even where the ratio itself is beyond a float's range."""
    half = (numerator.bit_length() - denominator.bit_length()) // 2
    if abs(half) < 400:
        return math.sqrt(ratio(numerator, denominator))
    near_one = ratio(numerator << max(-2 * half, 0), denominator << max(2 * half, 0))
    return math.sqrt(near_one) * 2.0 ** min(half // 2, 1000) * 2.0 ** min(half - half // 2, 1000)


def defined(value: float) -> float | None:
    """A number as results give it: None where it is undefined or too large for a float."""
    return float(value) if math.isfinite(value) else None
