"""A run drawn on one panel, which can be wound back to any step."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from fitline.moments.source import Array
from fitline.show.figures.look import INK
from fitline.show.figures.scales import drawable
from fitline.show.figures.sheet import Key
from fitline.show.figures.trails import Trail, count_leading

START: dict[str, Any] = {"marker": "o", "ls": "none", "ms": 8, "mfc": "white", "mec": INK, "mew": 1.5}
START |= {"zorder": 5.5, "gid": "start"}
_MOST_DOTS = 60
_MOST_NUMBERS = 4
_DOT_ROOM, _NUMBER_ROOM = 0.022, 0.06  # shares of the view


class Track:
    def __init__(self, ax: Axes, trail: Trail, x: Array, y: Array, gid: str) -> None:
        """x and y hold a place for every step. The view must be set already."""
        self.steps, self.x, self.y = trail.steps, drawable(x[trail.steps]), drawable(y[trail.steps])
        places = ax.transLimits.transform(ax.transScale.transform(np.column_stack([self.x, self.y])))
        inside = count_leading((np.abs(places - 0.5) <= 0.5).all(axis=1))
        self.dotted = count_dotted(places[:inside])
        self.timed: list[tuple[int, Artist]] = []  # each appears at its step
        self.leaves = trail.diverged and 0 < inside < len(places)
        if self.leaves:  # its later leaps across the view would only hide the rest
            self.steps, places = self.steps[: inside + 1], places[: inside + 1]
            self._add_exit(ax, places[-2], places[-1], trail.colour)
        if trail.diverged and gid == "path":
            self._add_numbers(ax, places[: min(inside, _MOST_NUMBERS + 1)], trail.colour)

        # A long zigzag is drawn finely, and beneath the others, or it would paint over them.
        length = float(np.nansum(np.hypot(*np.diff(places, axis=0).T).clip(max=1)))
        ink = min(1.0, 3 / (length or 1.0))
        (self.line,) = ax.plot([], [], color=trail.colour, zorder=3 + ink / 2, gid=gid)
        self.line.set(linewidth=max(1.7 * ink, 0.6), alpha=max(ink**0.3, 0.5))
        (self.dots,) = ax.plot([], [], trail.marker, color=trail.colour, ms=5.5, mec="w", mew=0.6, zorder=4)
        (self.tip,) = ax.plot([], [], trail.marker, color=trail.colour, ms=8, mec="w", zorder=5, gid="end")
        self.show(math.inf)

    def show(self, step: float) -> list[Artist]:
        count = int(np.searchsorted(self.steps, step, side="right"))
        x, y = self.x[:count], self.y[:count]
        self.line.set_data(x, y)
        self.dots.set_data(x[: self.dotted], y[: self.dotted])
        self.tip.set_data(x[-1:], y[-1:])
        self.tip.set_visible(not (self.leaves and count == len(self.steps)))
        for first, artist in self.timed:
            artist.set_visible(step >= first)
        return [self.line, self.dots, self.tip, *(artist for _, artist in self.timed)]

    def _add_exit(self, ax: Axes, inner: Array, outer: Array, colour: str) -> None:
        way = (outer - inner) / np.abs(outer - inner).max()
        if np.isfinite(way).all():
            edge = inner + way * np.nanmin(np.abs(((way > 0) - inner) / way))
            arrow = FancyArrowPatch(edge - 0.01 * way, edge, arrowstyle="-|>", shrinkA=0, shrinkB=0)
            arrow.set(transform=ax.transAxes, mutation_scale=20, color=colour, zorder=5, gid="exit")
            self.timed.append((self.steps[-1], ax.add_artist(arrow)))

    def _add_numbers(self, ax: Axes, places: Array, colour: str) -> None:
        """A diverging path doubles back on itself, so only numbers can show its order."""
        if _count_apart(places, _NUMBER_ROOM) < len(places):
            return
        for step in range(1, len(places)):
            across, up = np.abs(places[step] - places[step - 1])
            beside = (10, 0) if up > across else (0, 10)
            number = ax.annotate(str(step), (self.x[step], self.y[step]), beside, textcoords="offset points")
            number.set(color=colour, size="small", weight="bold", ha="center", va="center", in_layout=False)
            self.timed.append((step, number))


def mark_starts(ax: Axes, starts: Sequence[Sequence[float] | Array]) -> Key:
    x, y = drawable(np.array(starts)).T
    (marks,) = ax.plot(x, y, **START)
    return [(marks, "start")]


def count_dotted(places: Array) -> int:
    """How many of a path's first steps have room for a dot. Places are shares of the view."""
    return _count_apart(places[:_MOST_DOTS], _DOT_ROOM)


def _count_apart(places: Array, room: float) -> int:
    """How many of the first points are each at least this far from all earlier ones."""
    gaps = np.linalg.norm(places[:, None] - places[None, :], axis=2)
    return count_leading(~np.tril(gaps < room, -1).any(axis=1))
