"""Runs made ready to draw: named, coloured, and thinned to a few hundred steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from fitline.learn.descent import Descent
from fitline.learn.search import Search
from fitline.moments.source import Array
from fitline.show.figures.look import colour_and_marker
from fitline.show.figures.scales import short
from fitline.show.figures.sheet import Key, first_few
from fitline.show.hovering_report import batches_named
from fitline.show.numbers import above_least, rate
from fitline.text import counted

_EVERY_STEP = 200
_LATER_STEPS = 400
# A diverging run stays in view until its cost is this many times its first. Its first steps may go further.
_RUNAWAY, _EARLY_RUNAWAY, _EARLY_STEPS = 4, 30, 4


class Trail(NamedTuple):
    run: Descent | Search
    steps: Array  # those that are drawn
    name: str
    colour: str
    marker: str

    @property
    def diverged(self) -> bool:
        return self.run.outcome == "diverged"

    def steps_in_view(self, floor: float) -> Array:
        """The part to keep in view: all of a run that settles, or the start of one that diverges."""
        if not self.diverged:
            return self.steps
        heights = self.run.costs[self.steps] - floor
        near = heights / np.where(self.steps < _EARLY_STEPS, _EARLY_RUNAWAY, _RUNAWAY) <= heights[0]
        return self.steps[: max(count_leading(near & np.isfinite(heights)), 1)]


def trails_of(runs: Sequence[Descent | Search]) -> list[Trail]:
    """Each is named by its rate, by its start if the starts differ, and by its outcome."""
    several_starts = len({tuple(run.path[0]) for run in runs}) > 1
    dealt = any(isinstance(run, Descent) and run.batch_size for run in runs)
    trails = []
    for index, run in enumerate(runs):
        name, steps = f"α = {rate(run.learning_rate)}", len(run.path) - 1
        if several_starts:
            start = [short(value, 3) for value in run.path[0, :3]]
            if run.path.shape[1] > 3:
                start.append("…")
            name += f" from ({', '.join(start)})" if len(start) > 1 else f" from {start[0]}"
        if isinstance(run, Descent) and dealt:
            name += f", {batches_named(run)}"
        at_once = run.outcome == "diverged" and steps <= 1
        ending = "diverged at once" if at_once else f"{run.outcome}, {counted(steps, 'step')}"
        if isinstance(run, Descent) and run.outcome == "unfinished" and run.as_asked:
            excess = above_least(run.costs[-1], run.bowl.least_cost)
            ending = counted(steps, "step") + (f", J {excess}" if excess else "")
        name += f": {ending}"
        trails.append(Trail(run, _thinned(steps + 1), name, *colour_and_marker(index, len(runs))))
    return trails


def trail_key(trails: Sequence[Trail]) -> Key:
    marks = [Line2D([], [], color=trail.colour, marker=trail.marker, mec="white", ms=8) for trail in trails]
    return first_few([(mark, trail.name) for mark, trail in zip(marks, trails, strict=True)])


def count_leading(truths: Array) -> int:
    return int(np.append(truths, False).argmin())


def _thinned(count: int) -> Array:
    """The first steps, then ever fewer. The gaps are odd, so that a zigzag still shows both its sides."""
    if count <= _EVERY_STEP + _LATER_STEPS:
        return np.arange(count)
    gaps = np.diff(np.geomspace(_EVERY_STEP, count, _LATER_STEPS)).astype(int) | 1
    later = _EVERY_STEP + np.cumsum(gaps)
    return np.concatenate([np.arange(_EVERY_STEP + 1), later[later < count - 1], [count - 1]])
