"""The bowl of J in three dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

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

_GLAZE = LinearSegmentedColormap.from_list("glaze", ["#6f94c2", "#b9cde5", "#dfe8f2", "#f3f5f6"])
_THINNEST = 8  # mean x over its SD: beyond this a whole bowl is too thin to see into


def draw_bowl(ax: Any, bowl: Bowl, thetas: Array, marks: Sequence[dict[str, Any]]) -> Key:
    """Everything is drawn in a unit cube, because 3-D projection multiplies the axes' scales together."""
    theta0, theta1 = _mesh(bowl, thetas)
    costs = bowl.cost(theta0, theta1)
    if not costs.max() < LARGEST:
        ax.text2D(0.5, 0.5, OUT_OF_RANGE, transform=ax.transAxes, ha="center", va="center", color=SLATE)
        ax.set_axis_off()
        return []
    limits = [span(theta0), span(theta1), (0.0, span(costs, 0)[1])]

    def in_cube(*values: Array | float) -> list[Array]:
        return [_share(each, ends) for each, ends in zip(values, limits, strict=True)]

    ax.computed_zorder = False  # the marks show through the wall
    x, y, z = in_cube(theta0, theta1, costs)
    ax.plot_surface(x, y, z, cmap=_GLAZE, alpha=0.8, edgecolor=CONTOUR, linewidth=0.25, rstride=2, cstride=2)
    for theta, style in zip(thetas, marks, strict=True):
        x, y, z = in_cube(*theta, bowl.cost(*theta))
        ax.plot([x, x], [y, y], [0, z], ":", color=style["color"], linewidth=1.2, zorder=4)
        ax.plot([x], [y], [z], **style)
    _frame(ax, limits)
    # A bowl looks best from its long side, and an open valley from its end.
    ax.view_init(elev=30, azim=-62 if (bowl.mean_x >= 0) == _is_open(bowl) else -118)
    if not bowl.sd_x:
        return []
    (star,) = ax.plot(*([each] for each in in_cube(*bowl.bottom, bowl.least_cost)), gid="minimum", **STAR)
    return [(star, bottom_name(bowl))]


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


def _share(values: Array | float, limits: Span) -> Array:
    return np.asarray((values - limits[0]) / (limits[1] - limits[0]))
