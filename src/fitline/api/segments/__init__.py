"""`segments`: a continuous line that bends."""

import numbers
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np

from fitline import methods
from fitline.api.call import remembered
from fitline.api.dataset import Log, ReadingOptions, gather, require_line
from fitline.api.fit.per import spoken_per
from fitline.api.options import confidence_level, is_many, one_of
from fitline.api.segments.result import Segments
from fitline.data.rows import DataRows
from fitline.data.traces import traces_of
from fitline.exceptions import DataError, NoLineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.source import Array
from fitline.moments.values import as_inputs, offsets
from fitline.stats.estimate import Estimate
from fitline.stats.records import column_of, stacked
from fitline.stats.segments.broken_line import BrokenLine
from fitline.stats.segments.fitting import fit_segments
from fitline.stats.segments.search import MOST_BREAKS
from fitline.stats.variables import SECONDS_IN
from fitline.text import quoted

_MOST_LINES = 10_000  # each is searched in turn


@remembered
def segments(
    x: Any = None,
    y: Any = None,
    *,
    breaks: Literal["auto"] | int | Any = "auto",
    data: Any = None,
    across: str | None = None,
    weights: Any = None,
    log: Log | None = None,
    by: Any = None,
    level: float = 0.95,
    per: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Segments:
    """A continuous line of straight segments: whether the slope changes, where, and each slope.

    Parameters
    ----------
    x, y, data, across, weights, log, by, level, per, **reading
        As for `fit`. The rows are held in memory, so Dask is refused.
    breaks : "auto", int, or list
        How many breaks to find, from 1 to 3; or a list of the x at which they are known to lie.
        "auto" chooses their number, which may be none.

    Returns
    -------
    Segments

    Examples
    --------
    >>> bent = fitline.segments(range(10), [0, 1, 2, 3, 4, 7, 10, 13, 16, 19])
    >>> round(bent.breaks[0]["x"], 6), [round(each["slope"], 6) for each in bent.segments]
    (4.0, [1.0, 3.0])
    """
    breaks = _as_breaks(breaks)
    spec = FitSpec(methods.method_of(methods.METHODS[0], {}), level=confidence_level(level))
    one_of(per, "per", [*SECONDS_IN, None])
    chosen = {"weights": weights, "by": by, "across": across, "log": log}
    rows = gather(x, y, data, reading, **chosen, rows_for="segments", several_y=True, purpose="rows")
    require_line(rows, None, pinned=False)
    if rows.variables.y.dated:
        raise DataError(f"{quoted(rows.variables.y.name)} holds dates, which segments takes only as x.")

    known = _known_x(breaks, rows, reading.get("date_format")) if isinstance(breaks, list) else None
    table = _solved(rows, spec, known if known is not None else None if breaks == "auto" else int(breaks))
    table = replace(table, variables=spoken_per(per, rows.variables, rows.moments.x_range))
    if table.labels is None and (problem := table[0].problem):
        require_line(rows, problem, pinned=False)
    return Segments(table, rows, "given" if known is not None else str(breaks), rows.summary.skipped)


def _as_breaks(breaks: Any) -> Any:
    if is_many(breaks):
        if not 1 <= len(breaks) <= MOST_BREAKS:
            raise OptionError(f"Give from 1 to {MOST_BREAKS} known breaks, not {len(breaks)}.")
        return list(breaks)
    is_count = isinstance(breaks, numbers.Integral) and not isinstance(breaks, bool)
    if (is_count and 1 <= int(breaks) <= MOST_BREAKS) or (isinstance(breaks, str) and breaks == "auto"):
        return breaks
    raise OptionError(
        f"breaks is how many to find, from 1 to {MOST_BREAKS}, or auto, but it is {quoted(breaks)}. "
        "For a break at a known x, give --break X, or in Python a list: breaks=[X]."
    )


def _known_x(given: list[Any], rows: DataRows, date_format: str | None) -> Array:
    """In the line's own terms, and in order."""
    from fitline.data.tables import parse_dates, parse_durations

    axis, values = rows.variables.x, []
    for each in given:
        if isinstance(each, str) and axis.dated:
            each = parse_dates([each], date_format, near=float(rows.moments.x_range[1].max()))
        elif isinstance(each, str) and axis.unit:
            each = parse_durations([each])
        elif isinstance(each, str):
            raise OptionError(f"A break must be a number, as {quoted(axis.name)} is, not {quoted(each)}.")
        values += offsets(as_inputs(each, axis.unit, "a break")[0]).tolist()
    with np.errstate(all="ignore"):
        known = np.sort(axis.inward(values))
    if not np.isfinite(known).all():
        raise OptionError(
            f"Each break must be finite{', and above 0 for its logarithm' if axis.log else ''}."
        )
    if not np.diff(known).all():
        raise OptionError("The same break was given twice. Keep one.")
    return known


def _solved(rows: DataRows, spec: FitSpec, breaks: Array | int | None) -> LineTable:
    """A line that has too few rows is marked, and spoils no other."""
    moments, variables = rows.moments, rows.variables
    if len(moments) > _MOST_LINES:
        raise DataError(
            f"segments searches each group in turn, so it takes at most {_MOST_LINES:,}, but there are "
            f"{len(moments):,}. Choose fewer with --where."
        )
    year = variables.x.year(moments.x_range)
    lines: list[BrokenLine] = []
    problems: list[str | None] = []
    for trace in traces_of(rows, "segments"):
        try:
            line, problem = fit_segments(*trace[:3], trace.origin, breaks, spec.level, year), None
        except NoLineError as error:
            line, problem = BrokenLine(), str(error)
        lines.append(line)
        problems.append(problem)
    return LineTable(
        variables,
        spec,
        stacked([line.segments[-1] if line.segments else Estimate() for line in lines]),
        moments.x_range,
        moments.rows,
        moments.skipped,
        problem=column_of(problems),
        labels=rows.labels,
        broken=column_of(lines),
    )
