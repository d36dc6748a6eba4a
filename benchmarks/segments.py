"""A line that bends, with its test and intervals, beside pwlf's line alone."""

import numpy as np
import pwlf

import fitline
from benchmarks.timing import HEADING, agree, race, row


def run():
    print(HEADING)
    random = np.random.default_rng(0)
    x = np.sort(random.uniform(0, 10, 10_000))
    y = x + 2 * np.maximum(x - 6, 0) + random.normal(size=len(x))
    rivals = {
        "ours": lambda: fitline.segments(x, y, breaks=1).breaks[0]["x"],
        "auto": lambda: fitline.segments(x, y).breaks[0]["x"],
        "pwlf": lambda: pwlf.PiecewiseLinFit(x, y, seed=0).fit(2)[1],
    }
    agree({name: work() for name, work in rivals.items()}, 1e-3)
    times = race(rivals)
    row("One break, 10,000 rows", times["ours"], "pwlf", times["pwlf"], faster=20)
    row("The same, choosing among 0 to 3 breaks", times["auto"], "pwlf, told of one", times["pwlf"])
