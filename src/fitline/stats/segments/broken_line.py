"""A fitted line that bends, with all that its report, its predictions and the model file need."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.moments.values import offsets
from fitline.stats.estimate import Estimate
from fitline.stats.prediction import Forecast, forecast
from fitline.stats.variables import Variables


class BrokenLine(NamedTuple):
    """All is in the line's own terms: logarithms, or days. Rows that give no line have no segments."""

    segments: Sequence[Estimate] = ()  # each has the whole line's cost, R² and residual SD
    rows: Sequence[int] = ()  # of each segment
    breaks: Sequence[float] = ()
    break_intervals: Sequence[Sequence[float]] = ()  # NaN where the breaks were given
    change_p: float = math.nan
    doubts: Sequence[str] = ()  # the kinds in doubts.py

    def forecast(self, variables: Variables, level: float, x: Array, weight: Floats | None) -> Forecast:
        """Each x is answered by the segment that holds it, or else by the nearest."""
        whose = np.searchsorted(self.breaks, offsets(x))
        each = [forecast(segment, variables, level, x, weight) for segment in self.segments]
        return Forecast._make(np.array(parts)[whose, np.arange(len(x))] for parts in zip(*each, strict=True))
