"""For a method that compares two ways of measuring one thing: does its line differ from y = x?"""

import math

from fitline.methods.line_table import LineTable
from fitline.show.numbers import percent


def is_comparison(model: LineTable) -> bool:
    """y = x says nothing where the two are measured differently, as with dates or one logarithm.

    Nor does it where the slope is a rate per some unit of time.
    """
    x, y = model.variables[:2]
    alike = x.log == y.log and x.unit == y.unit
    return model.method.compares and alike and not (x.dated or y.dated or x.per)


def agreement(model: LineTable) -> list[str]:
    """Sentences for the report of one line."""
    if (missed := _missed(model)) is None:
        return []
    level = percent(model.spec.level)
    kinds = ("proportional", "constant")
    if model.variables.x.log:
        kinds = ("level-dependent", "proportional")
    return [
        f"The {name}'s {level} interval {'excludes' if misses else 'holds'} {value}: "
        + (f"y has a {kind} bias against x." if misses else f"these data show no {kind} bias.")
        for name, value, kind, misses in zip(("slope", "intercept"), (1, 0), kinds, missed, strict=True)
    ]


def agreement_cells(model: LineTable) -> dict[str, str]:
    """Columns for the report of groups."""
    if (missed := _missed(model)) is None:
        return {}
    headings = "holds slope 1", "holds intercept 0"
    return {heading: "no" if misses else "yes" for heading, misses in zip(headings, missed, strict=True)}


def _missed(model: LineTable) -> tuple[bool, bool] | None:
    """Whether the intervals exclude slope 1, and intercept 0."""
    if not is_comparison(model):
        return None
    (least, most), (lowest, highest) = model.slope_ci, model.intercept_ci
    if any(map(math.isnan, (least, most, lowest, highest))):
        return None
    return not least <= 1 <= most, not lowest <= 0 <= highest
