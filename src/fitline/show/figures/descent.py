"""The figure of a descent: the line as it improves, the path over the contours, and the cost by step."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitline.learn.bowl import Bowl
from fitline.learn.descent import Descent
from fitline.learn.examples import Basin
from fitline.moments.exact_moments import Centred
from fitline.moments.source import Array
from fitline.show.figures import cost_surface
from fitline.show.figures.lettering import head, name_axes
from fitline.show.figures.look import BEST_LINE, INK, SLATE, Look
from fitline.show.figures.plane import Plane, TrainingSet
from fitline.show.figures.progress import draw_costs
from fitline.show.figures.scales import short, span
from fitline.show.figures.sheet import Key, Mosaic, compose
from fitline.show.figures.snapshots import draw_snapshots, line_at
from fitline.show.figures.solid import draw_bowl
from fitline.show.figures.track import Track, mark_starts
from fitline.show.figures.trails import trail_key, trails_of
from fitline.stats.rows import Points
from fitline.stats.variables import Variables

_LAYOUT = Mosaic([["line", "path"], ["cost", "path"]], "path", (11.5, 6.8), widths=(1, 1.3))
_POINTER = {"arrowstyle": "-", "color": SLATE, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 8}
_PLATE = {"facecolor": "white", "edgecolor": "none", "pad": 2}
_TINY = 0.08  # a path that spans less of the view than this gets a close-up
_THIN = 30  # a valley's length over its width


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
    """Once it is drawn, each of `movers` redraws a part of it at a given step, and returns that part."""

    def __init__(self, runs: Sequence[Descent], data: TrainingSet, *, moving: bool = False) -> None:
        self.runs, self.data, self.moving, self.bowl = (
            runs,
            data,
            moving,
            cost_surface.for_drawing(runs[0].bowl),
        )
        with np.errstate(all="ignore"):
            self.trails = trails_of(self.runs)
            self.seen = [trail.steps_in_view(self.bowl.least_cost) for trail in self.trails]
        self.movers: list[Callable[[int], list[Artist]]] = []

    def figure(self, panel: str | None = None, ax: Axes | None = None) -> Figure:
        path_panel = self._parabola_panel if self.data.c.pinned else self._contour_panel
        panels = {"line": self._line_panel, "path": path_panel, "cost": self._cost_panel}
        if not self.data.c.pinned:
            panels["bowl"] = self._bowl_panel
        return compose(panels | {"data": self.data.panel}, _LAYOUT, self.data.look, panel, ax)

    def _line_panel(self, ax: Axes) -> Key:
        best, alone = self.runs[0].best, len(self.runs) == 1
        needed = [best, *(run.last for run in self.runs if run.outcome != "diverged")]
        if alone and self.trails[0].diverged:
            needed += [line_at(self.runs[0], step) for step in self.seen[0]]
        plane, key = self.data.draw(ax, needed, [line_at(run, step) for run in self.runs for step in (0, 1)])
        head(ax, "The line, step by step" if alone or self.moving else "The line where each run ends")
        for run, trail in zip(self.runs, self.trails, strict=True):
            if self.moving:
                self._add_moving_line(plane, run, trail.colour)
            elif alone:
                draw_snapshots(plane, run, trail.colour)
            elif trail.diverged:  # it ends far out of sight
                swing = plane.line(line_at(run, 1), plane.x_limits, color=trail.colour, lw=1.5, ls=":")
                if np.ptp(np.sign(np.subtract.outer(swing.get_ydata(), ax.get_ylim()))):
                    key.append((swing, "diverging, after one step"))
            else:
                plane.line(run.last, plane.x_limits, color=trail.colour, gid="line")
        ends = [(run.last, t.colour) for run, t in zip(self.runs, self.trails, strict=True) if not t.diverged]
        key += plane.predictions(self.data.at, ends)
        return [*trail_key(self.trails), *key, (plane.line(best, plane.x_limits, **BEST_LINE), "best line")]

    def _add_moving_line(self, plane: Plane, run: Descent, colour: str) -> None:
        drawn = plane.line(run.last, plane.x_limits, color=colour, gid="line")

        def show(step: int) -> list[Artist]:
            drawn.set_data(*plane.across(line_at(run, step), plane.x_limits))
            return [drawn]

        self.movers.append(show)

    def _parabola_panel(self, ax: Axes) -> Key:
        slopes = np.concatenate([run.path[steps, 1] for run, steps in zip(self.runs, self.seen, strict=True)])
        parabola = replace(self.bowl, sd_x=self.data.c.sd_x)
        key = cost_surface.draw_parabola(ax, parabola, slopes)
        head(ax, "The path down the cost J(θ₁)")
        self.movers += [Track(ax, t, t.run.path[:, 1], t.run.costs, "path").show for t in self.trails]
        starts = mark_starts(ax, [(run.path[0, 1], run.costs[0]) for run in self.runs])
        first = np.unique([run.path[0, 1] for run in self.runs])
        tangents = cost_surface.draw_tangents(ax, parabola, first, [INK] * len(first))
        return trail_key(self.trails) + starts + tangents + key

    def _bowl_panel(self, ax: Axes) -> Key:
        head(ax, "The path down the bowl of J" + (", with x scaled" if self.runs[0].scaled else ""))
        solid, key = draw_bowl(ax, self.bowl, self._thetas_in_view())
        if solid is None:
            return []
        for run, trail, steps in zip(self.runs, self.trails, self.seen, strict=True):
            self.movers.append(solid.path(trail, run.working_path, steps))
        starts = solid.mark_starts([(*run.working_path[0], run.costs[0]) for run in self.runs])
        return trail_key(self.trails) + starts + key

    def _thetas_in_view(self) -> Array:
        pairs = zip(self.runs, self.seen, strict=True)
        return np.concatenate([run.working_path[steps] for run, steps in pairs])

    def _contour_panel(self, ax: Axes) -> Key:
        """Over the parameters that the descent works on, so that scaling is seen to make the valley round."""
        thetas = self._thetas_in_view()
        view = cost_surface.view_of(self.bowl, thetas, 0.4)
        if self.runs[0].scaled:
            view, x_name = _square(view), self.data.variables.x.name
            ax.set(box_aspect=1, anchor="N")
            head(ax, "The path over J, with x scaled")
            name_axes(ax, f"θ₀, the height at the mean of {x_name}", f"θ₁, the rise over one SD of {x_name}")
        else:
            head(ax, _heading(self.bowl))
            name_axes(ax, cost_surface.INTERCEPT, cost_surface.SLOPE)
        tops, starts = self._map(ax, view)
        cost_surface.draw_depth_scale(ax, tops, "J")
        share = (np.ptp(thetas, axis=0) / np.ptp(view, axis=1)).max()
        if 1e-12 < share < _TINY and self.bowl.distance(*thetas[0]) > self.runs[0].tolerance:
            self._close_up(ax, thetas, 1.6 * share * np.ptp(view, axis=1))
        return trail_key(self.trails) + starts + cost_surface.mark_bottom(ax, self.bowl, view)

    def _map(self, ax: Axes, view: cost_surface.View) -> tuple[Array, Key]:
        tops = cost_surface.draw_contours(ax, self.bowl, view)
        for run, trail in zip(self.runs, self.trails, strict=True):
            self.movers.append(Track(ax, trail, run.working_path[:, 0], run.working_path[:, 1], "path").show)
        return tops, mark_starts(ax, [run.working_path[0] for run in self.runs])

    def _close_up(self, ax: Axes, thetas: Array, size: Array) -> None:
        """In a corner that the valley does not cross."""
        middle = (thetas.min(axis=0) + thetas.max(axis=0)) / 2
        inset = ax.inset_axes((0.58 if self.bowl.mean_x > 0 else 0.05, 0.57, 0.37, 0.37), gid="close-up")
        across, up = (span(ends, margin=0) for ends in zip(middle - size / 2, middle + size / 2, strict=True))
        self._map(inset, (across, up))
        inset.set(xticks=[], yticks=[])
        inset.set_title("the path, close up", fontsize="medium", pad=5, bbox=_PLATE)
        inset.spines[:].set_color(SLATE)
        ax.annotate("", tuple(middle), (0.5, 0), textcoords=inset.transAxes, arrowprops=_POINTER)

    def _cost_panel(self, ax: Axes) -> Key:
        self.movers += [track.show for track in draw_costs(ax, self.trails, "cost J", self.bowl.least_cost)]
        return trail_key(self.trails)


def _square(view: cost_surface.View) -> cost_surface.View:
    half = max(high - low for low, high in view) / 2
    x, y = ((low + high) / 2 for low, high in view)
    return (x - half, x + half), (y - half, y + half)


def _heading(bowl: Bowl) -> str:
    """The axes are stretched to fit, which hides how thin a valley is."""
    gentlest, steepest = bowl.curvatures
    length = math.sqrt(steepest / gentlest) if gentlest else math.inf
    if _THIN < length < math.inf and not isinstance(bowl, Basin):
        return f"The path in a valley {short(length, 2)} times as long as wide"
    return "The path over the contours of J"
