"""The figure of a fit: the data, each line with its bands, and the residuals beneath."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.core.errors import OptionError
from fitline.core.huber import HUBER_C
from fitline.core.model import Model
from fitline.core.sample import Points
from fitline.core.source import Array, Label
from fitline.core.text import counted
from fitline.core.variables import RULE_POWERS
from fitline.show.figures.lettering import head
from fitline.show.figures.look import BLUE, COLOURS, GREY, INK, MARKERS, SLATE, VERMILION, Look
from fitline.show.figures.plane import Plane, nearby, rows_named, straightened
from fitline.show.figures.scales import Span, span, widened
from fitline.show.figures.sheet import Key, Layout, compose, note
from fitline.show.numbers import equation, percent, term

_MOST_LINES = 200
_BAND_POINTS = 101


def fit_figure(
    models: Mapping[Label | None, Model],
    points: Points | None,
    look: Look,
    panel: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    if panel == "residuals" and points is None:
        raise OptionError("Residuals need the rows, and this line has none. Fit it to the data again.")
    with np.errstate(all="ignore"):
        fit = _Fit(models, points, look)
    height = 5.0 if len(models) == 1 else 5.0 + 0.2 * len(fit.named)
    if look.residuals and points is not None:
        layout = Layout([["line"], ["residuals"]], "line", (7.5, height + 1.3), heights=(3, 1), share_x=True)
    else:
        layout = Layout([["line"]], "line", (7.5, height))
    return compose({"line": fit.line_panel, "residuals": fit.residual_panel}, layout, look, panel, ax)


class _Group(NamedTuple):
    label: Label | None
    model: Model
    colour: str
    marker: str


class _Fit:
    def __init__(self, models: Mapping[Label | None, Model], points: Points | None, look: Look) -> None:
        self.models, self.look, self.grouped = models, look, None not in models
        largest = heapq.nlargest(_MOST_LINES, models, key=lambda label: models[label].rows)
        coloured = set(largest[: len(COLOURS)])
        in_order = [label for label in models if label in coloured]
        self.named = [
            _Group(label, models[label], colour, marker)
            for label, colour, marker in zip(in_order, COLOURS, MARKERS, strict=False)
        ]
        self.unnamed = [models[label] for label in largest[len(COLOURS) :]]
        self.variables, self.method = self.named[0].model.variables, self.named[0].model.method

        points = points or Points(np.empty(0), np.empty(0), None, None)
        self.x, self.y = straightened(self.variables, points.x, points.y)
        self.root_weight = self._root_weights(points)
        self.rows_of: dict[Label | None, list[int]] = defaultdict(list)
        for row, label in enumerate(points.group or [None] * len(self.x)):
            self.rows_of[label].append(row)
        self.residuals, self.discounted = np.full(len(self.x), np.nan), np.zeros(len(self.x), bool)
        for label, rows in self.rows_of.items():
            if label in models:
                estimate = models[label].estimate
                self.residuals[rows] = (
                    estimate.line.residuals(self.x[rows], self.y[rows]) * self.root_weight[rows]
                )
                if self.method.cost == "huber":
                    self.discounted[rows] = np.abs(self.residuals[rows]) > HUBER_C * estimate.residual_sd

        ranges = [models[label].x_range for label in largest]
        self.pin = straightened(self.variables, *self.method.through) if self.method.through else None
        self.near_pin = nearby(self.pin[0] if self.pin else [], span(self.x, ranges), 2)
        self.x_limits = span(self.x, ranges, self.near_pin, margin=0.03)

    def line_panel(self, ax: Axes) -> Key:
        bands = [self._bands(group.model) for group in self.named]
        plane = Plane(ax, self.variables, self.look, self.x_limits, self._y_limits(bands))
        key = self._rows(plane, self.y)
        if self.variables.weighting == "sigma" and len(self.x):
            sigma, faint = 1 / self.root_weight, min(0.8, 10 / len(self.x) ** 0.5)
            plane.uprights(self.x, self.y - sigma, self.y + sigma, color=SLATE, alpha=faint, gid="error bars")
            key.append((Line2D([], [], color=SLATE, marker="|", ms=11, linestyle="none"), "±1 σ"))
        for group in self.named:
            line, colour = group.model.estimate.line, group.colour
            drawn = plane.line(line, self._ends(group.model), color=colour, gid="line")
            words = equation(line, self.variables, group.model.x_range)
            if self.grouped:
                key.append(
                    (Line2D([], [], color=colour, marker=group.marker), f"{_cut(group.label)}:  {words}")
                )
            else:
                head(ax, words)
                key.append((drawn, "Huber's line" if self.method.cost == "huber" else "best line"))
        if self.grouped:
            head(ax, f"One line for each {self.variables.group_name or 'group'}")
        key += self._unnamed_lines(plane)
        for group, its_bands in zip(self.named, bands, strict=True):
            for name, (x, ends) in its_bands.items():
                across, (low, high) = plane.shown(x, ends.T)
                alpha = 0.2 if name == "confidence" else 0.08
                band = ax.fill_between(across, low, high, color=group.colour, alpha=alpha, lw=0, gid=name)
                if group is self.named[0]:
                    key.append((band, f"{percent(self.method.level)} {name} band"))
        return key + (plane.pin(*map(float, self.pin)) if self.pin else [])

    def residual_panel(self, ax: Axes) -> Key:
        name = "residual / σ" if self.variables.weighting == "sigma" else "residual"
        name = f"weighted {name}" if self.variables.weighting not in (None, "sigma") else name
        name += f" of {term(self.variables.y_name, log=True)}" if self.variables.log_y else ""
        variables, look = replace(self.variables, log_y=False), replace(self.look, y_label=name)
        plane = Plane(ax, variables, look, self.x_limits, span(self.residuals, -self.residuals, margin=0.1))
        ax.axhline(0, color=INK if self.grouped else BLUE, linewidth=1.2, zorder=3)
        key = self._rows(plane, self.residuals)
        if (
            self.grouped and not ax.get_shared_x_axes().get_siblings(ax)[1:]
        ):  # no panel above names the groups
            key += [
                (Line2D([], [], color=g.colour, marker=g.marker, ls="none"), _cut(g.label))
                for g in self.named
            ]
        return key

    def _root_weights(self, points: Points) -> Array:
        if self.variables.weighting in RULE_POWERS:
            return np.asarray(np.sqrt(self.variables.rule_weights(points.x)))
        if points.weight is None:
            return np.ones(len(points.x))
        return np.asarray(
            1 / points.weight if self.variables.weighting == "sigma" else np.sqrt(points.weight)
        )

    def _ends(self, model: Model) -> Span:
        ends = [*model.x_range, *self.near_pin]
        return (min(ends), max(ends)) if min(ends) < max(ends) else self.x_limits

    def _bands(self, model: Model) -> dict[str, tuple[Array, Array]]:
        """Each band's x, and its two ends there. Groups' prediction bands would bury one another."""
        x = np.linspace(*self._ends(model), _BAND_POINTS)
        forecast = model.predict(np.exp(x) if self.variables.log_x else x)
        bands = {"confidence": forecast.mean_ci, "prediction": forecast.prediction_interval}
        return {
            name: (x, np.log(ends) if self.variables.log_y else ends)
            for name, ends in bands.items()
            if self.look.bands and np.isfinite(ends).any() and not (self.grouped and name == "prediction")
        }

    def _y_limits(self, bands: list[dict[str, tuple[Array, Array]]]) -> Span:
        models = [group.model for group in self.named] + self.unnamed
        heights = [model.estimate.line.heights(np.array(self._ends(model))) for model in models]
        sigma = 1 / self.root_weight if self.variables.weighting == "sigma" else 0
        held = span(self.y - sigma, self.y + sigma, heights, margin=0)
        reach = widened(held, 1 if len(self.x) else 50)
        return span(held, *(np.clip(ends, *reach) for each in bands for _, ends in each.values()))

    def _rows(self, plane: Plane, heights: Array) -> Key:
        """A dot for each row, which shows its group, its weight, and whether Huber's cost discounts it."""
        if not len(self.x):
            return []
        fitted = sum(len(rows) for label, rows in self.rows_of.items() if label in self.models)
        words, sizes = (
            rows_named(fitted, sum(model.rows for model in self.models.values())),
            np.ones(len(self.x)),
        )
        if self.variables.weighting not in (None, "sigma"):
            words, sizes = (
                f"{words}, larger with more weight",
                0.35 + 2 * self.root_weight / self.root_weight.max(),
            )

        def dots(chosen: Array, **style: Any) -> None:
            if chosen.any():
                plane.dots(self.x[chosen], heights[chosen], len(self.x), sizes[chosen], **style)

        others = np.ones(len(self.x), bool)
        for group in self.named:
            mine = np.isin(np.arange(len(self.x)), self.rows_of.get(group.label, []))
            others &= ~mine
            fill, rim = (group.colour, group.colour) if self.grouped else (SLATE, VERMILION)
            dots(mine & ~self.discounted, facecolor=fill, marker=group.marker)
            hollow = {"facecolor": "white", "edgecolor": rim, "linewidth": 1.1, "gid": "discounted"}
            dots(mine & self.discounted, marker=group.marker, **hollow)
        dots(others, facecolor=GREY, zorder=1.2)
        key = [note(words) if self.grouped else (_dot(SLATE, SLATE), words)]
        if self.discounted.any():
            key.append((_dot("white", SLATE if self.grouped else VERMILION), "discounted"))
        if fitted < len(self.x) and not self.unnamed:
            key.append((_dot(GREY, GREY), "in a group with no line"))
        return key

    def _unnamed_lines(self, plane: Plane) -> Key:
        if not self.unnamed:
            return []
        ends = [
            np.column_stack(plane.across(model.estimate.line, self._ends(model))) for model in self.unnamed
        ]
        lines = LineCollection(ends, colors=GREY, linewidths=0.7, alpha=0.7, zorder=1.3, gid="other lines")
        plane.ax.add_collection(lines, autolim=False)
        others = len(self.models) - len(self.named)
        words = counted(others, "other group")
        return [(lines, words if others == len(ends) else f"the largest {len(ends)} of {words}")]


def _dot(fill: str, rim: str) -> Line2D:
    return Line2D(
        [], [], marker="o", markersize=5, linestyle="none", markerfacecolor=fill, markeredgecolor=rim
    )


def _cut(label: Label | None) -> str:
    text = str(label)
    return text if len(text) <= 60 else f"{text[:35]}…{text[-24:]}"
