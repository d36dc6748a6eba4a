"""`cluster`: the sandwich estimator CR2, with Bell and McCaffrey's (2002) degrees of freedom.

Multiply each row by √w, and let Q be the design with columns of length 1: one for each intercept, and one for
x less its stratum's mean. A cluster's rows have the leverage B = Q'Q and the score Q'e, which moments give.
CR2 is the sum of the squares of (I − B)^−½·Q'e, so no matrix has a row for each row of the data.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitline.exceptions import DataError
from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.names import CLUSTER
from fitline.stats.records import rows_of
from fitline.stats.shared_slope import Sharing

MOST_CROSSED = 1000  # strata that one cluster shares with others, since its work grows as their cube
_ALONE = 1e-10  # a leverage so near 1 is 1: the cluster alone sets that coefficient
_BATCH = 1 << 20  # entries of the matrices that are solved at once


class Pieces(NamedTuple):
    """A piece is the rows of one cluster in one stratum. Without `within`, each line is one stratum."""

    best: BestLines  # of each piece alone
    strata: Array
    clusters: Array  # numbered from 0


class Clustered(NamedTuple):
    lines: Covariance
    strata: Covariance  # of the parallel lines


class _Terms(NamedTuple):
    """Each piece's part in its cluster's leverage and score. Scores are in residual SDs."""

    stratum_leverage: Array
    cross_leverage: Array
    slope_leverage: Array
    stratum_score: Array
    slope_score: Array
    centre: Array  # how much its stratum's coefficient counts in the mean line's height


class _Adjusted(NamedTuple):
    """What CR2 makes of one coefficient in one cluster."""

    score: Array
    unseen: Array  # the share of the coefficient's ordinary variance that the cluster's residuals hide
    overlap: Array  # its entry in B·(I − B)^−½·(the slope), for the degrees of freedom


@np.errstate(all="ignore")
def cr2(pieces: Pieces, fitted: BestLines | Sharing) -> Clustered:
    """The clustered errors; undefined where one cluster alone sets the slope. `fitted` has the lines."""
    if isinstance(fitted, Sharing):
        lines, strata, owners = fitted.lines, fitted.own, fitted.owners
    else:
        lines, strata, owners = fitted, fitted, np.arange(len(fitted.rows))
    line_of, count = owners[pieces.strata], len(lines.rows)
    terms = _terms(pieces.best, rows_of(strata, pieces.strata), rows_of(lines, line_of))

    # A cluster that has rows in several lines counts in each on its own.
    span = pieces.clusters.max() + 1
    keys, cluster_of = np.unique(line_of * span + pieces.clusters, return_inverse=True)
    # A stratum that lies in one cluster takes that cluster's shared error into its intercept, and drops out.
    is_split = np.bincount(pieces.strata, minlength=len(owners)) > 1
    split = np.flatnonzero(is_split[pieces.strata] & (not lines.pinned))
    split = split[np.argsort(cluster_of[split], kind="stable")]
    slope, centre, own = _adjusted(terms, cluster_of, split)

    def per_line(values: Array) -> Array:
        return np.bincount(keys // span, values, count)

    def per_stratum(values: Array) -> Array:
        return np.bincount(pieces.strata[split], values, len(owners))

    # Where clusters cannot show the error of an intercept, it keeps the ordinary one.
    whole = np.bincount(line_of, terms.centre**2 * ~is_split[pieces.strata], count)
    slope_se = np.sqrt(per_line(slope.score**2))
    centre_se = np.sqrt(per_line(centre.score**2 + centre.unseen) + whole)
    stratum_se = np.sqrt(per_stratum(own.score**2 + own.unseen) + ~is_split)

    # Satterthwaite's tr(P)²/tr(P²), where P has `seen` on its diagonal, and −overlap·overlap off it.
    seen = np.bincount(cluster_of, terms.slope_leverage) - slope.unseen
    lengths = slope.overlap**2 + np.bincount(cluster_of[split], own.overlap**2, len(keys))
    products = per_line(slope.overlap**2) ** 2
    products += 2 * np.bincount(owners, per_stratum(own.overlap * slope.overlap[cluster_of[split]]) ** 2)
    products += _squared_products(own.overlap, cluster_of[split], pieces.strata[split], line_of[split], count)
    df = 1 / (per_line(seen**2) + np.maximum(products - per_line(lengths**2), 0))

    defined = np.where(abs(per_line(seen) - 1) < math.sqrt(_ALONE), 1, math.nan)
    found = Covariance(
        df=df * defined,
        slope=slope_se * defined,
        centre=centre_se * defined,
        correlation=_correlation(per_line(centre.score * slope.score), centre_se, slope_se),
        estimators=CLUSTER,
        shared=_shared(pieces.best, lines, line_of),
        cluster_count=np.bincount(keys // span, minlength=count),
    )
    with_slope = per_stratum(own.score * slope.score[cluster_of[split]])
    of_strata = rows_of(found, owners)._replace(
        centre=stratum_se * defined[owners],
        correlation=_correlation(with_slope, stratum_se, slope_se[owners]),
    )
    return Clustered(found, of_strata)


def _terms(piece: BestLines, stratum: BestLines, line: BestLines) -> _Terms:
    """The terms of each piece, from its own line, its stratum's and the shared one."""
    across = (piece.mean_x - stratum.mean_x) + (piece.mean_x_low - stratum.mean_x_low)
    up = (piece.mean_y - stratum.mean_y) + (piece.mean_y_low - stratum.mean_y_low)
    mean_se = line.scatter / np.sqrt(line.rows - line.parameters)
    lift = np.where(mean_se > 0, (up - line.slope * across) / mean_se, 0)  # the piece's mean residual
    tilt = np.where(mean_se > 0, _tilt(piece, line) / mean_se, 0)
    z, z_sd = across / line.sd_x, piece.sd_x / line.sd_x
    of_stratum, of_line = piece.root_weight / stratum.root_weight, piece.root_weight / line.root_weight
    terms = _Terms(
        stratum_leverage=of_stratum**2,
        cross_leverage=of_stratum * of_line * z,
        slope_leverage=of_line**2 * (z * z + z_sd * z_sd),
        stratum_score=of_stratum * of_line * lift,
        slope_score=of_line**2 * (z * lift + z_sd * tilt),
        centre=stratum.root_weight / line.root_weight,
    )
    return _Terms._make(np.where(np.isfinite(line.slope), each, 0) for each in terms)


def _tilt(piece: BestLines, line: BestLines) -> Array:
    """How much the residuals rise in one of the piece's SDs of x."""
    steeper = (piece.slope - line.slope) + (piece.slope_low - line.slope_low)
    return np.where(piece.sd_x > 0, steeper * piece.sd_x, 0)


def _adjusted(terms: _Terms, cluster_of: Array, split: Array) -> tuple[_Adjusted, _Adjusted, _Adjusted]:
    """CR2's adjustment of the slope and the height in each cluster, and of each `split` piece's stratum."""
    leverage, score = (np.bincount(cluster_of, each) for each in (terms.slope_leverage, terms.slope_score))
    slope, centre, own = np.zeros((3, len(score))), np.zeros((3, len(score))), np.zeros((3, len(split)))
    for clusters, positions in _batches(np.bincount(cluster_of[split], minlength=len(score))):
        t, size = rows_of(terms, split[positions]), positions.shape[1]
        b = np.zeros((len(clusters), size + 1, size + 1))  # the slope comes last
        b[:, range(size), range(size)] = t.stratum_leverage
        b[:, -1, :-1], b[:, -1, -1] = t.cross_leverage, leverage[clusters]
        values, vectors = np.linalg.eigh(b, UPLO="L")
        alone = values > 1 - _ALONE
        stretch = np.where(alone, 0, 1 / np.sqrt(1 - values))

        scores = np.einsum("gij,gi->gj", vectors, np.column_stack([t.stratum_score, score[clusters]]))
        factors = [stretch * scores, alone, values * stretch * vectors[:, -1]]
        for_centre = np.einsum("gij,gi->gj", vectors[:, :-1], t.centre)[:, None]
        each = np.concatenate([for_centre, vectors], axis=1)
        found = np.array(
            [np.einsum("gij,gj->gi", each**n, f) for n, f in zip((1, 2, 1), factors, strict=True)]
        )
        centre[:, clusters], slope[:, clusters] = found[..., 0], found[..., -1]
        own[:, positions] = found[..., 1:-1]
    return _Adjusted(*slope), _Adjusted(*centre), _Adjusted(*own)


def _batches(sizes: Array) -> Iterator[tuple[Array, Array]]:
    """Batches of clusters that have equally many pieces, and the positions of each cluster's pieces."""
    if (most := sizes.max()) > MOST_CROSSED:
        raise DataError(
            f"One cluster shares {most:,} labels of --within with other clusters, but at most "
            f"{MOST_CROSSED:,} can be allowed for. Cluster by those labels, or by groups of them."
        )
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes).tolist():
        clusters, step = np.flatnonzero(sizes == size), max(_BATCH // (size + 1) ** 2, 1)
        for first in range(0, len(clusters), step):
            some = clusters[first : first + step]
            yield some, starts[some, None] + np.arange(size)


def _squared_products(values: Array, clusters: Array, strata: Array, line_of: Array, count: int) -> Array:
    """For each line, the sum of the squares of H'H, where H has these values by cluster and stratum."""
    if not len(values):
        return np.zeros(count)
    from scipy import sparse

    # HH' has the same sum, so the one with fewer terms is taken.
    inner, outer = sorted([clusters, strata], key=lambda each: np.sum(np.bincount(each) ** 2))
    h = sparse.csr_matrix((values, (inner, outer)))
    products = (h.T @ h).tocoo()
    lines = np.zeros(h.shape[1], int)
    lines[outer] = line_of
    return np.bincount(lines[products.row], products.data**2, count)


def _correlation(covariance: Array, one_se: Array, other_se: Array) -> Array:
    return np.asarray(np.nan_to_num(np.clip(covariance / (one_se * other_se), -1, 1)))


def _shared(piece: BestLines, lines: BestLines, line_of: Array) -> Array:
    """The share of a row's variance that its cluster has in common, which replicates cannot average out."""
    line, count = rows_of(lines, line_of), len(lines.rows)
    inside = np.hypot(np.where(piece.sd_x > 0, piece.scatter, piece.sd_y), _tilt(piece, line)) / line.scatter
    squares = np.bincount(line_of, (inside * piece.root_weight / line.root_weight) ** 2, count)
    ratio = squares / np.bincount(line_of, piece.rows - 1, count) * (lines.rows - lines.parameters)
    return np.asarray(np.nan_to_num(np.clip(1 - ratio, 0, 1)))
