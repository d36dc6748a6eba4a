"""A bounded number of each line's rows, gathered in one pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from fitline.moments.source import Array
from fitline.stats.records import rows_of
from fitline.stats.residuals import Standardiser
from fitline.stats.rows import Chunk, Used
from fitline.stats.second_pass import Residuals

SUBSAMPLE_ROWS = 12_000
_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)  # spreads line numbers evenly, and alike in every run
_Columns = Callable[
    [Used, Array], Sequence[Array]
]  # what to keep of rows, given which are in the even sample


def subsample_of(residuals: Residuals, chosen: Array, *, with_extremes: bool) -> tuple[Used, Array]:
    """The chosen lines' rows, or an even sample of a long line's; and which rows are in that even sample.

    `with_extremes` raises a row's chance by its e² or its z², so that those far out are sure to be there.
    """
    *columns, even = _columns_of(_as_they_are, residuals, chosen, with_extremes)
    return Used(*columns), even


def sizes_of(residuals: Residuals, chosen: Array) -> Sequence[Array]:
    """The line, the z and the |e| of each row of the even sample."""
    return _columns_of(partial(_sizes, residuals.scale), residuals, chosen, False)


def _as_they_are(rows: Used, even: Array) -> Sequence[Array]:
    return *rows, even


def _sizes(scale: Standardiser, rows: Used, _even: Array) -> Sequence[Array]:
    return rows.lines, scale.z(rows), abs(scale.e(rows))


def _columns_of(
    columns: _Columns, residuals: Residuals, chosen: Array, with_extremes: bool
) -> Sequence[Array]:
    if not with_extremes and len(chosen) == 1 and residuals.count[0] > SUBSAMPLE_ROWS:
        sample = residuals.rows.sample()
        return columns(sample, np.ones(len(sample.x), bool))
    share = SUBSAMPLE_ROWS / np.maximum(residuals.count, 1)
    parts = residuals.rows.total(partial(_gather, columns, residuals.scale, chosen, share, with_extremes))
    return list(map(np.concatenate, zip(*parts, strict=True)))


@np.errstate(all="ignore")
def _gather(
    columns: _Columns,
    scale: Standardiser,
    chosen: Array,
    share: Array,
    with_extremes: bool,
    chunks: Iterator[Chunk],
) -> list[Any]:
    parts = []
    for chunk in chunks:
        rows = chunk.used(chosen)
        even = np.ones(len(rows.x), bool)
        if (share[chosen] < 1).any():
            draw = rows.line_numbers.astype(np.uint64) * _FIBONACCI_HASH / 2.0**64 / share[rows.lines]
            even = kept = draw < 1
            if with_extremes:
                kept = even | (draw < np.maximum(scale.e(rows) ** 2, scale.z(rows) ** 2))
            rows, even = rows_of(rows, kept), even[kept]
        parts.append(columns(rows, even))
    return parts
