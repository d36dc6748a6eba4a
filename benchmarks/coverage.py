"""How often a 95% interval for the slope holds the truth, and how wide it is."""

import numpy as np

import fitline
from benchmarks.simulated import KINDS, draws

SETS = 2000
SIZES = {"A trend, ρ = 0.6": (12, 20, 50, 200), "A drift of 1% of the variance": (20_000,)}
SIZES["20 stacked clusters"] = (200,)
METHODS = {"Huber": {"cost": "huber"}, "Median": {"cost": "absolute"}, "Theil–Sen": {"method": "theil-sen"}}
FOR_EACH_METHOD = {"A trend": 200, "A trend, ρ = 0.6": 200, "A trend, ρ = 0.9, under as much noise": 200}
FOR_EACH_METHOD["A drift of 1% of the variance"] = 20_000


def fits(kind, rows, sets, seed=0, **options):
    """Each set is a group."""
    x, y = map(np.concatenate, zip(*draws(kind, rows, sets, seed), strict=True))
    return fitline.fit(x, y, by=np.arange(len(x)) // rows, **options)


def coverage_and_width(found, truth=1):
    """The width is the median one, over that of the narrowest fixed interval that would cover 95%."""
    low, high = found.slope_ci.T
    narrowest = 2 * np.quantile(abs(found.slope - truth), 0.95)
    return np.mean((low <= truth) & (truth <= high)), np.median(high - low) / narrowest


def cells(results):
    coverages, widths = zip(*map(coverage_and_width, results), strict=True)
    return f"{', '.join(f'{100 * each:.0f}' for each in coverages)} | {', '.join(f'{w:.2f}' for w in widths)}"


def sets_of(rows, sets):
    return sets if rows <= 200 else sets * 3 // 10


def run():
    print("| Data | Rows | Ordinary errors: coverage | Width | Default errors: coverage | Width |")
    print("|---|---|---|---|---|---|")
    for kind in KINDS:
        sizes = SIZES.get(kind, (20, 50, 200))
        both = (
            cells(fits(kind, rows, sets_of(rows, SETS), errors=errors) for rows in sizes)
            for errors in ("classical", "auto")
        )
        print(f"| {kind} | {', '.join(map(str, sizes))} | {' | '.join(both)} |", flush=True)

    print(f"\n| Data | Rows | Coverage of {', '.join(METHODS)} | Width |\n|---|---|---|---|")
    for kind, rows in FOR_EACH_METHOD.items():
        each = cells(fits(kind, rows, sets_of(rows, SETS // 2), **options) for options in METHODS.values())
        print(f"| {kind} | {rows} | {each} |", flush=True)
