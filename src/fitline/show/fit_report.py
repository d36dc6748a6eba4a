"""The report of a fit: the answer, then its uncertainty, then only the warnings that apply."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.source import Array
from fitline.show.agreement import agreement
from fitline.show.calibration_report import calibration_report
from fitline.show.document import Document, Heading, ReportTable, document, formula, paragraph
from fitline.show.notes import not_shown, opening_notes, rows_used
from fitline.show.numbers import (
    bracketed,
    date,
    digits_beside,
    digits_for,
    equation,
    minute,
    percent,
    plural,
    span,
    term,
    time_unit,
)
from fitline.show.part_report import part_of_line
from fitline.show.quantities_report import quantities_report
from fitline.show.rounding import r_squared_name, rounded_cells, share
from fitline.show.units import stated_slope_unit
from fitline.stats.covariance.words import allowed_for, estimators_of, why_undefined
from fitline.stats.estimate import Estimate
from fitline.stats.variables import Variables
from fitline.text import Audience, counted, number, p_value, printable

_MOST_INTERCEPTS = 30
_EXCESS_SCATTER_P = 0.005  # strict, so that right sigmas are seldom doubted


def fit_report(
    model: LineTable,
    notes: Sequence[str],
    warnings: Sequence[str],
    unchecked: str | None,
    place: Callable[[int], str],
    audience: Audience,
) -> Document:
    if model.problem:
        return document(paragraph(f"No line. {model.problem}"))
    rounded = audience is Audience.PAGE
    used = rows_used(model.rows, model.skipped, weighted=model.variables.weighting == "weights")
    return document(
        *quantities_report(model, audience),
        *map(formula, _equations(model)),
        paragraph(
            f"{how_fitted(model)} {used}.", *part_of_line(model, audience), *opening_notes(notes, audience)
        ),
        ReportTable(_coefficients(model, rounded)),
        *_intercepts(model, audience),
        paragraph(
            *_quality(model, rounded),
            *agreement(model),
            *_in_original_units(model),
            _estimator(model, audience),
            *_method_notes(model, place, audience),
        ),
        *calibration_report(model, audience),
        *checks_report(warnings, unchecked, audience),
    )


def how_fitted(model: LineTable) -> str:
    spec, variables = model.spec, model.variables
    parts = [model.method.title]
    if spec.through is not None:
        parts.append(f"through {fixed_point(variables, spec)}")
    if variables.within:
        parts.append(f"within each {printable(variables.within)}")
    if variables.weighting:
        named_weighting = {"weights": "with weights", "sigma": "with known errors"}
        parts.append(named_weighting.get(variables.weighting, f"with weights {variables.weighting}"))
    if spec.errors in model.method.errors:
        kind = "standard errors" if model.method.has_standard_errors else "intervals"
        parts.append(f"{'and' if variables.weighting else 'with'} {spec.errors} {kind}")
    return " ".join(parts) + ", on"


def fixed_point(variables: Variables, spec: FitSpec) -> str:
    pairs = zip(spec.through or (), variables[:2], strict=True)
    x, y = (date(value) if axis.dated else value for value, axis in pairs)
    return f"({x}, {y})"


def checks_report(warnings: Sequence[str], unchecked: str | None, audience: Audience) -> Document:
    if unchecked:
        return document(Heading("Checks"), paragraph(f"The checks were not run: {unchecked}."))
    said = [f"Warning: {warning}" for warning in warnings]
    if audience is Audience.PAGE:
        return document(Heading("Checks"), *map(paragraph, said or ["The checks gave no warning."]))
    return document(paragraph(*said, indent="  "))


def in_logarithms(variables: Variables) -> list[str]:
    """What a table of slopes and intercepts is in, if that is not the data's own units."""
    if not (variables.x.log or variables.y.log):
        return []
    x, y = (term(axis.name, None, log=axis.log) for axis in variables[:2])
    return [f"Slopes and heights of the line are those of {y} against {x}."]


def height_at(model: LineTable, x: float) -> tuple[float, float]:
    """The line's height and its standard error."""
    line = model.line
    with np.errstate(all="ignore"):
        return float(line.heights(np.array([x]))[0]), float(model.estimate.height_se(x - line.origin[0]))


def _as_measured(variables: Variables) -> tuple[str, str]:
    x, y = (term(axis.name, axis.unit, log=False) for axis in variables[:2])
    return "" if variables.x.dated else x, y


def _equations(model: LineTable) -> list[str]:
    variables, line = model.variables, model.line
    straight = equation(line, variables, model.x_range)
    if not variables.y.log:
        return [straight]
    x, y = _as_measured(variables)
    slope, factor = line.slope, model.law["factor"][0]
    digits = digits_for(line.intercept, slope, model.x_range)
    if variables.x.log:
        x = f"({x})" if variables.x.derived_from else x
        return [straight, f"{y} = {number(factor, digits)} × {x}^{number(slope, digits)}"]
    x, unit = bracketed(variables.x, x), time_unit(variables.x, model.x_range)
    most = math.inf if variables.x.is_transformed else 1e12  # its factor is wanted, as Arrhenius's is
    if unit.name or not 1 / most < factor < most:  # far from x = 0, the start of the data says more
        first = unit.origin if unit.name else model.x_range[0]
        x = unit.term if unit.name else f"({x} - {number(first, 17)})"
        slope, digits = slope * unit.length, 6
        factor = math.exp(min(height_at(model, first)[0], 709))
    return [straight, f"{y} = {number(factor, digits)} × exp({number(slope, digits)} × {x})"]


def _coefficients(model: LineTable, rounded: bool) -> list[list[str]]:
    estimate, level = model.estimate, model.spec.level
    figures = {"slope": (estimate.slope, estimate.slope_se, *model.slope_ci)}

    def height(x: float) -> tuple[float, ...]:
        value, se = height_at(model, x)
        return value, se, *model.interval(value, se)

    if (unit := time_unit(model.variables.x, model.x_range)).name:
        figures = {
            f"slope per {unit.name}": tuple(each * unit.length for each in figures["slope"]),
            f"value at {unit.start}": height(unit.origin),
        }
    elif model.variables.y.dated:
        figures[f"value at {number(model.x_range[0], 15)}"] = height(model.x_range[0])
    elif not (model.spec.through and math.isnan(model.intercept_se)):
        figures["intercept"] = estimate.intercept, model.intercept_se, *model.intercept_ci
    if stated := stated_slope_unit(model.variables, unit.name):
        y, (slope, *heights) = model.variables.y, figures.items()
        of_y = f" ({printable(y.stated_unit)})" if y.stated_unit and not y.log else ""
        figures = {f"slope ({stated})": slope[1]} | {name + of_y: each for name, each in heights}
    rows = [["", "estimate", "standard error", f"{percent(level)} interval"]]
    for name, (value, se, low, high) in figures.items():
        if model.variables.y.dated and name.startswith("value"):
            ends = "undefined" if math.isnan(low) else f"{minute(low)} to {minute(high)}"
            rows.append([name, minute(value), number(se), ends])
        elif rounded:
            rows.append([name, *rounded_cells(value, se, low, high)])
        else:
            rows.append([name, number(value, digits_beside(value, se)), number(se), span(low, high)])
    if model.method.has_standard_errors:
        return rows
    return [
        [name, value, "" if ends == "undefined" and name[:5] != "slope" else ends]
        for name, value, _, ends in rows
    ]


def _intercepts(model: LineTable, audience: Audience) -> Document:
    """Where the slope is shared. Far from x = 0 the intercepts say little, so their gaps are shown too."""
    if not model.parallel_lines:
        return []
    own, within, near = model.parallels, printable(model.variables.within), model.line.origin[0]
    plain = not (
        time_unit(model.variables.x, model.x_range).origin
        or model.variables.x.dated
        or model.variables.y.dated
    )
    rows = [[within, "rows", "intercept", "above the mean line"]]
    for stratum, label in enumerate((own.labels or ())[:_MOST_INTERCEPTS]):
        each = own[stratum]
        intercept = number(
            each.estimate.intercept, digits_for(each.estimate.intercept, each.estimate.slope, model.x_range)
        )
        gap = height_at(each, near)[0] - height_at(model, near)[0]
        rows.append([printable(label), f"{each.rows:,}", intercept, number(gap, 4)])
    if not plain:  # x = 0 is no date that a reader knows
        rows = [[label, count, gap] for label, count, _, gap in rows]
    hidden, alpha = len(own) + 1 - len(rows), 1 - model.spec.level
    said = [f"The equation is the mean of {counted(len(own), 'parallel line')}."]
    if hidden:
        said.append(not_shown(f"{hidden:,} of them are", "json", audience))
    if (p := model.extras.get("equal_intercepts_p", math.nan)) >= 0:
        finding = (
            "The intercepts differ" if p < alpha else "These data do not show that the intercepts differ"
        )
        said.append(f"{finding} ({p_value(p)}).")
    if (p := model.extras.get("equal_slopes_p", math.nan)) >= alpha:
        said.append(f"These data do not show that the slopes differ ({p_value(p)}).")
    elif p < alpha:
        option = (
            "" if model.variables.season else audience.advice(f": {audience.option('by')} gives each its own")
        )
        said.append(f"The slopes differ ({p_value(p)}), so this one is their average{option}.")
    return document(ReportTable(rows), paragraph(*said))


def _quality(model: LineTable, rounded: bool) -> list[str]:
    estimate = model.estimate
    p = p_value(model.slope_p) + ("" if math.isnan(model.slope_p) else " against a slope of 0")
    if model.method.scatter_name is None:
        return [f"{p}."]
    scatter = f"{model.method.scatter_name} {number(estimate.residual_sd, 3 if rounded else 6)}"
    if model.variables.y.log:
        scatter += f" in {term(model.variables.y.name, None, log=True)}"
    if model.variables.weighting:
        scatter += " at weight 1"
    figures = p
    if model.method.is_least_squares:
        figures = f"{r_squared_name(model)} {share(estimate.r_squared, 2 if rounded else 4)}; {p}"
    if model.variables.weighting != "sigma":
        return [f"{scatter}; {figures}."]
    chi_squared, chi_p = number(model.chi_squared, 3 if rounded else 6), model.chi_squared_p
    df = counted(model.rows - model.parameters, "degree")
    verdict = ": the scatter is larger than sigma says" if chi_p < _EXCESS_SCATTER_P else ""
    if model.method.is_least_squares:
        figures = figures[0].upper() + figures[1:]
    return [f"{figures}.", f"χ² {chi_squared} on {df} of freedom, {p_value(chi_p)}{verdict}."]


def _in_original_units(model: LineTable) -> list[str]:
    variables, level = model.variables, percent(model.spec.level)
    x, y = _as_measured(variables)
    slope = np.append(model.estimate.slope, model.slope_ci)

    def with_interval(values: Sequence[float], unit: str = "") -> str:
        ends = "" if math.isnan(values[1]) else f" ({level} interval {span(values[1], values[2], 4)}{unit})"
        return f"{number(values[0], 4)}{unit}{ends}"

    with np.errstate(over="ignore"):
        if variables.x.log:
            if variables.y.log:
                return [f"Doubling {x} multiplies {y} by {with_interval((2**slope).tolist())}."]
            return [f"Doubling {x} adds {with_interval((math.log(2) * slope).tolist())} to {y}."]
        if not variables.y.log:
            return []
        unit = time_unit(variables.x, model.x_range)
        stated = printable(variables.x.stated_unit or "")
        name, length = unit.name or stated or f"unit of {x}", unit.length
        if variables.x.is_transformed:  # nothing grows along 1/T
            return []
        rates = slope * length
        if np.any(np.abs(rates) > math.log(1000)):  # a percentage would round to -100, or say as little
            said = [f"Change in ln({y}) per {name}: {with_interval(rates.tolist())}."]
        else:
            said = [f"Growth rate per {name}: {with_interval((100 * np.expm1(rates)).tolist(), '%')}."]
    for key, title in (("doubling_time", "Doubling time"), ("half_life", "Half-life")):
        if (time := model.law.get(key)) is not None:
            units = plural(unit.name) if unit.name else stated or f"units of {x}"
            said.append(f"{title} in {units}: {with_interval([value / length for value in time])}.")
    return said


def _method_notes(model: LineTable, place: Callable[[int], str], audience: Audience) -> list[str]:
    said = ["The slope, the errors and the residuals are in days."] if model.variables.y.dated else []
    said += in_logarithms(model.variables)
    if model.rows == model.parameters and model.variables.weighting != "sigma":
        said.append("The line passes through every row, which leaves no scatter to judge it by.")
    return said + [note(audience) if callable(note) else note for note in model.method.notes(model, place)]


def only_predictions_follow_spread(estimate: Estimate) -> Array:
    return np.asarray((estimate.estimators == 0) & np.isfinite(estimate.spread))


def _estimator(model: LineTable, audience: Audience) -> str | None:
    estimate = model.estimate
    if only_predictions_follow_spread(estimate):
        return "The errors stay ordinary, but prediction intervals follow the unequal spread."
    if not estimate.estimators:
        return None
    if math.isnan(model.slope_ci[0]):
        return why_undefined(int(estimate.estimators), model.rows) if model.rows > model.parameters else None
    allowed = allowed_for(estimators_of(estimate)[0], model.variables)
    option = "" if model.part and model.part.was_narrowed else audience.aside("errors", "classical")
    if not model.method.has_standard_errors:
        return f"The interval and p allow for {allowed}; the ordinary ones{option} do not."
    ordinary = estimate.classical_slope_se * time_unit(model.variables.x, model.x_range).length
    if math.isnan(ordinary):
        return f"The errors allow for {allowed}."
    return (
        f"The errors allow for {allowed}; the slope's ordinary error{option} would be "
        f"{number(ordinary, 2 if audience is Audience.PAGE else 6)}."
    )
