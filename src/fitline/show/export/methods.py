"""The paragraph of a written report that says how the lines were fitted, and how their errors were found."""

from fitline.methods.method import Method
from fitline.methods.spec import FitSpec
from fitline.moments.source import parts_of
from fitline.show.fit_report import fixed_point
from fitline.show.numbers import percent, term
from fitline.show.part_report import part_method
from fitline.show.quantities_report import quantities_method
from fitline.stats.covariance import words
from fitline.stats.covariance.names import LOCAL
from fitline.stats.variables import Variables
from fitline.text import listed, printable


def fit_method(variables: Variables, spec: FitSpec, estimators: list[words.Estimator], each: str = "") -> str:
    """`each` says which rows a line has, where it is one of an array."""
    many = bool(each or variables.group_name)
    distribution = words.distribution_for_a_paper(estimators) if spec.method.has_standard_errors else ""
    level = f"Intervals are at the {percent(spec.level)} level"
    said = [
        _line(variables, spec, each),
        part_method(spec),
        spec.method.errors_for_a_paper(spec.errors, variables),
        *_estimators(spec.method, variables, spec, estimators, many=many),
        f"{level}, from {distribution}." if distribution else f"{level}.",
        *quantities_method(variables, spec),
    ]
    return " ".join(filter(None, said))


def _line(variables: Variables, spec: FitSpec, each: str) -> str:
    x, y = (term(axis.name, None, log=axis.log) for axis in variables[:2])
    parts = [f"A straight line of {y} against {x} was fitted by {spec.method.for_a_paper()}"]
    if variables.group_name:
        parts.append(f"separately for each {printable(listed(parts_of(variables.group_name)))}")
    if spec.through is not None:
        parts.append(f"through {fixed_point(variables, spec)}")
    if variables.within:
        parts.append(f"with one slope and an intercept for each {printable(variables.within)}")
    if variables.weighting:
        named = {"weights": "with the given weights", "sigma": "weighted by the known standard deviations"}
        parts.append(named.get(variables.weighting, f"with weights {variables.weighting}"))
    return ", ".join(filter(None, [*parts, each])) + "."


def _estimators(
    method: Method, variables: Variables, spec: FitSpec, estimators: list[words.Estimator], *, many: bool
) -> list[str]:
    """Which were used, and whether they were asked for or selected."""
    selected = method.selects_errors(spec.errors, variables)
    used = [each for each in estimators if each.flags & ~LOCAL]
    names = "; and ".join(words.estimator_for_a_paper(each, variables, selected=selected) for each in used)
    if selected:
        rule = words.rule_for_a_paper(for_spread=not method.allows_any_spread)
        whose = "Each line's" if many else "The"
        said = [f"{whose} estimator of the errors was selected from the {method.score_name} by {rule}."]
        if not used:
            return [*said, "It kept the ordinary one."]
        said.append(f"Its selections included {names}." if many else f"It selected {names}.")
    elif used:
        said = [f"Another estimator was specified, not selected from the residuals: {names}."]
    else:
        return ["No other estimator was asked for, or selected from the residuals."]

    if method.score_name != Method.score_name:
        what = "standard errors" if method.has_standard_errors else "interval and the test"
        said.append(
            f"The estimator's ratio to the ordinary error, for the {method.score_name}, rescaled the {what}."
        )
    if not method.has_standard_errors and (distribution := words.distribution_for_a_paper(used)):
        said.append(f"Those then use {distribution}.")
    return said
