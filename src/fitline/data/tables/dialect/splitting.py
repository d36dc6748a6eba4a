"""Cutting lines of text into cells, exactly and slowly."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence

from fitline.core.errors import DataError
from fitline.data.tables.dialect.layout import Row
from fitline.data.tables.dialect.pieces import LONGEST_LINE

_QUOTED = r'"(?:[^"]|"")*"(?![^ \t])'
# A cell of space-aligned text ends at any space, or only at two, or at any but that before a time or a unit.
WORD = re.compile(rf"{_QUOTED}|[^ \t]+")
_PHRASE = re.compile(rf"{_QUOTED}|[^ \t]+(?: [^ \t]+)*")
_STAMPED = re.compile(rf"{_QUOTED}|(?:[0-9]+[-/.]){{2}}[0-9]+ [0-9]+:[^ \t]+(?: [AP]M\b)?|[^ \t]+")
NAMES = (_PHRASE, WORD, re.compile(rf"{_QUOTED}|[^ \t]+(?: [(\[][^)\]]*[)\]])?"))
_END = "\ufffe"  # a last line, to be swallowed by a quote that is never closed

Span = tuple[int, int]


def lines_of(data: bytes) -> list[str]:
    text = io.StringIO(data.decode(errors="replace"), newline=None).read()
    return text.removesuffix("\n").split("\n") if text else []


def separated(lines: Sequence[str], first: int, separator: str, place: Callable[[int], str]) -> list[Row]:
    """The rows in these lines, of which the first has the number `first`."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))  # a map's shape is one long cell
    # A quote in a comment opens nothing.
    fed = [(line.replace('"', "'") if line.startswith("# ") else line) + "\n" for line in lines]
    reader = csv.reader([*fed, _END], delimiter=separator, skipinitialspace=True)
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


def _check_quotes(lines: Sequence[str], fields: int, separator: str) -> None:
    """A cell may span lines, but stray quotes must not swallow rows."""
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    if fields > 1 and all(line.count(separator) == fields - 1 for line in lines):
        raise csv.Error


def spaced(lines: Sequence[str], first: int, cell: re.Pattern[str]) -> list[Row]:
    return [Row(first + i, [_unquoted(c) for c in cell.findall(line)], line) for i, line in enumerate(lines)]


def cell_pattern(heading: str, lines: Sequence[str]) -> re.Pattern[str]:
    """The way that cuts most lines to fit the heading, or else gives the most rows of one length."""
    ways = [WORD]
    if any(len(_STAMPED.findall(line)) < len(WORD.findall(line)) for line in lines):
        ways.insert(0, _STAMPED)
    joins_numbers = any(re.search(r"(?:^|  )[-+.,0-9eE]+ [-+]?[.,0-9]+(?:  |$)", line) for line in lines)
    padded = any("  " in line for line in lines[len(lines) // 2 :][:1])
    holds_spaces = any(len(_PHRASE.findall(line)) < len(WORD.findall(line)) for line in lines)
    if padded and holds_spaces and not joins_numbers:
        ways.insert(0, _PHRASE)
    named = {len(name.findall(heading)) for name in NAMES}

    def merit(cell: re.Pattern[str]) -> tuple[bool, int]:
        lengths = Counter(len(cell.findall(line)) for line in lines)
        fits = ((n in named and 2 * rows > len(lines), rows) for n, rows in lengths.items() if n > 1)
        return max(fits, default=(False, cell is WORD))

    return max(ways, key=merit)


def column_spans(rows: Sequence[Row], cell: re.Pattern[str]) -> list[Span]:
    """Where each column lies on the line, if these rows of equal length are padded into columns."""
    found = zip(
        *([match.span() for match in cell.finditer(row.text.expandtabs())] for row in rows), strict=True
    )
    spans = [(min(start for start, _ in column), max(end for _, end in column)) for column in found]
    apart = all(left[1] < right[0] for left, right in zip(spans, spans[1:], strict=False))  # noqa: RUF007
    return spans if apart and any("  " in row.text for row in rows) else []


def placed(row: Row, cell: re.Pattern[str], spans: Sequence[Span]) -> list[str] | None:
    """A row's cells under the columns they stand in, or None if one stands in none or in several."""
    cells = [""] * len(spans)
    for match in cell.finditer(row.text.expandtabs()):
        under = [i for i, (start, end) in enumerate(spans) if match.start() < end and start < match.end()]
        if len(under) != 1:
            return None
        cells[under[0]] = f"{cells[under[0]]} {_unquoted(match[0])}".strip()
    return cells


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
