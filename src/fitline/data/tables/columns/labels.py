"""A column of group labels."""

import re

import numpy as np
import polars as pl

from fitline.core.source import Label, StartOver
from fitline.data.labels import as_label, tidy, values_of
from fitline.data.request import Reading
from fitline.data.tables.columns.cells import (
    Values,
    check_decoded,
    guesses_missing,
    named_missing,
    wrong_kind,
)
from fitline.data.tables.table import Batch, Table

_MARKS = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "."}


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
        return cells if typed else cells.cast(pl.String)

    def _position(self, cell: object) -> int:
        label = as_label(cell)
        if label is None or str(label) in self._missing:
            return -1
        if label not in self._position_of_label:
            self._position_of_label[label] = len(self.labels)
            self.labels.append(label)
        return self._position_of_label[label]


class GroupLabels(Labels):
    """In a file, the marks that programs write for a missing value are no group. Words like "none" are."""

    def __init__(self, table: Table, column: int, reading: Reading) -> None:
        super().__init__(table, column, reading)
        cells = table.sample(column)
        guessing = guesses_missing(table, reading) and cells.dtype == pl.String
        self._marks = _MARKS - self._missing if guessing else set()
        self._seen: list[str] = []
        self._missing |= self._marks - {"NA"}
        for cell in cells.drop_nulls().unique() if guessing else ():
            self._judge_na(tidy(cell))

    @property
    def notes(self) -> list[str]:
        how = {True: "missing; --missing none makes it a group", False: "a group; --missing NA leaves it out"}
        column = self.table.mention(self.column)
        return [f"{mark} in {column} is read as {how[mark in self._missing]}." for mark in self._seen]

    def _position(self, cell: object) -> int:
        label = tidy(str(cell))
        self._judge_na(label)
        if label in self._marks and label not in self._seen:
            self._seen.append(label)
        return super()._position(cell)

    def _judge_na(self, label: str) -> None:
        """Among other codes, NA is North America or Namibia. Any other kind of label ends that."""
        is_group = "NA" in self._marks and "NA" not in self._missing
        if is_group and label not in self._missing and not re.fullmatch("[A-Z]{2,5}", label):
            self._missing.add("NA")
            if "NA" in self._seen:
                self._cells, self._positions = self._cells.clear(), self._positions.clear()
                raise StartOver
