"""Errors in x and y: speed beside ODRPACK, and how often the intervals hold the true slope."""

import numpy as np
import odrpack

import fitline
from benchmarks.timing import HEADING, agree, race, row

SLOPE = 1.5


def measured(random, rows, sigma_x, sigma):
    true = random.uniform(0, 10, rows)
    return random.normal(true, sigma_x), random.normal(2 + SLOPE * true, sigma)


def coverage(rows, sets=1000):
    random, by = np.random.default_rng(0), np.repeat(np.arange(sets), rows)
    sigma_x, sigma = random.uniform(0.2, 1, (2, len(by)))
    found = {
        "Deming": fitline.fit(*measured(random, len(by), 1, 0.5), by=by, sigma_ratio=2),
        "York": fitline.fit(*measured(random, len(by), sigma_x, sigma), by=by, sigma=sigma, sigma_x=sigma_x),
    }
    return {name: float(np.mean(np.prod(each.slope_ci - SLOPE, axis=1) <= 0)) for name, each in found.items()}


def speed(name, rows, *, known, faster=None):
    random = np.random.default_rng(0)
    sigma_x, sigma = random.uniform(0.2, 1, (2, rows)) if known else (1.0, 1.0)
    x, y = measured(random, rows, sigma_x, sigma)
    options = {"sigma": sigma, "sigma_x": sigma_x} if known else {"method": "deming"}
    weights, slopes = {"weight_x": sigma_x**-2, "weight_y": sigma**-2}, {}
    rivals = {
        "ours": lambda: slopes.update(ours=fitline.fit(x, y, **options).slope),
        "peer": lambda: slopes.update(
            peer=odrpack.odr_fit(lambda x, b: b[0] + b[1] * x, x, y, [1.0, 1.0], **weights).beta[1]
        ),
    }
    times = race(rivals, rounds=3)
    agree(slopes, 1e-4)
    row(f"{name}, {rows:,} rows, with errors", times["ours"], "odrpack", times["peer"], faster=faster)


def run():
    print(HEADING)
    speed("Deming", 1_000_000, known=False, faster=50)
    speed("York", 100_000, known=True)
    print("\n| Rows | 95% intervals that held the slope, in 1,000 sets |\n|---|---|")
    for rows in (20, 200):
        print(f"| {rows} | {', '.join(f'{name} {share:.1%}' for name, share in coverage(rows).items())} |")
