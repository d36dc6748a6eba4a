"""What the residuals say: whether their spread is equal, and whether they follow one another.

docs/methods.md has the rule, and how often its intervals hold.
"""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.residuals import ResidualSums

# The χ² on 1 degree of freedom, or the one-sided z, at which each test is clear.
SPREAD_CLEAR = 5.916  # p = 0.015
CLEAR_IN_X, CLEAR_IN_ROWS = 1.960, 2.576  # p = 0.025 and 0.005
_SPREAD_MATTERS = 0.002  # the share of variance below which, in many rows, a clear effect changes nothing
WIDER = 1.1  # an allowance is made only if it widens an interval so much


class Spread(NamedTuple):
    """The share of variance that x explains, signed by whether the scatter grows."""

    squares: Floats  # of e², by z
    ends: Floats  # of e², by z²
    sizes: Floats  # of |e|, by z

    @classmethod
    def of(cls, s: ResidualSums, m: Floats) -> "Spread":
        """The small terms keep a quantity that never varies from seeming to explain anything."""
        squares, sizes = s.e4 * (1 + 1e-9) - s.e2 * s.e2 / m, s.e2 * (1 + 1e-9) - s.size * s.size / m
        z, z2 = s.z2 - s.z * s.z / m, s.z4 * (1 + 1e-9) - s.z2 * s.z2 / m
        a, b, c = s.e2_z - s.e2 * s.z / m, s.e2_z2 - s.e2 * s.z2 / m, s.size_z - s.size * s.z / m
        return cls(a * abs(a) / (squares * z), b * abs(b) / (squares * z2), c * abs(c) / (sizes * z))

    def beyond(self, share: Floats) -> Floats:
        return (abs(self.squares) > share) | (abs(self.ends) > share) | (abs(self.sizes) > share)


def unequal_spread(s: ResidualSums, m: Floats) -> Floats:
    spread = Spread.of(s, m)
    matters = spread.beyond(_SPREAD_MATTERS) | (s.u2_z2 > WIDER**2 * s.e2 / m)
    alike = np.maximum(s.lag_e / s.e2, 0) ** 2  # if errors follow one another, so do their squares
    return spread.beyond(SPREAD_CLEAR / m * (1 + alike) / (1 - alike)) & matters


def following(s: ResidualSums, n: Floats, parameters: Floats = 2) -> Floats:
    """The lag-1 correlation of n residuals, as a z score."""
    return (s.lag_e / s.e2 + parameters / n) * n**0.5


def correlation(s: ResidualSums, n: Floats, parameters: Floats = 2) -> Floats:
    """The errors' own lag-1 correlation, of which fitting hides a part. A negative one counts as 0."""
    seen = s.lag_e / s.e2
    return np.clip(seen + (parameters + (1 + 2 * parameters) * seen) / n, 0, 1)


def worth(n: Floats, rho: Floats, parameters: Floats) -> Floats:
    """How many independent rows n are worth: never too few for a standard error."""
    return np.maximum(n * (1 - rho) / (1 + rho), parameters + 1)


class Order(NamedTuple):
    """How the rows came."""

    by_x: Floats  # sorted by x, with few ties
    as_given: Floats  # their order may be that of time, though it is not simply x's
    needs_units: Floats  # rows share an x, or are dated and came unsorted

    @classmethod
    def of(cls, s: ResidualSums, m: Floats, *, dated: bool) -> "Order":
        is_sorted, steps = s.x_rises * s.x_falls == 0, s.x_rises + s.x_falls
        ties = m - 1 - steps
        by_x = is_sorted & (ties <= 0.05 * m)
        # Rows that are sorted by y, or by y within each x, have no order of their own.
        turns = is_sorted * steps
        as_given = ~by_x & (s.y_rises > turns) & (s.y_falls > turns)
        return cls(by_x, as_given, ~by_x & (dated | is_sorted | (ties + s.at_ends >= 4)))


def any_doubt(s: ResidualSums, m: Floats, *, dated: bool) -> Floats:
    """Whether any step of the rule could apply. Most data end here."""
    if len(m) == 1:  # NumPy's scalars are several times as quick as its arrays of one
        s, m = ResidualSums(*np.concatenate(s)), m[0]
    order = Order.of(s, m, dated=dated)
    return Spread.of(s, m).beyond(SPREAD_CLEAR / m) | (following(s, m) > CLEAR_IN_X) | order.needs_units
