"""What every estimator gives."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.records import either


class Covariance(NamedTuple):
    """Each line's standard errors, as multiples of the ordinary ones. The defaults are `classical`."""

    df: Floats
    slope: Floats = 1.0
    centre: Floats = 1.0  # of the line's height at the mean x
    correlation: Floats = 0.0  # between those two
    estimators: Floats = 0  # a sum of the flags in names.py
    rho: Floats = math.nan
    scatter_df: Floats = math.nan  # as in Estimate
    shared: Floats = 0.0  # likewise
    cluster_count: Floats = 0  # likewise

    @property
    def half_width(self) -> Floats:
        """The half-width of the slope's 95% interval, in ordinary standard errors."""
        return self.slope * critical_value(0.95, self.df)

    def only(self, applies: Floats) -> "Covariance":
        """These errors only where it `applies`; undefined elsewhere, so `widest` passes them over."""
        return self._replace(df=np.where(applies, self.df, math.nan))

    def applied_to(self, ordinary: Estimate) -> Estimate:
        changed = ordinary._replace(
            slope_se=ordinary.slope_se * self.slope,
            centre_se=ordinary.centre_se * self.centre,
            correlation=self.correlation,
            df=self.df,
            estimators=self.estimators,
            rho=self.rho,
            scatter_df=self.scatter_df,
            shared=self.shared,
            cluster_count=self.cluster_count,
        )
        return either(np.broadcast_to(self.estimators, np.shape(ordinary.slope)) > 0, changed, ordinary)


def widest(first: Covariance, *others: Covariance) -> Covariance:
    """For each line, the errors that give the widest interval.

    One with a smaller error than the ordinary is passed over, since at some level its interval is narrower.
    """
    found = first
    for other in others:
        found = either((other.slope >= 1) & (other.half_width >= found.half_width), other, found)
    return found
