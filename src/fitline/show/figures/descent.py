"""The figure of a descent: the line as it improves, the path over the contours, and the cost by step."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitline.core.cost import Bowl
from fitline.core.learning import Descent
from fitline.core.line import Line
from fitline.core.moments import Centred
from fitline.core.sample import Points
from fitline.core.source import Array
from fitline.core.variables import Variables
from fitline.show.figures import terrain
from fitline.show.figures.lettering import head, name_axes
from fitline.show.figures.look import INK, SLATE, Look
from fitline.show.figures.plane import Plane, TrainingSet
from fitline.show.figures.scales import short, span
from fitline.show.figures.sheet import Key, Layout, compose
from fitline.show.figures.trails import (
    Track,
    Trail,
    draw_costs,
    mark_starts,
    steps_in_view,
    trail_key,
    trails_of,
)

_LAYOUT = Layout([["line", "path"], ["cost", "path"]], "path", (11.5, 6.8), widths=(1, 1.3))
_SNAPSHOTS = 6
_ROUND_STEPS = sorted([0, 3, 4, *(lead * 10**power for power in range(7) for lead in (1, 2, 5))])
_POINTER = {"arrowstyle": "-", "color": SLATE, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 8}
_TINY = 0.08  # a path that spans less of the view than this gets a close-up


def descent_figure(
    runs: Sequence[Descent],
    c: Centred,
    variables: Variables,
    points: Points | None,
    look: Look,
    panel: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    return Scene(runs, TrainingSet(c, variables, points, look)).figure(panel, ax)


class Scene:
    """Once it is drawn, each of `movers` winds a part of it to a given step, and returns that part."""

    def __init__(self, runs: Sequence[Descent], data: TrainingSet, *, moving: bool = False) -> None:
        self.runs, self.data, self.moving = runs, data, moving
        self.trails = trails_of(runs)
        self.movers: list[Callable[[int], list[Artist]]] = []

    def figure(self, panel: str | None = None, ax: Axes | None = None) -> Figure:
        panels = {"line": self._line_panel, "path": self._path_panel, "cost": self._cost_panel}
        return compose(panels, _LAYOUT, self.data.look, panel, ax)

    def _seen(self) -> list[tuple[Descent, Trail, Array]]:
        pairs = zip(self.runs, self.trails, strict=True)
        return [(run, trail, steps_in_view(trail, run.bowl.least_cost)) for run, trail in pairs]

    def _line_panel(self, ax: Axes) -> Key:
        best, ends = self.runs[0].best, self.data.ends
        firsts = [_line_at(run, step) for run, _, steps in self._seen() for step in (*steps[:3], steps[-1])]
        plane, key = self.data.draw(
            ax, [best, *(run.last for run in self.runs if run.outcome != "diverged")], firsts
        )
        head(
            ax,
            "The line, step by step"
            if len(self.runs) == 1 or self.moving
            else "The line where each run ends",
        )
        for run, trail, steps in self._seen():
            if self.moving:
                self._add_moving_line(plane, run, trail)
            elif len(self.runs) == 1:
                self._draw_snapshots(plane, run, trail)
            elif trail.diverged:
                self._draw_swings(plane, run, trail, int(steps[-1]))
            else:
                plane.line(run.last, ends, color=trail.colour, gid="line")
        dashes = plane.line(best, ends, color=INK, lw=1.2, ls="--", zorder=4, gid="best")
        return trail_key(self.trails) + key + [(dashes, "best line")]

    def _add_moving_line(self, plane: Plane, run: Descent, trail: Trail) -> None:
        drawn = plane.line(run.last, self.data.ends, color=trail.colour, gid="line")

        def show(step: int) -> list[Artist]:
            drawn.set_data(*plane.across(_line_at(run, step), self.data.ends))
            return [drawn]

        self.movers.append(show)

    def _draw_swings(self, plane: Plane, run: Descent, trail: Trail, last: int) -> None:
        """A diverging run ends far out of sight, so its last swings within sight stand for it."""
        for step in range(max(last - 1, 1), min(max(last, 1), run.steps) + 1):
            plane.line(_line_at(run, step), self.data.ends, color=trail.colour, lw=1.3, ls=":", gid="swing")

    def _draw_snapshots(self, plane: Plane, run: Descent, trail: Trail) -> None:
        """Lines far enough apart to be told apart, darker as they go, each numbered where it leaves the view."""
        ends, (low, high) = np.array(self.data.ends), plane.y_limits
        order = (
            trail.steps
            if trail.diverged
            else [run.steps, *(step for step in _ROUND_STEPS if step < run.steps)]
        )
        chosen: dict[int, Array] = {}
        for step in map(int, order):
            heights = (_line_at(run, step).heights(ends) - low) / (high - low)
            in_view = heights.max() > 0 and heights.min() < 1
            if in_view and all(np.abs(heights - other).max() > 0.07 for other in chosen.values()):
                chosen[step] = heights
            if len(chosen) > _SNAPSHOTS:
                break
        labelled: list[float] = []
        for step, (_, right) in chosen.items():
            strength = (1 + sorted(chosen).index(step)) / len(chosen)
            width, alpha = (2.2, 1.0) if step == run.steps else (1.3, 0.2 + 0.55 * strength)
            plane.line(
                _line_at(run, step), self.data.ends, color=trail.colour, lw=width, alpha=alpha, gid="line"
            )
            if 0 <= right <= 1 and all(abs(right - other) > 0.06 for other in labelled):
                labelled.append(right)
                place = {"transform": plane.ax.transAxes, "va": "center", "gid": "step"}
                plane.ax.text(1.015, right, f"step {step:,}", color=trail.colour, fontsize="small", **place)  # type: ignore[arg-type]

    def _path_panel(self, ax: Axes) -> Key:
        return trail_key(self.trails) + (
            self._on_parabola(ax) if self.data.c.pinned else self._on_contours(ax)
        )

    def _on_parabola(self, ax: Axes) -> Key:
        slopes = np.concatenate([run.path[steps, 1] for run, _, steps in self._seen()])
        key = terrain.draw_parabola(ax, Bowl.of(self.data.c), slopes)
        head(ax, "The path down the cost J(θ₁)")
        self.movers += [Track(ax, t, t.run.path[:, 1], t.run.costs, "path").show for t in self.trails]
        return (
            mark_starts(ax, [run.path[0, 1] for run in self.runs], [run.costs[0] for run in self.runs]) + key
        )

    def _on_contours(self, ax: Axes) -> Key:
        """Over the parameters that the descent works on, so that scaling is seen to make the valley round."""
        bowl, scaled = self.runs[0].bowl, self.runs[0].scaled
        thetas = np.concatenate([run.working_path[steps] for run, _, steps in self._seen()])
        view = terrain.view_of(bowl, thetas, 0.4)
        if scaled:
            view = _square(view)
            ax.set(box_aspect=1, anchor="N")
            x_name = self.data.variables.x_name
            name_axes(ax, f"θ₀, the height at the mean of {x_name}", f"θ₁, the rise over one SD of {x_name}")
        else:
            name_axes(ax, terrain.INTERCEPT, terrain.SLOPE)
        head(ax, f"The path over the contours of J{_shape(bowl, scaled=scaled)}")
        tops, key = self._map(ax, view)
        terrain.draw_depth_scale(ax, tops, "J")
        extent = np.ptp(thetas, axis=0) / np.ptp(view, axis=1)
        if 1e-12 < extent.max() < _TINY and bowl.distance(*thetas[0]) > self.runs[0].tolerance:
            self._close_up(ax, view, thetas, extent.max())
        return key + terrain.mark_bottom(ax, bowl, view)

    def _map(self, ax: Axes, view: terrain.View) -> tuple[Array, Key]:
        tops = terrain.draw_contours(ax, self.runs[0].bowl, view)
        for run, trail in zip(self.runs, self.trails, strict=True):
            self.movers.append(Track(ax, trail, run.working_path[:, 0], run.working_path[:, 1], "path").show)
        return tops, mark_starts(ax, *zip(*(run.working_path[0] for run in self.runs), strict=True))

    def _close_up(self, ax: Axes, view: terrain.View, thetas: Array, share: float) -> None:
        """In a corner that the valley does not cross."""
        middle, half = (thetas.min(axis=0) + thetas.max(axis=0)) / 2, 0.8 * share * np.ptp(view, axis=1)
        left = 0.57 if self.runs[0].bowl.mean_x > 0 else 0.05
        inset = ax.inset_axes((left, 0.55, 0.38, 0.38), gid="close-up")
        across, up = (
            span([centre - reach, centre + reach], margin=0)
            for centre, reach in zip(middle, half, strict=True)
        )
        self._map(inset, (across, up))
        inset.set(xticks=[], yticks=[])
        inset.set_title(f"the path, {short(1 / (1.6 * share), 2)} times larger", fontsize="small", pad=4)
        inset.spines[:].set_color(SLATE)
        ax.annotate("", tuple(middle), (0.5, 0), textcoords=inset.transAxes, arrowprops=_POINTER)

    def _cost_panel(self, ax: Axes) -> Key:
        tracks = draw_costs(ax, self.trails, terrain.COST, self.runs[0].bowl.least_cost)
        self.movers += [track.show for track in tracks]
        return trail_key(self.trails)


def _line_at(run: Descent, step: int) -> Line:
    return run.last if step >= run.steps else Line(*run.path[step].tolist())


def _square(view: terrain.View) -> terrain.View:
    half = max(high - low for low, high in view) / 2
    (left, right), (low, high) = view
    x, y = (left + right) / 2, (low + high) / 2
    return (x - half, x + half), (y - half, y + half)


def _shape(bowl: Bowl, *, scaled: bool) -> str:
    """The axes are stretched to fit, which hides how thin the valley is."""
    gentlest, steepest = bowl.curvatures
    length = math.sqrt(steepest / gentlest) if gentlest else math.inf
    if scaled:
        return ", with x scaled"
    return f", a valley {short(length, 2)} times as long as it is wide" if 30 < length < math.inf else ""
