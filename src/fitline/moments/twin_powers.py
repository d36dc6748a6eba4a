"""c/powers.c in NumPy."""

import numpy as np

from fitline.moments.source import Array, usable

_ROWS_AT_A_TIME = 1 << 11  # their 25 powers and products stay in the processor's cache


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
    """What the kernel's `sum_rows` does with its last four arguments. The columns are float64."""
    terms, (x0, y0, slope) = powers[:-5].reshape(3, -1), pilot
    used = np.flatnonzero(usable(x, y, w))
    x, y, given = x[used], y[used], w is not None
    w = np.broadcast_to(1.0, len(x)) if w is None else w[used]
    powers[-5:] = x.min(), np.sum(x == x.min()), x.max(), np.sum(x == x.max()), w.max()
    for start in range(0, len(x), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        with_last = slice(max(start - 1, 0), part.stop)
        d = x[part] - x0
        r = (y[part] - y0) - slope * d
        of_d, of_r = ([np.ones(len(d)), v, v * v, v * v * v, (v * v) ** 2] for v in (d, r))
        products = np.array([of_d[degree - b] * of_r[b] for degree in range(5) for b in range(degree + 1)])
        for times in range(3 if given else 1):
            weight = w[part] ** times
            terms[times, :20] += [*products @ weight, *np.array(of_d) @ (weight * weight * of_r[4])]
        terms[int(given), 20:] += _steps(x[with_last], y[with_last], w[with_last], x0, slope)
        for column, values in enumerate([of_d[0], *products[:5] * w[part]]):
            strips[:, column] += np.bincount(used[part] // strip_rows, values, len(strips))


def _steps(x: Array, y: Array, w: Array, x0: float, slope: float) -> list[float]:
    dx, dy, v = np.diff(x), np.diff(y), 2 * w[1:] * (w[:-1] / (w[1:] + w[:-1]))
    r, q = dy - slope * dx, dx * (2 * (x[1:] - x0) - dx)
    terms = [v * r * r, v * r * dx, v * r * q, v * dx * dx, v * dx * q, v * q * q, dx > 0, dx < 0, abs(dy)]
    return [term.sum() for term in terms]
