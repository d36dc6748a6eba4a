"""Lines whose rows are in cells: one slope, and an intercept for each cell."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fitline.data.crossing import crossed_name
from fitline.data.summary import Summary
from fitline.exceptions import OptionError
from fitline.methods.method import Method, Task
from fitline.methods.model import Models
from fitline.moments.source import Array, Label, parts_of
from fitline.stats.estimate import Estimate
from fitline.stats.records import either, rows_of
from fitline.stats.rows import Points
from fitline.stats.seasons import cannot_tell_months
from fitline.stats.shared_slope import Sharing
from fitline.text import printable


def refuse_with_shared_slope(within: object, season: bool, others: dict[str, object]) -> None:
    if not isinstance(season, bool | np.bool_):
        raise OptionError(
            "season is True or False, and means the month. For other seasons, give their labels as within."
        )
    if within is not None and season:
        raise OptionError(
            "--within and --season each say which rows have an intercept of their own. Keep one."
        )
    if within is None and not season:
        return
    option = "--season" if season else "--within"
    if others["through"] is not None:
        raise OptionError(
            f"{option} gives parallel lines, which cannot all pass through one point. Keep one option."
        )
    if others["window"] is not None:
        raise OptionError(
            f"A window has one intercept, so it cannot honour {option}. "
            f"--by gives each group its own windows."
        )


def require_seasons(summary: Summary, sharing: Sharing) -> None:
    if (sharing.count == 1).all():
        raise OptionError(
            "Every x lies in the same month of its year, so there are no seasons. Leave out --season."
        )
    if not summary.variables.x.dated and summary.points and cannot_tell_months(summary.points.x):
        raise OptionError(
            "These decimal years do not tell the month: they are rounded "
            "to a tenth, or count months after the point. "
            "Use dates as x, or give a column of months to --within."
        )


def lines_of_cells(labels: Sequence[Label]) -> tuple[Array, list[Label] | None]:
    """A cell's label ends in its value of `within`; what comes before names its line."""
    heads = [parts_of(label)[:-1] for label in labels]
    owners = np.cumsum([0, *(one != other for one, other in pairwise(heads))])
    return owners, [head if len(head) > 1 else head[0] for head in dict.fromkeys(heads)] if heads[0] else None


def shared_models(
    method: Method,
    task: Task,
    sharing: Sharing,
    skipped: Array,
    labels: Sequence[Label] | None,
    cell_labels: Sequence[Label],
) -> Models:
    method.require_room(sharing.rows)
    (estimate, extras, problem), parts = method.solve_shared(task, sharing)
    *by, within = parts_of(task.variables.group_name)
    variables = task.variables._replace(group_name=crossed_name(by), within=within)
    if (lineless := np.isnan(sharing.slope)).any():
        why = f"x never varies within one {printable(within)}, so there is no slope to share."
        problem = np.where(lineless, np.array(why, object), problem)
        estimate, parts = (
            either(lineless, Estimate(), estimate),
            either(lineless[sharing.owners], Estimate(), parts),
        )
    x_range = sharing.range_of(task.x_range)
    own_range = (x_range[0][sharing.owners], x_range[1][sharing.owners]) if variables.season else task.x_range
    cells = Models(
        variables, task.settings, method, parts, own_range, task.best.rows, skipped, labels=cell_labels
    )
    counts = x_range, sharing.rows, sharing.total(skipped)
    lines = Models(variables, task.settings, method, estimate, *counts, extras, problem, labels)
    ends = np.append(sharing.starts[1:], len(cells))
    return replace(lines, cells=cells, cell_range=(sharing.starts, ends))


def owners_of(models: Models) -> Array:
    """The line of each cell."""
    return np.repeat(np.arange(len(models)), np.subtract(*models.cell_range[::-1]))


def adjusted(models: Models, points: Points) -> Points:
    """Each row, moved by the gap between its cell's line and the mean line."""
    assert models.cells is not None and points.line is not None
    lines, y = owners_of(models)[points.line], models.variables.y
    own, mean = rows_of(models.cells.estimate, points.line), rows_of(models.estimate, lines)
    lifts = (own.anchor_y - mean.anchor_y) - mean.slope * (own.anchor_x - mean.anchor_x)
    return points._replace(y=y.as_numbers(y.inward(points.y) - np.nan_to_num(lifts)), line=lines)


def as_adjusted(models: Models) -> Models:
    """Named for a figure of adjusted rows."""
    variables = models.variables
    if variables.within is None:
        return models
    y = variables.y._replace(name=f"{variables.y.name} adjusted for {variables.within}")
    return replace(models, variables=variables._replace(y=y))
