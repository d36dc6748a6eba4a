"""Each line's rows in memory, in order of x, for finding where they are straight and where they bend."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fitline.data.rows import DataRows
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.moments.values import offsets
from fitline.stats.records import row_of
from fitline.stats.rows import MOST_TRACED_ROWS, Origin


class Trace(NamedTuple):
    """One line's usable rows. Those at one x stay in the order that they came in."""

    x: Array  # with any logarithm taken, and measured from the origin
    y: Array
    w: Array
    given_x: Array  # in the data's own units, with dates in days
    origin: Origin


def require_room(rows: DataRows, purpose: str) -> None:
    """`purpose` is what needs the rows, as in "--part"."""
    if rows.summary.rows > MOST_TRACED_ROWS:
        raise DataError(
            f"The rows are held in memory for {purpose}, so there may be at most {MOST_TRACED_ROWS:,}, but "
            f"there are {rows.summary.rows:,}. Choose fewer with --where, or average neighbouring rows first."
        )


def traces_of(rows: DataRows, purpose: str) -> list[Trace]:
    """A trace for each line of the table, even if it has no rows."""
    require_room(rows, purpose)
    parts = [(used.lines, used.x, used.y, used.w, offsets(given.x, 0.0)) for given, used in rows.read()]
    lines, *columns = map(np.concatenate, zip(*parts, strict=True)) if parts else [np.empty(0)] * 5
    steps = np.diff(lines)
    if ((steps < 0) | ((steps == 0) & (np.diff(columns[0]) < 0))).any():
        order = np.lexsort([columns[0], lines]) if steps.any() else np.argsort(columns[0], kind="stable")
        lines, columns = lines[order], [column[order] for column in columns]
    edges = np.searchsorted(lines, np.arange(len(rows.moments) + 1)).tolist()
    return [
        Trace._make([*(column[start:stop] for column in columns), row_of(rows.origin, line)])
        for line, (start, stop) in enumerate(pairwise(edges))
    ]
