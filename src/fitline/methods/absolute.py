"""The absolute cost, which gives the median line; tilted, it gives the line of any other quantile."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from fitline.exceptions import OptionError
from fitline.methods.errors import clustered_scores, scores_of, selection
from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.source import Array
from fitline.stats.covariance.names import LOCAL
from fitline.stats.estimate import Estimate
from fitline.stats.quantile_line import Pinball
from fitline.stats.rows import LineRows
from fitline.stats.variables import Variables
from fitline.text import counted

_NORMAL = NormalDist()
# The classical kernel blurs the residuals' density, so its errors are too large at the median and too small
# in a long tail. A narrower one is truer but rests on fewer rows. These two were set by simulation.
_NARROWER, _DF_PER_ROW = 0.3, 0.7
_ON_THE_LINE = 1e-3  # of the bandwidth: a row so near is on neither side
_FEWEST_BEYOND = 4  # rows that the quantile should leave on each side, for its errors to hold


class Absolute(Method):
    title, line_name, height_name = "Median regression", "median line", "median"
    accepts, options, errors = ("weights", "through", "cluster"), {"quantile": 0.5}, ("ar1", "blocks")
    refusals = {
        "sigma": "The absolute cost takes its errors from the rows, so it cannot honour known ones. "
        "Give 1/sigma² as weights instead.",
        "errors": "The errors of a median or quantile line always allow for unequal spread. Leave out hc3.",
    }
    extras = {"rows_below": None, "rows_above": None}
    scatter_name, score_name = None, "smoothed signs of the residuals"
    most_rows = 10_000_000
    resists_outliers = allows_any_spread = True

    def for_a_paper(self) -> str:
        return (
            f"quantile regression at the {self.values['quantile']:.15g} quantile (Koenker and Bassett 1978)"
        )

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        bandwidth = "the usual bandwidth"
        if errors != "classical":
            bandwidth = f"{_NARROWER} times {bandwidth}"
        return (
            "Its ordinary standard errors are a sandwich that allows for unequal variance (Powell 1991), "
            f"here with a Gaussian kernel at {bandwidth} (Hall and Sheather 1988)."
        )

    def __init__(self, keyword: str, name: str, given: Mapping[str, Any]) -> None:
        super().__init__(keyword, name, given)
        tau = self.values["quantile"]
        if not 0 < tau < 1:
            raise OptionError(f"quantile must lie between 0 and 1, such as 0.9 for 90%, but it is {tau:g}.")
        if tau != 0.5:
            self.title, self.height_name = f"Quantile regression at {tau}", f"{tau} quantile"
            self.line_name = f"{tau} quantile line"

    @np.errstate(all="ignore")
    def solve(self, task: Task) -> Solution:
        unsolved = {"rows_below": 0, "rows_above": 0, "width": math.nan}
        classical = task.errors == "classical"
        found = task.each_line_from_origin(partial(_solution, self.values["quantile"], classical), unsolved)
        estimate, extras = found.estimate, dict(found.extras)
        width = extras.pop("width")
        if not classical and (estimate.slope_se > 0).any():
            estimate = _with_errors(estimate, width, self.values["quantile"], task)
        estimate = estimate.moved(*task.rows.origin)
        if not task.best.pinned:
            estimate = estimate.anchored_off_the_rows(task.best.sd_x)
        return Solution(estimate, extras, found.problem)

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        below, above = line.extras["rows_below"], line.extras["rows_above"]
        on, needed = line.rows - below - above, _rows_needed(self.values["quantile"])
        notes = [f"The line has {counted(below, 'row')} below it, {on:,} on it and {above:,} above."]
        if line.rows < needed:
            notes.append(f"Standard errors for the {self.height_name} take at least {needed:,} rows.")
        elif math.isnan(line.estimate.slope_se):
            notes.append(
                "Too many rows lie exactly on one line, or too few near this one, to judge it by. "
                "For standard errors, use the squared cost."
            )
        return notes


def _rows_needed(tau: float) -> int:
    return math.ceil(min(_FEWEST_BEYOND / min(tau, 1 - tau) - 1e-6, 1e18))


def _solution(tau: float, classical: bool, rows: LineRows) -> Solution:
    best, (x, y, w, *_) = rows.best, rows.all()
    root_w = np.sqrt(w)
    cost = Pinball(x, y, root_w / root_w.max(), tau)
    line = cost.least_through(*rows.through) if rows.through else cost.least(best.slope)
    residuals = cost.residuals(line)
    sizes, z = root_w * residuals, (x - best.mean_x) / best.sd_x
    design = np.array([cost.a * z] if best.pinned else [cost.a, cost.a * z])

    def errors_at(width: float) -> Estimate:
        covariance, df = _sandwich(design, sizes / width)
        errors, unit = np.sqrt(np.diag(covariance)), math.sqrt(tau * (1 - tau)) * width / root_w.max()
        return Estimate(
            centre_se=(not best.pinned) * errors[0] * unit,
            slope_se=errors[-1] * unit / best.sd_x,
            correlation=0.0 if best.pinned else np.clip(covariance[0, 1] / errors.prod(), -1, 1),
            df=df,
        )

    width = _bandwidth(sizes, tau) if best.rows >= _rows_needed(tau) else math.nan
    found = ordinary = errors_at(width)._replace(df=best.rows - best.parameters)
    if not classical and ordinary.slope_se > 0:
        step = np.abs(sizes).min(where=sizes != 0, initial=math.inf)  # which matters where y is coarse
        found = errors_at(max(_NARROWER * width, step / 2))
        found = found._replace(df=np.clip(found.df, 1, ordinary.df), estimators=LOCAL)
    estimate = found._replace(
        intercept=line.intercept,
        slope=line.slope,
        anchor_x=line.origin[0],
        anchor_y=line.origin[1],
        centre=best.mean_x - line.origin[0],
        classical_slope_se=ordinary.slope_se,
        cost=np.sum(cost.a * residuals * (tau - (residuals < 0))) / cost.a.sum(),
    )
    counts = {"rows_below": int(np.sum(residuals < 0)), "rows_above": int(np.sum(residuals > 0))}
    return Solution(estimate, counts | {"width": width})


def _bandwidth(sizes: Array, tau: float) -> float:
    """Hall and Sheather's, in the units of the residuals. NaN if their middle half are equal."""
    z = _NORMAL.inv_cdf(tau)
    cubed = _NORMAL.inv_cdf(0.975) ** 2 * 1.5 * _NORMAL.pdf(z) ** 2 / (2 * z * z + 1) / len(sizes)
    share = cubed ** (1 / 3)
    while share >= min(tau, 1 - tau):
        share /= 2
    low, high = np.quantile(sizes, [0.25, 0.75])
    scale = (high - low) * np.minimum(np.std(sizes / (high - low), ddof=1), 1 / 1.34)
    return float((_NORMAL.inv_cdf(tau + share) - _NORMAL.inv_cdf(tau - share)) * scale)


def _sandwich(design: Array, residuals: Array) -> tuple[Array, float]:
    """Powell's, with residuals in bandwidths: the more rows lie near the line, the more firmly it is held.

    Also the slope's degrees of freedom, from how many rows in effect hold it.
    """
    squares = np.minimum(residuals * residuals, 200)  # underflow is slow
    density = np.exp(squares / -2) / math.sqrt(2 * math.pi)
    firmness = np.einsum("ik,jk->ij", design * density, design)
    if not np.linalg.det(firmness) > 1e-12 * firmness.diagonal().prod():
        return np.full_like(firmness, math.nan), math.nan
    pulls = np.einsum("ij,jk->ik", np.linalg.inv(firmness), design)
    holds = density * pulls[-1] ** 2
    return np.einsum("ik,jk->ij", pulls, pulls), _DF_PER_ROW * holds.sum() ** 2 / np.sum(holds * holds)


def _with_errors(estimate: Estimate, width: Array, tau: float, task: Task) -> Estimate:
    """A row pulls on the line only by the side that it is on, so its score is that side, smoothed."""
    lines, chosen = task.standardiser_for(estimate, _NARROWER * width), estimate.slope_se > 0
    if task.clusters:  # unsmoothed, or the scores would count unequal spread a second time
        covariance = clustered_scores(
            task, lines, lambda e: np.tanh(e / _ON_THE_LINE) - (1 - 2 * tau), chosen
        )
    else:
        scores = scores_of(task, lines, lambda e: np.tanh(e) - (1 - 2 * tau), chosen)
        if (found := selection(task.errors, scores, for_spread=False).covariance) is None:
            return estimate
        covariance = found._replace(correlation=estimate.correlation)
    return covariance._replace(
        df=np.fmin(covariance.df, estimate.df),
        estimators=np.where(chosen, covariance.estimators + LOCAL, 0),
    ).applied_to(estimate)
