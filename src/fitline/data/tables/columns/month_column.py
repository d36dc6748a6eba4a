"""A column of months, by number or by name, as date(YEAR, MONTH) takes it."""

import math
import re

import numpy as np
import polars as pl

from fitline.data.tables.columns import month_names
from fitline.data.tables.columns.cells import Reader, Values, present, wrong_kind
from fitline.data.tables.table import Batch
from fitline.moments.source import Array


class Months(Reader):
    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        cells = batch[self.column]
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise wrong_kind(self.table, self.column, cells.dtype, "months")
        self.evidence.holds_months = True
        texts = present(cells, self.reading)
        months = {text: self._month(text, batch, row) for row in texts.arg_unique() if (text := texts[row])}
        if not months:
            return Values(np.full(len(texts), math.nan))
        numbers = texts.replace_strict(months, default=None, return_dtype=pl.Float64).to_numpy()
        return Values(numbers, bad=np.isnan(numbers) & texts.is_not_null().to_numpy())

    def _month(self, text: str, batch: Batch, row: int) -> float:
        if number := re.fullmatch("(-?[0-9]{1,9})(?:[.,]0*)?", text):
            return float(number[1])
        name = text.lower().rstrip(".")
        if not (meanings := month_names.meanings(name)):
            return math.nan
        self.evidence.month_names.setdefault(name, self.cell(batch, row))
        return float(dict(self.style.months).get(name, meanings[0]))
