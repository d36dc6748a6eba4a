"""The figure of descents on any function of one or two parameters."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitline.exceptions import OptionError
from fitline.learn.search import Search
from fitline.moments.source import Array
from fitline.show.figures.cost_surface import draw_depth_scale, set_map
from fitline.show.figures.lettering import head, name_axes
from fitline.show.figures.look import CONTOUR, DEPTHS, Look
from fitline.show.figures.progress import draw_costs
from fitline.show.figures.scales import Span, drawable, span, tick_plainly
from fitline.show.figures.sheet import Key, Mosaic, Panel, compose
from fitline.show.figures.solid import Solid
from fitline.show.figures.track import Track, mark_starts
from fitline.show.figures.trails import Trail, trail_key, trails_of

_GRID, _SURFACE_GRID = 90, 61
_LEVELS = 11
_LAYOUT = Mosaic([["path", "cost"]], "path", (11, 5.2), widths=(1.25, 1))


def search_figure(
    f: Callable[[Array], float],
    searches: Sequence[Search],
    look: Look,
    panel: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    trails = trails_of([search for search in searches if len(search.path)])
    if not trails:
        raise OptionError(
            "There is no path to draw: the function or its gradient is not finite at the start."
        )
    parameters = trails[0].run.path.shape[1]
    if parameters > 2 and panel in (None, "path", "surface"):
        raise OptionError(
            f'A path can be drawn for one or two parameters, but there are {parameters}. Use panel="cost".'
        )

    def path_panel(ax: Axes) -> Key:
        draw, (x_name, y_name) = (_on_curve, ("θ", "f(θ)")) if parameters == 1 else (_on_map, ("θ₀", "θ₁"))
        key = draw(ax, f, trails, _limits(trails))
        name_axes(ax, look.x_label or x_name, look.y_label or y_name)
        return trail_key(trails) + key

    def cost_panel(ax: Axes) -> Key:
        draw_costs(ax, trails, "f(θ)")
        return trail_key(trails)

    def surface_panel(ax: Axes) -> Key:
        key = _on_surface(ax, f, trails, _limits(trails))
        name_axes(ax, look.x_label or "θ₀", look.y_label or "θ₁")
        return trail_key(trails) + key

    panels: dict[str, Panel] = {"path": path_panel, "cost": cost_panel}
    if parameters == 2:
        panels["surface"] = surface_panel
    return compose(panels, _LAYOUT, look, panel, ax)


def _floor(trails: list[Trail]) -> float:
    """What a diverging run's cost is measured from."""
    return min(0.0, *(2 * float(trail.run.costs.min()) for trail in trails))


def _limits(trails: list[Trail]) -> list[Span]:
    """A parameter that hardly moves gets room in proportion to the other."""
    thetas = np.concatenate([trail.run.path[trail.steps_in_view(_floor(trails))] for trail in trails])
    room = 0.1 * float(np.ptp(thetas, axis=0).max()) or 1.0
    moved = np.ptp(thetas, axis=0) > 1e-3 * room
    return [
        span(values, margin=0.3) if moves else span(values - 5 * room, values + 5 * room)
        for values, moves in zip(thetas.T, moved, strict=True)
    ]


def _height(f: Callable[[Array], float], *theta: float) -> float:
    """The picture reaches past the paths, where f may not be defined."""
    try:
        return float(f(np.array(theta)))
    except (ArithmeticError, ValueError):
        return math.nan


def _on_curve(ax: Axes, f: Callable[[Array], float], trails: list[Trail], limits: list[Span]) -> Key:
    along = np.linspace(*limits[0], 401)
    heights = drawable([_height(f, theta) for theta in along])
    low, high = span(*(trail.run.costs[trail.steps_in_view(_floor(trails))] for trail in trails), margin=0.6)
    # The walls beyond the paths may be far higher than anything of interest.
    ax.set(xlim=limits[0], ylim=span(np.clip(heights, low, high), margin=0.06))
    ax.plot(along, heights, color=CONTOUR, linewidth=2.2, gid="function")
    ax.fill_between(along, heights, ax.get_ylim()[0], color=DEPTHS(0.5), alpha=0.45, linewidth=0)
    tick_plainly(ax.xaxis)
    tick_plainly(ax.yaxis)
    head(ax, "The path down f")
    for trail in trails:
        Track(ax, trail, trail.run.path[:, 0], trail.run.costs, "path")
    return mark_starts(ax, [(trail.run.path[0, 0], trail.run.costs[0]) for trail in trails])


def _on_surface(ax: Any, f: Callable[[Array], float], trails: list[Trail], limits: list[Span]) -> Key:
    across, up = (np.linspace(*ends, _SURFACE_GRID) for ends in limits)
    heights = drawable([[_height(f, x, y) for x in across] for y in up])
    seen = [trail.steps_in_view(_floor(trails)) for trail in trails]
    costs = np.concatenate([trail.run.costs[steps] for trail, steps in zip(trails, seen, strict=True)])
    low, high = span(costs, margin=1)
    heights[(heights < low) | (heights > high)] = np.nan  # far walls would flatten the hills
    theta0, theta1 = np.meshgrid(across, up)
    solid = Solid(ax, theta0, theta1, heights, span(heights, costs))
    ax.view_init(elev=40, azim=-70)
    head(ax, "The path down the surface of f")
    for trail, steps in zip(trails, seen, strict=True):
        solid.path(trail, trail.run.path, steps)
    return solid.mark_starts([(*trail.run.path[0], trail.run.costs[0]) for trail in trails])


def _on_map(ax: Axes, f: Callable[[Array], float], trails: list[Trail], limits: list[Span]) -> Key:
    across, up = (np.linspace(*ends, _GRID) for ends in limits)
    heights = np.ma.masked_invalid(drawable([[_height(f, x, y) for x in across] for y in up]))
    # Levels by share of the area suit any function, and the power crowds them into its valleys.
    known = heights.compressed() if heights.count() else np.zeros(1)
    levels = np.unique(np.quantile(known, np.linspace(0, 1, _LEVELS + 1) ** 2))
    if len(levels) > 2:
        ax.contourf(
            across, up, heights, levels, colors=DEPTHS(np.linspace(0, 1, len(levels) - 1)), zorder=0.2
        )
        lines = ax.contour(across, up, heights, levels[1:-1], colors=CONTOUR, linewidths=0.5, linestyles="-")
        lines.set_gid("contours")
        draw_depth_scale(ax, levels[1:], "f")
    set_map(ax, (limits[0], limits[1]))
    head(ax, "The path over the contours of f")
    for trail in trails:
        Track(ax, trail, trail.run.path[:, 0], trail.run.path[:, 1], "path")
    return mark_starts(ax, [trail.run.path[0] for trail in trails])
