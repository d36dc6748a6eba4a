"""Surfaces in three dimensions, such as the bowl of J, and paths on them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from fitline.learn.bowl import Bowl
from fitline.moments.source import Array
from fitline.show.figures.cost_surface import (
    OUT_OF_RANGE,
    STAR,
    bottom_name,
    least_view_distance,
    usual_distance,
    view_of,
)
from fitline.show.figures.look import CONTOUR, GREY, SLATE
from fitline.show.figures.scales import LARGEST, Span, labels, round_values, span
from fitline.show.figures.sheet import Key
from fitline.show.figures.track import START, count_dotted
from fitline.show.figures.trails import Trail

_GLAZE = LinearSegmentedColormap.from_list("glaze", ["#6f94c2", "#b9cde5", "#dfe8f2", "#f3f5f6"])
_THINNEST = 8  # mean x over its SD: beyond this a whole bowl is too thin to see into


class Solid:
    """A surface over (θ0, θ1). It is drawn in a unit cube, as 3-D projection multiplies the scales."""

    def __init__(self, ax: Any, theta0: Array, theta1: Array, heights: Array, limits: Span) -> None:
        self.ax, self.limits = ax, [span(theta0), span(theta1), limits]
        ax.computed_zorder = False  # the marks show through the wall
        mesh = self._in_cube(theta0, theta1, heights)
        ax.plot_surface(
            *mesh, cmap=_GLAZE, alpha=0.8, edgecolor=CONTOUR, linewidth=0.25, rstride=2, cstride=2
        )
        _frame(ax, self.limits)

    def plot(self, theta0: ArrayLike, theta1: ArrayLike, heights: ArrayLike, **style: Any) -> Any:
        return self.ax.plot(*self._in_cube(theta0, theta1, heights), **style)[0]

    def pin(self, theta: Array, height: float, style: dict[str, Any]) -> None:
        """A mark, with a dotted line down to its θ."""
        theta0, theta1 = np.transpose([theta, theta])
        self.plot(theta0, theta1, [self.limits[2][0], height], ls=":", color=style["color"], lw=1.2, zorder=4)
        self.plot(theta[0], theta[1], height, **style)

    def path(self, trail: Trail, thetas: Array, steps: Array) -> Callable[[int], list[Artist]]:
        """Draw these steps of a run, and return what winds it back to a given step."""
        places = np.array(self._in_cube(*thetas[steps].T, trail.run.costs[steps]))
        dotted = count_dotted(places.T)
        mark = {"marker": trail.marker, "color": trail.colour, "mec": "white", "ls": "none"}
        (line,) = self.ax.plot(*places, color=trail.colour, lw=1.7, zorder=4, gid="path")
        (dots,) = self.ax.plot(*places[:, :dotted], ms=5.5, mew=0.6, zorder=4.5, **mark)
        (tip,) = self.ax.plot(*places[:, -1:], ms=8, zorder=5, gid="end", **mark)

        def show(step: int) -> list[Artist]:
            taken = places[:, steps <= step]
            line.set_data_3d(*taken)
            dots.set_data_3d(*taken[:, :dotted])
            tip.set_data_3d(*taken[:, -1:])
            tip.set_visible(not trail.diverged)  # it does not end in view
            return [line, dots, tip]

        show(steps[-1])
        return show

    def mark_starts(self, starts: Sequence[Sequence[float]]) -> Key:
        """Each is θ0, θ1 and the height there."""
        return [(self.plot(*np.transpose(starts), **START), "start")]

    def _in_cube(self, *values: ArrayLike) -> list[Array]:
        return [_share(np.atleast_1d(each), ends) for each, ends in zip(values, self.limits, strict=True)]


def draw_bowl(ax: Any, bowl: Bowl, thetas: Array) -> tuple[Solid | None, Key]:
    """The bowl, wide enough for these θ; or no bowl, if its costs are too large to draw."""
    theta0, theta1 = _mesh(bowl, thetas)
    costs = bowl.cost(theta0, theta1)
    if not costs.max() < LARGEST:
        ax.text2D(0.5, 0.5, OUT_OF_RANGE, transform=ax.transAxes, ha="center", va="center", color=SLATE)
        ax.set_axis_off()
        return None, []
    solid = Solid(ax, theta0, theta1, costs, (0.0, span(costs, 0)[1]))
    # A bowl looks best from its long side, and an open valley from its end.
    ax.view_init(elev=30, azim=-62 if (bowl.mean_x >= 0) == _is_open(bowl) else -118)
    if not bowl.sd_x:
        return solid, []
    theta0, theta1 = bowl.bottom
    return solid, [(solid.plot(theta0, theta1, bowl.least_cost, gid="minimum", **STAR), bottom_name(bowl))]


def _frame(ax: Any, limits: list[Span]) -> None:
    for axis, ends, name in zip((ax.xaxis, ax.yaxis, ax.zaxis), limits, ("θ₀", "θ₁", ""), strict=True):
        ticks = round_values(ends, 6)
        if max(map(len, labels(ticks)), default=0) > 10:  # two such labels would collide
            ticks = ticks[len(ticks) // 2 :][:1]
        texts = labels(ticks)
        letters = max(map(len, texts), default=0)
        axis.set_ticks(_share(ticks, ends), texts)
        axis.set_tick_params(pad=letters * (0.4 if name else 1.3) - 2)
        axis.set_rotate_label(False)
        axis.set_label_text(name)
        axis.labelpad = letters - 2
        axis.set_pane_color((1, 1, 1, 0))
        axis.line.set_color(GREY)
    ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    ax.set_box_aspect((1, 1, 0.8), zoom=0.97)


def _is_open(bowl: Bowl) -> bool:
    return abs(bowl.mean_x) >= _THINNEST * bowl.sd_x


def _mesh(bowl: Bowl, thetas: Array) -> tuple[Array, Array]:
    """Rings about the bottom, out past every θ; or a square patch of a valley that has no visible ends."""
    if _is_open(bowl):
        view = view_of(bowl, thetas, 1, least_view_distance(bowl))
        theta0, theta1 = np.meshgrid(*(np.linspace(*ends, 41) for ends in view))
        return theta0, theta1
    farthest = bowl.distance(*thetas.T).max(initial=0)
    rim = max(1.15 * farthest, least_view_distance(bowl)) if len(thetas) else usual_distance(bowl)
    distance, angle = np.meshgrid(np.linspace(0, rim, 25), np.linspace(0, 2 * np.pi, 73))
    theta1 = (bowl.rise + distance * np.sin(angle)) / bowl.sd_x
    return bowl.mean_y + distance * np.cos(angle) - theta1 * bowl.mean_x, theta1


def _share(values: Array, limits: Span) -> Array:
    return np.asarray((values - limits[0]) / (limits[1] - limits[0]))
