"""A small panel for each of many groups, all to one scale. They share one Axes, so hundreds draw quickly."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from fitline.moments.source import Array, Label
from fitline.show.figures.lettering import inches_of, name_axes, write
from fitline.show.figures.look import INK, Look
from fitline.show.figures.scales import Span, short, span
from fitline.show.numbers import date
from fitline.stats.variables import Axis, Variables
from fitline.text import written

MOST_PANELS = 400
_WELL = re.compile("([A-P])0?([1-9]|1[0-9]|2[0-4])")
_GAP, _NAME_ROOM = 0.04, 0.2  # of a panel's cell
_LETTER = 0.62  # of the font's size: the width of one


def places_of(labels: Sequence[Label]) -> tuple[Array, Array]:
    """Each panel's row and column. Wells lie as they do on their plate."""
    wells = [_WELL.fullmatch(written(label)) for label in labels]
    plate = [(ord(well[1]), int(well[2])) for well in wells if well]
    if len(set(plate)) == len(labels):
        rows, columns = (np.unique(each, return_inverse=True)[1] for each in zip(*plate, strict=True))
        if 3 * len(labels) > (rows.max() + 1) * (columns.max() + 1) and columns.max() > 1:
            return rows, columns
    return np.divmod(np.arange(len(labels)), math.ceil(math.sqrt(1.3 * len(labels))))


def size_for(labels: Sequence[Label]) -> tuple[float, float]:
    """Of their figure, in inches."""
    rows, columns = (int(each.max()) + 1 for each in places_of(labels))
    width = min(max(0.85 * columns, 7.5), 16)
    return width, 1.9 + rows * 0.8 * width / columns


class SmallPanels:
    """Its methods take x and y after any logarithms, with the position of a panel among the labels."""

    def __init__(
        self, ax: Axes, labels: Sequence[Label], variables: Variables, look: Look, x: Array, y: Array
    ) -> None:
        """`x` and `y` hold all that must be in view."""
        self.ax, self.x_limits, self.y_limits = ax, span(x), span(y)
        self._rows, self._columns = places_of(labels)
        across, down = self._columns.max() + 1, self._rows.max() + 1
        ax.set(xlim=(0, across), ylim=(-down, 0), xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        corners = np.array([[_GAP, -_GAP], [1 - _GAP, -_GAP], [1 - _GAP, _GAP - 1], [_GAP, _GAP - 1]])
        frames = [
            np.add(corners, (column, -row)) for row, column in zip(self._rows, self._columns, strict=True)
        ]
        ax.add_collection(
            PolyCollection(frames, facecolors="#f4f6f8", zorder=0.5, gid="panels"), autolim=False
        )

        points = 72 * inches_of(ax)[0] / across
        size = min(max(points / 9, 5), 9)
        most = int(0.9 * points / (_LETTER * size))
        for label, frame in zip(labels, frames, strict=True):
            name = written(label)
            left, top = frame[0]
            text = ax.text(left + 0.03, top - 0.03, "", size=size, va="top", color=INK, in_layout=False)
            write(
                text, name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}", math.inf
            )
        name_axes(ax, _named(variables.x, look.x_label, x), _named(variables.y, look.y_label, y))

    def dots(self, panels: Array, x: Array, y: Array, **style: Any) -> None:
        size = float(np.interp(np.log10(len(x) or 1), [2, 4.5], [4, 1]))
        self.ax.plot(*self._shown(panels, x, y), "o", ms=size, mew=0, rasterized=len(x) > 10_000, **style)

    def lines(self, pieces: Sequence[tuple[int, Array, Array]], **style: Any) -> LineCollection:
        """Each piece is a panel, and the x and y of a line's corners."""
        paths = [np.column_stack(self._shown(panel, x, y)) for panel, x, y in pieces]
        drawn = LineCollection(paths, **{"linewidths": 1.4, "zorder": 3} | style)
        self.ax.add_collection(drawn, autolim=False)
        return drawn

    def _shown(self, panels: Array | int, x: Array, y: Array) -> tuple[Array, Array]:
        across, up = _share(x, self.x_limits), _share(y, self.y_limits)
        return (
            self._columns[panels] + _GAP + (1 - 2 * _GAP) * across,
            _GAP - 1 - self._rows[panels] + (1 - _GAP - _NAME_ROOM) * up,
        )


def _share(values: Array, limits: Span) -> Array:
    return np.clip((values - limits[0]) / (limits[1] - limits[0]), 0, 1)


def _named(axis: Axis, label: str | None, values: Array) -> str:
    ends = axis.as_numbers([values.min(), values.max()])
    low, high = (
        date(end) if axis.dated else short(end, 3 if ends[1] - ends[0] > 0.1 * abs(end) else 8)
        for end in ends
    )
    unit = " seconds" if axis.unit == "second" else ""
    return f"{label or axis.label}: {low} to {high}{unit} in each panel{' (log scale)' if axis.log else ''}"
