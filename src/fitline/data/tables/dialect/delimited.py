"""Text files: separated by a character, or aligned with spaces."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl

from fitline.core.errors import DataError
from fitline.core.text import counted
from fitline.data.request import Reading
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.container.files import File
from fitline.data.tables.dialect import splitting
from fitline.data.tables.dialect.bulk import Bulk
from fitline.data.tables.dialect.grid import Grid
from fitline.data.tables.dialect.layout import Row
from fitline.data.tables.dialect.pieces import Piece, Text, parts_of
from fitline.data.tables.dialect.separator import likely_table, separator_of
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Wanted

MOST_COLUMNS = 20_000
_PIECES_AHEAD = 4


class TextTable(Grid):
    row_word = "line"

    def __init__(self, file: File, wanted: Wanted, reading: Reading) -> None:
        self.title = file.title
        self._text = Text(file, reading)
        self._first_line = reading.span.start
        lines = splitting.lines_of(self._text.head())
        heading, typical = likely_table(lines)
        self.separator = separator_of(heading, typical)
        self._check_width(lines)
        self._cell = (
            splitting.cell_pattern(heading, typical[-100:]) if self.separator == " " else splitting.WORD
        )
        self._spans: list[splitting.Span] = []
        rows = self._split(lines, self._first_line)
        if self.separator == " ":
            rows = self._aligned(rows, typical[-100:])
        self.lay_out(rows, wanted, reading)

    def batches(self, columns: Collection[int], plain: Collection[int], notes: Notes) -> Iterator[Batch]:
        # A header that comes again must not pass for numbers.
        plain = [column for column in plain if not is_number(self.header[column])]
        line = self._first_line
        for piece, cells in self._parsed(columns, plain):
            if cells is not None:
                yield Batch(
                    cells, range(line, line + cells.height), piece.share, cells if piece.early else None
                )
                line += cells.height
                continue
            for data in [piece.data] if piece.last else parts_of(piece.data):
                lines = splitting.lines_of(data)
                rows: Sequence[Row] = self._split(lines, line)
                line += len(lines)
                if piece.last:
                    rows = self.without_footnotes(rows, notes)
                    if rows and rows[-1].line == line - 1 and not data.endswith((b"\n", b"\r")):
                        rows = self._without_cut_row(rows, notes)
                yield self.batch(rows, notes, piece.share)

    def fitted(self, row: Row, notes: Notes) -> list[str]:
        if self.separator != " " or len(row.cells) == self.layout.shape.fields:
            return super().fitted(row, notes)
        cells = splitting.placed(row, self._cell, self._spans)
        if cells is None:
            raise DataError(
                f"{self.place(row.line)}: expected {counted(len(self.header), 'field')}, but found "
                f"{len(row.cells)} in {row.quote()}. Write NA in an empty cell, and put quotes around a "
                "cell with spaces."
            )
        return super().fitted(Row(row.line, cells), notes)

    def _check_width(self, lines: Sequence[str]) -> None:
        for number, line in enumerate(lines, self._first_line):
            bare = re.sub('"[^"]*"', "0", line) if len(line) >= MOST_COLUMNS else ""
            if (width := len(bare.split(None if self.separator == " " else self.separator))) > MOST_COLUMNS:
                raise DataError(
                    f"{self.place(number)}: {width:,} columns are more than the limit of {MOST_COLUMNS:,}."
                )

    def _split(self, lines: Sequence[str], first: int) -> list[Row]:
        if self.separator == " ":
            return splitting.spaced(lines, first, self._cell)
        return splitting.separated(lines, first, self.separator, self.place)

    def _aligned(self, rows: list[Row], typical: Sequence[str]) -> list[Row]:
        """Learn where the columns lie, and cut a header whose names hold spaces to fit them."""
        lengths = [len(self._cell.findall(line)) for line in typical]
        usual = max(lengths, key=lambda length: (lengths.count(length), length), default=0)
        full = [row for row in rows[:SAMPLE_ROWS] if len(row.cells) == usual and re.search("[0-9]", row.text)]
        self._spans = splitting.column_spans([row for row in full if not row.is_comment][-100:], self._cell)
        for index, row in enumerate(rows[:SAMPLE_ROWS]):
            if len(row.cells) != usual and not any(map(is_number, row.cells)):
                ways = (splitting.spaced([row.text], row.line, cell)[0] for cell in splitting.NAMES)
                rows[index] = next((way for way in ways if len(way.cells) == usual), row)
        return rows

    def _parsed(
        self, columns: Collection[int], plain: Collection[int]
    ) -> Iterator[tuple[Piece, pl.DataFrame | None]]:
        """Each piece, with its cells if the fast way could read them; threads work a little ahead."""
        fast = self._cell is splitting.WORD
        labels = {0, *(c for c in range(len(self.header)) if c not in self.layout.shape.numeric)}
        waiting: deque[tuple[Piece, Future[pl.DataFrame | None] | None]] = deque()
        with ThreadPoolExecutor(_PIECES_AHEAD) as pool:
            for piece in self._text.pieces():
                read = {*columns, *labels} if piece.early else columns
                bulk = Bulk(self.layout, self.separator, read, plain)
                waiting.append(
                    (piece, pool.submit(bulk.cells, piece.data) if fast and not piece.edge else None)
                )
                while len(waiting) > (0 if piece.last else _PIECES_AHEAD):
                    ready, cells = waiting.popleft()
                    yield ready, cells.result() if cells else None

    def _without_cut_row(self, rows: Sequence[Row], notes: Notes) -> Sequence[Row]:
        if len(rows[-1].cells) >= min((len(row.cells) for row in rows[-20:-1] if row.filled), default=0):
            return rows
        notes["cut"] = (
            f"Left out line {rows[-1].line}, {rows[-1].quote()}: the file seems to be cut short there."
        )
        return rows[:-1]
