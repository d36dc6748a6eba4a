"""The exact median of many values, in bounded memory."""

from collections.abc import Callable, Iterator

import numpy as np

from fitline.moments.source import Array

MEDIAN_OF_NORMAL = 0.6744897501960817  # of its size: Φ⁻¹(¾)
_MOST_HELD = 1 << 22


def streamed_median(values: Callable[[], Iterator[Array]], count: int, most_held: int = _MOST_HELD) -> float:
    """The median of `count` values, which must be floats and not negative."""
    if count <= most_held:
        return float(np.median(np.concatenate(list(values()))))
    middle = [_select(values, rank, most_held) for rank in {(count - 1) // 2, count // 2}]
    return sum(middle) / len(middle)


def _select(values: Callable[[], Iterator[Array]], rank: int, most_held: int) -> float:
    """The value of this rank. Such floats sort as their bits do, and each pass settles 16 more bits."""
    prefix = 0
    for unknown in (48, 32, 16, 0):
        counts = np.zeros(1 << 16, np.int64)
        for part in values():
            leading = part.view(np.int64) >> unknown
            counts += np.bincount(leading[leading >> 16 == prefix] & 0xFFFF, minlength=1 << 16)
        digit = int(np.searchsorted(counts.cumsum(), rank, side="right"))
        rank, prefix = rank - int(counts[:digit].sum()), prefix << 16 | digit
        if counts[digit] <= most_held:
            held = np.concatenate([part[part.view(np.int64) >> unknown == prefix] for part in values()])
            return float(np.partition(held, rank)[rank])
    return float(np.int64(prefix).view(np.float64))
