"""Tables that people lay out in rows of text, with titles above and footnotes below."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import polars as pl

from fitline.core.errors import DataError
from fitline.core.text import counted
from fitline.data.request import Reading
from fitline.data.tables.columns.cells import PADDING
from fitline.data.tables.dialect.layout import Row, find_layout
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Table, Wanted

_FOOTNOTE = re.compile(r"[^\W\d][\w ]*: |[*†©]+ ?\w|[(\[]?\w[)\]] |(?:\S+ ){4}")


class Grid(Table):
    def lay_out(self, rows: Sequence[Row], wanted: Wanted, reading: Reading) -> None:
        # Of the comments at the top, only the last can be a header.
        top = next((i for i, row in enumerate(rows) if row.filled and not row.is_comment), 0)
        comments = [row for row in rows[:top] if row.filled]
        filled = comments[-1:] + list(islice((row for row in rows[top:] if row.filled), SAMPLE_ROWS))
        if not filled:
            raise DataError(f"{self.title} is empty{reading.span_option and ' with '}{reading.span_option}.")
        self.layout = find_layout(filled, wanted, reading, self.place, self.separator)
        self.header, self.notes = self.layout.header, self.layout.notes
        self.top = self.layout.top
        self.row_names = [0] if self.layout.has_row_names else []
        body = [row for row in filled if row.line >= self.layout.start]
        if not body:
            raise DataError(f"{self.title} has no rows of data under its header.")
        self._sample = self.batch(self.without_footnotes(body, {}), {}).cells

    def sample(self, column: int) -> pl.Series:
        return self._sample.to_series(column)

    def batch(self, rows: Sequence[Row], notes: Notes, share: float | None = None) -> Batch:
        """The rows of data among these, with every column as text."""
        width, usual = len(self.header), self.layout.shape.fields
        lines, table = [], []
        for row in rows:
            cells = row.cells
            if row.line < self.layout.start or not "".join(cells).strip(PADDING):
                continue
            if cells[0].lstrip()[:1] in ("#", "%") and self.layout.shape.is_comment(row):
                notes.setdefault(
                    "comment", f"Ignored comments among the rows, from {self.row_word} {row.line}."
                )
            elif self._repeats_header(cells):
                notes.setdefault(
                    "header", f"Ignored the header where it comes again, from {self.row_word} {row.line}."
                )
            else:
                lines.append(row.line)
                table.append(cells if len(cells) == width == usual else self.fitted(row, notes))
        columns = zip(*table, strict=True) if table else [()] * width
        frame = pl.DataFrame({str(i): pl.Series(column, dtype=pl.String) for i, column in enumerate(columns)})
        return Batch(frame, np.array(lines, dtype=np.int64), share, texts=frame)

    def fitted(self, row: Row, notes: Notes) -> list[str]:
        """One cell for each column."""
        width = len(self.header)
        if "".join(row.cells[width:]).strip(PADDING):
            raise DataError(
                f"{self.place(row.line)}: expected {counted(width, 'field')}, but found {len(row.cells)} in "
                f"{row.quote()}. Put quotes around any cell that holds the separator."
            )
        if len(row.cells) < min(width, self.layout.shape.fields):
            notes.setdefault(
                "short", f"Rows with too few fields, from line {row.line}, are taken to lack the last."
            )
        return (row.cells + [""] * width)[:width]

    def without_footnotes(self, rows: Sequence[Row], notes: Notes) -> Sequence[Row]:
        """The last rows of a table, up to the last that could be data."""
        end = len(rows)
        while end and rows[end - 1].line > self.layout.start and not self._could_be_data(rows[end - 1]):
            end -= 1
        if footnotes := [row for row in rows[end:] if row.filled]:
            count = counted(len(footnotes), self.row_word)
            notes["footnotes"] = f"Ignored {count} below the table, from {footnotes[0].quote()}."
        return rows[:end]

    def _could_be_data(self, row: Row) -> bool:
        shape, filled = self.layout.shape, row.filled
        if not filled or shape.is_comment(row):
            return False
        seen, whole = shape.tally(row), len(row.cells) == shape.fields
        if _FOOTNOTE.match(filled[0]) and (0 in shape.numeric or not whole) and not shape.is_data(row):
            return False
        if len(filled) == 1 < shape.fields:
            return bool(seen["value"] or (seen["word"] and re.fullmatch(r"[-+]?[0-9]\S*", filled[0])))
        if seen["value"]:
            return whole or seen["value"] >= seen["word"]
        # Cells that are all bad are still blamed, unless they read like a sentence.
        sentence = seen["word"] and (self.separator == " " or re.search(r"[\s:]", "".join(filled)))
        return whole and (not sentence or shape.is_spoilt(row))

    def _repeats_header(self, cells: list[str]) -> bool:
        heading = self.layout.heading
        return bool(heading) and cells[-1] == heading[-1] and _bare(cells) == _bare(heading)


def _bare(cells: Sequence[str]) -> list[str]:
    return [cell.strip(PADDING) for cell in cells]
