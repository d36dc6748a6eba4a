"""The median line's speed, and how often the interval of a quantile line's slope holds the truth."""

import numpy as np
from scipy.signal import lfilter
from scipy.stats import expon, norm, t
from statsmodels.api import QuantReg, add_constant

import fitline
from benchmarks.timing import HEADING, agree, race, row

SETS, SIZES, QUANTILES = 1000, (20, 50, 200, 1000), (0.5, 0.9)
KINDS = {  # the errors' distribution, how much their spread grows with x, and their lag-1 correlation
    "Normal errors": (norm, 0, 0),
    "Heavy tails": (t(2), 0, 0),
    "Skewed errors": (expon, 0, 0),
    "Spread grows fivefold": (norm, 4, 0),
    "A trend, ρ = 0.6": (norm, 0, 0.6),
    "A trend, ρ = 0.9": (norm, 0, 0.9),
}


def speed():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 1_000_000)
    y, design = 2 * x + rng.standard_t(3, len(x)), add_constant(x)
    rivals = {
        "fitline": lambda: fitline.fit(x, y, cost="absolute").slope,
        "QuantReg": lambda: QuantReg(y, design).fit().params[1],
    }
    agree({name: work() for name, work in rivals.items()}, 1e-5)
    times = race(rivals, rounds=3)
    print(HEADING)
    row("The median line, 1M rows", times["fitline"], "statsmodels QuantReg", times["QuantReg"], faster=3)


def covered(quantile, rows, law, growth, rho):
    x = np.linspace(0, 1, rows)
    noise = lfilter([1], [1, -rho], law.rvs(size=(SETS, rows + 100), random_state=rows))[:, 100:]
    low, high = fitline.fit(x, noise * (1 + growth * x), axis=1, quantile=quantile).slope_ci.T
    truth = growth * law.ppf(quantile)
    return "–" if np.isnan(low).all() else f"{100 * np.mean((low < truth) & (truth < high)):.0f}"


def coverage():
    print(f"\n| Data of {', '.join(map(str, SIZES))} rows | Median | 0.9 quantile |\n|---|---|---|")
    for name, kind in KINDS.items():
        cells = (", ".join(covered(quantile, rows, *kind) for rows in SIZES) for quantile in QUANTILES)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def run():
    speed()
    coverage()
