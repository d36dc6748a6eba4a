"""`hc3`: the sandwich estimator for unequal spread (MacKinnon and White 1985)."""

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.names import HC3
from fitline.stats.residuals import ResidualSums


def hc3(s: ResidualSums, df: Floats, *, pinned: bool) -> Covariance:
    """The errors when each row's variance is taken as its squared leave-one-out residual."""
    correlation = 0.0 if pinned else np.nan_to_num(np.clip(s.u2_z / np.sqrt(s.u2 * s.u2_z2), -1, 1))
    return Covariance(df, np.sqrt(s.u2_z2), np.sqrt(s.u2), correlation, HC3)
