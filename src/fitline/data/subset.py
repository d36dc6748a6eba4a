"""Some of the rows of a data set, as a data set of their own."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from fitline.data.clustering import as_lines
from fitline.data.files import Kept
from fitline.data.rows import DataRows
from fitline.data.summary import summarise
from fitline.moments.source import Array, Block
from fitline.stats.variables import Variables

# Given some rows, and each one's line of the table (or -1): which of them to keep.
Choice = Callable[[Block, Array], Array]


def subset(rows: DataRows, choose: Choice, variables: Variables) -> DataRows:
    """They are held in memory, and keep their places. A group that has none left is dropped."""
    summary, sources = rows.summary, []
    for source in rows.sources:
        blocks = []
        for block in source.blocks():
            lines = np.zeros(len(block.x), np.int64)
            if block.group is not None:
                lines = summary.lines_of(block.labels)[block.group]
            blocks.append(block.take(np.flatnonzero(choose(block, lines))))
        sources.append(Kept.holding(source, blocks))
    chosen = as_lines(reduce(operator.add, (summarise(source, variables) for source in sources)))
    chosen = replace(chosen, variables=variables, notes=summary.notes, selection=summary.selection)
    return replace(rows, summary=chosen, sources=sources)
