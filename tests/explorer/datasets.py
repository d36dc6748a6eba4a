"""Data to explore: ordinary, and every awkward kind."""

from functools import cache

import numpy as np

from fitline.data.arrays import ArraySource
from fitline.data.summary import summarise
from fitline.stats.variables import Variables

_random = np.random.default_rng(4)
_x = _random.uniform(1, 9, 40)
_y = 2 + 1.5 * _x + _random.normal(0, 1, 40)
_count = np.arange(40)

DATASETS = {
    "plain": (_x, _y),
    "houses": (500 + 400 * _x, 40 * _y),
    "houses with a base price": (400 * _x, 100 + 60 * _x + 31 * (_y - 2 - 1.5 * _x)),
    "negative": (-_x, _y),
    "dates": (np.datetime64("2019-03-01") + np.timedelta64(40, "D") * _count, 400 + _count / 4 + _y / 9),
    "hours": (np.datetime64("2024-03-01T08:00") + np.timedelta64(15, "m") * _count, _y),
    "ten minutes": (np.datetime64("2024-03-01T14:20") + np.timedelta64(15, "s") * _count, 20 + 3.0 * _count),
    "years": (1985 + _count, 340 + 2 * _count + _y / 9),
    "proportional": (np.array([1.0, 2, 4, 7, 9]), 3 * np.array([1.0, 2, 4, 7, 9])),
    "one wild row": (np.arange(50_000.0), np.where(np.arange(50_000) == 31_337, 900, np.arange(50_000) % 7)),
    "timestamps": (1.7e9 + 60 * _count, _count + _y),
    "nanoseconds": (1_700_000_000_000_000_000 + _count, _count + _y),
    "flat": (_x, np.full(40, 5.0)),
    "zero": (_x, np.zeros(40)),
    "two rows": ([1.0, 2.0], [3.0, 7.0]),
    "far y": (_x, 1e15 + _y),
    "huge": (1e200 * _x, 1e250 * _y),
    "tiny": (1e-120 * _x, -1e-200 * _y),
    "many": (np.arange(20_000.0), _random.normal(0, 1, 20_000)),
}


@cache
def summary_of(dataset):
    return summarise(ArraySource(*DATASETS[dataset]), Variables())


def centred(dataset):
    return summary_of(dataset).moments.exactly().centred()
