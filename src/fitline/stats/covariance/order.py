"""The order in which a line's rows may follow one another."""

from typing import NamedTuple

from fitline.moments.source import Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.evidence import share_an_error
from fitline.stats.covariance.replicates import replicates
from fitline.stats.records import either
from fitline.stats.residuals import ResidualSums
from fitline.stats.second_pass import Residuals

# Newest-first rows are turned round, so that their runs end at the same rows; in more, that cannot be seen.
_MOST_TURNED = 1 << 20


class Order(NamedTuple):
    """For each line: its rows in their order, or else their means at each x in order of x."""

    sums: ResidualSums
    is_series: Floats
    exists: Floats  # rows that are sorted by y, or by an x that repeats, have none
    independent: Covariance  # the errors, if these rows or means do not follow one another
    replicates_share: Floats = False  # whether the rows at one x share an error

    @classmethod
    def of(cls, residuals: Residuals, *, gather_ties: bool = False) -> "Order":
        """Each line's order. With `gather_ties`, rows at one x are averaged even where no design shows."""
        s, is_time = residuals.sums, residuals.is_time
        is_sorted = s.x_rises * s.x_falls == 0
        ties = s.rows - 1 - s.x_rises - s.x_falls
        is_series = is_sorted & (is_time | (ties <= thresholds.MOST_TIES * s.rows))
        exists = is_series | ~(is_sorted | residuals.is_sorted_by_y)
        as_given = cls(s, is_series, exists, Covariance(residuals.df))

        in_time_order = is_sorted & (ties == 0) & ((s.x_falls == 0) | (s.rows > _MOST_TURNED))
        gathered = (is_time & ~in_time_order) | (gather_ties & ~is_series)
        chosen = residuals.has_residuals & (gathered | _may_be_designed(s, is_sorted, ties))
        if not chosen.any():
            return as_given
        if not residuals.can_be_read:  # sorted replicates that share an error still follow one another
            return as_given._replace(is_series=is_sorted, exists=exists | is_sorted)

        means = residuals.means_at_each_x(chosen)
        parameters = residuals.best.parameters
        fewest, most = thresholds.REPLICATES
        is_even = means.most_rows <= thresholds.MOST_UNEVEN * means.median_rows
        is_designed = is_even & (fewest <= means.median_rows) & (means.median_rows <= most)
        share = (is_designed | is_time) & (means.sums.rows >= thresholds.FEWEST_LEVELS)
        share &= share_an_error(s, means.sums, residuals.df, parameters)
        used = chosen & (gathered | share)
        of_means = replicates(s, means.sums, residuals.df, parameters)
        of_means = of_means._replace(shared=of_means.shared * share)
        return cls(
            either(used, means.sums, s),
            used | is_series,
            used | exists,
            either(used, of_means, as_given.independent),
            share,
        )


def _may_be_designed(s: ResidualSums, is_sorted: Floats, ties: Floats) -> Floats:
    """Whether the rows may be a designed experiment, going by their sums, so that no others are searched."""
    enough_rows = s.rows > thresholds.REPLICATES[0] * thresholds.FEWEST_LEVELS * 3 / 4
    return enough_rows & may_be_replicates(s, many_ties=is_sorted & (ties > thresholds.MOST_TIES * s.rows))


def may_be_replicates(s: ResidualSums, many_ties: Floats = False) -> Floats:
    """Whether x is known to repeat, yet has no more rows at its two ends than replicates would give it."""
    few_enough = s.at_ends <= 2 * thresholds.REPLICATES[1] * thresholds.MOST_UNEVEN
    return ((s.at_ends > 2) | many_ties) & few_enough
