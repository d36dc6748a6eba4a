"""Making a method's errors allow for what its residuals show, and saying so."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fitline.methods.method import Task
from fitline.stats.distributions import f_test_p
from fitline.stats.estimate import Estimate
from fitline.stats.evidence import unequal_spread
from fitline.stats.records import either, rows_of
from fitline.stats.second_pass import Residuals
from fitline.stats.shared_slope import InCells, Sharing
from fitline.stats.spread import with_spread
from fitline.stats.standard_errors import NEAR, ORDER, SHARED, SPREAD, allowance
from fitline.text import listed

_NAMES = {NEAR: "local", SPREAD: "hc3", SHARED: "replicates", ORDER: "ar1"}


def with_allowances(
    estimate: Estimate, residuals: Residuals, errors: str, *, only_sampled: bool = False
) -> Estimate:
    """`estimate` has the ordinary errors."""
    if errors == "classical" or (errors == "auto" and not only_sampled and residuals.settled):
        return estimate
    population = None
    if only_sampled and len((sample := residuals.rows.sample()).x) < residuals.count[0]:
        if len(sample.x) < 10 or not residuals.telling[0]:
            return estimate
        residuals, population = residuals.of_sample(sample), residuals.count
    if (found := allowance(residuals, errors, population)) is None:
        return estimate
    estimate = found.applied_to(estimate)
    if not residuals.predicts:
        return estimate
    with np.errstate(all="ignore"):
        unequal = (
            (found.allows & SPREAD > 0) & residuals.telling & unequal_spread(residuals.sums, residuals.count)
        )
    return with_spread(estimate, residuals, unequal) if unequal.any() else estimate


def shared_allowances(
    lines: Estimate, parts: Estimate, cells: Task, sharing: Sharing
) -> tuple[Estimate, Estimate, Estimate]:
    """For shared slopes and their cells. Rows may follow one another within a cell, or across the cells.

    What crosses the cells moves them alike, so the third estimate, for comparing them, does not allow for it.
    """
    errors, adjusted = cells.settings.errors, cells.adjusted
    in_cells = InCells(sharing, replace(cells, best=sharing.cells).residuals, adjusted)
    in_rows = Residuals(adjusted.rows, adjusted.best, adjusted.gauge, dated=adjusted.dated)
    in_rows.parameters = in_cells.parameters
    own = {name: getattr(in_cells.sums, name) for name in ("u2", "u2_z", "u2_z2", "cook2", "lag_t")}
    in_rows.sums = adjusted.sums._replace(**own)
    inside = allowance(in_cells, errors)
    across = inside if errors == "hc3" else allowance(in_rows, errors)
    assert inside is not None and across is not None  # only a single line's rule ends early
    found = either(
        (across.allows > 0) & ((inside.allows == 0) | (across.reach() > inside.reach())), across, inside
    )
    widened = found.applied_to(lines), rows_of(found, sharing.owners).applied_to(parts)
    return *_with_shared_spread(*widened, sharing, in_cells, in_rows), inside.applied_to(lines)


def _with_shared_spread(
    lines: Estimate, parts: Estimate, sharing: Sharing, in_cells: InCells, in_rows: Residuals
) -> tuple[Estimate, Estimate]:
    """A cell's new points follow its own scatter where the cells' differ, and x where the scatter does."""
    owners, rows, sums = sharing.owners, sharing.own.rows, in_cells.sums
    variance = in_cells.of_cells.e2 / (rows - 1)
    kurtosis = (sums.e4 * sharing.rows / sums.e2**2)[owners]
    chi_squared = sharing.total(np.where(rows > 1, (rows - 1) * (variance - 1) ** 2 / (kurtosis - 1), 0))
    differ = f_test_p(chi_squared / (sharing.count - 1), sharing.count - 1, math.inf) < 0.015
    times = np.where(differ[owners] & (rows > 9), np.sqrt(variance), math.nan)
    own_sd = times * parts.residual_sd
    centre_se = parts.centre_se * np.nan_to_num(times, nan=1)
    parts = parts._replace(
        centre_se=centre_se, spread=own_sd, spread_floor=own_sd, spread_slope=0.0, spread_bend=0.0
    )

    with_x = np.where(differ, unequal_spread(sums, sharing.rows), unequal_spread(in_rows.sums, sharing.rows))
    if (with_x := with_x & (np.asarray(lines.allows, int) & SPREAD > 0) & in_rows.telling).any():
        lines = with_spread(lines, in_rows, with_x)
        names = "spread", "spread_slope", "spread_bend", "spread_floor"
        shape = {name: getattr(lines, name)[owners] for name in names}
        parts = either(with_x[owners], parts._replace(**shape, spread_centre=-sharing.across), parts)
    return lines, parts


def errors_named(allows: Any) -> Any:
    """What the errors of one line, or of each, are called: "classical", or names joined by a plus."""
    names = [
        "+".join(name for flag, name in _NAMES.items() if flags & flag) or "classical"
        for flags in range(2 ** len(_NAMES))
    ]
    return np.array(names, object)[allows.astype(int)] if np.ndim(allows) else names[int(allows)]


def allows_of(name: str) -> int:
    return sum(flag for flag, own in _NAMES.items() if own in name.split("+"))


def allowed_for(allows: int, rho: float = math.nan) -> str:
    """To follow "The errors allow for"."""
    how_much = "" if math.isnan(rho) else f" (correlation {rho:.2f})"
    phrases = {
        NEAR: "how many rows lie close to the line",
        SPREAD: "unequal spread",
        SHARED: "rows at one x that share an error",
        ORDER: f"rows that follow one another{how_much}",
    }
    return listed(phrase for flag, phrase in phrases.items() if allows & flag)
