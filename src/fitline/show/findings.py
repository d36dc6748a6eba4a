"""What each check found, in plain words and with its remedy."""

import math
from collections.abc import Callable

from fitline.methods import FOR_ORDER, FOR_OUTLIERS, FOR_SPREAD
from fitline.methods.model import Model
from fitline.show.numbers import term, time_unit
from fitline.stats.checks import Finding
from fitline.stats.covariance.names import AR1, BLOCKS, HC3, REPLICATES
from fitline.text import number, p_value, places_named

_MOST_NAMED = 10


def explain(finding: Finding, model: Model, place: Callable[[int], str]) -> str | None:
    """The message; None where the model already allows for the finding. `place` says where a row is."""
    if finding.kind == "curvature":
        return _curvature(finding, model)
    if finding.kind in ("influence", "outliers"):
        return _named_rows(finding, model, place)
    if finding.kind == "seasonality":
        instead = "" if "season" in model.method.accepts else f" (in place of {model.method.title})"
        instead += " (and --by in place of --within)" * bool(model.variables.within)
        instead += " (in place of --through)" * bool(model.settings.through and not instead)
        return (
            f"The residuals rise and fall with the months, which explain {finding.size:.0%} of what the line "
            f"leaves ({p_value(finding.p)}) and can tilt it. Give each "
            f"month its own intercept with --season{instead}."
        )
    if finding.kind == "unequal_spread":
        allowed = model.method.allows_any_spread or int(model.estimate.estimators) & HC3
        # Not every unequal spread widens an interval of ranks, and the rule has seen to those that do.
        allowed = allowed or (not model.method.has_standard_errors and model.settings.errors == "auto")
        return None if allowed else _unequal_spread(finding, model)
    if int(model.estimate.estimators) & (AR1 | BLOCKS | REPLICATES) or math.isnan(model.slope_ci[0]):
        return None
    remedy = _remedy(model, FOR_ORDER)
    if model.method.errs_in_x:
        remedy = "Look for drift between the measurements, or for a bend (--plot)."
    return (
        f"Each residual follows the one before (correlation {finding.size:.2f}), so the intervals are too "
        f"narrow and p is too small. {remedy}"
    )


def _remedy(model: Model, option: str) -> str:
    if model.variables.weighting == "sigma":
        return f"Allow for it with {option} (with weights in place of sigma)."
    if model.settings.errors != "auto":
        also = (
            f", as does {option}"
            if option.split()[-1] in model.method.errors and not model.estimate.estimators
            else ""
        )
        return f"Leaving out --errors {model.settings.errors} allows for it{also}."
    return (
        f"Allow for it with {option}{'' if model.method.errors else f' (in place of {model.method.title})'}."
    )


def _curvature(finding: Finding, model: Model) -> str:
    variables = model.variables
    other = "another choice of --log" if variables.x.log or variables.y.log else "logarithms (--log)"
    return (
        f"The data bend {'upwards' if finding.size > 0 else 'downwards'}: a curve explains "
        f"{abs(finding.size):.0%} of what the line leaves ({p_value(finding.p)}). Look at the residuals "
        f"(--plot), and try {other} or a narrower range of x (--where)."
    )


def _named_rows(finding: Finding, model: Model, place: Callable[[int], str]) -> str | None:
    if model.method.resists_outliers and (model.method.resists_leverage or not finding.far_out):
        return None
    one, places = finding.rows == 1, places_named(list(map(place, finding.places[:_MOST_NAMED])))
    them, which = "it" if one else "them", ", among them" if finding.rows > _MOST_NAMED else ":"
    if finding.kind == "influence":
        start = (
            "One row decides"
            if one
            else "A few rows decide"
            if finding.rows < 9
            else f"{finding.rows:,} rows decide"
        )
        start += " the result"
    else:
        start = (
            "One row lies" if one else f"{finding.rows:,} rows lie"
        ) + " far from the line that the others follow"
    start += f"{which} {places}."
    if math.isnan(finding.size):
        return f"{start} No other row is near enough in x to check {them}. Measure in between."
    if model.method.errs_in_x:  # the finding's slope takes x as exact
        return f"{start} Check {them} for a mistake, or fit the rows without {them} (--where)."
    unit = time_unit(model.variables.x, model.x_range)
    slope = number(finding.size * unit.length, 4) + (f" per {unit.name}" if unit.name else "")
    remedy = f"limit the pull of outliers with {FOR_OUTLIERS}"
    if finding.far_out or model.variables.weighting == "sigma":
        remedy = f"fit the rows without {them} (--where)"
    return (
        f"{start} Without {them} the slope would be about {slope}. Check {them} for a mistake, or {remedy}."
    )


def _unequal_spread(finding: Finding, model: Model) -> str:
    x = term(model.variables.x.name, None, log=model.variables.x.log)
    found = f"The scatter {'grows' if finding.size > 0 else 'shrinks'} with {x} ({p_value(finding.p)})"
    if not model.method.errs_in_x:
        return f"{found}, so the intervals cannot be trusted. {_remedy(model, FOR_SPREAD)}"
    if model.variables.weighting:
        return f"{found} beyond what the errors say, so the intervals cannot be trusted. Check those errors."
    return f"{found}, so noisy rows count too much. If the errors are known, give --sigma and --sigma-x."
