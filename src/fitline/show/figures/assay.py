"""An assay's curve: each line with its standards' levels, and the samples where they were read from it."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Label
from fitline.show.figures.fit import shortened
from fitline.show.figures.lettering import write
from fitline.show.figures.look import COLOURS, INK, SLATE, Look
from fitline.show.figures.plane import Plane, asked_x, dot_mark, nearby
from fitline.show.figures.scales import span
from fitline.show.figures.sheet import Key, Mosaic, caption, compose, note
from fitline.show.numbers import equation, percent
from fitline.text import counted, written

_LINE_OF_TEXT = 0.04  # of the panel's height
_FURTHEST = 0.2  # likewise: a name further from its sample is hard to follow
_LEADER, _ROOM_FOR_A_NAME = 0.07, 0.2  # of its width
_BAND_POINTS = 101


class AssaySample(NamedTuple):
    name: Label | None
    line: int  # which of the table's it is read from
    y: float  # its mean reading
    is_marked: bool  # in the table of results


def assay_figure(models: LineTable, samples: Sequence[AssaySample], look: Look) -> Figure:
    lines = zip(models.with_lines.tolist(), COLOURS, strict=False)
    curves = [_Curve(models, line, colour, samples) for line, colour in lines]

    def panel(ax: Axes) -> Key:
        at = asked_x(models.variables, look)
        x_limits = span(at, *(curve.ends for curve in curves))
        heights = [curve.model.line.heights(np.append(curve.ends, at)) for curve in curves]
        y_limits = span(*heights, *(curve.levels[1] for curve in curves))
        plane = Plane(ax, curves[0].model.variables, look, x_limits, y_limits)
        keys = [curve.draw(plane, look) for curve in curves]
        key = [own[0] for own in keys] + [entry for own in keys for entry in own[1:]]  # the lines come first
        key += _name_samples(plane, curves)
        if hidden := sum(curve.out_of_view for curve in curves):
            key.append(note(f"{counted(hidden, 'sample')} off the scale"))
        return key + plane.predictions(at, [(curve.model.line, curve.colour) for curve in curves])

    return compose({"line": panel}, Mosaic([["line"]], "line", (7.5, 5.0)), look, None, None)


class _Curve:
    """One line. Its x and y are those after any logarithms."""

    def __init__(self, models: LineTable, line: int, colour: str, samples: Sequence[AssaySample]) -> None:
        self.model = model = models[line]
        self.label = (
            f"{written(models.variables.group_name)} {written(models.labels[line])}" if models.labels else ""
        )
        self.colour, self.alone = colour, len(models) == 1
        own = [each for each in samples if each.line == line]
        y = model.variables.y.inward([each.y for each in own])
        x = model.inversion(y).x
        in_view = np.isin(x, nearby(x, model.x_range, 1))  # a wild one would squash the standards
        self.samples, self.x, self.y = list(compress(own, in_view)), x[in_view], y[in_view]
        self.out_of_view = len(own) - len(self.samples)
        levels = model.calibration.levels if model.calibration else ()
        # A level's mean reading is the line's height at its mean read back.
        stated, read_back = model.variables.x.inward(
            np.reshape([(each.x, each.mean) for each in levels], (-1, 2)).T
        )
        self.levels = stated, model.line.heights(read_back)
        self.ends = span(model.x_range, self.x, margin=0)

    def draw(self, plane: Plane, look: Look) -> Key:
        model, ax = self.model, plane.ax
        words = equation(model.line, model.variables.named(look.x_label, look.y_label), model.x_range)
        plane.line(model.line, self.ends, color=self.colour, lw=1, ls=":", gid="extrapolation")
        line = plane.line(model.line, model.x_range, color=self.colour, lw=1.6, gid="line")
        key: Key = [(line, model.method.line_name if self.alone else shortened(self.label))]
        if self.alone and look.equation:
            key.append(caption(words))
        x = np.linspace(*model.x_range, _BAND_POINTS)
        if look.bands and np.isfinite(ends := model.forecast(x).mean_ci).any():
            across, (low, high) = plane.shown(x, ends.T)
            band = ax.fill_between(across, low, high, color=self.colour, alpha=0.15, lw=0, gid="confidence")
            key.append((band, f"{percent(model.spec.level)} confidence band"))
        return key + self._draw_levels(plane) + self._draw_samples(plane)

    def _draw_levels(self, plane: Plane) -> Key:
        if not len(self.levels[0]):
            return []
        plane.ax.plot(*plane.shown(*self.levels), "o", color=self.colour, ms=6, zorder=4, gid="levels")
        colour = self.colour if self.alone else SLATE
        return [(dot_mark(colour, colour), "mean of a level's standards")]

    def _draw_samples(self, plane: Plane) -> Key:
        key: Key = []
        marked, rim = (
            np.array([each.is_marked for each in self.samples], bool),
            INK if self.alone else self.colour,
        )
        kinds = (~marked, "D", "sample, as measured"), (marked, "^", "sample marked in the table")
        for chosen, marker, meaning in kinds:
            if chosen.any():
                style: dict[str, Any] = {"ls": "none", "marker": marker, "ms": 7, "mfc": "white", "mew": 1.4}
                x, y = plane.shown(self.x[chosen], self.y[chosen])
                plane.ax.plot(x, y, mec=rim, zorder=5, gid="samples", **style)
                key.append((Line2D([], [], mec=INK, **style), meaning))
        return key


def _name_samples(plane: Plane, curves: Sequence[_Curve]) -> Key:
    """Names stand in a column beside the line, in the order of the readings, so that none covers another."""
    named = [
        (y, x, each.name)
        for curve in curves
        for each, x, y in zip(curve.samples, curve.x, curve.y, strict=True)
        if each.name is not None
    ]
    if not named:
        return []
    y, x, names = zip(*sorted(named, key=lambda each: each[0]), strict=True)
    (left, right), (bottom, top) = plane.x_limits, plane.y_limits
    across, up = (np.array(x) - left) / (right - left), (np.array(y) - bottom) / (top - bottom)
    heights = _spaced(up)
    if heights[0] < 0 or abs(heights - up).max() > _FURTHEST:
        return [note("samples too crowded to name")]
    rising = curves[0].model.estimate.slope > 0
    points = zip(*plane.shown(x, y), strict=True)
    for name, point, own, height in zip(names, points, across, heights, strict=True):
        on_line = height if rising else 1 - height  # the line runs corner to corner
        goes_right = max(own, on_line) + _LEADER + _ROOM_FOR_A_NAME < 1
        place = max(own, on_line) + _LEADER if goes_right else min(own, on_line) - _LEADER
        leader = {"arrowstyle": "-", "color": SLATE, "lw": 0.5, "shrinkB": 5, "relpos": (1 - goes_right, 0.5)}
        label = plane.ax.annotate("", point, (place, height), textcoords="axes fraction", arrowprops=leader)
        label.set(size="small", ha="left" if goes_right else "right", va="center", in_layout=False)
        write(label, shortened(name, 18), math.inf)
    return []


def _spaced(heights: Array) -> Array:
    """Rising heights within a panel, moved as far as lines of text need."""
    steps = np.arange(len(heights)) * _LINE_OF_TEXT
    return np.asarray(np.minimum(np.maximum.accumulate(heights - steps), 0.98 - steps[-1]) + steps)
