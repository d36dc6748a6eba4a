"""Text files: separated by a character, or aligned with spaces."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from fitline.data.request import Reading
from fitline.data.tables.container.files import File
from fitline.data.tables.dialect import pieces, splitting
from fitline.data.tables.dialect.body import Body
from fitline.data.tables.dialect.bulk import Bulk
from fitline.data.tables.dialect.grid import Cells, Grid
from fitline.data.tables.dialect.layout import names_in
from fitline.data.tables.dialect.separator import likely_table, separator_of
from fitline.data.tables.dialect.shape import Row
from fitline.data.tables.table import Batch, Notes, Plain, Wanted
from fitline.exceptions import DataError
from fitline.text import quoted

MOST_COLUMNS = 20_000
_PIECES_AHEAD = 4
_PARTS = 16  # into which a piece is cut if the fast way cannot read it


class TextTable(Grid):
    row_word = "line"

    def __init__(self, file: File, wanted: Wanted, reading: Reading) -> None:
        self.title = file.title
        self._text = pieces.Text(file, reading)
        self._first_line = reading.span.start
        self.guessed_encoding = self._text.guessed_encoding
        head, self._more = self._text.head()
        try:
            rows = self._find_header(head, wanted, reading)
        except DataError as error:
            if self.guessed_encoding:
                raise DataError(f"{error} {self.encoding_note}") from None
            raise
        if self.guessed_encoding:
            self.notes = [self.encoding_note, *self.notes]
        self.keep(rows, more=self._more, unended=_unended(head, rows))

    def _find_header(self, head: bytes, wanted: Wanted, reading: Reading) -> list[Row]:
        """Find the separator and the header, and return the first rows."""
        lines = splitting.lines_of(head, self._first_line, self.place)
        names = {name for name in names_in(wanted) if not name.isdigit()}
        heading, typical = likely_table(lines, names)
        self.separator = separator_of(heading, typical, names)
        self._check_width(lines)
        self._spacing = splitting.Spacing(heading, typical) if self.separator == " " else None
        rows = self._split(lines, self._first_line)
        named = list(map(self._spacing.as_names, rows)) if self._spacing else rows
        self.lay_out(named, wanted, reading, more=self._more)
        return rows

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        if self._more:
            body = Body(self, self._rules, notes)
            yield from self._walk(body, columns, plain)
            self.finish(body, lambda summed: self._walk(Body(self, self._rules, {}), summed, {}))
        else:
            notes.update(self._remarks)
            yield self._first.batch(columns, 1)
        if self._spacing and self._spacing.remark:
            notes["remark"] = (
                f"Ignored remarks after the last column, such as {quoted(self._spacing.remark)}."
            )

    def _walk(self, body: Body, columns: Collection[int], plain: Plain) -> Iterator[Batch]:
        bulk = Bulk(self._rules, self.separator, self._split, columns, plain)
        fast = not self._spacing or self._spacing.cell is splitting.WORD
        line = self._first_line

        def read(data: bytes, parsed: Batch | None, share: float) -> Iterator[Batch]:
            nonlocal line
            if parsed and body.is_calm:
                lines = range(line, line + parsed.height)
                body.passed(lines)
                line = lines.stop
                yield Batch(parsed.cells, lines, share, parsed.texts)
            elif len(parts := pieces.parts_of(data, _PARTS)) > 1:
                for part in parts:
                    if not body.second_table:
                        yield from read(part, bulk.parsed(part) if fast and body.is_calm else None, share)
            else:
                texts = splitting.lines_of(data, line, self.place)
                rows = self._split(texts, line)
                line += len(texts)
                if found := body.data_among(rows, _unended(data, rows)):
                    yield Cells(found).batch(columns, share)

        # Threads work a few pieces ahead.
        waiting: deque[tuple[pieces.Piece, Future[Batch | None] | None]] = deque()
        with ThreadPoolExecutor(_PIECES_AHEAD) as pool:
            for index, piece in enumerate(chain(self._text.pieces(), [None])):
                if piece:
                    waiting.append((piece, pool.submit(bulk.parsed, piece.data) if fast and index else None))
                while len(waiting) > (_PIECES_AHEAD if piece else 0):
                    ready, parsed = waiting.popleft()
                    yield from read(ready.data, parsed.result() if parsed else None, ready.share)
                    if body.second_table:
                        return

    def _check_width(self, lines: Sequence[str]) -> None:
        for number, line in enumerate(lines, self._first_line):
            if len(line) >= MOST_COLUMNS:
                bare = re.sub('"[^"]*"', "0", line)
                width = len(bare.split()) if self.separator == " " else bare.count(self.separator) + 1
                if width > MOST_COLUMNS:
                    raise DataError(
                        f"{self.place(number)}: {width:,} columns are more than the limit of "
                        f"{MOST_COLUMNS:,}."
                    )

    def _split(self, lines: Sequence[str], first: int) -> list[Row]:
        if self._spacing:
            return self._spacing.rows(lines, first)
        return splitting.separated(lines, first, self.separator, self.place)


def _unended(data: bytes, rows: Sequence[Row]) -> int:
    return rows[-1].line_number if rows and not data.endswith((b"\n", b"\r")) else 0
