"""From one line's rows to its segments."""

import math

import numpy as np

from fitline.exceptions import NoLineError
from fitline.moments.source import Array
from fitline.stats.estimate import Estimate
from fitline.stats.rows import Origin
from fitline.stats.segments.broken_line import BrokenLine
from fitline.stats.segments.change import CHANGE_P, ChangeTest, likeliest_line
from fitline.stats.segments.doubts import doubts_of
from fitline.stats.segments.intervals import break_interval, segment_estimates
from fitline.stats.segments.noise import Noise
from fitline.stats.segments.search import best_line, held
from fitline.stats.segments.series import Polyline, Series, polyline, slices
from fitline.text import counted

_ROUNDING, _ARITHMETIC = 2e-16, 1e-12  # relative errors: of a stored value, and of a fitted height


def fit_segments(
    x: Array, y: Array, w: Array, origin: Origin, breaks: Array | int | None, level: float, year: float | None
) -> BrokenLine:
    """The rows are sorted by x, and measured from the origin.

    `breaks` are known x, a count, or None to choose one. `year` is the length of one, if x is a time.
    """
    _require_rows(x, origin, breaks)
    # Powers of two change no digit, and keep every square within the range of floats.
    x_unit, y_unit, w_unit = (math.ldexp(1, math.frexp(abs(values).max())[1] - 1) for values in (x, y, w))
    x, y, w = x / x_unit, y / y_unit, w / w_unit
    stored = abs(origin.y) / y_unit + abs(origin.x) / x_unit * np.ptp(y) / np.ptp(x)
    series = Series.of(x, y, w, float(w.sum() * (_ARITHMETIC + _ROUNDING * stored) ** 2))

    straight, searched = best_line(series, 0), not isinstance(breaks, np.ndarray)
    if isinstance(breaks, np.ndarray):
        line = polyline(series, (breaks - origin.x) / x_unit)
        change_p = ChangeTest(straight, line, _parameters(line, searched)).at(line.breaks)
    else:
        line = likeliest_line(series, straight) if breaks is None else best_line(series, breaks)
        change_p = ChangeTest(straight, line, _parameters(line, searched)).anywhere(line.breaks)
        if breaks is None and change_p >= CHANGE_P:
            line = straight

    noise = Noise.of(line.residuals, _parameters(line, searched))
    intervals = [
        break_interval(series, line.breaks, which, noise, level) if searched else [math.nan] * 2
        for which in range(len(line.breaks))
    ]
    squares = float(series.w @ line.residuals.y**2) + series.pure_error
    total = float(w @ (y - np.average(y, weights=w)) ** 2)
    whole = {
        "residual_sd": y_unit * math.sqrt(w_unit * squares / (len(x) - _parameters(line, searched))),
        "r_squared": 1 - squares / total if total > series.rounding else math.nan,
        "cost": y_unit * (y_unit * squares / float(2 * w.sum())),
        "scatter_df": len(x) * (1 - noise.rho**2) / (1 + noise.rho**2) - _parameters(line, searched),
    }
    return BrokenLine(
        [
            _in_units(each._replace(**whole), x_unit, y_unit, origin)
            for each in segment_estimates(line, noise, searched=searched)
        ],
        [own.stop - own.start for own in slices(x, line.breaks)],
        (breaks if isinstance(breaks, np.ndarray) else line.breaks * x_unit + origin.x).tolist(),
        (np.array(intervals) * x_unit + origin.x).tolist(),
        change_p,
        doubts_of(series, line, noise, year and year / x_unit, searched=searched),
    )


def _parameters(line: Polyline, searched: bool) -> int:
    """A height for each knot, and a place for each break that was searched for."""
    return len(line.knots) + (len(line.breaks) if searched else 0)


def _in_units(scaled: Estimate, x_unit: float, y_unit: float, origin: Origin) -> Estimate:
    units = {"anchor_x": x_unit} | dict.fromkeys(["intercept", "anchor_y", "centre_se"], y_unit)
    units |= dict.fromkeys(["slope", "slope_se"], y_unit / x_unit)
    estimate = scaled._replace(**{name: getattr(scaled, name) * unit for name, unit in units.items()})
    return Estimate._make(map(float, estimate.moved(*origin)))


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
