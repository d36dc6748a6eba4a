"""The twin's share of the second pass: c/residuals.c and c/bins.c in NumPy."""

import math

import numpy as np

from fitline.moments.fields import FIRST, LAST, TERMS
from fitline.moments.source import Array, usable

_ROWS_AT_A_TIME = 1 << 11


@np.errstate(all="ignore")
def sum_residuals(
    sums: Array,
    lines: Array,
    x: Array,
    y: Array,
    w: Array | None,
    codes: Array | None,
    line_of: Array,
    level: float,
    clip: float,
    /,
) -> None:
    if len(x) > _ROWS_AT_A_TIME:
        for start in range(0, len(x), _ROWS_AT_A_TIME):
            part = [c if c is None else c[start : start + _ROWS_AT_A_TIME] for c in (x, y, w, codes)]
            sum_residuals(sums, lines, *part, line_of, level, clip)  # type: ignore[call-arg,arg-type]
        return
    owner = np.zeros(len(x), np.int64) if codes is None else line_of[codes]
    rows = np.flatnonzero(usable(x, y, w, owner))
    if not len(rows := rows[np.argsort(owner[rows], kind="stable")]):
        return
    present, starts = np.unique(owner[rows], return_index=True)
    mean_x, height, slope, per_sd, per_unit, per_root_weight, x_min, x_max = lines[owner[rows]].T
    x, y, root_w = x[rows], y[rows], 1.0 if w is None else np.sqrt(w[rows], dtype=float)
    z, root_v = (x - mean_x) * per_sd, root_w * per_root_weight
    e, t = np.clip(((y - height) - slope * (x - mean_x)) * per_unit * root_w, -clip, clip), root_v * z
    now = np.column_stack([x, y, e, t])
    before = np.roll(now, 1, axis=0)
    before[starts] = sums[present, LAST]
    sums[present, FIRST] = np.where(np.isnan(before[starts, :1]), now[starts], sums[present, FIRST])
    sums[present, LAST] = now[np.append(starts[1:], 0) - 1]
    h = level * root_v**2 + t**2
    e2, u2 = e * e, (e / np.where(h < 1 - 1e-12, 1 - h, math.nan)) ** 2
    terms = [z, z * z, z**3, z**4, e2, e2 * z, e2 * z * z, e2 * e2, abs(e), abs(e) * z]
    terms += [u2 * root_v**2, u2 * root_v * t, u2 * t * t, (u2 * h) ** 2, t * t * z, (t * z) ** 2, e * t * z]
    terms += [*steps_between(before, now), (x <= x_min) | (x >= x_max)]
    sums[present, :TERMS] += np.add.reduceat(np.column_stack(terms), starts)


def steps_between(before: Array, now: Array) -> list[Array]:
    """The terms that a row shares with the one before it: STEPS in fields.py."""
    (x0, y0, e0, t0), (x, y, e, t) = before.T, now.T
    return [e * e0, t * t0, x > x0, x < x0, y > y0, y < y0]


def sum_bins(
    bins: Array, x: Array, y: Array, w: Array | None, x_min: float, x_max: float, y_origin: float, /
) -> None:
    for start in range(0, len(x), 1 << 15):
        part = [values if values is None else values[start : start + (1 << 15)] for values in (x, y, w)]
        used = usable(*part)  # type: ignore[arg-type]
        along, up, weight = (
            np.ones(used.sum()) if values is None else values[used].astype(float) for values in part
        )
        dx, dy = along - x_min, up - y_origin
        home = np.clip(dx * ((len(bins) - 1) / (x_max - x_min)) + 0.5, 0, len(bins) - 1).astype(np.int64)
        for field, terms in enumerate([weight, weight * dx, weight * dy]):
            bins[:, field] += np.bincount(home, terms, len(bins))
