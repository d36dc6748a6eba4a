"""`blocks`: batch means (Conway 1963). Long runs of rows are nearly independent, whatever links the rows."""

import math

import numpy as np

from fitline.moments.fields import RUNS
from fitline.moments.source import Array, Floats
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.names import BLOCKS
from fitline.stats.records import either
from fitline.stats.residuals import ResidualSums

_TINY = 1e-300  # so that a term that is all zeros takes nothing out


def blocks(s: ResidualSums, is_series: Floats) -> Covariance:
    """The errors from the means of equal runs of rows; undefined if there are fewer rows than runs."""
    enough = np.where(s.rows >= RUNS, 1, math.nan)
    sd = enough * np.sqrt(between_runs(s, degree=1) / (RUNS - 2))
    of_series = Covariance(RUNS - 2, sd, sd, estimators=BLOCKS)

    # In any other order each run has its own share of x, so the runs are clusters in a sandwich.
    pulls, lifts = s.run_v_z_r / np.sqrt(s.run_v_z2.sum(axis=0)), s.run_v_r / np.sqrt(s.run_v.sum(axis=0))
    slope, centre = np.sqrt(_dot(pulls, pulls)), np.sqrt(_dot(lifts, lifts))
    correlation = np.nan_to_num(np.clip(_dot(pulls, lifts) / (slope * centre), -1, 1))
    times = enough * math.sqrt(RUNS / (RUNS - 2))
    of_clusters = Covariance(RUNS - 1, times * slope, times * centre, correlation, BLOCKS)
    return either(is_series, of_series, of_clusters)


def between_runs(s: ResidualSums, degree: int) -> Floats:
    """The sum of squares of the runs' mean residuals, about a polynomial in x of their own."""
    root_v = np.sqrt(s.run_v)
    left = s.run_v_r / root_v
    terms = [root_v, s.run_v_z / root_v, s.run_v_z2 / root_v][: degree + 1]
    while terms:  # Gram–Schmidt
        term, *terms = terms
        unit = term / np.sqrt(_dot(term, term) + _TINY)
        left = left - unit * _dot(unit, left)
        terms = [other - unit * _dot(unit, other) for other in terms]
    return _dot(left, left)


def _dot(a: Array, b: Array) -> Floats:
    return np.einsum("i...,i...->...", a, b)
