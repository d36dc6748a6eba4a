"""From one line's rows to its segments."""

import math
from typing import NamedTuple

import numpy as np

from fitline.exceptions import NoLineError
from fitline.moments.source import Array
from fitline.stats.covariance.ar1 import effective_rows
from fitline.stats.estimate import Estimate
from fitline.stats.rows import Origin
from fitline.stats.segments.broken_line import BrokenLine
from fitline.stats.segments.change import CHANGE_P, ChangeTest, likeliest_line
from fitline.stats.segments.doubts import doubts_of
from fitline.stats.segments.intervals import break_interval, profile_beside, segment_estimates
from fitline.stats.segments.noise import Noise
from fitline.stats.segments.one_break import Profile
from fitline.stats.segments.search import held, with_breaks, with_one_break
from fitline.stats.segments.series import Polyline, Series, polyline, slices
from fitline.text import counted

_ROUNDING, _ARITHMETIC = 2e-16, 1e-12  # relative errors: of a stored value, and of a fitted height


class _Scale(NamedTuple):
    """Brings values near 0 and within ±2, so that no square loses digits or overflows. It rounds none."""

    origin: float  # that was taken from dates and integers already
    shift: float
    unit: float  # a power of two

    @classmethod
    def of(cls, values: Array, origin: float) -> tuple[Array, "_Scale"]:
        shift = float(values[0]) if np.ptp(values) < abs(values[0]) / 2 else 0.0
        unit = math.ldexp(1, math.frexp(abs(values - shift).max())[1] - 1)
        return (values - shift) / unit, cls(origin, shift, unit)

    def inward(self, values: Array) -> Array:
        return (values - self.origin - self.shift) / self.unit

    def outward(self, values: Array) -> Array:
        return values * self.unit + self.shift + self.origin


class _Found(NamedTuple):
    line: Polyline
    noise: Noise
    change_p: float
    intervals: list[list[float]]


def fit_segments(
    x: Array, y: Array, w: Array, origin: Origin, breaks: Array | int | None, level: float, year: float | None
) -> BrokenLine:
    """The rows are sorted by x, and measured from the origin.

    `breaks` are known x, a count, or None to choose one. `year` is the length of one, if x is a time.
    """
    _require_rows(x, origin, breaks)
    (x, x_scale), (y, y_scale) = _Scale.of(x, origin.x), _Scale.of(y, origin.y)
    stored = abs(y_scale.shift) / y_scale.unit + abs(x_scale.shift) / x_scale.unit * np.ptp(y) / np.ptp(x)
    w, w_unit = w / w.max(), float(w.max())
    series = Series.of(x, y, w, float(w.sum() * (_ARITHMETIC + _ROUNDING * stored) ** 2))
    if isinstance(breaks, np.ndarray):
        found = _given(series, x_scale.inward(breaks))
    else:
        found = _searched(series, breaks, level)
    line, noise, searched = found.line, found.noise, not isinstance(breaks, np.ndarray)

    squares = float(series.w @ line.residuals.y**2) + series.pure_error
    total, parameters = float(w @ (y - np.average(y, weights=w)) ** 2), _parameters(line, searched=searched)
    whole = {
        "residual_sd": y_scale.unit * math.sqrt(w_unit * squares / (len(x) - parameters)),
        "r_squared": 1 - squares / total if total > series.rounding else math.nan,
        "cost": y_scale.unit * (y_scale.unit * squares / float(2 * w.sum())),
        "scatter_df": float(effective_rows(len(x), noise.rho**2, 0)) - parameters,
    }
    estimates = segment_estimates(line, noise, searched=searched)
    return BrokenLine(
        [_in_units(each._replace(**whole), x_scale, y_scale) for each in estimates],
        [own.stop - own.start for own in slices(x, line.breaks)],
        (breaks if isinstance(breaks, np.ndarray) else x_scale.outward(line.breaks)).tolist(),
        x_scale.outward(np.array(found.intervals)).tolist(),
        found.change_p,
        doubts_of(series, line, noise, year and year / x_scale.unit, searched=searched),
    )


def _given(series: Series, breaks: Array) -> _Found:
    straight, line = polyline(series, np.empty(0)), polyline(series, breaks)
    parameters = _parameters(line, searched=False)
    change_p = ChangeTest(straight, line, parameters).at(breaks)
    return _Found(line, Noise.of(line.residuals, parameters), change_p, [[math.nan] * 2] * len(breaks))


def _searched(series: Series, count: int | None, level: float) -> _Found:
    straight, alone = polyline(series, np.empty(0)), Profile.of(series)
    if count is None:
        line = likeliest_line(series, straight, with_one_break(series, alone))
    else:
        line = with_one_break(series, alone) if count == 1 else with_breaks(series, count)
    change_p = ChangeTest(straight, line, _parameters(line, searched=True)).anywhere(line.breaks)
    if count is None and change_p >= CHANGE_P:
        line = straight
    noise, intervals = Noise.of(line.residuals, _parameters(line, searched=True)), []
    for which in range(len(line.breaks)):
        profile = alone if len(line.breaks) == 1 else profile_beside(series, line.breaks, which)
        intervals.append(break_interval(line, which, profile, noise, level))
    return _Found(line, noise, change_p, intervals)


def _parameters(line: Polyline, *, searched: bool) -> int:
    """A height for each knot, and a place for each break that was searched for."""
    return len(line.knots) + (len(line.breaks) if searched else 0)


def _in_units(scaled: Estimate, x: _Scale, y: _Scale) -> Estimate:
    units = {"anchor_x": x.unit} | dict.fromkeys(["intercept", "anchor_y", "centre_se"], y.unit)
    units |= dict.fromkeys(["slope", "slope_se"], y.unit / x.unit)
    estimate = scaled._replace(**{name: getattr(scaled, name) * unit for name, unit in units.items()})
    return Estimate._make(map(float, estimate.moved(x.shift, y.shift).moved(x.origin, y.origin)))


def _require_rows(x: Array, origin: Origin, breaks: Array | int | None) -> None:
    """Enough to place every segment, and one more to show the scatter."""
    distinct = x[np.diff(x, prepend=-math.inf) > 0]
    if isinstance(breaks, np.ndarray):
        count, needed = len(breaks), len(breaks) + 3
    else:
        count, needed = breaks or 1, 2 * (breaks or 1) + 3
    if len(distinct) < needed:
        advice = "Ask for fewer breaks." if count > 1 else "Fit one straight line instead."
        raise NoLineError(
            f"A line with {counted(count, 'break')} needs at least {needed} different values of x, "
            f"but these rows have {len(distinct)}. {advice}"
        )
    if isinstance(breaks, np.ndarray) and held(distinct, breaks - origin.x).min() < 2:
        raise NoLineError(
            "Each segment needs at least 2 different values of x, but the given breaks leave one with fewer. "
            "Give breaks that lie well inside the data."
        )
