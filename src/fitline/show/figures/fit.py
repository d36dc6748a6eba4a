"""The figure of a fit: the data, each line with its bands, and the residuals beneath."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.exceptions import OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.line import Line
from fitline.moments.source import Array, Label, parts_of
from fitline.show.agreement import is_comparison
from fitline.show.figures.crossings import draw_crossings, x_of_crossings
from fitline.show.figures.fitted_rows import FittedRows, Group
from fitline.show.figures.lettering import head
from fitline.show.figures.look import BLUE, COLOURS, GREY, INK, MARKERS, SLATE, VERMILION, Look
from fitline.show.figures.parts import outside_parts
from fitline.show.figures.plane import NO_POINTS, Plane, asked_x, dot_mark, nearby
from fitline.show.figures.scales import Span, span, widened
from fitline.show.figures.sheet import Key, Mosaic, caption, compose
from fitline.show.numbers import equation, percent
from fitline.show.quantities_report import crossings_found, derived_found
from fitline.show.rounding import slope_found, slope_of
from fitline.stats.rows import Mark, Points
from fitline.stats.variables import Axis
from fitline.text import counted, listed, written

_MOST_LINES = 200
_MOST_HEADINGS = 3
_BAND_POINTS = 101
_SHADES = {"confidence": 0.2, "prediction": 0.08}
_Bands = dict[str, tuple[Array, Array]]  # by name: some x, and the two ends of the band at each


def fit_figure(
    models: LineTable,
    points: Points | None,
    look: Look,
    panel: str | None = None,
    ax: Axes | None = None,
    marks: Sequence[Mark] = (),
    shared: LineTable | None = None,
    traces: Sequence[Points] = (),
) -> Figure:
    """If the lines are parallel, `shared` is the fit that gave them their one slope.

    If they were fitted to parts, `traces` has each line's whole.
    """
    if panel in ("residuals", "data") and points is None:
        raise OptionError(
            f"{panel.capitalize()} need the rows, and this line has none. Fit it to the data again."
        )
    with np.errstate(all="ignore"):
        fit = _Fit(models, points or NO_POINTS, look, marks, shared, traces)
    height = 5.0 if len(models) == 1 else 5.0 + 0.2 * len(fit.named)
    if look.residuals and points is not None:
        layout = Mosaic([["line"], ["residuals"]], "line", (7.5, height + 1.3), heights=(3, 1), share_x=True)
    else:
        layout = Mosaic([["line"]], "line", (7.5, height))
    panels = {"line": fit.line_panel, "residuals": fit.residual_panel, "data": fit.data_panel}
    return compose(panels, layout, look, panel, ax)


class _Fit:
    """The largest groups get colours and names, the next largest get grey lines, and the rest get none."""

    def __init__(
        self,
        models: LineTable,
        points: Points,
        look: Look,
        marks: Sequence[Mark],
        shared: LineTable | None,
        traces: Sequence[Points],
    ) -> None:
        self.shared = shared
        lines = models.with_lines
        self.look, self.grouped, self.count = look, models.labels is not None, len(lines)
        largest = lines[np.argsort(-models.rows[lines], kind="stable")[:_MOST_LINES]].tolist()
        self.named = [
            Group(line, models.labels[line] if models.labels else None, models[line], colour, marker)
            for line, colour, marker in zip(sorted(largest[: len(COLOURS)]), COLOURS, MARKERS, strict=False)
        ]
        self.unnamed = [models[line] for line in largest[len(COLOURS) :]]
        self.variables, self.spec, self.method = models.variables, models.spec, models.method
        x, y = self.variables[:2]
        self.labelled = self.variables.named(
            shortened(look.x_label or x.name, 36), shortened(look.y_label or y.name, 36)
        )
        self.rows = FittedRows(models, self.named, points, marks)

        ranges = [models[line].x_range for line in largest]
        self.x_range = models.whole_range
        self.pin = self.variables.straightened(*self.spec.through) if self.spec.through else None
        self.near_pin = nearby(self.pin[0] if self.pin else [], span(self.rows.x, ranges), 2)
        self.x_bars = self.rows.x - self.rows.sigma_x, self.rows.x + self.rows.sigma_x
        self.at = asked_x(self.variables, look)
        self.outside = self.variables.straightened(*outside_parts(models, traces))
        crossed = [x for group in self.named for x in x_of_crossings(group.model)]
        self.x_limits = span(
            self.x_bars, ranges, self.near_pin, self.at, crossed, self.outside[0], margin=0.03
        )

    def data_panel(self, ax: Axes) -> Key:
        """The rows alone, with no line and no marks."""
        rows = self.rows
        rows.discounted = np.zeros_like(rows.discounted)
        x, y = self.outside
        plane = Plane(ax, self.variables, self.look, span(rows.x, x), span(rows.y, y))
        head(ax, "The data")
        return self._names() + rows.draw(plane, rows.y) + self._draw_outside(plane)

    def line_panel(self, ax: Axes) -> Key:
        rows, bands = self.rows, [self._bands(group.model) for group in self.named]
        bars = rows.y - rows.sigma, rows.y + rows.sigma
        bottom, top = self._y_limits(bars, bands)
        plane = Plane(ax, self.variables, self.look, self.x_limits, (bottom, top))
        key = self._named_lines(plane) + self._unnamed_lines(plane)
        if is_comparison(self.named[0].model):
            style = {"color": SLATE, "linestyle": "--", "lw": 1, "zorder": 1.5, "gid": "identity"}
            in_view = bottom < self.x_limits[1] and self.x_limits[0] < top
            identity = plane.line(Line(0.0, 1.0), self.x_limits, **style)
            key.append((identity, "y = x" if in_view else "y = x, off the scale"))
        for group, its_bands in zip(self.named, bands, strict=True):
            for name, (x, ends) in its_bands.items():
                across, (low, high) = plane.shown(x, ends.T)
                band = ax.fill_between(
                    across, low, high, color=group.colour, alpha=_SHADES[name], lw=0, gid=name
                )
                key.append((band, f"{percent(self.spec.level)} {name} band"))
        key += rows.draw(plane, rows.y) + rows.draw_marks(plane, rows.marked_y, labelled=True)
        key += self._draw_outside(plane)
        if np.any(rows.sigma):
            faint = {"color": SLATE, "alpha": min(0.8, 10 / len(rows.x) ** 0.5)}
            plane.uprights(rows.x, *bars, **faint, gid="error bars")
            both_ways = np.any(rows.sigma_x)
            if both_ways:
                plane.levels(rows.y, *self.x_bars, **faint, gid="error bars of x")
            bar = Line2D([], [], color=SLATE, marker="+" if both_ways else "|", ms=11, linestyle="none")
            key.append((bar, "±1 σ"))
        key += plane.predictions(self.at, [(group.model.line, group.colour) for group in self.named])
        key += draw_crossings(plane, [(group.model, group.colour) for group in self.named])
        return key + (plane.pin(*map(float, self.pin)) if self.pin else [])

    def residual_panel(self, ax: Axes) -> Key:
        weighting, residuals = self.variables.weighting, self.rows.residuals
        plain = "log residual" if self.variables.y.log else "residual"  # short, for the panel is low
        name = f"√w × {plain}" if weighting else plain
        if weighting == "sigma":
            name = "residual / σ"
        y = self.variables.y
        unit = f"{y.unit}s" if y.unit else y.stated_unit
        name += f" ({unit})" if unit and name == "residual" else ""
        variables, look = self.variables._replace(y=Axis(name)), replace(self.look, y_label=name)
        y_limits = span(residuals, -residuals, self.rows.marked_residuals, margin=0.1)
        plane = Plane(ax, variables, look, self.x_limits, y_limits)
        ax.axhline(0, color=INK if self.grouped else BLUE, linewidth=1.2, zorder=3)
        named_above = len(ax.get_shared_x_axes().get_siblings(ax)) > 1
        key = [] if named_above else self._names()
        key += self.rows.draw(plane, residuals)
        return key + self.rows.draw_marks(plane, self.rows.marked_residuals)

    def _draw_outside(self, plane: Plane) -> Key:
        """The rest of each trace, with the part shaded and its line carried on, to show where they part."""
        x, y = self.outside
        if not len(x):
            return []
        plane.dots(x, y, len(x) + len(self.rows.x), facecolor=GREY, zorder=1.2, gid="left out")
        for group in self.named:
            plane.line(group.model.line, self.x_limits, color=group.colour, lw=0.9, ls="--", gid="carried on")
        key: Key = [(dot_mark(GREY, GREY), "outside the part")]
        if not self.grouped:
            ends, _ = plane.shown(self.x_range, 0)
            key.append((plane.ax.axvspan(*ends, color=VERMILION, alpha=0.07, lw=0, zorder=0.6), "the part"))
        return key

    def _names(self) -> Key:
        return [(_mark(group), shortened(group.label)) for group in self.named if self.grouped]

    def _named_lines(self, plane: Plane) -> Key:
        key: Key = []
        for group in self.named:
            model = group.model
            drawn = plane.line(model.line, self._ends(model), color=group.colour, gid="line")
            if self.grouped:
                # Parallel lines differ only in their equations.
                words = self._equation(model) if self.shared else self._finding(model)
                key.append((_mark(group), shortened(group.label) + f":  {words}" * self.look.equation))
            else:
                key.append((drawn, self.method.line_name))
                if self.look.equation:
                    key.append(caption(self._equation(model)))
        if self.look.equation:
            head(plane.ax, *self._heading())
        return key

    def _heading(self) -> list[str]:
        model, slope = self.shared or self.named[0].model, f"Slope {slope_of(self.labelled)}"
        if self.grouped and not self.shared:
            shown = next((f"{name} = {formula.text}" for name, formula in self.spec.derive.items()), slope)
            return [f"{shown}, for each {listed(parts_of(self.variables.group_name or 'group'))}"]
        if (within := model.variables.within) and (self.shared or self.look.y_label):  # or y's name says so
            slope += f", with an intercept for each {within}"
        found = [*derived_found(model), *crossings_found(model, rounded=True)][:_MOST_HEADINGS]
        return found or [slope, slope_found(model, self.x_range)]

    def _finding(self, model: LineTable) -> str:
        found = [*derived_found(model), *crossings_found(model, rounded=True, subject="")]
        return found[0] if found else f"slope {slope_found(model, self.x_range)}"

    def _equation(self, model: LineTable) -> str:
        return equation(model.line, self.labelled, self.x_range)

    def _unnamed_lines(self, plane: Plane) -> Key:
        if not self.unnamed:
            return []
        ends = [np.column_stack(plane.across(each.line, self._ends(each))) for each in self.unnamed]
        lines = LineCollection(ends, colors=GREY, linewidths=0.7, alpha=0.7, zorder=1.3, gid="other lines")
        plane.ax.add_collection(lines, autolim=False)
        others = self.count - len(self.named)
        words = counted(others, "other group")
        return [(lines, words if others == len(ends) else f"the largest {len(ends)} of {words}")]

    def _ends(self, model: LineTable) -> Span:
        ends = [*model.x_range, *self.near_pin, *self.at, *x_of_crossings(model)]
        return (min(ends), max(ends)) if min(ends) < max(ends) else self.x_limits

    def _bands(self, model: LineTable) -> _Bands:
        """Groups have no prediction bands, which would bury one another."""
        x = np.linspace(*self._ends(model), _BAND_POINTS)
        forecast = model.forecast(x)
        bands = {"confidence": forecast.mean_ci, "prediction": forecast.prediction_interval}
        if self.grouped or not self.look.prediction_band:
            del bands["prediction"]
        return {
            name: (x, ends) for name, ends in bands.items() if self.look.bands and np.isfinite(ends).any()
        }

    def _y_limits(self, bars: tuple[Array, Array], bands: list[_Bands]) -> Span:
        """A band from very few rows is cut short, rather than let it squash them."""
        models = [group.model for group in self.named] + self.unnamed
        heights = [model.line.heights(np.array(self._ends(model))) for model in models]
        held = span(bars, heights, self.rows.marked_y, self.outside[1], margin=0)
        reach = widened(held, 1 if len(self.rows.x) else 50)
        return span(held, *(np.clip(ends, *reach) for each in bands for _, ends in each.values()))


def _mark(group: Group) -> Line2D:
    return Line2D([], [], color=group.colour, marker=group.marker)


def shortened(label: Label | None, most: int = 60) -> str:
    text = written(label)
    return text if len(text) <= most else f"{text[: most * 3 // 5 - 1]}…{text[-most * 2 // 5 :]}"
