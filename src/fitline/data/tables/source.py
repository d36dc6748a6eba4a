"""A table as a Source of blocks."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from fitline.data.crossing import Crossing, crossed_name, crossed_order
from fitline.data.label_order import declared_order
from fitline.data.request import Columns, Progress, Reading
from fitline.data.tables.columns import choice, hints
from fitline.data.tables.columns.cells import format_of
from fitline.data.tables.columns.groups import GroupLabels
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import Settled, settle_here
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Table, Wanted
from fitline.exceptions import OptionError
from fitline.moments.source import Block, parts_of
from fitline.text import quoted

T = TypeVar("T")


class TableSource:
    """The chosen columns of a file ("-" is standard input) or a frame, read as `scan.plan` says."""

    def __init__(
        self,
        data: object,
        columns: Columns,
        reading: Reading,
        progress: Progress | None = None,
        part: str = "",
    ) -> None:
        table = opened(data, Wanted(columns.named, usable=2), reading, progress)
        table.part = part
        self.place = table.place
        is_empty = bool(table.title or part) and not any(
            len(table.sample(c)) for c in range(len(table.header))
        )
        named = columns.x, columns.y, columns.weight
        x, y, weight = (None if wanted is None else choice.find(table, wanted) for wanted in named)
        groups = [choice.find(table, wanted) for wanted in parts_of(columns.group)]
        if len(set(groups)) < len(groups) and not is_empty:
            raise OptionError(
                f"The groups name {table.mention(max(groups, key=groups.count))} twice. Keep one."
            )
        if is_empty:
            x, y = x or 0, y or 0  # there are no cells to choose by
        x, y = choice.choose_xy(table, reading, x, y, [c for c in (weight, *groups) if c is not None])
        self.names = (table.name(x), table.name(y)) if any(table.header) else ("x", "y")
        self.group_name = crossed_name([table.name(group) for group in groups])
        self.label_order = crossed_order([declared_order(table.as_given(group)) for group in groups])
        self.notes: Sequence[str] = ()
        slots = [Slot(x, "dates" if _format_is_for(table, x, y, reading) else None), Slot(y)]
        dated = slots[0].kind or choice.kind_of(table, x, reading) == "dates"
        remarks = [] if dated else hints.counts_of_days(table, x)
        self._weighted = weight is not None
        if weight is not None and any(table.header) and not choice.matches(table, str(columns.weight)):
            if weight in (x, y) and not is_empty:
                raise OptionError(
                    f"The weights or sigma are a column, and position {columns.weight} is "
                    f"{quoted(table.name(weight))}, which is being fitted. If that is meant, give its name."
                )
            remarks.append(f"The rows are weighted by {table.mention(weight)}.")
        slots += [] if weight is None else [Slot(weight, "numbers")]
        slots += [Slot(group, GroupLabels) for group in groups]
        self.scan = Scan(table, slots, reading, progress, remarks)

    def blocks(self) -> Iterator[Block]:
        crossing = Crossing()
        for batch, (x, y, *others) in self.scan.batches():
            read = zip(others, self.scan.readers[2:], strict=False)
            coded = [(values.array, reader.labels) for values, reader in read if isinstance(reader, Labels)]
            group, labels = crossing.of(coded) if coded else (None, ())
            absent = y.absent if x.absent is None else x.absent if y.absent is None else x.absent | y.absent
            yield Block(
                x.array,
                y.array,
                batch.lines,
                weight=as_floats(others[0]) if self._weighted else None,
                group=group,
                labels=labels,
                absent=absent,
            )


def open_tables(
    parts: Sequence[object],
    columns: Columns,
    reading: Reading,
    use: Callable[[TableSource], T],
    progress: Progress | None = None,
) -> tuple[list[TableSource], Settled[T]]:
    """All the parts of a data set, settled, with what `use` makes of each when it reads it to its end."""
    sources = [TableSource(part, columns, reading, progress) for part in parts]
    settled = settle_here(sources, reading, use)
    for source, notes in zip(sources, settled.notes_of_parts, strict=True):
        source.notes = [*notes, *settled.notes]
    return sources, settled


def open_table(
    data: object, columns: Columns, reading: Reading, progress: Progress | None = None
) -> TableSource:
    """One table, settled."""
    return open_tables([data], columns, reading, lambda source: deque(source.blocks(), 0), progress)[0][0]


def _format_is_for(table: Table, x: int, y: int, reading: Reading) -> bool:
    """Whether --date-format makes dates of x, whatever its cells look like."""
    if not (date_format := format_of(reading)):
        return False
    others = {y, *(Comparison(table, test, reading).column for test in reading.where)} - {x}
    if not any(choice.kind_of(table, column, reading) == "dates" for column in others):
        return True
    return choice.kind_of(table, x, reading) == "numbers" and choice.fits(table.sample(x), date_format)
