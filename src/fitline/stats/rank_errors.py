"""The rule of standard_errors.py, on the ranks of the residuals. docs/methods.md describes it."""

import math

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.moments.twin import two_sum
from fitline.stats.distributions import f_test_p
from fitline.stats.evidence import CLEAR_IN_ROWS, CLEAR_IN_X, SPREAD_CLEAR, WIDER, worth
from fitline.stats.pairs import Pairs
from fitline.stats.records import either
from fitline.stats.runs import Runs
from fitline.stats.standard_errors import ORDER, SHARED, SHARED_CLEAR, SPREAD, Allowance, at_worst_a_walk


def rank_allowance(pairs: Pairs, residuals: Array, errors: str, *, dated: bool) -> Allowance:
    """How much wider each line's interval must be."""
    cells, lines, auto = pairs.cells, pairs.lines, errors == "auto"
    ordinary = Allowance(df=np.full(len(lines.sizes), math.inf), allows=np.zeros_like(lines.sizes))
    if errors == "classical":
        return ordinary
    order, e = cells.order(residuals), np.empty(len(residuals))
    e[order] = cells.centred_ranks(cells.ties(residuals[order]))
    t = cells.centred_ranks(pairs.x_ties)
    df = lines.sizes - pairs.owners.sizes - 1.0
    base = _for_spread(lines, e * e, t * t, ordinary) if auto else ordinary

    is_sorted = _never_turns(lines, _steps(cells, pairs.places) * (_steps(cells, pairs.x) != 0))
    clear = np.where(dated | is_sorted, CLEAR_IN_X, CLEAR_IN_ROWS) if auto else -math.inf
    views = [_in_units(lines, cells, pairs.x_ties, e, df, clear, base)]
    if (pairs.owners.sizes > 1).any():  # errors may also be shared across the cells, or follow on there
        high, low = two_sum(pairs.x, cells.each(pairs.origin.x))
        x = high + 1j * low  # which sorts by the one, and then by the other
        order = lines.order(x)
        views.append(_in_units(lines, lines, lines.ties(x[order]), e[order], df, clear, base))
    if not (dated or is_sorted.all()):  # the order that the rows came in may be that of time
        order, rows = cells.order(pairs.places), Runs(np.arange(len(e) + 1))
        no_order = is_sorted | _never_turns(lines, _steps(cells, pairs.y[order]))
        clear = np.where(no_order, math.inf, CLEAR_IN_ROWS if auto else -math.inf)
        x_rho = np.clip(_lag(lines, cells, t[order]), 0, 1)
        views.append(_in_units(lines, cells, rows, e[order], df, clear, base, x_rho))
    found, least = base, base.reach() * WIDER * auto
    for view in views:
        wider = (df > 1) & (view.allows != base.allows) & (view.reach() > least)
        found, least = either(wider, view, found), np.where(wider, view.reach(), least)
    return found


def _for_spread(lines: Runs, e2: Array, t2: Array, ordinary: Allowance) -> Allowance:
    """The slope is less sure than the ordinary variance says if the larger residuals lie at the ends."""
    m = lines.sizes
    e2, t2 = (each / lines.each(lines.total(each) / m) - 1 for each in (e2, t2))
    excess = lines.total(e2 * t2)
    clear = m * excess**2 > SPREAD_CLEAR * lines.total(e2 * e2) * lines.total(t2 * t2)
    wider = np.sqrt(1 + excess / m)
    return either(clear & (wider > WIDER), ordinary._replace(slope=wider, allows=SPREAD), ordinary)


def _in_units(
    lines: Runs,
    series: Runs,
    units: Runs,
    e: Array,
    df: Array,
    clear: Floats,
    base: Allowance,
    x_rho: Floats = 1,
) -> Allowance:
    """The rows of a unit may share an error, and the units of a series may follow one another."""
    scatter, k = lines.total(e * e), lines.of(series).sizes + 1
    if len(units.sizes) < len(e):
        e, lines, series = units.total(e) / np.sqrt(units.sizes), lines.of(units), series.of(units)
    n, between = lines.sizes, lines.total(e * e)
    within_df = df - (n - k)
    f = between / (n - k) / (np.maximum(scatter - between, 0) / within_df)
    shares = (within_df > 0) & (n > k)
    if shares.any():
        shares &= f_test_p(f, n - k, within_df) < SHARED_CLEAR
    seen = _lag(lines, series, e)
    follows = ((seen + k / n) * np.sqrt(n) > clear) & (n > k + 1)
    rho = np.where(follows, np.clip(seen + (k + (1 + 2 * k) * seen) / n, 0, 1), 0)
    left = worth(n, rho * x_rho, k) - k
    of_units = Allowance(
        slope=base.slope * np.sqrt(np.maximum(between / scatter * df / (n - k), 1)), df=n - k
    )
    serial = Allowance(
        slope=of_units.slope * np.sqrt((n - k) / left),
        df=left,
        allows=base.allows + SHARED * shares + ORDER * follows,
        rho=np.where(follows, rho, math.nan),
    )
    return either(follows & np.isfinite(clear), at_worst_a_walk(serial, of_units, seen, n, k, k - 1), serial)


def _lag(lines: Runs, series: Runs, values: Array) -> Array:
    """The correlation of each value with the one before it in its series."""
    products = values * np.roll(values, 1)
    products[series.starts] = 0
    return np.asarray(lines.total(products) / lines.total(values * values))


def _steps(runs: Runs, values: Array) -> Array:
    steps = np.diff(values, prepend=0)
    steps[runs.starts] = 0
    return steps


def _never_turns(lines: Runs, steps: Array) -> Array:
    return np.asarray(lines.total(steps > 0) * lines.total(steps < 0) == 0)
