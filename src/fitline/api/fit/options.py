"""From the keywords of `fit` to a FitSpec: which method they choose, and whether they go together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fitline import methods
from fitline.api.conflicts import ESTIMATED_ERRORS, GRID, OTHER_METHOD, refuse_conflicts
from fitline.api.fit.part import as_part
from fitline.api.fit.quantities import as_formulas, as_heights, require_known_units
from fitline.api.options import confidence_level, fixed_point, one_of
from fitline.exceptions import OptionError
from fitline.methods.method import Method
from fitline.methods.spec import FitSpec
from fitline.stats.variables import SECONDS_IN, Variables
from fitline.text import listed

_ASKED_OF_THE_METHOD = ("weights", "sigma", "sigma_x", "through", "within", "season", "cluster")


def spec_of(keywords: Mapping[str, Any], own: Mapping[str, Any], *, is_grid: bool) -> FitSpec:
    """`own` are the keywords that belong to one method or another."""
    given = {name: value for name, value in keywords.items() if value is not None and value is not False}
    own = {name: value for name, value in own.items() if value is not None}
    method = chosen_method(given, own)
    errors, level = one_of(keywords["errors"], "errors", methods.ERRORS), confidence_level(keywords["level"])
    _refuse_what_it_lacks(method, errors, [*(name for name in _ASKED_OF_THE_METHOD if name in given), *own])
    one_of(given.get("per"), "per", [*SECONDS_IN, None])
    if not isinstance(keywords["season"], bool | np.bool_):
        raise OptionError(
            "season is True or False, and means the month. For other seasons, give their labels as within."
        )

    amounts_to = {
        "errors": errors != "auto",
        "season": bool(keywords["season"]),
        GRID: is_grid,
        ESTIMATED_ERRORS: errors in method.errors,
        OTHER_METHOD: not method.is_least_squares,
    }
    refuse_conflicts([name for name in {*given, *amounts_to} if amounts_to.get(name, True)])
    return FitSpec(
        method,
        "cluster" if "cluster" in given else errors,
        level,
        given.get("through"),
        shares_slope="within" in given or amounts_to["season"],
        calibration=bool(keywords["calibration"]),
        predicts=not (is_grid or "window" in given),
        derive=as_formulas(given.get("derive")),
        crosses=given.get("crosses"),
        part=as_part(given.get("part")),
    )


def for_variables(spec: FitSpec, variables: Variables) -> FitSpec:
    """With `through` and `crosses` as floats, now that it is known whether x and y are dates."""
    require_known_units(spec.derive, variables)
    through, crosses = fixed_point(spec.through, variables), as_heights(spec.crosses, variables)
    return replace(spec, through=through, crosses=crosses)


def chosen_method(given: Mapping[str, Any], own: Mapping[str, Any]) -> Method:
    """`cost` or `method` names it. Failing that, an option that only one method takes implies it."""
    named = []
    for keyword in ("cost", "method"):
        if keyword in given:
            offered = methods.offers(keyword)
            named.append(offered[one_of(given[keyword], keyword, offered)])
    if len(named) > 1:
        choices = listed(f"--{offer.keyword} {offer.name}" for offer in named)
        raise OptionError(f"{choices} each choose the line. Keep one.")
    implied = [methods.own_options()[name] for name in own]
    implied += [offer for offer in methods.METHODS if offer.implied_by in given]
    return methods.method_of((named or implied or methods.METHODS)[0], own)


def _refuse_what_it_lacks(method: Method, errors: str, names: list[str]) -> None:
    refused = [name for name in names if name not in method.accepts and name not in method.values]
    if errors not in ("auto", "classical", *method.errors):
        refused.append("errors")
    if refused:
        named = f'errors="{errors}"' if refused[0] == "errors" else refused[0]
        usual = f"{method.title} cannot honour {named}. Leave that out, or choose another method."
        raise OptionError(method.refusals.get(refused[0], usual))
    for name, why in method.needs.items():
        if name not in names:
            raise OptionError(why)
