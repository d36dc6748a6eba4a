"""Quantities from a line: formulas of its slope and intercept, and where it reaches a value."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fitline.formula import Formula, Name
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Floats
from fitline.stats.prediction import crossing

COEFFICIENTS = ("slope", "intercept")
_POINTS_TRIED = 33  # between the ends of an interval, to see that a formula is monotone there
_COMPLEX_STEP = 1e-20  # of a coefficient's size


class Quantity(NamedTuple):
    """Of each line of a table; NaN where undefined."""

    value: Floats
    se: Floats
    ci: Array


class CrossingPoint(NamedTuple):
    """Where each line of a table reaches y, in the line's own terms: logarithms, or days."""

    y: float
    x: Floats
    x_ci: Array
    unbounded: Any  # the slope may be 0, so the interval has no ends
    extrapolated: Any


def coefficients_in(name: str, formulas: Mapping[str, Formula]) -> set[str]:
    """Those that a quantity depends on, directly or through an earlier quantity."""
    used = {each: {each} for each in COEFFICIENTS}
    for own, formula in formulas.items():
        used[own] = {found for each in formula.inputs for found in used[each[0]]}
    return used[name]


def derived(table: LineTable) -> dict[str, Quantity]:
    return {name: _quantity(table, name) for name in table.spec.derive}


@np.errstate(all="ignore")
def crossings(table: LineTable) -> list[CrossingPoint]:
    found = []
    for given in table.spec.crosses:
        y = math.log(given) if table.variables.y.log else given
        x, ends = crossing(table.estimate, table.spec.level, y)
        low, high = table.slope_ci.T
        outside = table.extrapolates(np.atleast_1d(x)).reshape(np.shape(x))
        found.append(CrossingPoint(y, x, ends, (low <= 0) & (high >= 0), outside))
    return found


@np.errstate(all="ignore")
def _quantity(table: LineTable, name: str) -> Quantity:
    estimate, formulas = table.estimate, table.spec.derive
    slope, intercept = estimate.slope, estimate.intercept

    def at(slope: Any, intercept: Any) -> Any:
        known: dict[Any, Any] = {Name("slope"): slope * table.variables.x.per_length}
        known[Name("intercept")] = intercept
        for own, formula in formulas.items():
            known[Name(own)] = formula.value(known)
        return known[Name(name)]

    value = np.where(np.isnan(slope), math.nan, at(slope, intercept))[()]
    by_slope = _derivative(lambda each: at(each, intercept), slope)
    by_intercept = _derivative(lambda each: at(slope, each), intercept)
    se = np.where(np.isnan(value), math.nan, estimate.delta_method_se(by_intercept, by_slope))[()]

    used = coefficients_in(name, formulas)
    if used == {"slope"}:
        ends = _at_the_ends(lambda each: at(each, intercept), table.slope_ci)
    elif used == {"intercept"}:
        ends = _at_the_ends(lambda each: at(slope, each), table.intercept_ci)
    else:
        ends = table.interval(value, se)
    return Quantity(value, se, ends)


def _derivative(function: Any, at: Floats) -> Floats:
    """By a complex step (Squire and Trapp 1998), which loses no digit to a subtraction."""
    step = _COMPLEX_STEP * np.where(at == 0, 1.0, np.abs(at))
    return np.asarray(np.imag(function(at + 1j * step)) / step)


def _at_the_ends(function: Any, interval: Array) -> Array:
    """The interval of a function of one coefficient; NaN unless it is monotone over the coefficient's."""
    low, high = interval.T
    tried = np.linspace(low, high, _POINTS_TRIED)
    values, rates = function(tried), _derivative(function, tried)
    changes = np.concatenate([np.diff(values, axis=0), rates])  # a pole shows in the first, a turn in either
    monotone = (changes >= 0).all(axis=0) | (changes <= 0).all(axis=0)
    ends = np.where(monotone, values[[0, -1]], math.nan)
    return np.sort(ends, axis=0).T
