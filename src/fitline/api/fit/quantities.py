"""`derive` and `crosses`: checking what was asked for, and the keys that they add."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fitline.api.options import as_list, finite
from fitline.exceptions import OptionError
from fitline.formula import Formula, Name, parse
from fitline.methods.line_table import LineTable
from fitline.methods.quantities import COEFFICIENTS, coefficients_in, crossings, derived
from fitline.moments.source import Array
from fitline.moments.values import as_inputs, offsets
from fitline.show.numbers import date
from fitline.stats.variables import Variables
from fitline.text import listed, quoted

MOST = 20  # of each
_EXAMPLE = 'as in --derive \'g=4*pi^2/slope\', or derive={"g": "4*pi^2/slope"}'


def as_formulas(derive: Any) -> dict[str, Formula]:
    """Each may use the coefficients, and the quantities before it."""
    if derive is None:
        return {}
    if not isinstance(derive, Mapping) or not all(
        isinstance(text, str) for text in (*derive, *derive.values())
    ):
        raise OptionError(f"derive needs a name and a formula for each quantity, {_EXAMPLE}.")
    _require_few(len(derive), "--derive")
    formulas: dict[str, Formula] = {}
    for name, text in derive.items():
        columns = {f"{each}{end}" for each in derive for end in ("_se", "_ci", "_ci_low", "_ci_high")}
        if not name.strip() or name in (*COEFFICIENTS, "pi", *columns):
            raise OptionError(f"A derived quantity needs a name of its own, not {quoted(name)}, {_EXAMPLE}.")
        formula, known = parse(text), [*COEFFICIENTS, *formulas]
        unknown = [each for each in formula.inputs if not (isinstance(each, Name) and each.text in known)]
        if unknown or formula.is_date:
            raise OptionError(
                f"{quoted(name)} can use numbers, pi, {listed(known)}, but its formula has "
                f"{quoted('..'.join(unknown[0]) if unknown else 'date')}."
            )
        if not formula.inputs:
            raise OptionError(f"{quoted(name)} uses neither slope nor intercept, so the line cannot give it.")
        formulas[name] = formula
    return formulas


def require_known_units(formulas: Mapping[str, Formula], variables: Variables) -> None:
    """Times are counted in days or seconds from a zero of our own, which a formula must not depend on."""
    x, y = variables[:2]
    for name in formulas:
        if x.unit and not x.per:
            raise OptionError(
                f"{quoted(x.name)} holds times, so {quoted(name)} depends on the unit of the slope. "
                f"Say which, as with --per {x.unit}."
            )
        if "intercept" in coefficients_in(name, formulas) and (x.dated or y.dated or (x.per and not x.unit)):
            raise OptionError(
                f"A calendar has no natural zero, so {quoted(name)} cannot use the intercept. "
                "--at gives the line's height at a date, and --crosses the date of a height."
            )


def as_heights(crosses: Any, variables: Variables) -> tuple[float, ...]:
    """In the units of y, with a date in days."""
    given, y = [] if crosses is None else as_list(crosses), variables.y
    _require_few(len(given), "--crosses")
    if y.unit:
        given = [float(offsets(as_inputs(each, y.unit, "crosses")[0])[0]) for each in given]
    heights = [float(finite(each, "crosses")) for each in given]
    if y.log and (least := min(heights, default=1)) <= 0:
        raise OptionError(
            f"A line in the logarithm of y never reaches {least:g}. Give crosses a value above 0."
        )
    return tuple(dict.fromkeys(heights))


def _require_few(count: int, option: str) -> None:
    if count > MOST:
        raise OptionError(f"{option} takes at most {MOST} values, but was given {count:,}.")


def derived_columns(table: LineTable) -> dict[str, dict[str, Array]]:
    """By name, each with an entry for each line."""
    return {name: found._asdict() for name, found in derived(table.as_many()).items()}


@np.errstate(over="ignore")
def crossing_columns(table: LineTable) -> list[dict[str, Array]]:
    """In the data's own units, each with an entry for each line."""
    x, y = table.variables[:2]
    return [
        found._asdict()
        | {"y": y._replace(log=False).outward(np.full(len(table), height))}
        | {"x": x.outward(found.x), "x_ci": x.outward(found.x_ci)}
        for height, found in zip(table.spec.crosses, crossings(table.as_many()), strict=True)
    ]


def flat_columns(table: LineTable) -> dict[str, Array]:
    """Both, as a frame holds them."""
    columns: dict[str, Array] = {}
    for name, found in derived_columns(table).items():
        columns |= {f"derived_{name}" + ("" if key == "value" else f"_{key}"): found[key] for key in found}
    for height, found in zip(table.spec.crosses, crossing_columns(table), strict=True):
        name = "x_at_" + (date(height) if table.variables.y.dated else repr(height).removesuffix(".0"))
        columns |= {name: found["x"], f"{name}_ci": found["x_ci"]}
    return columns
