"""The report of windows: the range of their slopes, the last one, and when it and the steepest were."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Label, parts_of
from fitline.show.document import Document, ReportTable, document, paragraph
from fitline.show.lines_report import Slopes
from fitline.show.notes import opening_notes
from fitline.show.numbers import bracketed, date, percent, span, term
from fitline.show.rounding import rounded_cells
from fitline.stats.covariance.words import Estimator, allowed_for
from fitline.stats.variables import Axis, Variables
from fitline.text import Audience, counted, listed, number, printable

MOST_LISTED = 30


class Overview(NamedTuple):
    """A summary of the windows. Each array has an entry for each group."""

    lines: Array  # how many windows have one
    least: Array  # slope
    most: Array
    steepest_end: Array  # when the window ends whose slope is furthest from 0
    gapped: Array  # how many windows would have a line, but for missing values


def windows_report(
    last: Slopes,
    estimators: list[Estimator],
    ends: Array,
    overview: Overview,
    labels: Sequence[Label] | None,
    *,
    time: Axis | None,
    title: str,
    window: str,
    least_rows: int,
    count: int,
    notes: Sequence[str],
    audience: Audience,
) -> Document:
    """`last`, `estimators` and `ends` are of the last window of each group that is listed.

    Windows end at a `time`, or with none at a row's number.
    """
    x, y = (term(axis.name, None, log=axis.log) for axis in last.variables[:2])
    rounded = audience is Audience.PAGE
    slope, interval, name = last.as_read()
    least, most, _ = last._replace(slope=overview.least, interval=overview.most).as_read()
    heading = ["", "windows", "least", "greatest", "last", f"its {percent(last.level)} interval"]
    rows = [
        [
            printable(name if labels is None else ", ".join(map(str, parts_of(labels[at])))),
            f"{overview.lines[at]:,}",
            *_cells([least[at], most[at], slope[at]], interval[at, 0], interval[at, 1], rounded),
        ]
        for at in range(len(slope))
    ]
    heading[0] = "" if labels is None else printable(name)
    hidden = len(overview.lines) - len(rows)
    dates = [
        [row[0], _when(ends[at], time), _when(overview.steepest_end[at], time)] for at, row in enumerate(rows)
    ]
    each = "" if labels is None else f" of its own {printable(listed(parts_of(last.variables.group_name)))}"
    stop = "." if audience is Audience.PAGE else ""  # a page runs the sentences together
    return document(
        paragraph(
            f"{y} = intercept + slope × {bracketed(last.variables.x, x)}, in the window of {window}{each} "
            f"that ends at each row{stop}",
            f"{title}. {overview.lines.sum():,} of {counted(count, 'window')} have a line, which takes "
            f"{counted(least_rows, 'usable row')} and an x that varies.",
        ),
        ReportTable([heading, *rows]),
        ReportTable([["", "last ends at", "steepest ends at"], *dates]) if labels is not None else None,
        paragraph(
            f"The last window ends at {dates[0][1]}, and the steepest at {dates[0][2]}."
            if labels is None and overview.lines[0]
            else None,
            f"And {counted(hidden, 'more group')}." if hidden else None,
            *_allowances(estimators, last.variables, grouped=labels is not None),
            *gaps_warning(int(overview.gapped.sum()), audience),
            *opening_notes(notes, audience),
        ),
    )


def _allowances(estimators: list[Estimator], variables: Variables, *, grouped: bool) -> list[str]:
    said = []
    for each in estimators:
        start = f"In {counted(len(each.lines), 'group')}, the" if grouped else "The"
        if each.flags:
            said.append(f"{start} last window's errors allow for {allowed_for(each, variables)}.")
    return said


def gaps_warning(gapped: int, audience: Audience = Audience.COMMAND) -> list[str]:
    if not gapped:
        return []
    remedy = audience.advice(f" Lower {audience.option('min_rows')} to fit those.")
    return [f"Missing values leave {counted(gapped, 'window')} with too few rows.{remedy}"]


def _when(end: float, time: Axis | None) -> str:
    if np.isnan(end):
        return number(end)
    if time is None:
        return f"row {end:,.0f}"
    if time.dated:
        return date(end)
    return f"{number(end, 12)} s" if time.unit else number(end, 8)


def _cells(slopes: Sequence[float], low: float, high: float, rounded: bool) -> list[str]:
    if not (rounded and low < high):
        return [*(number(slope, 4) for slope in slopes), span(low, high, 4)]
    cells = [rounded_cells(slope, np.nan, low, high) for slope in slopes]
    return [*(each[0] for each in cells), cells[0][2]]
