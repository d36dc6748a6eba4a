"""The fast way through a piece of text. It gives up on anything unusual, which the exact way then meets."""

from collections.abc import Collection
from typing import cast

import numpy as np
import polars as pl

from fitline.core.values import WHOLE_FLOATS
from fitline.data.tables.columns.cells import PADDING
from fitline.data.tables.dialect.layout import Layout
from fitline.data.tables.dialect.pieces import count_of


class Bulk:
    def __init__(
        self, layout: Layout, separator: str, columns: Collection[int], plain: Collection[int]
    ) -> None:
        self._layout, self._separator, self._columns, self._plain = layout, separator, columns, plain
        self._fields = max(layout.shape.fields, len(layout.header))

    def cells(self, data: bytes) -> pl.DataFrame | None:
        """A row for each line, or None."""
        quoted = b'"' in data
        if b"#" in data and (data.startswith(b"#") or b"\n#" in data):
            return None
        if self._separator == " ":
            data = data if quoted else _single_spaced(data)
        elif quoted and f'{self._separator} "'.encode() in data:
            return None
        for plain in (self._plain, ()) if self._plain else [()]:
            try:
                frame = self._parse(data, plain)
            except pl.exceptions.PolarsError:
                continue
            if all(_exact(frame[str(column)]) for column in plain):
                return frame if self._is_regular(frame, data, quoted) else None
        return None

    def _parse(self, data: bytes, plain: Collection[int]) -> pl.DataFrame:
        # polars stops at the last column chosen, so only a spare one after them all shows a row too long.
        read = {*self._columns, self._layout.shape.fields - 1, *range(len(self._layout.header), self._fields)}
        width = self._fields if len(read) == self._fields else self._fields + 1
        schema = {str(column): pl.Float64 if column in plain else pl.String for column in range(width)}
        rows = pl.scan_csv(
            data,
            has_header=False,
            separator=self._separator,
            schema=schema,
            encoding="utf8-lossy",
            missing_columns="insert",
        )
        return rows.select(str(column) for column in sorted({*read, *range(self._fields, width)})).collect()

    def _is_regular(self, frame: pl.DataFrame, data: bytes, quoted: bool) -> bool:
        layout = self._layout
        if any(cells.count() for cells in frame if int(cells.name) >= len(layout.header)):
            return False
        if quoted and frame.height != count_of(data, "\n"):
            return False
        if b"\r" in data and count_of(data, "\r") != frame.height * data.endswith(b"\r\n"):
            return False
        if frame[str(layout.shape.fields - 1)].has_nulls() or frame.width < self._fields:
            surplus = count_of(data, self._separator) - frame.height * (layout.shape.fields - 1)
            if surplus < 0 or (surplus and not quoted):
                return False
        chosen = [frame[str(column)] for column in self._columns]
        if all(cells.dtype == pl.String or cells.has_nulls() for cells in chosen):
            return not (self._has_empty_row(chosen, data) or self._has_header(chosen[0]))
        return True

    def _has_empty_row(self, chosen: list[pl.Series], data: bytes) -> bool:
        for cells in chosen:
            blank = cells.dtype == pl.String and (cells < "!").any()  # only white space sorts before "!"
            if not (blank or cells.has_nulls()):
                return False
        return b"\n\n" in b"\n" + data.translate(None, f'{self._separator} \t\r"'.encode())

    def _has_header(self, cells: pl.Series) -> bool:
        column = int(cells.name) - self._layout.has_row_names
        if cells.dtype != pl.String or not 0 <= column < len(self._layout.heading):
            return False
        return cells.str.ends_with(self._layout.heading[column].strip(PADDING) or "\0").any()


def _exact(floats: pl.Series) -> bool:
    """Neither infinite nor so large that digits may have been lost."""
    ends = cast(list[float | None], [floats.min(), floats.max()])
    return not any(end is not None and abs(end) >= WHOLE_FLOATS for end in ends)


def _single_spaced(data: bytes) -> bytes:
    """Without spaces at the ends of lines, and with one between cells."""
    chars = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    for neighbour in (slice(None, -2), slice(2, None)):
        beside = np.pad(chars, 1)[neighbour]
        chars = chars[(chars != ord(" ")) | (beside > ord(" "))]
    return chars.tobytes()
