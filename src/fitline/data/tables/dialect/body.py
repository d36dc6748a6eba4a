"""The rows under the header, in order: which are data, and where the table ends."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from fitline.data.labels import PADDING
from fitline.data.tables.columns.days import is_day
from fitline.data.tables.dialect.layout import Layout
from fitline.data.tables.dialect.shape import COMMENT_SIGNS, FIGURE, Row, kind_of_cell
from fitline.data.tables.table import Notes, Table
from fitline.data.tables.totals.unlabelled import Stretches
from fitline.exceptions import DataError
from fitline.text import counted

_FOOTNOTE = r"[^\W\d][\w ]*:(?: |$)|[*†©]+ ?\w|[(\[]?\w[)\]] |(?:\S+ ){4}"
_ODD_START = re.compile(rf"\s*(?:[{COMMENT_SIGNS}]|{_FOOTNOTE})")


class Role(Enum):
    DATA = auto()
    EMPTY = auto()
    COMMENT = auto()
    HEADER = auto()  # where it comes again
    NOTE = auto()  # data if more data follow, and otherwise a footnote
    TITLE = auto()  # words in the place of numbers, which end the table


class Rules:
    """What a row is, wherever it stands. The fast way and the exact way both ask here."""

    def __init__(self, layout: Layout, separator: str) -> None:
        self.layout, self._shape, self._separator = layout, layout.shape, separator
        self._heading = layout.heading.squeezed if layout.heading else None
        # A column in which a figure cannot be the header's own.
        columns = self._shape.numeric if len(layout.header) == self._shape.fields else ()
        self._numeric_column = next((c for c in columns if not FIGURE.match(layout.header[c])), None)

    def is_plain(self, row: Row) -> bool:
        """A quick test that most rows of data pass, with no need to be fitted."""
        cells, column = row.cells, self._numeric_column
        return (
            len(cells) == self._shape.fields
            and column is not None
            and bool(FIGURE.match(cells[column]) and cells[-1])
            and not _ODD_START.match(cells[0])
        )

    def role(self, row: Row, *, after_gap: bool = False) -> Role:
        shape, cells, squeezed = self._shape, row.cells, row.squeezed
        if not squeezed:
            return Role.EMPTY
        if squeezed == self._heading:
            return Role.HEADER
        whole = len(cells) == shape.fields
        figured = whole and any(FIGURE.match(cells[column]) for column in shape.numeric)
        if figured and not _ODD_START.match(cells[0]):
            return Role.DATA
        if shape.is_comment(row):
            return Role.COMMENT
        words = [word for word in shape.words(row) if not is_day(word)]  # as "Mai 2020" is
        values = shape.tally(row)["value"]
        could_be_data = self._could_be_data(row, words, values)
        spoilt = could_be_data and all(word[0] == "#" or FIGURE.match(word) for word in words)
        if not (figured or spoilt or (values and could_be_data)):
            set_off = words and not values and (after_gap or len(row.filled) == 1 < shape.fields)
            if set_off or len(set(words)) > 1 or self.fitted(row) is None:
                return Role.TITLE
        return Role.DATA if could_be_data else Role.NOTE

    def fitted(self, row: Row) -> list[str] | None:
        """One cell for each column, or None if it is unclear which cell is which."""
        cells, fields, width = row.cells, self._shape.fields, len(self.layout.header)
        if len(cells) == width == fields:
            return cells
        if "".join(cells[width:]).strip(PADDING) or (len(cells) != fields and self._may_be_shifted(cells)):
            return None
        return (cells + [""] * width)[:width]

    def resumes(self, row: Row) -> bool:
        """Whether a row below the table's end could be fitted, unlike a sentence or the heading of a grid."""
        shape = self._shape
        figures = sum(bool(FIGURE.match(c)) or kind_of_cell(c) == "value" for c in shape.numbers(row))
        words = sum(not FIGURE.match(word) for word in shape.words(row))
        fits = not words or (figures > words and len(row.filled) <= shape.fields)
        starts_alike = 0 in shape.gappy or bool(row.cells[0].strip(PADDING))
        bare = row.values(2) == 2 and "word" not in map(kind_of_cell, row.cells)
        return starts_alike and (bare or (fits and figures >= min(2, len(shape.numeric))))

    def _could_be_data(self, row: Row, words: list[str], values: int) -> bool:
        shape, filled = self._shape, row.filled
        whole = len(row.cells) == shape.fields
        if re.match(_FOOTNOTE, filled[0]) and (0 in shape.numeric or not whole) and not shape.is_data(row):
            return False
        if len(filled) == 1 < shape.fields:
            return bool(values or (words and re.fullmatch(r"[-+]?[0-9]\S*", filled[0])))
        if values:
            return whole or values >= len(words) + bool(words and kind_of_cell(filled[0]) == "word")
        # Cells that are all bad are still blamed, unless they read like a sentence.
        sentence = words and (self._separator == " " or re.search(r"[\s:]", "".join(filled)))
        return whole and (not sentence or all(map(FIGURE.match, words)))

    def _may_be_shifted(self, cells: list[str]) -> bool:
        """A spare comma at the end is harmless, unless a comma within a cell can have pushed it there."""
        shape, last = self._shape, len(self.layout.header) - 1
        if self._separator != "," or len(cells) <= last:
            return self._separator == " "
        kind = kind_of_cell(cells[last])
        if len(cells) < shape.fields:
            return kind == "empty" or last in shape.gappy
        return len(cells) > last + 1 and (
            last in shape.gappy or (kind == "value" and last not in shape.numeric)
        )


class Body:
    """One walk down a table. Its state carries over from one piece of a file to the next."""

    def __init__(self, table: Table, rules: Rules, notes: Notes) -> None:
        self._table, self._rules, self._layout, self._notes = table, rules, rules.layout, notes
        self.stretches = Stretches()
        self.second_table: DataError | None = None  # once this is set, the walk is over
        self._line = self._layout.start - 1
        self._fewest = min(self._layout.shape.fields, len(self._layout.header))  # fields in any row so far
        self._held: list[Row] = []  # notes since the last row of data
        self._title: Row | None = None  # which ended the table
        self._below = 0  # rows from that title on
        self._after_gap = self._after_header = False

    @property
    def is_calm(self) -> bool:
        """Whether rows of data can follow with nothing to decide."""
        return bool(self.stretches.last) and not (
            self._held or self._title or self._after_gap or self._after_header
        )

    def passed(self, lines: range) -> None:
        """Count rows that the fast way has found to be plain data."""
        self.stretches.extend(lines)
        self._line = lines[-1]

    def data_among(self, rows: Iterable[Row], unended: int = 0) -> list[Row]:
        """The rows of data, with a cell for each column. `unended` is a last line that has no line end."""
        data: list[Row] = []
        for row in rows:
            if row.line_number < self._layout.start:
                continue
            # A sheet leaves out its empty rows.
            after_gap = self._after_gap or (not row.text and row.line_number > self._line + 1)
            undecided = self._held or self._title or self._after_header or row.line_number == unended
            if not undecided and self._rules.is_plain(row):
                data.append(row)
                self.stretches.add(row, after_gap)
                self._line, self._after_gap = row.line_number, False
                continue
            role = self._rules.role(row, after_gap=after_gap) if row.cells else Role.EMPTY
            self._line, self._after_gap = (
                row.line_number,
                role is Role.EMPTY or (role is Role.COMMENT and after_gap),
            )
            if role is Role.EMPTY:
                continue
            if role is Role.COMMENT:
                self._note("comment", "Ignored comments among the rows", row)
            elif role is Role.HEADER:
                self._note("header", "Ignored the header where it comes again", row)
                self._ignore_notes("titles", "above the header where it comes again")
                self._after_header = True
            elif self._after_header and any(row.squeezed == each.squeezed for each in self._layout.leading):
                continue
            elif self._title or role is Role.TITLE or (after_gap and self._has_new_width(row)):
                self._title, self._below = self._title or row, self._below + 1
                if self._rules.resumes(row):
                    self.second_table = self._second_table(self._title, row)
                    break
            elif role is Role.NOTE:
                self._held.append(row)
            elif row.line_number == unended and self._length(row) < self._fewest:
                self._notes["cut"] = (
                    f"Left out line {row.line_number}, {row.quote()}: the file seems to be cut short there."
                )
            else:
                if self._held:
                    data += map(self._fitted, self._held)
                    self._held = []
                data.append(self._fitted(row))
                self.stretches.add(row, after_gap)
                self._fewest, self._after_header = min(self._fewest, self._length(row)), False
        return data

    def finish(self) -> None:
        self._ignore_notes("footnotes", "below the table")

    def _ignore_notes(self, kind: str, where: str) -> None:
        if first := self._held[0] if self._held else self._title:
            count = counted(len(self._held) + self._below, self._table.row_word)
            self._notes.setdefault(kind, f"Ignored {count} {where}, from {first.quote()}.")
        self._held, self._title, self._below = [], None, 0

    def _note(self, kind: str, sentence: str, row: Row) -> None:
        self._notes.setdefault(kind, f"{sentence}, from {self._table.row_word} {row.line_number}.")

    def _length(self, row: Row) -> int:
        """How far a row reaches. Aligned text has no separator to show an empty last cell."""
        return len(row.cells) - (not row.cells[-1] and self._table.separator == " ")

    def _has_new_width(self, row: Row) -> bool:
        """Below a gap, that marks another table even if it has no header."""
        if len(row.cells) == self._layout.shape.fields or self.stretches.height < 2:
            return False
        return (len(row.cells) < self._fewest or self._rules.fitted(row) is None) and self._rules.resumes(row)

    def _fitted(self, row: Row) -> Row:
        cells = self._rules.fitted(row)
        if cells is row.cells:
            return row
        spaced, fields = self._table.separator == " ", self._layout.shape.fields
        if cells is None:
            expected = len(self._layout.header) if len(row.cells) >= fields else fields
            remedy = "Write NA in an empty cell, and put" if spaced else "Put"
            raise DataError(
                f"{self._table.place(row.line_number)}: expected {counted(expected, 'field')}, but found "
                f"{len(row.cells)} in {row.quote()}. {remedy} quotes around any cell that holds "
                f"{'a space' if spaced else 'the separator'}."
            )
        if len(row.cells) < min(fields, len(cells)):
            self._notes.setdefault(
                "short", f"Rows with too few fields, from line {row.line_number}, are taken to lack the last."
            )
        return row._replace(cells=cells)

    def _second_table(self, title: Row, row: Row) -> DataError:
        word, last = self._table.row_word, self.stretches.last
        fault = "seems to begin another table"
        fault += "" if row is title else f", with numbers from {word} {row.line_number}"
        upper = f"--lines {self._layout.top}-{last} for the table above, or " if last else ""
        return DataError(
            f"{self._table.place(title.line_number)}: {title.quote()} {fault}. Give {upper}"
            f"--lines {title.line_number}- for what is below. If all is one table, correct or delete this "
            f"{word}."
        )
