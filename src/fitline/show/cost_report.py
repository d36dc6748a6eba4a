"""The report of the cost at chosen parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitline.learn.losses import Loss
from fitline.moments.exact import ROUNDING
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.show.document import Document, ReportTable, document, formula, paragraph
from fitline.show.notes import opening_notes, rows_used
from fitline.stats.rows import Points
from fitline.text import Audience, number

_MOST_ROWS_SUMMED, _MOST_SUMS = 12, 3


class Scored(NamedTuple):
    c: Centred
    loss: Loss
    least_cost: float
    best: Line | None  # unless x never varies
    points: Points | None


def cost_report(
    scored: Scored, lines: Sequence[Sequence[float]], skipped: int, notes: Sequence[str], audience: Audience
) -> Document:
    """Each of the lines is θ0, θ1, J and the gradient."""
    c, loss, least_cost, best, points = scored
    rows = [["θ0 (b)", "θ1 (w)", "cost J", *(["dJ/dθ1"] if c.pinned else ["∂J/∂θ0", "∂J/∂θ1"])]]
    rows += [[number(value, 8) for value in line] for line in lines]
    where = ": x never varies, so many lines share it"
    if best:
        where = f", at θ0 = {number(best.intercept, 7)} and θ1 = {number(best.slope, 7)}"
    sums: Document = []
    if points and len(points.x) == c.rows <= _MOST_ROWS_SUMMED and len(lines) <= _MOST_SUMS:
        sums = [block for line in lines for block in _row_by_row(loss, points, *line[:3])]
    return document(
        paragraph(f"{loss.formula}, over {rows_used(c.rows, skipped)}.", *opening_notes(notes, audience)),
        *sums,
        ReportTable(rows, left=0) if lines else None,
        formula(f"The least cost is {number(least_cost, 8)}{where}."),
    )


@np.errstate(all="ignore")
def _row_by_row(loss: Loss, points: Points, theta0: float, theta1: float, cost: float) -> Document:
    """The sum as one would work it by hand."""
    heights = theta0 + theta1 * points.x.astype(float)
    errors = heights - points.y
    errors[abs(errors) < ROUNDING * abs(heights)] = 0  # 0.1 × 3 − 0.3
    columns = points.x, points.y, heights, errors, loss.charge(errors)
    divisor = loss.divisor * len(errors)
    total = number(cost * divisor, 8)
    rows = [
        ["x", "y", "h(x)", "error", loss.heading],
        *([number(value, 8) for value in row] for row in np.column_stack(columns).tolist()),
        ["", "", "", "sum", total],
    ]
    line = f"h(x) = {number(theta0, 8)} {'-' if theta1 < 0 else '+'} {number(abs(theta1), 8)} × x"
    return document(
        formula(line),
        ReportTable(rows, left=0, keep_with_next=True),
        formula(f"J = {total} / {divisor} = {number(cost, 8)}", keep_with_next=False),
    )
