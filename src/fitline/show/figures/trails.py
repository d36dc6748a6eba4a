"""Runs as trails of steps: over a map, along a curve, and as the cost by step."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from fitline.core.descent import Search
from fitline.core.learning import Descent
from fitline.core.source import Array
from fitline.core.text import counted
from fitline.show.figures.lettering import axis_name, head, name_axes, say_instead
from fitline.show.figures.look import INK, colour_and_marker
from fitline.show.figures.scales import drawable, exponential, short, span, tick_plainly
from fitline.show.figures.sheet import Key, first_few
from fitline.show.numbers import rate

_EVERY_STEP = 200
_LATER_STEPS = 400
_MOST_DOTS = 20
_RUNAWAY = 4  # how many times its first height a diverging cost climbs before it leaves the picture


class Trail(NamedTuple):
    run: Descent | Search
    steps: Array  # those that are drawn
    name: str
    colour: str
    marker: str

    @property
    def diverged(self) -> bool:
        return self.run.outcome == "diverged"


class Track:
    """A trail on one panel. It can be wound back to any step."""

    def __init__(self, ax: Axes, trail: Trail, x: Array, y: Array, gid: str) -> None:
        """x and y hold a place for every step, and the view is already set."""
        self.steps, self.x, self.y = trail.steps, drawable(x[trail.steps]), drawable(y[trail.steps])
        places = ax.transLimits.transform(ax.transScale.transform(np.column_stack([self.x, self.y])))
        inside = (np.abs(places - 0.5) <= 0.5).all(axis=1)
        self.arrow = None
        if trail.diverged and inside[0] and not inside.all():  # its later leaps would only hide the rest
            self.steps, places = self.steps[: inside.argmin() + 1], places[: inside.argmin() + 1]
            self.arrow = _exit_arrow(ax, places[-2], places[-1], trail.colour)
        leaps = np.hypot(*np.diff(places, axis=0).T)
        self.dotted = 1 + int(np.append(leaps[:_MOST_DOTS] > 0.015, False).argmin())
        # A long zigzag is drawn finely, and beneath the others, or it would paint over them.
        ink = min(1.0, 3 / (float(np.nansum(leaps.clip(max=1))) or 1.0))
        style = {"linewidth": max(1.7 * ink, 0.6), "alpha": max(ink**0.3, 0.5), "zorder": 3 + ink / 2}
        (self.line,) = ax.plot([], [], color=trail.colour, gid=gid, **style)  # type: ignore[arg-type]
        (self.dots,) = ax.plot(
            [], [], trail.marker, color=trail.colour, ms=5.5, mec="white", mew=0.6, zorder=4
        )
        (self.tip,) = ax.plot(
            [], [], trail.marker, color=trail.colour, ms=8, mec="white", zorder=5, gid="end"
        )
        self.show(math.inf)

    def show(self, step: float) -> list[Artist]:
        count = int(np.searchsorted(self.steps, step, side="right"))
        x, y = self.x[:count], self.y[:count]
        self.line.set_data(x, y)
        self.dots.set_data(x[: self.dotted], y[: self.dotted])
        self.tip.set_data(x[-1:], y[-1:])
        if self.arrow is None:
            return [self.line, self.dots, self.tip]
        self.arrow.set_visible(count == len(self.steps))
        return [self.line, self.dots, self.tip, self.arrow]


def trails_of(runs: Sequence[Descent] | Sequence[Search]) -> list[Trail]:
    """Each is named by what sets it apart: its rate, its start, or both."""
    several_starts = len({run.path[:1].tobytes() for run in runs}) > 1
    trails = []
    for index, run in enumerate(runs):
        name, steps = f"α = {rate(run.learning_rate)}", max(len(run.path) - 1, 0)
        if several_starts and len(run.path):
            start = [short(value, 3) for value in run.path[0, :3]] + ["…"] * (run.path.shape[1] > 3)
            name += f" from ({', '.join(start)})" if len(start) > 1 else f" from {start[0]}"
        name += f": {run.outcome}, {counted(steps, 'step')}"
        trails.append(Trail(run, thinned(len(run.path)), name, *colour_and_marker(index, len(runs))))
    return trails


def thinned(count: int) -> Array:
    """The first steps, then ever fewer. The gaps are odd, so that a zigzag still shows both its sides."""
    if count <= _EVERY_STEP + _LATER_STEPS:
        return np.arange(count)
    gaps = np.diff(np.geomspace(_EVERY_STEP, count, _LATER_STEPS)).astype(int) | 1
    later = _EVERY_STEP + np.cumsum(gaps)
    return np.concatenate([np.arange(_EVERY_STEP + 1), later[later < count - 1], [count - 1]])


def steps_in_view(trail: Trail, least: float) -> Array:
    """All of a run that settles; of one that diverges, enough to see it go."""
    if not (trail.diverged and len(trail.steps)):
        return trail.steps
    heights = trail.run.costs[trail.steps] - least
    away = ~(heights <= _RUNAWAY * heights[0]) | np.isinf(heights)
    return trail.steps[: max(int(away.argmax()), 1)] if away.any() else trail.steps


def trail_key(trails: Sequence[Trail]) -> Key:
    return first_few(
        [(Line2D([], [], color=t.colour, marker=t.marker, mec="white", ms=8), t.name) for t in trails]
    )


def mark_starts(ax: Axes, x: Sequence[float], y: Sequence[float]) -> Key:
    (marks,) = ax.plot(
        drawable(x), drawable(y), "o", ms=8, mfc="white", mec=INK, mew=1.5, zorder=5.5, gid="start"
    )
    return [(marks, "start")]


def draw_costs(ax: Axes, trails: Sequence[Trail], name: str, least: float | None = None) -> list[Track]:
    """Either axis turns logarithmic where an even one would press the action against its edge."""
    head(ax, "The cost at each step")
    every = drawable(np.concatenate([trail.run.costs[trail.steps] for trail in trails]))
    if np.isnan(every).all():
        say_instead(ax, "The cost is too large to draw.")
        return []
    floor = float(np.nanmin(every)) if least is None else least
    seen = [steps_in_view(trail, min(floor, 0)) for trail in trails]
    settles = not all(trail.diverged for trail in trails)
    if not settles:
        seen = [trail.steps for trail in trails]
    costs = drawable(
        np.concatenate([t.run.costs[steps] for t, steps in zip(trails, seen, strict=True)] + [[floor]])
    )
    top, last = float(np.nanmax(costs)), max(max(steps, default=0) for steps in seen) or 1
    if settles and any(trail.diverged for trail in trails):
        top += 2 * (top - floor)
    lowest = float(np.nanmin(costs[costs > 0], initial=np.inf))
    log_cost = floor >= 0 and top > 12 * lowest
    if log_cost:
        lowest = max(lowest, top * 1e-16) if settles else lowest
        ax.set(ylim=exponential(span(np.log([lowest, top]), margin=0.07)), yscale="log")
    else:
        ax.set_ylim(span(floor, top, margin=0.07))
    log_step = last > 100 and min(_busy_until(trail) for trail in trails) < last / 25
    if log_step:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim((-0.25, last * 1.25) if log_step else span(0, last, margin=0.025))
    tick_plainly(ax.xaxis, whole=True)
    tick_plainly(ax.yaxis)
    name_axes(ax, axis_name("step", log=log_step), axis_name(name, log=log_cost))
    if least is not None and least < math.inf:
        ax.axhline(least, color=INK, linewidth=1.2, linestyle="--", gid="least")
    return [Track(ax, t, np.arange(len(t.run.costs)), t.run.costs, "cost") for t in trails]


def _busy_until(trail: Trail) -> float:
    """The step by which the cost has made most of its change, or has run away."""
    if trail.diverged or len(trail.steps) < 2:
        return len(trail.run.costs) if trail.diverged else math.inf
    change = np.abs(trail.run.costs[trail.steps] - trail.run.costs[0])
    return float(trail.steps[(change >= 0.9 * change[-1]).argmax()]) if change[-1] else math.inf


def _exit_arrow(ax: Axes, inner: Array, outer: Array, colour: str) -> Artist | None:
    """An arrowhead where a step leaves the view. Places are shares of the view."""
    way = (outer - inner) / np.abs(outer - inner).max()
    if not np.isfinite(way).all():
        return None
    edge = inner + way * np.nanmin(np.abs(((way > 0) - inner) / way))
    arrow = FancyArrowPatch(
        edge - 0.01 * way, edge, arrowstyle="-|>", mutation_scale=20, shrinkA=0, shrinkB=0
    )
    arrow.set(transform=ax.transAxes, color=colour, zorder=5, gid="exit")
    return ax.add_artist(arrow)
