"""Dates as milliseconds since 1970, as pandas and JavaScript write them in JSON."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_SECOND, _DAY = 1000, 86_400_000
_YEAR = 365 * _DAY
_FARTHEST = 300 * _YEAR
_RECENT = 10 * _YEAR  # above stamps of digits such as 202001311000, and most counters
_ROUND_AMOUNT = 1_000_000
_TIME_NAME = re.compile(r"(?i)(?:date|datum|time|stamp|day|month|period|_at)$|^(?:date|t$|ts$|index$)")


@dataclass
class WholeNumbers:
    """What the integers of a column have in common."""

    divisor: int = 0  # the greatest
    least: float = math.inf
    farthest: int = 0  # from 0

    def add(self, values: Sequence[int]) -> None:
        self.divisor = math.gcd(self.divisor, *values)
        self.least = min(self.least, min(values))
        self.farthest = max(self.farthest, max(map(abs, values)))

    def meaning(self, name: str) -> Literal["dates", "numbers", "unclear"]:
        if not _DAY <= self.farthest < _FARTHEST:
            return "numbers"
        if self.divisor % _DAY == 0:
            return "dates" if self.farthest > _YEAR else "unclear"  # durations are written the same way
        whole_seconds = self.divisor % _SECOND == 0
        if _TIME_NAME.search(name) and self.least > _RECENT:
            return "dates" if whole_seconds else "unclear"
        is_round = self.divisor % _ROUND_AMOUNT == 0
        return "unclear" if whole_seconds and not is_round and self.farthest > _YEAR else "numbers"
