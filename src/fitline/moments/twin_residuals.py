"""The twin's share of the second pass: c/residuals.c, c/levels.c and c/spread.c in NumPy."""

import math

import numpy as np

from fitline.moments.fields import LAST, PER_ROW, RUNS, SEEN, TERMS
from fitline.moments.source import Array, usable

_ROWS_AT_A_TIME = 1 << 11


@np.errstate(all="ignore")
def sum_residuals(
    sums: Array,
    firsts: Array,
    runs: Array,
    lines: Array,
    x: Array,
    y: Array,
    w: Array | None,
    codes: Array | None,
    line_of: Array,
    level: float,
    /,
) -> None:
    if len(x) > _ROWS_AT_A_TIME:
        for start in range(0, len(x), _ROWS_AT_A_TIME):
            part = [c if c is None else c[start : start + _ROWS_AT_A_TIME] for c in (x, y, w, codes)]
            sum_residuals(sums, firsts, runs, lines, *part, line_of, level)  # type: ignore[call-arg,arg-type]
        return
    owner = np.zeros(len(x), np.int64) if codes is None else line_of[codes]
    rows = np.flatnonzero(usable(x, y, w, owner))
    if not len(rows := rows[np.argsort(owner[rows], kind="stable")]):
        return
    owner, x, y = owner[rows], x[rows].astype(float), y[rows].astype(float)
    present, starts, counts = np.unique(owner, return_index=True, return_counts=True)
    mean_x, height, slope, per_sd, per_scatter, per_root_weight, x_min, x_max = lines[owner].T
    z, r = (x - mean_x) * per_sd, ((y - height) - slope * (x - mean_x)) * per_scatter
    v = (1.0 if w is None else w[rows]) * per_root_weight * per_root_weight

    now = np.column_stack([x, y, r, v])
    new = np.isnan(sums[present, LAST.start])
    sums[present[new], LAST] = firsts[present[new]] = now[starts[new]]  # so a first row takes no step
    before = np.roll(now, 1, axis=0)
    before[starts] = sums[present, LAST]
    sums[present, LAST] = now[starts + counts - 1]

    e2, h = v * r * r, v * (level + z * z)
    u2 = e2 / np.where(h < 1 - 1e-12, 1 - h, math.nan) ** 2
    terms = [z, z * z, z**4, e2, e2 * z, e2 * z * z, e2 * e2]
    terms += [u2 * v, u2 * v * z, u2 * v * z * z, (u2 * h) ** 2, v * z**3, v * z**4, v * z * z * r]
    terms += [*steps_between(before, now, mean_x, per_sd), (x <= x_min) | (x >= x_max)]
    sums[present, :TERMS] += np.add.reduceat(np.column_stack(terms), starts)

    seen = sums[owner, SEEN] + np.arange(len(x)) - np.repeat(starts, counts)
    run = np.minimum((seen + 0.5) * sums[owner, PER_ROW] + 1e-12, RUNS - 1).astype(np.int64)
    np.add.at(runs, (owner, run), np.column_stack([v, v * z, v * z * z, v * r, v * z * r]))
    sums[present, SEEN] += counts


def sum_cell_residuals(
    sums: Array, firsts: Array, runs: Array, lines: Array, rows: Array, x: Array, y: Array, level: float, /
) -> None:
    cells = np.flatnonzero(rows)
    codes = np.repeat(np.arange(len(cells)), len(x))
    x, y = np.tile(x, len(cells)), y.T[cells].ravel()
    sum_residuals(sums, firsts, runs, lines, x, y, None, codes, cells, level)


def steps_between(before: Array, now: Array, mean_x: Array, per_sd: Array) -> list[Array]:
    """The terms that a row shares with the one before it: STEPS in fields.py."""
    (x0, y0, r0, v0), (x, y, r, v) = before.T, now.T
    z0, z = (x0 - mean_x) * per_sd, (x - mean_x) * per_sd
    dr, dz, dq, v = r - r0, z - z0, (z - z0) * (z + z0), 2 * v * (v0 / (v + v0))
    products = [dr * dr, dr * dz, dr * dq, dz * dz, dz * dq, dq * dq]
    return [*(v * each for each in products), x > x0, x < x0, abs(y - y0)]


def join_levels(room: Array, lines: Array, x: Array, rows: Array, w: Array, w_r: Array, /) -> float:
    order = np.lexsort((x, lines))
    is_new = (np.diff(lines[order], prepend=-1) != 0) | (np.diff(x[order], prepend=math.nan) != 0)
    starts = np.flatnonzero(is_new)
    for keys in lines, x:
        keys[: len(starts)] = keys[order[starts]]
    for values in rows, w, w_r:
        values[: len(starts)] = np.add.reduceat(values[order], starts)
    return len(starts)


@np.errstate(all="ignore")
def fit_spread(shapes: Array, counts: Array, z: Array, sizes: Array, rounds: int, /) -> None:
    floor, bends, most_sds = shapes[:, 3:6].T.repeat(counts, axis=1)
    terms = np.array([np.ones(len(z)), z, abs(z) * bends])

    def total(values: Array) -> Array:
        return np.add.reduceat(values, np.cumsum(counts) - counts, axis=-1)

    def fitted() -> Array:
        return np.asarray(np.maximum((shapes[:, :3].T.repeat(counts, axis=1) * terms).sum(axis=0), floor))

    for _ in range(rounds):
        sd = fitted()
        weighted, seen = terms / (sd * sd), np.fmin(sizes, most_sds * sd)
        normal = np.array([total(each * terms) for each in weighted]).T
        normal += np.eye(3) * 1e-12 * normal[:, :1, :1]
        shapes[:, :3] = np.linalg.solve(normal, total(weighted * seen).T[..., None])[..., 0]
    shapes[:, 6] = total((sizes / fitted()) ** 2)
