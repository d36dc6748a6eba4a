"""c/powers.c in NumPy."""

import numpy as np

from fitline.moments.source import Array, usable

_ROWS_AT_A_TIME = 1 << 12  # their 25 powers and products stay in the processor's cache


@np.errstate(all="ignore")
def carry_powers(
    x: Array,
    y: Array,
    w: Array | None,
    powers: Array,
    strips: Array,
    strip_rows: int,
    pilot: tuple[float, float, float],
    /,
) -> None:
    """What the kernel's `sum_rows` does with its last four arguments."""
    terms, (x0, y0, slope) = powers[:-5].reshape(3, -1), pilot
    least, at_least, most, at_most, w_max = np.inf, 0, -np.inf, 0, 0.0
    last_row = np.empty((3, 0))
    for start in range(0, len(x), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        rows = np.array([x[part], y[part], np.ones(len(x[part])) if w is None else w[part]], float)
        used = np.flatnonzero(usable(*rows))
        if not len(used):
            continue
        own_x, own_y, own_w = rows = rows.take(used, axis=1)
        low, high = min(least, own_x.min()), max(most, own_x.max())
        at_least = at_least * (low == least) + int(np.sum(own_x == low))
        at_most = at_most * (high == most) + int(np.sum(own_x == high))
        least, most, w_max = low, high, max(w_max, own_w.max())

        d = own_x - x0
        r = (own_y - y0) - slope * d
        of_d, of_r = ([np.ones(len(d)), v, v * v, v * v * v, (v * v) ** 2] for v in (d, r))
        products = np.array([of_d[degree - b] * of_r[b] for degree in range(5) for b in range(degree + 1)])
        for times in range(1 if w is None else 3):
            weight = own_w**times
            terms[times, :20] += [*products @ weight, *np.array(of_d) @ (weight * weight * of_r[4])]
        terms[int(w is not None), 20:] += _steps(np.hstack([last_row, rows]), x0, slope)
        last_row = rows[:, -1:]
        for column, values in enumerate([of_d[0], *products[:5] * own_w]):
            strips[:, column] += np.bincount((start + used) // strip_rows, values, len(strips))
    powers[-5:] = least, at_least, most, at_most, w_max


def _steps(rows: Array, x0: float, slope: float) -> list[float]:
    x, y, w = rows
    dx, dy, v = np.diff(x), np.diff(y), 2 * w[1:] * (w[:-1] / (w[1:] + w[:-1]))
    r, q = dy - slope * dx, dx * (2 * (x[1:] - x0) - dx)
    terms = [v * r * r, v * r * dx, v * r * q, v * dx * dx, v * dx * q, v * q * q, dx > 0, dx < 0, abs(dy)]
    return [term.sum() for term in terms]
