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
from fitline.stats.distributions import f_test_p, two_sided_p
from fitline.stats.evidence import Order, Spread, correlation, unequal_spread, worth
from fitline.stats.pool import pool_of
from fitline.stats.records import rows_of
from fitline.stats.residuals import Gauge
from fitline.stats.rows import Altered, Used
from fitline.stats.second_pass import Residuals
from fitline.stats.suspects import DECIDES, Suspects, suspects_among, worth_a_look

Kind = Literal["curvature", "influence", "outliers", "seasonality", "unequal_spread", "serial_correlation"]
CLEAR = 0.005  # p
MATTERS = 0.02  # share of variance
_PLAINLY_CURVED = 0.6  # a share that errors which follow one another seldom reach
_MOST_LISTED = 1000


class Finding(NamedTuple):
    kind: Kind
    size: float  # signed R²; ρ; or the slope without the rows named (NaN if no other row can check them)
    p: float = math.nan
    places: tuple[int, ...] = ()  # of the rows named, or of the first of them
    rows: int = 0  # how many it names
    far_out: bool = False  # in x
    points: tuple[
        tuple[float, float, float], ...
    ] = ()  # x, y and w of those, in the line's own terms, from the rows' origin


@dataclass(frozen=True)
class _Mending:
    """Takes the suspects and the curves out of some rows."""

    gauge: Gauge
    dropped: Array  # places
    guide: Array  # for each line, as in Suspects
    limit: Array
    bend: Array  # the coefficient of z² to take from y

    @np.errstate(all="ignore")
    def __call__(self, rows: Used) -> Used:
        z, lines = self.gauge.z(rows), rows.lines
        kept = ~np.isin(rows.places, self.dropped)
        if np.isfinite(self.limit).any():
            root_v = np.sqrt(rows.w) * self.gauge.per_root_weight[lines]
            misses = self.gauge.e(rows) + root_v * (self.guide[lines, 0] + self.guide[lines, 1] * z)
            kept &= abs(misses) <= self.limit[lines]
        return rows_of(rows._replace(y=rows.y - self.bend[lines] * z * z), kept)


@np.errstate(all="ignore")
def check(
    residuals: Residuals, months_of: Callable[[Used], Array] | None = None, year: float = 1
) -> dict[int, list[Finding]]:
    """The findings of each line that has any.

    `months_of` gives the month of each row, if x may have seasons; `year` is then the length of one.
    """
    if residuals.settled and not check(residuals.of_sample(residuals.rows.sample()), months_of, year):
        return {}
    found: dict[int, list[Finding]] = defaultdict(list)
    judged = np.isfinite(residuals.best.slope) & (residuals.count > residuals.best.parameters + 1)
    residuals = _without_suspects(residuals, judged, found)
    telling = judged & residuals.telling
    straightened = _without_curves(residuals, telling, found)
    for each, chosen in straightened:
        seasonal = _seasons(each, chosen & each.telling, months_of, year, found) if months_of else False
        _spread_and_order(each, chosen & each.telling & ~np.asarray(seasonal), found)
    return dict(found)


def _mended(residuals: Residuals, chosen: Array, **changes: Array) -> Residuals:
    lines, gauge, pinned = len(chosen), residuals.gauge, residuals.best.pinned
    usual = {
        "dropped": np.empty(0, np.int64),
        "guide": np.zeros((lines, 2)),
        "limit": np.full(lines, math.inf),
    }
    rows = Altered(
        residuals.rows, _Mending(gauge, **usual | {"bend": np.zeros(lines)} | changes), lines, chosen
    )
    first = int(chosen.argmax())
    return Residuals.of(
        rows, lines, (gauge.mean_x[first], gauge.height[first]) if pinned else None, dated=residuals.dated
    )


def _without_suspects(residuals: Residuals, judged: Array, found: dict[int, list[Finding]]) -> Residuals:
    gauge, best, telling = residuals.gauge, residuals.best, residuals.telling
    reach = np.maximum(gauge.x_max - gauge.mean_x, gauge.mean_x - gauge.x_min) * gauge.per_sd
    lone = reach**2 > 0.9 * (best.rows - 1)
    chosen = judged & np.where(telling, worth_a_look(residuals.sums, best.rows, best.parameters), lone)
    if not chosen.any():
        return residuals
    pool, even = pool_of(residuals, chosen, with_extremes=True)
    root_v = np.sqrt(pool.w) * gauge.per_root_weight[pool.lines]
    basis = np.column_stack([root_v * (not best.pinned), root_v * gauge.z(pool)])
    e, slopes = (
        np.where(telling[pool.lines], gauge.e(pool), 0),
        best.slope * best.sd_x * best.root_weight * gauge.per_unit,
    )
    named: dict[int, tuple[Array, Suspects]] = {}
    for line, own in pool.members():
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
    dropped = np.concatenate([pool.places[own[seen.deciding]] for own, seen in named.values()])
    rest = _mended(residuals, judged, dropped=dropped, guide=guide, limit=limit)
    # A change matters if it is large beside both the slope and what the other rows leave in doubt.
    doubt = np.nan_to_num(
        np.sqrt(rest.sums.u2_z2) / (rest.gauge.per_unit * rest.best.sd_x * rest.best.root_weight)
    )
    decides = abs(rest.best.slope - best.slope) > np.maximum(
        DECIDES * np.maximum(abs(rest.best.slope), abs(best.slope)), 2 * doubt
    )
    for line, (own, seen) in named.items():
        counting = (
            rest.best.sd_y[line] == 0
        )  # y is mostly one value, as with counts, and the rest are its data
        if not seen.alone and (counting or not (decides[line] or len(seen.gross))):
            continue
        rows = rows_of(pool, own[np.union1d(seen.deciding, seen.gross)][:_MOST_LISTED])
        kind: Kind = "influence" if seen.alone or decides[line] else "outliers"
        slope, count = (
            math.nan if seen.alone else float(rest.best.slope[line]),
            int(best.rows[line] - rest.count[line]),
        )
        points = tuple(zip(rows.x.tolist(), rows.y.tolist(), rows.w.tolist(), strict=True))
        found[line].append(
            Finding(kind, slope, math.nan, tuple(rows.places.tolist()), count, seen.far_out, points)
        )
    return rest


def _without_curves(
    residuals: Residuals, telling: Array, found: dict[int, list[Finding]]
) -> list[tuple[Residuals, Array]]:
    """The residuals to go on with, and the lines that each is for."""
    s, m, k = residuals.sums, residuals.count, residuals.best.parameters
    room = s.v_z4 - s.v_z3**2 - (k - 1)  # what a line cannot say of z²
    share = np.minimum(s.curve**2 / room / s.e2, 1 - 1e-16)
    odds = share / (1 - share)
    may_bend = (
        telling
        & (room > 1e-9 * s.v_z4)
        & (share > MATTERS)
        & (f_test_p(odds * (m - k - 1), 1, m - k - 1) < CLEAR)
    )
    if not may_bend.any():
        return [(residuals, telling)]

    gauge = residuals.gauge
    curved = _mended(residuals, may_bend, bend=s.curve / room * gauge.per_root_weight / gauge.per_unit)
    after, order = curved.sums, Order.of(s, m, dated=False)
    # Errors that follow one another wander like a curve, and a few noisy rows at the ends look like one.
    rho = correlation(after, m, k + 1) * np.where(
        order.by_x | (s.x_rises * s.x_falls == 0), 1, order.as_given * np.clip(s.lag_t, 0, 1)
    )
    noisy = np.where(unequal_spread(after, m), np.maximum(after.u2_z2 / after.e2 * m, 1) ** 2, 1)
    plain = (share > _PLAINLY_CURVED) | ~curved.telling
    df = np.subtract(np.where(plain, m, worth(m, rho, k + 1)), k + 1)
    p = f_test_p(odds * df / np.where(plain, 1, np.nan_to_num(noisy, nan=1)), 1, df)
    bends = may_bend & (p < CLEAR)
    for line in np.flatnonzero(bends).tolist():
        found[line].append(Finding("curvature", math.copysign(share[line], s.curve[line]), float(p[line])))
    return [(residuals, telling & ~bends), (curved, bends & (share < 1 - 1e-12))]


def _seasons(
    residuals: Residuals,
    chosen: Array,
    months_of: Callable[[Used], Array],
    year: float,
    found: dict[int, list[Finding]],
) -> Array:
    """Whether the residuals' means differ by month, in rows that go round the year more than once."""
    gauge, lines = residuals.gauge, len(chosen)
    if not (chosen := chosen & (gauge.x_max - gauge.x_min > 1.5 * year)).any():
        return np.asarray(chosen)
    rows = pool_of(residuals, chosen, with_extremes=False)[0]
    cell, e = rows.lines * 12 + months_of(rows), gauge.e(rows)
    counts, sums, squares = (np.bincount(cell, each, lines * 12).reshape(-1, 12) for each in (None, e, e * e))
    m, months = counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    share = np.minimum(np.nansum(sums**2 / counts, axis=1) / squares.sum(axis=1), 1 - 1e-16)
    df = m - months - 1
    p = f_test_p(share / (1 - share) * df / (months - 1), months - 1, df)
    seasonal = chosen & (share - (months - 1) / m > 0.1) & (p < CLEAR)
    for line in np.flatnonzero(seasonal).tolist():
        found[line].append(Finding("seasonality", float(share[line]), float(p[line])))
    return np.asarray(seasonal)


def _spread_and_order(residuals: Residuals, chosen: Array, found: dict[int, list[Finding]]) -> None:
    if not chosen.any():
        return
    s, m = residuals.sums, residuals.count
    share = Spread.of(s, m).squares  # Koenker's test
    p = f_test_p(m * abs(share), 1, math.inf)
    for line in np.flatnonzero(chosen & (abs(share) > MATTERS) & (p < CLEAR)).tolist():
        found[line].append(Finding("unequal_spread", float(share[line]), float(p[line])))

    order = Order.of(s, m, dated=residuals.dated)
    rho, n = s.lag_e / s.e2, m
    matters = rho * np.where(order.by_x, 1, order.as_given * s.lag_t) > 0.2
    if (
        by_units := chosen & ~matters & order.needs_units & (residuals.dated | (s.x_rises * s.x_falls == 0))
    ).any():
        units, count = residuals.of_units(by_units)
        rho, n = np.where(by_units, units.lag_e / units.e2, rho), np.where(by_units, count, m)
        matters |= by_units & (rho > 0.2)
    p = two_sided_p(rho * np.sqrt(n), math.inf) / 2
    for line in np.flatnonzero(chosen & matters & (p < CLEAR)).tolist():
        found[line].append(Finding("serial_correlation", float(rho[line]), float(p[line])))
