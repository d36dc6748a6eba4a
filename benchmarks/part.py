"""How near the slope of a straight part comes to the truth, and how long the part takes to find."""

from typing import NamedTuple

import numpy as np

import fitline
from benchmarks.curves import CURVES, OTHER_CURVES, growth, traces
from benchmarks.timing import HEADING, race, row

SETS = 200
SEED = 1  # the rule's constants were chosen on seed 0
SETTINGS = {"300 rows": {}, "30 rows": {"rows": 30}, "3,000 rows": {"rows": 3000}, "ρ = 0.6": {"rho": 0.6}}


class Accuracy(NamedTuple):
    """Each in percent."""

    rmse: float
    coverage: float
    half_width: float


def accuracy(curve, which, sets=SETS, **setting):
    found = []
    for x, y, truth in traces(curve, sets, seed=SEED, **setting):
        line = fitline.fit(x, y, part=which)
        low, high = line.slope_ci
        found.append((line.slope / truth - 1, low <= truth <= high, (high - low) / 2 / abs(truth)))
    error, covered, half_width = 100 * np.array(found).T
    return Accuracy(np.sqrt(np.mean(error**2)), covered.mean(), np.median(half_width))


def kept_whole(rows, rho, sets=SETS):
    """The percentage of straight sets that keep all their rows."""
    straight = traces(lambda g, x: (x, 1), sets, rows, noise=0.05, rho=rho, seed=SEED)
    return 100 * np.mean([fitline.fit(x, y, part="longest").rows == rows for x, y, _ in straight])


def speed():
    (x, y, _), (long_x, long_y, _) = (next(traces(growth, 1, rows)) for rows in (100_000, 5_000_000))
    hours, wells = np.hstack([trace[:2] for trace in traces(growth, 96, 100)])
    names = np.repeat(np.arange(96), 100)
    times = race(
        {
            "part": lambda: fitline.fit(x, y, part="steepest").slope_ci,
            "polyfit": lambda: np.polyfit(x, y, 1),
            "long": lambda: fitline.fit(long_x, long_y, part="steepest").slope_ci,
            "plate": lambda: fitline.fit(hours, wells, by=names, part="steepest").slope_ci,
            "whole": lambda: fitline.fit(hours, wells, by=names).slope_ci,
        }
    )
    print(HEADING)
    row("The steepest part of 100,000 rows", times["part"], "`polyfit`", times["polyfit"], at_most=25)
    row("Of 50 times the rows", times["long"], "100,000 rows", times["part"])
    row("Of 96 wells of 100 rows", times["plate"], "fitting them whole", times["whole"])


def run():
    speed()
    print(f"\n| RMSE, coverage, half-width (%) | Part | {' | '.join(SETTINGS)} |\n{'|---' * 6}|")
    for name, (curve, which) in (CURVES | OTHER_CURVES).items():
        cells = (
            "{:.1f}, {:.0f}, {:.1f}".format(*accuracy(curve, which, **each)) for each in SETTINGS.values()
        )
        print(f"| {name} | {which} | {' | '.join(cells)} |", flush=True)
    sizes = 10, 20, 50, 100, 300, 10_000, 100_000
    print(f"\n| Straight sets kept whole (%) | {' | '.join(f'{rows:,}' for rows in sizes)} |\n{'|---' * 8}|")
    for rho in 0, 0.6, 0.9:
        print(f"| ρ = {rho} | {' | '.join(f'{kept_whole(rows, rho):.0f}' for rows in sizes)} |", flush=True)
