"""`replicates`: the ordinary errors of the means at each x, for rows that share an error there."""

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.names import REPLICATES
from fitline.stats.residuals import ResidualSums


def replicates(s: ResidualSums, means: ResidualSums, df: Floats, parameters: int) -> Covariance:
    """The ordinary errors of the weighted means at each x. `df` is the degrees of freedom of the rows."""
    means_df, pure_df = split_df(s, means, df, parameters)
    has_replicates = means.rows < s.rows
    sd = np.where(has_replicates, np.sqrt(means.e2 / means_df), 1)
    shared = np.where(pure_df > 0, np.clip(1 - (s.e2 - means.e2) / pure_df, 0, 1), 0)
    return Covariance(means_df, sd, sd, estimators=REPLICATES * has_replicates, shared=shared)


def split_df(s: ResidualSums, means: ResidualSums, df: Floats, parameters: int) -> tuple[Floats, Floats]:
    """The degrees of freedom between the means, and about them. Further intercepts cost each its share."""
    intercepts = s.rows - parameters - df
    between = means.rows - parameters - intercepts * means.rows / s.rows
    return between, df - between
