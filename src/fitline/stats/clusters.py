"""The clusters of a table of lines, as the estimator of their errors needs them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitline.moments.source import Array, Block
from fitline.moments.summing import RunningTotals
from fitline.stats.covariance.cluster import Pieces
from fitline.stats.records import rows_of
from fitline.stats.rows import Used


@dataclass(frozen=True, eq=False)
class Clusters:
    pieces: Pieces
    read: Callable[[], Iterator[tuple[Used, Array]]]  # the rows again, with the piece of each

    def with_rows(self, change: Callable[[Used], Used], chosen: Array) -> Pieces:
        """The same pieces, with the rows of the `chosen` strata as a function changes them."""
        totals, count = RunningTotals(0), len(self.pieces.strata)
        for used, pieces in self.read():
            kept = chosen[used.lines]
            rows = change(rows_of(used, kept))
            totals.add(Block(rows.x, rows.y, rows.line_numbers, rows.w, pieces[kept], range(count)))
        return self.pieces._replace(best=totals.table(count).solve())

    def at(self, line_numbers: Array) -> Array:
        """The cluster of the row at each of these line numbers."""
        known, clusters = self._by_line_number
        return np.asarray(clusters[np.searchsorted(known, line_numbers)])

    @cached_property
    def _by_line_number(self) -> tuple[Array, Array]:
        parts = [(used.line_numbers, self.pieces.clusters[pieces]) for used, pieces in self.read()]
        line_numbers, clusters = map(np.concatenate, zip(*parts, strict=True))
        known, first = np.unique(line_numbers, return_index=True)
        return known, clusters[first]

    def span(self, owners: Array) -> bool:
        """Whether any cluster has rows in two lines. `owners` has the line of each stratum."""
        lines = owners[self.pieces.strata]
        one_line = np.zeros(self.pieces.clusters.max() + 1, int)
        one_line[self.pieces.clusters] = lines
        return bool((one_line[self.pieces.clusters] != lines).any())
