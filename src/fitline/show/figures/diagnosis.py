"""A student's descent, laid over the right one."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitline.learn.bowl import Bowl
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.show.diagnosis_report import Finding, headline
from fitline.show.figures import cost_surface
from fitline.show.figures.lettering import head, name_axes
from fitline.show.figures.look import BLUE, INK, VERMILION, Look
from fitline.show.figures.plane import TrainingSet
from fitline.show.figures.scales import drawable
from fitline.show.figures.sheet import Key, Mosaic, compose
from fitline.show.figures.track import mark_starts
from fitline.show.figures.trails import count_leading
from fitline.stats.rows import Points
from fitline.stats.variables import Variables

_LAYOUT = Mosaic([["line", "path"], ["gap", "path"]], "path", (11.5, 6.8), widths=(1, 1.3))
_LAYOUT_WITHOUT_GAP = Mosaic([["line", "path"]], "path", (11, 5))
_STYLES: list[dict[str, Any]] = [
    {"color": BLUE, "lw": 3.4, "zorder": 3, "gid": "right"},
    {"color": VERMILION, "lw": 1.6, "zorder": 4, "gid": "theirs"},
]
_MOST_DOTS = 30
_RUNAWAY = 6  # a path is in view up to this many times as far from the best line as any start


def diagnosis_figure(
    finding: Finding,
    c: Centred,
    variables: Variables,
    points: Points | None,
    look: Look,
    panel: str | None,
    ax: Axes | None,
) -> Figure:
    pair = _Pair(finding, TrainingSet(c, variables, points, look))
    panels = {"line": pair.line_panel, "path": pair.path_panel}
    if finding.right is not None:
        panels["gap"] = pair.gap_panel
    layout = _LAYOUT if "gap" in panels and len(pair.paths[-1]) > 1 else _LAYOUT_WITHOUT_GAP
    return compose(panels, layout, look, panel, ax)


class _Pair:
    def __init__(self, finding: Finding, data: TrainingSet) -> None:
        assert finding.theirs is not None
        self.finding, self.data, self.bowl = finding, data, Bowl.of(data.c)
        replayed = finding.subject == "Your θ" and len(finding.theirs) > 1
        self.paths, self.styles = [finding.theirs], _STYLES[1:]
        self.names = ["yours, as the mistake would run" if replayed else "yours"]
        if finding.right is not None:  # hints leave it out
            self.paths, self.styles = [finding.right, *self.paths], _STYLES
            self.names.insert(0, "right")

    def line_panel(self, ax: Axes) -> Key:
        lines = [Line(*drawable(np.nan_to_num(path[-1])).tolist()) for path in self.paths]
        plane, key = self.data.draw(ax, [self.data.c.best_line()], lines)
        head(ax, "The line at the end")
        for line, path, style, name in zip(lines, self.paths, self.styles, self.names, strict=True):
            if np.isfinite(path[-1]).all():
                key.append((plane.line(line, plane.x_limits, **style), name))
        return key

    def path_panel(self, ax: Axes) -> Key:
        far = _RUNAWAY * np.nanmax([self.bowl.sd_y, *(self.bowl.distance(*path[0]) for path in self.paths)])
        counts = [count_leading(self.bowl.distance(*path.T) <= far) for path in self.paths]
        seen = [path[:count] for path, count in zip(self.paths, counts, strict=True)]
        view = cost_surface.view_of(self.bowl, np.concatenate(seen), 0.4)
        cost_surface.draw_depth_scale(ax, cost_surface.draw_contours(ax, self.bowl, view), "J")
        head(ax, headline(self.finding))
        name_axes(ax, cost_surface.INTERCEPT, cost_surface.SLOPE)
        key: Key = []
        for path, count, style, name in zip(self.paths, counts, self.styles, self.names, strict=True):
            key.append((ax.plot(*drawable(path[: count + 1]).T, **style)[0], name))
            if count == len(path):
                ax.plot(*path[-1], "o", ms=4 + 2 * style["lw"], mec="white", color=style["color"], zorder=7)
        starts = mark_starts(ax, [self.paths[0][0]]) if len(self.paths[0]) > 1 else []
        if self.finding.right is None:
            return key + starts
        return key + starts + cost_surface.mark_bottom(ax, self.bowl, view)

    def gap_panel(self, ax: Axes) -> Key:
        """The gap between the two descents, which shows a mistake too small to see in the paths."""
        right, theirs = self.paths
        at = self.finding.at
        if at is None:
            at = np.arange(len(theirs)) if len(theirs) > 1 else np.array([len(right) - 1])
        gaps = drawable(theirs[at < len(right)] - right[at[at < len(right)]])
        head(ax, "Yours less the right θ")
        name_axes(ax, "step", "difference")
        ax.axhline(0, color=BLUE, lw=1.2)
        marker = "o" if len(gaps) <= _MOST_DOTS else ""
        lines = ax.plot(at[: len(gaps)], gaps, color=VERMILION, marker=marker, ms=4, gid="gap")
        lines[1].set(color=INK, ls="--")
        ax.set_xlim(left=0)
        ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        ax.legend(lines, ["θ₀", "θ₁"], frameon=False)
        return []
