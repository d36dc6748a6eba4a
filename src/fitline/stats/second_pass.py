"""The residuals of a table of lines, summed when they are first needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from fitline.moments.best_lines import BestLines
from fitline.moments.exact_moments import Point
from fitline.moments.source import Array, Block, Floats
from fitline.moments.summing import moments_of
from fitline.moments.table import MomentTable
from fitline.stats.means import MOST_TIMES, Means, means_at_each_x
from fitline.stats.residuals import ResidualSums, Standardiser, residual_sums
from fitline.stats.rows import Chunk, Origin, Readable


@dataclass(frozen=True, eq=False)
class Residuals:
    """The residuals of the `rows` about their least-squares lines, `best`."""

    rows: Readable
    best: BestLines
    scale: Standardiser
    is_time: Floats  # whether each line's x is
    intercepts: Floats = 0  # that were fitted besides the line's own
    can_be_read: bool = True  # or else the sums are all that there is
    known_sums: ResidualSums | None = None  # if the first pass found them
    sorted_by_y: Floats | None = None  # if that is known, and the rows hold something else in place of y

    @classmethod
    def of(cls, rows: Readable, lines: int, through: Point | None, is_time: Floats) -> "Residuals":
        """The residuals of rows whose moments are not yet known. Finding those takes a pass."""
        table = moments_of_rows(rows, lines)
        best = table.solve(through)
        return cls(rows, best, Standardiser.of(best, table.x_range, Origin()), is_time)

    @property
    def count(self) -> Array:
        return self.best.rows  # type: ignore[no-any-return]

    @cached_property
    def df(self) -> Floats:
        return self.count - (self.best.parameters + self.intercepts * 1.0)

    @cached_property
    def sums(self) -> ResidualSums:
        return self.known_sums or residual_sums(self.rows, self.scale, self.count, pinned=self.best.pinned)

    @cached_property
    def has_residuals(self) -> Floats:
        """Whether each line's residuals are more than rounding, and have at least 2 degrees of freedom."""
        return self.scale.above_rounding(self.best) & (self.df > 1)

    @property
    def is_sorted_by_y(self) -> Floats:
        if self.sorted_by_y is not None:
            return self.sorted_by_y
        return self.sums.y_travel <= abs(self.sums.y_change) * (1 + 1e-9)

    def means_at_each_x(self, chosen: Array) -> Means:
        """Kept, since the errors and two checks ask for the same lines, and each would sort the rows."""
        key, pinned = chosen.tobytes(), self.best.pinned
        if key not in self._means:
            rounded = self.is_time & (self.count > MOST_TIMES)
            self._means[key] = means_at_each_x(self.rows, self.scale, chosen, rounded, pinned=pinned)
        return self._means[key]

    @cached_property
    def _means(self) -> dict[bytes, Means]:
        return {}


def moments_of_rows(rows: Readable, lines: int) -> MomentTable:
    """The moments of each line, in one pass over rows whose codes are their lines."""
    return rows.total(partial(_moments, lines))


def _moments(lines: int, chunks: Iterator[Chunk]) -> MomentTable:
    table = MomentTable.empty(lines)
    for chunk in chunks:
        table += moments_of(Block(chunk.x, chunk.y, chunk.line_numbers, chunk.w, chunk.codes, range(lines)))
    return table
