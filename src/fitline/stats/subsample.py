"""A bounded number of each line's rows, gathered in one pass."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fitline.moments.source import Array
from fitline.stats.records import as_scalars, rows_of
from fitline.stats.residuals import Standardiser
from fitline.stats.rows import Chunk, Used
from fitline.stats.second_pass import Residuals

SUBSAMPLE_ROWS = 12_000
_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)  # spreads line numbers evenly, and alike in every run


def subsample_of(residuals: Residuals, chosen: Array, *, with_extremes: bool) -> tuple[Used, Array]:
    """The chosen lines' rows, or an even sample of a long line's; and which rows are in that even sample.

    `with_extremes` raises a row's chance by its e² or its z², so that those far out are sure to be there.
    """
    if not with_extremes and len(chosen) == 1 and residuals.count[0] > SUBSAMPLE_ROWS:
        sample = residuals.rows.sample()
        return sample, np.ones(len(sample.x), bool)
    share = SUBSAMPLE_ROWS / np.maximum(residuals.count, 1)
    scale = residuals.scale if len(chosen) > 1 else as_scalars(residuals.scale)  # no look-up for each row
    parts = residuals.rows.total(partial(_gather, scale, chosen, share, with_extremes))
    *columns, even = map(np.concatenate, zip(*parts, strict=True))
    return Used(*columns), even


@np.errstate(all="ignore")
def _gather(
    scale: Standardiser, chosen: Array, share: Array, with_extremes: bool, chunks: Iterator[Chunk]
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
        parts.append((*rows, even))
    return parts
