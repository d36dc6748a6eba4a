"""One pass over the windows: the cheap keys from the kernel, and the others from each window's own rows."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fitline.api.fit.lines import array_column
from fitline.api.fit.solve import solve
from fitline.api.options import straightened
from fitline.api.schema import is_list
from fitline.data.arrays import ArraySource
from fitline.data.rows import DataRows
from fitline.data.spool import Spool
from fitline.data.summary import summarise
from fitline.data.threads import on_threads, thread_count
from fitline.data.timeline import TimeOrder
from fitline.data.windows import Stretch, Window, stretches
from fitline.exceptions import DataError
from fitline.methods.spec import FitSpec
from fitline.moments.best_lines import why_no_line
from fitline.moments.exact_moments import Point
from fitline.moments.source import Array, Block
from fitline.moments.windows import window_lines
from fitline.text import counted

Figures = dict[str, Array]  # by key
_BATCH_ROWS = 1 << 18  # of windows that are laid end to end, to be fitted as groups are


@dataclass(frozen=True)
class Sliding:
    spec: FitSpec
    dataset: DataRows
    window: Window
    order: TimeOrder | None  # where the rows have a time
    spool: Spool | None  # a long file's rows, if finding that order has read them
    _digests: dict[int, int] = field(default_factory=dict)  # of each stretch's slopes, when first found

    @property
    def cheap(self) -> tuple[str, ...]:
        """The keys that take no pass over each window."""
        counts = "rows", "skipped"
        return (*counts, "slope", "intercept") if self.spec.method.is_least_squares else counts

    def blocks(
        self, keys: Collection[str], choose: Callable[[Block], Array] | None = None
    ) -> Iterator[tuple[Block, Figures]]:
        """Rows in the order of the data, with these keys of the windows that end there.

        `choose` gives the positions of those that are wanted.
        """
        slide = partial(self._slide, only_slopes=set(keys) <= {"slope"} & set(self.cheap))
        parts = self._stretches()
        for number, (stretch, quick, digest) in enumerate(on_threads(slide, parts, thread_count())):
            # The moments miss a change that a huge value dwarfs, or one of order; the slopes do not.
            if self._digests.setdefault(number, digest) != digest:
                raise DataError("The data have changed since the windows were fitted. Fit them again.")
            new, ends = stretch.new, stretch.ends
            if choose:
                chosen = choose(new)
                new, ends = new.take(chosen), np.arange(len(stretch.held.x))[ends][chosen]
            yield new, self._figures(stretch, ends, {key: quick[key][ends] for key in quick}, keys)

    def has_a_line(self) -> bool:
        """Whether any window has one. The search ends at the first."""
        for stretch in self._stretches():
            _, quick, _ = self._slide(stretch, 0, only_slopes=True)
            if not np.isnan(quick["slope"][stretch.ends]).all():
                return True
        return False

    def _stretches(self) -> Iterator[Stretch]:
        rows = self.dataset
        if self._digests or self.dataset.inputs:
            rows.require("the windows")
        return stretches(self.spool.blocks() if self.spool else rows.as_given(), self.window, self.order)

    @property
    def _through(self) -> Point | None:
        return straightened(self.spec.through, self.dataset.summary.variables)

    def _slide(self, stretch: Stretch, _thread: int, *, only_slopes: bool) -> tuple[Stretch, Figures, int]:
        block = self.dataset.summary.variables.prepare(stretch.held)
        quick = window_lines(
            block, stretch.extents, self.window.least, self._through, only_slopes=only_slopes
        )
        return stretch, quick, int(quick["slope"].view(np.uint64).sum())

    def _figures(
        self, stretch: Stretch, ends: Array | slice, quick: Figures, keys: Collection[str]
    ) -> Figures:
        doubtful = np.isinf(quick["slope"])
        if len(quick) == 1 and not doubtful.any():
            return quick
        ends = np.arange(len(stretch.held.x))[ends]
        if "rows" in quick:
            quick["rows"] = quick["rows"].astype(np.int64)
            quick["skipped"] = ends + 1 - stretch.extents.starts(ends) - quick["rows"]
        found = {key: quick[key] for key in keys if key in self.cheap}
        if mended := [key for key in ("slope", "intercept") if key in found]:
            self._fill(found, mended, stretch, ends, np.flatnonzero(doubtful), "classical")
        if dear := [key for key in keys if key not in found]:
            found |= {key: self._blank(key, quick["rows"]) for key in dear}
            lined = np.flatnonzero(~np.isnan(quick["slope"]))
            self._fill(found, dear, stretch, ends, lined, self.spec.errors)
        return {key: found[key] for key in keys}

    def _blank(self, key: str, rows: Array) -> Array:
        """What a window has if it has no line."""
        if key == "problem":
            few = f"The window has fewer than {counted(self.window.least, 'usable row')}."
            flat = why_no_line(2, False, pinned=self._through is not None)
            return np.array([flat, few], object).take(rows < self.window.least)
        shape = (len(rows), 2) if key.endswith("_ci") else (len(rows),)
        return np.full(shape, None if key == "errors" or is_list(self.spec, key) else math.nan)

    def _fill(
        self, found: Figures, keys: Sequence[str], stretch: Stretch, ends: Array, chosen: Array, errors: str
    ) -> None:
        def fitted(batch: Array, _thread: int) -> list[Array]:
            return self._fitted(stretch, batch, keys, errors)

        if not len(chosen):
            return
        distinct, which = np.unique(ends[chosen], return_inverse=True)  # rows at one time share a window
        reached = np.cumsum(distinct + 1 - stretch.extents.starts(distinct)) // _BATCH_ROWS
        batches = np.split(distinct, np.flatnonzero(np.diff(reached)) + 1)
        results = on_threads(fitted, iter(batches), thread_count())
        for key, parts in zip(keys, zip(*results, strict=True), strict=True):
            found[key][chosen] = np.concatenate(parts)[which]

    @np.errstate(all="ignore")
    def _fitted(self, stretch: Stretch, ends: Array, keys: Sequence[str], errors: str) -> list[Array]:
        """By the method itself, with each window as a line of its table."""
        sizes = ends + 1 - stretch.extents.starts(ends)
        stops = np.cumsum(sizes)
        rows = stretch.held.take(np.arange(stops[-1]) + np.repeat(ends + 1 - stops, sizes))
        y = rows.y if rows.absent is None else np.ma.array(rows.y, mask=rows.absent)
        source = ArraySource(rows.x, y, rows.weight, np.repeat(np.arange(len(ends)), sizes))
        summary = summarise(source, self.dataset.summary.variables)
        table, _ = solve(DataRows(summary, [source]), replace(self.spec, errors=errors))
        return [array_column(table, key) for key in keys]
