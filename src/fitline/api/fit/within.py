"""A shared slope's seasons, and its rows as a figure draws them."""

from dataclasses import replace

import numpy as np

from fitline.data.summary import Summary
from fitline.exceptions import OptionError
from fitline.methods.line_table import LineTable
from fitline.stats.records import rows_of
from fitline.stats.rows import Points
from fitline.stats.seasons import cannot_tell_months


def require_seasons(summary: Summary, table: LineTable) -> None:
    if np.all(table.parameters == 2):
        raise OptionError(
            "Every x lies in the same month of its year, so there are no seasons. Leave out --season."
        )
    if not summary.variables.x.dated and summary.points and cannot_tell_months(summary.points.x):
        raise OptionError(
            "These decimal years do not tell the month: they are rounded "
            "to a tenth, or count months after the point. "
            "Use dates as x, or give a column of months to --within."
        )


def adjusted(models: LineTable, points: Points) -> Points:
    """Each row, moved by the gap between its stratum's line and the mean line."""
    assert models.parallel_lines is not None and points.line is not None
    lines, y = models.parallel_lines.parent[points.line], models.variables.y
    own, mean = rows_of(models.parallel_lines.estimate, points.line), rows_of(models.estimate, lines)
    lifts = (own.anchor_y - mean.anchor_y) - mean.slope * (own.anchor_x - mean.anchor_x)
    return points._replace(y=y.as_numbers(y.inward(points.y) - np.nan_to_num(lifts)), line=lines)


def as_adjusted(models: LineTable) -> LineTable:
    """Named for a figure of adjusted rows."""
    variables = models.variables
    if variables.within is None:
        return models
    y = variables.y._replace(name=f"{variables.y.name} adjusted for {variables.within}")
    return replace(models, variables=variables._replace(y=y))
