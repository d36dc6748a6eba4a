"""The figure of a line that bends: the data, the line with its band, and each break with its interval."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.exceptions import OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, parts_of
from fitline.show.figures.fit import shortened
from fitline.show.figures.fitted_rows import Group, root_weights
from fitline.show.figures.lettering import head
from fitline.show.figures.look import BLUE, COLOURS, GREY, INK, MARKERS, SLATE, VERMILION, Look
from fitline.show.figures.plane import NO_POINTS, Plane, asked_x, dot_mark, rows_named
from fitline.show.figures.scales import span, widened
from fitline.show.figures.sheet import Key, Mosaic, compose, note
from fitline.show.figures.small_panels import MOST_PANELS, SmallPanels, size_for
from fitline.show.numbers import percent
from fitline.show.rounding import slope_of
from fitline.show.segments_report import breaks_found, slopes_found
from fitline.stats.rows import Points
from fitline.stats.segments.change import CHANGE_P
from fitline.stats.variables import Axis
from fitline.text import listed, p_value

_BAND_POINTS = 41  # in each segment


def segments_figure(
    table: LineTable, points: Points | None, look: Look, panel: str | None, ax: Axes | None
) -> Figure:
    if panel == "residuals" and points is None:
        raise OptionError("Residuals need the rows, and this line has none. Fit it to the data again.")
    drawing = _BrokenLines(table, points or NO_POINTS, look)
    if len(table) > len(COLOURS):
        layout = Mosaic([["line"]], "line", size_for((table.labels or ())[:MOST_PANELS]))
        return compose({"line": drawing.small_panels}, layout, look, panel, ax)
    height = 4.8 + 0.2 * len(table)
    layout = Mosaic([["line"]], "line", (7.5, height))
    if look.residuals and points is not None:
        layout = Mosaic([["line"], ["residuals"]], "line", (7.5, height + 1.3), heights=(3, 1), share_x=True)
    return compose({"line": drawing.line_panel, "residuals": drawing.residual_panel}, layout, look, panel, ax)


def _heights(line: LineTable, x: Array) -> Array:
    return line.forecast(np.asarray(x, float)).y


class _BrokenLines:
    def __init__(self, table: LineTable, points: Points, look: Look) -> None:
        self.table, self.variables, self.look = table, table.variables, look
        self.x, self.y = self.variables.straightened(points.x, points.y)
        self.root_weight = root_weights(self.variables, points)
        self.lines = np.zeros(len(self.x), int) if points.line is None else points.line
        self.groups = [
            Group(line, table.labels[line] if table.labels else None, table[line], colour, marker)
            for line, colour, marker in zip(table.with_lines.tolist(), COLOURS, MARKERS, strict=False)
        ]
        self.at = asked_x(self.variables, look)
        self.x_limits = span(self.x, table.whole_range, self.at, margin=0.03)

    def line_panel(self, ax: Axes) -> Key:
        along = [self._along(group.model) for group in self.groups]
        found = [group.model.forecast(x) for group, x in zip(self.groups, along, strict=True)]
        held = span(self.y, *(each.y for each in found), margin=0)
        bands = [np.clip(each.mean_ci, *widened(held, 0.5)) for each in found if self.look.bands]
        plane = Plane(ax, self.variables, self.look, self.x_limits, span(held, *bands))
        key: Key = []
        more: Key = []
        for group, x, each in zip(self.groups, along, found, strict=True):
            (drawn,) = ax.plot(*plane.shown(x, each.y), color=group.colour, lw=2.2, zorder=3, gid="line")
            if group.label is not None:
                mark = Line2D([], [], color=group.colour, marker=group.marker)
                key.append((mark, f"{shortened(group.label)}:  slope {self._slopes(group.model)}"))
            else:
                key.append((drawn, "best line"))
            if self.look.bands:
                across, (low, high) = plane.shown(x, each.mean_ci.T)
                band = ax.fill_between(
                    across, low, high, color=group.colour, alpha=0.2, lw=0, gid="confidence"
                )
                more.append((band, f"{percent(self.table.spec.level)} confidence band"))
            more += self._breaks(plane, group) + self._predictions(plane, group)
        if self.look.equation:
            head(ax, *self._heading())
        return key + more + self._dots(plane, self.y)

    def residual_panel(self, ax: Axes) -> Key:
        residuals = np.full(len(self.x), np.nan)
        for group in self.groups:
            own = self.lines == group.line
            residuals[own] = (self.y[own] - _heights(group.model, self.x[own])) * self.root_weight[own]
        name = "log residual" if self.variables.y.log else "residual"
        name = f"√w × {name}" if self.variables.weighting else name
        variables, look = self.variables._replace(y=Axis(name)), replace(self.look, y_label=name)
        plane = Plane(ax, variables, look, self.x_limits, span(residuals, -residuals, margin=0.1))
        ax.axhline(0, color=INK if self.table.labels else BLUE, linewidth=1.2, zorder=3)
        return self._dots(plane, residuals)

    def small_panels(self, ax: Axes) -> Key:
        labels = (self.table.labels or ())[:MOST_PANELS]
        shown, lines = self.lines < len(labels), self.table.with_lines
        models = {line: self.table[line] for line in lines[lines < len(labels)].tolist()}
        pieces = [(line, model.knots, _heights(model, model.knots)) for line, model in models.items()]
        x = np.concatenate([self.x[shown], *(piece[1] for piece in pieces)])
        y = np.concatenate([self.y[shown], *(piece[2] for piece in pieces)])
        panels = SmallPanels(ax, labels, self.variables, self.look, x, y)
        panels.dots(self.lines[shown], self.x[shown], self.y[shown], color=GREY, gid="data")
        key: Key = [(panels.lines(pieces, colors=BLUE, gid="line"), "best line")]
        bars = [
            (line, np.array(ends), np.full(2, height))
            for line, _, heights in pieces
            for ends, height in zip(models[line].broken.break_intervals, heights[1:], strict=False)
        ]
        panels.lines(bars, colors=VERMILION, linewidths=1, gid="break intervals")
        for line, knots, heights in pieces:
            panels.dots(np.full(len(knots) - 2, line), knots[1:-1], heights[1:-1], color=VERMILION, zorder=4)
        head(ax, *self._heading())
        key += [self._break_mark(VERMILION)] if bars else []
        if len(self.x):
            key.append(
                (
                    dot_mark(GREY, GREY),
                    rows_named(int(shown.sum()), int(self.table.rows[: len(labels)].sum())),
                )
            )
        if len(labels) < len(self.table):
            key.append(note(f"the first {len(labels)} of {len(self.table):,} groups"))
        return key

    def _along(self, model: LineTable) -> Array:
        """Each segment has a band of its own, so a break is drawn from both sides."""
        knots = model.knots
        knots[[0, -1]] = min([knots[0], *self.at]), max([knots[-1], *self.at])
        parts = [np.linspace(np.nextafter(start, end), end, _BAND_POINTS) for start, end in pairwise(knots)]
        return np.concatenate(parts)

    def _breaks(self, plane: Plane, group: Group) -> Key:
        broken, colour = group.model.broken, VERMILION if group.label is None else group.colour
        if not broken.breaks:
            return []
        heights, (low, high) = _heights(group.model, broken.breaks), np.transpose(broken.break_intervals)
        plane.levels(heights, low, high, color=colour, gid="break intervals").set(linewidth=1.3, zorder=4)
        style: dict[str, Any] = {"marker": "o", "ms": 8, "mfc": "white", "mec": colour, "mew": 2, "zorder": 5}
        plane.ax.plot(*plane.shown(broken.breaks, heights), ls="none", gid="breaks", **style)
        return [self._break_mark(colour if group.label is None else INK)]

    def _break_mark(self, colour: str) -> tuple[Line2D, str]:
        were_given = all(np.isnan(line.break_intervals).all() for line in self.table.broken)
        words = "given break" if were_given else f"break, with its {percent(self.table.spec.level)} interval"
        return Line2D(
            [], [], color=colour, marker="o", mfc="white", mew=2, lw=0 if were_given else 1.3
        ), words

    def _predictions(self, plane: Plane, group: Group) -> Key:
        broken, key = group.model.broken, []
        for at, segment in enumerate(broken.segments):
            own = self.at[np.searchsorted(broken.breaks, self.at) == at]
            key += plane.predictions(
                own, [(segment.line(), group.colour)], among=len(self.at) * len(self.groups)
            )
        return key

    def _dots(self, plane: Plane, heights: Array) -> Key:
        count, others = len(self.x), np.ones(len(self.x), bool)
        if not count:
            return []
        for group in self.groups:
            own, fill = self.lines == group.line, SLATE if group.label is None else group.colour
            plane.dots(self.x[own], heights[own], count, marker=group.marker, facecolor=fill)
            others &= ~own
        words = rows_named(count, int(self.table.rows.sum()))
        key = [note(words) if self.table.labels else (dot_mark(SLATE, SLATE), words)]
        if others.any():
            plane.dots(self.x[others], heights[others], count, facecolor=GREY, zorder=1.2)
            key.append((dot_mark(GREY, GREY), "in a group with no line"))
        return key

    def _slopes(self, model: LineTable) -> str:
        p = model.broken.change_p
        return slopes_found(model) + (f"; no clear change ({p_value(p)})" if p >= CHANGE_P else "")

    def _heading(self) -> list[str]:
        x, y = self.variables[:2]
        named = self.variables.named(
            shortened(self.look.x_label or x.name, 36), shortened(self.look.y_label or y.name, 36)
        )
        slope, model = f"Slope {slope_of(named)}", self.groups[0].model
        if self.table.labels:
            return [f"{slope}, for each {listed(parts_of(self.variables.group_name))}"]
        where = [f"with {breaks_found(model)}"] if model.broken.breaks else []
        return [f"{slope}: {self._slopes(model)}", *where]
