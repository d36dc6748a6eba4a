"""The table of residuals: a row for each row that was used."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.api.keys import frame_of, free_name, label_array, with_parts_apart
from fitline.data.places import line_of
from fitline.data.rows import DataRows
from fitline.methods.line_table import LineTable
from fitline.methods.task import Task
from fitline.moments.source import Array
from fitline.stats.records import entries_of, rows_of

if TYPE_CHECKING:
    import polars as pl


def residual_blocks(
    models: LineTable, rows: DataRows, task: Task, only: int | None
) -> Iterator["pl.DataFrame"]:
    """A block at a time, for all lines or only one."""
    x_axis, y_axis = models.variables.x, models.variables.y
    names, sharing = rows.summary, task.sharing
    labels = None if names.labels is None else label_array(names.labels)
    owners = sharing.owners if sharing else np.arange(len(models))
    estimates, moments = (models.parallel_lines or models).estimate, sharing.strata if sharing else task.best
    parameters = models.parameters
    for given, used in rows.read():
        if only is not None:
            own = np.flatnonzero(owners[used.lines] == only)
            given, used = given.take(own), rows_of(used, own)
        lines = used.lines
        line, best, origin = rows_of(estimates, lines), rows_of(moments, lines), rows_of(rows.origin, lines)
        with np.errstate(all="ignore"):
            x_from_mean = (used.x - (best.mean_x - origin.x)) - best.mean_x_low
            rise = line.slope * (used.x - (line.anchor_x - origin.x))
            residual = (used.y - (line.anchor_y - origin.y)) - rise
            sizes = np.sqrt(used.w) * np.abs(residual)
            share = (np.sqrt(used.w) / best.root_weight) ** 2
            leverage = share * ((0 if best.pinned else 1) + (x_from_mean / best.sd_x) ** 2)
            # Cook's distance belongs to least squares, and needs some scatter to be measured in.
            has_scatter = models.method.is_least_squares & (line.residual_sd > 0)
            e = sizes / np.where(has_scatter, line.residual_sd, math.nan)
            x_from_y = line.anchor_x + (rise + residual) / np.where(line.slope == 0, math.nan, line.slope)
            room = np.where(leverage < 1 - 1e-12, 1 - leverage, math.nan)  # at 1, the line is on the row
            has_leverage = np.isfinite(line.slope) & (not models.method.errs_in_x)
            columns: dict[str, Any] = {
                "line": line_of(used.line_numbers),
                "x": given.x,
                "y": given.y,
                "fitted": y_axis.outward(line.anchor_y + rise),
                "residual": residual,
                "leverage": np.where(has_leverage, leverage, math.nan),
                "cooks_distance": e**2 * leverage / (entries_of(parameters, owners[lines]) * room**2),
                "x_from_y": x_axis.outward(x_from_y),
            }
            if models.method.clip < math.inf:
                weights = models.method.row_weights(sizes, line.residual_sd)
                columns[f"{models.method.name}_weight"] = np.where(np.isnan(sizes), math.nan, weights)
        columns |= {} if labels is None else {"group": labels[lines]}
        files = rows.file_of(used.line_numbers)
        columns |= {} if files is None else {"file": files}
        columns |= {} if rows.paths else {"position": line_of(used.line_numbers) - 1}
        columns |= {"residual_unit": "ln(y)"} if y_axis.log else {}
        frame = frame_of(with_parts_apart(columns, names.variables.group_name))
        yield frame if rows.index is None else _with_index(frame, rows.index, columns["position"])


def _with_index(frame: "pl.DataFrame", index: Any, positions: Array) -> "pl.DataFrame":
    """A column for each level of a pandas index, named as `reset_index` would name it."""
    from fitline.data.tables.container.frames import levels_of

    for number, (name, level) in enumerate(zip(index.names, levels_of(index.take(positions)), strict=True)):
        unnamed = "index" if index.nlevels == 1 else f"level_{number}"
        free = free_name(unnamed if name is None else str(name), "index_", frame.columns)
        frame = frame.hstack([level.alias(free)])
    return frame
