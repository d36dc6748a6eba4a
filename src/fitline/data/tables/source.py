"""A table as a Source of blocks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from fitline.data.crossing import Crossing, crossed_name, crossed_order
from fitline.data.label_order import declared_order
from fitline.data.request import Columns, Progress, Reading
from fitline.data.tables.columns import choice, derived, hints
from fitline.data.tables.columns.cells import Values, either, format_of
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.groups import GroupLabels
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import Settled, settle_here
from fitline.data.tables.columns.spreads import (
    ERRORS_OF_X,
    WEIGHTS,
    find_spread,
    offering_constants,
    on_numbers,
)
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.columns.working import slots_of, worked_out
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
        # A constant must not be sought as a header, or a row of data that holds it would pass for one.
        named = [
            name for name in columns.named if not (name in columns.spreads and derived.is_constant(name))
        ]
        ranges = [name for name in named if ".." in str(name)]
        table = opened(data, Wanted(named, usable=2, ranges=ranges), reading, progress)
        table.part = part
        self.place = table.place
        with offering_across(table, columns, reading):
            self._choose(table, columns, reading, progress)

    def _choose(self, table: Table, columns: Columns, reading: Reading, progress: Progress | None) -> None:
        is_empty = bool(table.title or table.part) and not any(
            len(table.sample(c)) for c in range(len(table.header))
        )
        named_x = None if columns.x is None else derived.find_values(table, columns.x)
        with offering_constants(columns.spreads):
            spreads = [find_spread(table, name) for name in columns.spreads]
        named_ys, several = _find_ys(table, columns)
        groups = [choice.find(table, wanted) for wanted in parts_of(columns.group)]
        by = groups[:-1] if columns.clustered else groups
        for option, names in (("y", [each.name for each in named_ys]), ("by", map(table.name, by))):
            for column, times in Counter(names).most_common(1):
                if times > 1 and not is_empty:
                    raise OptionError(f"{option} has {quoted(column)} twice. Keep one, or rename one.")
        ys = [column for each in named_ys for column in each.columns]
        taken = [column for each in (named_x, *named_ys, *spreads) if each for column in each.columns]
        x, y = named_x.columns[0] if named_x else None, next(iter(ys), None)
        if is_empty:
            x, y = x or 0, y or 0  # there are no cells to choose by
        with offering_constants(columns.spreads):
            x, y = choice.choose_xy(table, reading, x, y, [*taken, *groups])
        ys = ys or [y]
        fitted = [named_x or derived.as_it_is(table, x), *(named_ys or [derived.as_it_is(table, y)])]
        self._chosen = [*fitted, *spreads]
        self.y_columns = tuple(each.name for each in named_ys) if several else ()
        headed = any(table.header)
        of_x, of_y = (
            each.name if headed or each.formula else usual for each, usual in zip(fitted, "xy", strict=False)
        )
        self.names = of_x, "y" if several else of_y
        self.derived_from = fitted[0].sources(table), None if several else fitted[1].sources(table)
        x_unit, *y_units = (None if each.formula else table.unit(each.columns[0]) for each in fitted)
        self.stated_units = x_unit, y_units[0] if len(set(y_units)) == 1 else None
        group_names = [table.name(group) for group in groups]
        self.group_name = crossed_name(["column", *group_names] if several else group_names)
        orders = [declared_order(table.as_given(group)) for group in groups]
        self.label_order = crossed_order([self.y_columns, *orders] if several else orders)
        self.notes: Sequence[str] = ()
        slots = [slot for each in fitted for slot in slots_of(each)]
        remarks = []
        if not fitted[0].is_date:
            kind: Kind | None = "dates" if _format_is_for(table, x, ys, reading) else None
            slots[0] = Slot(x, kind, wall_clock=columns.wall_clock)
            if not kind and choice.kind_of(table, x, reading) != "dates":
                remarks += hints.counts_of_days(table, x)
        remarks += offer(table, columns, reading) if several and not named_x else []
        self._weighted, self._errs_in_x = columns.weight is not None, columns.sigma_x is not None
        for each in self._chosen:
            remarks += derived.doubts(table, each)
            if each.formula and any(choice.kind_of(table, c, reading) == "durations" for c in each.columns):
                remarks.append(f"{quoted(each.name)} is worked out from seconds.")
        roles = [WEIGHTS] * self._weighted + [ERRORS_OF_X] * self._errs_in_x
        in_use = [] if is_empty else [each.columns[0] for each in fitted if not each.formula]
        for role, name, spread in zip(roles, columns.spreads, spreads, strict=True):
            remarks += on_numbers(table, role, name, spread, in_use)
        others = [slot for each in spreads for slot in slots_of(each, "numbers")]
        others += [Slot(group, GroupLabels) for group in groups]
        self.scan = Scan(table, [*slots, *others], reading, progress, remarks, len(slots))
        # A frame is read as arrays are, in one block. That joins a column's chunks by a copy, which pays
        # only for groups, since their rows are read twice. Several y would be copied over and over.
        chunks = {table.chunks(slot.column) for slot in self.scan.slots}
        table.at_once = None not in chunks and not several and (chunks == {1} or bool(groups))

    def blocks(self) -> Iterator[Block]:
        crossing, stacking, count = Crossing(), Stacking(self.y_columns), len(self.y_columns) or 1
        for batch, columns in self.scan.batches():
            x, *others = self._worked_out(batch, columns)
            read = zip(columns, self.scan.readers, strict=False)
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

    def _worked_out(self, batch: Batch, columns: Sequence[Values]) -> Sequence[Values]:
        """A row that is left out anyway, for a missing value or a weight of 0, is not judged."""
        if not any(each.formula for each in self._chosen):
            return columns
        count, rest = len(self.y_columns) or 1, iter(columns)
        x, *others = worked = [worked_out(each, batch, rest) for each in self._chosen]
        counts = x.filled & np.any([y.filled for y in others[:count]], axis=0)
        if self._weighted:
            counts &= others[count].filled & (as_floats(others[count].values) != 0)
        for labels in rest:
            counts &= labels.array >= 0
        for each in worked:
            each.judge(self.scan, batch, counts)
        return [each.values for each in worked]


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


def _find_ys(table: Table, columns: Columns) -> tuple[list[derived.Chosen], bool]:
    """The columns of y, and whether they were asked for as several."""
    ys: list[derived.Chosen] = []
    several = isinstance(columns.y, tuple)
    for wanted in parts_of(columns.y):
        span = choice.find_range(table, wanted)
        ys += [derived.as_it_is(table, c) for c in span] if span else [derived.find_values(table, wanted)]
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
