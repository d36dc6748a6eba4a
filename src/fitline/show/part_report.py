"""Which part of its rows each line was fitted to, in words that can be passed back."""

import math
from collections.abc import Sequence

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.values import as_dates, iso
from fitline.stats.straight_part import WHICH, WIDENING
from fitline.stats.variables import Axis
from fitline.text import Audience, counted, listed, printable

_MOST_NAMED = 8
_MILLISECOND = 1 / 86_400_000


def as_range(start: float, end: float, x: Axis) -> str:
    """A..B, which takes in both of those x."""
    return f"{_written(start, x, -1)}..{_written(end, x, 1)}"


def _written(value: float, x: Axis, side: int) -> str:
    if not x.dated:
        return repr(float(value)).removesuffix(".0")
    moment = as_dates(np.array([value]))[0]
    if side * (value - moment.astype(np.int64) * _MILLISECOND) > 1e-15 * abs(value):
        moment += np.timedelta64(side, "ms")
    return iso(moment)


def part_of_line(model: LineTable, audience: Audience) -> list[str]:
    if model.part is None:
        return []
    part, which, x = model.part, str(model.spec.part), model.variables.x
    given, rows = as_range(part.start, part.end, x), f"{model.rows:,} of {counted(int(part.among), 'row')}"
    where = f"{printable(x.name)} {given.replace('..', ' to ')}{' seconds' if x.unit == 'second' else ''}"
    if which not in WHICH:
        return [f"The part that was given is {where}: {rows}."]
    if not part.was_narrowed:
        if part.straight:
            return ["The data are straight throughout, so all their rows were kept."]
        return ["No straight part was found, so the slope is the mean over all the rows."]
    found = f"The {which} straight part is {where}: {rows}. "
    found += "If the noise hides a bend there, the slope is the mean over it."
    if not part.straight:
        found = f"No part is quite straight, so the slope is the mean over the {which} part, {where}: {rows}."
    return [
        found,
        "The errors are widened, because the part was chosen from the data."
        + audience.advice(f" To adjust it, give {audience.option('part', given)}, which is taken as fixed."),
    ]


def part_cells(model: LineTable) -> dict[str, str]:
    """For a line's row in the table of groups."""
    if model.part is None or math.isnan(model.part.start):
        return {}
    return {"part": as_range(model.part.start, model.part.end, model.variables.x)}


def parts_of_groups(models: LineTable, labels: Sequence[str], audience: Audience) -> list[str]:
    if models.part is None or models.spec.part not in WHICH:
        return []
    said = [f"Each line is fitted to its {models.spec.part} straight part."]
    bent = np.intersect1d(np.flatnonzero(models.part.straight == 0), models.with_lines)
    if len(bent):
        few = len(bent) <= _MOST_NAMED and bent[-1] < len(labels)
        whose = counted(len(bent), "line")
        if few:
            whose = (
                f"{printable(models.variables.group_name)} {listed(labels[line] for line in bent.tolist())}"
            )
        said.append(f"For {whose} no part is quite straight, so the slope is the mean over the part.")
    if models.part.was_narrowed.any():
        said.append(
            "Where rows were left out, the errors are widened for that choice."
            + audience.advice(
                f" Look at each with {audience.option('plot')}. To adjust one, fit it alone, and pass its "
                f"range back as in {audience.option('part', 'A..B')}."
            )
        )
    return said


def part_method(spec: FitSpec) -> str:
    """For the method of a written report."""
    if spec.part not in WHICH:
        return f"Only the rows with x in {printable(spec.part)} were fitted." if spec.part else ""
    return (
        f"The rows were first limited to the {spec.part} straight part, found by fitline's rule, which holds "
        "each stretch of them against the noise from row to row. Where that left rows out, the half-width of "
        f"the slope's interval is {WIDENING} times the usual one, plus an allowance for the difference "
        "between the slopes of the part's two halves."
    )
