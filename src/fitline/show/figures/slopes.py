"""The figure of many groups: each slope with its interval, where their lines would be a tangle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fitline.methods.line_table import LineTable
from fitline.methods.quantities import derived
from fitline.moments.source import Array, parts_of
from fitline.show.figures.fit import fit_figure, shortened
from fitline.show.figures.lettering import head, inches_of, name_axes, write
from fitline.show.figures.look import BLUE, COLOURS, GREY, INK, SLATE, Look
from fitline.show.figures.parts import parts_figure
from fitline.show.figures.scales import Span, drawable, span, tick_plainly, widened
from fitline.show.figures.sheet import Key, Mosaic, compose, note, require_panel
from fitline.show.numbers import percent, time_unit
from fitline.show.units import stated_slope_unit
from fitline.stats.rows import Mark, Points
from fitline.text import counted, listed, printable, written

_MOST_UNRANKED = 20
_MOST_NAMED = 80
_MOST_DRAWN = 5000
_INCHES_A_NAME = 0.125


def groups_figure(
    models: LineTable,
    points: Points | None,
    look: Look,
    panel: str | None,
    ax: Axes | None,
    marks: Sequence[Mark],
    traces: Sequence[Points] = (),
) -> Figure:
    """The lines, while each can have a colour; beyond that, the first derived quantity, or the slopes."""
    require_panel(panel, ["line", "residuals", "data", "slopes", *(["parts"] if traces else [])])
    if traces and panel in (None, "parts"):  # every choice must be seen to be trusted
        return parts_figure(models, traces, look, ax)
    count = len(models.with_lines)
    if panel != "slopes" and (panel or count <= len(COLOURS)):
        return fit_figure(models, points, look, panel, ax, marks, traces=traces)
    slopes = _Slopes(models, look, None if panel else next(iter(models.spec.derive), None))
    height = 5.5 if count > _MOST_NAMED else 2.2 + min(0.24 * count, 1.6 + 0.15 * count)
    return compose({"slopes": slopes.panel}, Mosaic([["slopes"]], "slopes", (7.5, height)), look, None, ax)


class _Slopes:
    """In the report's order if they are few, or if their labels are numbers or dates; otherwise by slope."""

    def __init__(self, models: LineTable, look: Look, quantity: str | None) -> None:
        """A derived `quantity` takes the place of the slope."""
        self.models, self.look, self.noun = models, look, quantity or "slope"
        lines, labels = models.with_lines, models.labels or ()
        values, _, ends = (
            derived(models)[quantity] if quantity else (models.estimate.slope, 0, models.slope_ci)
        )
        self.ranked = len(lines) > _MOST_NAMED or (
            len(lines) > _MOST_UNRANKED and any(map(str.isalpha, written(labels[0])))
        )
        if self.ranked:
            lines = lines[np.argsort(-np.asarray(values)[lines], kind="stable")]
        # Evenly spaced ranks draw the same curve as all.
        self.ranks = np.linspace(1, len(lines), min(len(lines), _MOST_DRAWN)).round().astype(int)
        self.count, lines = len(lines), lines[self.ranks - 1]
        self.drawn = models.take(lines)
        x, y = models.variables[:2]
        per, times, *_ = time_unit(x, self.drawn.whole_range)
        stated = stated_slope_unit(models.variables, per)
        per = per or (f"unit of ln({x.name})" if x.log else x.unit or f"unit of {x.name}")
        rise = f"ln({y.name})" if y.log else y.name
        rise += f" in {y.unit}s" if y.unit and not y.log else ""
        self.name = f"slope ({stated})" if stated else f"slope: {rise} per {per}"
        if quantity:
            self.name, times = f"{quantity} = {models.spec.derive[quantity].text}", 1
        with np.errstate(all="ignore"):
            self.slopes, self.ends = drawable(np.asarray(values)[lines] * times), ends[lines] * times

    def panel(self, ax: Axes) -> Key:
        look, limits, (low, high) = self.look, self._limits(), self.ends.T
        ax.set(xlim=limits, ylim=span(0.5, self.count + 0.5, margin=0.015)[::-1])
        ax.axvline(0, color=INK, linewidth=0.9, zorder=1)
        tick_plainly(ax.xaxis)
        interval = f"{percent(self.models.spec.level)} interval"
        key = [
            *self._draw(ax, (low > 0) | (high < 0), BLUE, f"{interval} leaves out 0"),
            *self._draw(ax, (low <= 0) & (high >= 0), SLATE, f"{interval} holds 0"),
            *self._draw(ax, np.isnan(low), GREY, "no interval"),
        ]
        named = self._name_rows(ax)
        order = f"rank of the {self.noun}" if self.ranked else "place in the report"
        rows = "" if named else order
        name_axes(ax, look.x_label or self.name, look.y_label or rows)
        if look.equation:
            by = listed(parts_of(self.models.variables.group_name))
            head(ax, f"The {self.noun} for each {by}" + ("" if named else f" ({self.count:,})"))
        return key + self._left_out(limits)

    def _draw(self, ax: Axes, chosen: Array, colour: str, meaning: str) -> Key:
        if not chosen.any():
            return []
        ranks, crowded = self.ranks[chosen], self.count > _MOST_NAMED
        dots: dict[str, Any] = {"color": colour, "marker": "o", "mfc": colour if colour == BLUE else "white"}
        ax.plot(
            self.slopes[chosen], ranks, ls="none", ms=1.5 if crowded else 5, zorder=3, gid="slopes", **dots
        )
        low, high = np.clip(self.ends[chosen], *widened(ax.get_xlim(), 1)).T
        bars = self.look.bands and not np.isnan(low).all()
        if bars:
            width, alpha = (0.6, min(0.6, 8 / len(self.ranks) ** 0.5)) if crowded else (1.5, 1)
            ax.hlines(ranks, low, high, color=colour, lw=width, alpha=alpha, gid="intervals")
        return [(Line2D([], [], linestyle="-" if bars else "none", **dots), meaning)]

    def _limits(self) -> Span:
        """A few wild slopes or wide intervals are cut off, rather than let them squash the rest."""
        slopes = self.slopes[~np.isnan(self.slopes)]
        if len(slopes) > _MOST_NAMED:
            slopes = np.clip(slopes, *widened(span(np.quantile(slopes, [0.02, 0.98]), margin=0), 1))
        widths: Array = np.diff(self.ends)[np.isfinite(self.ends).all(1)] if self.look.bands else np.zeros(0)
        usual = float(np.median(widths)) if widths.size else 0.0
        reach = span(slopes - 1.5 * usual, slopes + 1.5 * usual, margin=0.1)
        held = span(slopes, np.clip(self.ends, *reach) if self.look.bands else [], margin=0)
        near = widened(held, 2)
        return span(held, [0.0] if near[0] <= 0 <= near[1] else [])

    def _name_rows(self, ax: Axes) -> bool:
        """By their labels, if those have room; otherwise by number."""
        width, height = inches_of(ax)
        if self.count > min(_MOST_NAMED, height / _INCHES_A_NAME):
            tick_plainly(ax.yaxis, whole=True)
            return False
        names = [shortened(label, 36) for label in self.drawn.labels or ()]
        ax.set_yticks(self.ranks, list(map(printable, names)), parse_math=False, usetex=False)
        for text, name in zip(ax.get_yticklabels(), names, strict=True):
            write(text, name, width)
        ax.tick_params("y", length=0, labelcolor=INK)
        return True

    def _left_out(self, limits: Span) -> Key:
        beyond = int(np.count_nonzero(~((limits[0] <= self.slopes) & (self.slopes <= limits[1]))))
        lineless = len(self.models) - self.count
        remarks = {
            f"{len(self.ranks):,} of them, evenly spaced": len(self.ranks) < self.count,
            f"{counted(beyond, 'slope' if self.noun == 'slope' else 'value')} off the scale": beyond,
            f"{counted(lineless, 'group')} with no line": lineless,
        }
        return [note(words) for words, applies in remarks.items() if applies]
