"""What the cells of a column show about how it is written, and the style in which it is then read.

Evidence adds, as moments do, so that blocks, files and partitions all have their say in one decision.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fitline.data.tables.columns.cycles import Steps
from fitline.data.tables.columns.days import DAY_FIRST, LAST_YEAR
from fitline.text import quoted

Kind = Literal["numbers", "dates", "durations"]
Unit = Literal["us", "ns"]


class Cell(NamedTuple):
    place: str  # empty for a text that was typed
    column: str
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {quoted(self.text)} in {self.column}" if self.place else quoted(self.text)


@dataclass
class Range:
    """The least and the greatest value seen."""

    ends: tuple[Any, ...] = ()  # empty until there is one

    def widen(self, *values: Any) -> None:
        if seen := (*self.ends, *values):
            self.ends = min(seen), max(seen)


@dataclass
class Evidence:
    """A field of type Cell holds the first cell to show that thing."""

    column: str = ""  # as a message mentions it
    kinds: Counter[str] = field(default_factory=Counter)  # each part has a vote, by its first cells
    heeds_decimal: bool = False  # whether that option can apply
    heeds_date_format: bool = False

    # The decimal mark
    proofs: dict[str, Cell] = field(default_factory=dict)  # for each mark, a cell that only it can read
    doubts: dict[str, Cell] = field(default_factory=dict)  # a cell such as 1.250, which both can
    doubt_ends_in_zero: bool = False
    has_tens: bool = False  # whole numbers below 100
    has_hundreds: bool = False
    table_marks: set[str] = field(default_factory=set)  # those that any column proves
    separators: set[str] = field(default_factory=set)

    # What is written around numbers
    with_unit: int = 0
    without_unit: int = 0
    units: set[str] = field(default_factory=set)
    signs: set[str] = field(default_factory=set)  # of currencies, and %
    footnotes: Counter[str] = field(default_factory=Counter)

    # Codes for a missing value, such as -9999
    codes: dict[str, Cell] = field(default_factory=dict)
    code_counts: Counter[str] = field(default_factory=Counter)
    other_values: Range = field(default_factory=Range)

    # Numbers that may be dates, such as 20200131
    first_number: Cell | None = None
    has_dated_name: bool = False
    fitting_formats: set[str] = field(default_factory=set)
    failed_formats: set[str] = field(default_factory=set)
    date_fields: dict[tuple[str, str], Range] = field(default_factory=lambda: defaultdict(Range))

    # Dates
    orders: Counter[str] = field(default_factory=Counter)  # how many cells each order of d, m and y reads
    days: dict[str, Range] = field(default_factory=lambda: defaultdict(Range))  # in each order
    disagreements: dict[tuple[str, str], Cell] = field(default_factory=dict)  # between two orders
    first_short_year: Cell | None = None
    short_years: set[tuple[str, int]] = field(default_factory=set)  # an order, and the two digits in it
    full_years: Range = field(default_factory=Range)
    near: float | None = None  # the day, since 1970, to which years of two digits lie nearest
    month_names: dict[str, Cell] = field(default_factory=dict)
    months_with_number: dict[tuple[int, int], Cell] = field(default_factory=dict)  # such as Jan 15
    year_pairs: dict[str, Cell] = field(default_factory=dict)  # such as 2010-11
    has_plain_day: bool = False  # which is neither of those two
    has_nanoseconds: bool = False
    holds_months: bool = False  # and nothing else of a date

    # Times of day in the column beside the dates
    time_columns: dict[str, bool] = field(default_factory=dict)  # whether each has a clock's name
    rows_by_day: Counter[int] = field(default_factory=Counter)
    has_own_times: bool = False
    first_bad_time: Cell | None = None

    # Clock times and durations
    first_time: Cell | None = None
    steps: Steps = field(default_factory=Steps)
    cycles: set[int] = field(default_factory=set)  # in seconds
    first_short_time: Cell | None = None  # such as 10:30
    short_times: int = 0
    short_minutes: Range = field(default_factory=Range)  # their first field
    long_seconds: Range = field(default_factory=Range)  # the lengths of times that have hours

    # Labels of groups
    missing_marks: Counter[str] = field(default_factory=Counter)  # such as NA
    has_plain_label: bool = False  # unlike a code such as EU

    @classmethod
    def of(cls, parts: Iterable["Evidence"]) -> "Evidence":
        """The sum of the evidence of consecutive parts."""
        total = cls()
        for part in parts:
            for name, later in vars(part).items():
                setattr(total, name, _added(getattr(total, name), later))
        return total


def _added(total: Any, later: Any) -> Any:
    """A field's type says how it adds. `total` may be changed in place."""
    if total is None or total == "":
        return later
    if not later:
        return total
    if isinstance(total, Counter | set):
        total.update(later)
    elif isinstance(total, Range):
        total.widen(*later.ends)
    elif isinstance(total, defaultdict):
        for key, each in later.items():
            total[key].widen(*each.ends)
    elif isinstance(total, dict):
        for key, cell in later.items():
            total.setdefault(key, cell)
    elif isinstance(total, Steps):
        return total.then(later)
    elif isinstance(total, bool):
        return True
    elif isinstance(total, int):
        return total + later
    return total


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
