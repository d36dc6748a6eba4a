"""`ar1`: the ordinary errors for the effective number of independent rows (Santer and others 2000)."""

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.names import AR1
from fitline.stats.residuals import ResidualSums


def ar1(
    s: ResidualSums, rho: Floats, base: Covariance, is_series: Floats, parameters: int, fewest: int
) -> Covariance:
    """The `base` errors of independent rows, widened for `rho`. `fewest` is a floor on the effective rows."""
    df = s.rows - parameters
    slope_df = effective_rows(s.rows, rho * x_correlation(s, is_series), fewest) - parameters
    centre_df = effective_rows(s.rows, rho, fewest) - parameters
    return base._replace(
        df=np.minimum(slope_df, base.df),
        slope=base.slope * np.sqrt(df / slope_df),
        centre=base.centre * np.sqrt(df / centre_df),
        estimators=base.estimators + AR1,
        rho=rho,
        scatter_df=effective_rows(s.rows, rho * rho, fewest) - parameters,
    )


def lag_one(s: ResidualSums) -> Floats:
    """The correlation of each residual with the one before."""
    return 1 - (s.step_rr + s.e2_ends) / (2 * s.e2)


def serial_correlation(s: ResidualSums, parameters: Floats = 2) -> Floats:
    """The errors' lag-1 correlation, corrected for the bias of fitting. A negative one counts as 0."""
    seen = lag_one(s)
    return np.clip(seen + (parameters + (1 + 2 * parameters) * seen) / s.rows, 0, 1)


def durbin_watson_correlation(s: ResidualSums) -> Floats:
    """The errors' lag-1 correlation from 1 − DW/2, which gives the residuals at the ends more weight."""
    seen = 1 - s.step_rr / (2 * s.e2)
    return np.clip(seen + (2 + 4 * seen) / s.rows, 0, 1)


def x_correlation(s: ResidualSums, is_series: Floats) -> Floats:
    """The lag-1 correlation of x. Serial errors mislead about the slope only as far as x is serial too."""
    return np.where(is_series, 1, np.clip(1 - s.step_zz / (2 * s.run_v_z2.sum(axis=0)), 0, 1))


def effective_rows(rows: Floats, rho: Floats, fewest: Floats) -> Floats:
    return np.maximum(rows * (1 - rho) / (1 + rho), np.minimum(fewest, rows))


def whitened(values: Array, rho: float) -> Array:
    """Prais and Winsten's (1954) transformation along the last axis, which makes AR(1) errors independent."""
    first = np.sqrt(1 - rho**2) * values[..., :1]
    return np.concatenate([first, values[..., 1:] - rho * values[..., :-1]], axis=-1)
