"""Cutting lines of text into cells, exactly and slowly."""

import csv
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

from fitline.data.tables.dialect.pieces import LONGEST_LINE, undecodable
from fitline.data.tables.dialect.shape import REMARK, Row, kind_of_cell, spread
from fitline.exceptions import DataError

if TYPE_CHECKING:
    from _csv import Reader

_QUOTED = r'"(?:[^"]|"")*"(?![^ \t])'
# A cell of space-aligned text ends at any space, or only at two, or at any but that before a time or a unit.
WORD = re.compile(rf"{_QUOTED}|[^ \t]+")
_PHRASE = re.compile(rf"{_QUOTED}|[^ \t]+(?: [^ \t]+)*")
_STAMPED = re.compile(rf"{_QUOTED}|(?:[0-9]+[-/.]){{2}}[0-9]+ [0-9]+:[^ \t]+(?: [AP]M\b)?|[^ \t]+")
_CLOCKED = re.compile(rf"{_QUOTED}|[0-9]+:[^ \t]+ [AP]M\b|[^ \t]+")
_NAMES = (_PHRASE, WORD, re.compile(rf"{_QUOTED}|[^ \t]+(?: [(\[][^)\]]*[)\]])?"))
_END = "\ufffe"  # a last line, to be swallowed by a quote that is never closed
_FORMS_TRIED = 6
_LINES_TRIED = 20
_WIDEST_PRINTED = 1000

Span = tuple[int, int]


def lines_of(data: bytes, first: int, place: Callable[[int], str]) -> list[str]:
    """The lines of a piece, of which the first has the number `first`."""
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        # Files that are joined end to end each bring their byte-order mark.
        text = data.decode().replace("\ufeff", "")
    except UnicodeDecodeError as error:
        raise undecodable(place(first + data.count(b"\n", 0, error.start)), "utf-8") from None
    return text.removesuffix("\n").split("\n") if text else []


def cells_of(line: str, separator: str) -> list[str]:
    """One line, cut on trial."""
    if separator == " ":
        return spaced([line], 0, WORD)[0].cells
    return next(_reader([line], separator))


def separated(lines: Sequence[str], first: int, separator: str, place: Callable[[int], str]) -> list[Row]:
    # A quote in a comment opens nothing.
    fed = [(line.replace('"', "'") if '"' in line and REMARK.match(line) else line) + "\n" for line in lines]
    reader = _reader([*fed, _END], separator)
    rows: list[Row] = []
    start = 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                _check_quotes(fed[start : reader.line_num], len(cells), separator)
            if start < len(lines):
                rows.append(Row(first + start, cells, lines[start]))
            start = reader.line_num
    except csv.Error:
        raise DataError(
            f"{place(first + start)}: a quote opens here and does not close as it should. "
            'Remove it, or write the cell in quotes with its own quote doubled ("").'
        ) from None
    return rows


def _reader(lines: Sequence[str], separator: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))  # a map's shape is one long cell
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _check_quotes(lines: Sequence[str], fields: int, separator: str) -> None:
    """A cell may span lines, but stray quotes must not swallow rows."""
    list(_reader(lines, separator, strict=True))
    if fields > 1 and all(line.count(separator) == fields - 1 for line in lines):
        raise csv.Error


def spaced(lines: Sequence[str], first: int, cell: re.Pattern[str]) -> list[Row]:
    return [Row(first + i, [_unquoted(c) for c in cell.findall(line)], line) for i, line in enumerate(lines)]


class Spacing:
    """How a table that is parted by spaces cuts its lines, and where its columns lie on them."""

    def __init__(self, heading: str, lines: Sequence[str]) -> None:
        padded = [line for line in lines if "  " in line]
        typical = padded if 2 * len(padded) > len(lines) else lines
        self.cell = _flush_right(heading, lines) or _cell_pattern(heading, typical)
        self.remark = ""  # the first that was left out
        # A remark can make up for an empty cell, so lines are alike only if they also end alike.
        alike = defaultdict[tuple[int, bool], list[str]](list)
        for line in lines:
            cells = self.cell.findall(line.expandtabs())
            alike[len(cells), kind_of_cell(cells[-1]) == "word"].append(line)
        forms = sorted(alike, key=lambda form: len(alike[form]), reverse=True)[:_FORMS_TRIED]
        self._fields, self._ends_with_word = forms[0] if forms else (0, False)
        self._spans: list[Span] = []
        # The full rows may be the fewest, or none: the columns are those under which most lines stand.
        ways = [(_spans(alike[form], self.cell), form[1]) for form in forms]
        if len(names := _spans([heading], _PHRASE)) > self._fields:
            ways = sorted([*ways, (names, False)], key=lambda way: len(way[0]) != len(names))
        tried = spread(padded, _LINES_TRIED) if 4 * len(padded) > len(lines) else []
        most = len(tried) // 2
        for spans, ends_with_word in ways:
            if spans and (count := sum(bool(self._placed(line, spans, join=False)) for line in tried)) > most:
                self._spans, self._fields, self._ends_with_word = spans, len(spans), ends_with_word
                most = count

    def rows(self, lines: Sequence[str], first: int) -> list[Row]:
        rows = spaced(lines, first, self.cell)
        return list(map(self._in_columns, rows)) if self._spans else rows

    def as_names(self, row: Row) -> Row:
        """A row of words cut to fit the columns, where names hold spaces or one column has none."""
        if len(row.cells) == self._fields or row.values(1):
            return row
        for way in (spaced([row.text], row.line_number, cell)[0] for cell in _NAMES):
            if len(way.cells) == self._fields:
                return way
        short = len(row.cells) == self._fields - 1 > 1 and not row.is_comment
        placed = short and self._placed(row.text, self._spans, join=False)
        return row._replace(cells=placed[0]) if placed and not placed[1] else row

    def _in_columns(self, row: Row) -> Row:
        if len(row.cells) == self._fields and (self._ends_with_word or kind_of_cell(row.cells[-1]) != "word"):
            return row
        prose = len(row.cells) > 1 and "  " not in row.text.expandtabs()
        if (
            prose
            or row.is_empty
            or row.is_comment
            or (not row.values(1) and "word" in map(kind_of_cell, row.cells))
        ):
            return row
        if not (placed := self._placed(row.text, self._spans, join=True)):
            return row
        self.remark = self.remark or placed[1]
        return row._replace(cells=placed[0])

    def _placed(self, line: str, spans: Sequence[Span], *, join: bool) -> tuple[list[str], str] | None:
        """The cell under each column, and any remark set off after the last; None if a cell stands astray."""
        cells, text = [""] * len(spans), line.expandtabs()
        for match in self.cell.finditer(text):
            start, end = match.span()
            under = range(
                bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0))
            )
            if under.start == len(spans) and text[start - 2] == " " and kind_of_cell(match[0]) == "word":
                return cells, text[start:].strip()
            if len(under) != 1 or (cells[under[0]] and not join):
                return None
            cells[under[0]] = f"{cells[under[0]]} {_unquoted(match[0])}".strip()
        return cells, ""


def _spans(lines: Sequence[str], cell: re.Pattern[str]) -> list[Span]:
    """Where each column lies, if these lines of equal length are padded into columns."""
    found = ([match.span() for match in cell.finditer(line.expandtabs())] for line in lines)
    spans = [(min(column)[0], max(end for _, end in column)) for column in zip(*found, strict=True)]
    apart = all(left[1] < right[0] for left, right in pairwise(spans))
    return spans if apart and any("  " in line for line in lines) else []


def _flush_right(heading: str, lines: Sequence[str]) -> re.Pattern[str] | None:
    """Where every name ends above the end of a cell, as in a printed frame, those ends part the cells."""
    ends = {name.end() for name in WORD.finditer(heading)}
    if len(ends) < 2 or not lines or len(heading) > _WIDEST_PRINTED:
        return None
    for line in lines:
        if len(line.rstrip()) != max(ends) or not ends <= {word.end() for word in WORD.finditer(line)}:
            return None
    if all(re.match("[0-9]+ (?!days? )", line) for line in lines):
        ends.add(max(line.index(" ") for line in lines))  # an index, which has no name
    within = "".join(f"(?<!^.{{{end}}})" for end in sorted(ends))
    cell = re.compile(rf"{_QUOTED}|[^ \t]+(?:{within} [^ \t]+)*")
    if all(cell.findall(line) == WORD.findall(line) for line in lines):
        return WORD  # which is read far more quickly
    return None if any(_joins_values(line, cell) for line in lines) else cell


def _cell_pattern(heading: str, lines: Sequence[str]) -> re.Pattern[str]:
    """The way that cuts most lines to fit the heading, or else gives the most rows of one length."""
    ways = [
        way
        for way in (_PHRASE, _STAMPED, _CLOCKED)
        if any(len(way.findall(line)) < len(WORD.findall(line)) for line in lines)
    ]
    padded = any("  " in line for line in lines[len(lines) // 2 :][:1])
    if _PHRASE in ways and (not padded or any(_joins_values(line, _PHRASE) for line in lines)):
        ways.remove(_PHRASE)
    ways.append(WORD)
    named = {len(name.findall(heading)) for name in _NAMES}

    def merit(cell: re.Pattern[str]) -> tuple[bool, int]:
        lengths = Counter(len(cell.findall(line)) for line in lines)
        fits = ((n in named and 2 * rows > len(lines), rows) for n, rows in lengths.items() if n > 1)
        return max(fits, default=(False, cell is WORD))

    return max(ways, key=merit)


def _joins_values(line: str, cell: re.Pattern[str]) -> bool:
    """Whether this way makes one cell of values that only one space parts."""
    phrases = (_STAMPED.findall(phrase) for phrase in cell.findall(line) if " " in phrase)
    return any(len(cells) > 1 and {*map(kind_of_cell, cells)} == {"value"} for cells in phrases)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
