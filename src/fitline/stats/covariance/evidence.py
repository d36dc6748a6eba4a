"""The tests that the selector asks. Each gives a z score, so that none needs SciPy, which is slow to load."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from fitline.moments.fields import RUNS
from fitline.moments.source import Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.blocks import between_runs
from fitline.stats.covariance.replicates import split_df
from fitline.stats.distributions import critical_value
from fitline.stats.residuals import ResidualSums

_EXACT = 1e-9  # of a sum of squares: what is left of it below this share is rounding


@cache
def z_for(p: float) -> float:
    """The z score whose upper tail is p."""
    return float(critical_value(1 - 2 * p, math.inf))


def z_of_f(f: Floats, df_between: Floats, df_within: Floats) -> Floats:
    """The z score with the same tail as F, by Paulson's (1942) approximation."""
    root, a, b = np.cbrt(np.minimum(f, 1e30)), 2 / (9 * df_between), 2 / (9 * df_within)
    return ((1 - b) * root - (1 - a)) / np.sqrt(b * root * root + a)


class Spread(NamedTuple):
    """The share of the variance of e² that z explains, and that z² does; negative if the scatter shrinks."""

    along: Floats
    ends: Floats

    @classmethod
    def of(cls, s: ResidualSums) -> "Spread":
        """The small terms keep a quantity that never varies from seeming to explain anything."""
        m = s.rows
        of_e2 = s.e4 * (1 + _EXACT) - s.e2 * s.e2 / m
        of_z = np.maximum(s.z2 - s.z * s.z / m, _EXACT * s.z2)
        of_z2 = s.z4 * (1 + _EXACT) - s.z2 * s.z2 / m
        with_z, with_z2 = s.e2_z - s.e2 * s.z / m, s.e2_z2 - s.e2 * s.z2 / m
        return cls(with_z * abs(with_z) / (of_e2 * of_z), with_z2 * abs(with_z2) / (of_e2 * of_z2))


def has_unequal_spread(s: ResidualSums, rho: Floats = 0.0) -> Floats:
    """Koenker's (1981) test. If the residuals follow one another by `rho`, so do their squares."""
    spread, alike = Spread.of(s), np.fmax(rho, 0) ** 2
    chi_squared = np.maximum(abs(spread.along), abs(spread.ends)) * s.rows * (1 - alike) / (1 + alike)
    sandwich = (s.e2_z2 / s.z2) / (s.e2 / s.rows)
    too_large = sandwich > thresholds.SANDWICH_RATIO * (1 + thresholds.SANDWICH_CHANCE / s.rows)
    is_clear = chi_squared > z_for(thresholds.P_SPREAD / 2) ** 2
    return is_clear | (too_large & (s.rows >= thresholds.SANDWICH_FROM_ROWS))


class Parabola(NamedTuple):
    """The least-squares parabola through a line's residuals."""

    tilt: Floats  # the coefficient of z
    bend: Floats  # of z²
    left: Floats  # the sum of squares about it; NaN if it leaves none

    @classmethod
    def of(cls, s: ResidualSums, bends: Floats = True) -> "Parabola":
        """The parabola where `bends` is true, and a straight line elsewhere."""
        v, v_z, v_z2, v_r, v_z_r = (runs.sum(axis=0) for runs in s[-5:])
        zz, zq, qq = v_z2 - v_z * v_z / v, s.v_z3 - v_z * v_z2 / v, s.v_z4 - v_z2 * v_z2 / v
        zr, qr = v_z_r - v_z * v_r / v, s.curve - v_z2 * v_r / v
        room = qq - zq * zq / zz  # what a line cannot say of z²
        bend = np.where(bends & (room > _EXACT * s.v_z4), (qr - zr * zq / zz) / room, 0)[()]
        tilt = (zr - bend * zq) / zz
        left = s.e2 - v_r * v_r / v - tilt * zr - bend * qr
        return cls(tilt, bend, np.where(left > _EXACT * s.e2, left, math.nan)[()])


class OrderEvidence(NamedTuple):
    """The statistics of the tests for serial correlation. Each field adds over separate sets of rows."""

    rows: Floats
    lag_score: Floats  # the Durbin–Watson test's z score, times √rows
    between: Floats  # the sum of squares between the runs
    between_df: Floats
    within: Floats
    within_df: Floats

    @classmethod
    def of(cls, s: ResidualSums, is_series: Floats) -> "OrderEvidence":
        """Each line's statistics. A series is judged about a parabola, so a bend is not taken for drift."""
        tilt, bend, left = Parabola.of(s, is_series)
        steps = s.step_rr - 2 * (tilt * s.step_rz + bend * s.step_rq)
        steps += tilt * tilt * s.step_zz + 2 * tilt * bend * s.step_zq + bend * bend * s.step_qq
        expected = (2 * (s.rows - 1) - s.step_zz / s.run_v_z2.sum(axis=0)) / (s.rows - 2 - is_series)
        lag_z = (expected - steps / left) / 2 * np.sqrt(s.rows + 2)
        series = np.count_nonzero(is_series)
        between = between_runs(s, degree=2 if series else 0)
        if 0 < series < np.size(is_series):
            between = np.where(is_series, between, between_runs(s, degree=0))
        between_df = RUNS - 1 - 2 * is_series
        within = np.maximum(left - between, 0)
        return cls(s.rows, lag_z * np.sqrt(s.rows), between, between_df, within, s.rows - RUNS)

    @property
    def z(self) -> Floats:
        """The larger of the two tests' scores."""
        f = (self.between / self.between_df) / (self.within / self.within_df)
        return np.fmax(self.lag_score / np.sqrt(self.rows), z_of_f(f, self.between_df, self.within_df))


def share_an_error(s: ResidualSums, means: ResidualSums, df: Floats, parameters: int) -> Floats:
    """Whether the means at each x miss a parabola by more than their rows' scatter explains."""
    between_df, pure_df = split_df(s, means, df, parameters)
    between_df = between_df - (3 - parameters)
    f = (Parabola.of(means).left / between_df) / (np.maximum(s.e2 - means.e2, 0) / pure_df)
    return (means.rows < s.rows) & (z_of_f(f, between_df, pure_df) > z_for(thresholds.P_REPLICATES))
