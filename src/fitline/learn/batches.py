"""What "batch" is not: a step that looks at only a few of the examples.

With one example a step, it is stochastic descent; with several, mini-batch. Their gradient is right on
average, but it is not 0 at the best line, so the run hovers about that line and never settles on it.
"""

from collections.abc import Iterator

import numpy as np

from fitline.moments.source import Array


def batches(m: int, size: int, seed: int) -> Iterator[Array]:
    """Which of the m examples each step uses: deal them like cards, and shuffle when they run out."""
    generator, deck = np.random.default_rng(seed), np.empty(0, int)
    while True:
        if len(deck) < size:
            deck = np.append(deck, generator.permutation(m))
        yield deck[:size]
        deck = deck[size:]


def safe_rate(x: Array, size: int, *, pinned: bool) -> float:
    """A learning rate that suits even the batch of the largest x, which is the steepest."""
    return 1 / ((not pinned) + float(np.sort(x * x)[-size:].mean()))
