"""The one solve: from rows and a spec to their table of lines. Groups, grids and windows all use it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fitline.api.options import straightened
from fitline.data.crossing import crossed_name
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.methods.task import TableRows, Task
from fitline.moments.best_lines import why_no_line
from fitline.moments.source import Array, Label, parts_of
from fitline.stats.estimate import Estimate
from fitline.stats.records import column_of, either
from fitline.stats.shared_slope import Sharing
from fitline.text import printable, quoted


def solve(rows: TableRows, spec: FitSpec) -> tuple[LineTable, Task]:
    """A line that its rows do not single out is marked, and spoils no other.

    The task keeps what was summed, for the checks and the residuals.
    """
    best = rows.moments.solve(straightened(spec.through, rows.variables))
    task = Task(rows, best, spec.errors, spec.level, spec.predicts)
    if spec.shares_slope and rows.labels:
        owners, labels = _lines_of_strata(rows.labels)
        task = replace(task, sharing=Sharing(best, owners))
        table = with_shared_slopes(task, spec, labels)
    else:
        table = _each_alone(task, spec)
    if task.clusters:
        table = _with_enough_clusters(table, task)
    if spec.calibration:
        from fitline.api.fit.calibration import calibrated

        table = calibrated(table, task)
    return table, task


def _each_alone(task: Task, spec: FitSpec) -> LineTable:
    best, skipped = task.best, task.rows.moments.skipped
    spec.method.require_room(best.rows)
    estimate, extras, problem = spec.method.solve(task)
    counts = task.x_range, best.rows, skipped
    table = LineTable(task.variables, spec, estimate, *counts, extras, problem, task.rows.labels)
    if not (lineless := np.isnan(best.slope)).any():
        return table
    why = column_of([why_no_line(rows, False, pinned=best.pinned) for rows in range(best.parameters + 1)])
    return _marked(table, lineless, why[np.minimum(best.rows, best.parameters)])


def with_shared_slopes(task: Task, spec: FitSpec, labels: Sequence[Label] | None) -> LineTable:
    """A line for each of these labels, and a parallel one for each of its strata."""
    sharing, skipped = task.sharing, task.rows.moments.skipped
    assert sharing is not None
    spec.method.require_room(sharing.rows)
    (estimate, extras, problem), of_strata = spec.method.solve_shared(task, sharing)
    *by, within = parts_of(task.variables.group_name)
    variables = task.variables._replace(group_name=crossed_name(by), within=within)
    lineless, parent = np.isnan(sharing.slope), sharing.owners

    least, most = sharing.range_of(task.x_range)
    parallel_lines = LineTable(
        variables,
        spec,
        either(lineless[parent], Estimate(), of_strata),
        (least[parent], most[parent]) if variables.season else task.x_range,
        task.best.rows,
        skipped,
        labels=[parts_of(label)[-1] for label in task.rows.labels or ()],
        parent=parent,
    )
    counts = (least, most), sharing.rows, sharing.total(skipped)
    table = LineTable(variables, spec, estimate, *counts, extras, problem, labels, parallel_lines)
    why = f"x never varies within one {printable(within)}, so there is no slope to share."
    return _marked(table, lineless, np.array(why, object))


def _lines_of_strata(labels: Sequence[Label]) -> tuple[Array, list[Label] | None]:
    """Each stratum's line, and the lines' labels. A stratum's label is its line's, and one part more."""
    heads = [parts_of(label)[:-1] for label in labels]
    owners = np.cumsum([0, *(one != other for one, other in pairwise(heads))])
    if not heads[0]:
        return owners, None
    return owners, [head if len(head) > 1 else head[0] for head in dict.fromkeys(heads)]


def _with_enough_clusters(table: LineTable, task: Task) -> LineTable:
    found, name = task.clustered.lines, quoted(table.variables.cluster)
    one = f"Clustered errors need at least 2 clusters, but {name} has one value here. Leave out --cluster."
    alone = (
        f"The slope rests on one value of {name} alone, so no other cluster can show its error. "
        "Measure more clusters."
    )
    why = np.where(found.cluster_count < 2, one, alone).astype(object)
    return _marked(table, np.isfinite(table.estimate.slope) & np.isnan(found.df), why)


def _marked(table: LineTable, lineless: Array, why: Array) -> LineTable:
    if not lineless.any():
        return table
    estimate = either(lineless, Estimate(), table.estimate)
    return replace(table, estimate=estimate, problem=np.where(lineless, why, table.problem))
