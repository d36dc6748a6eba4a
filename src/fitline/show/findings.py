"""What each check found, in plain words and with its remedy."""

import math
from collections.abc import Sequence

from fitline.core.checks import Finding
from fitline.core.model import Model
from fitline.core.text import printable
from fitline.show.layout import listed
from fitline.show.numbers import number, p_value, term, time_unit


def explain(finding: Finding, model: Model, places: Sequence[str]) -> str | None:
    """The message; None where the model already allows for the finding. `places` say where its rows are."""
    if finding.kind == "curvature":
        return _curvature(finding, model)
    if finding.kind == "influence":
        return _influence(finding, model, places)
    if finding.kind == "unequal_spread":
        return _unequal_spread(finding, model)
    if model.method.errors == "ar1":
        return None
    return (
        f"In order of {printable(model.variables.x_name)}, each residual follows the one before "
        f"(correlation {finding.size:.2f}), so the intervals are too narrow and p is too small. "
        f"Allow for it with --errors ar1{_needs(model)}."
    )


def named(places: Sequence[str]) -> str:
    """Places in one file as one phrase: `houses.csv, lines 3 and 14`."""
    starts, numbers = zip(*(place.rpartition(" ")[::2] for place in places), strict=True)
    return f"{starts[0]}s {listed(numbers)}" if len(places) > 1 and len(set(starts)) == 1 else listed(places)


def _needs(model: Model) -> str:
    if model.variables.weighting == "sigma":
        return " (with weights in place of sigma)"
    return " (in place of Huber's cost)" if model.method.cost == "huber" else ""


def _curvature(finding: Finding, model: Model) -> str:
    variables = model.variables
    other = "another choice of --log" if variables.log_x or variables.log_y else "logarithms (--log)"
    return (
        f"The data bend {'upwards' if finding.size > 0 else 'downwards'}: a curve explains "
        f"{abs(finding.size):.0%} of what the line leaves ({p_value(finding.p)}). Look at the residuals "
        f"(--plot), and try {other} or a narrower range of x (--where)."
    )


def _influence(finding: Finding, model: Model, places: Sequence[str]) -> str:
    them = "it" if len(places) == 1 else "them"
    start = f"{'One row decides' if len(places) == 1 else 'A few rows decide'} the result: {named(places)}."
    if math.isnan(finding.size):
        return f"{start} No other row is near enough in x to check {them}. Measure in between."
    unit = time_unit(model.x_range) if model.variables.dated else None
    slope = (model.estimate.line.slope + finding.size) * (unit.days if unit else 1)
    effect = (
        f"Without {them} the slope would be about {number(slope, 4)}{f' per {unit.name}' if unit else ''}."
    )
    if finding.far_out or model.method.cost == "huber" or model.variables.weighting == "sigma":
        return f"{start} {effect} Check {them} for a mistake, or fit a range of x without {them} (--where)."
    return f"{start} {effect} Check {them} for a mistake, or limit the pull of outliers with --cost huber."


def _unequal_spread(finding: Finding, model: Model) -> str:
    x = term(model.variables.x_name, model.variables.x_unit, log=model.variables.log_x)
    start = f"The scatter {'grows' if finding.size > 0 else 'shrinks'} with {x} ({p_value(finding.p)})"
    cure = "other weights" if model.variables.weighting else "weights (--weights)"
    cure += "" if model.variables.log_y else " or --log y"
    if model.method.errors == "hc3":
        return (
            f"{start}. hc3 mends the intervals of the slope and intercept, but not prediction intervals: "
            f"those need {cure}."
        )
    return (
        f"{start}, so the intervals cannot be trusted. --errors hc3{_needs(model)} mends those of the slope "
        f"and intercept, but not prediction intervals: those need {cure}."
    )
