"""Finding the table among a file's first rows: its header, its width, and where its data begin."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from fitline.core.errors import DataError
from fitline.core.text import counted, quoted
from fitline.data.request import Reading
from fitline.data.tables.columns.cells import MISSING_MARK, PADDING, named_missing
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.columns.days import is_date
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.table import Wanted

_ROWS_JUDGED = 40
_YEAR = "19[0-9]{2}|20[0-9]{2}"
_SHEET_ERROR = re.compile(r"#(?:[A-Z/0_]+[!?]|N/A|NV|#{2,})")
# A number with something stuck to it, unlike the units 1/s, 1000 t and 2015=100, or the format 14n.
_SPOILT = re.compile(r"(?!1/|1[,. ]?0{2,}\b|10[\^⁻¹²³⁶⁹]|.*=100|[0-9]+[dn]$)[<>≤≥~≈]?=? ?[-+−]?[.,]?[0-9]")
_TORN = re.compile(r",-?[0-9]+,(?:[0-9]+|[0-9]{3}\.[0-9]+)$")
_RULE = re.compile(r"[-=_:+]{3,}|")


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str = ""  # as the file has it

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip(PADDING))]

    @property
    def is_comment(self) -> bool:
        """Unlike a first cell such as "#1", "#N/A", "# of rooms" or "% fat"."""
        first = self.cells[0].strip() if self.cells else ""
        if first.startswith("%"):
            return bool(re.match("%(?: |$)", self.text)) and (first == "%" or len(self.cells) == 1)
        if not first.startswith("#") or _SHEET_ERROR.fullmatch(first):
            return False
        spaced = re.match(r"#+\s", self.text.lstrip() or first) and not first.startswith("# of ")
        return len(self.filled) == 1 or bool(spaced)

    def quote(self) -> str:
        return quoted(" ".join(self.filled))


@lru_cache(maxsize=1 << 12)
def kind_of_cell(cell: str) -> Literal["empty", "mark", "value", "word"]:
    text = cell.strip(PADDING)
    if not text or re.match(MISSING_MARK, text):
        return "mark" if text else "empty"
    return "value" if is_number(text) or is_date(text) else "word"


@dataclass(frozen=True)
class Shape:
    """What the rows of data look like."""

    fields: int
    numeric: Sequence[int]  # the columns that mostly hold numbers or dates
    missing: Sequence[str]

    @classmethod
    def of(cls, rows: Sequence[Row], missing: Sequence[str]) -> "Shape":
        lengths = Counter(len(row.cells) for row in reversed(rows))
        fields = lengths.most_common(1)[0][0]
        alike = [row.cells for row in rows if len(row.cells) == fields]
        kinds = [
            Counter(kind_of_cell(c) for c in column if c.strip() not in missing)
            for column in zip(*alike, strict=True)
        ]
        return cls(
            fields, [i for i, seen in enumerate(kinds) if seen["value"] >= max(seen["word"], 1)], missing
        )

    def tally(self, row: Row) -> Counter[str]:
        """What a row has in the numeric columns."""
        cells = [row.cells[column] for column in self.numeric if column < len(row.cells)]
        return Counter("mark" if cell.strip() in self.missing else kind_of_cell(cell) for cell in cells)

    def is_data(self, row: Row) -> bool:
        seen = self.tally(row)
        fits = len(row.filled) <= self.fields
        return fits and not seen["word"] and seen["value"] >= min(2, len(self.numeric)) and not row.is_comment

    def is_comment(self, row: Row) -> bool:
        """Also a row of numbers that a # has put out of use."""
        return row.is_comment or (0 in self.numeric and bool(re.match(r"\s*#[-+.0-9]", row.cells[0])))

    def is_spoilt(self, row: Row) -> bool:
        """Data that are written badly, such as <0.5 or 12 kg, and not to be passed over as units."""
        cells = [row.cells[column].strip() for column in self.numeric if column < len(row.cells)]
        words = [cell for cell in cells if kind_of_cell(cell) == "word"]
        return bool(words) and all(map(_SPOILT.match, words))

    def is_heading(self, row: Row) -> bool:
        """Words over the numbers, and more of them than a title has."""
        seen = self.tally(row)
        several = len(row.filled) > 1 or self.fields == 1 or (self.fields == 2 and not row.cells[0].strip())
        return several and not seen["value"] and bool(seen["word"] or not self.numeric)


@dataclass(frozen=True)
class Layout:
    shape: Shape
    header: list[str]
    heading: list[str]  # the header row as it stands, to know it if it comes again
    top: int  # the line of the header, or else of the first row
    start: int  # the line of the first row of data
    has_row_names: bool
    notes: list[str]


def find_layout(
    rows: Sequence[Row], wanted: Wanted, reading: Reading, place: Callable[[int], str], separator: str
) -> Layout:
    """The layout of these rows, none of which is empty."""
    widest = max(len(row.cells) for row in rows)
    names = [*wanted.named] or ([wanted.likely] if wanted.likely else [])
    named = _row_with_names(rows, {folded(n) for n in names} - {str(i + 1) for i in range(widest)})
    below = [row for row in rows[0 if named is None else named + 1 :] if not row.is_comment]
    shape = _shape(below or rows, reading, from_top=named is not None or bool(reading.span_option))
    first = next((row for row in below if shape.numeric and shape.is_data(row)), below[-1] if below else None)
    above = [row for row in rows if first is None or row.line < first.line]
    if named is not None:
        header: Row | None = rows[named]
    elif first and (
        (first is below[-1] and all(row.is_comment for row in above) and shape.is_heading(first))
        or _names_by_number(first, below, shape)
    ):
        header = first
    else:
        header = _header_among(above, shape, separator == " ")
    under = [row for row in rows if not shape.is_comment(row) and (header is None or row.line > header.line)]
    body = under[_count_leading(under, first, shape, header, place) :]
    _refuse_second_table(body, header, shape, place)
    if header is None and not reading.span_option:
        _refuse_odd_first_row(body, separator == " ", place)
    texts, has_row_names = _header_texts(header, body, shape, place, separator)
    start = body[0].line if body else rows[-1].line + 1
    notes = _describe(rows, header, under[: len(under) - len(body)], body, has_row_names)
    if header and header is first and set(map(kind_of_cell, header.cells)) == {"value"}:
        notes.append(f"Took {header.quote()} for the header. If it is data, put names above it.")
    return Layout(
        shape,
        texts,
        header.cells if header else [],
        header.line if header else start,
        start,
        has_row_names,
        notes,
    )


def _row_with_names(rows: Sequence[Row], names: set[str]) -> int | None:
    """The first row that has all these names, unless a later one has them before any data come."""
    found = None
    for index, row in enumerate(rows if names else ()):
        values = sum(kind_of_cell(cell) == "value" for cell in row.cells)
        if found is not None and values:
            break
        if not row.is_comment and names <= set(map(folded, row.cells)):
            found = index
        elif values > 1 and all(map(is_number, names)):
            break  # names that are numbers could also be met among the data
    return found


def _shape(rows: Sequence[Row], reading: Reading, *, from_top: bool) -> Shape:
    judged: list[Row] = []
    for row in rows if from_top else reversed(rows):
        if len(judged) < _ROWS_JUDGED and "value" in map(kind_of_cell, row.cells):
            judged.append(row)
    return Shape.of(sorted(judged) or rows[-_ROWS_JUDGED:], named_missing(reading))


def _names_by_number(first: Row, rows: Sequence[Row], shape: Shape) -> bool:
    """Whether a row of numbers is a header: years over other things, or 0, 1, 2 after a blank corner."""
    later = [row for row in rows if row.line > first.line][:_ROWS_JUDGED]
    numbers = [cell.strip() for cell in first.cells if kind_of_cell(cell) == "value"]
    if not later or any(shape.is_heading(row) for row in rows if row.line == first.line - 1):
        return False
    if numbers == list(map(str, range(len(first.cells) - 1))) and not first.cells[0].strip():
        return True

    if len(numbers) < 2 or not all(re.fullmatch(_YEAR, number) for number in numbers):
        return False
    # With no word beside them, years must stand out from all numbers of their size.
    alike = _YEAR if len(first.filled) > len(numbers) else "[0-9]{4}"
    rivals = sum(bool(re.fullmatch(alike, cell.strip())) for row in later for cell in row.cells)
    near = all(0 < abs(int(b) - int(a)) <= 20 for a, b in pairwise(numbers))
    return near and rivals <= len(later) * len(numbers) / 10


def _refuse_odd_first_row(body: Sequence[Row], spaced: bool, place: Callable[[int], str]) -> None:
    if len(body) < 3:
        return
    first, *rest = body[:_ROWS_JUDGED]
    # pandas heads nameless columns 0, 1, 2, and writes every float with a decimal mark.
    counts = len(first.cells) > 1 and first.cells == list(map(str, range(len(first.cells))))
    numbers_columns = counts and all(re.search("[.,]|^$", cell) for row in rest for cell in row.cells)
    shorter = not spaced and all(len(first.cells) < len(row.filled) for row in rest)
    if numbers_columns or shorter:
        raise DataError(
            f"{place(first.line)}: {first.quote()} is unlike the rows below, so it may not be data. Give "
            f"--skip {first.line} to leave it out, or --skip {first.line - 1} to read it."
        )


def _header_among(above: Sequence[Row], shape: Shape, spaced: bool) -> Row | None:
    """The fullest of the headings that stand together above the data; of equals, the first."""
    together: list[Row] = []
    for row in above:
        fits = not spaced or 0 <= shape.fields - len(row.cells) <= 1
        if shape.is_heading(row) and fits and not row.is_comment:
            together = [*together, row] if together and together[-1].line == row.line - 1 else [row]
    if together:
        return max(
            together, key=lambda row: (len(row.cells) == shape.fields, len(row.filled), not _is_prose(row))
        )
    if above and above[-1].is_comment:
        # NumPy and gnuplot write the header as a comment.
        first, *rest = above[-1].cells
        bare = first.strip().lstrip("#%")
        row = Row(above[-1].line, [bare, *rest] if bare else rest)
        if len(row.cells) == shape.fields > 1 and shape.is_heading(row):
            return row
    return None


def _is_prose(row: Row) -> bool:
    return ", " in row.text or any(cell.endswith(":") or ": " in cell for cell in row.cells)


def _count_leading(
    rows: Sequence[Row], first: Row | None, shape: Shape, header: Row | None, place: Callable[[int], str]
) -> int:
    """How many of these rows are titles or units, and not data."""
    for index, row in enumerate(rows):
        seen = shape.tally(row)
        if header and not seen["value"]:
            units = seen["word"] and not shape.is_spoilt(row)
            if not shape.numeric or not (units or all(map(_RULE.fullmatch, row.filled))):
                return index
        elif header or row is first:
            return index
        elif len(row.cells) == 1:
            continue
        elif not seen["word"] and (seen["value"] or seen["mark"] > 1):
            return index
        elif seen["value"] and len(row.cells) == shape.fields:
            raise DataError(
                f"{place(row.line)}: {row.quote()} has both words and numbers, so it is unclear where "
                "the table starts. Correct it if it is data, name its columns if it is the header, or give "
                f"--skip {row.line}."
            )
    return len(rows)


def _refuse_second_table(
    body: Sequence[Row], header: Row | None, shape: Shape, place: Callable[[int], str]
) -> None:
    for before, row, after in zip(body, body[1:], body[2:], strict=False):
        apart = header is None or row.line > before.line + 1 or len(before.filled) == 1
        new = apart and (header is None or row.filled != header.filled)
        if new and shape.tally(row)["word"] > 1 and shape.is_heading(row) and shape.is_data(after):
            raise DataError(
                f"{place(row.line)}: {row.quote()} looks like the header of another table. Give "
                f"--skip {row.line - 1} to read from there, or save the table above it in a file of its own."
            )


def _header_texts(
    header: Row | None, body: Sequence[Row], shape: Shape, place: Callable[[int], str], separator: str
) -> tuple[list[str], bool]:
    """A name for each column, and whether the first column holds the names of the rows."""
    used = shape.fields
    while used > 1 and not any(row.cells[used - 1].strip(PADDING) for row in body if len(row.cells) >= used):
        used -= 1
    if header is None:
        return [""] * shape.fields, False
    texts = [" ".join(cell.strip(PADDING).split()) for cell in header.cells]
    while len(texts) > shape.fields and not texts[-1]:
        texts.pop()
    if len(texts) >= used or not body:
        return texts, False
    if len(texts) == used - 1 and _start_with_row_names(body, used):
        return ["", *texts], True
    hint = "" if separator == " " else "If numbers hold the separator, put them in quotes. "
    raise DataError(
        f"{place(header.line)}: the header has {counted(len(texts), 'field')}, but the rows below have "
        f"{used}. {hint}Correct the header, or give --skip {header.line} and choose columns by position."
    )


def _start_with_row_names(body: Sequence[Row], fields: int) -> bool:
    names = [row.cells[0].strip() for row in body]
    if len(set(names)) < len(names):
        return False
    if body[0].text.startswith('"'):
        return True
    counting = any(names == [str(start + i) for i in range(len(names))] for start in (0, 1))
    # The extra field could as well be the rest of 2,5 or 1,500.
    torn = all(_TORN.search(row.text) for row in body if len(row.filled) == fields)
    return (counting or not any(map(is_number, names))) and not torn


def _describe(
    rows: Sequence[Row], header: Row | None, leading: Sequence[Row], body: Sequence[Row], has_row_names: bool
) -> list[str]:
    notes = []
    top = header or (body[0] if body else rows[0])
    if titles := [row for row in rows if row.line < top.line and not row.is_comment]:
        notes.append(f"Ignored {counted(len(titles), 'line')} above the table, from {titles[0].quote()}.")
    if header and leading:
        notes.append(f"Ignored {counted(len(leading), 'line')} under the header, from {leading[0].quote()}.")
    if has_row_names:
        notes.append("The header is one field short, so the first column is taken for the rows' names.")
    if header is None and ("word" in map(kind_of_cell, top.cells) or top.filled[:2] == ["0", "1"]):
        notes.append(f"Found no header: {top.quote()} is read as data. If it is not, give --skip {top.line}.")
    return notes
