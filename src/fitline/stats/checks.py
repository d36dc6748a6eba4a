"""Whether a line deserves trust. Each check asks for an effect that is clear and large enough to matter.

Each fault would also set off the later checks, so it is taken out of the rows before them.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fitline.moments.source import Array
from fitline.stats.covariance.ar1 import effective_rows, lag_one, serial_correlation, x_correlation
from fitline.stats.covariance.evidence import Spread, has_unequal_spread
from fitline.stats.covariance.order import Order
from fitline.stats.distributions import f_test_p, two_sided_p
from fitline.stats.lack_of_fit import lack_of_fit
from fitline.stats.records import rows_of
from fitline.stats.residuals import Standardiser
from fitline.stats.rows import Altered, Used
from fitline.stats.second_pass import Residuals
from fitline.stats.subsample import subsample_of
from fitline.stats.suspects import DECIDES, Suspects, may_have_suspects, suspects_among

Kind = Literal[
    "curvature", "lack_of_fit", "influence", "outliers", "seasonality", "unequal_spread", "serial_correlation"
]
CLEAR = 0.005  # p
MATTERS = 0.02  # share of variance
_PLAINLY_CURVED = 0.6  # a share that errors which follow one another seldom reach
_LONE = 0.9  # the share of the variance of x at which one row alone sets the slope
_FEWEST_YEARS = 1.5  # in fewer, a season cannot be told from a bend
_SEASONS_MATTER = 0.1  # share of variance, beyond what chance gives the months
_ORDER_MATTERS = 0.2  # ρ of the residuals times that of x; this adds half to the slope's variance
_MOST_LISTED = 1000


class CheckFinding(NamedTuple):
    kind: Kind
    size: float  # signed R²; ρ; or the slope without the rows named (NaN if no other row can check them)
    p: float = math.nan
    line_numbers: tuple[int, ...] = ()  # of the rows named, or of the first of them
    rows: int = 0  # how many it names
    far_out: bool = False  # in x
    points: tuple[tuple[float, float, float], ...] = ()  # their x, y and w, measured from the rows' origin


@dataclass(frozen=True)
class _Mending:
    """Takes the suspects and the curves out of some rows."""

    scale: Standardiser
    dropped: Array  # line numbers
    guide: Array  # for each line, as in Suspects
    limit: Array
    bend: Array  # the coefficient of z² to take from y
    pinned: bool

    @np.errstate(all="ignore")
    def __call__(self, rows: Used) -> Used:
        z, lines = self.scale.z(rows), rows.lines
        kept = ~np.isin(rows.line_numbers, self.dropped)
        if np.isfinite(self.limit).any():
            root_v = np.sqrt(rows.w) * self.scale.per_root_weight[lines]
            misses = self.scale.e(rows) + root_v * (self.guide[lines, 0] + self.guide[lines, 1] * z)
            kept &= abs(misses) <= self.limit[lines]
        x, y = rows.x, rows.y - self.bend[lines] * z * z
        # Each line has an origin of its own, so the fixed point is put where the first has it.
        if self.pinned:
            across, up = (np.ravel(each) - np.ravel(each)[0] for each in self.scale[:2])
            x, y = x - across[lines], y - up[lines]
        return rows_of(rows._replace(x=x, y=y), kept)


@np.errstate(all="ignore")
def check(
    residuals: Residuals, months_of: Callable[[Used], Array] | None = None, year: float = 1
) -> dict[int, list[CheckFinding]]:
    """The findings of each line that has any.

    `months_of` gives the month of each row, if x may have seasons; `year` is then the length of one.
    """
    found: dict[int, list[CheckFinding]] = defaultdict(list)
    judged = np.isfinite(residuals.best.slope) & (residuals.count > residuals.best.parameters + 1)
    residuals = _without_suspects(residuals, judged, found)
    has_residuals = judged & residuals.has_residuals
    straightened = _without_curves(residuals, has_residuals, found)
    seasonal = np.zeros(len(judged), bool)
    for each, chosen in straightened:
        if months_of:
            seasonal |= _seasons(each, chosen & each.has_residuals, months_of, year, found)
        _spread_and_order(each, chosen & each.has_residuals & ~seasonal, found)
    share, p = lack_of_fit(residuals, has_residuals & ~seasonal)
    for line in np.flatnonzero((share > MATTERS) & (p < CLEAR)).tolist():
        found[line].append(CheckFinding("lack_of_fit", float(share[line]), float(p[line])))
    return dict(found)


def _mended(residuals: Residuals, chosen: Array, **changes: Array) -> Residuals:
    lines, scale, pinned = len(chosen), residuals.scale, residuals.best.pinned
    usual = {
        "dropped": np.empty(0, np.int64),
        "guide": np.zeros((lines, 2)),
        "limit": np.full(lines, math.inf),
    }
    rows = Altered(
        residuals.rows,
        _Mending(scale, pinned=pinned, **usual | {"bend": np.zeros(lines)} | changes),
        lines,
        chosen,
    )
    return Residuals.of(
        rows, lines, (scale.mean_x[0], scale.height[0]) if pinned else None, residuals.is_time
    )


def _without_suspects(residuals: Residuals, judged: Array, found: dict[int, list[CheckFinding]]) -> Residuals:
    scale, best, has_residuals = residuals.scale, residuals.best, residuals.has_residuals
    half_width = np.maximum(scale.x_max - scale.mean_x, scale.mean_x - scale.x_min) * scale.per_sd
    lone = half_width**2 > _LONE * (best.rows - 1)
    chosen = judged & np.where(
        has_residuals, may_have_suspects(residuals.sums, best.rows, best.parameters), lone
    )
    if not chosen.any():
        return residuals
    subsample, even = subsample_of(residuals, chosen, with_extremes=True)
    root_v = np.sqrt(subsample.w) * scale.per_root_weight[subsample.lines]
    basis = np.column_stack([root_v * (not best.pinned), root_v * scale.z(subsample)])
    e = np.where(has_residuals[subsample.lines], scale.e(subsample), 0)
    slopes = best.slope * best.sd_x * best.root_weight * scale.per_unit
    named: dict[int, tuple[Array, Suspects]] = {}
    for line, own in subsample.members():
        seen = suspects_among(
            basis[own], e[own], even[own], int(best.rows[line]), best.parameters, slopes[line]
        )
        if len(seen.deciding) or len(seen.gross):
            named[line] = own, seen
    if not named:
        return residuals

    guide, limit = np.zeros((len(judged), 2)), np.full(len(judged), math.inf)
    for line, (_, seen) in named.items():
        guide[line], limit[line] = seen.guide, seen.limit
    dropped = np.concatenate([subsample.line_numbers[own[seen.deciding]] for own, seen in named.values()])
    rest = _mended(residuals, judged, dropped=dropped, guide=guide, limit=limit)
    # A change matters if it is large beside both the slope and what the other rows leave in doubt.
    doubt = np.sqrt(rest.sums.u2_z2) / (rest.scale.per_unit * rest.best.sd_x * rest.best.root_weight)
    steepest = np.maximum(abs(rest.best.slope), abs(best.slope))
    decides = abs(rest.best.slope - best.slope) > np.maximum(DECIDES * steepest, 2 * np.nan_to_num(doubt))
    for line, (own, seen) in named.items():
        counting = rest.best.sd_y[line] == 0  # y is mostly one value, as with counts: the rest are its data
        if not seen.alone and (counting or not (decides[line] or len(seen.gross))):
            continue
        rows = rows_of(subsample, own[np.union1d(seen.deciding, seen.gross)][:_MOST_LISTED])
        kind: Kind = "influence" if seen.alone or decides[line] else "outliers"
        slope = math.nan if seen.alone else float(rest.best.slope[line])
        count = int(best.rows[line] - rest.count[line])
        points = tuple(zip(rows.x.tolist(), rows.y.tolist(), rows.w.tolist(), strict=True))
        line_numbers = tuple(rows.line_numbers.tolist())
        found[line].append(CheckFinding(kind, slope, math.nan, line_numbers, count, seen.far_out, points))
    return rest


def _without_curves(
    residuals: Residuals, has_residuals: Array, found: dict[int, list[CheckFinding]]
) -> list[tuple[Residuals, Array]]:
    """Report curvature. Returns the residuals for later checks, each with the lines that it serves."""
    s, m, k = residuals.sums, residuals.count, residuals.best.parameters
    room = s.v_z4 - s.v_z3**2 - (k - 1)  # what a line cannot say of z²
    share = np.minimum(s.curve**2 / room / s.e2, 1 - 1e-16)
    odds = share / (1 - share)
    is_clear = f_test_p(odds * (m - k - 1), 1, m - k - 1) < CLEAR
    may_bend = has_residuals & (room > 1e-9 * s.v_z4) & (share > MATTERS) & is_clear
    if not may_bend.any():
        return [(residuals, has_residuals)]

    scale = residuals.scale
    curved = _mended(residuals, may_bend, bend=s.curve / room * scale.per_root_weight / scale.per_unit)
    after, order = curved.sums, Order.of(curved)
    # Errors that follow one another wander like a curve, and a few noisy rows at the ends look like one.
    rho = serial_correlation(order.sums, k + 1) * order.exists * x_correlation(order.sums, order.is_series)
    is_uneven = has_unequal_spread(after, lag_one(order.sums) * order.exists)
    noisy = np.where(is_uneven, np.maximum(after.u2_z2 / after.e2 * m, 1) ** 2, 1)
    # So do a few values of x whose rows share an error.
    noisy = noisy * np.where(order.replicates_share, np.maximum(order.independent.slope, 1) ** 2, 1)
    plain = (share > _PLAINLY_CURVED) | ~curved.has_residuals
    df = np.subtract(np.where(plain, m, effective_rows(m, rho, k + 2)), k + 1)
    p = f_test_p(odds * df / np.where(plain, 1, np.nan_to_num(noisy, nan=1)), 1, df)
    bends = may_bend & (p < CLEAR)
    for line in np.flatnonzero(bends).tolist():
        size = math.copysign(share[line], s.curve[line])
        found[line].append(CheckFinding("curvature", size, float(p[line])))
    return [(residuals, has_residuals & ~bends), (curved, bends & (share < 1 - 1e-12))]


def _seasons(
    residuals: Residuals,
    chosen: Array,
    months_of: Callable[[Used], Array],
    year: float,
    found: dict[int, list[CheckFinding]],
) -> Array:
    """Whether the residuals' means differ by month, in rows that go round the year more than once."""
    scale, lines = residuals.scale, len(chosen)
    if not (chosen := chosen & (scale.x_max - scale.x_min > _FEWEST_YEARS * year)).any():
        return np.asarray(chosen)
    rows = subsample_of(residuals, chosen, with_extremes=False)[0]
    line_month, e = rows.lines * 12 + months_of(rows), scale.e(rows)
    counts, sums, squares = (
        np.bincount(line_month, each, lines * 12).reshape(-1, 12) for each in (None, e, e * e)
    )
    m, months = counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    share = np.minimum(np.nansum(sums**2 / counts, axis=1) / squares.sum(axis=1), 1 - 1e-16)
    df = m - months - 1
    p = f_test_p(share / (1 - share) * df / (months - 1), months - 1, df)
    seasonal = chosen & (share - (months - 1) / m > _SEASONS_MATTER) & (p < CLEAR)
    for line in np.flatnonzero(seasonal).tolist():
        found[line].append(CheckFinding("seasonality", float(share[line]), float(p[line])))
    return np.asarray(seasonal)


def _spread_and_order(residuals: Residuals, chosen: Array, found: dict[int, list[CheckFinding]]) -> None:
    if not chosen.any():
        return
    s, m = residuals.sums, residuals.count
    share = Spread.of(s).along  # Koenker's test
    p = f_test_p(m * abs(share), 1, math.inf)
    for line in np.flatnonzero(chosen & (abs(share) > MATTERS) & (p < CLEAR)).tolist():
        found[line].append(CheckFinding("unequal_spread", float(share[line]), float(p[line])))

    order = Order.of(residuals)
    rho, n = lag_one(order.sums), order.sums.rows
    matters = order.exists & (rho * x_correlation(order.sums, order.is_series) > _ORDER_MATTERS)
    p = two_sided_p(rho * np.sqrt(n), math.inf) / 2
    for line in np.flatnonzero(chosen & matters & (p < CLEAR)).tolist():
        found[line].append(CheckFinding("serial_correlation", float(rho[line]), float(p[line])))
