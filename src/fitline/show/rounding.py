"""Figures rounded to their uncertainty, as a paper gives them: 0.186 ± 0.012."""

import math
from decimal import Decimal

from fitline.methods.line_table import LineTable
from fitline.show.numbers import percent, term, time_unit
from fitline.show.units import stated_slope_unit
from fitline.stats.variables import Variables
from fitline.text import number


def rounded(value: float, uncertainty: float) -> str:
    """The value, to the decimal place of the second digit of its uncertainty."""
    if not (0 < uncertainty < math.inf and math.isfinite(value)):
        return number(value)
    exact = Decimal(float(value))
    place = max(Decimal(f"{uncertainty:.1e}").adjusted() - 1, exact.adjusted() - 14 if value else -400)
    kept = exact.quantize(Decimal(1).scaleb(place))
    if not kept:
        return f"{abs(kept):f}" if -8 < place < 0 else "0"
    return f"{kept:f}" if -6 < kept.adjusted() < 9 else f"{kept:e}"


def _uncertainty(se: float, low: float, high: float) -> float:
    """The standard error; without one, a quarter of the interval, which is about as much."""
    return (high - low) / 4 if math.isnan(se) else se


def rounded_cells(value: float, se: float, low: float, high: float) -> list[str]:
    """An estimate, its standard error and its interval."""
    value_text, se_text, *ends = (
        rounded(each, _uncertainty(se, low, high)) for each in (value, se, low, high)
    )
    return [value_text, se_text, "undefined" if "undefined" in ends else " to ".join(ends)]


def share(r_squared: float, digits: int = 4) -> str:
    """R², with enough digits that it shows as 1 only if it is 1."""
    needed = 2 - int(math.log10(1 - r_squared)) if r_squared < 1 else 0
    return number(r_squared, min(max(digits, needed), 16))


def r_squared_name(model: LineTable) -> str:
    return "R²" if model.spec.through is None else "uncentred R²"


def slope_of(variables: Variables) -> str:
    """What the slope is of, to follow the word "slope"."""
    x, y = (term(axis.name, None, log=axis.log) for axis in variables[:2])
    return f"of {y} against {x}"


def slope_found(
    model: LineTable, x_range: tuple[float, float], *, with_error: bool = False, with_r_squared: bool = True
) -> str:
    """Such as "0.186 per decade (95% interval 0.162 to 0.210), R² = 0.91"."""
    estimate, (x, y) = model.estimate, model.variables[:2]
    per, times, *_ = time_unit(x, x_range)
    per = per or ("" if x.log else x.unit or "")
    figures = (times * each for each in (estimate.slope, estimate.slope_se, *model.slope_ci))
    slope, se, ends = rounded_cells(*figures)
    words, legend = slope, ""
    if with_error and se != "undefined":
        words, legend = f"{slope} ± {se}", "± standard error; "
    if stated := stated_slope_unit(model.variables, per):
        words += f" {stated}"
    else:
        words += f" {y.unit}s" if y.unit and not y.log else ""
        words += f" per {per}" if per else ""
    if ends != "undefined":
        words += f" ({legend}{percent(model.spec.level)} interval {ends})"
    if with_r_squared and model.method.is_least_squares and not math.isnan(estimate.r_squared):
        words += f", {r_squared_name(model)} = {share(estimate.r_squared, 2)}"
    return words
