"""The report of predictions, in either direction."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array
from fitline.moments.values import is_dated, offsets
from fitline.show.document import Document, ReportTable, document, paragraph
from fitline.show.notes import few_notes, not_shown
from fitline.show.numbers import date, instant, percent, span, time_unit
from fitline.show.rounding import rounded_cells
from fitline.text import Audience, number, printable, quoted

MOST_SHOWN = 1000
_MOST_BESIDE = 2  # more of a file's other columns than this go in a table of their own
_BELOW = {"below_detection": "< LOD", "below_quantitation": "< LOQ"}
_MARKS = {"extrapolated": "extrapolation", "replicates_disagree": "replicates disagree"}
_NO_READING = "no reading"

_Column = list[str]  # its heading, and then its cells


class ColumnRoles(NamedTuple):
    """What the columns of the asking file are to the answers."""

    labels: Sequence[str] = ()  # the sample's, and then those that choose its line
    question: str | None = None
    dilution: str | None = None
    unapplied: Sequence[str] = ()  # they look like dilutions, but multiplied nothing


def prediction_report(
    model: LineTable,
    columns: Mapping[str, Array],
    own: Mapping[str, Sequence[Any]],
    roles: ColumnRoles,
    notes: Sequence[str],
    warnings: Sequence[str],
    audience: Audience,
) -> Document:
    """`columns` begin with the question and the answer. `own` are the asking file's, as far as shown."""
    variables, level = model.variables, percent(model.spec.level)
    question, answer, *_ = columns
    if variables.x.dated and answer == "x":  # no finer than the data's span deserves
        usual = time_unit(variables.x._replace(per=None), model.x_range)
        tick = {"year": "D", "day": "m", "hour": "s", "second": "ms"}[usual.name]
        columns = {k: _rounded(v, tick) if is_dated(v) and k != "y" else v for k, v in columns.items()}
    elif variables.y.dated and answer == "y":
        columns = {k: _rounded(v, "m") if is_dated(v) and k != "x" else v for k, v in columns.items()}
    axes = {"x": variables.x, "y": variables.y}
    names = {key: printable(a.label) + (" (s)" if a.unit == "second" else "") for key, a in axes.items()}
    titles = {"group": printable(variables.group_name), "run": "run", "replicates": "n"}
    titles[question] = f"mean {names[question]}" if "replicates" in columns else names[question]
    titles[answer] = f"predicted {names[answer]}" if own else names[answer]
    titles |= {"mean_ci": f"{level} interval of the {model.method.height_name}", "x_ci": f"{level} interval"}
    titles["prediction_interval"] = f"{level} interval of a new point"
    if "replicates" not in columns and roles.question in own:
        del titles[question]
    if own:
        del titles["group"]
    digits = _digits_earned(columns["x_ci"]) if "below_detection" in columns else 7
    short = _to_uncertainty(columns) if audience is Audience.PAGE else {}
    shown = {
        key: [
            title,
            *(
                short.get(key)
                or _texts(columns[key][:MOST_SHOWN], 15 if key == question and not own else digits)
            ),
        ]
        for key, title in titles.items()
        if key in columns and not (columns[key].ndim == 2 and np.isnan(columns[key]).all())
    }
    outside = columns["extrapolated"]
    marks = [marks_in(columns, row) for row in range(min(len(outside), MOST_SHOWN))]
    for row, found in enumerate(marks, 1):
        for key in shown.keys() & {"x", "y", "x_ci"} if _NO_READING in found else ():
            shown[key][row] = ""
    hidden = len(outside) - MOST_SHOWN
    results, *rest = _tables(shown, answer, ["", *map(", ".join, marks)], own, roles, audience)
    return document(
        results,
        paragraph(
            not_shown(f"{hidden:,} more", "csv", audience) if hidden > 0 else None,
            *notes,
            _extrapolation(model, grouped="group" in columns) if outside.any() else None,
            *_limits(model, columns),
            *_caveats(model, columns, audience),
        ),
        paragraph(
            *(f"Warning from the fit: {warning}" for warning in few_notes(warnings, audience)), indent="  "
        ),
        *rest,
    )


@np.errstate(all="ignore")
def _digits_earned(intervals: Array) -> int:
    """Those that the narrowest interval calls for, which leaves room for the marks."""
    earned = 3 + np.log10(abs(intervals).max(axis=1) / np.ptp(intervals, axis=1))
    return int(np.clip(np.nan_to_num(earned).max(initial=0), 4, 7))


def marks_in(columns: Mapping[str, Array], row: int) -> list[str]:
    """What a reader must know of one answer."""
    if "replicates" in columns:
        if not columns["replicates"][row]:
            return [_NO_READING]
    elif "x_ci" in columns and np.isnan(offsets(columns["y"][row : row + 1])[0]):
        return [_NO_READING]
    below = [mark for key, mark in _BELOW.items() if key in columns and columns[key][row]]
    return below[:1] + [mark for key, mark in _MARKS.items() if key in columns and columns[key][row]]


def names_in(own: Mapping[str, Sequence[Any]], roles: ColumnRoles) -> list[str]:
    """The columns that say which row is which: the labels, and the first that tells rows apart."""
    names = [name for name in roles.labels if name in own]
    count = max(map(len, own.values()), default=0)
    if names and len(set(zip(*(map(str, own[name]) for name in names), strict=True))) == count:
        return names
    others = [name for name in own if name not in (*names, roles.question, roles.dilution, *roles.unapplied)]
    varying = [name for name in others if len(set(map(str, own[name]))) > 1]
    return (varying or others)[:1] + names


def _tables(
    shown: Mapping[str, _Column],
    answer: str,
    marks: _Column,
    own: Mapping[str, Sequence[Any]],
    roles: ColumnRoles,
    audience: Audience,
) -> Document:
    """The answers come right after the rows' names, and whatever else the file holds comes last."""
    others = {
        name: [printable(name), *("" if cell is None else printable(cell) for cell in cells)]
        for name, cells in own.items()
    }
    for name in others.keys() & roles.unapplied:
        others[name][0] += " (not applied)"
    names = [others.pop(name) for name in names_in(own, roles)]
    asked = [others.pop(roles.question)] if roles.question in others else []
    dilutions = [others.pop(name) for name in (roles.dilution, *roles.unapplied) if name in others]
    found, at = list(shown.values()), list(shown).index(answer)
    before, (result, *intervals) = asked + found[:at], found[at:]
    after = []
    if names and answer == "x":  # a sample's result matters more than its reading
        before, after = [], before
    # A narrow screen shows only the first few columns of a page.
    middle = [marks, *intervals] if audience is Audience.PAGE else [*intervals, marks]
    first = [*names, *before, result, *middle, *after, *dilutions]
    if len(others) <= _MOST_BESIDE:
        return [_table([*first, *others.values()])]
    alike = [each for each in others.values() if len(set(each[1:])) == 1 and len(each) <= MOST_SHOWN]
    varying = [each for each in others.values() if each not in alike]
    said = ", ".join(f"{heading} {quoted(cell, len(cell))}" for heading, cell, *_ in alike if cell)
    return document(
        _table(first),
        _table([*names, *varying]) if varying else None,
        paragraph(said and f"The same in every row: {said}."),
    )


def _table(columns: Sequence[_Column]) -> ReportTable:
    return ReportTable(list(zip(*filter(any, columns), strict=True)), left=0)


def _limits(model: LineTable, columns: Mapping[str, Array]) -> list[str]:
    if "below_detection" not in columns:
        return []
    said, found = [], ~np.isnan(columns["x"])
    if None in columns["below_detection"][found].tolist():
        whose = "Some groups have" if "group" in columns else "This line has"
        said.append(f"{whose} no limit of detection, so no result could be held against one.")
    if any(columns["below_quantitation"]):
        limits = model.calibration.detection_limit, model.calibration.quantitation_limit
        lod, loq = ("" if "group" in columns else f" ({number(limit, 3)})" for limit in limits)
        said.append(
            f"< LOD, < LOQ: as it was measured, the sample lies below the limit of detection{lod} "
            f"or of quantitation{loq}."
        )
    return said


def _rounded(dates: Array, tick: str) -> Array:
    half = np.timedelta64(1, tick).astype("m8[ms]") // 2  # type: ignore[call-overload]
    return np.asarray((dates + half).astype(f"M8[{tick}]"))


def _to_uncertainty(columns: Mapping[str, Array]) -> dict[str, list[str]]:
    """Each interval to its own width, and the answer to that of the last."""
    texts: dict[str, list[str]] = {}
    for key, answer in (("prediction_interval", "y"), ("mean_ci", "y"), ("x_ci", "x")):
        if key in columns and not is_dated(columns[answer]):
            pairs = zip(columns[answer][:MOST_SHOWN], columns[key], strict=False)
            cells = [rounded_cells(value, math.nan, *ends) for value, ends in pairs]
            texts |= {answer: [each[0] for each in cells], key: [each[2] for each in cells]}
    return texts


def _texts(column: Array, digits: int) -> list[str]:
    if is_dated(column):
        ends = [["undefined" if np.isnat(m) else instant(m) for m in end] for end in np.atleast_2d(column.T)]
        return [" to ".join(dict.fromkeys(each)) for each in zip(*ends, strict=True)]
    if column.ndim == 2:
        return [span(low, high, digits) for low, high in column.tolist()]
    return [
        number(value, digits) if isinstance(value, float) else printable(value) for value in column.tolist()
    ]


def _extrapolation(model: LineTable, *, grouped: bool) -> str:
    variables = model.variables
    low, high = map(math.exp, model.x_range) if variables.x.log else model.x_range
    ends = f"{date(low)} to {date(high)}" if variables.x.dated else span(low, high)
    where = "that group's data" if grouped else f"the data ({ends})"
    return f"Extrapolation: {printable(variables.x.name)} lies outside {where}, where the line may not hold."


def _caveats(model: LineTable, columns: Mapping[str, Array], audience: Audience) -> list[str]:
    said, weighting, ruler = [], model.variables.weighting, model.variables.ruled_by
    of_a_point = columns["x_ci" if "x_ci" in columns else "prediction_interval"]
    for axis in model.variables[:2]:
        if axis.derived_from and not axis.dated:
            name, source = printable(axis.name), "the columns in it"
            if isinstance(axis.derived_from, str):
                source = printable(axis.derived_from)
            said.append(f"Typed values and answers are {name}, not {source}; a table may have either.")
    if model.broken:
        said.append(
            "Each interval allows for the error of its own segment. It does not allow for x belonging to "
            "another, as it may near a break, nor for a break that is yet to come or was not found."
        )
    if math.isnan(model.estimate.slope_se) and model.estimate.slope:
        return said
    if columns.get("unbounded", np.zeros(1)).any():
        said.append("The slope is too uncertain for a finite interval: a flat line fits these data too.")
    elif model.method.scatter_name is None:
        said.append(f"{model.method.title} does not model the scatter, so a new point has no interval.")
    elif model.method.errs_in_x and not weighting:
        said.append("A new point has no interval: the scatter about this line mixes the errors of x and y.")
    elif weighting in ("weights", "sigma") and np.isnan(of_a_point).all():
        what = "weight" if weighting == "weights" else "sigma"
        how = audience.advice(f": give it to predict, with {audience.option(weighting)}")
        said.append(f"An interval for a new point needs that point's {what}{how}.")
    elif ruler and (np.isnan(of_a_point[:, 0]) & (offsets(columns[ruler]) <= 0)).any():
        said.append(
            f"At {ruler} of 0 or less the rule {weighting} gives no weight, so a new point has no interval."
        )
    if not math.isnan(model.estimate.spread) and "group" not in columns:
        said.append(
            f"The scatter changes with {printable(model.variables.x.name)}, "
            f"and the interval for a new point follows it."
        )
    if model.variables.y.log and "mean_ci" in columns and model.method.height_name == "mean":
        said.append(
            "After a logarithm, a prediction is the geometric mean, which lies below the ordinary one."
        )
    return said
