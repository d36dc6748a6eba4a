"""The figure of many traces, each with the part that was fitted picked out."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, parts_of
from fitline.show.figures.lettering import head
from fitline.show.figures.look import BLUE, GREY, VERMILION, Look
from fitline.show.figures.plane import dot_mark
from fitline.show.figures.sheet import Key, Mosaic, compose, note
from fitline.show.figures.small_panels import SmallPanels, size_for
from fitline.stats.rows import Points
from fitline.stats.straight_part import WHICH
from fitline.text import listed


def outside_parts(models: LineTable, traces: Sequence[Points]) -> tuple[Array, Array]:
    """The x and y of the rows that were not fitted."""
    x, y = [np.empty(0)], [np.empty(0)]
    for trace, start, end in zip(traces, *(models.part or ())[:2], strict=False) if traces else ():
        outside = ~((start <= trace.x) & (trace.x <= end))
        x, y = [*x, trace.x[outside]], [*y, trace.y[outside]]
    return np.concatenate(x), np.concatenate(y)


def parts_figure(models: LineTable, traces: Sequence[Points], look: Look, ax: Axes | None) -> Figure:
    variables, part = models.variables, models.part
    labels = (models.labels or ())[: len(traces)]
    assert part is not None

    def panel(ax: Axes) -> Key:
        owners = np.repeat(np.arange(len(traces)), [len(trace.x) for trace in traces])
        given = np.concatenate([trace.x for trace in traces])
        x, y = variables.straightened(given, np.concatenate([trace.y for trace in traces]))
        panels = SmallPanels(ax, labels, variables, look, x, y)
        inside = (part.start[owners] <= given) & (given <= part.end[owners])
        panels.dots(owners[~inside], x[~inside], y[~inside], color=GREY, gid="left out")
        panels.dots(owners[inside], x[inside], y[inside], color=BLUE, gid="data")
        pieces = []
        for line in models.with_lines[models.with_lines < len(traces)].tolist():
            model = models[line]
            pieces.append((line, np.array(model.x_range), model.line.heights(np.array(model.x_range))))
        lines = panels.lines(pieces, colors=VERMILION, linewidths=1, gid="lines")
        if look.equation:
            which = f"{models.spec.part} straight part" if models.spec.part in WHICH else "part"
            head(ax, f"The {which} for each {listed(parts_of(variables.group_name))}")
        key = [
            (dot_mark(BLUE, BLUE), "in the part"),
            (dot_mark(GREY, GREY), "outside it"),
            (lines, "its line"),
        ]
        return key + (
            [note(f"the first {len(traces)} of {len(models):,}")] if len(models) > len(traces) else []
        )

    return compose({"parts": panel}, Mosaic([["parts"]], "parts", size_for(labels)), look, None, ax)
