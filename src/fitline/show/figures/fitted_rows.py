"""The rows of a fit as dots, which show their groups, their weights, and which the method discounts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitline.methods.model import Model, Models
from fitline.moments.source import Array, Label
from fitline.show.figures.look import GREY, SLATE, VERMILION
from fitline.show.figures.plane import Plane, dot_mark, rows_named
from fitline.show.figures.sheet import Key, note
from fitline.stats.records import rows_of
from fitline.stats.rows import Points
from fitline.stats.variables import RULE_POWERS, Variables


class Group(NamedTuple):
    """One that has a colour of its own. Rows that are not grouped make one, whose label is None."""

    line: int
    label: Label | None
    model: Model
    colour: str
    marker: str


class FittedRows:
    def __init__(self, models: Models, named: Sequence[Group], points: Points) -> None:
        self.models, self.named, self.variables = models, named, named[0].model.variables
        self.x, self.y = self.variables.straightened(points.x, points.y)
        self.root_weight = _root_weights(self.variables, points)
        self.lines = np.zeros(len(self.x), np.int64) if points.line is None else points.line
        own = rows_of(models.estimate, self.lines)
        # Weighted; NaN in a group that has no line.
        self.residuals = ((self.y - own.anchor_y) - own.slope * (self.x - own.anchor_x)) * self.root_weight
        self.discounted = models.method.row_weights(np.abs(self.residuals), own.residual_sd) < 1

    def draw(self, plane: Plane, heights: Array) -> Key:
        count, grouped = len(self.x), self.named[0].label is not None
        if not count:
            return []
        weighted = self.variables.weighting not in (None, "sigma")
        sizes = 0.6 + 2 * self.root_weight / self.root_weight.max() if weighted else np.ones(count)

        def dots(chosen: Array, **style: Any) -> None:
            if chosen.any():
                plane.dots(self.x[chosen], heights[chosen], count, sizes[chosen], **style)

        others = np.ones(count, np.bool_)
        for group in self.named:
            mine = self.lines == group.line
            others &= ~mine
            fill, rim = (group.colour, group.colour) if grouped else (SLATE, VERMILION)
            dots(mine & ~self.discounted, marker=group.marker, facecolor=fill)
            hollow = {"facecolor": "white", "edgecolor": rim, "linewidth": 1.1, "gid": "discounted"}
            dots(mine & self.discounted, marker=group.marker, **hollow)
        dots(others, facecolor=GREY, zorder=1.2)
        return self._key(grouped=grouped, weighted=weighted)

    def _key(self, *, grouped: bool, weighted: bool) -> Key:
        lines = self.models.with_lines
        fitted = int(np.isin(self.lines, lines).sum())
        words = rows_named(fitted, int(self.models.rows[lines].sum()))
        words += ", larger with more weight" if weighted else ""
        key = [note(words) if grouped else (dot_mark(SLATE, SLATE), words)]
        if self.discounted.any():
            key.append((dot_mark("white", SLATE if grouped else VERMILION), "discounted"))
        if fitted < len(self.x) and len(self.named) == len(lines):
            key.append((dot_mark(GREY, GREY), "in a group with no line"))
        return key


def _root_weights(variables: Variables, points: Points) -> Array:
    if variables.weighting in RULE_POWERS:
        return np.asarray(np.sqrt(variables.rule_weights(points.x)))
    if points.weight is None:
        return np.ones(len(points.x))
    if variables.weighting == "sigma":
        return np.asarray((points.y if variables.y.log else 1) / points.weight)
    return np.asarray(np.sqrt(points.weight))
