"""The rows of a fit as dots, which show their groups, their weights, and which the method discounts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Floats, Label
from fitline.show.figures.look import GREY, SLATE, VERMILION
from fitline.show.figures.plane import Plane, dot_mark, rows_named
from fitline.show.figures.sheet import Key, note
from fitline.stats.records import rows_of
from fitline.stats.rows import Mark, Points
from fitline.stats.variables import RULE_POWERS, Variables, with_errors_in_x

_EDGE = 0.05  # of a panel's width: a name centred within this would stick out


def _alignment(across: float) -> str:
    if across > 1 - _EDGE:
        return "right"
    return "left" if across < _EDGE else "center"


class Group(NamedTuple):
    """A group with a colour of its own. Rows that are not grouped form one group, labelled None."""

    line: int
    label: Label | None
    model: LineTable
    colour: str
    marker: str


class FittedRows:
    def __init__(
        self, models: LineTable, named: Sequence[Group], points: Points, marks: Sequence[Mark]
    ) -> None:
        self.models, self.named, self.variables = models, named, named[0].model.variables
        self.x, self.y = self.variables.straightened(points.x, points.y)
        self.root_weight = root_weights(self.variables, points)
        self.lines = np.zeros(len(self.x), np.int64) if points.line is None else points.line
        own = rows_of(models.estimate, self.lines)
        self.sigma = 1 / self.root_weight if self.variables.weighting == "sigma" else 0.0
        self.sigma_x: Floats = 0.0
        if points.sigma_x is not None:
            self.sigma_x = points.sigma_x / (points.x if self.variables.x.log else 1)
            self.root_weight = with_errors_in_x(self.root_weight, own.slope, self.sigma_x)
        # Weighted; NaN in a group that has no line.
        self.residuals = ((self.y - own.anchor_y) - own.slope * (self.x - own.anchor_x)) * self.root_weight
        self.discounted = models.method.row_weights(np.abs(self.residuals), own.residual_sd) < 1
        self.marks = marks
        self.marked_x, self.marked_y, marked_w = np.array([(m.x, m.y, m.w) for m in marks]).reshape(-1, 3).T
        own = rows_of(models.estimate, np.array([mark.line for mark in marks], int))
        misses = (self.marked_y - own.anchor_y) - own.slope * (self.marked_x - own.anchor_x)
        self.marked_residuals = misses * np.sqrt(marked_w)

    def draw_marks(self, plane: Plane, heights: Array, *, labelled: bool = False) -> Key:
        """A ring around each row that a check names, whether or not the sample has it."""
        if not self.marks:
            return []
        x, y = plane.shown(self.marked_x, heights)
        (rings,) = plane.ax.plot(x, y, "o", ms=11, mfc="none", mec=VERMILION, mew=1.4, zorder=4, gid="named")
        places = plane.ax.transLimits.transform(plane.ax.transScale.transform(np.column_stack([x, y])))
        marks = self.marks[:10] if labelled else ()
        for mark, at, place in zip(marks, zip(x, y, strict=True), places, strict=False):
            across, up = (places - place).T
            is_near = (abs(across) < 0.1) & (up > -0.035) & (up < 0.09)
            if np.count_nonzero(is_near) == 1:  # or it would overprint
                label = plane.ax.annotate(mark.name, at, (0, 8), textcoords="offset points", gid="named")
                side = _alignment(place[0])
                label.set(color=VERMILION, size="small", ha=side, va="bottom", in_layout=False)
        return [(rings, "named by a check")]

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


def root_weights(variables: Variables, points: Points) -> Array:
    if variables.weighting in RULE_POWERS:
        return np.asarray(np.sqrt(variables.rule_weights(points.x, points.y)))
    if points.weight is None:
        return np.ones(len(points.x))
    if variables.weighting == "sigma":
        return np.asarray((points.y if variables.y.log else 1) / points.weight)
    return np.asarray(np.sqrt(points.weight))
