"""The rows of a fit as dots, which show their groups, their weights, and which Huber's cost discounts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fitline.core.huber import HUBER_C
from fitline.core.model import Model
from fitline.core.sample import Points
from fitline.core.source import Array, Label
from fitline.core.variables import RULE_POWERS, Variables
from fitline.show.figures.look import GREY, SLATE, VERMILION
from fitline.show.figures.plane import Plane, dot_mark, rows_named
from fitline.show.figures.sheet import Key, note


class Group(NamedTuple):
    """One that has a colour of its own. Rows that are not grouped make one, whose label is None."""

    label: Label | None
    model: Model
    colour: str
    marker: str


class FittedRows:
    def __init__(self, models: Mapping[Label | None, Model], named: Sequence[Group], points: Points) -> None:
        self.models, self.named, self.variables = models, named, named[0].model.variables
        self.x, self.y = self.variables.straightened(points.x, points.y)
        self.root_weight = _root_weights(self.variables, points)
        self.rows_of: dict[Label | None, list[int]] = defaultdict(list)
        for row in range(len(self.x)):
            self.rows_of[points.group[row] if points.group else None].append(row)

        self.residuals = np.full(len(self.x), np.nan)  # weighted; NaN in a group that has no line
        self.discounted = np.zeros(len(self.x), np.bool_)
        for label, rows in self.rows_of.items():
            if (model := models.get(label)) is not None:
                residuals = model.estimate.line.residuals(self.x[rows], self.y[rows]) * self.root_weight[rows]
                self.residuals[rows] = residuals
                if model.method.cost == "huber":
                    self.discounted[rows] = np.abs(residuals) > HUBER_C * model.estimate.residual_sd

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
            mine = np.isin(np.arange(count), self.rows_of.get(group.label, []))
            others &= ~mine
            fill, rim = (group.colour, group.colour) if grouped else (SLATE, VERMILION)
            dots(mine & ~self.discounted, marker=group.marker, facecolor=fill)
            hollow = {"facecolor": "white", "edgecolor": rim, "linewidth": 1.1, "gid": "discounted"}
            dots(mine & self.discounted, marker=group.marker, **hollow)
        dots(others, facecolor=GREY, zorder=1.2)
        return self._key(grouped=grouped, weighted=weighted)

    def _key(self, *, grouped: bool, weighted: bool) -> Key:
        fitted = sum(len(rows) for label, rows in self.rows_of.items() if label in self.models)
        words = rows_named(fitted, sum(model.rows for model in self.models.values()))
        words += ", larger with more weight" if weighted else ""
        key = [note(words) if grouped else (dot_mark(SLATE, SLATE), words)]
        if self.discounted.any():
            key.append((dot_mark("white", SLATE if grouped else VERMILION), "discounted"))
        if fitted < len(self.x) and len(self.named) == len(self.models):
            key.append((dot_mark(GREY, GREY), "in a group with no line"))
        return key


def _root_weights(variables: Variables, points: Points) -> Array:
    if variables.weighting in RULE_POWERS:
        return np.asarray(np.sqrt(variables.rule_weights(points.x)))
    if points.weight is None:
        return np.ones(len(points.x))
    if variables.weighting == "sigma":
        return np.asarray((points.y if variables.log_y else 1) / points.weight)
    return np.asarray(np.sqrt(points.weight))
