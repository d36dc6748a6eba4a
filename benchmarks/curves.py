"""Curves that are straight in part, or nearly. Each gives y, and the slope sought, for x from 0 to 1."""

import numpy as np
from scipy.special import wrightomega

from benchmarks.simulated import following


def ramp(x, corner, width):
    """0 before the corner and x - corner after it, with the turn rounded off."""
    return width * np.logaddexp(0, (x - corner) / width)


def enzyme(g, x):
    """Michaelis–Menten progress, from 2 to 10 Km of substrate until 50 to 90% of it is used."""
    start, used = g.uniform(2, 10), g.uniform(0.5, 0.9)
    most = start * used - np.log(1 - used)
    return start - wrightomega(np.log(start) + start - most * x), most * start / (1 + start)


def detector(g, x):
    """In proportion up to a knee, and then closing on a ceiling."""
    knee, room = g.uniform(0.3, 0.7), g.uniform(0.05, 0.3)
    return np.minimum(x, knee) + room * np.tanh(np.maximum(x - knee, 0) / room), 1


def drug(g, x):
    """The logarithm of a concentration that is absorbed, distributed, and cleared over 3 to 6 half-lives."""
    slow = np.log(2) * g.uniform(3, 6)
    fast, absorbed, share, t = slow * g.uniform(5, 10), slow * g.uniform(20, 40), g.uniform(1, 4), x + 0.01
    return np.log(np.exp(-slow * t) + share * np.exp(-fast * t) - (1 + share) * np.exp(-absorbed * t)), -slow


def growth(g, x):
    """The logarithm of Baranyi's curve: a lag, growth by 3 to 6 powers of e, and a plateau."""
    lag, gain = g.uniform(0.1, 0.3), g.uniform(3, 6)
    rate = gain / g.uniform(0.3, 0.5)

    def curve(t):
        grown = np.log1p(np.exp(-rate * lag) * np.expm1(rate * t))
        return grown - np.log1p(np.expm1(grown) / np.exp(gain))

    fine = np.linspace(0, 1, 1001)
    return curve(x), np.gradient(curve(fine), fine).max()


def tensile(g, x):
    """A toe while the grips settle, an elastic part, and then yield with some hardening."""
    toe, elastic, room, hardening = g.uniform((0.02, 0.2, 0.02, 0.01), (0.08, 0.4, 0.06, 0.1))
    strain = np.where(x < toe, x**2 / (2 * toe), x - toe / 2)
    past = np.maximum(strain - elastic, 0)
    return strain - (1 - hardening) * (past - room * np.tanh(past / room)), 1


def oxygen(g, x):
    """Fast uptake after handling, a steady rate, and a slower one as the oxygen runs short."""
    calm, stress, short = g.uniform((0.1, 0.5, 0.75), (0.25, 2, 0.9))
    settling = stress * calm / 3 * np.maximum(1 - x / calm, 0) ** 3
    return settling - x + 0.4 * np.maximum(x - short, 0) ** 2 / (1 - short), -1


def gompertz(g, x):
    """Growth that is steepest at one instant only."""
    rate, middle = g.uniform(6, 12), g.uniform(0.3, 0.5)
    return np.exp(-np.exp(rate * (middle - x))), rate / np.e


def first_order(g, x):
    """A decay that bends from its very start."""
    rate = g.uniform(0.5, 2)
    return np.exp(-rate * x), -rate


def lagging(g, x):
    """Permeation through a membrane, which is steady after a lag."""
    return ramp(x, g.uniform(0.2, 0.5), g.uniform(0.02, 0.06)), 1


def titration(g, x):
    """Conductivity falls in a straight line to the end point, and then rises."""
    return g.uniform(1.3, 2) * ramp(x, g.uniform(0.3, 0.7), 0.005) - x, -1


def oven(g, x):
    """A hold, a steady ramp, and another hold."""
    return np.clip(x, g.uniform(0.1, 0.2), g.uniform(0.7, 0.9)), 1


CURVES = {  # those on which the rule's constants were chosen
    "An enzyme's progress": (enzyme, "first"),
    "A detector that saturates": (detector, "first"),
    "A drug's concentration, ln y": (drug, "last"),
    "Growth with a lag, ln y": (growth, "steepest"),
    "A tensile test": (tensile, "steepest"),
    "Oxygen in a chamber": (oxygen, "longest"),
}
OTHER_CURVES = {  # tried only afterwards
    "Gompertz growth": (gompertz, "steepest"),
    "A first-order decay": (first_order, "first"),
    "Permeation after a lag": (lagging, "last"),
    "A titration": (titration, "first"),
    "An oven's ramp": (oven, "longest"),
}


def traces(curve, sets, rows=300, noise=0.01, rho=0, seed=0):
    """x, y and the true slope, for each set. The noise's SD is a share of the range of y."""
    g, x = np.random.default_rng(seed), np.linspace(0, 1, rows)
    for _ in range(sets):
        y, slope = curve(g, x)
        yield x, y + noise * np.ptp(y) * following(g, rows, rho), slope
