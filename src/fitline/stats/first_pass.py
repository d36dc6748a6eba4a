"""A line's ResidualSums from the Powers that its first pass carried, so that its rows need no second.

Most follow exactly. The runs are sums of strips; and HC3's sums, which divide each row by its own (1 − h)²,
are divided by that of a mean leverage.
"""

import math
from fractions import Fraction

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.exact import rounded
from fitline.moments.fields import RUNS
from fitline.moments.powers import EXPONENTS, ExactRow, Frame, Powers, over
from fitline.moments.source import Array
from fitline.stats.covariance.order import may_be_replicates
from fitline.stats.residuals import ResidualSums
from fitline.stats.second_pass import Residuals

_MOST_LEVERAGE = 0.01  # beyond this a few rows may make up HC3's sums, so the rows are read if they can be


def known_sums(powers: Powers, best: BestLines, *, can_be_read: bool) -> ResidualSums | None:
    """The residuals' sums from the first pass, or None if a second pass would do better."""
    sums, leverage = carried_sums(powers, best)
    return None if can_be_read and leverage > _MOST_LEVERAGE else sums


def unseen_notes(residuals: Residuals) -> list[str]:
    """What the errors of one line could not allow for, if its rows cannot be read again to be sorted."""
    s, remedy = residuals.sums, "Fit the rows themselves to allow for that."
    if not residuals.has_residuals[0]:
        return []
    if residuals.is_time[0] and max(s.x_rises[0], s.x_falls[0]) < s.rows[0] - 1:
        return [
            "Bare moments cannot be sorted, and these times were out of order or repeated. So the errors may "
            f"miss a drift, or an error that the rows of one time share. {remedy}"
        ]
    if may_be_replicates(s)[0]:
        return [
            "Bare moments cannot be sorted, and values of x repeat. So the errors may miss an error that the "
            f"rows at one x share. {remedy}"
        ]
    return []


@np.errstate(all="ignore")
def carried_sums(powers: Powers, best: BestLines) -> tuple[ResidualSums, float]:
    """The residuals' sums for a table of one line, and a bound on the leverage of any row."""
    frame, level = Frame.of(best), float(not best.pinned)
    p = powers.moved(frame)
    # Each is keyed by the powers of z and r: plain, times v, and times v².
    plain, v, vv = (dict(zip(EXPONENTS, sums, strict=True)) for sums in p.sums)

    z_max = np.float64(max(over(abs(Fraction(end.x) - frame.x), frame.d_unit) for end in (p.least, p.most)))
    h2 = level * (vv[0, 0] + 2 * vv[2, 0]) + vv[4, 0]  # Σh²
    h_max = min(p.w_max * (level + z_max**2), np.sqrt(h2))

    def mean_leverage(by_design: float, pull: float, pull2: float) -> np.float64:
        """The rows' mean leverage, weighted by pull: as if all scattered alike, or more if far ones do."""
        return np.float64(min(np.fmax(by_design, np.sqrt(pull2 * h2) / pull), h_max))

    h_centre = mean_leverage(level * vv[0, 0] + vv[2, 0], vv[0, 2], p.pulls[0])
    h_slope = mean_leverage(level * vv[2, 0] + vv[4, 0], vv[2, 2], p.pulls[4])
    for_centre, for_slope = 1 / _room(h_centre), 1 / _room(h_slope)
    pull, pull2 = level * vv[0, 2] + vv[2, 2], level * (p.pulls[0] + 2 * p.pulls[2]) + p.pulls[4]
    (zz, zq, rz), (_, qq, rq), (_, _, rr) = p.steps

    def e2(row: ExactRow) -> np.float64:
        return over(row.w, frame.w_unit) * np.float64(frame.u(row.x, row.y)[2]) ** 2

    figures = {
        "z": plain[1, 0],
        "z2": plain[2, 0],
        "z4": plain[4, 0],
        "e2": v[0, 2],
        "e2_z": v[1, 2],
        "e2_z2": v[2, 2],
        "e4": vv[0, 4],
        "u2": vv[0, 2] * for_centre**2,
        "u2_z": vv[1, 2] * for_centre * for_slope,
        "u2_z2": vv[2, 2] * for_slope**2,
        "cook2": vv[0, 4] * h_max**2 / _room(h_max) ** 4,  # an upper bound, so that no suspect is missed
        "v_z3": v[3, 0],
        "v_z4": v[4, 0],
        "curve": v[2, 1],
        "step_rr": rr,
        "step_rz": rz,
        "step_rq": rq,
        "step_zz": zz,
        "step_zq": zq,
        "step_qq": qq,
        "x_rises": p.x_rises,
        "x_falls": p.x_falls,
        "y_travel": p.y_travel,
        "at_ends": p.least.rows + (p.most.rows if p.most.x > p.least.x else 0),
        "y_change": rounded(p.last.y - p.first.y),
        "e2_ends": e2(p.first) + e2(p.last),
        "rows": best.rows[0],
        # Parts that each fit their own line closely hide their pulls; Σe⁴ times the mean h² stands in.
        "hc3_df": 3 * pull**2 / min(max(pull2, vv[0, 4] * h2 / best.rows[0]), pull**2),
    }
    run_v, run_v_z, run_v_r, run_v_z2, run_v_z_r = _runs(p.strips)[:, :, None]
    sums = ResidualSums(
        **{name: np.array([value]) for name, value in figures.items()},
        run_v=run_v,
        run_v_z=run_v_z,
        run_v_z2=run_v_z2,
        run_v_r=run_v_r,
        run_v_z_r=run_v_z_r,
    )
    return sums, float(h_max)


def _room(leverage: np.float64) -> np.float64:
    """1 − h; or NaN, if the line must pass through the row."""
    return 1 - leverage if leverage < 1 - 1e-12 else np.float64(math.nan)


def _runs(strips: Array) -> Array:
    """The sums of equal runs of the rows. A strip that lies across an edge is shared in proportion."""
    totals = np.zeros((6, len(strips) + 1))
    np.cumsum(strips.T, axis=1, out=totals[:, 1:])
    edges = np.ceil(np.arange(RUNS + 1) * totals[0, -1] / RUNS - 0.5)
    return np.diff([np.interp(edges, totals[0], column) for column in totals[1:]])
