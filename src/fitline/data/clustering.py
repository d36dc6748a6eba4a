"""Rows in clusters. They are summed with the cluster as a part of their label, which is then taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fitline.data.crossing import crossed_name, crossed_order
from fitline.data.label_order import LabelIndex
from fitline.moments.source import Array, Label, parts_of
from fitline.moments.table import MomentTable
from fitline.stats.covariance.cluster import Pieces

if TYPE_CHECKING:
    from fitline.data.summary import Summary


@dataclass(frozen=True, eq=False)
class Clustering:
    """The line and the cluster of each label that the rows were summed under."""

    labels: Sequence[Label]
    moments: MomentTable
    lines: Array  # of the summary, or -1
    clusters: Array

    def positions(self, labels: Sequence[Label]) -> Array:
        """The summary's line for each label of the source, or -1."""
        return np.asarray(np.append(self.lines, -1)[self._index.positions(labels)])

    def pieces_of(self, labels: Sequence[Label]) -> Array:
        """The piece for each label of the source that has rows."""
        return np.asarray((np.cumsum(self.moments.rows > 0) - 1)[self._index.positions(labels)])

    @property
    def pieces(self) -> Pieces:
        filled = np.flatnonzero(self.moments.rows)
        return Pieces(self.moments.take(filled).solve(), self.lines[filled], self.clusters[filled])

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(self.labels)


def as_lines(summary: "Summary") -> "Summary":
    """A whole data set's summary, with its lines in order, and each line's clusters added together."""
    variables, labels = summary.variables, summary.labels
    if variables.cluster is None or labels is None:
        return summary.in_order()
    names = list(parts_of(variables.group_name))
    at = len(names) - 1 - variables.season  # only the month comes after the cluster
    cluster = names.pop(at)
    orders = [parts_of(order) for order in summary.label_order] if names else []
    orders = [order for part, order in enumerate(orders) if part != at]

    if names:
        clusters = _numbered([parts_of(label)[at] for label in labels])[0]
        homes, heads = _numbered([parts_of(label)[:at] + parts_of(label)[at + 1 :] for label in labels])
        heads = [parts_of(head)[0] for head in heads] if len(names) == 1 else heads
    else:
        clusters, homes, heads = np.arange(len(labels)), np.zeros(len(labels), np.int64), []
    merged = type(summary)(
        variables._replace(group_name=crossed_name(names), cluster=cluster),
        _added(summary.moments, homes, len(heads) if names else 1),
        heads if names else None,
        summary.unlabelled,
        summary.sample,
        tuple(dict.fromkeys(summary.notes)),  # a column that is also `within` was read twice
        crossed_order(orders + [()] * (len(names) - len(orders))),
    ).in_order()
    lines = merged.lines_of(heads)[homes] if names else homes
    return replace(merged, clustering=Clustering(labels, summary.moments, lines, clusters))


def _numbered(labels: Sequence[Label]) -> tuple[Array, list[Label]]:
    """Each label's position among the distinct labels, and those labels."""
    positions: dict[Label, int] = {}
    numbers = [positions.setdefault(label, len(positions)) for label in labels]
    return np.array(numbers, np.int64), list(positions)


def _added(table: MomentTable, homes: Array, lines: int) -> MomentTable:
    """The sum of the entries that have each home. Tables add one entry to one, so they go in pairs."""
    order = np.argsort(homes, kind="stable")
    table, homes = table.take(order), homes[order]
    while (is_second := (np.arange(len(homes)) - np.searchsorted(homes, homes)) % 2 == 1).any():
        firsts, seconds = np.flatnonzero(~is_second), np.flatnonzero(is_second)
        table = table.take(firsts).plus(
            table.take(seconds), np.searchsorted(firsts, seconds) - 1, len(firsts)
        )
        homes = homes[firsts]
    return MomentTable.empty(lines).plus(table, homes, lines)
