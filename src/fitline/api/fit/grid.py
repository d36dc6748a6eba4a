"""A line for each cell of an array. The method solves blocks of cells, as it would any table of lines."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from fitline.api.dataset import Log, variables_for
from fitline.api.fit.lines import Lines
from fitline.api.fit.per import spoken_per
from fitline.api.fit.solving import Recipe, models_of, settings_for
from fitline.api.options import straightened
from fitline.data.cells import CellArrays, CellRows, boxes
from fitline.data.grids import GridData, grid_of, is_grid, is_labelled, place_in, shape_of
from fitline.data.interrupts import stoppable, stoppable_lines
from fitline.data.threads import on_threads, thread_count
from fitline.exceptions import DataError, OptionError
from fitline.methods.method import Method, Settings, Task
from fitline.methods.model import Models
from fitline.moments.source import Array
from fitline.moments.values import unit_of
from fitline.show.lines_report import Coordinate
from fitline.stats.estimate import WITHOUT_ERRORS, Estimate
from fitline.stats.rows import Passes
from fitline.stats.variables import Variables

_CELLS_AT_ONCE = 6000  # among all threads; each takes about 1 kB while it is solved
_SMALL_BLOCK_VALUES = 1 << 17  # fewer are not worth a thread
_FOR_PREDICTION = ("scatter_df", "shared", "spread", "spread_slope", "spread_bend", "spread_floor")
Figures = tuple[Array, dict[str, Any]]  # some cells' numbers, and their columns


class GridLines(Lines):
    """A line for each cell."""

    def __init__(self, models: Models, grid: GridData) -> None:
        coordinates = {name: Coordinate(*each) for name, each in grid.coordinates.items()}
        super().__init__(
            models.variables, models.settings, models.method, grid.sizes, coordinates, grid.units
        )
        self._solved = models

    @property
    def _models(self) -> Models:
        return self._solved


class _StoppableRows(CellRows):
    def each(self, lines: Array) -> Iterator[tuple[int, Passes]]:
        return stoppable_lines(super().each(lines))


def asks_for_grid(x: Any, y: Any, axis: Any) -> bool:
    if axis is not None:
        return True
    if is_labelled(y) and (
        isinstance(x, str) or (is_labelled(x) and sum(n > 1 for n in y.sizes.values()) > 1)
    ):
        return True
    if is_grid(y):
        along = [at for at, length in enumerate(shape_of(y)) if (length,) == shape_of(x)]
        raise DataError(
            f"y must be one column, but its shape is {shape_of(y)}. For a line in each cell, "
            f"say which axis x runs along, as in axis={along[0] if along else 0}."
        )
    return False


def fit_grid(
    recipe: Recipe,
    x: Any,
    y: Any,
    axis: Any,
    *,
    weights: Any,
    sigma: Any,
    log: Log | None,
    per: str | None,
    others: Mapping[str, Any],
) -> Lines:
    """`others` are the options that have no meaning here."""
    if given := [name for name, value in others.items() if value is not None]:
        raise OptionError(
            f"{given[0]} applies to the rows of a table, but a grid "
            f"is an array whose cells each get one line. "
            f"Leave out {given[0]}, or fit a table without axis."
        )
    variables, weight = variables_for(weights, sigma, log)
    grid = grid_of(x, y, weight, axis)
    if not grid.arrays[1].size:
        raise DataError("y has no values: one of its axes has a length of 0.")
    named = zip(variables[:2], grid.names, grid.arrays, strict=False)
    x_axis, y_axis = (each._replace(name=name, unit=unit_of(values)) for each, name, values in named)
    variables = variables._replace(x=x_axis, y=y_axis)
    settings, shape = settings_for(recipe, variables), tuple(grid.sizes.values())
    solve = partial(
        _solve, recipe.method, variables, settings, partial(place_in, grid.dims, grid.axis, shape)
    )
    count = math.prod(shape)
    if grid.is_lazy:
        with stoppable(partial(_in_turn, recipe.method, solve)) as job:
            columns = _joined((part for chunk in grid.by_chunk(job) for part in chunk), count)
    else:
        threads = thread_count()
        blocks = _blocks(recipe.method, grid.cells(), threads)
        with closing(on_threads(lambda cells, _: solve(cells), blocks, threads)) as parts:
            columns = _joined(parts, count)
    estimate = Estimate(**{name: columns[name] for name in Estimate._fields if name in columns})
    counts = (columns["x_min"], columns["x_max"]), columns["rows"], columns["skipped"]
    extras = {name: columns[name] for name in recipe.method.extras if name in columns}
    variables = spoken_per(per, variables, counts[0])
    models = Models(variables, settings, recipe.method, estimate, *counts, extras, columns["problem"])
    return GridLines(models, grid)


def _blocks(method: Method, cells: CellArrays, threads: int) -> Iterator[CellArrays]:
    """Small ones where their rows may be held: by the method, or to sort them by x for the errors."""
    cells, most = cells.as_stored(), math.ceil(_SMALL_BLOCK_VALUES / len(cells.y))
    if cells.are_in_order and not method.needs_rows:
        most = max(most, math.ceil(cells.numbers.size / threads))
    return map(cells.box, boxes(cells.numbers.shape, min(most, _CELLS_AT_ONCE // threads)))


def _in_turn(method: Method, solve: Callable[[CellArrays], Figures], cells: CellArrays) -> list[Figures]:
    return list(map(solve, _blocks(method, cells, 1))) if cells.y.size else []


def _solve(
    method: Method,
    variables: Variables,
    settings: Settings,
    place: Callable[[int, int], str],
    cells: CellArrays,
) -> Figures:
    rows = _StoppableRows(cells, variables, place)
    table = rows.moments
    best = table.solve(straightened(settings.through, variables))
    task = Task(variables, settings, best, table.x_range, rows, predicts=False)
    models = models_of(method, task, table.skipped)
    unused = _FOR_PREDICTION + WITHOUT_ERRORS * method.has_standard_errors
    columns = {name: v for name, v in models.estimate._asdict().items() if name not in unused}
    columns |= {name: v for name, v in models.extras.items() if not isinstance(method.extras[name], list)}
    columns |= {"x_min": table.x_range[0], "x_max": table.x_range[1], "rows": models.rows}
    return cells.numbers.reshape(-1), columns | {"skipped": models.skipped, "problem": models.problem}


def _joined(parts: Iterable[Figures], count: int) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for numbers, figures in parts:
        for name, values in figures.items():
            kind = np.asarray(values).dtype
            column = columns[name] if name in columns else np.zeros(count, kind)
            columns[name] = column.astype(np.promote_types(column.dtype, kind), copy=False)
            columns[name][numbers] = values
    return columns
