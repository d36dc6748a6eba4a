"""A column of group labels."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitline.data.labels import as_label, tidy, values_of
from fitline.data.request import Reading
from fitline.data.tables.columns.cells import Reader, Values, is_text, named_missing, wrong_kind
from fitline.data.tables.columns.evidence import Style
from fitline.data.tables.table import Batch, Table
from fitline.moments.source import Array, Label


class Labels(Reader):
    """Gives each label a position, in order of appearance; a missing label has -1."""

    def __init__(self, table: Table, column: int, reading: Reading, style: Style) -> None:
        super().__init__(table, column, reading, style)
        self._found: list[Label] = []
        self.labels: Sequence[Label] = self._found
        self._missing = {"", *map(tidy, named_missing(reading))}
        self._position_of_label: dict[Label, int] = {}
        self._cells = pl.Series()
        self._positions = pl.Series(dtype=pl.Int64)

    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        cells = self._comparable(batch[self.column])
        cells = cells.cast(pl.String) if is_text(cells) else cells
        positions = self._look_up(cells)
        if positions.null_count() > cells.null_count():
            new = cells.filter(positions.is_null()).drop_nulls().unique(maintain_order=True)
            self._cells = pl.concat([self._cells.cast(new.dtype).rename(new.name), new])
            self._positions.append(
                pl.Series([self._position(cell) for cell in values_of(new)], dtype=pl.Int64)
            )
            positions = self._look_up(cells)
        return Values(np.asarray(positions.fill_null(-1).to_numpy()))

    def _look_up(self, cells: pl.Series) -> pl.Series:
        if self._cells.is_empty():
            return pl.repeat(None, len(cells), dtype=pl.Int64, eager=True)
        return cells.replace_strict(self._cells, self._positions, default=None, return_dtype=pl.Int64)

    def _comparable(self, cells: pl.Series) -> pl.Series:
        if cells.dtype.is_float():
            return cells.fill_nan(None)
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
            raise wrong_kind(self.table, self.column, cells.dtype, "text or numbers")
        typed = cells.dtype.is_integer() or cells.dtype.is_temporal() or cells.dtype == pl.Boolean
        return cells if typed or is_text(cells) else cells.cast(pl.String)

    def _position(self, cell: object) -> int:
        label = as_label(cell)
        if label is None or str(label) in self._missing:
            return -1
        if label not in self._position_of_label:
            self._position_of_label[label] = len(self._found)
            self._found.append(label)
        return self._position_of_label[label]
