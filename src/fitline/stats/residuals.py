"""Sums over each line's residuals, from which its errors are chosen and its checks made.

With weights w, each row has:

    v = w/Σw                      its share of the weight
    z = (x − mean x)/sd x         and q = z²
    e = √w·residual/s             where s is the residual SD; and r = e/√v
    h = v·(1 + z²)                its leverage, or v·z² through a fixed point
    u = e/(1 − h)                 its residual from the other rows' line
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
from fitline.moments.fields import (
    LAST,
    PER_ROW,
    RESIDUAL_FIELDS,
    RUN_TERMS,
    RUNS,
    SEEN,
    STEPS,
    TERMS,
    aligned,
)
from fitline.moments.sorting import GroupSorter
from fitline.moments.source import Array, Floats
from fitline.moments.twin_residuals import steps_between
from fitline.moments.values import native
from fitline.stats.rows import Chunk, Origin, Readable, Tile, Tiled, Used

_CACHED_LINES = 1000  # whose sums stay in the cache while NumPy goes down their columns


class ResidualSums(NamedTuple):
    """Sums over the residuals, an entry for each line. c/residuals.c has those up to `at_ends`, in order."""

    z: Floats
    z2: Floats
    z4: Floats
    e2: Floats
    e2_z: Floats
    e2_z2: Floats
    e4: Floats
    u2: Floats  # Σv·u²; with the next two, the sandwich estimate HC3
    u2_z: Floats
    u2_z2: Floats
    cook2: Floats  # Σ(u²h)²
    v_z3: Floats
    v_z4: Floats
    curve: Floats  # Σv·r·z²
    # Products of the steps in r, z and q from each row to the next, times the harmonic mean of their v.
    step_rr: Floats
    step_rz: Floats
    step_rq: Floats
    step_zz: Floats
    step_zq: Floats
    step_qq: Floats
    x_rises: Floats  # how many steps do
    x_falls: Floats
    y_travel: Floats  # Σ|step in y|
    at_ends: Floats  # rows at the least or the greatest x
    y_change: Floats  # from the first row to the last
    e2_ends: Floats  # of those two rows
    rows: Floats
    hc3_df: Floats  # Satterthwaite's, by which a few rows that make up most of HC3's sum count as few
    # The rows, in their order, are cut into equal runs. These have a first axis, with an entry for each run.
    run_v: Floats
    run_v_z: Floats
    run_v_z2: Floats
    run_v_r: Floats
    run_v_z_r: Floats


class Standardiser(NamedTuple):
    """What turns each line's rows into z and e. It is measured from the rows' origin."""

    mean_x: Floats
    height: Floats  # of the line there
    slope: Floats
    per_sd: Floats
    per_unit: Floats  # 1/s
    per_root_weight: Floats
    x_min: Floats
    x_max: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, best: BestLines, x_range: tuple[Floats, Floats], origin: Origin) -> "Standardiser":
        best = best if origin.is_zero else best.measured_from(*origin)
        height = best.mean_y + (best.mean_y_low - best.slope * best.mean_x_low)
        unit = best.scatter * best.root_weight / np.sqrt(best.rows - best.parameters)
        slack = ROUNDING * (abs(x_range[0]) + abs(x_range[1])) * (origin.x != 0)
        ends = x_range[0] - origin.x + slack, x_range[1] - origin.x - slack
        return cls(best.mean_x, height, best.slope, 1 / best.sd_x, 1 / unit, 1 / best.root_weight, *ends)

    def z(self, rows: Used) -> Array:
        return np.asarray((rows.x - _of_each(self.mean_x, rows)) * _of_each(self.per_sd, rows))

    def residuals(self, rows: Used) -> Array:
        along = (rows.x - _of_each(self.mean_x, rows)) * _of_each(self.slope, rows)
        return np.asarray((rows.y - _of_each(self.height, rows)) - along)

    def e(self, rows: Used) -> Array:
        return np.asarray(self.residuals(rows) * _of_each(self.per_unit, rows) * np.sqrt(rows.w))

    def above_rounding(self, best: BestLines) -> Floats:
        """Whether the residuals are more than floats' own rounding would leave."""
        size = abs(self.height) + best.sd_y + abs(self.slope) * (abs(self.mean_x) + best.sd_x)
        return best.scatter > ROUNDING * size


def _of_each(values: Floats, rows: Used) -> Floats:
    """The value of each row's line; or the only one."""
    return values.take(rows.lines) if isinstance(values, np.ndarray) and len(values) > 1 else values


@dataclass(frozen=True)
class _Stretch:
    """The sums over consecutive rows. Stretches join by each line's last row and the next one's first."""

    lines: Array
    sums: Array
    firsts: Array
    runs: Array

    @np.errstate(all="ignore")
    def __add__(self, later: "_Stretch") -> "_Stretch":
        for some in _batches(len(self.lines)):  # each stretch is added once, so this one can be reused
            sums, firsts, lines = self.sums[some], self.firsts[some], self.lines[some]
            more, next_rows = later.sums[some], later.firsts[some]
            steps = steps_between(sums[:, LAST], next_rows, lines[:, 0], lines[:, 3])
            sums[:, :TERMS] += more[:, :TERMS]
            sums[:, STEPS] += np.nan_to_num(np.array(steps), copy=False).T
            self.runs[some] += later.runs[some]
            np.copyto(firsts, next_rows, where=np.isnan(firsts[:, :1]))
            np.copyto(sums[:, LAST], more[:, LAST], where=~np.isnan(next_rows[:, :1]))
        return self


def _batches(lines: int) -> Iterator[slice]:
    return (slice(start, start + _CACHED_LINES) for start in range(0, lines, _CACHED_LINES))


def _transposed(table: Array) -> Array:
    """A copy with the lines along its last axis."""
    found = np.empty(table.shape[::-1])
    for some in _batches(len(table)):
        found[..., some] = table[some].T
    return found


@np.errstate(all="ignore")
def residual_sums(rows: Readable, scale: Standardiser, count: Array, *, pinned: bool) -> ResidualSums:
    """Sum each line's residuals in one pass. `count` is how many rows each line has."""
    lines = aligned(len(count), len(scale))
    for field, values in enumerate(scale._replace(per_unit=scale.per_unit / scale.per_root_weight)):
        lines[:, field] = values
    if isinstance(rows, Tiled) and (tiles := rows.tiles()):
        found = _sum_tiles(lines, count, float(not pinned), tiles)
    else:
        found = rows.total(partial(_sum, lines, count, float(not pinned)))
    terms = _transposed(found.sums[:, :TERMS])
    (_, first_y, first_r, first_v), (_, last_y, last_r, last_v) = found.firsts.T, found.sums[:, LAST].T
    e2_ends = first_v * first_r**2 + last_v * last_r**2
    runs = _transposed(found.runs)
    sums = ResidualSums._make([*terms, last_y - first_y, e2_ends, count, 0, *runs])
    return sums._replace(hc3_df=3 * (sums.u2 * (not pinned) + sums.u2_z2) ** 2 / sums.cook2)


def _sum(lines: Array, count: Array, level: float, chunks: Iterator[Chunk]) -> _Stretch:
    sums, firsts = aligned(len(lines), RESIDUAL_FIELDS), np.full((len(lines), 4), math.nan)
    sums[:] = 0
    sums[:, LAST], sums[:, PER_ROW] = math.nan, RUNS / np.maximum(count, 1)
    found = _Stretch(native(lines), sums, firsts, np.zeros((len(lines), RUNS, RUN_TERMS)))
    sorter = GroupSorter()
    for chunk in chunks:
        if chunk.before is not None:
            sums[:, SEEN] = chunk.before
        groups = 0 if chunk.line_of is None else len(chunk.line_of) - 1
        for part in sorter.parts(groups, chunk.codes, chunk.x, chunk.y, chunk.w):
            kernel.loops.sum_residuals(sums, firsts, found.runs, found.lines, *part, chunk.line_of, level)
    return found


def _sum_tiles(lines: Array, count: Array, level: float, tiles: Iterator[Tile]) -> _Stretch:
    found = _sum(lines, count, level, iter(()))
    for own, x, y in tiles:
        kernel.loops.sum_cell_residuals(
            found.sums[own], found.firsts[own], found.runs[own], found.lines[own], count[own], x, y, level
        )
    return found
