"""The errors of a line of ranks. A row's score is the rank of its residual, and its x counts by rank too."""

import math
from dataclasses import replace

import numpy as np

from fitline.moments.source import Array
from fitline.moments.twin import two_sum
from fitline.stats.covariance.cluster import Pieces, cr2
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.parallel import select_shared
from fitline.stats.covariance.selector import named, select
from fitline.stats.pairs import Pairs
from fitline.stats.records import either, rows_of
from fitline.stats.rows import Held, Origin, Used
from fitline.stats.second_pass import Residuals, moments_of_rows
from fitline.stats.shared_slope import ParallelResiduals, Sharing
from fitline.stats.slices import Slices


def rank_covariance(
    pairs: Pairs, residuals: Array, rounding: Array, errors: str, *, is_time: Array, season: bool
) -> Covariance:
    """How much wider each line's interval must be. Residuals that differ by less than `rounding` tie."""
    ordinary = Covariance(np.full(len(is_time), math.inf), estimators=np.zeros(len(is_time), int))
    if errors == "classical":
        return ordinary
    strata, count = pairs.strata, len(pairs.strata.sizes)
    rows = _scored(pairs, residuals, rounding)
    held = Held(rows_of(rows, pairs.lines.order(pairs.line_numbers)), count)
    by_y = _is_sorted(strata, pairs.y[strata.order(pairs.line_numbers)])

    found: Covariance | None
    if count > len(is_time):
        table = moments_of_rows(held, count)
        sharing = Sharing(table.solve(), pairs.owners.each(np.arange(len(is_time))))
        parallel = ParallelResiduals(held, Origin(), sharing, table.x_range, is_time, by_y)
        found = select_shared(parallel, errors, season=season).lines
    else:
        own = replace(Residuals.of(held, count, None, is_time), sorted_by_y=by_y)
        found = select(own).covariance if errors == "auto" else named(errors, own)
    return ordinary if found is None else either(found.estimators > 0, found, ordinary)


def clustered_ranks(pairs: Pairs, residuals: Array, rounding: Array, clusters: Array) -> Covariance:
    """How much wider each line's interval must be by CR2. `clusters` has the cluster of each row."""
    rows, span = _scored(pairs, residuals, rounding), clusters.max() + 1
    keys, piece_of = np.unique(rows.lines * span + clusters, return_inverse=True)
    strata, pieces = (
        moments_of_rows(Held(rows._replace(lines=codes), count), count).solve()
        for codes, count in ((rows.lines, len(pairs.strata.sizes)), (piece_of, len(keys)))
    )
    sharing = Sharing(strata, pairs.owners.each(np.arange(len(pairs.lines.sizes))))
    return cr2(Pieces(pieces, *np.divmod(keys, span)), sharing).lines


def _scored(pairs: Pairs, residuals: Array, rounding: Array) -> Used:
    """Rows that hold the ranks of x and of the residuals, with each stratum as a line."""
    strata = pairs.strata.each(np.arange(len(pairs.strata.sizes)))
    scores = _ranks(pairs.strata, residuals, rounding)
    return Used(_ranks_of_x(pairs), scores, np.ones(len(scores)), pairs.line_numbers, strata)


def _ranks(slices: Slices, values: Array, rounding: Array) -> Array:
    """Centred ranks in each slice. Values within `rounding` tie, as the median pair's residuals must."""
    order = slices.order(values)
    begins = np.diff(values[order], prepend=-math.inf) > rounding
    begins[slices.starts] = True
    ranks = np.empty(len(values))
    ranks[order] = slices.centred_ranks(Slices(np.append(np.flatnonzero(begins), len(values))))
    return ranks


def _ranks_of_x(pairs: Pairs) -> Array:
    """The centred ranks of x within each line, whose strata may each have an origin of their own."""
    lines = pairs.lines
    if len(lines.sizes) == len(pairs.strata.sizes):
        return lines.centred_ranks(pairs.x_ties)
    high, low = two_sum(pairs.x, pairs.strata.each(pairs.origin.x))
    x = high + 1j * low  # which sorts by the one, and then by the other
    order, ranks = lines.order(x), np.empty(len(x))
    ranks[order] = lines.centred_ranks(lines.ties(x[order]))
    return ranks


def _is_sorted(slices: Slices, values: Array) -> Array:
    steps = np.diff(values, prepend=0)
    steps[slices.starts] = 0
    return np.asarray(slices.total(steps > 0) * slices.total(steps < 0) == 0)
