"""Rows of text, and what a table's rows of data look like."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from fitline.data.labels import PADDING
from fitline.data.tables.columns.cells import MISSING_MARK
from fitline.data.tables.columns.days import is_duration, is_plain_day
from fitline.data.tables.columns.spelling import is_number, without_unit
from fitline.text import quoted

COMMENT_SIGNS = "#%@"
FIGURE = re.compile(r"^[^\w(]*[0-9]|^\s*\([0-9.,]+\)")  # a value, or a try at one such as <0.5 or 12 kg
ROWS_JUDGED = 40
_CELLS_JUDGED = 50_000
_CELLS_SEARCHED = 500
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_SHEET_ERROR = re.compile(r"#(?:[A-Z/0_]+[!?]|N/A|NV|#{2,})")
# A line that is a comment however its cells are cut.
REMARK = re.compile(r"\s*(?:#+\s(?!of )|@\s|@\w+(?: +[A-Za-z][\w.]*)* *$)")
_COMMENTED_OUT = re.compile(r"\s*#[-+.0-9]")

T = TypeVar("T")


class Row(NamedTuple):
    line_number: int
    cells: list[str]
    text: str = ""  # as the file has it

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip(PADDING))]

    @property
    def is_empty(self) -> bool:
        return not "".join(self.cells).strip(PADDING)

    @property
    def is_comment(self) -> bool:
        """A first cell such as "#1", "#N/A", "# of rooms", "% fat" or "@name" makes no comment."""
        first = self.cells[0].strip() if self.cells else ""
        if not first or first[0] not in COMMENT_SIGNS or _SHEET_ERROR.fullmatch(first):
            return False
        if first[0] == "%":
            return bool(re.match(" *%(?: |$)", self.text)) and (first == "%" or len(self.cells) == 1)
        alone = first[0] == "#" and len(self.filled) == 1
        return alone or bool(REMARK.match(self.text or ",".join(self.cells)))

    @property
    def squeezed(self) -> str:
        """The row's content, however it is padded and cut."""
        return "".join("".join(self.cells).split()).strip(PADDING)

    def quote(self) -> str:
        return quoted(" ".join(self.filled))

    def values(self, most: int) -> int:
        """How many values it has, up to so many."""
        found = 0
        for cell in self.cells[:_CELLS_SEARCHED]:
            found += kind_of_cell(cell) == "value"
            if found == most:
                break
        return found


@lru_cache(maxsize=1 << 12)
def kind_of_cell(cell: str) -> Literal["empty", "mark", "value", "word"]:
    if _PLAIN_NUMBER.fullmatch(cell):
        return "value"
    text = cell.strip(PADDING)
    if not text or re.match(MISSING_MARK, text):
        return "mark" if text else "empty"
    is_value = re.search(r"\d", text) and (is_number(text) or is_duration(text) or is_plain_day(text))
    return "value" if is_value else "word"


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many of the items, evenly spaced."""
    return items[:: math.ceil(len(items) / most) or 1]


@dataclass(frozen=True)
class Shape:
    fields: int
    numeric: Sequence[int]  # the columns that mostly hold numbers or dates
    gappy: frozenset[int]  # the columns that have empty cells
    missing: Sequence[str]
    has_units: bool = False  # whether cells such as "5 kg" count as values

    @classmethod
    def of(cls, rows: Sequence[Row], missing: Sequence[str]) -> "Shape":
        fields = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
        alike = [row.cells for row in rows if len(row.cells) == fields]
        judged = spread(alike, min(ROWS_JUDGED, max(_CELLS_JUDGED // fields, 5)))
        kinds = [
            [kind_of_cell(cell) for cell in column if not missing or cell.strip() not in missing]
            for column in zip(*judged, strict=True)
        ]
        numeric = [i for i, seen in enumerate(kinds) if seen.count("value") >= max(seen.count("word"), 1)]
        gappy = frozenset(i for i, seen in enumerate(kinds) if "empty" in seen)
        # Such cells may as well be labels, so they count only where there is too little else to fit.
        if len(numeric) < 2:
            bare = [row._replace(cells=list(map(without_unit, row.cells))) for row in rows]
            if bare != list(rows):
                return replace(cls.of(bare, missing), has_units=True)
        return cls(fields, numeric, gappy, missing)

    def numbers(self, row: Row) -> list[str]:
        """What a row has in the numeric columns, with NA for what --missing names."""
        cells = (row.cells[column].strip() for column in self.numeric if column < len(row.cells))
        named = ["NA" if cell in self.missing else cell for cell in cells]
        return list(map(without_unit, named)) if self.has_units else named

    def words(self, row: Row) -> list[str]:
        return [cell for cell in self.numbers(row) if kind_of_cell(cell) == "word"]

    def tally(self, row: Row) -> Counter[str]:
        return Counter(map(kind_of_cell, self.numbers(row)))

    def is_data(self, row: Row) -> bool:
        seen = self.tally(row)
        fits = len(row.filled) <= self.fields
        return fits and not seen["word"] and seen["value"] >= min(2, len(self.numeric)) and not row.is_comment

    def is_comment(self, row: Row) -> bool:
        """Whether the row is a comment, or a row of numbers that is commented out with #."""
        return row.is_comment or bool(_COMMENTED_OUT.match(row.cells[0]) and 0 in self.numeric)

    def is_heading(self, row: Row) -> bool:
        """Whether the row has words in the columns of numbers, and more cells than a title has."""
        seen = self.tally(row)
        several = len(row.filled) > 1 or self.fields == 1 or (self.fields == 2 and not row.cells[0].strip())
        return several and not seen["value"] and bool(seen["word"] or not self.numeric)
