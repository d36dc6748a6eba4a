"""How often a 95% interval for the slope holds the truth, with ordinary errors and with the default ones."""

import numpy as np

import fitline
from benchmarks.simulated import SOUND, UNSOUND, draws

SIZES, SETS = (20, 50, 200), 2000


def coverage(kind, rows, sets, errors):
    """The share of intervals that hold the slope, and the share of fits with ordinary errors."""
    fits = [fitline.fit(x, y, errors=errors) for x, y in draws(kind, rows, sets)]
    held = [each.slope_ci[0] <= 1 <= each.slope_ci[1] for each in fits]
    return np.mean(held), np.mean([each.errors == "classical" for each in fits])


def run():
    sizes = ", ".join(map(str, SIZES))
    print(f"| Data | Ordinary errors, {sizes} rows | Default errors | Fits that keep ordinary errors |")
    print("|---|---|---|---|")
    for kind in SOUND | UNSOUND:
        ordinary = [coverage(kind, rows, SETS, "classical")[0] for rows in SIZES]
        default, kept = zip(*(coverage(kind, rows, SETS, "auto") for rows in SIZES), strict=True)
        cells = [", ".join(f"{100 * share:.0f}" for share in shares) for shares in (ordinary, default, kept)]
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)
