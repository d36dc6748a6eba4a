"""Where a row came from, as one integer: its source, its line, and in a wide table its column too."""

from typing import Any

SOURCE_SHIFT = 40  # the bits above these say which source
_IS_CELL = 1 << 39
_COLUMNS = 1 << 15
MOST_WIDE_LINES, MOST_WIDE_COLUMNS = _IS_CELL // _COLUMNS - 1, _COLUMNS


def cell_place(line: Any, column: Any) -> Any:
    """Cells' places are all different, and rise in the order of reading."""
    return _IS_CELL + line * _COLUMNS + column


def is_cell(place: Any) -> Any:
    """1 for the place of a cell, and 0 for that of a whole row."""
    return place // _IS_CELL % 2


def line_of(place: Any) -> Any:
    return place % _IS_CELL // _COLUMNS ** is_cell(place)


def column_of(place: Any) -> Any:
    """Of a cell, from 0."""
    return place % _COLUMNS
