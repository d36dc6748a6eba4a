"""The second pass: sums over each line's residuals, which add across parts as moments do.

With weights w and residuals r, each row has:

    z = (x − mean x)/sd x      v = w/Σw      t = √v·z      e = √w·r, in units of their SD
    h = v + t², its leverage (t² through a fixed point)      u = e/(1 − h), its residual from the other rows'
    line
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.moments import kernel
from fitline.moments.best_lines import BestLines
from fitline.moments.exact import ROUNDING
from fitline.moments.fields import FIRST, LAST, STEPS, TERMS, aligned, no_residuals
from fitline.moments.source import Array, Floats
from fitline.moments.twin_residuals import steps_between
from fitline.moments.values import native
from fitline.stats.records import entries_of
from fitline.stats.rows import Chunk, Origin, Readable, Used


class ResidualSums(NamedTuple):
    """Each is an array with an entry for each line. c/residuals.c has the same terms, in this order."""

    z: Floats
    z2: Floats
    z3: Floats
    z4: Floats
    e2: Floats
    e2_z: Floats
    e2_z2: Floats
    e4: Floats
    size: Floats  # Σ|e|
    size_z: Floats
    u2: Floats  # Σv·u²; with the next two, the sandwich estimate HC3
    u2_z: Floats
    u2_z2: Floats
    cook2: Floats  # Σ(u²h)²
    v_z3: Floats
    v_z4: Floats
    curve: Floats  # Σ√v·e·z²
    lag_e: Floats  # Σ e times the e of the row before
    lag_t: Floats
    x_rises: Floats  # from one row to the next
    x_falls: Floats
    y_rises: Floats
    y_falls: Floats
    at_ends: Floats  # rows at the least or the greatest x


class Gauge(NamedTuple):
    """What each line's rows are measured against, in the kernel's order, and from the rows' origin."""

    mean_x: Floats
    height: Floats  # of the line there
    slope: Floats
    per_sd: Floats
    per_unit: Floats  # of e
    per_root_weight: Floats
    x_min: Floats
    x_max: Floats

    @classmethod
    def of(cls, best: BestLines, x_range: tuple[Floats, Floats], origin: Origin) -> "Gauge":
        """For the least-squares lines."""
        best = best if origin.is_zero else best.measured_from(*origin)
        height = best.mean_y + (best.mean_y_low - best.slope * best.mean_x_low)
        unit = best.scatter * best.root_weight / np.sqrt(best.rows - best.parameters)
        slack = ROUNDING * (abs(x_range[0]) + abs(x_range[1])) * (origin.x != 0)
        ends = x_range[0] - origin.x + slack, x_range[1] - origin.x - slack
        return cls(best.mean_x, height, best.slope, 1 / best.sd_x, 1 / unit, 1 / best.root_weight, *ends)

    def z(self, rows: Used) -> Array:
        return np.asarray(
            (rows.x - entries_of(self.mean_x, rows.lines)) * entries_of(self.per_sd, rows.lines)
        )

    def e(self, rows: Used) -> Array:
        mean_x, height, slope, per_unit = (entries_of(self[field], rows.lines) for field in (0, 1, 2, 4))
        return np.asarray(((rows.y - height) - slope * (rows.x - mean_x)) * per_unit * np.sqrt(rows.w))

    def above_rounding(self, best: BestLines) -> Floats:
        """Whether the residuals are more than floats' own rounding would leave."""
        size = abs(self.height) + best.sd_y + abs(self.slope) * (abs(self.mean_x) + best.sd_x)
        return best.scatter > ROUNDING * size


@dataclass(frozen=True)
class _Stretch:
    """The sums over consecutive rows, with each line's first and last row, by which stretches join."""

    table: Array

    def __add__(self, later: "_Stretch") -> "_Stretch":
        table, more = self.table, later.table  # each stretch is added once, so this one can be reused
        table[:, :TERMS] += more[:, :TERMS]
        table[:, STEPS] += np.column_stack(steps_between(table[:, LAST], more[:, FIRST]))
        np.copyto(table[:, FIRST], more[:, FIRST], where=np.isnan(table[:, FIRST][:, :1]))
        np.copyto(table[:, LAST], more[:, LAST], where=~np.isnan(more[:, LAST][:, :1]))
        return self


def residual_sums(rows: Readable, gauge: Gauge, *, pinned: bool, clip: float = math.inf) -> ResidualSums:
    """One pass. Residuals beyond `clip` count as that large."""
    figures = np.array(gauge, float).reshape(len(gauge), -1)
    lines = aligned(figures.shape[1], len(gauge))
    lines[:] = figures.T
    table = rows.total(partial(_sum, lines, float(not pinned), clip)).table
    return ResidualSums._make(
        np.ascontiguousarray(table[:, :TERMS].T) if np.ndim(gauge.slope) else table[0, :TERMS]
    )


def _sum(lines: Array, level: float, clip: float, chunks: Iterator[Chunk]) -> _Stretch:
    table, lines = no_residuals(len(lines)), native(lines)
    for chunk in chunks:
        kernel.loops.sum_residuals(table, lines, *chunk[:5], level, clip)
    return _Stretch(table)
