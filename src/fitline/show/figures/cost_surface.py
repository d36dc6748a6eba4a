"""The surface of J over θ: its contours, its bowl, or its parabola when the slope is the only parameter."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from fitline.learn.bowl import Bowl
from fitline.learn.examples import Basin
from fitline.moments.source import Array
from fitline.show.figures.lettering import name_axes, say_instead
from fitline.show.figures.look import CONTOUR, DEPTHS, INK, SLATE
from fitline.show.figures.scales import LARGEST, Span, drawable, short, span, tick_plainly
from fitline.show.figures.sheet import Key

View = tuple[Span, Span]
INTERCEPT, SLOPE = "θ₀, the intercept", "θ₁, the slope"
OUT_OF_RANGE = "The cost is too large to draw.\nUse larger units for y."
STAR: dict[str, Any] = {
    "marker": "*",
    "ms": 14,
    "color": INK,
    "mec": "white",
    "mew": 0.8,
    "ls": "none",
    "zorder": 6,
}
_MOST_SUMMED = 3000  # rows
_MOST_TANGENTS = 4
_TANGENT_LENGTH, _NUDGE = 0.7, 1e-4  # shares of the view
_LEVELS = 11
_LEVEL_RATIO = 0.7  # of each contour's distance from the bottom to that of the one outside it


def for_drawing(bowl: Bowl) -> Bowl:
    """The bowl to draw. If J takes a pass over the rows, it gets a subsample, even in their errors."""
    if not isinstance(bowl, Basin) or len(bowl.z) <= _MOST_SUMMED:
        return bowl
    ranks = ((np.arange(_MOST_SUMMED) + 0.5) * len(bowl.z) / _MOST_SUMMED).astype(int)
    rows = np.argsort(bowl.errors)[ranks]
    return replace(bowl, z=bowl.z[rows], errors=bowl.errors[rows])


def half_widths(bowl: Bowl) -> Array:
    """How far each θ ranges on the contour at distance 1 from the best line."""
    sd_x = bowl.sd_x or abs(bowl.mean_x) or 1.0
    return np.array([math.hypot(1, bowl.mean_x / sd_x), 1 / sd_x])


def usual_distance(bowl: Bowl) -> float:
    """A distance from the best line that suits the data, for when no θ suggests one."""
    return 2 * bowl.sd_y or abs(bowl.mean_y) or 1.0


def least_view_distance(bowl: Bowl) -> float:
    """The least distance from the best line that a view must cover, or J would look flat."""
    scatter = math.sqrt(2 * bowl.least_cost) if bowl.least_cost < LARGEST else 0.0
    if isinstance(bowl, Basin):
        scatter = 2 * float(np.median(np.abs(bowl.errors)))
    return max(2 * scatter, bowl.sd_y / 10) or usual_distance(bowl)


def view_of(bowl: Bowl, thetas: Array, around: float, least: float = 0.0) -> View:
    """Limits that hold the thetas, and a box about the minimum `around` times as far as the farthest."""
    centre, unit = bowl.bottom, half_widths(bowl)
    farthest = float(np.nanmax(drawable(np.abs(thetas - centre) / unit), initial=0))
    if farthest < 1e-9 * usual_distance(bowl) or not bowl.sd_x:
        farthest = max(farthest, usual_distance(bowl))
    box = centre + around * max(farthest, least) * unit * [[-1], [1]]
    return span(thetas[:, 0], box[:, 0], margin=0.1), span(thetas[:, 1], box[:, 1], margin=0.1)


def draw_contours(ax: Axes, bowl: Bowl, view: View) -> Array:
    """Exact ellipses: a grid would break a thin valley into beads. Returns their costs, lowest first."""
    corners = np.meshgrid(*view)
    distances = 1.001 * bowl.distance(*corners).max() * _LEVEL_RATIO ** np.arange(_LEVELS)
    if isinstance(bowl, Basin):
        rings, costs = _traced_rings(bowl, distances)
    else:
        rings = [_ring(bowl, distance, view[1]) for distance in distances]
        costs = bowl.least_cost + distances**2 / 2
    fills = DEPTHS(np.linspace(1, 0, _LEVELS))
    shapes = PolyCollection(
        rings, facecolors=fills, edgecolors=CONTOUR, linewidths=0.5, zorder=0.2, gid="contours"
    )
    ax.add_collection(shapes, autolim=False)
    set_map(ax, view)
    return np.asarray(costs[::-1])


def set_map(ax: Axes, view: View) -> None:
    ax.set(xlim=view[0], ylim=view[1])
    ax.grid(False)
    ax.spines[:].set_visible(True)
    tick_plainly(ax.xaxis)
    tick_plainly(ax.yaxis)


def draw_depth_scale(ax: Axes, tops: Array, name: str) -> None:
    """Beside a map, the value at the top of each band of colour."""
    if not (np.isfinite(tops).all() and np.diff(tops).all()):
        return
    scale = ax.inset_axes((1.025, 0, 0.03, 1), gid="depth scale")
    steps = np.arange(len(tops) + 1)
    scale.pcolormesh([0, 1], steps, steps[:-1, None], cmap=DEPTHS)
    shown = tops[:-1][::2]
    digits = next((n for n in range(2, 15) if len({short(top, n - 1) for top in shown}) == len(shown)), 15)
    scale.set_yticks(steps[1:-1][::2], [short(top, digits) for top in shown])
    scale.set_xticks([])
    scale.yaxis.tick_right()
    scale.grid(False)
    scale.spines[:].set_visible(True)
    scale.set_title(name, fontsize="medium", color=SLATE)


def mark_bottom(ax: Axes, bowl: Bowl, view: View) -> Key:
    words = bottom_name(bowl)
    if bowl.sd_x:
        return [(ax.plot(*bowl.bottom[:, None], gid="minimum", **STAR)[0], words)]
    slopes = np.array(view[1])
    (floor,) = ax.plot(bowl.mean_y - slopes * bowl.mean_x, slopes, "--", color=INK, lw=1.2, gid="minimum")
    return [(floor, f"{words}, all along this line: x never varies")]


def draw_parabola(ax: Axes, bowl: Bowl, slopes: Array, least: float = 0.0) -> Key:
    """J(θ1), wide enough for these slopes."""
    thetas = np.column_stack([np.zeros(len(slopes)), slopes])
    limits = view_of(bowl, thetas, 1, least)[1]
    along = np.linspace(*limits, 201)
    costs = bowl.cost(0 * along, along)
    name_axes(ax, SLOPE, "cost J")
    ax.set(xlim=limits, ylim=span(costs, 0))
    if not costs.max() < LARGEST:
        say_instead(ax, OUT_OF_RANGE)
        return []
    ax.plot(along, costs, color=CONTOUR, linewidth=2.2, gid="parabola")
    ax.fill_between(along, costs, ax.get_ylim()[0], color=DEPTHS(0.5), alpha=0.45, linewidth=0)
    tick_plainly(ax.xaxis)
    tick_plainly(ax.yaxis)
    if not bowl.sd_x:
        return []
    (star,) = ax.plot(bowl.bottom[1], bowl.least_cost, gid="minimum", **STAR)
    return [(star, bottom_name(bowl))]


def draw_tangents(ax: Axes, bowl: Bowl, slopes: Array, colours: Sequence[str]) -> Key:
    """The line that touches a drawn J(θ1) at each slope, unless there are so many that they would hide it."""
    if len(slopes) > _MOST_TANGENTS or not ax.lines:
        return []
    key: Key = []
    width, height = ax.viewLim.size
    for slope, colour in zip(slopes, colours, strict=True):
        near = slope + _NUDGE * width * np.array([-1, 0, 1])
        before, cost, after = bowl.cost(0 * near, near)
        derivative = (after - before) / (near[2] - near[0])  # exact for a parabola, and suits other costs
        if math.isfinite(derivative):
            steepness = derivative * width / height  # as it looks
            along = _TANGENT_LENGTH / 2 * width / math.hypot(1, steepness) * np.array([-1, 1])
            (line,) = ax.plot(slope + along, cost + derivative * along, color=colour, lw=1.5, gid="tangent")
            key.append((line, f"tangent: dJ/dθ₁ = {short(derivative if abs(steepness) > 1e-9 else 0, 3)}"))
    return key


def bottom_name(bowl: Bowl) -> str:
    return f"least cost, J = {short(bowl.least_cost)}" if math.isfinite(bowl.least_cost) else "least cost"


def _traced_rings(basin: Basin, distances: Array) -> tuple[list[Array], Array]:
    """Contours that reach at least so far, and their costs. J is convex, so it rises along every ray."""
    angles = np.linspace(0, 2 * np.pi, 121)[:, None]

    def thetas(radii: Array) -> tuple[Array, Array]:
        theta1 = (basin.rise + radii * np.sin(angles)) / basin.sd_x
        return basin.mean_y + radii * np.cos(angles) - theta1 * basin.mean_x, theta1

    radii = np.append(0, np.geomspace(distances[-1] / 2, 8 * distances[0], 60))
    rising = np.maximum.accumulate(basin.cost(*thetas(radii)), axis=1)
    costs = basin.cost(*thetas(distances)).max(axis=0)
    found = np.array([np.interp(costs, ray, radii) for ray in rising])
    return list(drawable(np.stack(thetas(found)).transpose(2, 1, 0))), costs


def _ring(bowl: Bowl, distance: float, slopes: Sequence[float]) -> Array:
    """The θ at that distance from the best line: only those near the view, to keep the curve smooth."""
    centre, half = bowl.bottom[1], distance / bowl.sd_x if bowl.sd_x else math.inf
    spare = slopes[1] - slopes[0]
    low, high = max(centre - half, slopes[0] - spare), min(centre + half, slopes[1] + spare)
    if not low < high:
        return np.empty((0, 2))
    theta1 = low + (high - low) * (1 - np.cos(np.linspace(0, np.pi, 120))) / 2
    width = distance * np.sqrt(np.maximum(1 - ((theta1 - centre) / half) ** 2, 0))
    floor = bowl.mean_y - theta1 * bowl.mean_x
    return drawable(
        np.column_stack([np.append(floor + width, (floor - width)[::-1]), np.append(theta1, theta1[::-1])])
    )
