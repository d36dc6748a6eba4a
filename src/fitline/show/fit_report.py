"""The report of a fit: the answer, then its uncertainty, then only the warnings that apply."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fitline.core.law import law
from fitline.core.model import Model
from fitline.core.text import counted
from fitline.show.findings import named
from fitline.show.layout import few_notes, rows_used, sections, sentences, table
from fitline.show.numbers import (
    date,
    digits_for,
    equation,
    minute,
    number,
    p_value,
    percent,
    span,
    term,
    time_unit,
)

_MOST_NAMED = 10


def fit_report(
    model: Model,
    notes: Sequence[str],
    warnings: Sequence[str],
    unchecked: str | None,
    place: Callable[[int], str],
) -> str:
    if model.problem:
        return f"No line. {model.problem}"
    used = rows_used(model.rows, model.skipped, weighted=model.variables.weighting == "weights")
    return sections(
        "\n".join([*_equations(model), sentences(f"{how_fitted(model)} {used}.", *few_notes(notes))]),
        table(_coefficients(model)),
        sentences(*_quality(model), *_in_original_units(model), *_method_notes(model, place)),
        cautions(warnings, unchecked),
    )


def how_fitted(model: Model) -> str:
    method, variables = model.method, model.variables
    parts = ["Huber's cost" if method.cost == "huber" else "Least squares"]
    if method.through is not None:
        pairs = zip(method.through, (variables.x_unit, variables.y_unit), strict=True)
        x, y = (date(value) if unit == "day" else value for value, unit in pairs)
        parts.append(f"through ({x}, {y})")
    if variables.weighting:
        named_weighting = {"weights": "with weights", "sigma": "with known errors"}
        parts.append(named_weighting.get(variables.weighting, f"with weights {variables.weighting}"))
    if method.errors != "classical":
        parts.append(f"{'and' if variables.weighting else 'with'} {method.errors} standard errors")
    return " ".join(parts) + ", on"


def cautions(warnings: Sequence[str], unchecked: str | None) -> str:
    if unchecked:
        return sentences(f"The checks were not run: {unchecked}.")
    return sentences(*(f"Warning: {warning}" for warning in warnings), indent="  ")


def r_squared_name(model: Model) -> str:
    return "R²" if model.method.through is None else "uncentred R²"


def height_at(model: Model, x: float) -> tuple[float, float]:
    """The line's height and its standard error."""
    line = model.estimate.line
    with np.errstate(all="ignore"):
        return float(line.heights(np.array([x]))[0]), float(model.estimate.height_se(x - line.origin[0]))


def _equations(model: Model) -> list[str]:
    variables, line = model.variables, model.estimate.line
    straight = equation(line, variables, model.x_range)
    if not variables.log_y:
        return [straight]
    x, y, slope, factor = (
        term(variables.x_name, variables.x_unit, log=False) if not variables.dated else "",
        term(variables.y_name, variables.y_unit, log=False),
        line.slope,
        law(model)["factor"][0],
    )
    digits = digits_for(line.intercept, slope, model.x_range)
    if variables.log_x:
        return [straight, f"{y} = {number(factor, digits)} × {x}^{number(slope, digits)}"]
    if variables.dated or not 1e-12 < factor < 1e12:  # far from x = 0, the start of the data says more
        first, unit = model.x_range[0], time_unit(model.x_range)
        x = f"({unit.name}s since {date(first)})" if variables.dated else f"({x} - {number(first, 17)})"
        slope, digits = slope * (unit.days if variables.dated else 1), 6
        factor = math.exp(min(height_at(model, first)[0], 709))
    return [straight, f"{y} = {number(factor, digits)} × exp({number(slope, digits)} × {x})"]


def _coefficients(model: Model) -> list[list[str]]:
    estimate, level = model.estimate, model.method.level
    figures = {"slope": (estimate.line.slope, estimate.slope_se)}
    if model.variables.dated:
        unit, first = time_unit(model.x_range), model.x_range[0]
        figures = {
            f"slope per {unit.name}": (estimate.line.slope * unit.days, estimate.slope_se * unit.days),
            f"value at {date(first)}": height_at(model, first),
        }
    elif model.variables.y_unit == "day":
        figures[f"value at {number(model.x_range[0], 15)}"] = height_at(model, model.x_range[0])
    elif not (model.method.through and math.isnan(model.intercept_se)):
        figures["intercept"] = estimate.line.intercept, model.intercept_se
    rows = [["", "estimate", "standard error", f"{percent(level)} interval"]]
    for name, (value, se) in figures.items():
        digits = (
            min(max(6, 3 + int(math.log10(abs(value) / se))), 16) if 0 < se < abs(value) < math.inf else 6
        )
        low, high = model.with_interval(value, se)[1:]
        if model.variables.y_unit == "day" and name.startswith("value"):
            ends = "undefined" if math.isnan(low) else f"{minute(low)} to {minute(high)}"
            rows.append([name, minute(value), number(se), ends])
        else:
            rows.append([name, number(value, digits), number(se), span(low, high)])
    return rows


def _quality(model: Model) -> list[str]:
    estimate = model.estimate
    p = p_value(estimate.slope_p) + ("" if math.isnan(estimate.slope_p) else " against a slope of 0")
    if model.method.cost == "huber":
        return [f"Robust residual SD {number(estimate.residual_sd)}; {p}."]
    r_squared = f"{r_squared_name(model)} {_share(estimate.r_squared)}"
    if model.variables.weighting == "sigma":
        chi_squared, chi_p = model.chi_squared
        df = counted(model.rows - model.parameters, "degree")
        verdict = ": the scatter is larger than sigma says" if chi_p < 0.005 else ""
        lines = [f"χ² {number(chi_squared)} on {df} of freedom, {p_value(chi_p)}{verdict}."]
        return [f"{r_squared[0].upper()}{r_squared[1:]}; {p}.", *lines]
    at = " at weight 1" if model.variables.weighting else ""
    return [f"Residual SD {number(estimate.residual_sd)}{at}; {r_squared}; {p}."]


def _share(r_squared: float) -> str:
    """With digits enough that it shows as 1 only if it is."""
    return number(r_squared, min(max(4, 2 - int(math.log10(1 - r_squared))), 16) if r_squared < 1 else 4)


def _in_original_units(model: Model) -> list[str]:
    variables, level = model.variables, percent(model.method.level)
    x, y, slope = (
        term(variables.x_name, variables.x_unit, log=False) if not variables.dated else "",
        term(variables.y_name, variables.y_unit, log=False),
        np.array(model.slope_with_interval),
    )

    def with_interval(values: Sequence[float], unit: str = "") -> str:
        ends = "" if math.isnan(values[1]) else f" ({level} interval {span(values[1], values[2], 4)}{unit})"
        return f"{number(values[0], 4)}{unit}{ends}"

    with np.errstate(over="ignore"):
        if variables.log_x:
            if variables.log_y:
                return [f"Doubling {x} multiplies {y} by {with_interval((2**slope).tolist())}."]
            return [f"Doubling {x} adds {with_interval((math.log(2) * slope).tolist())} to {y}."]
        if not variables.log_y:
            return []
        name, length = time_unit(model.x_range) if variables.dated else (f"unit of {x}", 1)
        lines = [f"Growth rate per {name}: {with_interval((100 * np.expm1(slope * length)).tolist(), '%')}."]
    for key, title in (("doubling_time", "Doubling time"), ("half_life", "Half-life")):
        if time := law(model).get(key):
            units = f"{name}s" if variables.dated else f"units of {x}"
            lines.append(f"{title} in {units}: {with_interval([value / length for value in time])}.")
    return lines


def _method_notes(model: Model, place: Callable[[int], str]) -> list[str]:
    method = model.method
    lines = ["The slope, the errors and the residuals are in days."] * (model.variables.y_unit == "day")
    if model.rows == model.parameters and model.variables.weighting != "sigma":
        lines.append("The line passes through every row, which leaves no scatter to judge it by.")
    elif method.errors == "hc3" and math.isnan(model.estimate.slope_se):
        lines.append("hc3 errors are undefined: one row alone sets the slope, so its scatter is unknown.")
    elif method.cost == "huber" and math.isnan(model.estimate.slope_se):
        lines.append(
            "Over half the rows lie exactly on this line, so Huber's cost has no scatter to judge it by. "
            "For standard errors, use the squared cost."
        )
    if method.through is not None and method.cost != "huber":
        lines.append("Uncentred R² is measured from the fixed point: do not compare it with an ordinary R².")
    if method.errors == "hc3":
        lines.append("hc3 mends the intervals of the slope and intercept, but not prediction intervals.")
    if not math.isnan(model.rho):
        worth = model.rows * (1 - model.rho) / (1 + model.rho)
        few = "" if model.estimate.df > 0 else ", too few for a standard error"
        lines.append(
            f"Errors follow one another with correlation {model.rho:.2f}, "
            f"so the rows are worth {worth:.1f} independent ones{few}."
        )
    if model.discounted_rows:
        least = sorted(model.discounted[:_MOST_NAMED])
        which = "" if len(least) == model.discounted_rows else f", most of all these {len(least)}"
        lines.append(
            f"Huber's cost discounted {counted(model.discounted_rows, 'row')}{which}: "
            f"{named([place(line) for line, _ in least])} (weight {', '.join(f'{w:.2g}' for _, w in least)})."
        )
    elif method.cost == "huber":
        lines.append("Huber's cost discounted no row.")
    return lines
