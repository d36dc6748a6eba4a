"""One broken line's segments and breaks as columns, with x in the data's own units."""

import math

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array
from fitline.stats.estimate import Estimate
from fitline.stats.records import rows_of, stacked
from fitline.stats.variables import Axis


def segment_columns(line: LineTable, *, whole: bool = False) -> dict[str, Array]:
    """`whole` adds what the line's other keys hold. A line with no segments then gets one empty row."""
    broken, x = line.broken, line.variables.x
    count = len(broken.segments) or int(whole)
    each = rows_of(stacked(broken.segments or [Estimate()]), slice(count))
    knots = _outward(x, line.knots if broken.segments else np.full(count + 1, math.nan))
    columns = {
        "from": knots[:-1],
        "to": knots[1:],
        "rows": np.array(broken.rows or [line.rows] * count, int),
        "intercept": each.intercept,
        "slope": each.slope,
        "slope_se": each.slope_se,
        "slope_ci": each.interval(each.slope, each.slope_se, line.spec.level),
    }
    if whole:
        columns["to_ci"] = _outward(x, np.array([*broken.break_intervals, [math.nan] * 2]))
        columns["change_p"] = np.full(count, broken.change_p)
        columns["checks"] = np.full(
            count, None if line.problem else " ".join(broken.doubts) or "none", object
        )
        if line.variables.group_name:
            columns["problem"] = np.full(count, line.problem, object)
    return {name: np.asarray(values) for name, values in columns.items()}


def break_columns(line: LineTable) -> dict[str, Array]:
    x, intervals = line.variables.x, np.reshape(line.broken.break_intervals, (-1, 2))
    return {"x": _outward(x, np.array(line.broken.breaks)), "x_ci": _outward(x, intervals)}


def _outward(axis: Axis, values: Array) -> Array:
    """An x of 10 comes back from its logarithm as 10, and not as 10.000000000000002."""
    shown = axis.outward(values)
    return np.reshape([float(f"{each:.14g}") for each in shown.flat], shown.shape) if axis.log else shown
