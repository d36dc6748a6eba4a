"""What a way to fit a line says of itself, and what it must do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Real
from typing import Any, Protocol

import numpy as np

from fitline.exceptions import DataError, OptionError
from fitline.methods.task import Solution, Task
from fitline.moments.source import Array, Floats
from fitline.stats.estimate import Estimate
from fitline.stats.second_pass import Residuals
from fitline.stats.shared_slope import Sharing
from fitline.stats.variables import Variables
from fitline.text import Audience, quoted


class SolvedLine(Protocol):
    """One line of a LineTable, as far as a method's words need it."""

    @property
    def variables(self) -> Variables: ...
    @property
    def estimate(self) -> Estimate: ...
    @property
    def extras(self) -> Mapping[str, Any]: ...
    @property
    def rows(self) -> Any: ...
    @property
    def parameters(self) -> Any: ...
    @property
    def pinned(self) -> bool: ...


class Method(ABC):
    """Reports, figures, the model file and the command's choices know a method only by what it says here."""

    title: str  # begins a sentence: "<title>, on 50 rows."
    line_name = "fitted line"  # in a figure's key
    height_name = "mean"  # what the line gives of y at each x
    needs_rows = True  # and not only their moments
    by_passes = False  # which it only sums, so that they may stay on a cluster
    # Of "weights", "sigma", "sigma_x", "through", "within", "season" and "cluster". Any other is refused.
    accepts: Collection[str] = ()
    options: Mapping[str, Any] = {}  # the keywords that only it takes, with their defaults
    errors: Collection[str] = ()  # the standard errors that it offers besides "auto" and "classical"
    default_errors = "auto"  # what "auto" stands for
    score_name = "residuals"  # what the estimators of its errors are applied to
    needs: Mapping[str, str] = {}  # options that it cannot do without, and what to say if one is missing
    refusals: Mapping[str, str] = {}  # for an option that it does not accept, why not
    extras: Mapping[str, Any] = {}  # the keys that it may add, with the value of each in any other result
    lists_of_rows: Collection[str] = ()  # those of the extras that list rows, each by its "line"
    scatter_name: str | None = "Residual SD"  # None if it has none, and so no interval for a new point
    is_least_squares = False  # so it has R², Cook's distance, the F tests and a calibration
    errs_in_x = False  # it takes x to have errors too, so leverage and a new point's scatter are unknown
    compares = False  # two ways of measuring one thing, so its line is held against y = x
    has_standard_errors = True  # or else its estimates hold their own intervals and p, at one level
    most_rows = math.inf  # of one line, if it must hold them all in memory
    clip = math.inf  # a residual beyond so many SDs pulls on the line no harder
    resists_outliers = False  # in y, so that the checks need not name them
    resists_leverage = False  # and those far out in x too
    allows_any_spread = False  # even its ordinary errors hold under unequal spread

    def __init__(self, keyword: str, name: str, given: Mapping[str, Any]) -> None:
        """`given` has values for any of its `options`. A subclass refuses those that it cannot have."""
        self.keyword, self.name = keyword, name
        self.values = {option: given.get(option, usual) for option, usual in self.options.items()}
        for option, value in self.values.items():
            if isinstance(self.options[option], float):
                if isinstance(value, bool) or not isinstance(value, Real):
                    raise OptionError(f"{option} must be a number, not {quoted(value)}.")
                self.values[option] = float(value)

    def require_room(self, rows: Array) -> None:
        """Refuse lines of so many rows, before any is gathered."""
        if self.most_rows < math.inf and (most := rows.max(initial=0)) > self.most_rows:
            raise DataError(
                f"{self.title} holds a line's rows in memory, so it takes at most {self.most_rows:,}, but "
                f"there are {most:,}. Fit fewer (--where or --by), or use least squares, which has no limit."
            )

    @abstractmethod
    def solve(self, task: Task) -> Solution:
        """Every line of the table. `task.each_line` serves a method that takes them one by one."""

    def solve_shared(self, strata: Task, sharing: Sharing) -> tuple[Solution, Estimate]:
        """If it accepts "within": each line through its mean, and each stratum's parallel one.

        `strata` is the task of fitting each stratum alone.
        """
        raise NotImplementedError

    def slope_interval(self, estimate: Estimate, level: float) -> Array:
        """If it has standard errors."""
        return estimate.interval(estimate.slope, estimate.slope_se, level)

    def slope_p(self, estimate: Estimate) -> Floats:
        return estimate.slope_p if self.has_standard_errors else estimate.own_p

    def comparable(self, estimate: Estimate, level: float) -> Array:
        """Which of these groups' slopes may be held against the others."""
        return np.asarray(np.isfinite(estimate.slope))

    def to_check(self, task: Task, estimate: Estimate) -> Residuals:
        """What the checks are to judge."""
        return task.adjusted

    def for_a_paper(self) -> str:
        """Its name in a paper's methods, to follow "A straight line was fitted by"."""
        return self.title

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        """A sentence for a paper's methods, on how its ordinary errors are found."""
        return ""

    def selects_errors(self, errors: str, variables: Variables) -> bool:
        """Whether the rule selects the estimator from the residuals."""
        asked = self.default_errors if errors == "auto" else errors
        return bool(self.errors) and asked == "auto" and variables.weighting != "sigma"

    def notes(
        self, line: SolvedLine, place: Callable[[int], str]
    ) -> Sequence[str | Callable[[Audience], str]]:
        """Sentences for the report of one line. `place` says where a row is.

        One that names an option is a function of the audience.
        """
        return []

    def report_columns(self, line: SolvedLine) -> dict[str, str]:
        """More columns for the report of groups, by their headings."""
        return {}

    def row_weights(self, sizes: Array, sd: Floats) -> Array:
        """The share of its weight that a row keeps, where √w·|residual| is of this size."""
        if self.clip == math.inf:
            return np.ones_like(sizes)
        limit = self.clip * sd
        return np.asarray(np.divide(limit, sizes, out=np.ones_like(sizes), where=sizes > limit))
