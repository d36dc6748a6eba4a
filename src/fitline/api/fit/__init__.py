"""`fit`: straight to the best line, with its uncertainty."""

from typing import Any, Unpack, overload

import numpy as np

from fitline.api.dataset import Log, ReadingOptions, gather
from fitline.api.fit.choice import choose_method, refuse_others
from fitline.api.fit.groups import Groups
from fitline.api.fit.one import Fit
from fitline.api.fit.table import FittedTable
from fitline.api.options import confidence_level, fixed_point, one_of, straightened
from fitline.exceptions import NoLineError, OptionError
from fitline.methods import ERRORS
from fitline.methods.method import Settings, Task
from fitline.methods.model import Models
from fitline.moments.best_lines import BestLines, why_no_line
from fitline.moments.source import Array
from fitline.stats.estimate import Estimate
from fitline.stats.records import column_of, either


class _FitOptions(ReadingOptions, total=False):
    data: Any
    weights: Any
    sigma: Any
    through: Any
    log: Log | None
    cost: str | None
    method: str | None
    errors: str
    level: float


@overload
def fit(x: Any = None, y: Any = None, *, by: None = None, **options: Unpack[_FitOptions]) -> Fit: ...
@overload
def fit(x: Any = None, y: Any = None, *, by: object, **options: Unpack[_FitOptions]) -> Groups: ...
def fit(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    through: Any = None,
    log: Log | None = None,
    by: Any = None,
    cost: str | None = None,
    method: str | None = None,
    errors: str = "classical",
    level: float = 0.95,
    **reading: Unpack[ReadingOptions],
) -> Fit | Groups:
    """The line y = intercept + slope·x of least cost, and how well it is known.

    x, y      Two columns of values; or, with `data`, their names; or Moments alone, as x.
    data      A path, a pattern or a list of paths, or a pandas, polars or Dask frame.
    weights   Relative weights, 1/variance: a column, or the rule "1/x" or "1/x^2".
    sigma     Known standard deviations of y, in place of weights.
    through   A point (x, y) that the line must pass through.
    log       "x", "y" or "both": fit the line to natural logarithms.
    by        A column of labels: fit one line for each.
    cost      "squared" by default; "huber" keeps outliers in y from dragging the line.
    method    Another way to fit a line than by its cost.
    errors    "hc3" allows for unequal spread, and "ar1" for errors that follow one another.
    level     Of every interval.
    reading   where, missing, skip, lines, sheet, encoding, decimal, date_format, scheduler: see the command.
    """
    settings = Settings(None, one_of(errors, "errors", ERRORS), confidence_level(level))
    chosen = choose_method({"cost": cost, "method": method})
    refuse_others(chosen, settings.errors, {"weights": weights, "sigma": sigma, "through": through})
    rows_for = chosen.title if chosen.needs_rows else None if errors == "classical" else f"{errors} errors"
    dataset = gather(x, y, data, reading, weights=weights, sigma=sigma, by=by, log=log, rows_for=rows_for)
    summary, variables = dataset.summary, dataset.summary.variables
    if variables.weighting == "sigma" and errors != "classical":
        raise OptionError(
            f"sigma says that the errors are known, so there is nothing for {errors} errors to estimate. "
            "Give 1/sigma² as weights instead."
        )
    if through is not None:
        settings = settings._replace(through=fixed_point(through, variables))
    best = summary.moments.solve(straightened(settings.through, variables))
    problems = _problems(best)
    if summary.labels is None or not summary.rows:
        dataset.require_line(problems[0] if summary.rows and problems is not None else None, best.pinned)

    solution = chosen.solve(Task(variables, settings, best, dataset.rows))
    estimate, problem = solution.estimate, solution.problem
    if problems is not None:
        lineless = np.not_equal(problems, None)  # type: ignore[call-overload]
        estimate, problem = either(lineless, Estimate(), estimate), np.where(lineless, problems, problem)
    table = summary.moments
    counts = table.x_range, table.rows, table.skipped
    models = Models(variables, settings, chosen, estimate, *counts, solution.extras, problem, summary.labels)
    fitted = FittedTable(models, dataset, best)
    if summary.labels is not None:
        return Groups(fitted)
    if problem is not None and problem[0]:
        raise NoLineError(problem[0])
    return Fit(fitted)


def _problems(best: BestLines) -> Array | None:
    """For each line, why its rows do not single it out; None if all do."""
    lineless = np.isnan(best.slope)
    if not lineless.any():
        return None
    why = [why_no_line(rows, False, pinned=best.pinned) for rows in range(best.parameters + 1)]
    return np.where(lineless, column_of(why)[np.minimum(best.rows, best.parameters)], None)  # type: ignore[call-overload,no-any-return]
