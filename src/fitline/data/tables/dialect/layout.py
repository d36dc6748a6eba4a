"""Finding the table among a file's first rows: its header, its width, and where its data begin."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from fitline.data.labels import PADDING
from fitline.data.request import Reading
from fitline.data.tables.columns.cells import named_missing
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.dialect.shape import ROWS_JUDGED, Row, Shape, kind_of_cell
from fitline.data.tables.dialect.units import find_units
from fitline.data.tables.table import Wanted
from fitline.data.tables.wide.headers import CORNER, Header
from fitline.exceptions import DataError
from fitline.text import counted

_YEAR = "19[0-9]{2}|20[0-9]{2}"
# A number with something stuck to it, unlike the units 1/s, 1000 t and 2015=100, or the format 14n.
_SPOILT = re.compile(r"(?!1/|1[,. ]?0{2,}\b|10[\^⁻¹²³⁶⁹]|.*=100|[0-9]+[dn]$)[<>≤≥~≈]?=? ?[-+−]?[.,]?[0-9]")
_TORN = re.compile(r",-?[0-9]+,(?:[0-9]+|[0-9]{3}\.[0-9]+)$")
_THOUSANDS = re.compile(r"(?:^|,)[-$£€]?[1-9][0-9]{0,2},([0-9]{3})(?:\.[0-9]+)?(?=,)")
_RULE = re.compile(r"[-=_:+]{3,}|")


@dataclass(frozen=True)
class Layout:
    shape: Shape
    header: list[str]
    heading: Row | None  # the header as it stands, to know it if it comes again
    leading: Sequence[Row]  # the rows between the header and the data
    units: list[str]  # of each column, from one of those
    start: int  # the line of the first row of data
    has_row_names: bool
    notes: list[str]

    @property
    def top(self) -> int:
        return self.heading.line_number if self.heading else self.start


def names_in(wanted: Wanted) -> set[str]:
    return {folded(name) for name in wanted.named or ([wanted.likely] if wanted.likely else [])}


def find_layout(
    rows: Sequence[Row], wanted: Wanted, reading: Reading, place: Callable[[int], str], separator: str
) -> Layout:
    """The layout of these rows, none of which is empty."""
    widest = max(len(row.cells) for row in rows)
    names = {n for n in names_in(wanted) if not (re.fullmatch("[1-9][0-9]{0,9}", n) and int(n) <= widest)}
    of_times = (
        row for row in rows if wanted.is_wide and CORNER.fullmatch(row.cells[0]) and row.values(3) > 2
    )
    header = _row_with_names(rows, names) or next(of_times, None)
    below = [
        row for row in rows if (header is None or row.line_number > header.line_number) and not row.is_comment
    ]
    block = _main_block(below, first=header is not None) or (below or rows)[-ROWS_JUDGED:]
    shape = Shape.of(block, named_missing(reading))
    first = _first_data(below, shape, headed=header is not None)
    above = [row for row in rows if first is None or row.line_number < first.line_number]
    if header is None:
        alone = first and first is below[-1] and all(row.is_comment for row in above)
        if first and ((alone and shape.is_heading(first)) or _names_by_number(first, below, shape)):
            header = first
        else:
            header = _header_among(above, shape, separator == " ") or _names_by_time(above, first)
            header = header or (first if wanted.is_wide else None)
    under = [
        row
        for row in below
        if not shape.is_comment(row) and (not header or row.line_number > header.line_number)
    ]
    leading = _count_leading(under, first, shape, header, place)
    body = under[leading : leading + 1] + [
        row for row in under[leading + 1 :] if row.line_number <= block[-1].line_number
    ]
    if header is None and not reading.span_option:
        _refuse_odd_first_row(body, separator == " ", place)
    texts, has_row_names = _header_texts(header, body, shape, place, separator)
    between = under[:leading] if header else []
    of_units, units = find_units([] if has_row_names else between, shape, len(texts), separator)
    notes = _describe(rows, header, [row for row in between if row is not of_units], body, has_row_names)
    if of_units:
        notes.append(f"Took {of_units.quote()} under the header for the columns' units.")
    if (
        header
        and header is first
        and not wanted.is_wide
        and set(map(kind_of_cell, header.cells)) == {"value"}
    ):
        notes.append(f"Took {header.quote()} for the header. If it is data, put names above it.")
    return Layout(
        shape,
        texts,
        header,
        between,
        units,
        body[0].line_number if body else rows[-1].line_number + 1,
        has_row_names,
        notes,
    )


def _row_with_names(rows: Sequence[Row], names: set[str]) -> Row | None:
    """The first row that has all these names over values, or else the first that has them."""
    found: list[Row] = []
    for row, following in _named_rows(rows, names):
        found.append(row)
        columns = [column for column, cell in enumerate(row.cells) if folded(cell) in names]
        for below in following:
            values = (kind_of_cell(below.cells[column]) == "value" for column in columns)
            if len(below.cells) == len(row.cells) and sum(values) >= min(2, len(names)):
                return next(earlier for earlier in found if earlier.squeezed == row.squeezed)
    return found[0] if found else None


def _named_rows(rows: Sequence[Row], names: set[str]) -> Iterator[tuple[Row, list[Row]]]:
    """Each row that has these names and is the last to do so before values come, with a few rows of those."""

    def has_names(row: Row) -> bool:
        text = folded("".join(row.cells))
        return all(n in text for n in names) and not row.is_comment and names <= set(map(folded, row.cells))

    for index, row in enumerate(rows if names else ()):
        if has_names(row):
            section = takewhile(lambda later: not has_names(later), islice(rows, index + 1, None))
            following = list(islice((later for later in section if later.values(1)), 5))
            if following or not any(map(has_names, islice(rows, index + 1, None))):
                yield row, following
        elif all(map(is_number, names)) and row.values(2) > 1:
            return  # names that are numbers could also be met among the data


def _main_block(rows: Sequence[Row], *, first: bool) -> list[Row]:
    """The rows that show the table's shape. Words in the place of values part one block from the next."""
    values = [row.values(2) for row in rows]
    enough = 2 if values.count(2) > 1 else 1
    blocks: list[list[Row]] = [[]]
    for row, count in zip(rows, values, strict=True):
        last = blocks[-1][-1].cells if blocks[-1] else []
        if not count or len(row.cells) != len(last):
            kinds = zip(map(kind_of_cell, last), map(kind_of_cell, row.cells), strict=False)
            blocks += [[]] if ("value", "word") in kinds else []
        if count >= enough:
            blocks[-1].append(row)
    largest = max(reversed(blocks), key=len)
    # Settings above a table have names beside their numbers. Bare numbers are a table of their own.
    bare = (b for b in blocks if b is largest or (len(b) > 1 and "word" not in map(kind_of_cell, b[0].cells)))
    return blocks[0] if first else next(bare)


def _first_data(rows: Sequence[Row], shape: Shape, *, headed: bool) -> Row | None:
    for row, following in pairwise(rows if shape.numeric else ()):
        headed = headed or shape.is_heading(row)
        # A title such as "Made 2021-03-04 10:00" may fit the columns by chance.
        title = not headed and "word" in map(kind_of_cell, row.cells) and shape.is_heading(following)
        if shape.is_data(row) and not title:
            return row
    return rows[-1] if rows else None


def _names_by_number(first: Row, rows: Sequence[Row], shape: Shape) -> bool:
    """Whether a row of numbers is a header: years over other things, or 0, 1, 2 after a blank corner."""
    later = [row for row in rows if row.line_number > first.line_number][:ROWS_JUDGED]
    numbers = [cell.strip() for cell in first.cells if kind_of_cell(cell) == "value"]
    if not later or any(shape.is_heading(row) for row in rows if row.line_number == first.line_number - 1):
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


def _names_by_time(above: Sequence[Row], first: Row | None) -> Row | None:
    """The row just above the data, if it has years or dates over other things, beside names such as Lat."""
    if not (above and first):
        return None
    pairs = zip(above[-1].cells, first.cells, strict=False)
    under = [Header.of(cell).is_time for name, cell in pairs if Header.of(name).is_time]
    return above[-1] if under.count(False) > max(under.count(True), 2) and not above[-1].is_comment else None


def _refuse_odd_first_row(body: Sequence[Row], spaced: bool, place: Callable[[int], str]) -> None:
    if len(body) < 3:
        return
    first, *rest = body[:ROWS_JUDGED]
    # pandas heads nameless columns 0, 1, 2, and writes every float with a decimal mark.
    counts = len(first.cells) > 1 and first.cells == list(map(str, range(len(first.cells))))
    numbers_columns = counts and all(re.search("[.,]|^$", cell) for row in rest for cell in row.cells)
    shorter = not spaced and all(len(first.cells) < len(row.filled) for row in rest)
    if numbers_columns or shorter:
        raise DataError(
            f"{place(first.line_number)}: {first.quote()} is unlike the rows below, so it may not be data. "
            f"Give --skip {first.line_number} to leave it out, or --skip {first.line_number - 1} to read it."
        )


def _header_among(above: Sequence[Row], shape: Shape, spaced: bool) -> Row | None:
    """The fullest of the headings that stand together above the data; of equals, the first."""
    together: list[Row] = []
    for row in above:
        fits = not spaced or 0 <= shape.fields - len(row.cells) <= 1
        if shape.is_heading(row) and fits and not row.is_comment:
            together = (
                [*together, row] if together and together[-1].line_number == row.line_number - 1 else [row]
            )
    if together:
        return max(
            together, key=lambda row: (len(row.cells) == shape.fields, len(row.filled), not _is_prose(row))
        )
    if above and above[-1].is_comment and "@" not in above[-1].cells[0]:
        # NumPy and gnuplot write the header as a comment.
        first, *rest = above[-1].cells
        bare = first.strip().lstrip("#%")
        row = Row(above[-1].line_number, [bare, *rest] if bare else rest)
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
            units = not all(map(_SPOILT.match, shape.words(row)))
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
                f"{place(row.line_number)}: {row.quote()} has both words and numbers, so it is unclear where "
                "the table starts. Correct it if it is data, name its columns if it is the header, or give "
                f"--skip {row.line_number}."
            )
    return len(rows)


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
    if separator == "," and 2 < used <= len(texts) and all(len(row.cells) > len(texts) for row in body):
        _refuse_torn_thousands(body, used < len(texts), place)
    if len(texts) >= used or not body:
        return texts, False
    # The extra field could as well be the rest of 2,5 or 1,500.
    torn = all(_TORN.search(row.text) for row in body if len(row.filled) == used)
    if len(texts) == used - 1 and _start_with_row_names(body, torn):
        return ["", *texts], True
    remedy = (
        "If numbers hold a comma, put them in quotes; otherwise correct the header."
        if torn and separator == ","
        else f"Correct the header, or give --skip {header.line_number} and choose columns by position."
    )
    raise DataError(
        f"{place(header.line_number)}: the header has {counted(len(texts), 'field')}, but the rows below "
        f"have {used}. {remedy}"
    )


def _refuse_torn_thousands(body: Sequence[Row], last_is_empty: bool, place: Callable[[int], str]) -> None:
    """Rows that are all longer than the header may end with a spare comma, or each hold an unquoted 1,000."""
    found = [_THOUSANDS.search(row.text) for row in body]
    torn = [match for match in found if match]
    if torn and len(torn) == len(body) and (last_is_empty or any(match[1][0] == "0" for match in torn)):
        raise DataError(
            f"{place(body[0].line_number)}: the rows have more fields than the header, and "
            f"{torn[0][0].lstrip(',')} could be one number. If it is, put such numbers in quotes; if not, "
            "end the header with as many commas as the rows have to spare."
        )


def _start_with_row_names(body: Sequence[Row], torn: bool) -> bool:
    names = [row.cells[0].strip() for row in body]
    if len(set(names)) < len(names):
        return False
    counting = any(names == [str(start + i) for i in range(len(names))] for start in (0, 1))
    return body[0].text.startswith('"') or ((counting or not any(map(is_number, names))) and not torn)


def _describe(
    rows: Sequence[Row], header: Row | None, leading: Sequence[Row], body: Sequence[Row], has_row_names: bool
) -> list[str]:
    notes = []
    top = header or (body[0] if body else rows[0])
    if titles := [row for row in rows if row.line_number < top.line_number and not row.is_comment]:
        notes.append(f"Ignored {counted(len(titles), 'line')} above the table, from {titles[0].quote()}.")
    if leading:
        notes.append(f"Ignored {counted(len(leading), 'line')} under the header, from {leading[0].quote()}.")
    if not body:
        notes.append("There are no rows of data under the header.")
    if has_row_names:
        notes.append("The header is one field short, so the first column is taken for the rows' names.")
    if header is None and ("word" in map(kind_of_cell, top.cells) or top.filled[:2] == ["0", "1"]):
        notes.append(
            f"Found no header: {top.quote()} is read as data. If it is not, give --skip {top.line_number}."
        )
    return notes
