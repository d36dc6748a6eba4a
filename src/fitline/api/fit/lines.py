"""The result of many lines that are laid out as an array: the cells of a grid, or windows."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.export import Reportable
from fitline.api.keys import frame_of, plain, unit_columns
from fitline.api.result import Lettering, look
from fitline.api.schema import KEYS, FitKeys, column, is_list, key_names
from fitline.exceptions import OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array
from fitline.show.document import Document
from fitline.show.export.contents import Account, lines_answer
from fitline.show.export.methods import fit_method
from fitline.show.lines_report import Coordinate, Slopes, lines_report
from fitline.show.units import slope_unit
from fitline.stats.covariance.words import Estimator, estimators_named
from fitline.text import Audience, counted

if TYPE_CHECKING:
    import polars as pl
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Lines(Reportable, FitKeys[Array, Array, Array, Array]):
    """Many lines. Each key of a fit is an array, with NaN where there is no line.

    An interval adds a last axis of two.

    Examples
    --------
    >>> fitline.fit([1, 2, 3], [[2, 5], [4, 4], [6, 3]], axis=0).slope
    array([ 2., -1.])
    """

    _noun = "cell"  # what each line is fitted to

    def __init__(
        self,
        table: LineTable,
        sizes: Mapping[Any, int],
        coordinates: Mapping[Any, Coordinate] | None = None,
    ) -> None:
        """`sizes` has the name and length of each axis, in whose C order the table is."""
        self._table, self._variables, self._spec = table, table.variables, table.spec
        self._coordinates = dict(coordinates or {})
        self._known: dict[str, Array] = {}
        self.dims, self.shape = tuple(sizes), tuple(sizes.values())

    def _work_out(self, key: str) -> Array:
        """A key of every line, in C order. It is asked for once, on first use."""
        return array_column(self._table, key)

    def _key(self, key: str) -> Array:
        if key not in KEYS and key not in self._extras:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {key!r}")
        if key not in self._known:
            values = self._work_out(key)
            self._known[key] = values.reshape(self.shape + values.shape[1:])
        return self._known[key]

    @property
    def _extras(self) -> list[str]:
        """Lists of rows would take as much memory as the data."""
        method = self._spec.method
        return [key for key in method.extras if key not in method.lists_of_rows]

    @property
    def _keys(self) -> list[str]:
        keys = key_names(self._variables, self._spec)
        keys.insert(keys.index("slope_p") + 1, keys.pop(keys.index("intercept_p")))  # the two p side by side
        return [*keys, *self._extras]

    @property
    def _columns(self) -> list[str]:
        """Those that a frame can hold."""
        return [key for key in self._keys if not is_list(self._spec, key)]

    def _flat(self, key: str) -> Array:
        values = self._key(key)
        return values.reshape((math.prod(self.shape), *values.shape[len(self.shape) :]))

    def to_dict(self) -> dict[str, Any]:
        """Each key as nested lists, with None for what is undefined."""
        cells = {key: plain(self._flat(key)) for key in self._keys}
        nested = {key: np.fromiter(each, object).reshape(self.shape).tolist() for key, each in cells.items()}
        return {"shape": list(self.shape)} | nested | self._settings()

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame with a row for each line, which begins with its coordinates or its position."""
        positions = dict(zip(self.dims, np.indices(self.shape, sparse=True), strict=True))
        places = positions | {
            name: np.asarray(each.values)[tuple(positions[dim] for dim in each.dims)]
            for name, each in self._coordinates.items()
            if each.dims
        }
        figures = {key: self._flat(key) for key in self._columns}
        return frame_of(
            {
                f"{name}_coordinate" if name in figures else str(name): np.broadcast_to(v, self.shape).ravel()
                for name, v in places.items()
            }
            | figures
            | unit_columns(self._variables)
        )

    def to_xarray(self) -> "xr.Dataset":
        """A variable for each key, with the coordinates and the units. An interval lies along `end`."""
        try:
            import xarray as xr
        except ImportError:
            raise OptionError('to_xarray needs xarray: pip install "fitline[xarray]".') from None

        figures = {key: self._key(key) for key in self._columns}
        per = slope_unit(self._variables)
        variables = {
            key: (
                (*self.dims, "end")[: values.ndim],
                values,
                {"units": per} if per and "slope" in key and key != "slope_p" else {},
            )
            for key, values in figures.items()
        }
        coordinates = {
            f"{name}_coordinate" if name in figures else name: tuple(each)
            for name, each in self._coordinates.items()
        }
        attributes = self._attributes("x_name y_name level")
        return xr.Dataset(variables, coordinates | {"end": ["low", "high"]}, attributes)

    def _document(self, audience: Audience) -> Document:
        slopes = self._slopes(self.slope, self.slope_ci)
        return lines_report(slopes, self._spec.method.title, self._noun, self.rows, self._estimators())

    def _account(self, labels: Mapping[str, Any]) -> Account:
        how = fit_method(self._variables, self._spec, self._estimators(), f"in each {self._noun}")
        counts = int(self.rows.sum()), int(self.skipped.sum())
        lines = int(np.sum(~np.isnan(self.slope)))
        answer = lines_answer(self._slopes(self.slope, self.slope_ci), self._noun, lines)
        return Account(answer, how, self._variables, *counts, noun="value")

    def _estimators(self) -> list[Estimator]:
        return estimators_named(self.errors, self.df, self.rho)

    @property
    def _drawable(self) -> bool:
        return 0 not in self.shape and sum(length > 1 for length in self.shape) <= 2

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Lettering]
    ) -> "Figure":
        """A map of the slopes; or, along one axis, each slope with its interval."""
        from fitline.show.figures.grid import grid_figure

        return grid_figure(self._slopes(self.slope, self.slope_ci), look(labels), panel, ax)

    def _slopes(self, slope: Array, interval: Array) -> Slopes:
        least, most = self._table.x_range
        x_range = float(np.min(least, initial=math.inf)), float(np.max(most, initial=-math.inf))
        about = self._variables, x_range, self.level, self.dims, self._coordinates
        return Slopes(slope, interval, *about)

    def _headline(self) -> str:
        return f"{counted(math.prod(self.shape), self._noun)}, of shape {self.shape}"


def array_column(table: LineTable, key: str) -> Array:
    """One key, with an entry for each line. Where there is none, no errors are named."""
    values = column(table, key)
    return np.where(np.isnan(table.estimate.slope), np.array(None), values) if key == "errors" else values
