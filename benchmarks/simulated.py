"""Kinds of data whose true slope is 1, each with a fault that ordinary errors do not allow for, or none."""

import numpy as np
from scipy import signal


def following(g, rows, rho):
    """Errors of SD 1, each with this correlation to the one before."""
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], g.normal(size=rows + 100))[100:]


def trend(rho, growing=False):
    return lambda g, m: (np.arange(m), following(g, m, rho) * (np.linspace(0.3, 3, m) if growing else 1))


def sorted_by_y(g, m):
    x, errors = g.normal(size=(2, m))
    order = np.argsort(x + errors)
    return x[order], errors[order]


def replicates(g, m, effect):
    return np.arange(m) // 4, np.repeat(effect, 4)[:m] + g.normal(size=m) / 2


def shuffled_replicates(g, m):
    x, errors = replicates(g, m, g.normal(size=m))
    order = g.permutation(m)
    return x[order], errors[order]


# Each gives x and the errors.
SOUND = {
    "Normal errors": lambda g, m: g.normal(size=(2, m)),
    "Heavy tails": lambda g, m: (g.uniform(size=m), g.standard_t(3, m)),
    "A trend": trend(0),
    "Four rows at each x": lambda g, m: replicates(g, m, np.zeros(m)),
    "Sorted by y": sorted_by_y,
}
UNSOUND = {
    "Spread in proportion to a lognormal x": lambda g, m: (x := g.lognormal(size=m), x * g.normal(size=m)),
    "Spread grows to both ends": lambda g, m: (x := g.normal(size=m), abs(x) * g.normal(size=m)),
    "A trend, ρ = 0.3": trend(0.3),
    "A trend, ρ = 0.6": trend(0.6),
    "A trend, ρ = 0.9": trend(0.9),
    "A trend, ρ = 0.6, and growing spread": trend(0.6, growing=True),
    "x and errors both ρ = 0.8, in time order": lambda g, m: (following(g, m, 0.8), following(g, m, 0.8)),
    "Four rows at each x share an effect, ρ = 0.6": lambda g, m: replicates(g, m, following(g, m, 0.6)),
    "Four rows at each x share an effect; shuffled": shuffled_replicates,
    "A trend, ρ = 0.9, under as much noise": lambda g, m: (
        np.arange(m),
        following(g, m, 0.9) + g.normal(size=m),
    ),
    "A random walk": lambda g, m: (np.arange(m), np.cumsum(g.normal(size=m))),
}


def filtered(numerator, denominator):
    return lambda g, m: (np.arange(m), signal.lfilter(numerator, denominator, g.normal(size=m + 200))[200:])


def one_over_f(g, m):
    """A stretch of a longer record, so that its ends do not meet."""
    spectrum = np.fft.rfft(g.normal(size=8 * m))
    return np.arange(m), np.fft.irfft(spectrum / np.sqrt(np.maximum(np.arange(len(spectrum)), 1)))[:m]


def slow_drift(g, m):
    """It is 1% of the variance, and forgets itself in a fortieth of the rows."""
    rho = np.exp(-40 / m)
    return np.arange(m), g.normal(size=m) + following(g, m + m // 8, rho)[-m:] / 10


def stacked_clusters(g, m):
    """Twenty sites, one after another. Each has a level of its own in x, and in the errors."""
    x, errors = g.normal(size=(2, m)) + np.repeat(g.normal(size=(2, 20)), m // 20, axis=1)
    return x, errors


# Errors that last, and that no AR(1) describes.
LASTING = {
    "AR(2), 0.5 and 0.3": filtered([1], [1, -0.5, -0.3]),
    "A 12-point moving average": filtered(np.ones(12), [1]),
    "1/f noise": one_over_f,
    "A drift of 1% of the variance": slow_drift,
    "20 stacked clusters": stacked_clusters,
}
KINDS = SOUND | UNSOUND | LASTING


def draws(kind, rows, sets, seed=0):
    """(x, y) for each of so many data sets."""
    g = np.random.default_rng(seed)
    for _ in range(sets):
        x, errors = KINDS[kind](g, rows)
        yield x, x + errors
