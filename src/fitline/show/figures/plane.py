"""The plane of the data: x across and y up, in their own units, on scales that keep a line straight."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from fitline.exceptions import OptionError
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.moments.values import Unit, as_inputs, offsets
from fitline.show.figures.lettering import axis_name, head, inches_of, name_axes
from fitline.show.figures.look import INK, SLATE, Look
from fitline.show.figures.scales import Span, drawable, exponential, short, span, tick_plainly, widened
from fitline.show.figures.sheet import Key, note
from fitline.show.numbers import date
from fitline.stats.rows import Points
from fitline.stats.variables import Variables
from fitline.text import counted, number

NO_POINTS = Points(np.empty(0), np.empty(0), None, None)
_CALENDAR = (-719_162, 2_932_896)  # the years 1 to 9999, in days since 1970
_MOST_SPELLED = 4
_MILLISECOND = 1 / 86_400_000


class Plane:
    """Its methods take x and y after any logarithms: see `Variables.straightened`."""

    def __init__(self, ax: Axes, variables: Variables, look: Look, x_limits: Span, y_limits: Span) -> None:
        self.ax, self.variables, self.x_limits, self.y_limits = ax, variables, x_limits, y_limits
        epoch = float(dates.date2num(np.datetime64(0, "D")))  # type: ignore[no-untyped-call]
        self._epochs = [epoch if unit == "day" else 0.0 for unit in (variables.x.unit, variables.y.unit)]
        x_view, y_view = self.shown(x_limits, y_limits)
        if ax.has_data():  # what the caller drew stays in sight
            x_view, y_view = np.append(x_view, ax.get_xlim()), np.append(y_view, ax.get_ylim())
        ax.set(xlim=(x_view.min(), x_view.max()), ylim=(y_view.min(), y_view.max()))
        ax.set(xscale="log" if variables.x.log else "linear", yscale="log" if variables.y.log else "linear")
        x_name = _ticked(
            ax.xaxis, axis_name(variables.x.label, log=variables.x.log), variables.x.unit, x_limits
        )
        y_name = _ticked(
            ax.yaxis, axis_name(variables.y.label, log=variables.y.log), variables.y.unit, y_limits
        )
        name_axes(
            ax,
            x_name if look.x_label is None else look.x_label,
            y_name if look.y_label is None else look.y_label,
        )

    def shown(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return (
            exponential(x) if self.variables.x.log else drawable(x) + self._epochs[0],
            exponential(y) if self.variables.y.log else drawable(y) + self._epochs[1],
        )

    def dots(
        self, x: Array, y: Array, among: int, sizes: Array | float = 1.0, **style: Any
    ) -> PathCollection:
        """The more dots there are in all, the smaller and fainter each is."""
        area, alpha = (np.interp(np.log10(among or 1), [1.3, 3.5], ends) for ends in ([36, 7], [0.9, 0.4]))
        area *= min(max(inches_of(self.ax)[0] / 4.5, 0.3), 1)
        usual: dict[str, Any] = {
            "zorder": 2,
            "facecolor": SLATE,
            "edgecolor": "white",
            "linewidth": 0.5 if among < 500 else 0,
            "gid": "data",
        }
        return self.ax.scatter(*self.shown(x, y), s=area * sizes, alpha=alpha, **usual | style)

    def line(self, line: Line, ends: Span, **style: Any) -> Line2D:
        style = {"lw": 2.2, "zorder": 3, **style}
        return self.ax.plot(*self.across(line, ends), **style)[0]

    def across(self, line: Line, ends: Span) -> tuple[Array, Array]:
        x = np.linspace(*ends, 2)
        return self.shown(x, line.heights(x))

    def uprights(self, x: Array, low: Array, high: Array, **style: Any) -> LineCollection:
        across, (low, high) = self.shown(x, [low, high])
        return self.ax.vlines(across, low, high, linewidth=0.9, zorder=1.5, **style)

    def levels(self, y: Array, left: Array, right: Array, **style: Any) -> LineCollection:
        (left, right), up = self.shown([left, right], y)
        return self.ax.hlines(up, left, right, linewidth=0.9, zorder=1.5, **style)

    def predictions(self, at: Array, lines: Sequence[tuple[Line, str]], among: int = 0) -> Key:
        """A mark on each line, in its colour, at each x. A few also get guides, and are spelled out.

        `among` is how many the panel has, if there are more than these.
        """
        key: Key = []
        for line, colour in lines if len(at) else ():
            style: dict[str, Any] = {"marker": "D", "ms": 7, "mfc": "white", "mec": colour, "mew": 1.8}
            heights = line.heights(at)
            across, up = self.shown(at, heights)
            (marks,) = self.ax.plot(across, up, ls="none", zorder=6, gid="predictions", **style)
            if (among or len(at) * len(lines)) > _MOST_SPELLED:
                key.append((Line2D([], [], ls="none", marker="D", mfc="white", mec=INK), "predictions"))
                continue
            left, foot = self.shown(self.x_limits[0], self.y_limits[0])
            for x, y, a, b in zip(at, heights, across, up, strict=True):
                self.ax.plot([left, a, a], [b, b, foot], ":", color=colour, lw=1, zorder=1.4, gid="guide")
                key.append((marks, "at {}: {}".format(*self._spelled(x, y))))
        return key

    def _spelled(self, x: float, y: float) -> tuple[str, str]:
        across, up = map(float, self.shown(x, y))
        return (
            date(x) if self.variables.x.dated else number(across),
            date(y) if self.variables.y.dated else short(up),
        )

    def pin(self, x: float, y: float) -> Key:
        """The point that the line must pass through."""
        across, up = map(float, self.shown(x, y))
        (mark,) = self.ax.plot(across, up, "P", color=INK, mec="white", ms=10, zorder=5, gid="pin")
        words = "fixed point ({}, {})".format(*self._spelled(x, y))
        return [(mark, words) if self.ax.viewLim.contains(across, up) else note(f"{words}, out of view")]


def _ticked(axis: Axis, name: str, unit: Unit, limits: Span) -> str:
    """Give an axis its ticks, and return its name, with the unit that those count in."""
    first, last = limits
    tick_plainly(axis)
    if unit != "day" or not _CALENDAR[0] < first < last - 10 * _MILLISECOND < _CALENDAR[1]:
        return name + {"day": " (days since 1970)", "second": " (seconds)", None: ""}[unit]
    locator = dates.AutoDateLocator("UTC", minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator, "UTC"))  # type: ignore[no-untyped-call]
    return name


def asked_x(variables: Variables, look: Look) -> Array:
    """The x at which predictions are marked, after any logarithm."""
    if look.at is None:
        return np.empty(0)
    x = offsets(as_inputs(look.at, variables.x.unit)[0])
    if variables.x.log and (x <= 0).any():
        raise OptionError(f"at holds {np.nanmin(x):g}, but a logarithm needs a value above 0.")
    x = x[np.isfinite(x)]
    return np.log(x) if variables.x.log else x


def dot_mark(fill: str, rim: str) -> Line2D:
    """A dot for the key, where it must be legible however small the real ones are."""
    return Line2D([], [], marker="o", ms=5, linestyle="none", mfc=fill, mec=rim)


def rows_named(shown: int, rows: int) -> str:
    return f"a sample: {shown:,} of {rows:,} rows" if shown < rows else counted(rows, "row")


def nearby(values: ArrayLike, limits: Span, widths: float) -> Array:
    """Those values that could join the view without squashing what is in it."""
    low, high = widened(limits, widths)
    values = np.ravel(values)
    return np.asarray(values[(low <= values) & (values <= high)])


class TrainingSet:
    """The rows behind a cost, as the backdrop for lines that may be far from them."""

    def __init__(self, c: Centred, variables: Variables, points: Points | None, look: Look) -> None:
        self.c, self.variables, self.look = c, variables, look
        points = points or NO_POINTS
        self.x, self.y = variables.straightened(points.x, points.y)
        self.centre = c.mean_x, c.mean_y
        # Without rows to show, the moments still say roughly where they lie.
        spread = np.array([-1.7, 1.7])
        self._x_extent = self.x if len(self.x) else self.centre[0] + c.sd_x * spread
        self._y_extent = self.y if len(self.y) else self.centre[1] + c.sd_y * spread
        pin = nearby([self.centre[0]] if c.pinned else [], span(self._x_extent), 2)
        self.at = asked_x(variables, look)
        self.ends = span(self._x_extent, pin, self.at)

    def panel(self, ax: Axes) -> Key:
        """The rows alone."""
        head(ax, "The data")
        return self.draw(ax, [])[1]

    def draw(self, ax: Axes, lines: Sequence[Line], others: Sequence[Line] = ()) -> tuple[Plane, Key]:
        """The view takes in the lines, and as much of the others as leaves the rest legible."""
        needed, wanted = ([line.heights(np.array(self.ends)) for line in some] for some in (lines, others))
        y_limits = span(
            self._y_extent, needed, nearby(wanted, span(self._y_extent, needed), 1.5), margin=0.07
        )
        plane = Plane(ax, self.variables, self.look, self.ends, y_limits)
        key: Key = []
        if len(self.x):
            plane.dots(self.x, self.y, len(self.x))
            key.append((dot_mark(SLATE, SLATE), rows_named(len(self.x), self.c.rows)))
        return plane, key + (plane.pin(*self.centre) if self.c.pinned else [])
