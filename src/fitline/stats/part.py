"""What is known of the part of its rows that a line was fitted to, and what choosing it costs the errors."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.straight_part import WIDENING


class ChosenPart(NamedTuple):
    """Of one line, or of each. x is in the data's own units, with dates in days."""

    start: Floats = math.nan  # the first x that was fitted
    end: Floats = math.nan
    among: Floats = 0  # the usable rows that it was chosen from
    straight: Floats = math.nan  # 1 or 0; NaN if it was given, and not found
    doubt: Floats = math.nan  # what choosing adds to the slope's half-width; NaN if nothing was left out so

    @property
    def was_narrowed(self) -> Floats:
        """Whether the rule left rows out."""
        return ~np.isnan(self.doubt)


@np.errstate(all="ignore")
def allowing_for_the_choice(estimate: Estimate, part: ChosenPart) -> Estimate:
    """Rows that were chosen for being straight scatter too little, and may still hold some of the bend."""
    times, doubt = np.where(part.was_narrowed, WIDENING, 1.0), np.nan_to_num(part.doubt)
    slope, intercept = estimate.slope, estimate.intercept
    reach = doubt * abs(estimate.anchor_x + estimate.centre)  # of that doubt, at x = 0
    return estimate._replace(
        slope_se=times * estimate.slope_se + doubt / critical_value(0.95, estimate.df),
        centre_se=times * estimate.centre_se,
        slope_from=slope + times * (estimate.slope_from - slope) - doubt,
        slope_to=slope + times * (estimate.slope_to - slope) + doubt,
        intercept_from=intercept + times * (estimate.intercept_from - intercept) - reach,
        intercept_to=intercept + times * (estimate.intercept_to - intercept) + reach,
    )
