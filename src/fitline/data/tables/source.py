"""A table as a Source of blocks."""

from collections.abc import Iterator, Sequence

from fitline.core.errors import OptionError
from fitline.core.source import Block
from fitline.core.text import quoted
from fitline.data.request import Columns, Progress, Reading
from fitline.data.tables.columns import choice, hints
from fitline.data.tables.columns.dates import Dates
from fitline.data.tables.columns.labels import GroupLabels
from fitline.data.tables.columns.numbers import Numbers, as_floats
from fitline.data.tables.columns.scan import Reader, Scan
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Table, Wanted


class TableSource:
    def __init__(self, table: Table, columns: Columns, reading: Reading, progress: Progress | None) -> None:
        x, y, weight, group = (
            None if wanted is None else choice.find(table, wanted)
            for wanted in (columns.x, columns.y, columns.weight, columns.group)
        )
        x, y = choice.choose_xy(table, reading, x, y, [c for c in (weight, group) if c is not None])
        self.names = (table.name(x), table.name(y)) if any(table.header) else ("x", "y")
        self.group_name = None if group is None else table.name(group)
        self.place = table.place
        comparisons = [Comparison(table, test, reading) for test in reading.where]
        format_is_free = not any(isinstance(c.reader, Dates) and c.column != x for c in comparisons)
        dated = choice.kind_of(table, x, reading) == "dates" or bool(reading.date_format and format_is_free)
        self._hints = hints.times_apart(table, x) if dated else hints.dates_as_numbers(table, x)
        self._weighted = weight is not None
        if weight is not None and any(table.header) and not choice.matches(table, str(columns.weight)):
            if weight in (x, y):
                raise OptionError(
                    f"The weights or sigma are a column, and position {columns.weight} is "
                    f"{quoted(table.name(weight))}, which is being fitted. If that is meant, give its name."
                )
            self._hints = [*self._hints, f"The rows are weighted by {table.mention(weight)}."]
        self._groups = None if group is None else GroupLabels(table, group, reading)
        readers: list[Reader] = [(Dates if dated else Numbers)(table, x, reading), Numbers(table, y, reading)]
        readers += [] if weight is None else [Numbers(table, weight, reading)]
        readers += [self._groups] if self._groups else []
        self._scan = Scan(table, readers, comparisons, reading, progress)

    @property
    def notes(self) -> Sequence[str]:
        return [*self._scan.notes, *self._hints, *(self._groups.notes if self._groups else ())]

    def blocks(self) -> Iterator[Block]:
        for batch, (x, y, *others) in self._scan.batches():
            absent = y.absent if x.absent is None else x.absent if y.absent is None else x.absent | y.absent
            yield Block(
                x.array,
                y.array,
                batch.lines,
                weight=as_floats(others[0]) if self._weighted else None,
                group=others[-1].array if self._groups else None,
                labels=self._groups.labels if self._groups else (),
                absent=absent,
            )


def open_table(
    data: object, columns: Columns, reading: Reading, progress: Progress | None = None
) -> TableSource:
    """The chosen columns of a file ("-" is standard input), or of a pandas or polars frame."""
    named = [c for c in (columns.x, columns.y, columns.weight, columns.group) if c is not None]
    return TableSource(opened(data, Wanted(named, usable=2), reading, progress), columns, reading, progress)
