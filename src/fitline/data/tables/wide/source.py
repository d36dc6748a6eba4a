"""A wide table as a Source of blocks. Whatever reads those need not know that it was wide."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fitline.data.crossing import Crossing, crossed_name, crossed_order
from fitline.data.label_order import declared_order
from fitline.data.labels import as_label
from fitline.data.places import MOST_WIDE_COLUMNS, column_of, is_cell, line_of
from fitline.data.request import Columns, Progress, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.groups import GroupLabels
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import Settled, settle_here
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Table, Wanted
from fitline.data.tables.wide.headers import Header, read_headers
from fitline.data.tables.wide.long_table import LongTable
from fitline.data.tables.wide.offer import across_option, wide_range
from fitline.exceptions import DataError, OptionError
from fitline.moments.source import Block, GroupName, Label, parts_of
from fitline.text import quoted

T = TypeVar("T")


class WideSource:
    """Labelled by the groups that were asked for; or else by the first column of text, or by the line."""

    y_columns: tuple[str, ...] = ()
    derived_from = None, None

    def __init__(
        self, data: object, columns: Columns, reading: Reading, progress: Progress | None, *, alone: bool
    ) -> None:
        wanted = Wanted(columns.named, usable=2, ranges=[str(columns.across)], is_wide=True)
        wide = opened(data, wanted, reading, progress)
        self._across = across = _find_across(wide, str(columns.across), reading)
        self._x = read_headers(wide, across, reading)
        self._table = table = LongTable(wide, across, self._x)
        self.names, self._alone = table.names, alone
        y_unit, *others = set(map(wide.unit, across)) - {None} or {None}
        if others:
            raise DataError(f"{wide.subject}: the range has several units. Convert it to one.")
        self.stated_units = self._x.unit, y_unit
        groups = [choice.find(table, each) for each in parts_of(columns.group)]
        groups = groups or _first_of_text(wide, across, reading)
        self.group_name: GroupName | None = crossed_name(list(map(table.name, groups))) or table.row_word
        self.label_order = crossed_order([declared_order(table.as_given(group)) for group in groups])
        self.notes: Sequence[str] = ()
        remark = (
            f"The {len(across):,} headers from {quoted(wide.name(across[0]))} to "
            f"{quoted(wide.name(across[-1]))} are x, and each cell under them counts as a row."
        )
        table.notes = [*table.notes, remark, *self._x.notes]
        slots = [Slot(table.y, "numbers"), *(Slot(group, GroupLabels) for group in groups)]
        reading = replace(reading, date_format=None)  # it was for the headers
        self.scan = Scan(table, slots, reading, progress, fitted=1)

    def place(self, line: int) -> str:
        row = self._table.place(line)
        return f"{row}, {self._table.mention(column_of(line))}" if is_cell(line) else row

    def blocks(self) -> Iterator[Block]:
        crossing = Crossing()
        lines: list[Label] = []
        for batch, (y, *others) in self.scan.batches():
            read = zip(others, self.scan.readers[1:], strict=False)
            coded = [(values.array, reader.labels) for values, reader in read if isinstance(reader, Labels)]
            places = batch.line_array
            if not coded:
                own, codes = np.unique(line_of(places), return_inverse=True)
                coded = [(len(lines) + codes, lines)]
                lines += own.tolist() if self._alone else map(self.place, own.tolist())
            group, labels = crossing.of(coded) if self.group_name else (None, ())
            x = self._x.values[column_of(places) - self._across.start]
            yield Block(x, y.array, places, None, group, labels, y.absent)


def open_wide_tables(
    parts: Sequence[object],
    columns: Columns,
    reading: Reading,
    use: Callable[[WideSource], T],
    progress: Progress | None = None,
) -> tuple[list[WideSource], Settled[T]]:
    """As `open_tables`. A first reading shows whether there is only one line, which then needs no label."""
    sources = [WideSource(part, columns, reading, progress, alone=len(parts) == 1) for part in parts]
    settled = settle_here(sources, sources[0].scan.reading, _some_labels)
    is_one_line = columns.group is None and len(set().union(*settled.results)) < 2
    for source, notes in zip(sources, settled.notes_of_parts, strict=True):
        source.notes = [*notes, *settled.notes]
        if is_one_line:
            source.group_name, source.label_order = None, ()
    results = list(map(use, sources))
    return sources, Settled(settled.plans, results, settled.notes_of_parts, settled.notes)


def _some_labels(source: WideSource) -> set[Label | None]:
    """Enough to tell one line from several. None stands for a row without a label."""
    found: set[Label | None] = set()
    for block in source.blocks():
        assert block.group is not None
        found |= {None if code < 0 else block.labels[code] for code in np.unique(block.group)[:2]}
    return found


def _find_across(table: Table, wanted: str, reading: Reading) -> range:
    try:
        span = _by_values(table, wanted) or choice.find_range(table, wanted)
        if span is None or len(span) < 2:
            raise DataError(
                f"--across takes a range of columns, as FIRST..LAST, and {quoted(wanted)} is none among "
                f"{choice.listing(table, range(len(table.header)))}."
            )
    except DataError as error:
        ends = wide_range(table, reading)
        advice = f" Give {across_option(ends)} for all that look like x." if ends else ""
        raise DataError(f"{error}{advice}") from None
    if span.stop > MOST_WIDE_COLUMNS:
        raise OptionError(f"--across takes only a table's first {MOST_WIDE_COLUMNS:,} columns.")
    return span


def _by_values(table: Table, wanted: str) -> range | None:
    """1960..2023 also names "X1960" to "X2023", and "1960 [YR1960]" to "2023 [YR2023]"."""
    ends = wanted.split("..")
    if len(ends) != 2 or any(choice.matches(table, end) for end in ends):
        return None
    values = [Header.of(text).value for text in table.header]
    if any(not end or values.count(end) != 1 for end in ends):
        return None
    return range(values.index(ends[0]), values.index(ends[1]) + 1)


def _first_of_text(table: Table, across: range, reading: Reading) -> list[int]:
    """One with gaps, such as a province beside its country, would lose rows. So it comes last."""
    others = (column for column in range(len(table.header)) if column not in across)
    of_text = [column for column in others if choice.kind_at_start(table, column, reading) == "other"]

    def gaps(column: int) -> int:
        return sum(as_label(cell) is None for cell in table.sample(column))

    return sorted(of_text, key=gaps)[:1]
