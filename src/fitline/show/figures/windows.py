"""The figure of windows: the slope as it changes, with its band."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from fitline.moments.source import Array, Label, parts_of
from fitline.show.figures.lettering import head
from fitline.show.figures.look import COLOURS, SLATE, Look
from fitline.show.figures.plane import Plane
from fitline.show.figures.scales import span, widened
from fitline.show.figures.sheet import Key, Mosaic, compose, note
from fitline.show.lines_report import Slopes
from fitline.show.numbers import percent, term
from fitline.stats.variables import Axis, Variables


class Course(NamedTuple):
    """Some windows, in order within each group."""

    slopes: Slopes
    along: Axis
    ends: Array  # on that axis
    group: Array
    names: dict[int, Label | None]  # of the groups that are drawn
    window: str
    remarks: Sequence[str]


def windows_figure(course: Course, look: Look, panel: str | None, ax: Axes | None) -> Figure:
    layout = Mosaic([["slopes"]], "slopes", (8.0, 4.8))
    return compose({"slopes": partial(_draw, course, look)}, layout, look, panel, ax)


def _draw(course: Course, look: Look, ax: Axes) -> Key:
    slope, interval, name = course.slopes.as_read()
    # A window with very few rows is cut short, rather than let it squash the others.
    usual = np.nanmedian(interval[:, 1] - interval[:, 0]) if np.isfinite(interval).any() else 0.0
    sure = slope[:, None][np.diff(interval)[:, 0] <= 5 * usual] if usual else slope
    heights = span(
        sure, *[np.clip(interval, sure.min() - usual, sure.max() + usual)] * bool(look.bands and usual)
    )
    plane = Plane(ax, Variables(course.along, Axis(name)), look, span(course.ends, margin=0.02), heights)
    ax.axhline(0, color=SLATE, lw=0.8)
    key: Key = []
    for (group, label), colour in zip(course.names.items(), COLOURS, strict=False):
        own = (course.group == group) & ~np.isnan(course.ends)
        x, y = plane.shown(course.ends[own], slope[own])
        gaps = np.pad(np.isnan(y), 1, constant_values=True)
        alone = (gaps[:-2] & gaps[2:]).tolist()  # a line would not show these
        (line,) = ax.plot(x, y, color=colour, lw=1.4, marker="o", ms=2.5, markevery=alone, gid="slope")
        key.append((line, "slope" if label is None else ", ".join(map(str, parts_of(label)))))
        if look.bands:
            low, high = np.clip(interval[own], *widened(heights, 1)).T
            ax.fill_between(x, low, high, color=colour, alpha=0.18, lw=0, gid="confidence")
    if look.bands:
        shade = Patch(color=COLOURS[0] if len(key) == 1 else SLATE, alpha=0.18, lw=0)
        key.append((shade, f"{percent(course.slopes.level)} interval of each window"))
    if look.equation:
        x_name, y_name = (term(axis.name, None, log=axis.log) for axis in course.slopes.variables[:2])
        head(ax, f"The slope of {y_name} against {x_name}, over the last {course.window}")
    return key + list(map(note, course.remarks))
