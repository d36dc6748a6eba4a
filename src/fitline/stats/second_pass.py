"""The residuals of a table of lines, summed when they are first needed, from as few rows as will serve."""

import math
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.exact_moments import Point
from fitline.moments.source import Array, Block, Floats
from fitline.moments.summing import moments_of
from fitline.moments.table import MomentTable
from fitline.stats.evidence import Order, Spread, following
from fitline.stats.records import row_of, rows_of
from fitline.stats.residuals import Gauge, ResidualSums, residual_sums
from fitline.stats.rows import Chunk, Held, Origin, Readable, Used
from fitline.stats.units import BLOCKS, blocks_of, units_of

SETTLED_BY_SAMPLE = 1_000_000  # rows; fewer are read again sooner than a sample is judged
_SAMPLE_CLEAR = 11.0  # χ², or z²: p = 0.001


class Residuals:
    """About the least-squares lines, unless another gauge is given."""

    has_units = True

    def __init__(
        self,
        rows: Readable,
        best: BestLines,
        gauge: Gauge,
        *,
        dated: bool,
        clip: float = math.inf,
        predicts: bool = True,
    ) -> None:
        self.rows, self.best, self.gauge, self.dated, self.clip = rows, best, gauge, dated, clip
        self.count: Floats = best.rows
        self.predicts = predicts
        self.parameters: Floats = best.parameters
        self.run_length = 1.0  # of rows at one x in the whole, where these are of a sample
        self.series: Floats = 1  # stretches of rows that each have an intercept of their own

    @classmethod
    def of(cls, rows: Readable, lines: int, through: Point | None, *, dated: bool) -> "Residuals":
        """For rows whose moments are not yet known, which takes a pass."""
        table = rows.total(partial(_moments, lines))
        best = table.solve(through)
        return cls(rows, best, Gauge.of(best, table.x_range, Origin()), dated=dated)

    @cached_property
    def sums(self) -> ResidualSums:
        sums = self.sums_of(self.rows)
        if self.dated and np.any(np.maximum(sums.x_rises, sums.x_falls) < self.count - 1):
            return self.sums_of(_in_order_of_x(self.rows, len(self.count)))
        return sums

    def sums_of(self, rows: Readable) -> ResidualSums:
        return residual_sums(rows, self.gauge, pinned=self.best.pinned, clip=self.clip)

    @cached_property
    def telling(self) -> Floats:
        """Whether each line has residuals to judge by."""
        return self.gauge.above_rounding(self.best) & (self.count > self.parameters + 1)

    @cached_property
    def order(self) -> Order:
        return Order.of(self.sums, self.count, dated=self.dated)

    def of_units(self, chosen: Array, *, as_blocks: bool = False) -> tuple[ResidualSums, Array]:
        """The same sums over the chosen lines' units, and how many units each line has."""
        units = (
            blocks_of(self.rows, self.gauge, chosen)
            if as_blocks
            else units_of(self.rows, self.gauge, self.count, chosen)
        )
        return self.sums_of(Held(units, len(chosen))), np.bincount(units.lines, minlength=len(chosen))

    def of_sample(self, sample: Used) -> "Residuals":
        """For one line: the sample's own residuals.

        Only rows that were neighbours in the data follow one another.
        """
        through = (self.gauge.mean_x[0], self.gauge.height[0]) if self.best.pinned else None
        own = Residuals.of(Held(sample), 1, through, dated=self.dated)
        near = np.diff(sample.places) == 1
        e, t = own.gauge.e(sample), own.gauge.z(sample) * np.sqrt(sample.w) * own.gauge.per_root_weight
        lag_e, lag_t = (
            np.array([np.sum(v * v) - len(v) * np.sum(np.diff(v)[near] ** 2) / max(2 * near.sum(), 1)])
            * near.any()
            for v in (e, t)
        )
        own.sums = own.sums._replace(lag_e=lag_e, lag_t=lag_t)
        own.run_length = (near.sum() + 1) / (np.count_nonzero(np.diff(sample.x)[near]) + 1)
        return own

    @cached_property
    @np.errstate(all="ignore")
    def settled(self) -> bool:
        """Whether these are of one long line, whose sample shows it to be sound.

        It then need not be read again.
        """
        if (
            len(self.count) > 1
            or self.count[0] <= SETTLED_BY_SAMPLE
            or self.clip < math.inf
            or not self.telling[0]
        ):
            return False
        sample, gauge = self.rows.sample(), row_of(self.gauge, 0)
        sums = self.sums_of(Held(sample))
        s, n, m = ResidualSums(*np.concatenate(sums)), len(sample.x), self.count[0]
        # A sample that has the whole's own scatter and spread of x has missed no wild row.
        whole = (
            s.e2 / n,
            np.sum(sample.w * gauge.z(sample) ** 2) * gauge.per_root_weight**2 * m / n,
            s.u2_z2 * m / n,
        )
        reach = max(gauge.x_max - gauge.mean_x, gauge.mean_x - gauge.x_min) * gauge.per_sd
        return bool(
            n > 1000
            and all(abs(ratio - 1) < most for ratio, most in zip(whole, (0.045, 0.045, 0.09), strict=True))
            and reach**2 < 0.01 * m
            and not Spread.of(s, n).beyond(_SAMPLE_CLEAR / n)
            and following(s, n) < 4
            and not (self.dated and s.x_rises * s.x_falls)
            and not _may_share_errors(sample, gauge)
            and (s.x_rises * s.x_falls or not self.may_drift)
        )

    @cached_property
    def may_drift(self) -> bool:
        """False if these are of one long line, and its sample's residuals have one mean from end to end."""
        if len(self.count) > 1 or self.count[0] <= SETTLED_BY_SAMPLE:
            return True
        e = row_of(self.gauge, 0).e(self.rows.sample())
        shorter = e[: len(e) // (8 * BLOCKS) * 8 * BLOCKS].reshape(BLOCKS, -1, 8).sum(axis=2)
        return bool(shorter.sum(axis=1).var() > 2.2 * shorter.shape[1] * shorter.var())  # p = 0.001


def _in_order_of_x(rows: Readable, lines: int) -> Held:
    every = Used._make(map(np.concatenate, zip(*rows.total(_listed), strict=True)))
    return Held(rows_of(every, np.lexsort((every.y, every.x, every.lines))), lines)


def _listed(chunks: Iterator[Chunk]) -> list[Used]:
    return [chunk.used() for chunk in chunks]


def _may_share_errors(sample: Used, gauge: Gauge) -> bool:
    ties = np.count_nonzero(np.diff(np.sort(sample.x)) == 0)
    if not 0 < ties < 0.1 * len(sample.x):
        return bool(ties)  # many rows at each x may share an error too small for a sample to show
    order = np.argsort(sample.x)
    e, tied = gauge.e(sample)[order], np.diff(sample.x[order]) == 0
    return bool(np.sum((e[1:] * e[:-1])[tied]) > 3 * math.sqrt(ties))


def _moments(lines: int, chunks: Iterator[Chunk]) -> MomentTable:
    """For chunks whose codes are their lines."""
    table = MomentTable.empty(lines)
    for chunk in chunks:
        table += moments_of(Block(chunk.x, chunk.y, chunk.places, chunk.w, chunk.codes, range(lines)))
    return table
