"""A table as a Source of blocks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from fitline.data.crossing import Crossing, crossed_name, crossed_order
from fitline.data.label_order import declared_order
from fitline.data.request import Columns, Progress, Reading
from fitline.data.tables.columns import choice, hints
from fitline.data.tables.columns.cells import Values, either, format_of, known
from fitline.data.tables.columns.derived import worked_out
from fitline.data.tables.columns.groups import GroupLabels
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import Settled, settle_here
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.container.opening import opened
from fitline.data.tables.stacking import Stacking
from fitline.data.tables.table import Batch, Table, Wanted
from fitline.data.tables.wide.offer import offer, offering_across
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
        ranges = [name for name in parts_of(columns.y) if ".." in str(name)]
        table = opened(data, Wanted(columns.named, usable=2, ranges=ranges), reading, progress)
        table.part = part
        self.place = table.place
        with offering_across(table, columns, reading):
            self._choose(table, columns, reading, progress)

    def _choose(self, table: Table, columns: Columns, reading: Reading, progress: Progress | None) -> None:
        is_empty = bool(table.title or table.part) and not any(
            len(table.sample(c)) for c in range(len(table.header))
        )
        named_x, weight, sigma_x = (
            None if c is None else choice.find_values(table, c)
            for c in (columns.x, columns.weight, columns.sigma_x)
        )
        named_ys, several = _find_ys(table, columns)
        groups = [choice.find(table, wanted) for wanted in parts_of(columns.group)]
        by = groups[:-1] if columns.clustered else groups
        for option, names in (("y", [each.name for each in named_ys]), ("by", map(table.name, by))):
            for column, times in Counter(names).most_common(1):
                if times > 1 and not is_empty:
                    raise OptionError(f"{option} has {quoted(column)} twice. Keep one, or rename one.")
        ys, spreads = [each.column for each in named_ys], [each for each in (weight, sigma_x) if each]
        x, y = named_x.column if named_x else None, next(iter(ys), None)
        if is_empty:
            x, y = x or 0, y or 0  # there are no cells to choose by
        x, y = choice.choose_xy(table, reading, x, y, [*(each.column for each in spreads), *ys[1:], *groups])
        ys = ys or [y]
        fitted = [named_x or choice.as_it_is(table, x), *(named_ys or [choice.as_it_is(table, y)])]
        self._derived = [each.derived for each in (*fitted, *spreads)]
        self.y_columns = tuple(each.name for each in named_ys) if several else ()
        headed = any(table.header)
        of_x, of_y = (
            each.name if headed or each.derived else usual for each, usual in zip(fitted, "xy", strict=False)
        )
        self.names = of_x, "y" if several else of_y
        from_x, from_y = (each.source if each else None for each in self._derived[:2])
        self.derived_from = from_x, None if several else from_y
        group_names = [table.name(group) for group in groups]
        self.group_name = crossed_name(["column", *group_names] if several else group_names)
        orders = [declared_order(table.as_given(group)) for group in groups]
        self.label_order = crossed_order([self.y_columns, *orders] if several else orders)
        self.notes: Sequence[str] = ()
        slots = [
            Slot(
                x, "dates" if _format_is_for(table, x, ys, reading) else None, wall_clock=columns.wall_clock
            ),
            *map(Slot, ys),
        ]
        dated = slots[0].kind or choice.kind_of(table, x, reading) == "dates"
        remarks = [] if dated else hints.counts_of_days(table, x)
        remarks += offer(table, columns, reading) if several and not named_x else []
        self._weighted, self._errs_in_x = weight is not None, sigma_x is not None
        for each in (*fitted, *spreads):
            if each.derived and choice.kind_of(table, each.column, reading) == "durations":
                remarks.append(f"{quoted(each.name)} is worked out from seconds.")
        for chosen, wanted, what, remark in (
            (weight, columns.weight, "The weights or sigma", "The rows are weighted by"),
            (sigma_x, columns.sigma_x, "The errors of x", "The errors of x are in"),
        ):
            if not chosen:
                continue
            slots.append(Slot(chosen.column, "numbers"))
            if headed and not chosen.derived and not choice.matches(table, str(wanted)):
                if chosen.column in (x, *ys) and not is_empty:
                    raise OptionError(
                        f"{what} are a column, and position {wanted} is {quoted(chosen.name)}, "
                        "which is being fitted. If that is meant, give its name."
                    )
                remarks.append(f"{remark} {table.mention(chosen.column)}.")
        slots += [Slot(group, GroupLabels) for group in groups]
        self.scan = Scan(table, slots, reading, progress, remarks, len(ys))

    def blocks(self) -> Iterator[Block]:
        crossing, stacking, count = Crossing(), Stacking(self.y_columns), len(self.y_columns) or 1
        for batch, columns in self.scan.batches():
            x, *others = self._worked_out(batch, columns) if any(self._derived) else columns
            read = zip(others, self.scan.readers[1:], strict=False)
            coded = [(values.array, reader.labels) for values, reader in read if isinstance(reader, Labels)]
            group, labels = crossing.of(coded) if coded else (None, ())
            weight = as_floats(others[count]) if self._weighted else None
            sigma_x = as_floats(others[count + self._weighted]) if self._errs_in_x else None
            blocks = [
                Block(
                    x.array,
                    y.array,
                    batch.line_numbers,
                    weight,
                    group,
                    labels,
                    either(x.absent, y.absent),
                    sigma_x,
                )
                for y in others[:count]
            ]
            yield from stacking.of(blocks) if self.y_columns else blocks

    def _worked_out(self, batch: Batch, columns: Sequence[Values]) -> list[Values]:
        """A row that is left out anyway, for a missing value or a weight of 0, is not judged."""
        count = len(self.y_columns) or 1
        counts = known(columns[0]) & np.any([known(y) for y in columns[1 : 1 + count]], axis=0)
        if self._weighted:
            counts &= known(weights := columns[1 + count])
            if not self._derived[1 + count]:
                counts &= as_floats(weights) != 0
        for labels in columns[len(self._derived) :]:
            counts &= labels.array >= 0
        return worked_out(self._derived, self.scan.table, batch, columns, counts)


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


def _find_ys(table: Table, columns: Columns) -> tuple[list[choice.Chosen], bool]:
    """The columns of y, and whether they were asked for as several."""
    ys: list[choice.Chosen] = []
    several = isinstance(columns.y, tuple)
    for wanted in parts_of(columns.y):
        span = choice.find_range(table, wanted)
        ys += [choice.as_it_is(table, c) for c in span] if span else [choice.find_values(table, wanted)]
        several = several or bool(span)
    if several and not columns.several_y:
        raise OptionError("Only fit takes several columns of y, and not with a window. Name one.")
    return ys, several


def _format_is_for(table: Table, x: int, ys: Sequence[int], reading: Reading) -> bool:
    """Whether --date-format makes dates of x, whatever its cells look like."""
    if not (date_format := format_of(reading)):
        return False
    others = {*ys, *(Comparison(table, test, reading).column for test in reading.where)} - {x}
    if not any(choice.kind_of(table, column, reading) == "dates" for column in others):
        return True
    return choice.kind_of(table, x, reading) == "numbers" and choice.fits(table.sample(x), date_format)
