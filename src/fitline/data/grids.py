"""What users give as a grid: NumPy, masked or Dask arrays, a pandas frame, or xarray's labelled arrays."""

import numbers
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fitline.data.arrays import as_asked, library_of, name_of, stated_unit_of
from fitline.data.cells import CellArrays
from fitline.data.pairing import axis_labels, in_order_of, is_indexed, is_xarray
from fitline.data.partitions import are_of_one_frame, is_dask_frame, is_shuffled, require_one_order
from fitline.exceptions import DataError, OptionError
from fitline.moments.values import as_column
from fitline.text import listed, quoted

T = TypeVar("T")


class GridData(NamedTuple):
    arrays: tuple[Any, Any, Any]  # x, y and the weights, as `CellArrays` has them; but they may be Dask's
    axis: int  # where the rows' axis stood
    dims: tuple[Any, ...]  # the name of every axis
    names: tuple[str, str] = ("x", "y")
    units: tuple[str | None, str | None] = (None, None)
    coordinates: Mapping[Any, tuple[Any, Any, Any]] = {}  # the dims, values and attributes of each

    @property
    def sizes(self) -> dict[Any, int]:
        others = [dim for at, dim in enumerate(self.dims) if at != self.axis]
        return dict(zip(others, self.arrays[1].shape[1:], strict=True))

    @property
    def is_lazy(self) -> bool:
        return any(library_of(values) == "dask" for values in self.arrays)

    def cells(self) -> CellArrays:
        shape = self.arrays[1].shape[1:]
        return CellArrays(*self.arrays, np.arange(np.prod(shape, dtype=int)).reshape(shape))

    def by_chunk(self, work: Callable[[CellArrays], T]) -> list[T]:
        """Work on each of Dask's chunks where it lies, once all the rows of a cell are in one."""
        import dask
        import dask.array as da

        y, cells = da.asarray(self.arrays[1]), self.cells()
        optimise = not is_shuffled(y)
        if y.numblocks[0] > 1:
            y = y.rechunk((-1, *["auto"] * (y.ndim - 1)))

        def chunks(values: Any, like: tuple[Any, ...]) -> Any:
            if values is None:
                return np.full(y.numblocks, None)
            sizes = tuple(each if length > 1 else -1 for each, length in zip(like, values.shape, strict=True))
            delayed = da.asanyarray(values).rechunk(sizes).to_delayed(optimize_graph=optimise)
            return np.broadcast_to(delayed, y.numblocks)

        parts = [chunks(values, y.chunks) for values in (cells.x, y, cells.weight, cells.numbers[None])]
        task = dask.delayed(lambda x, y, weight, numbers: work(CellArrays(x, y, weight, numbers[0, ...])))
        return list(dask.compute(*(task(*each) for each in zip(*(p.flat for p in parts), strict=True))))


def place_in(dims: tuple[Any, ...], axis: int, shape: tuple[int, ...], row: int, cell: int) -> str:
    index = [int(at) for at in np.unravel_index(cell, shape)]
    index.insert(axis, row)
    return f"At index {index}" + ("" if dims[0] == "dim_0" else f" of ({', '.join(map(str, dims))})")


def is_labelled(value: Any) -> bool:
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(value, (xarray.DataArray, xarray.Dataset))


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


def is_grid(y: Any) -> bool:
    """Whether an array has more than one column."""
    return len(shape := shape_of(y)) > 1 and sum(length > 1 for length in shape) > 1


def shape_of(values: Any) -> tuple[int, ...]:
    """The shape of an array; or of nested lists, going by their first items."""
    if isinstance(values, list | tuple):
        return (len(values), *shape_of(values[0])) if values else (0,)
    return (len(values),) if isinstance(values, range) else tuple(getattr(values, "shape", ()))


def grid_of(x: Any, y: Any, weight: Any, axis: Any) -> GridData:
    if x is None or y is None:
        raise DataError("With axis, give both x and the array y.")
    given = [values for values in (x, y, weight) if values is not None]
    if (frames := list(filter(is_dask_frame, given))) and (
        any(map(axis_labels, given)) or not are_of_one_frame(frames)
    ):
        raise DataError(
            "In a grid, a Dask frame's columns cannot be paired by label with those of another frame or "
            "array. Take them all from one frame, or compute them first."
        )
    if is_labelled(y):
        return _of_xarray(x, y, weight, axis)
    grid = _of_arrays(x, y, weight, axis)
    if is_indexed(y) and y.ndim == 2:
        dim = grid.dims[1 - grid.axis]
        return grid._replace(coordinates={dim: ((dim,), y.axes[1 - grid.axis].to_numpy(), {})})
    return grid


def _of_arrays(x: Any, y: Any, weight: Any, axis: Any) -> GridData:
    leaders = {at: ("y", labels) for at, labels in enumerate(axis_labels(y)) if labels is not None}
    y = _array(y, "y")
    if isinstance(axis, bool) or not isinstance(axis, numbers.Integral) or not -y.ndim <= int(axis) < y.ndim:
        raise OptionError(
            f"axis must be a whole number from {-y.ndim} to {y.ndim - 1}, since y has the shape {y.shape}, "
            f"but it is {quoted(axis)}."
        )
    axis = int(axis) % y.ndim
    order = axis, *(other for other in range(y.ndim) if other != axis)

    def paired(given: Any, role: str) -> Any:
        """The arrays matched by label along each axis, in the order of y's labels, or else of x's."""
        for own_axis, own in enumerate(axis_labels(given)):
            if own is None or given.ndim not in (1, y.ndim):
                continue
            at = axis if given.ndim == 1 else own_axis
            if not len(own) == 1 < y.shape[at]:  # one value serves for the whole axis
                leader, labels = leaders.setdefault(at, (role, own))
                given = in_order_of(labels, given, own_axis, (leader, role))
        return given

    def beside_y(given: Any, role: str) -> Any:
        values = _array(paired(given, role), role)
        require_one_order([y, values])
        if values.shape == (y.shape[axis],):
            return values.reshape(len(values), *[1] * (y.ndim - 1))
        if values.ndim != y.ndim or any(a not in (1, b) for a, b in zip(values.shape, y.shape, strict=True)):
            raise DataError(
                f"Expected {role} as one column of {y.shape[axis]:,} values, for axis {axis} of y, or in y's "
                f"shape {y.shape}, but found the shape {values.shape}."
            )
        return values.transpose(order)

    x = beside_y(x, "x")
    weight = None if weight is None else beside_y(weight, "the weights")
    if weight is not None and weight.dtype.kind == "M":
        raise DataError("Expected numbers as the weights, but found dates.")
    return GridData((x, y.transpose(order), weight), axis, tuple(f"dim_{at}" for at in range(y.ndim)))


def _array(given: Any, role: str) -> Any:
    if isinstance(given, str):
        raise DataError(
            f"{quoted(given)} names a coordinate only if y is an xarray DataArray. Give its values."
        )
    if is_xarray(given) and given.chunks:
        given = given.data
    if library_of(given) == "dask":
        lazy = given.to_dask_array(lengths=True) if hasattr(given, "to_dask_array") else given
        lazy = lazy.compute_chunk_sizes() if np.isnan(lazy.shape).any() else lazy
        if lazy.dtype.kind in "fiub":
            return lazy
        return lazy.map_blocks(_array, role, dtype=_array(np.empty(0, lazy.dtype), role).dtype)
    values = as_asked(given, role)
    if not np.ma.isMaskedArray(values):
        values = np.asarray(values) if hasattr(values, "__array__") else np.array(values, object)
    if values.dtype.kind in "fiub":
        return values
    if values.dtype == object and values.size and type(values.flat[0]).__module__.startswith("cftime"):
        raise DataError(
            f"{role} holds cftime dates, whose days and years need not be the real calendar's. "
            "For a slope per year of their own calendar, give data.time.dt.decimal_year as x."
        )
    return as_column(values.reshape(-1), role).reshape(values.shape)


def _of_xarray(x: Any, y: Any, weight: Any, axis: Any) -> GridData:
    """The grid of xarray's arrays, matched by the names of their dimensions and by their coordinates."""
    import xarray as xr

    if not isinstance(y, xr.DataArray):
        raise DataError(
            f"y must be one variable of the Dataset: {listed([*map(quoted, y)] or ['it has none'])}."
        )
    for name in (x, weight):
        if isinstance(name, str) and name not in (known := dict.fromkeys([*y.dims, *y.coords])):
            raise DataError(f"y has no coordinate {quoted(name)}. It has {listed(map(quoted, known))}.")
    x, weight = (y[given] if isinstance(given, str) else given for given in (x, weight))
    if axis is None and is_labelled(x) and x.ndim == 1:
        axis = x.dims[0]
    if not isinstance(axis, numbers.Integral):
        if axis not in y.dims:
            raise OptionError(
                f"Name the dimension to fit along as axis: y has {listed(map(quoted, y.dims))}."
            )
        axis = y.dims.index(axis)

    def on_axes_of_y(given: Any, role: str) -> Any:
        if not is_labelled(given):
            return given
        if not is_xarray(given) or not set(given.dims) <= set(y.dims):
            raise DataError(
                f"Expected {role} as one variable on the dimensions of y: {listed(map(quoted, y.dims))}."
            )
        if given.ndim == 1 and y.get_axis_num(given.dims[0]) in (axis, axis + y.ndim):
            return given
        return given.expand_dims([dim for dim in y.dims if dim not in given.dims]).transpose(*y.dims)

    grid = _of_arrays(on_axes_of_y(x, "x"), y, on_axes_of_y(weight, "the weights"), axis)
    along = y.dims[grid.axis]
    if is_labelled(x) and along not in x.dims:
        raise OptionError(f"x does not run along {quoted(along)}, so no slope can be learned along it.")
    return grid._replace(
        dims=y.dims,
        names=(name_of(x, "x"), name_of(y, "y")),
        units=(stated_unit_of(x), stated_unit_of(y)),
        coordinates={k: (c.dims, c.to_numpy(), c.attrs) for k, c in y.coords.items() if along not in c.dims},
    )
