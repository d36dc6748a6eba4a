"""Tails of the t, normal, F and χ² distributions, for one line or many. Infinite df is the normal one."""

import math

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import Floats


def two_sided_p(t: Floats, df: Floats) -> Floats:
    """The chance of a t at least this far from 0."""
    t, df = np.array(t, float), np.array(df, float)
    found = np.empty(t.shape)
    kernel.loops.student_p(
        found.reshape(-1), df.reshape(-1) if df.ndim else np.full(t.size, df), t.reshape(-1)
    )
    return found if found.ndim else float(found)


def critical_value(level: float, df: Floats) -> Floats:
    """The half-width of an interval at this level, in standard errors."""
    df = np.array(df, float)
    found = np.empty(df.shape)
    kernel.loops.student_reach(found.reshape(-1), df.reshape(-1), level)
    return found if found.ndim else float(found)


def f_test_p(f: Floats, df_between: Floats, df_within: Floats) -> Floats:
    """The upper tail of F; with infinite `df_within`, that of χ²/df."""
    if np.all(df_between == 1):
        with np.errstate(invalid="ignore"):
            return two_sided_p(np.sqrt(f), df_within)
    from scipy import special

    if np.all(df_within == math.inf):
        return special.chdtrc(df_between, f * df_between)
    return special.fdtrc(df_between, df_within, f)
