"""`part`: choosing each line's rows before the solve."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fitline.data.rows import DataRows
from fitline.data.sample import DRAWN_ROWS
from fitline.data.subset import subset
from fitline.data.traces import Trace, require_room, traces_of
from fitline.exceptions import FitlineError, NoLineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Block, usable
from fitline.moments.values import as_inputs, offsets
from fitline.show.part_report import as_range
from fitline.stats.distributions import two_sided_p
from fitline.stats.part import ChosenPart, allowing_for_the_choice
from fitline.stats.records import rows_of, stacked
from fitline.stats.rows import Points
from fitline.stats.straight_part import WHICH, straight_part
from fitline.stats.variables import Axis, Variables
from fitline.text import counted, listed_first, quoted

PURPOSE = "--part"
_FEWEST_DRAWN = 150  # rows of one trace
_MOST_TRACES = 400  # that a figure shows
_MOST_NAMED = 10
_SAME_TIME = 4e-16  # times that are stored in other units may differ by this share, as days


class Choosing(NamedTuple):
    rows: DataRows
    part: ChosenPart


def as_part(given: Any) -> str | None:
    if given is None or (isinstance(given, str) and (given in WHICH or given.count("..") == 1)):
        return given
    raise OptionError(
        f'part must be {", ".join(WHICH)} or a range of x such as "2000..4000", but it is {quoted(given)}.'
    )


def choose(rows: DataRows, which: str, log: str | None) -> Choosing:
    """`rows` have no logarithms yet, since those outside the part need none."""
    require_room(rows, PURPOSE)
    variables = rows.variables
    x, y = variables.x._replace(log=log in ("x", "both")), variables.y._replace(log=log in ("y", "both"))
    variables = variables._replace(x=x, y=y)
    whole = _with_logarithms(rows, variables) if log else rows
    traces = traces_of(whole, PURPOSE)
    if which in WHICH:
        part = stacked([_found(trace, which) for trace in traces])
        chosen = subset(whole, lambda block, lines: _within(block, *rows_of(part, lines)[:2]), variables)
    else:
        ends = _ends(which, x)
        part = stacked([_given(trace, *ends) for trace in traces])
        chosen = subset(whole, lambda block, _: _within(block, *ends), variables)
        if not chosen.summary.rows and (filled := [trace.given_x for trace in traces if len(trace.x)]):
            span = as_range(min(each[0] for each in filled), max(each[-1] for each in filled), x)
            raise NoLineError(f"No row lies in the part {quoted(which)}: {quoted(x.name)} spans {span}.")

    lines = np.zeros(1, np.int64) if chosen.labels is None else whole.summary.lines_of(chosen.labels)[:-1]
    fitted = set(chosen.labels or ())
    if gone := [quoted(label) for label in rows.labels or () if label not in fitted]:
        chosen = _saying(chosen, f"No row of {listed_first(gone[:_MOST_NAMED], len(gone))} lies in the part.")
    kept, count = chosen.summary.rows, whole.summary.rows
    if kept < count:
        what = f"the {which} straight part" if which in WHICH else f"the part {which}"
        said = f"Of {counted(count, 'usable row')}, {kept:,} lie in {what}, and only those were fitted."
        chosen = replace(chosen, summary=replace(chosen.summary, selection=(*chosen.summary.selection, said)))
    drawn = _to_draw([traces[line] for line in lines[:_MOST_TRACES].tolist()], variables)
    return Choosing(replace(chosen, traces=drawn), rows_of(part, lines))


def with_part(table: LineTable, part: ChosenPart) -> LineTable:
    table = replace(table, part=part, estimate=allowing_for_the_choice(table.estimate, part))
    if table.method.has_standard_errors:
        return table
    with np.errstate(all="ignore"):  # its own test knows nothing of the choice
        p = two_sided_p(table.estimate.slope / table.slope_doubt, table.estimate.df)
    own_p = np.where(part.was_narrowed, np.fmax(table.estimate.own_p, p), table.estimate.own_p)
    return replace(table, estimate=table.estimate._replace(own_p=own_p))


def part_columns(table: LineTable) -> dict[str, Array]:
    """The key `part`, with an entry for each line."""
    if (part := table.as_many().part) is None:
        return {}
    x = table.variables.x._replace(log=False)
    straight = np.where(np.isnan(part.straight), np.array(None), part.straight == 1)
    return {"from": x.outward(part.start), "to": x.outward(part.end), "straight": straight}


def _found(trace: Trace, which: str) -> ChosenPart:
    count = len(trace.x)
    if not count:
        return ChosenPart()
    first, last, is_straight, doubt = straight_part(trace.x, trace.y, trace.w, which)
    is_whole = last - first + 1 == count
    return ChosenPart(
        trace.given_x[first], trace.given_x[last], count, is_straight, math.nan if is_whole else doubt
    )


def _given(trace: Trace, start: float, end: float) -> ChosenPart:
    inside = trace.given_x[(start <= trace.given_x) & (trace.given_x <= end)]
    return ChosenPart(inside[0], inside[-1], len(trace.x)) if len(inside) else ChosenPart(among=len(trace.x))


def _within(block: Block, start: Array | float, end: Array | float) -> Array:
    """A row that has no x is kept, to be counted as missing."""
    x = offsets(block.x)
    outside = (x < start) | (x > end)
    return np.asarray(~outside if block.absent is None else ~outside | block.absent)


def _with_logarithms(rows: DataRows, variables: Variables) -> DataRows:
    """A value of 0 or less, such as a level before the dose, is in no straight part."""
    lacking = 0

    def has_logarithms(block: Block, lines: Array) -> Array:
        nonlocal lacking
        x, y = offsets(block.x), offsets(block.y)
        lacks = (variables.x.log & (x <= 0)) | (variables.y.log & (y <= 0))
        lacks &= usable(x, y, block.weight, lines, block.missing)
        lacking += int(lacks.sum())
        return np.asarray(~lacks)

    whole = subset(rows, has_logarithms, variables)
    said = f"Left out {counted(lacking, 'row')} with a value of 0 or less, which has no logarithm."
    return _saying(whole, said) if lacking else whole


def _ends(text: str, x: Axis) -> tuple[float, float]:
    """Either may be left out."""
    first, last = (each.strip() for each in text.split(".."))
    try:
        start, end = _as_x(first, x) if first else -math.inf, _as_x(last, x) if last else math.inf
    except ValueError as error:
        reason = f" {error}" if isinstance(error, FitlineError) else ""
        raise OptionError(f"The part {quoted(text)} is no range of {quoted(x.name)}.{reason}") from None
    if not start < end:
        raise OptionError(f"The part {quoted(text)} must run from a lower x to a higher one.")
    slack = _SAME_TIME if x.unit else 0
    return (start - slack * abs(start), end + slack * abs(end)) if slack else (start, end)


def _as_x(text: str, x: Axis) -> float:
    if x.unit == "second" and ":" in text:
        from fitline.data.tables import parse_durations

        return float(offsets(parse_durations([text]))[0])
    return float(offsets(as_inputs(text, x.unit)[0])[0] if x.dated else text.replace("−", "-"))


def _saying(rows: DataRows, note: str) -> DataRows:
    return replace(rows, summary=replace(rows.summary, notes=(*rows.summary.notes, note)))


def _to_draw(traces: list[Trace], variables: Variables) -> list[Points]:
    """Evenly spaced rows of each, in the data's own units."""
    most, drawn = max(DRAWN_ROWS * 10 // max(len(traces), 10), _FEWEST_DRAWN), []
    for trace in traces:
        some = np.linspace(0, len(trace.x) - 1, min(len(trace.x), most)).round().astype(np.int64)
        y = variables.y.as_numbers(trace.y[some] + trace.origin.y)
        drawn.append(Points(trace.given_x[some], y, None, None))
    return drawn
