"""Times that start again: a clock at midnight, or days with no year at New Year."""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array


class Cycle(NamedTuple):
    seconds: int
    end: str
    lacking: str
    regular: bool = True  # whether it is always so long


HOUR = Cycle(3600, "the full hour", "hour")
DAY = Cycle(86_400, "midnight", "date")
MONTH = Cycle(31 * 86_400, "the end of a month", "month", regular=False)
YEAR = Cycle(365 * 86_400, "New Year", "year")


class Steps(NamedTuple):
    """How times move from row to row, as shares of their cycle. A step goes the shorter way round."""

    ends: tuple[float, ...] = ()  # the first and the last
    rises: int = 0
    falls: int = 0
    over: int = 0  # forwards, past the end of the cycle
    under: int = 0  # backwards, past its start
    outside: int = 0  # times such as 25:00, which show that nothing starts again

    @classmethod
    def of(cls, shares: Array) -> "Steps":
        if not len(shares):
            return cls()
        step = np.diff(shares)
        kinds = (step > 0) & (step <= 0.5), (step < 0) & (step >= -0.5), step < -0.5, step > 0.5
        counts = (int(np.count_nonzero(found)) for found in (*kinds, (shares < 0) | (shares >= 1)))
        return cls((float(shares[0]), float(shares[-1])), *counts)

    def then(self, later: "Steps") -> "Steps":
        if not (self.ends and later.ends):
            return self if self.ends else later
        between = Steps.of(np.array([self.ends[1], later.ends[0]]))
        return Steps(
            (self.ends[0], later.ends[1]), *map(sum, zip(self[1:], between[1:], later[1:], strict=True))
        )

    @property
    def run_on(self) -> bool:
        """Whether the times are in order, oldest or newest first, only if they pass the end of the cycle."""
        if self.outside or not (self.falls or self.over):
            return False
        return not (self.falls or self.under) or bool(self.under and not (self.rises or self.over))

    @property
    def may_run_on(self) -> bool:
        """Whether they mostly are."""
        if self.outside or not (self.falls or self.over) or not (self.rises or self.under):
            return self.run_on
        ahead, back = self.rises + self.over, self.falls + self.under
        return bool((self.over and ahead >= 2 * back) or (self.under and back >= 2 * ahead))

    def cycles_passed(self, shares: Array) -> Array:
        """At each of the times that follow these steps."""
        step = np.diff(shares, prepend=self.ends[1:] or shares[:1])
        return np.cumsum((step < -0.5).astype(np.int64) - (step > 0.5)) + (self.over - self.under)
