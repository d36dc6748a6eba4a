"""Limits and ticks that stay readable at any magnitude, with no offset hidden in a corner."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from fitline.moments.source import Array

Span = tuple[float, float]
LARGEST = 1e305  # leaves matplotlib room for its own arithmetic
_FINEST = 1e-13  # the narrowest span that can be drawn, beside its own size


def drawable(values: ArrayLike) -> Array:
    """The values, with NaN for those too large to draw."""
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def span(*parts: ArrayLike, margin: float = 0.05) -> Span:
    """Limits around all the values, never of zero width."""
    values = drawable(np.concatenate([np.ravel(part) for part in parts]))
    if np.isnan(values).all():
        return -1.0, 1.0
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    size = max(abs(low), abs(high))
    if size < 1e-285:  # matplotlib takes these for 0
        return -1.0, 1.0
    pad = max(margin * (high - low), _FINEST * size) if high - low > 1e-15 * size else size / 10
    return max(low - pad, -0.99 * LARGEST), min(high + pad, 0.99 * LARGEST)


def widened(limits: Span, times: float) -> Span:
    """The limits, moved apart by that many of their own widths on each side."""
    low, high = limits
    return low - times * (high - low), high + times * (high - low)


def exponential(logarithms: ArrayLike) -> Array:
    return np.asarray(np.exp(np.clip(logarithms, -650, 700)))


def tick_plainly(axis: Axis, *, whole: bool = False) -> None:
    axis.set_major_locator(_RoundTicks(whole))
    axis.set_major_formatter(_PlainLabels())
    axis.set_minor_locator(NullLocator())


def round_values(limits: Span, most: int, *, whole: bool = False) -> Array:
    low, high = limits
    values = np.asarray(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    return np.asarray(values[(low <= values) & (values <= high)])


def labels(values: Sequence[float] | Array) -> list[str]:
    """Round values as text. Evenly spaced ones all get the same decimals."""
    gaps = np.diff(values)
    if not len(gaps):
        return [short(value, 15) for value in values]
    if not 0 < gaps.max() < 1.5 * gaps.min():
        texts = [short(value) for value in values]
        mixed = any("e" in text for text in texts)
        return [_scientific(value, 6) if value else "0" for value in values] if mixed else texts
    largest = np.abs(values).max()
    last_place = math.floor(math.log10(gaps.min()) + 0.1)
    digits = math.floor(math.log10(largest)) - last_place + 1
    if 1e-4 <= largest < 1e8 or (1 <= largest < 1e15 and digits > 5):
        commas = "," if largest >= 1e4 else ""  # years have none
        return [_minus(f"{value:z{commas}.{max(-last_place, 0)}f}") for value in values]
    return [_scientific(value, digits) if abs(value) > gaps.min() / 2 else "0" for value in values]


def short(value: float, digits: int = 6) -> str:
    if not math.isfinite(value):
        return "out of range"
    if not value or 1e-4 <= abs(value) < 1e7:
        return _minus(f"{float(f'{value:.{digits}g}'):z,.15g}")
    return _scientific(value, digits)


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{max(digits - 1, 1)}e}".split("e")
    return _minus(f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}")


def _minus(text: str) -> str:
    return text.replace("-", "−")


class _PlainLabels(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return short(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        return labels(values)


class _RoundTicks(Locator):
    """As many round values as have room for their labels."""

    def __init__(self, whole: bool) -> None:
        self.whole = whole

    def __call__(self) -> list[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(map(float, self.axis.get_view_interval()))
        room, scale = self.axis.get_tick_space(), self.axis.get_scale()
        for most in range(min(max(room, 2), 8), 0, -1):
            if scale == "symlog":
                ticks = [0.0, *_powers(1, max(high, 1), most, (1,))]
            elif scale == "log" and high > 8 * low > 0:
                ticks = _powers(low, high, most, (1, 2, 5), (1, 3), (1,))
            else:
                ticks = round_values((low, high), most, whole=self.whole).tolist()
            widest = max((0.64 * (len(text) - text.count(",") / 2) for text in labels(ticks)), default=0)
            even = scale == "linear" and len(ticks) > 1
            share = (ticks[1] - ticks[0]) / (high - low) if even else 1 / max(len(ticks), 1)
            # Along x, the room is counted in threes of the font's size.
            if self.axis is not self.axis.axes.xaxis or widest + 2 <= 3 * room * share:
                return ticks
        return ticks[:1]


def _powers(low: float, high: float, most: int, *patterns: tuple[int, ...]) -> list[float]:
    """Powers of ten times the first pattern that gives few enough; failing that, every so many powers."""
    decades = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    for pattern in patterns:
        candidates = (lead * 10.0**power for power in decades for lead in pattern)
        ticks = [tick for tick in candidates if low <= tick <= high]
        if len(ticks) <= most + 1:
            break
    return ticks[:: math.ceil(len(ticks) / (most + 1)) or 1]
