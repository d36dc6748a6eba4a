"""Timing rivals in turn, and printing how they compare."""

import math
import statistics
import time

HEADING = "| Work | fitline | Beside | Ratio | Target |\n|---|---|---|---|---|"


def race(rivals, rounds=5, calls=1):
    """Each rival's median seconds for one call. They take turns, so that all meet the same machine."""
    times = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, work in rivals.items():
            time.sleep(0.2)  # the last rival's threads may still be spinning
            start = time.perf_counter()
            for _ in range(calls):
                work()
            times[name].append((time.perf_counter() - start) / calls)
    return {name: statistics.median(each) for name, each in times.items()}


def agree(slopes, tolerance=1e-6):
    """A race means nothing unless all find the same line."""
    first = next(iter(slopes.values()))
    if not all(math.isclose(slope, first, rel_tol=tolerance) for slope in slopes.values()):
        raise SystemExit(f"The slopes differ: {slopes}")


def duration(seconds):
    value, unit = (
        (seconds, "s")
        if seconds >= 1
        else (seconds * 1e3, "ms")
        if seconds >= 1e-3
        else (seconds * 1e6, "µs")
    )
    return f"{value:.3g} {unit}"


def row(work, ours, peer, theirs, *, at_most=None, faster=None):
    """`at_most` limits our time as a multiple of theirs; `faster` is the least speed-up."""
    ratio = ours / theirs
    shown = (
        f"{ratio:.2f}× its time" if at_most or ratio > 1 else f"{1 / ratio:,.{int(ratio > 0.01)}f}× as fast"
    )
    target = ""
    if at_most or faster:
        met = ratio <= (at_most or 1 / faster)
        target = f"{f'≤ {at_most}' if at_most else f'≥ {faster:,}'}: {'met' if met else '**missed**'}"
    print(f"| {work} | {duration(ours)} | {peer}, {duration(theirs)} | {shown} | {target} |", flush=True)
