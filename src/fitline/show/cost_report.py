"""The report of the cost at chosen parameters."""

from collections.abc import Sequence

from fitline.moments.exact_moments import Centred
from fitline.show.layout import few_notes, rows_used, sections, sentences, table
from fitline.text import number


def cost_report(c: Centred, thetas: Sequence[tuple[float, float]], skipped: int, notes: Sequence[str]) -> str:
    rows = [["θ0 (b)", "θ1 (w)", "cost J", *(["dJ/dθ1"] if c.pinned else ["∂J/∂θ0", "∂J/∂θ1"])]]
    for theta in thetas:
        rows.append([number(value, 8) for value in (*theta, *c.cost_and_gradient(*theta))])
    where = "x never varies, so many lines share it"
    if c.sd_x:
        best = c.best_line()
        where = f"at θ0 = {number(best.intercept, 7)} and θ1 = {number(best.slope, 7)}"
    return sections(
        sentences(
            f"J = 1/(2m) × Σ (θ0 + θ1 × x - y)², over {rows_used(c.rows, skipped)}.", *few_notes(notes)
        ),
        table(rows, left=0) if thetas else "",
        f"The least cost is {number(c.least_cost, 8)}{',' if c.sd_x else ':'} {where}.",
    )
