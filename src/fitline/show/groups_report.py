"""The report of a line for each group."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fitline.methods.group_tests import Differences
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, parts_of
from fitline.show.agreement import agreement_cells
from fitline.show.calibration_report import calibration_report
from fitline.show.differences_report import differences_report
from fitline.show.document import Document, ReportTable, document, formula, paragraph
from fitline.show.fit_report import (
    checks_report,
    height_at,
    how_fitted,
    in_logarithms,
    only_predictions_follow_spread,
)
from fitline.show.notes import few_notes, not_shown, opening_notes, rows_used
from fitline.show.numbers import digits_for, percent, span, term, time_unit
from fitline.show.part_report import part_cells, parts_of_groups
from fitline.show.quantities_report import quantities_table
from fitline.show.rounding import r_squared_name, rounded_cells, share
from fitline.show.units import stated_slope_unit
from fitline.stats.covariance.words import allowed_for, estimators_of
from fitline.text import Audience, counted, listed, number, p_value, printable, quoted

_MOST_SHOWN = 200
_MOST_REPEATS = 3
_MOST_NAMED = 5
Warnings = Callable[[int], Sequence[tuple[str, bool]]]  # a line's messages, and whether each names rows


def groups_report(
    models: LineTable,
    skipped: int,
    equal_slopes_p: float | None,
    shared: Mapping[str, Any] | None,
    untested: str | None,
    differences: Differences,
    notes: Sequence[str],
    warnings: Warnings,
    unchecked: str | None,
    audience: Audience,
) -> Document:
    first, variables, rounded = models[0], models.variables, audience is Audience.PAGE
    labels = list(map(printable, (models.labels or ())[:_MOST_SHOWN]))
    shown = [models[line] for line in range(len(labels))]
    x_range = models.whole_range
    y = term(variables.y.name, variables.y.unit, log=variables.y.log)
    unit = time_unit(variables.x, x_range)
    by = printable(variables.group_name)
    noun = "value" if variables.y_columns else "row"
    used = rows_used(int(models.rows.sum()), skipped, weighted=variables.weighting == "weights", noun=noun)
    cells = [_cells(model, unit.length, unit.origin, rounded) for model in shown]
    headings = list(dict.fromkeys(name for row in cells for name in row))
    rows = [
        [label, *(row.get(name, "") for name in headings)] for label, row in zip(labels, cells, strict=True)
    ]
    kind = "column" if variables.y_columns and isinstance(variables.group_name, str) else "group"
    names = [f"({label})" for label in labels] if isinstance(variables.group_name, tuple) else labels
    hidden = len(models) - len(shown)
    each = printable(listed(parts_of(variables.group_name)))
    return document(
        *quantities_table(shown, labels, audience),
        formula(f"{y} = intercept + slope × {unit.term}, for each {each}"),
        paragraph(
            f"{how_fitted(first)} {used} in {counted(len(models), kind)}.",
            *parts_of_groups(models, names, audience),
            *opening_notes(notes, audience),
        ),
        ReportTable([[by, *headings], *rows]),
        paragraph(
            not_shown(counted(hidden, "more group"), "csv", audience) if hidden else None,
            f"The slopes are in {stated}." if (stated := stated_slope_unit(variables, unit.name)) else None,
            *_without_lines(shown, labels),
            untested or _verdict(equal_slopes_p, models),
            _shared(shared, models, unit.length, audience) if shared else None,
            *in_logarithms(variables),
            *_allowances(models, names, kind, audience),
        ),
        *([] if untested else differences_report(differences, models, unit, audience)),
        *calibration_report(models, audience),
        *checks_report(_warned(warnings, labels, names, audience), unchecked, audience),
    )


def _without_lines(models: Sequence[LineTable], labels: Sequence[str]) -> list[str]:
    """A reason that many groups share is given once. The table shows which they are."""
    sharing: dict[str, list[str]] = {}
    for model, label in zip(models, labels, strict=True):
        if model.problem:
            sharing.setdefault(model.problem, []).append(label)
    said = []
    for problem, (first, *others) in sharing.items():
        if len(others) < _MOST_REPEATS:
            said += [f"{label} has no line. {problem}" for label in (first, *others)]
        else:
            said.append(f"{first} and {len(others):,} more have no line. {problem}")
    return said


def why_no_group_has_a_line(models: LineTable, skipped: int, notes: Sequence[str]) -> str:
    """The first group's reason, and what became of the rows that were not used."""
    variables = models.variables
    by = [quoted(name) for name in parts_of(variables.group_name)]
    whose = "column of y" if variables.y_columns and len(by) == 1 else f"group of {listed(by)}"
    said = [f"No {whose} has a line.", f"For {quoted((models.labels or ())[0])}: {models[0].problem}"]
    missing = int(models.skipped.sum())
    if missing:
        said.append(f"Left out as missing: {counted(missing, 'value' if variables.y_columns else 'row')}.")
    if skipped > missing:
        said.append(
            f"Left out for want of a label: {counted(skipped - missing, 'row')}. "
            "If a label is written only at the top of its block, fill it in on every row."
        )
    return " ".join([*said, *few_notes(notes)])


def _warned(warnings: Warnings, labels: Sequence[str], names: Sequence[str], audience: Audience) -> list[str]:
    """A warning that many lines share, but for its figures, is spelled out for the first alone."""
    found = [
        (line, text, (line, text) if names_rows else re.sub(r"[=<]? ?[0-9][-+.,e0-9]*", "", text))
        for line in range(len(labels))
        for text, names_rows in warnings(line)
    ]
    sharing: dict[object, list[int]] = {}
    for line, _, wording in found:
        sharing.setdefault(wording, []).append(line)
    said = []
    for line, text, wording in found:
        first, *others = sharing[wording]
        if len(others) < _MOST_REPEATS:
            said.append(f"{labels[line]}: {text}")
        elif line == first:
            rest = listed(names[other] for other in others)
            where = audience.advice(f"; {audience.option('json')} has their figures")
            said.append(f"{labels[line]}: {text} The same goes for {rest}{where}.")
    return said


def _cells(model: LineTable, per: float, origin: float, rounded: bool) -> dict[str, str]:
    if model.problem:
        return part_cells(model) | {"rows": f"{model.rows:,}", "slope": "no line"}
    estimate = model.estimate
    slope, low, high = (value * per for value in (estimate.slope, *model.slope_ci))
    intercept = height_at(model, origin)[0] if origin else estimate.intercept
    digits = 6 if origin else digits_for(intercept, slope, model.x_range)
    cells = {
        **part_cells(model),
        "rows": f"{model.rows:,}",
        "slope": number(slope, digits),
        "standard error": number(estimate.slope_se * per, 4),
        f"{percent(model.spec.level)} interval": span(low, high, 4),
        "intercept": number(intercept, digits),
    }
    if rounded:
        figures = rounded_cells(slope, estimate.slope_se * per, low, high)
        cells |= dict(zip(list(cells)[-4:-1], figures, strict=True))
        cells["intercept"] = rounded_cells(intercept, height_at(model, origin)[1], *model.intercept_ci)[0]
    if model.method.is_least_squares:
        r_squared = estimate.r_squared
        cells[r_squared_name(model)] = share(r_squared, 2) if rounded else number(r_squared, 4)
    if model.variables.weighting == "sigma":
        cells["χ²"] = number(model.chi_squared, 4)
    cells |= agreement_cells(model) | model.method.report_columns(model)
    if not model.method.has_standard_errors:
        del cells["standard error"]
    elif estimate.estimators:
        cells["ordinary error"] = number(estimate.classical_slope_se * per, 2 if rounded else 4)
    quantities = model.law
    if "exponent" in quantities:
        cells["factor"] = number(quantities["factor"][0])
    for key, title in (("doubling_time", "doubling time"), ("half_life", "half-life")):
        if key in quantities and not model.variables.x.is_transformed:
            cells[title] = number(quantities[key][0] / per, 4)
    return cells


def _allowances(models: LineTable, labels: Sequence[str], kind: str, audience: Audience) -> list[str]:
    """A sentence for each kind, which names its groups if they are few."""

    def whose(own: Array) -> str:
        few = len(own) <= _MOST_NAMED and own[-1] < len(labels)
        return listed(labels[line] for line in own.tolist()) if few else counted(len(own), kind)

    said = [
        f"The errors of {whose(each.lines)} allow for {allowed_for(each, models.variables)}."
        for each in estimators_of(models.estimate)
        if each.flags
    ]
    if said and models.method.has_standard_errors:
        said.append(f"The ordinary errors{audience.aside('errors', 'classical')} do not.")
    if len(own := np.flatnonzero(only_predictions_follow_spread(models.estimate))):
        said.append(
            f"The errors of {whose(own)} stay ordinary, but prediction intervals follow the unequal spread."
        )
    return said


def _verdict(p: float | None, models: LineTable) -> str:
    if p is None:
        return "Whether the slopes differ cannot be tested: that needs two lines that have intervals."
    alpha = 1 - models.spec.level
    finding = "The slopes differ" if p < alpha else "These data do not show that the slopes differ"
    return f"{finding} ({p_value(p)} against equal slopes)."


def _shared(figures: Mapping[str, Any], models: LineTable, per: float, audience: Audience) -> str:
    slope, low, high = np.array([figures["slope"], *(figures["slope_ci"] or [None] * 2)], float) * per
    option = ""
    if isinstance(models.variables.group_name, str):
        option = audience.advice(f" ({audience.option('within')} in place of {audience.option('by')})")
    value, ends = number(slope), span(low, high, 4)
    if audience is Audience.PAGE:
        value, _, ends = rounded_cells(slope, np.nan, low, high)
    return f"One slope for all{option} is {value}, with a {percent(models.spec.level)} interval of {ends}."
