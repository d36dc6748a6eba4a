"""Finding a group by its label, and putting groups in the order in which a person would list them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat, zip_longest
from typing import Any

import numpy as np

from fitline.data.labels import as_label
from fitline.moments.source import Array, Label, parts_of

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDARS = [
    {name[:length]: rank for rank, name in enumerate(names.split()) for length in range(3, 10)}
    for names in (_MONTHS, _WEEKDAYS)
]


class LabelIndex:
    """Finds a label, or else its twin of another type: a text file's "1" is a Parquet file's 1."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels
        self._latest: tuple[Sequence[Label], Array] = (), np.empty(0, np.int64)

    def position(self, label: Label) -> int:
        """The label's position, or -1 if it is not there."""
        if label in self._exactly:
            return self._exactly[label]
        if isinstance(label, tuple):
            return self._tuples.get(tuple(map(_spelling, label)), -1)
        return self._twins.get((_spelling(label), not isinstance(label, str)), -1)

    def positions(self, labels: Sequence[Label]) -> Array:
        """Each label's position, or -1. No two labels get the same one."""
        if labels is self._labels or labels == self._labels:
            return np.arange(len(labels))
        asked, found = self._latest  # each pass over the rows asks again, on each thread
        if labels is not asked or len(labels) != len(found):
            self._latest = labels, (found := self._searched(labels))
        return found.copy()

    def _searched(self, labels: Sequence[Label]) -> Array:
        found = np.fromiter(map(self._exactly.get, labels, repeat(-1)), np.int64, len(labels))
        ends = (*labels[:1], *self._labels[:1], *self._labels[-1:])
        if len({tuple(isinstance(part, str) for part in parts_of(label)) for label in ends}) > 1:
            taken = set(found.tolist())
            for at in np.flatnonzero(found < 0).tolist():
                if (twin := self.position(labels[at])) not in taken:
                    found[at] = twin
                    taken.add(twin)
        return found

    @cached_property
    def _exactly(self) -> dict[Label, int]:
        return dict(zip(self._labels, range(len(self._labels)), strict=True))

    @cached_property
    def _twins(self) -> dict[tuple[str, bool], int]:
        return {(_spelling(label), isinstance(label, str)): at for at, label in enumerate(self._labels)}

    @cached_property
    def _tuples(self) -> dict[tuple[str, ...], int]:
        return {tuple(map(_spelling, parts_of(label))): at for at, label in enumerate(self._labels)}


def _spelling(label: Label) -> str:
    text = str(label)
    return text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?\d+)\.0$", r"\1", text)


def _padded(texts: Sequence[str]) -> list[str]:
    """Texts that sort part2 before part10. One search of them all is far quicker than one of each."""
    parts = re.split("([0-9]+)", "\0".join([text.replace("\0", "\1") for text in texts]).casefold())
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return "".join(parts).split("\0")


def natural_key(text: str) -> tuple[str, str]:
    """Sorts part2 before part10."""
    return _padded([text])[0], text


def natural_order(labels: Sequence[Label], given: Sequence[Label]) -> list[int]:
    """The labels' positions: in the order given, or else by the calendar, or else with 2 before 10."""
    if labels and isinstance(labels[0], tuple):
        columns = zip_longest(zip(*map(parts_of, labels), strict=True), given, fillvalue=())
        return list(np.lexsort([_ranks(parts, parts_of(order)) for parts, order in columns][::-1]).tolist())
    ranks = {label: rank for rank, label in enumerate(given)} or _calendar_ranks(labels)
    ranked, numbers, texts = {}, dict[int, Any](), {}
    for position, label in enumerate(labels):
        if label in ranks:
            ranked[position] = ranks[label]
        elif not isinstance(label, str):
            numbers[position] = label
        elif _NUMBER.fullmatch(label):
            numbers[position] = float(label)
        else:
            texts[position] = label
    places = list(texts)
    return [
        *sorted(ranked, key=ranked.__getitem__),
        *sorted(numbers, key=numbers.__getitem__),
        *map(places.__getitem__, _order_of_texts(list(texts.values()))),
    ]


def _order_of_texts(texts: Sequence[str]) -> list[int]:
    """By `natural_key`, whose second part seldom has a tie to settle."""
    padded, order = _padded(texts), list(range(len(texts)))
    if len(set(padded)) < len(texts):
        order.sort(key=texts.__getitem__)
    return sorted(order, key=padded.__getitem__)


def _calendar_ranks(labels: Sequence[Label]) -> dict[Label, int]:
    """If the labels are all months, or all days of the week."""

    def name(label: Label) -> str:
        return str(label).casefold().removesuffix(".")

    for calendar in _CALENDARS:
        if all(name(label) in calendar for label in labels):
            return {label: calendar[name(label)] for label in labels}
    return {}


def _ranks(labels: Sequence[Label], given: Sequence[Label]) -> list[int]:
    distinct = list(dict.fromkeys(labels))
    ranks = {distinct[at]: rank for rank, at in enumerate(natural_order(distinct, given))}
    return [ranks[label] for label in labels]


def declared_order(column: Any) -> list[Label]:
    """The categories of an ordered categorical of pandas, polars or Arrow. Other columns have none."""
    dtype, categories = getattr(column, "dtype", None), []
    if type(dtype).__name__ == "Enum" or getattr(dtype, "ordered", False):
        categories = dtype.categories.to_list()  # type: ignore[union-attr]
    elif getattr(getattr(column, "type", None), "ordered", False):
        chunks = getattr(column, "chunks", [column])
        categories = [category for chunk in chunks for category in chunk.dictionary.to_pylist()]
    return [label for label in dict.fromkeys(map(as_label, categories)) if label is not None]
