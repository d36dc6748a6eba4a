"""The estimators of the errors, in words."""

import math

from fitline.stats.covariance.names import AR1, BLOCKS, HC3, LOCAL, REPLICATES
from fitline.text import listed


def allowed_for(flags: int, rho: float = math.nan) -> str:
    """To follow "The errors allow for"."""
    how_much = "" if math.isnan(rho) else f" (correlation {rho:.2f})"
    phrases = {
        LOCAL: "how many rows lie close to the line",
        HC3: "unequal spread",
        REPLICATES: "rows at one x that share an error",
        AR1 | BLOCKS: f"rows that follow one another{how_much}",
    }
    return listed(phrase for flag, phrase in phrases.items() if flags & flag)
