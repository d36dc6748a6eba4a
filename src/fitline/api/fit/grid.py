"""A line for each cell of an array. The method solves blocks of cells, as it would any table of lines."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from fitline.api.dataset import variables_for
from fitline.api.fit.lines import Lines
from fitline.api.fit.options import for_variables
from fitline.api.fit.per import spoken_per
from fitline.api.fit.solve import solve
from fitline.data.cells import CellArrays, CellRows, boxes
from fitline.data.grids import grid_of, place_in
from fitline.data.interrupts import stoppable
from fitline.data.threads import on_threads, thread_count
from fitline.exceptions import DataError
from fitline.methods.line_table import LineTable
from fitline.methods.method import Method
from fitline.methods.spec import FitSpec
from fitline.moments.source import Array
from fitline.moments.values import unit_of
from fitline.show.lines_report import Coordinate
from fitline.stats.estimate import WITHOUT_ERRORS, Estimate
from fitline.stats.variables import Variables

_CELLS_AT_ONCE = 6500  # among all threads
_CELL_BYTES = 3000  # that each takes while it is solved, at most
_SMALL_BLOCK_VALUES = 1 << 17  # fewer are not worth a thread
_FOR_PREDICTION = ("scatter_df", "shared", "spread", "spread_slope", "spread_bend", "spread_floor")
Figures = tuple[Array, dict[str, Any]]  # some cells' numbers, and their columns


def fit_grid(spec: FitSpec, x: Any, y: Any, keywords: Mapping[str, Any]) -> Lines:
    variables, weight = variables_for(keywords["weights"], keywords["sigma"], keywords["log"])
    if isinstance(keywords["sigma"], Real):
        weight = np.full((1,) * np.ndim(y), weight)
    grid = grid_of(x, y, weight, keywords["axis"])
    if not grid.arrays[1].size:
        raise DataError("y has no values: one of its axes has a length of 0.")
    named = zip(variables[:2], grid.names, grid.arrays, strict=False)
    x_axis, y_axis = (each._replace(name=name, unit=unit_of(values)) for each, name, values in named)
    variables = variables._replace(x=x_axis.stated_in(grid.units[0]), y=y_axis.stated_in(grid.units[1]))
    spec, shape = for_variables(spec, variables), tuple(grid.sizes.values())
    figures_of = partial(_figures, spec, variables, partial(place_in, grid.dims, grid.axis, shape))
    count = math.prod(shape)
    if count > _CELLS_AT_ONCE:
        _keep_freed_memory()
    if grid.is_lazy:
        with stoppable(partial(_in_turn, spec.method, figures_of)) as job:
            columns = _joined((part for chunk in grid.by_chunk(job) for part in chunk), count)
    else:
        threads = thread_count()
        blocks = _blocks(spec.method, grid.cells(), threads)
        with closing(on_threads(lambda cells, _: figures_of(cells), blocks, threads)) as parts:
            columns = _joined(parts, count)
    estimate = Estimate(**{name: columns[name] for name in Estimate._fields if name in columns})
    counts = (columns["x_min"], columns["x_max"]), columns["rows"], columns["skipped"]
    extras = {name: columns[name] for name in spec.method.extras if name in columns}
    variables = spoken_per(keywords["per"], variables, counts[0])
    table = LineTable(variables, spec, estimate, *counts, extras, columns["problem"])
    coordinates = {name: Coordinate(*each) for name, each in grid.coordinates.items()}
    return Lines(table, grid.sizes, coordinates)


def _keep_freed_memory() -> None:
    """Spare each block the page faults of fresh memory, which take a tenth of the time.

    glibc hands freed memory back to the system, beyond twice the largest array yet freed: see mallopt(3).
    """
    np.empty(_CELLS_AT_ONCE * _CELL_BYTES // 2, np.uint8)


def _blocks(method: Method, cells: CellArrays, threads: int) -> Iterator[CellArrays]:
    """Small ones where their rows may be held: by the method, or to sort them by x for the errors."""
    cells, most = cells.as_stored(), math.ceil(_SMALL_BLOCK_VALUES / len(cells.y))
    if cells.are_in_order and not method.needs_rows:
        most = max(most, math.ceil(cells.numbers.size / threads))
    return map(cells.box, boxes(cells.numbers.shape, min(most, _CELLS_AT_ONCE // threads)))


def _in_turn(method: Method, figures_of: Callable[[CellArrays], Figures], cells: CellArrays) -> list[Figures]:
    return list(map(figures_of, _blocks(method, cells, 1))) if cells.y.size else []


def _figures(
    spec: FitSpec, variables: Variables, place: Callable[[int, int], str], cells: CellArrays
) -> Figures:
    """The columns of these cells' table that a grid keeps."""
    table, _ = solve(CellRows(cells, variables, place), spec)
    unused = _FOR_PREDICTION + WITHOUT_ERRORS if spec.method.has_standard_errors else _FOR_PREDICTION
    columns = {name: values for name, values in table.estimate._asdict().items() if name not in unused}
    columns |= {
        name: values for name, values in table.extras.items() if name not in spec.method.lists_of_rows
    }
    columns |= {"x_min": table.x_range[0], "x_max": table.x_range[1], "rows": table.rows}
    return cells.numbers.reshape(-1), columns | {"skipped": table.skipped, "problem": table.problem}


def _joined(parts: Iterable[Figures], count: int) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for numbers, figures in parts:
        for name, values in figures.items():
            kind = np.asarray(values).dtype
            column = columns[name] if name in columns else np.zeros(count, kind)
            columns[name] = column.astype(np.promote_types(column.dtype, kind), copy=False)
            columns[name][numbers] = values
    return columns
