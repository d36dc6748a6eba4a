"""Whether a line deserves trust. Each test asks for an effect that is clear and large enough to matter."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from fitline.moments.source import Array
from fitline.stats.distributions import f_test_p, two_sided_p
from fitline.stats.residuals import (
    Design,
    Whitened,
    cooks_distance,
    lag_one_correlation,
    order_of_x,
    sorted_by_x,
)

Kind = Literal["curvature", "influence", "unequal_spread", "serial_correlation"]
CLEAR = 0.005  # p
MATTERS = 0.02  # share of variance
_MOST_TOGETHER = 3


class Finding(NamedTuple):
    kind: Kind
    size: float  # signed R²; ρ; or the change of slope without `lines` (NaN if no other row can check them)
    p: float = math.nan
    lines: tuple[int, ...] = ()
    far_out: bool = False  # the lines are far out in x


class _Suspects(NamedTuple):
    """Rows that decide the line, and what leaving them out adds to the others' residuals."""

    finding: Finding | None
    correction: Array


def check(design: Design, *, noise: float, dated: bool) -> list[Finding]:
    """`noise` is the size of √w·residual that rounding alone would leave."""
    c = design.best
    if c.rows < c.parameters + 2:
        return []
    floor = c.rows * min(noise / design.unit, 1e100) ** 2
    suspects = _influence(design, floor)
    findings = [suspects.finding] if suspects.finding else []
    left_out = suspects.finding.lines if suspects.finding else ()
    m = c.rows - len(left_out)
    if m < c.parameters + 2:
        return findings

    # Each fault would also set off the later tests, so it is taken out of the residuals before them.
    def columns(design: Design) -> Iterator[tuple[Array, Array]]:
        for rows in design.whitened():
            e = rows.e + suspects.correction @ [rows.level, rows.tilt]
            table = np.array([rows.level, rows.tilt, rows.tilt * rows.z, e])
            kept = ~np.isin(rows.places, left_out) if left_out else slice(None)
            yield table[:, kept], rows.z[kept]

    products = sum((table @ table.T for table, _ in columns(design)), np.zeros((4, 4)))
    straight, curved = (_take_out(products, terms) for terms in (2, 3))
    before, after = (float(mix @ products @ mix) for mix in (straight, curved))
    floor = max(floor, 1e-24 * c.rows, 1e-12 * products[3, 3])
    if before <= floor:
        return findings
    mix, share, df = straight, min(1 - after / before, 1.0), m - c.parameters - 1
    if share > MATTERS and (p := f_test_p(share * df / max(1 - share, 1e-300), 1, df)) < CLEAR:
        findings.append(Finding("curvature", math.copysign(share, -curved[2]), p))
        mix = curved
        if after <= floor:
            return findings

    findings += _unequal_spread((mix @ table, z) for table, z in columns(design))
    rises, falls = order_of_x(design.rows)
    # Among many ties the order is the file's own, and says nothing about x.
    if (dated or not (rises and falls)) and rises + falls > m / 2:
        in_order = design._replace(rows=sorted_by_x(design.rows)) if rises and falls else design
        rho = lag_one_correlation(mix @ table for table, _ in columns(in_order))
        if rho > 0.2 and (p := two_sided_p(rho * math.sqrt(m), math.inf) / 2) < CLEAR:
            findings.append(Finding("serial_correlation", rho, p))
    return findings


def _take_out(products: Array, terms: int) -> Array:
    """The mix of the columns that is the last one less its best fit by the first few."""
    fit = np.linalg.lstsq(products[:terms, :terms], products[:terms, 3], rcond=1e-11)[0]
    return np.concatenate([-fit, np.zeros(3 - terms), [1.0]])


def _unequal_spread(rows: Iterator[tuple[Array, Array]]) -> list[Finding]:
    """Koenker's test: do the squared residuals follow x?"""
    products = np.zeros((3, 3))
    for e, z in rows:
        table = np.array([np.ones_like(z), z, e * e])
        products += table @ table.T
    m = products[0, 0]
    (zz, ze), (_, ee) = (products[1:, 1:] - np.outer(products[0, 1:], products[0, 1:]) / m).tolist()
    if zz <= 1e-12 * products[1, 1] or ee <= 1e-12 * products[2, 2]:
        return []
    share = ze * ze / (zz * ee)
    p = f_test_p(m * share, 1, math.inf)
    return [Finding("unequal_spread", math.copysign(share, ze), p)] if share > MATTERS and p < CLEAR else []


def _influence(design: Design, floor: float) -> _Suspects:
    c = design.best
    squares, candidates = 0.0, np.empty((5, 0))
    for rows in design.whitened():
        squares += float(rows.e @ rows.e)
        pool = Whitened(*np.hstack([candidates, rows]))
        pull = np.nan_to_num(cooks_distance(pool.e, pool.leverage, c.parameters))
        candidates = np.array(pool)[:, np.union1d(_largest(pool.leverage), _largest(pull))]
    pool = Whitened(*candidates)
    basis, df = np.array([pool.level, pool.tilt]).T, c.rows - c.parameters

    def without(rows: list[int]) -> tuple[Array, bool]:
        """The correction for leaving these rows out, and whether they are both outliers and decisive."""
        own, e = basis[rows], pool.e[rows]
        misses = np.linalg.lstsq(np.eye(len(rows)) - own @ own.T, e, rcond=1e-10)[0]
        correction, explained = own.T @ misses, float(e @ misses)
        if (
            squares <= floor
            or df <= len(rows)
            or correction @ correction <= 0.5 * c.parameters * squares / df
        ):
            return correction, False
        f = explained / len(rows) / (max(squares - explained, 1e-300) / (df - len(rows)))
        return correction, f_test_p(f, len(rows), df - len(rows)) * c.rows < 0.01

    extreme = np.argsort(-pool.leverage, kind="stable").tolist()
    alone = pool.leverage[extreme[0]] > 0.99
    chosen = [row for row in extreme if pool.leverage[row] > 0.99 or without([row])[1]]
    for together in range(2, _MOST_TOGETHER + 1):  # outliers side by side hide each other
        if not chosen and without(extreme[:together])[1]:
            chosen = extreme[:together]
    if not chosen:
        return _Suspects(None, np.zeros(2))
    correction = np.zeros(2) if pool.leverage[extreme[0]] > 1 - 1e-9 else without(chosen)[0]
    change = math.nan if alone else -correction[1] * design.slope_per_tilt
    far_out = bool(pool.leverage[chosen].sum() > 0.5)
    lines = tuple(sorted(int(line) for line in pool.places[chosen]))
    return _Suspects(Finding("influence", float(change), lines=lines, far_out=far_out), correction)


def _largest(values: Array) -> Array:
    return (
        np.argpartition(values, -_MOST_TOGETHER)[-_MOST_TOGETHER:]
        if len(values) > _MOST_TOGETHER
        else np.arange(len(values))
    )
