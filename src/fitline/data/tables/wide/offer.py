"""Seeing that a table is wide, so that a refusal can offer --across, filled in."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, pairwise

from fitline.data.request import Columns, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.spelling import typed_number
from fitline.data.tables.table import Table
from fitline.data.tables.wide.headers import CORNER, Header
from fitline.exceptions import DataError
from fitline.text import printable, quoted

_FEWEST = 3  # headers; two years side by side are as likely to be an x and a y


def wide_range(table: Table, reading: Reading) -> tuple[str, str] | None:
    """The first and last of the longest run of headers that look like values of x."""
    width = range(len(table.header))
    texts = table.header
    if not any(texts) and len(labels := table.sample(0)):  # a header of numbers passes for data
        row = next((row for row, label in enumerate(labels) if CORNER.fullmatch(str(label))), 0)
        texts = [str(table.sample(column)[row] or "").strip() for column in width]
    headers = list(map(Header.of, texts))
    runs = [list(run) for (kind, *_), run in groupby(width, lambda c: headers[c].form) if kind]
    run = max(runs, key=len, default=[])
    found = [headers[column] for column in run]
    if len(run) < _FEWEST or not _is_series(found):
        return None
    # Channels and trials are numbered too, but their rows have no names.
    has_labels = run[0] > 0 and choice.kind_at_start(table, 0, reading) == "other"
    if has_labels or (any(table.header) and all(header.is_time for header in found)):
        return texts[run[0]], texts[run[-1]]
    return None


def _is_series(headers: Sequence[Header]) -> bool:
    if headers[0].kind != "numbers":
        return len({header.value for header in headers}) == len(headers)
    steps = list(pairwise(typed_number(header.value, ".") or 0 for header in headers))
    return all(a < b for a, b in steps) or all(a > b for a, b in steps)


def across_option(ends: tuple[str, str]) -> str:
    """As it is typed in a shell."""
    return f"--across {shlex.quote(printable('..'.join(ends)))}"


def offer(table: Table, columns: Columns, reading: Reading) -> list[str]:
    """A sentence, if the table looks wide."""
    ends = wide_range(table, reading) if columns.several_y else None
    if not ends:
        return []
    given = " and ".join(f"-{axis}" for axis in "xy" if getattr(columns, axis) is not None)
    instead = f"in place of {given} " if given else ""
    return [
        f"If the headers {quoted(ends[0])} to {quoted(ends[1])} are x, give {across_option(ends)} "
        f"{instead}for a line along each row."
    ]


@contextmanager
def offering_across(table: Table, columns: Columns, reading: Reading) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(" ".join([str(error), *offer(table, columns, reading)])) from None
