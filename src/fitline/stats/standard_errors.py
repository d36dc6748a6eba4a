"""Standard errors that allow for unequal spread, for rows that follow one another, and for shared errors."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.stats.distributions import critical_value, f_test_p
from fitline.stats.estimate import Estimate
from fitline.stats.evidence import (
    CLEAR_IN_ROWS,
    CLEAR_IN_X,
    WIDER,
    any_doubt,
    correlation,
    following,
    unequal_spread,
    worth,
)
from fitline.stats.records import either
from fitline.stats.residuals import ResidualSums
from fitline.stats.second_pass import SETTLED_BY_SAMPLE, Residuals
from fitline.stats.units import BLOCKS

SPREAD, SHARED, ORDER, NEAR = 1, 2, 4, 8  # what a line's errors allow for; they add
SHARED_CLEAR = 0.015  # p
_WALK_MARGIN = 1.2  # means of blocks take smaller steps than their rows would


class Allowance(NamedTuple):
    """A line's standard errors, as multiples of the ordinary ones."""

    centre: Floats = 1.0
    slope: Floats = 1.0
    correlation: Floats = 0.0
    df: Floats = math.nan
    allows: Floats = 0
    rho: Floats = math.nan
    scatter_df: Floats = math.nan
    shared: Floats = 0.0  # the share of a row's variance that is common to all at its x

    def reach(self) -> Floats:
        """In proportion to the width of the slope's interval."""
        return self.slope * critical_value(0.95, self.df)

    def applied_to(self, estimate: Estimate) -> Estimate:
        return estimate._replace(
            centre_se=estimate.centre_se * self.centre,
            slope_se=estimate.slope_se * self.slope,
            df=np.where(self.allows, self.df, estimate.df),
            **{
                name: getattr(self, name) for name in ("correlation", "allows", "rho", "shared", "scatter_df")
            },
        )


@np.errstate(all="ignore")
def allowance(
    residuals: Residuals, errors: str, population: Floats | None = None, *, for_spread: bool = True
) -> Allowance | None:
    """For each line, by the rule if `errors` is "auto". None if every line keeps its ordinary errors.

    Where the residuals are those of a sample, `population` is how many rows it stands for. Errors that
    already hold
    under unequal spread need no allowance `for_spread`.
    """
    s, m, k, auto = residuals.sums, residuals.count, residuals.parameters, errors == "auto"
    rows = m if population is None else population
    if errors == "hc3":
        ordinary = Allowance(df=rows - k, allows=SPREAD)
        return either(s.e2 > 0, _sandwich(s, m, k, 1)._replace(df=rows - k), ordinary)
    few = np.ndim(k) == 0 and population is None and m[0] <= SETTLED_BY_SAMPLE
    if auto and few and not any_doubt(s, m, dated=residuals.dated).any():
        return None
    telling = residuals.telling

    for_spread &= auto
    unequal = for_spread & telling & unequal_spread(s, m) & (s.u2_z2 > 0)  # one row may leave HC3 undefined
    found = either(unequal, _sandwich(s, m, k, rows / m), Allowance(df=rows - k))._replace(
        scatter_df=rows - k
    )
    order, free = residuals.order, not residuals.best.pinned
    clear = following(s, m, residuals.series + 1) > np.where(order.by_x, CLEAR_IN_X, CLEAR_IN_ROWS)
    # Errors that follow one another mislead about the slope only as far as x follows itself too.
    serial = _in_order(
        found, correlation(s, m, residuals.series + 1), np.where(order.by_x, 1, s.lag_t), rows, k
    )
    serial = at_worst_a_walk(serial, found, s.lag_e / s.e2, rows, k, residuals.series) if auto else serial
    widens = free & (serial.centre > 2 * found.centre)  # the height matters less than the slope
    widens = clear & (widens | (serial.reach() > WIDER * found.reach())) if auto else True
    of_rows = either(telling & (order.by_x | order.as_given) & widens, serial, found)
    if not residuals.has_units:
        return of_rows
    if (chosen := telling & (order.needs_units if auto else ~order.by_x)).any():
        of_units, clear_in_units = _of_units(
            residuals, chosen, rows, unequal, auto=auto, for_spread=for_spread
        )
        # Rows at one x seem to follow one another just by sharing an error, so the units have the first
        # claim.
        least = np.maximum(
            of_rows.reach() * np.where(of_units.shared > 0, 0.8, 1), found.reach() * WIDER * auto
        )
        of_rows = of_rows._replace(
            shared=np.where(clear_in_units & (of_rows.allows & ORDER > 0), of_units.shared, 0)
        )
        of_rows = either(clear_in_units & (of_units.reach() > least), of_units, of_rows)

    # A slow drift under noise shows little from one row to the next, but much from one long block to the
    # next.
    chosen = (
        auto
        & telling
        & (clear | (m > SETTLED_BY_SAMPLE) | (rows > m))
        & (s.x_rises * s.x_falls == 0)
        & (m >= 4 * BLOCKS)
    )
    if not (chosen.any() and residuals.may_drift):
        return of_rows
    blocks, n = residuals.of_units(chosen, as_blocks=True)
    between = np.sqrt(blocks.e2 / (n - 1 - free) / (s.e2 / (m - k)))
    plain = between > 1.1 * of_rows.slope / found.slope
    if population is not None:  # each block of the whole has more rows, which average out all but the drift
        plain, between = between > 1.5 * of_rows.slope, np.sqrt(1 + (between**2 - 1) * rows / m)
    drifting = found._replace(centre=found.centre * between, slope=found.slope * between, df=n - 1 - free)
    rho = np.maximum(correlation(blocks, n), 0)
    drifting = at_worst_a_walk(
        _in_order(drifting, rho, 1, n, 1 + free), drifting, blocks.lag_e / blocks.e2, n, 1 + free
    )
    drifting = drifting._replace(rho=serial.rho, scatter_df=serial.scatter_df, shared=of_rows.shared)
    return either(chosen & (n > 8) & plain & (drifting.reach() > WIDER * of_rows.reach()), drifting, of_rows)


def _of_units(
    residuals: Residuals, chosen: Array, rows: Floats, unequal: Array, *, auto: bool, for_spread: bool
) -> tuple[Allowance, Array]:
    """The errors from the units of rows at one x, and whether the units show a fault."""
    s, m, k = residuals.sums, residuals.count, residuals.best.parameters
    units, n = residuals.of_units(chosen)
    variance, within_df = s.e2 / (m - residuals.parameters), m - n - (residuals.parameters - k)
    within = np.maximum(s.e2 - units.e2, 0) / within_df
    shares = f_test_p(units.e2 / (n - k) / within, n - k, within_df) < SHARED_CLEAR
    # The whole has about as many units as a sample that has seen each often, and otherwise more in
    # proportion.
    count = np.where(m > 8 * n, n, np.maximum(np.minimum(n * rows / m, rows / residuals.run_length), n))
    more = np.where(shares, rows / count / (m / n), 1)
    between = np.where(within_df > 0, np.sqrt((within + (units.e2 / (n - k) - within) * more) / variance), 1)
    uneven = for_spread & (unequal | unequal_spread(units, n)) & (units.u2_z2 > 0)
    base = either(uneven, _sandwich(units, n, k, count / n), Allowance(df=count - k))
    replicated = n < 0.95 * m
    base = base._replace(
        centre=base.centre * between,
        slope=base.slope * between,
        allows=base.allows + SHARED * replicated,
        shared=np.where(replicated & shares, np.clip(1 - within / variance, 0, 1), 0),
    )
    has_order = residuals.dated | (s.x_rises * s.x_falls == 0) | shares
    follows = has_order & (following(units, n) > CLEAR_IN_X) if auto else True
    serial = _in_order(base, correlation(units, n), 1, count, k)
    serial = at_worst_a_walk(serial, base, units.lag_e / units.e2, count, k) if auto else serial
    return either(follows, serial, base), chosen & (n > k) & (shares | follows)


def _sandwich(s: ResidualSums, n: Floats, parameters: Floats, times: Floats) -> Allowance:
    """HC3, in which each row's variance is its squared residual from the line of the others.

    Where a few rows make up most of that sum it is itself uncertain, which Satterthwaite's degrees of freedom
    allow for. The rows stand for so many `times` as many.
    """
    variance = s.e2 / (n - parameters)
    tie = np.clip(s.u2_z / np.sqrt(s.u2 * s.u2_z2), -1, 1) * (parameters > 1)
    df = np.minimum(3 * times * (s.u2 * (parameters - 1) + s.u2_z2) ** 2 / s.cook2, n * times - parameters)
    return Allowance(np.sqrt(s.u2 / variance), np.sqrt(s.u2_z2 / variance), np.nan_to_num(tie), df, SPREAD)


def _in_order(base: Allowance, rho: Floats, x_rho: Floats, n: Floats, parameters: Floats) -> Allowance:
    """Errors for as many independent rows as these are worth."""
    for_centre, for_slope = (
        worth(n, each, parameters) - parameters for each in (rho, rho * np.clip(x_rho, 0, 1))
    )
    return base._replace(
        centre=base.centre * np.sqrt((n - parameters) / for_centre),
        slope=base.slope * np.sqrt((n - parameters) / for_slope),
        df=np.minimum(for_slope, base.df),
        scatter_df=worth(n, rho * rho, parameters) - parameters,
        allows=base.allows + ORDER,
        rho=rho,
    )


def at_worst_a_walk(
    serial: Allowance, base: Allowance, lag: Floats, n: Floats, parameters: Floats, series: Floats = 1
) -> Allowance:
    """As ρ nears 1 those errors grow without bound. Yet a random walk with the same steps would do no more
    harm.

    Whatever x is, a walk's slope has at most n·SD(steps)/π times the error that a scatter of 1 would give.
    Each of several series is a walk of its own.
    """
    steps = np.sqrt(2 * (1 - lag))
    slope, centre = (
        base.slope * _WALK_MARGIN * n / series * steps / math.pi,
        base.centre * 2 * np.sqrt(n - parameters),
    )
    walk = serial._replace(slope=slope, centre=centre, df=base.df)
    return either((serial.df < 3) & (walk.reach() < serial.reach()), walk, serial)
