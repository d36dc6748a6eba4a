"""The time that windows follow: x if it is dates or durations, or else a pandas index, or else years in x."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitline.data.files import MOST_KEPT_ROWS
from fitline.data.index import index_columns, index_times
from fitline.data.rows import DataRows
from fitline.data.spool import Spool
from fitline.data.timeline import Timeline, TimeOrder
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.moments.values import offsets, unit_of
from fitline.stats.seasons import YEARS
from fitline.stats.variables import Axis
from fitline.text import quoted

MOST_SORTED_ROWS = 5_000_000  # of files; arrays and frames are in memory already
_NAME_OF_YEARS = re.compile(r"year|(?<![a-z])(yrs?|date|time)(?![a-z])", re.IGNORECASE)


class Timing(NamedTuple):
    order: TimeOrder | None = None  # None if the rows have no time
    spool: Spool | None = None  # so that finding the order costs a long file no more readings
    guesses: Sequence[str] = ()  # notes on whether x was taken for years


def timing_of(dataset: DataRows, index: Any) -> Timing:
    summary, x = dataset.summary, dataset.summary.variables.x
    timeline = Timeline(x) if x.unit else _of_index(index)
    may_be_years = timeline is None and _could_be_years(x.as_numbers(_range_of_x(dataset)))
    if may_be_years:
        timeline = Timeline(x._replace(log=False))
    if timeline is None:
        return Timing()

    in_files = summary.rows + summary.skipped if dataset.paths else 0
    spool = Spool() if in_files > MOST_KEPT_ROWS else None
    order, blocks = TimeOrder(timeline, len(summary.moments)), dataset.as_given()
    order.read(spool.keeping(blocks) if spool else blocks, until_it_falls=in_files > MOST_SORTED_ROWS)
    guesses = []
    if may_be_years and order.falls and not (x.per or _NAME_OF_YEARS.search(x.name)):
        sample = np.concatenate([offsets(block.x) for block in summary.sample.blocks()])
        if order.rises and not _evenly_spaced(sample):  # prices lie in that range too, and must not be sorted
            advice = f"If {quoted(x.name)} holds years, give --per year, and they will follow those."
            return Timing(guesses=[f"The windows follow the order of the rows. {advice}"])
        guesses.append(f"{quoted(x.name)} is taken for calendar years, so the windows follow its order.")
    if in_files > MOST_SORTED_ROWS:
        _require_streaming(order, in_files)
    return Timing(order, spool, guesses)


def _require_streaming(order: TimeOrder, rows: int) -> None:
    name = quoted(order.timeline.axis.name)
    if order.falls:
        raise DataError(
            f"Windows follow {name}, and these {rows:,} rows are not in order of it. "
            f"At most {MOST_SORTED_ROWS:,} can be sorted in memory. "
            "Sort the rows, and name any files, oldest first; or fit fewer at a time (--where)."
        )
    if order.longest_tie > MOST_SORTED_ROWS:
        raise DataError(
            f"Rows with the same {name} share a window, but some are {order.longest_tie:,} rows apart, "
            f"and at most {MOST_SORTED_ROWS:,} can wait in memory. Fit fewer at a time (--where)."
        )


def _of_index(index: Any) -> Timeline | None:
    if index is None:
        return None
    if found := index_times(index):
        name, times = found
        return Timeline(Axis(name, unit_of(times)), times)
    for name, values in index_columns(index).items():
        if _NAME_OF_YEARS.search(name) and values.dtype.kind in "iuf" and _could_be_years(values):
            return Timeline(Axis(name), values)
    return None


def _range_of_x(dataset: DataRows) -> Array:
    least, most = dataset.summary.moments.x_range
    return np.array([least.min(), most.max()])


def _could_be_years(values: Array) -> bool:
    return not ((values < YEARS[0]) | (values > YEARS[1])).any()


def _evenly_spaced(values: Array) -> bool:
    """As a calendar's steps are, but for rounding, weekends and a few gaps."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return len(steps) > 0 and bool(np.mean(abs(steps / np.median(steps) - 1) <= 1 / 4) >= 3 / 4)
