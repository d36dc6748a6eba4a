"""Whether groups' slopes differ, and by how much; or if not, the slope that they share."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fitline.api.fit.solve import with_shared_slopes
from fitline.api.keys import plain, plain_interval
from fitline.methods.group_tests import Differences, between_lines, between_pairs
from fitline.methods.line_table import LineTable
from fitline.methods.task import Task
from fitline.moments.exact import defined
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.records import row_of
from fitline.stats.shared_slope import Sharing
from fitline.stats.welch import welch_p
from fitline.text import quoted

MOST_REFITTED_ROWS = 100_000  # a second fit of more would be a cost that nobody asked for


class GroupComparison(NamedTuple):
    """As JSON has it."""

    equal_slopes_p: float | None = None
    shared_slope: dict[str, Any] | None = None
    shared_df: float | None = None  # None if it is infinite
    shared_clusters: bool = False  # whether a cluster has rows in two groups

    def why_untested(self, table: LineTable) -> str | None:
        """Every comparison needs independent lines."""
        if table.variables.y_columns:
            return (
                "Columns share their rows, so whether their slopes differ "
                "is not tested: for two, fit their difference."
            )
        if self.shared_clusters:
            return (
                f"Some values of {quoted(table.variables.cluster)} are in more than one group, so the slopes "
                "are not independent, and whether they differ is not tested."
            )
        return None

    def differences(self, table: LineTable) -> Differences:
        why_not = self.why_untested(table)
        return Differences(note=why_not) if why_not else between_pairs(table)

    def at_level(self, level: float) -> "GroupComparison":
        """For a method that has standard errors."""
        if not self.shared_slope or self.shared_slope["slope_se"] is None:
            return self
        slope, slope_se = self.shared_slope["slope"], self.shared_slope["slope_se"]
        ends = Estimate(df=self.shared_df or math.inf).interval(slope, slope_se, level)
        return self._replace(shared_slope=self.shared_slope | {"slope_ci": plain_interval(ends)})


def comparison_of(table: LineTable, task: Task) -> GroupComparison | Callable[[], GroupComparison]:
    """The comparison; or, where it needs only sums that the fit has kept, what makes it when it is asked for.

    That reads no row, so it is the same whatever has become of the data.
    """
    from_sums = table.method.is_least_squares and not task.clusters and table.rows.sum() > MOST_REFITTED_ROWS
    return partial(_compared, table, task) if from_sums else _compared(table, task)


def _compared(table: LineTable, task: Task) -> GroupComparison:
    """The test needs independent lines, which several columns of y, or groups with one cluster, are not."""
    if table.variables.y_columns or task.links_lines:
        return GroupComparison(shared_clusters=task.links_lines)
    if table.part and table.part.was_narrowed.any():  # the errors are no longer those of the rows alone
        slopes = np.where(
            table.method.comparable(table.estimate, table.spec.level), table.estimate.slope, np.nan
        )
        owners = np.zeros(len(table), np.int64)
        return GroupComparison(
            defined(float(welch_p(slopes, table.slope_doubt, table.estimate.df + owners, owners)[0]))
        )
    p, spec = defined(between_lines(table, task)), table.spec
    if p is None or p < 1 - spec.level or task.sharing or spec.through or "within" not in spec.method.accepts:
        return GroupComparison(p)

    sharing = Sharing(task.best, np.zeros(len(table), np.int64))
    if table.rows.sum() <= MOST_REFITTED_ROWS:
        shared = with_shared_slopes(replace(task, sharing=sharing), spec, None)[0]
        estimate, ends = shared.estimate, shared.slope_ci
    else:
        estimate = _from_the_groups_own(table, sharing)
        ends = estimate.interval(estimate.slope, estimate.slope_se, spec.level)
    figures = {"slope": plain(estimate.slope), "slope_se": plain(estimate.slope_se)}
    return GroupComparison(p, figures | {"slope_ci": plain_interval(ends)}, defined(estimate.df))


@np.errstate(all="ignore")
def _from_the_groups_own(table: LineTable, sharing: Sharing) -> Estimate:
    """The mean of their slopes, weighted as least squares would, with Satterthwaite's degrees of freedom."""
    if table.method.is_least_squares and not np.any(table.estimate.estimators):
        return row_of(least_squares(sharing.lines, known_errors=table.variables.weighting == "sigma"), 0)
    judged = np.isfinite(table.slope_doubt)
    shares = sharing.slope_shares[judged] / sharing.slope_shares[judged].sum()
    variances = (shares * table.slope_doubt[judged]) ** 2
    df = variances.sum() ** 2 / np.sum(variances**2 / table.estimate.df[judged])
    slope = shares @ table.estimate.slope[judged]
    return Estimate(slope=float(slope), slope_se=math.sqrt(variances.sum()), df=float(df))
