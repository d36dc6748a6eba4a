"""What each check found, in plain words and with its remedy."""

import math
from collections.abc import Callable, Sequence

from fitline.methods import FOR_ORDER, FOR_OUTLIERS, method_of, offers
from fitline.methods.line_table import LineTable
from fitline.show.numbers import term, time_unit
from fitline.stats.checks import CheckFinding
from fitline.stats.covariance.names import LOCAL
from fitline.stats.covariance.thresholds import CALENDAR_YEARS, FEWEST_IN_ORDER
from fitline.stats.covariance.words import ALLOW_FOR_ORDER, ALLOW_FOR_SHARED_ERRORS, ALLOW_FOR_SPREAD
from fitline.stats.rows import MOST_TRACED_ROWS
from fitline.text import Audience, listed, number, p_value, places_named

_MOST_NAMED = 10
_A_FEW = 8


def explain(
    findings: Sequence[CheckFinding], model: LineTable, place: Callable[[int], str], audience: Audience
) -> list[tuple[CheckFinding, str]]:
    """The findings that the model has not allowed for, with their messages. `place` says where a row is."""
    bend = next((each for each in findings if each.kind == "curvature"), None)
    messages: dict[str, str | None] = {}
    for finding in findings:
        match finding.kind:
            case "influence" | "outliers":
                message = _named_rows(finding, model, place, audience)
            case "curvature":
                message = _curvature(finding, model, audience)
            case "lack_of_fit":
                message = _lack_of_fit(finding, model, bend, audience)
            case "seasonality":
                message = _seasonality(finding, model, audience)
            case "unequal_spread":
                message = _unequal_spread(finding, model, audience)
            case _:
                message = _serial_correlation(finding, model, audience)
        messages[finding.kind] = message
    if messages.get("lack_of_fit"):  # which speaks of the bend too
        messages["curvature"] = None
    return [(finding, message) for finding in findings if (message := messages[finding.kind])]


def _curvature(finding: CheckFinding, model: LineTable, audience: Audience) -> str | None:
    if model.part and model.part.was_narrowed:  # its errors allow for the bend, and its report speaks of it
        return None
    return (
        f"The data bend {_direction(finding)}: a curve explains {abs(finding.size):.0%} of what the line "
        f"leaves ({p_value(finding.p)})."
        + audience.advice(f" Look at {_for_a_bend(model, audience)}.")
        + audience.advice(_part_or_segments(finding, model, audience))
    )


def _part_or_segments(bend: CheckFinding, model: LineTable, audience: Audience) -> str:
    """A trend in the calendar may have changed. Any other curve may be straight in part."""
    variables = model.variables
    if variables.within or model.part or model.rows > MOST_TRACED_ROWS:
        return ""
    if variables.x.dated or (
        not variables.x.log and CALENDAR_YEARS[0] <= model.x_range[0] <= model.x_range[1] <= CALENDAR_YEARS[1]
    ):
        verb = "fitline segments" if audience is Audience.COMMAND else "fitline.segments"
        return f" If the trend changed, {verb} finds when."
    flattens = bend.size * model.estimate.slope < 0
    which = "first" if flattens else "steepest"  # a signal that saturates, or one that starts with a lag
    if flattens and variables.y.log:  # the tail of a decay, or growth before it is crowded
        which = "last" if model.estimate.slope < 0 else "steepest"
    return f" If only a part should be straight, {audience.option('part', which)} finds the {which} one."


def _direction(bend: CheckFinding) -> str:
    return "upwards" if bend.size > 0 else "downwards"


def _for_a_bend(model: LineTable, audience: Audience) -> str:
    """The remedy, to follow "Look at"."""
    log, plot, where = map(audience.option, ("log", "plot", "where"))
    other = f"another choice of {log}" if model.variables.log else f"logarithms ({log})"
    return f"the residuals ({plot}), and try {other} or a narrower range of x ({where})"


def _lack_of_fit(
    finding: CheckFinding, model: LineTable, bend: CheckFinding | None, audience: Audience
) -> str | None:
    if int(model.estimate.estimators) & ALLOW_FOR_SHARED_ERRORS or model.estimate.shared > 0:
        return None
    x = term(model.variables.x.name, None, log=False)
    bends = f"bend {_direction(bend)}" if bend else "bend"
    remedy = "the intervals do not allow for that"
    if not model.method.errs_in_x and audience is not Audience.PAGE:
        cluster = audience.option("cluster", placeholder="COL")
        changes = [f"with {cluster} (the column that marks them, or {x} itself)"]
        if "cluster" not in model.method.accepts:
            changes.append(f"with least squares in place of {model.method.title}")
        if model.calibration is not None:
            changes.append(f"without {audience.option('calibration', True)}")
        remedy = f"fit again {_changes(model, 'auto', audience, changes)}"
    straighten = audience.advice(f": look at {_for_a_bend(model, audience)}. Or") or ", or"
    return (
        f"The means at each {x} miss the line by more than their rows' scatter explains "
        f"({p_value(finding.p)}). Either the data {bends}{straighten} "
        f"the rows at one {x} share an error, as those of one batch do: {remedy}."
    )


def _seasonality(finding: CheckFinding, model: LineTable, audience: Audience) -> str:
    instead = "" if "season" in model.method.accepts else f" (in place of {model.method.title})"
    if model.variables.within:
        instead += f" (and {audience.option('by')} in place of {audience.option('within')})"
    if model.spec.through and not instead:
        instead = f" (in place of {audience.option('through')})"
    remedy = f" Give each month its own intercept with {audience.option('season', True)}{instead}."
    return (
        f"The residuals rise and fall with the months, which explain {finding.size:.0%} of what the line "
        f"leaves ({p_value(finding.p)}) and can tilt it.{audience.advice(remedy)}"
    )


def _serial_correlation(finding: CheckFinding, model: LineTable, audience: Audience) -> str | None:
    flags, by_rule = int(model.estimate.estimators) & ~LOCAL, _by_rule(model)
    # Whatever the rule selects is the widest of the estimators that it tried.
    if flags & ALLOW_FOR_ORDER or (by_rule and flags) or math.isnan(model.slope_ci[0]):
        return None
    found = (
        f"Each residual follows the one before (correlation {finding.size:.2f}), so the intervals are too "
        "narrow and p is too small."
    )
    if FOR_ORDER not in model.method.errors:
        return f"{found} Look for drift between the measurements, or for a bend{audience.aside('plot')}."
    rule_would = not by_rule and model.method.default_errors == "auto" and model.rows >= FEWEST_IN_ORDER
    errors = "auto" if rule_would else FOR_ORDER
    return found + audience.advice(f" Fit again {_changes(model, errors, audience)}.")


def _unequal_spread(finding: CheckFinding, model: LineTable, audience: Audience) -> str | None:
    method, flags = model.method, int(model.estimate.estimators)
    x = term(model.variables.x.name, None, log=model.variables.x.log)
    found = f"The scatter {'grows' if finding.size > 0 else 'shrinks'} with {x} ({p_value(finding.p)})"
    if model.variables.cluster and method.scatter_name and method.has_standard_errors:
        return (
            f"{found}. The line's errors allow for that, but the interval for a new point does not."
            + audience.advice(f" If you need one, give {audience.option('weights')}.")
        )
    is_allowed_for = method.allows_any_spread or flags & ALLOW_FOR_SPREAD or _by_rule(model)
    if is_allowed_for or math.isnan(model.slope_ci[0]):
        return None
    if not method.errs_in_x:
        doubt = "which these errors may not allow for" if flags else "so the intervals cannot be trusted"
        return f"{found}, {doubt}." + audience.advice(f" Fit again {_changes(model, 'auto', audience)}.")
    if not method.has_standard_errors:  # by rank, a noisy row counts no more than another
        return None
    if model.variables.weighting:
        return f"{found} beyond what the errors say, so the intervals cannot be trusted. Check those errors."
    sigmas = f"{audience.option('sigma')} and {audience.option('sigma_x')}"
    remedy = f" If the errors are known, give {sigmas} (in place of {method.title})."
    return f"{found}, so noisy rows count too much.{audience.advice(remedy)}"


def _by_rule(model: LineTable) -> bool:
    return model.method.selects_errors(model.spec.errors, model.variables)


def _changes(model: LineTable, errors: str, audience: Audience, others: Sequence[str] = ()) -> str:
    """To follow "Fit again": those that lead to these errors.

    An estimator that allows for one fault may drop the allowance for another, so the wider is to be kept.
    """
    changes, now, option = list(others), model.spec.errors, audience.option
    if model.variables.weighting == "sigma":
        changes.append(f"with 1/sigma² as {option('weights')} in place of {option('sigma')}")
    if errors != now:
        changes.append(
            f"without {option('errors', now)}" if errors == "auto" else f"with {option('errors', errors)}"
        )
    return f"{listed(changes)}, and keep the wider interval"


def _named_rows(
    finding: CheckFinding, model: LineTable, place: Callable[[int], str], audience: Audience
) -> str | None:
    if model.method.resists_outliers and (model.method.resists_leverage or not finding.far_out):
        return None
    places = places_named(list(map(place, finding.line_numbers[:_MOST_NAMED])))
    which = ", among them" if finding.rows > _MOST_NAMED else ":"
    start, them = f"{_what_rows_do(finding)}{which} {places}.", "it" if finding.rows == 1 else "them"
    if math.isnan(finding.size):
        return f"{start} No other row is near enough in x to check {them}. Measure in between."
    leave_out = f"fit the rows without {them}{audience.aside('where')}"
    if model.method.errs_in_x:  # the finding's slope takes x as exact
        return start + audience.advice(f" Check {them} for a mistake, or {leave_out}.")
    unit = time_unit(model.variables.x, model.x_range)
    slope = number(finding.size * unit.length, 4) + (f" per {unit.name}" if unit.name else "")
    resist = None if finding.far_out else _resisting_outliers(model, audience)
    remedy = audience.advice(f" Check {them} for a mistake, or {resist or leave_out}.")
    return f"{start} Without {them} the slope would be about {slope}.{remedy}"


def _what_rows_do(finding: CheckFinding) -> str:
    if finding.kind == "outliers":
        subject = "One row lies" if finding.rows == 1 else f"{finding.rows:,} rows lie"
        return f"{subject} far from the line that the others follow"
    if finding.rows == 1:
        return "One row decides the result"
    count = "A few" if finding.rows <= _A_FEW else f"{finding.rows:,}"
    return f"{count} rows decide the result"


def _resisting_outliers(model: LineTable, audience: Audience) -> str | None:
    """How to change to the cost that does so; None if it would refuse this model's other options."""
    other, variables, errors = method_of(offers()[FOR_OUTLIERS]), model.variables, model.spec.errors
    given = {
        "sigma": variables.weighting == "sigma",
        "within": variables.within,
        "cluster": variables.cluster,
    }
    if model.calibration is not None or any(given[name] and name not in other.accepts for name in given):
        return None
    remedy = f"limit the pull of outliers with {audience.option('cost', FOR_OUTLIERS)}"
    # Outliers widen an ordinary interval, which hides what else it does not allow for.
    if errors in ("auto", "cluster", *other.errors):
        return remedy
    return f"{remedy} (and without {audience.option('errors', errors)})"
