"""Derived quantities and crossings in words. They are what the user came for, so they lead a report."""

import math
from collections.abc import Sequence

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.methods.quantities import CrossingPoint, Quantity, coefficients_in, crossings, derived
from fitline.methods.spec import FitSpec
from fitline.show.document import Document, ReportTable, document, paragraph
from fitline.show.numbers import date, digits_beside, percent, span
from fitline.show.rounding import rounded_cells
from fitline.stats.variables import Variables
from fitline.text import Audience, counted, listed, number, printable, quoted

_MOST_ANSWERS = 3


def quantities_report(model: LineTable, audience: Audience) -> Document:
    """Of one line. A page has the figures in its headline already."""
    if audience is Audience.PAGE:
        return document(paragraph(*_remarks([model])))
    rows = [[_defined(name, model.spec), *_cells(found, False)] for name, found in derived(model).items()]
    crossed = [f"{words}." for words in crossings_found(model, rounded=False)]
    return document(
        _table(["", "estimate"], rows, model) if rows else None, paragraph(*crossed, *_remarks([model]))
    )


def _table(headings: list[str], rows: list[list[str]], model: LineTable) -> ReportTable:
    """Each row has a name, and then a value, its error and its interval."""
    rows = [[*headings, "standard error", f"{percent(model.spec.level)} interval"], *rows]
    return ReportTable(rows if model.method.has_standard_errors else [row[:2] + row[3:] for row in rows])


def quantities_table(models: Sequence[LineTable], labels: Sequence[str], audience: Audience) -> Document:
    """Of each group: a table for each quantity."""
    first, rounded = models[0], audience is Audience.PAGE
    by, interval = printable(first.variables.group_name), f"{percent(first.spec.level)} interval"
    blocks: Document = []
    for name in first.spec.derive:
        cells = [_cells(derived(model)[name], rounded) for model in models]
        rows = [[label, *own] for label, own in zip(labels, cells, strict=True)]
        blocks.append(_table([by, _defined(name, first.spec)], rows, first))
    for position, height in enumerate(first.spec.crosses):
        heading = f"{printable(first.variables.x.name)} where the line reaches {_height(height, first)}"
        rows = [[by, heading, interval, ""]]
        for label, model in zip(labels, models, strict=True):
            found = crossings(model)[position]
            mark = "extrapolation" if found.extrapolated else ""
            rows.append([label, *_crossing_cells(found, model, rounded), mark])
        blocks.append(ReportTable(rows))
    return document(*blocks, paragraph(*_remarks(models)))


def findings(model: LineTable) -> list[str]:
    """A sentence for each quantity of one line, rounded for a page."""
    said = []
    for name, found in derived(model).items():
        value, se, ends = _cells(found, True)
        figures = _with_interval(value, ends, model.spec)
        if se != "undefined":
            interval = "" if ends == "undefined" else f"; {percent(model.spec.level)} interval {ends}"
            figures = f"{value} ± {se} (± standard error{interval})"
        said.append(f"{_defined(name, model.spec)} is {figures}.")
    return said + [f"{words}." for words in crossings_found(model, rounded=True)]


def derived_found(model: LineTable) -> list[str]:
    """Such as "g = 9.861 (95% interval 9.638 to 10.094)"."""
    said = []
    for name, found in derived(model).items():
        value, _, ends = _cells(found, True)
        said.append(f"{printable(name)} = {_with_interval(value, ends, model.spec)}")
    return said


def crossings_found(model: LineTable, *, rounded: bool, subject: str | None = None) -> list[str]:
    """Such as "The line reaches 0 at x = -17.26 (95% interval -19.29 to -15.44)"."""
    if subject is None:
        subject = "The mean line " if model.parallel_lines else "The line "
    x, said = printable(model.variables.x.name), []
    for height, found in zip(model.spec.crosses, crossings(model), strict=True):
        if np.isnan(found.x):
            said.append(f"{subject}is level, so it reaches {_height(height, model)} at no one {x}")
        else:
            value, ends = _crossing_cells(found, model, rounded)
            where = _with_interval(value, ends, model.spec)
            said.append(f"{subject}reaches {_height(height, model)} at {x} = {where}")
    return said


def groups_finding(models: LineTable) -> str:
    """The first quantity of each of a few groups; of many, its least and greatest."""
    spec, labels = models.spec, models.labels or ()
    if spec.derive:
        name = next(iter(spec.derive))
        start, values = _defined(name, spec), np.asarray(derived(models)[name].value)
    else:
        height = _height(spec.crosses[0], models)
        start = f"The {printable(models.variables.x.name)} at which the line reaches {height}"
        values = np.asarray(crossings(models)[0].x)

    def found(line: int) -> str:
        model = models[line]
        if spec.derive:
            value, _, ends = _cells(derived(model)[name], True)
        else:
            value, ends = _crossing_cells(crossings(model)[0], model, True)
        return f"{_with_interval(value, ends, spec)} for {quoted(labels[line])}"

    lines = np.flatnonzero(~np.isnan(values))
    if not len(lines):
        return f"{start} is undefined for every group."
    if len(lines) <= _MOST_ANSWERS:
        return f"{start} is {listed(map(found, lines.tolist()))}."
    least, most = lines[np.argsort(values[lines])[[0, -1]]]
    return f"{start}, over {counted(len(lines), 'line')}, runs from {found(least)} to {found(most)}."


def quantities_method(variables: Variables, spec: FitSpec) -> list[str]:
    """Sentences for the method of a written report."""
    said = []
    for name in spec.derive:
        first, *other = sorted(coefficients_in(name, spec.derive))
        unit = f", with the slope per {variables.x.per}" if variables.x.per else ""
        said.append(f"The quantity {_defined(name, spec)} was derived from the line{unit}.")
        if not other:
            said.append(f"Its interval is the {first}'s, put through that formula.")
        if spec.method.has_standard_errors:
            what = "standard error and interval are" if other else "standard error is"
            said.append(f"Its {what} by the delta method.")
    if spec.crosses and spec.method.has_standard_errors:
        said.append(
            "The interval of the point where the line reaches a value is that of the "
            "line itself (Fieller 1954), without the scatter of a new reading."
        )
    return said


def _defined(name: str, spec: FitSpec) -> str:
    return printable(f"{name} = {spec.derive[name].text}")


def _height(height: float, model: LineTable) -> str:
    return date(height) if model.variables.y.dated else number(height, 15)


def _with_interval(value: str, ends: str, spec: FitSpec) -> str:
    return value if ends == "undefined" else f"{value} ({percent(spec.level)} interval {ends})"


def _cells(found: Quantity, rounded: bool) -> list[str]:
    value, se, (low, high) = float(found.value), float(found.se), found.ci
    if rounded:
        return rounded_cells(value, se, low, high)
    return [number(value, digits_beside(value, se)), number(se), span(low, high)]


@np.errstate(over="ignore")
def _crossing_cells(found: CrossingPoint, model: LineTable, rounded: bool) -> list[str]:
    axis = model.variables.x
    x, low, high = axis.as_numbers(np.append(found.x, found.x_ci)).tolist()
    if axis.dated:
        within_days = model.x_range[1] - model.x_range[0] < 30 and not high - low > 10
        steps = (86400 if high - low < 0.01 else 1440) if within_days else 1  # in a day
        value, *ends = (date(float(np.round(each * steps) / steps)) for each in (x, low, high))
        cells = [value, "undefined" if math.isnan(low) else " to ".join(ends)]
    else:
        cells = _cells(
            Quantity(x, math.nan if rounded else (high - low) / 4, np.array([low, high])), rounded
        )[::2]
        if axis.unit:
            cells = [cell if cell == "undefined" else f"{cell} {axis.unit}s" for cell in cells]
    return [cells[0], "unbounded" if found.unbounded and not np.isnan(found.x) else cells[1]]


def _remarks(models: Sequence[LineTable]) -> list[str]:
    """Why a figure is missing, or may mislead."""
    said = []
    for model in (each for each in models if not each.problem):
        spec, has_errors = model.spec, model.method.has_standard_errors
        lacking = f"{model.method.title} gives no covariance of slope and intercept, so"
        if spec.derive and (per := model.variables.x.per):
            said.append(f"In a formula, the slope is per {per}.")
        for name, found in derived(model).items():
            first, *other = sorted(coefficients_in(name, spec.derive))
            own_ends = model.slope_ci if first == "slope" else model.intercept_ci
            if np.isnan(found.value):
                said.append(f"Where {printable(name)} is undefined, its formula has no finite result.")
            elif other and not has_errors:
                said.append(f"{lacking} {printable(name)} has no interval.")
            elif not other and np.isnan(found.ci[0]) and not np.isnan(own_ends[0]):
                said.append(
                    f"Where {printable(name)} has no interval, the {first} is too uncertain: within its own "
                    "interval the formula turns back, or has no result."
                )
        for each in crossings(model):
            if each.unbounded and not np.isnan(each.x):
                said.append(
                    "An interval is unbounded where the slope may be 0: the line may never get there."
                )
            elif not has_errors:
                said.append(f"{lacking} a crossing has no interval.")
            if each.extrapolated:
                said.append("Extrapolation: the crossing lies outside the data, where the line may not hold.")
    return list(dict.fromkeys(said))
