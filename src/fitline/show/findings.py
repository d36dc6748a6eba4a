"""What each check found, in plain words and with its remedy."""

import math
from collections.abc import Sequence

from fitline.methods import FOR_ORDER, FOR_OUTLIERS, FOR_SPREAD
from fitline.methods.model import Model
from fitline.show.numbers import term, time_unit
from fitline.stats.checks import Finding
from fitline.text import number, p_value, places_named, printable


def explain(finding: Finding, model: Model, places: Sequence[str]) -> str | None:
    """The message; None where the model already allows for the finding. `places` say where its rows are."""
    if finding.kind == "curvature":
        return _curvature(finding, model)
    if finding.kind == "influence":
        return _influence(finding, model, places)
    if finding.kind == "unequal_spread":
        return _unequal_spread(finding, model)
    if model.settings.errors == FOR_ORDER:
        return None
    return (
        f"In order of {printable(model.variables.x.name)}, each residual follows the one before "
        f"(correlation {finding.size:.2f}), so the intervals are too narrow and p is too small. "
        f"Allow for it with --errors {FOR_ORDER}{_needs(model)}."
    )


def _needs(model: Model) -> str:
    if model.variables.weighting == "sigma":
        return " (with weights in place of sigma)"
    return "" if model.method.errors else f" (in place of {model.method.title})"


def _curvature(finding: Finding, model: Model) -> str:
    variables = model.variables
    other = "another choice of --log" if variables.x.log or variables.y.log else "logarithms (--log)"
    return (
        f"The data bend {'upwards' if finding.size > 0 else 'downwards'}: a curve explains "
        f"{abs(finding.size):.0%} of what the line leaves ({p_value(finding.p)}). Look at the residuals "
        f"(--plot), and try {other} or a narrower range of x (--where)."
    )


def _influence(finding: Finding, model: Model, places: Sequence[str]) -> str:
    them = "it" if len(places) == 1 else "them"
    who = "One row decides" if len(places) == 1 else "A few rows decide"
    start = f"{who} the result: {places_named(places)}."
    if math.isnan(finding.size):
        return f"{start} No other row is near enough in x to check {them}. Measure in between."
    unit = time_unit(model.x_range) if model.variables.x.dated else None
    slope = (model.estimate.slope + finding.size) * (unit.days if unit else 1)
    effect = (
        f"Without {them} the slope would be about {number(slope, 4)}{f' per {unit.name}' if unit else ''}."
    )
    if finding.far_out or model.method.clip < math.inf or model.variables.weighting == "sigma":
        return f"{start} {effect} Check {them} for a mistake, or fit a range of x without {them} (--where)."
    return f"{start} {effect} Check {them} for a mistake, or limit the pull of outliers with {FOR_OUTLIERS}."


def _unequal_spread(finding: Finding, model: Model) -> str:
    x = term(model.variables.x.name, None, log=model.variables.x.log)
    start = f"The scatter {'grows' if finding.size > 0 else 'shrinks'} with {x} ({p_value(finding.p)})"
    cure = "other weights" if model.variables.weighting else "weights (--weights)"
    cure += "" if model.variables.y.log else " or --log y"
    if model.settings.errors == FOR_SPREAD:
        return (
            f"{start}. {FOR_SPREAD} mends the intervals of the slope and intercept, "
            f"but not prediction intervals: those need {cure}."
        )
    return (
        f"{start}, so the intervals cannot be trusted. --errors {FOR_SPREAD}{_needs(model)} "
        f"mends those of the slope and intercept, but not prediction intervals: those need {cure}."
    )
