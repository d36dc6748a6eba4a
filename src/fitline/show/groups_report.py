"""The report of a line for each group."""

import math
from collections.abc import Mapping, Sequence

from fitline.core.law import law
from fitline.core.model import Model
from fitline.core.source import Label
from fitline.core.text import counted, printable
from fitline.show.fit_report import cautions, height_at, how_fitted, r_squared_name
from fitline.show.layout import few_notes, rows_used, sections, sentences, table
from fitline.show.numbers import TimeUnit, date, digits_for, number, p_value, percent, span, term, time_unit

_MOST_SHOWN = 200


def groups_report(
    models: Mapping[Label | None, Model],
    skipped: int,
    equal_slopes_p: float | None,
    notes: Sequence[str],
    warnings: Mapping[Label | None, Sequence[str]],
    unchecked: str | None,
) -> str:
    first = next(iter(models.values()))
    variables, shown = first.variables, dict(list(models.items())[:_MOST_SHOWN])
    x_range = min(m.x_range[0] for m in models.values()), max(m.x_range[1] for m in models.values())
    x = term(variables.x_name, variables.x_unit, log=variables.log_x)
    y = term(variables.y_name, variables.y_unit, log=variables.log_y)
    unit, origin = (time_unit(x_range), x_range[0]) if variables.dated else (TimeUnit("", 1), 0.0)
    x = f"({unit.name}s since {date(origin)})" if variables.dated else x
    by = printable(variables.group_name)
    used = rows_used(sum(m.rows for m in models.values()), skipped, weighted=variables.weighting == "weights")
    cells = {label: _cells(model, unit.days, origin) for label, model in shown.items()}
    headings = list(dict.fromkeys(name for row in cells.values() for name in row))
    rows = [[printable(label), *(row.get(name, "") for name in headings)] for label, row in cells.items()]
    hidden = len(models) - len(shown)
    return sections(
        f"{y} = intercept + slope × {x}, for each {by}\n"
        + sentences(f"{how_fitted(first)} {used} in {counted(len(models), 'group')}.", *few_notes(notes)),
        table([[by, *headings], *rows]),
        sentences(
            f"{counted(hidden, 'more group')} not shown: --csv (in Python, to_frame) has all."
            if hidden
            else None,
            *(f"{printable(label)} has no line. {m.problem}" for label, m in shown.items() if m.problem),
            _verdict(equal_slopes_p, first.method.level),
            "hc3 mends these intervals, but not prediction intervals."
            if first.method.errors == "hc3"
            else None,
        ),
        cautions(
            [f"{printable(label)}: {text}" for label in shown for text in warnings.get(label, ())], unchecked
        ),
    )


def _cells(model: Model, per: float, origin: float) -> dict[str, str]:
    if model.problem:
        return {"rows": f"{model.rows:,}", "slope": "no line"}
    estimate, method = model.estimate, model.method
    slope, low, high = (value * per for value in model.slope_with_interval)
    intercept = height_at(model, origin)[0] if origin else estimate.line.intercept
    digits = 6 if origin else digits_for(intercept, slope, model.x_range)
    cells = {
        "rows": f"{model.rows:,}",
        "slope": number(slope, digits),
        "standard error": number(estimate.slope_se * per, 4),
        f"{percent(method.level)} interval": span(low, high, 4),
        "intercept": number(intercept, digits),
    }
    if method.cost == "huber":
        cells["discounted"] = f"{model.discounted_rows:,}"
    else:
        cells[r_squared_name(model)] = number(estimate.r_squared, 4)
    if model.variables.weighting == "sigma":
        cells["χ²"] = number(model.chi_squared[0], 4)
    if not math.isnan(model.rho):
        cells["ρ"] = f"{model.rho:.2f}"
    quantities = law(model)
    if "exponent" in quantities:
        cells["factor"] = number(quantities["factor"][0])
    for key, title in (("doubling_time", "doubling time"), ("half_life", "half-life")):
        if key in quantities:
            cells[title] = number(quantities[key][0] / per, 4)
    return cells


def _verdict(p: float | None, level: float) -> str:
    if p is None:
        return "Whether the slopes differ cannot be tested: that needs two lines with some scatter."
    finding = "The slopes differ" if p < 1 - level else "These data do not show that the slopes differ"
    return f"{finding} ({p_value(p)} against equal slopes)."
