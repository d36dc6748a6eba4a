"""Where lines reach the values that were asked for, marked on their figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D

from fitline.methods.line_table import LineTable
from fitline.methods.quantities import CrossingPoint, crossings
from fitline.show.figures.look import INK
from fitline.show.figures.plane import Plane, nearby
from fitline.show.figures.scales import Span
from fitline.show.figures.sheet import Key, note
from fitline.show.numbers import percent

_FARTHEST = 50  # widths of the data; any farther, and they would be a speck


def in_reach(model: LineTable) -> list[CrossingPoint]:
    """Those that the line is drawn out to. One that it may never reach is not worth squashing the data."""
    return [
        each
        for each in crossings(model)
        if len(nearby(each.x, model.x_range, 1 if each.unbounded else _FARTHEST))
    ]


def x_of_crossings(model: LineTable) -> list[float]:
    """With the ends of their intervals, unless those are far beyond all else."""
    found = in_reach(model)
    x = [float(each.x) for each in found]
    held: Span = min([*x, model.x_range[0]]), max([*x, model.x_range[1]])
    return [*x, *nearby([each.x_ci for each in found], held, 1)]


def draw_crossings(plane: Plane, lines: Sequence[tuple[LineTable, str]]) -> Key:
    """Each line comes with its colour."""
    key: Key = []
    style = {"marker": "X", "ms": 9, "mec": "white"}
    for model, colour in lines:
        found = in_reach(model)
        for each in found:
            x, y = plane.shown(each.x, each.y)
            plane.ax.axhline(float(y), color=INK, ls=":", lw=1, zorder=1.4, gid="height")
            plane.ax.plot(x, y, color=colour, zorder=6, gid="crossing", **style)  # type: ignore[arg-type]
            words = "crossing"
            if np.isfinite(each.x_ci).all():
                ends, _ = plane.shown(np.clip(each.x_ci, *plane.x_limits), each.y)
                plane.ax.plot(ends, [y, y], color=INK, lw=1.6, zorder=5, gid="interval of the crossing")
                words += f", with its {percent(model.spec.level)} interval"
            key.append((Line2D([], [], color=INK, lw=1.6, **style), words))  # type: ignore[arg-type]
        if len(found) < len(model.spec.crosses):
            key.append(note("a crossing is off the scale"))
    return key
