"""A column of group labels."""

import numpy as np
import polars as pl

from fitline.core.source import Label
from fitline.data.request import Reading
from fitline.data.tables.cells import Values, check_decoded, named_missing, tidy, wrong_kind
from fitline.data.tables.table import Batch, Table


class Labels:
    """Gives each label a position, in order of appearance; a missing label has -1."""

    plain = False

    def __init__(self, table: Table, column: int, reading: Reading) -> None:
        self.table, self.column = table, column
        self.labels: list[Label] = []
        self._missing = {"", *map(tidy, named_missing(reading))}
        self._position_of_label: dict[Label, int] = {}
        self._cells = pl.Series()
        self._positions = pl.Series(dtype=pl.Int64)

    def read(self, batch: Batch) -> Values:
        cells = self._comparable(batch[self.column])
        positions = self._look_up(cells)
        if positions.null_count() > cells.null_count():
            check_decoded(self.table, batch, self.column)
            new = cells.filter(positions.is_null()).drop_nulls().unique(maintain_order=True)
            self._cells = pl.concat([self._cells.cast(new.dtype).rename(new.name), new])
            self._positions.append(pl.Series([self._position(cell) for cell in new], dtype=pl.Int64))
            positions = self._look_up(cells)
        return Values(np.asarray(positions.fill_null(-1).to_numpy()))

    def _look_up(self, cells: pl.Series) -> pl.Series:
        if self._cells.is_empty():
            return pl.repeat(None, len(cells), dtype=pl.Int64, eager=True)
        return cells.replace_strict(self._cells, self._positions, default=None, return_dtype=pl.Int64)

    def _comparable(self, cells: pl.Series) -> pl.Series:
        if cells.dtype.is_float():
            return cells.fill_nan(None)
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise wrong_kind(self.table, self.column, cells.dtype, "text or numbers")
        return cells if cells.dtype.is_integer() or cells.dtype == pl.Boolean else cells.cast(pl.String)

    def _position(self, cell: Label) -> int:
        label = tidy(cell) if isinstance(cell, str) else cell
        if str(label) in self._missing:
            return -1
        if label not in self._position_of_label:
            self._position_of_label[label] = len(self.labels)
            self.labels.append(label)
        return self._position_of_label[label]
