"""Theil–Sen with its interval and test, beside SciPy."""

import numpy as np
from scipy import stats

import fitline
from benchmarks.timing import HEADING, agree, race, row


def sen(x, y, **options):
    found = fitline.fit(x, y, method="theil-sen", **options)
    return found.slope, found.slope_ci, found.slope_p


def run():
    print(HEADING)
    x, noise = np.random.default_rng(0).normal(size=(2, 1_000_000))
    y = x + noise
    few = x[:10_000], y[:10_000]
    agree({"ours": sen(*few)[0], "scipy": stats.theilslopes(*few[::-1]).slope}, 1e-14)
    times = race({"ours": lambda: sen(*few), "scipy": lambda: stats.theilslopes(*few[::-1])}, rounds=3)
    row("Theil–Sen, 10,000 rows", times["ours"], "theilslopes", times["scipy"], faster=50)

    times = race({"ours": lambda: sen(x, y), "scipy": lambda: stats.kendalltau(x, y)}, rounds=3)
    row("A million rows", times["ours"], "kendalltau", times["scipy"], at_most=10)

    months, grid = np.arange(480.0), noise[: 480 * 2000].reshape(480, -1)
    rivals = {
        "ours": lambda: sen(months, grid, axis=0),
        "scipy": lambda: stats.theilslopes(grid, months[:, None], axis=0),
    }
    np.testing.assert_allclose(rivals["ours"]()[0], rivals["scipy"]().slope, rtol=1e-12)
    times = race(rivals, rounds=3)
    row("2,000 series of 480 rows", times["ours"], "theilslopes along an axis", times["scipy"], faster=10)
