"""A source whose rows are also labelled by the calendar month of x."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fitline.data.crossing import crossed_name
from fitline.exceptions import OptionError
from fitline.moments.source import Array, Block, Label, Source, Sources, parts_of
from fitline.moments.values import is_dated, offsets
from fitline.stats.seasons import MONTHS, YEARS, months_of
from fitline.stats.variables import Variables
from fitline.text import quoted


def labelled(source: Source, variables: Variables) -> Source:
    return _ByMonth(source) if variables.season else source


class _ByMonth:
    def __init__(self, source: Source) -> None:
        self._source, self.place = source, source.place
        self.group_name = crossed_name([*parts_of(source.group_name), "month"])

    @property
    def names(self) -> tuple[str, str]:
        return self._source.names

    @property
    def derived_from(self) -> tuple[Sources, Sources]:
        return self._source.derived_from

    @property
    def stated_units(self) -> tuple[str | None, str | None]:
        return self._source.stated_units

    @property
    def y_columns(self) -> tuple[str, ...]:
        return self._source.y_columns

    @property
    def notes(self) -> Sequence[str]:
        return self._source.notes

    @property
    def label_order(self) -> Sequence[Label]:
        order = self._source.label_order
        return [tuple(order)] if order and isinstance(self._source.group_name, str) else order

    def blocks(self) -> Iterator[Block]:
        labels: list[Label] = []
        for block in self._source.blocks():
            months = self._months(block.x)
            if block.group is None:
                yield replace(block, group=months, labels=MONTHS)
                continue
            labels += [
                (*parts_of(own), month) for own in block.labels[len(labels) // 12 :] for month in MONTHS
            ]
            yield replace(
                block, group=np.where(block.group < 0, -1, block.group * 12 + months), labels=labels
            )

    def _months(self, x: Array) -> Array:
        """Each row's month. A row without x counts as a missing row of January."""
        values = offsets(x)
        if not is_dated(x) and (x.dtype.kind == "m" or ((values < YEARS[0]) | (values > YEARS[1])).any()):
            raise OptionError(
                f"A season needs dates as x, or decimal years such as 2020.54, and {quoted(self.names[0])} "
                "holds neither. If a column names the seasons, give it to --within."
            )
        return np.maximum(months_of(values, dated=is_dated(x)), 0).astype(np.int64)
