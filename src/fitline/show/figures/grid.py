"""The slopes of a grid: a map, or along one axis each slope with its interval."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fitline.exceptions import OptionError
from fitline.moments.source import Array
from fitline.show.figures.lettering import head, inches_of, name_axes, write
from fitline.show.figures.look import BLUE, INK, SLATE, Look
from fitline.show.figures.scales import drawable, tick_plainly
from fitline.show.figures.sheet import Key, Mosaic, compose
from fitline.show.lines_report import Coordinate, Slopes
from fitline.show.numbers import percent, term
from fitline.text import printable

_NO_LINE = "#c9ced4"
_MOST_DOTS = 72  # across a map; more would hide its colours
_MOST_BARS = 150
_MOST_NAMES = 24
_EASTWARD = ("lon", "longitude", "x")


class _Side(NamedTuple):
    """An axis of the grid, as it is drawn."""

    name: str
    places: Array  # in order, rising or falling
    names: Array | None  # of the places, where the coordinate is no such scale

    @classmethod
    def of(cls, dim: Any, length: int, coordinate: Coordinate | None) -> "_Side":
        if coordinate is None or coordinate.dims != (dim,):
            return cls(str(dim), np.arange(length), None)
        values, unit = np.asarray(coordinate.values), coordinate.attrs.get("units")
        name = str(coordinate.attrs.get("long_name", dim)) + (f" ({unit})" if unit else "")
        if values.dtype.kind in "fiuM" and (all(values[1:] > values[:-1]) or all(values[1:] < values[:-1])):
            return cls(name, values, None)
        return cls(name, np.arange(length), values)

    def tick(self, axis: Axis) -> None:
        if self.names is not None:
            step = math.ceil(len(self.names) / _MOST_NAMES)
            texts = [printable(name)[:24] for name in self.names[::step]]
            turned = axis is axis.axes.xaxis and sum(map(len, texts)) > 60
            axis.set_ticks(self.places[::step], texts, parse_math=False, rotation=90 * turned)
        elif self.places.dtype.kind == "M":
            dates = AutoDateLocator()  # type: ignore[no-untyped-call]
            axis.set_major_locator(dates)
            axis.set_major_formatter(ConciseDateFormatter(dates))  # type: ignore[no-untyped-call]
        else:
            tick_plainly(axis, whole=self.places.dtype.kind != "f")


def grid_figure(slopes: Slopes, look: Look, panel: str | None, ax: Axes | None) -> Figure:
    shape = slopes.slope.shape
    long = [axis for axis, length in enumerate(shape) if length > 1]
    if len(long) > 2 or 0 in shape:
        raise OptionError(
            f"A figure shows lines along one axis or two, but these have the shape {shape}. "
            "Fit one slice of the data, or draw a slice of .slope."
        )
    sides = [_Side.of(slopes.dims[at], shape[at], slopes.coordinates.get(slopes.dims[at])) for at in long]
    slopes = slopes._replace(slope=np.squeeze(slopes.slope), interval=np.squeeze(slopes.interval))
    if len(long) < 2:
        draw = partial(_along, slopes, sides[0] if sides else _Side.of("", 1, None), look)
    elif str(slopes.dims[long[0]]).lower() in _EASTWARD:
        turned = slopes._replace(slope=slopes.slope.T, interval=slopes.interval.swapaxes(0, 1))
        draw = partial(_map, turned, sides[0], sides[1], look)
    else:
        draw = partial(_map, slopes, sides[1], sides[0], look)
    return compose({"slopes": draw}, Mosaic([["slopes"]], "slopes", (9.0, 5.4)), look, panel, ax)


def _map(slopes: Slopes, across: _Side, up: _Side, look: Look, ax: Axes) -> Key:
    slope, interval, name = slopes.as_read()
    slope = drawable(slope)
    known = slope[~np.isnan(slope)]
    # A few wild cells, as at the edge of the data, must not wash out the rest.
    sizes = abs(known[known != 0])
    reach = float(np.percentile(sizes, 99, method="higher")) if len(sizes) else 1.0
    colours = ax.pcolormesh(
        across.places, up.places, slope, cmap="RdBu_r", vmin=-reach, vmax=reach, rasterized=True
    )
    ax.set_facecolor(_NO_LINE)
    ax.grid(False)
    beyond = ("neither", "min", "max", "both")[int(any(known < -reach)) + 2 * int(any(known > reach))]
    bar = ax.figure.colorbar(colours, ax=ax, extend=beyond, pad=0.02, aspect=28)
    bar.outline.set_visible(False)
    tick_plainly(bar.ax.yaxis)
    write(bar.ax.yaxis.label, name, inches_of(ax)[1])

    steps = math.ceil(len(up.places) / _MOST_DOTS * 1.8), math.ceil(len(across.places) / _MOST_DOTS)
    some = tuple(slice(step // 2, None, step) for step in steps)
    excludes_zero = (interval[..., 0] > 0) | (interval[..., 1] < 0)
    rows, columns = np.nonzero(excludes_zero[some])
    inks = np.where(abs(slope[some][rows, columns]) > 0.65 * reach, "white", INK)
    size = 2 if slope.size > 1000 else 9
    ax.scatter(across.places[some[1]][columns], up.places[some[0]][rows], size, inks, linewidths=0)
    across.tick(ax.xaxis)
    up.tick(ax.yaxis)
    _letter(ax, slopes, look, across.name, up.name)
    words = f"{percent(slopes.level)} interval excludes 0"
    words += f" (shown for one cell in {math.prod(steps):,})" * (max(steps) > 1)
    key: Key = [(Line2D([], [], color=INK, marker=".", ms=4, ls="none"), words)]
    return key + [(Patch(color=_NO_LINE), "no line")] * (len(known) < slope.size)


def _along(slopes: Slopes, side: _Side, look: Look, ax: Axes) -> Key:
    slope, interval, name = slopes.as_read()
    slope, (low, high) = drawable(slope).reshape(-1), drawable(interval).reshape(-1, 2).T
    ax.axhline(0, color=SLATE, lw=0.8)
    few = len(slope) <= _MOST_BARS
    bars = ax.vlines(side.places, low, high, color=BLUE, lw=1.6, alpha=0.45 if few else 0.15)
    (dots,) = ax.plot(side.places, slope, "o", color=BLUE, ms=5 if few else 1.5)
    for artist in bars, dots:
        artist.set_rasterized(len(slope) > 5000)
    side.tick(ax.xaxis)
    tick_plainly(ax.yaxis)
    _letter(ax, slopes, look, side.name, name)
    return [(dots, "slope"), (Line2D([], [], color=BLUE, alpha=0.45), f"{percent(slopes.level)} interval")]


def _letter(ax: Axes, slopes: Slopes, look: Look, across: str, up: str) -> None:
    x, y = (term(axis.name, None, log=axis.log) for axis in slopes.variables[:2])
    head(ax, f"The slope of {y} against {x}")
    name_axes(
        ax, across if look.x_label is None else look.x_label, up if look.y_label is None else look.y_label
    )
