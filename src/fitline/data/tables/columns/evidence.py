"""What the cells of a column show about how it is written, and the style in which it is then read.

Evidence adds, as moments do, so that blocks, files and partitions all have their say in one decision.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fitline.data.tables.columns.cycles import Steps
from fitline.data.tables.columns.days import DAY_FIRST, LAST_YEAR
from fitline.text import quoted

Kind = Literal["numbers", "dates", "durations"]
Unit = Literal["us", "ns"]
Fact = str | tuple[Any, ...]  # a tuple starts with its topic


class Cell(NamedTuple):
    place: str  # empty for a text that was typed
    column: str
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {quoted(self.text)} in {self.column}" if self.place else quoted(self.text)


@dataclass
class Evidence:
    column: str = ""  # as a message mentions it
    counts: Counter[Fact] = field(default_factory=Counter)
    firsts: dict[Fact, Cell] = field(default_factory=dict)  # the first cell to show each fact
    ranges: dict[Fact, tuple[Any, Any]] = field(default_factory=dict)
    steps: Steps = field(default_factory=Steps)

    @classmethod
    def of(cls, parts: Iterable["Evidence"]) -> "Evidence":
        total = cls()
        for part in parts:
            total.column = total.column or part.column
            total.counts.update(part.counts)
            for fact, cell in part.firsts.items():
                total.firsts.setdefault(fact, cell)
            for fact, ends in part.ranges.items():
                total.widen(fact, *ends)
            total.steps = total.steps.then(part.steps)
        return total

    def __contains__(self, fact: Fact) -> bool:
        return fact in self.counts

    def note(self, fact: Fact, cell: Cell | None = None, count: int = 1) -> None:
        self.counts[fact] += count
        if cell:
            self.firsts.setdefault(fact, cell)

    def widen(self, fact: Fact, low: Any, high: Any) -> None:
        known = self.ranges.get(fact, (low, high))
        self.ranges[fact] = min(known[0], low), max(known[1], high)

    def about(self, topic: str) -> dict[Any, int]:
        """How often each thing was noted under this topic, in order of appearance."""
        return {f[1]: count for f, count in self.counts.items() if isinstance(f, tuple) and f[0] == topic}


class Style(NamedTuple):
    """All that is decided about a column. In a given style, a cell has one reading."""

    kind: Kind = "numbers"
    mark: str = "."
    order: str = DAY_FIRST
    last_year: int = LAST_YEAR  # the latest that two digits can mean
    unit: Unit = "us"
    steps_before: Steps | None = None  # in earlier parts, if the times run on past midnight
    adds_times: bool = False  # to dates, from the column beside them
    months: tuple[tuple[str, int], ...] = ()  # names whose meaning the column's language settles
    short_is_minutes: bool = False  # whether 10:30 is a duration in minutes and seconds
    has_unit: bool = False  # after every number
    na_is_missing: bool = False  # among labels
