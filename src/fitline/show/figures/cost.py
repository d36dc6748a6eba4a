"""The figure of the cost: h as a function of x, beside J as a function of θ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.learn.bowl import Bowl
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.show.figures import cost_surface
from fitline.show.figures.lettering import head, name_axes
from fitline.show.figures.look import BEST_LINE, INK, Look, colour_and_marker
from fitline.show.figures.plane import TrainingSet
from fitline.show.figures.scales import drawable, short
from fitline.show.figures.sheet import Key, Mosaic, Panel, compose, first_few
from fitline.show.figures.solid import draw_bowl
from fitline.stats.rows import Points
from fitline.stats.variables import Variables


def cost_figure(
    c: Centred,
    variables: Variables,
    points: Points | None,
    bowl: Bowl,
    best: Line | None,
    chosen: Sequence[tuple[float, float, float]],
    look: Look,
    panel: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Each of the chosen lines is θ0, θ1 and J."""
    cost = _Cost(TrainingSet(c, variables, points, look), bowl, best, np.array(chosen, float).reshape(-1, 3))
    panels: dict[str, Panel] = {"line": cost.line_panel}
    if c.pinned:
        panels["parabola"] = cost.parabola_panel
        layout = Mosaic([list(panels)], "parabola", (10, 4.8))
    else:
        panels |= {"contours": cost.contour_panel, "bowl": cost.bowl_panel}
        layout = Mosaic([list(panels)], "contours", (13, 5), widths=(1, 1.05, 1.2))
    return compose(panels | {"data": cost.data.panel}, layout, look, panel, ax)


class _Cost:
    def __init__(self, data: TrainingSet, bowl: Bowl, best: Line | None, chosen: Array) -> None:
        self.data, self.c, self.bowl, self.best = data, data.c, cost_surface.for_drawing(bowl), best
        self.thetas, self.costs = chosen[:, :2], chosen[:, 2]
        self.marks: list[dict[str, Any]] = [
            {"color": colour, "marker": marker, "ms": 9, "mec": "white", "zorder": 7, "gid": "theta"}
            for colour, marker in (colour_and_marker(index, len(chosen)) for index in range(len(chosen)))
        ]

    def line_panel(self, ax: Axes) -> Key:
        data = self.data
        lines = [Line(a, b, data.centre if self.c.pinned else None) for a, b in self.thetas.tolist()]
        best = [self.best] if self.best else []
        plane, key = data.draw(ax, lines + best)
        head(ax, "The hypothesis h(x)")
        colours = [mark["color"] for mark in self.marks]
        for line, colour in zip(lines, colours, strict=True):
            plane.line(line, data.ends, color=colour, gid="line")
        key += [(plane.line(line, data.ends, **BEST_LINE), "best line") for line in best]
        if data.look.residuals and len(data.x) and lines + best:
            heights, colour = (lines + best)[0].heights(data.x), [*colours, INK][0]
            faint = min(0.55, 20 / len(data.x) ** 0.8)
            plane.uprights(data.x, data.y, heights, color=colour, alpha=faint, gid="residuals")
            key.append((Line2D([], [], color=colour, marker="|", ms=11, linestyle="none"), "residuals"))
        return key + self._key()

    def contour_panel(self, ax: Axes) -> Key:
        view = cost_surface.view_of(self.bowl, self.thetas, 1.1, cost_surface.least_view_distance(self.bowl))
        cost_surface.draw_depth_scale(ax, cost_surface.draw_contours(ax, self.bowl, view), "J")
        head(ax, "The cost J(θ₀, θ₁), as contours")
        name_axes(ax, cost_surface.INTERCEPT, cost_surface.SLOPE)
        for theta, mark in zip(self.thetas, self.marks, strict=True):
            ax.plot(*drawable(theta), **mark)
        return self._key() + cost_surface.mark_bottom(ax, self.bowl, view)

    def bowl_panel(self, ax: Axes) -> Key:
        head(ax, "The cost J(θ₀, θ₁), as a bowl")
        solid, key = draw_bowl(ax, self.bowl, self.thetas)
        if solid:
            for theta, mark in zip(self.thetas, self.marks, strict=True):
                solid.pin(theta, float(self.bowl.cost(*theta)), mark)
        return self._key() + key

    def parabola_panel(self, ax: Axes) -> Key:
        key = cost_surface.draw_parabola(
            ax, self.bowl, self.thetas[:, 1], cost_surface.least_view_distance(self.bowl)
        )
        head(ax, "The cost J(θ₁)")
        for slope, cost, mark in zip(self.thetas[:, 1], self.costs, self.marks, strict=True):
            ax.plot(*drawable([slope, cost]), **mark)
        colours = [mark["color"] for mark in self.marks]
        return self._key() + cost_surface.draw_tangents(ax, self.bowl, self.thetas[:, 1], colours) + key

    def _key(self) -> Key:
        key: Key = []
        for (theta0, theta1), cost, mark in zip(self.thetas, self.costs, self.marks, strict=True):
            intercept = "" if self.c.pinned else f"θ₀ = {short(theta0)}, "
            key.append((Line2D([], [], **mark), f"{intercept}θ₁ = {short(theta1)}:  J = {short(cost)}"))
        return first_few(key)
