"""One pass over a source, and all that it learns."""

import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from fitline.data.clustering import Clustering
from fitline.data.label_order import LabelIndex, natural_order
from fitline.data.months import labelled
from fitline.data.sample import Sample
from fitline.data.threads import on_threads, thread_count
from fitline.exceptions import DataError, RowError
from fitline.moments.carrying import Carried, carried
from fitline.moments.powers import Powers
from fitline.moments.sorting import part_rows
from fitline.moments.source import Array, Block, Label, Source, line_array, parts_of
from fitline.moments.summing import RunningTotals, moments_of, needs_no_copy
from fitline.moments.table import MomentTable
from fitline.moments.values import UNIT_NAMES, unit_of
from fitline.stats.rows import Points
from fitline.stats.variables import Axis, Variables
from fitline.text import quoted

_MOST_PART_ROWS = 1 << 25  # so that Ctrl-C never waits long
_MOST_GROUP_CANCELLATION = 2**16  # looser than a block's, because passing it costs a second reading


@dataclass(frozen=True, eq=False)
class Summary:
    """All that lines, descent and classical inference need of the data. Summaries add."""

    variables: Variables
    moments: MomentTable  # a line for each label; without groups, one line
    labels: Sequence[Label] | None = None
    unlabelled: int = 0  # rows that were left out for want of a label
    sample: Sample = field(default_factory=Sample)
    notes: tuple[str, ...] = ()
    label_order: Sequence[Label] = ()  # where the data give their labels one
    powers: Powers | None = field(default=None, kw_only=True)  # of one line, for its default errors
    clustering: Clustering | None = field(default=None, kw_only=True)  # if its lines are sums of clusters
    selection: tuple[str, ...] = field(default=(), kw_only=True)  # a sentence for each option that chose rows

    @cached_property
    def rows(self) -> int:
        return int(self.moments.rows.sum())

    @cached_property
    def skipped(self) -> int:
        return int(self.moments.skipped.sum()) + self.unlabelled

    @property
    def how_read(self) -> tuple[str, ...]:
        """All that a page says of how the rows were chosen and read."""
        return self.selection + self.notes

    @cached_property
    def points(self) -> Points | None:
        return self.sample.points(self.lines_of)

    def lines_of(self, labels: Sequence[Label]) -> Array:
        """The line of the table for each of these labels, or -1; and a last -1, for rows that have none."""
        return np.append((self.clustering or self._index).positions(labels), -1)

    def __add__(self, other: "Summary") -> "Summary":
        filled = [part.variables for part in (self, other) if part.rows]
        for axis in "xy":
            kinds = sorted({UNIT_NAMES[getattr(variables, axis).unit] for variables in filled})
            if len(kinds) > 1:
                raise DataError(f"{axis} holds {kinds[0]} in one part of the data and {kinds[1]} in another.")
        labels = powers = None
        if self.labels is None or other.labels is None:
            both = Carried(self.moments, self.powers) + Carried(other.moments, other.powers)
            moments, powers = both.moments, both.powers
        else:
            homes = self._index.positions(other.labels)
            new = np.flatnonzero(homes < 0)
            labels = [*self.labels, *(other.labels[line] for line in new.tolist())]
            homes[new] = np.arange(len(self.labels), len(labels))
            moments = self.moments.plus(other.moments, homes, len(labels))
        return Summary(
            filled[0] if filled else self.variables,
            moments,
            labels,
            self.unlabelled + other.unlabelled,
            self.sample + other.sample,
            self.notes + other.notes,
            self.label_order or other.label_order,
            powers=powers,
            selection=tuple(dict.fromkeys(self.selection + other.selection)),
        )

    def in_order(self) -> "Summary":
        """The summary of only the groups that have rows, in the order in which a person would list them."""
        if self.labels is None:
            return self
        lines = np.flatnonzero(self.moments.rows + self.moments.skipped)
        if isinstance(self.labels, range) and not self.label_order:
            if len(lines) == len(self.labels):
                return self
            return replace(
                self, moments=self.moments.take(lines), labels=(lines + self.labels.start).tolist()
            )
        lines = lines[natural_order([self.labels[line] for line in lines.tolist()], self.label_order)]
        labels = [self.labels[line] for line in lines.tolist()]
        return replace(self, moments=self.moments.take(lines), labels=labels)

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(self.labels or ())


def summarise(source: Source, variables: Variables, *, carry: bool = False) -> Summary:
    """Read a source once, summing its blocks on several threads. Rows without groups can `carry` Powers."""
    source = labelled(source, variables)
    threads, grouped = thread_count(), source.group_name is not None
    totals = [RunningTotals(0) for _ in range(threads)] if grouped else []
    sample, units = Sample(), (variables.x.unit, variables.y.unit)
    labels: Sequence[Label] = ()

    def parts() -> Iterator[Block]:
        nonlocal sample, units, labels
        sample = Sample()
        for block in source.blocks():
            # Rows that need no copy go in one large part for each thread, which costs Python least.
            whole = needs_no_copy(block) and not variables.prepares
            share = math.ceil(len(block.x) / threads) if whole else 0
            yield from block.parts(min(max(share, part_rows(block)), _MOST_PART_ROWS))
            sample, labels = sample + Sample.of(block), block.labels
            units = unit_of(block.x), unit_of(block.y)

    def add_to_groups(block: Block, thread: int) -> int:
        try:
            totals[thread].add(variables.prepare(block))
        except RowError as error:
            raise _naming_column(error, block, variables) if source.y_columns else error from None
        return len(block.x)

    def sum_block(block: Block, _thread: int) -> Carried:
        block = variables.prepare(block)
        return carried(block) if carry else Carried(moments_of(block))

    unlabelled, powers = 0, None
    with placing_rows(source):
        if grouped:
            read = sum(on_threads(add_to_groups, parts(), threads))
            if any(each.cancelling(_MOST_GROUP_CANCELLATION) for each in totals):
                for each in totals:
                    each.start_again()
                read = sum(on_threads(add_to_groups, parts(), threads))
            moments = reduce(operator.add, [each.table(len(labels)) for each in totals])
            unlabelled = read - int(moments.rows.sum() + moments.skipped.sum())
        else:
            sums = on_threads(sum_block, parts(), threads)
            total = reduce(operator.add, sums, next(sums, None) or Carried(MomentTable.empty(1)))
            moments, powers = total.moments, total.powers
    x, y = (
        Axis(source.names[at], units[at], axis.log, derived_from=source.derived_from[at])
        for at, axis in enumerate(variables[:2])
    )
    x, y = map(Axis.stated_in, (x, y), source.stated_units)
    variables = variables._replace(x=x, y=y, group_name=source.group_name, y_columns=source.y_columns)
    return Summary(
        variables,
        moments,
        labels if grouped else None,
        unlabelled,
        sample,
        tuple(source.notes),
        source.label_order,
        powers=powers,
    )


def _naming_column(error: RowError, block: Block, variables: Variables) -> RowError:
    """The error, naming the column at fault. A block of several y has the bad row once for each."""
    for row in np.flatnonzero(line_array(block.line_numbers) == error.line):
        one = block.take(np.array([row]))
        if one.group is not None and one.group[0] >= 0:
            try:
                moments_of(variables.prepare(replace(one, group=None)))
            except RowError as own:
                return RowError(
                    own.line, f"with {quoted(parts_of(block.labels[one.group[0]])[0])} as y, {own.problem}"
                )
    return error


@contextmanager
def placing_rows(source: Source) -> Iterator[None]:
    """Say where in the source a bad row is."""
    try:
        yield
    except RowError as error:
        raise DataError(f"{source.place(error.line)}: {error.problem}") from None
