"""The slopes of all pairs of rows, and Kendall's statistics of them, for many lines at once."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import Array
from fitline.stats.records import rows_of
from fitline.stats.rows import Origin, Rows
from fitline.stats.slices import Slices

_BATCH_ROWS = 1 << 15


class Kendall(NamedTuple):
    tau: Array
    s: Array  # pairs that rise, less those that fall
    variance: Array

    @property
    def z(self) -> Array:
        return np.where(self.s == 0, 0, (self.s - np.sign(self.s)) / np.sqrt(self.variance))


class Pairs:
    """Rows by line, then by stratum, then by x. Two rows of one stratum make a pair if they differ in x.

    Each line is a slice of strata in `owners`, and of rows in `lines`. `origin` is that of the strata.
    """

    def __init__(
        self, x: Array, y: Array, line_numbers: Array, strata: Slices, owners: Slices, origin: Origin
    ) -> None:
        self.origin = Origin(*np.broadcast_arrays(*origin, strata.sizes)[:2])
        self.strata, self.owners, self.lines = strata, owners, Slices(strata.edges[owners.edges])
        order = strata.order(x)
        self.x, self.y, self.line_numbers = x[order], y[order], line_numbers[order]
        self.sorted_y, self.x_ties = strata.sorted(y), strata.ties(self.x)
        self._table = self.x, self.y, strata.edges, owners.edges

    @classmethod
    def batches(cls, rows: Rows, strata: Array, owners: Array) -> Iterator[tuple[Array, "Pairs"]]:
        """These strata of the table, a few whole lines at a time. `owners` has the line of every stratum."""
        held: list[tuple[Array, ...]] = []
        edges, firsts, is_last = [0], [0], np.diff(owners[strata], append=-1) != 0
        for at, (_, parts) in enumerate(rows.each(strata)):
            own = [(part.x, part.y, part.line_numbers) for part in parts()]
            held += own
            edges.append(edges[-1] + sum(len(x) for x, _, _ in own))
            if is_last[at]:
                firsts.append(len(edges) - 1)
                if edges[-1] >= _BATCH_ROWS or at == len(strata) - 1:
                    x, y, line_numbers = map(np.concatenate, zip(*held, strict=True))
                    batch = strata[at + 1 - firsts[-1] : at + 1]
                    slices = Slices(np.array(edges)), Slices(np.array(firsts))
                    yield batch, cls(x, y, line_numbers, *slices, rows_of(rows.origin, batch))
                    held, edges, firsts = [], [0], [0]

    def across_years(self, year: float, *, are_seasons: bool) -> "Pairs":
        """Where the strata are seasons, only rows of different years make a pair (Hirsch and others 1982).

        So the rows of one season of one year are all put at their mean x. Unless the strata `are_seasons` for
        certain, they are those of a line in which each comes round about once a `year`.
        """
        strata, lines = self.strata, self.lines
        times = self.x + strata.each(self.origin.x)
        turns = np.argsort(lines.order(times))  # each row's position in its line's time
        begins = (np.diff(turns, prepend=0) != 1) | (np.diff(times, prepend=0) > year / 2)
        begins[strata.starts] = True
        visits = Slices(np.append(np.flatnonzero(begins), len(times)))

        first, last = times[visits.starts], times[visits.edges[1:] - 1]
        returns = np.diff(first, prepend=math.nan)
        returns[strata.of(visits).starts] = math.nan
        of_line = lines.of(visits)
        unlike_seasons = of_line.total((returns < year / 2) | (last - first >= year)) > 0
        seasonal = are_seasons | (~unlike_seasons & (of_line.sizes > self.owners.sizes))
        if len(visits.sizes) == len(times) or not seasonal.any():
            return self
        start = visits.each(self.x[visits.starts])
        mean = start + visits.each(visits.total(self.x - start) / visits.sizes)
        x = np.where(lines.each(seasonal), mean, self.x)
        return Pairs(x, self.y, self.line_numbers, strata, self.owners, self.origin)

    @cached_property
    def count(self) -> Array:
        return self.owners.total(_among(self.strata.sizes) - self._tied(self.x_ties)[0])

    @cached_property
    def upright(self) -> Array:
        """How many pairs of rows have the same x and a different y. `count` leaves them out."""
        if len(self.x_ties.sizes) == len(self.x):
            return np.zeros_like(self.count)
        points = self.strata.ties(self.strata.sorted(self.x + 1j * self.y))
        return self.owners.total(self._tied(self.x_ties)[0] - self._tied(points)[0])

    def below(self, slope: float, *, or_equal: bool = False) -> Array:
        counts = np.empty_like(self.count)
        kernel.loops.count_slopes(counts, *self._table, slope, or_equal)
        return counts

    def slopes(self, ranks: Array) -> Array:
        """The slopes at these ranks, from 0, with a row for each line. NaN where no pair has a rank."""
        ranks = np.where(ranks >= 0, ranks, self.count[:, None]).astype(np.int64, order="C")
        order, found = np.argsort(ranks), np.full(ranks.shape, math.nan)
        kernel.loops.select_slopes(found, np.sort(ranks), ranks.shape[1], *self._table)
        return np.take_along_axis(found, np.argsort(order), 1)

    @cached_property
    def kendall(self) -> Kendall:
        """Kendall's statistics, summed over a line's strata and corrected for ties in both x and y."""
        (x2, x3), (y2, y3) = map(self._tied, (self.x_ties, self.strata.ties(self.sorted_y)))
        n = self.strata.sizes
        all2, all3 = _among(n), n * (n - 1.0) * (n - 2)
        variance = (all3 - x3) * (all3 - y3) / np.maximum(9 * all3, 1)  # Kendall's formula, factored
        variance += (all2 - x2) * ((all2 - y2) / np.maximum(all2, 1))
        differ_in_y = self.owners.total(all2 - y2)
        s = differ_in_y - self.upright - 2 * self.below(0)
        return Kendall(s / np.sqrt(self.count * 1.0 * differ_in_y), s * 1.0, self.owners.total(variance))

    def _tied(self, ties: Slices) -> tuple[Array, Array]:
        """For each stratum, Σt(t − 1)/2 and Σt(t − 1)(t − 2) over its stretches of t equal values."""
        t, strata = ties.sizes, self.strata.of(ties)
        if len(t) == len(self.x):
            return np.zeros_like(strata.sizes), np.zeros(len(strata.sizes))
        return strata.total(_among(t)), strata.total(t * (t - 1.0) * (t - 2))


def _among(rows: Array) -> Array:
    return np.asarray(rows * (rows - 1) // 2)
