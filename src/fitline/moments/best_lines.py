"""What the moments say of each line: the bottom of its bowl."""

from typing import NamedTuple

from fitline.moments.source import Floats
from fitline.moments.twin import two_sum
from fitline.text import counted


class BestLines(NamedTuple):
    """The least-squares line of each set of rows. Where rows single out no line, its slope is NaN.

    Through a fixed point, that point takes the place of the means. A `_low` is what rounding took.
    """

    root_weight: Floats  # √Σw
    mean_x: Floats
    mean_x_low: Floats
    mean_y: Floats
    mean_y_low: Floats
    sd_x: Floats
    sd_y: Floats
    slope: Floats
    slope_low: Floats
    intercept: Floats
    scatter: Floats  # the root-mean-square residual
    cost: Floats
    r_squared: Floats
    rows: Floats
    pinned: bool

    @property
    def parameters(self) -> int:
        return 1 if self.pinned else 2

    def measured_from(self, x: Floats, y: Floats) -> "BestLines":
        """The same lines, where the rows have had this point subtracted."""
        mean_x, mean_x_low = two_sum(self.mean_x - x, self.mean_x_low)
        mean_y, mean_y_low = two_sum(self.mean_y - y, self.mean_y_low)
        moved = self._replace(mean_x=mean_x, mean_x_low=mean_x_low, mean_y=mean_y, mean_y_low=mean_y_low)
        return moved._replace(intercept=mean_y - self.slope * mean_x)


SOLVED = BestLines._fields.index("rows")  # how many figures the solve gives


def why_no_line(rows: int, x_varies: bool, *, pinned: bool) -> str | None:
    """Why these rows do not single out one line."""
    if rows < (needed := 1 if pinned else 2):
        found = "there are no rows" if not rows else f"there is only {counted(rows, 'row')}"
        return f"A line needs at least {counted(needed, 'row')}, but {found} to use."
    where = " from the fixed point" if pinned else ""
    return None if x_varies else f"x never varies{where}, so no slope can be learned."
