"""`fit`: straight to the best line, with its uncertainty."""

import datetime
from dataclasses import replace
from typing import Any, Unpack, overload

import numpy as np

from fitline.api.call import remembered
from fitline.api.dataset import Log, Purpose, ReadingOptions, gather
from fitline.api.fit.calibration import calibrated, refuse_with_calibration
from fitline.api.fit.choice import choose_method, own_options, refuse_others
from fitline.api.fit.clustered import refuse_with_cluster
from fitline.api.fit.grid import asks_for_grid, fit_grid
from fitline.api.fit.groups import Groups
from fitline.api.fit.lines import Lines
from fitline.api.fit.one import Fit
from fitline.api.fit.per import spoken_per
from fitline.api.fit.solving import Recipe, solved
from fitline.api.fit.window_options import as_window
from fitline.api.fit.windows import Windows
from fitline.api.fit.within import refuse_with_shared_slope
from fitline.api.options import confidence_level, one_of
from fitline.exceptions import NoLineError, OptionError
from fitline.methods import ERRORS
from fitline.methods.method import Settings
from fitline.show.numbers import SECONDS_IN
from fitline.stats.records import entry_of


class _FitOptions(ReadingOptions, total=False):
    data: Any
    weights: Any
    sigma: Any
    sigma_x: Any
    through: Any
    log: Log | None
    within: Any
    season: bool
    cluster: Any
    calibration: bool
    cost: str | None
    method: str | None
    quantile: float | None
    sigma_ratio: float | None
    errors: str
    level: float
    per: str | None


@overload
def fit(x: Any, y: Any, *, axis: int | str, **options: Unpack[_FitOptions]) -> Lines: ...
@overload
def fit(
    x: Any = None,
    y: Any = None,
    *,
    window: int | str | datetime.timedelta | np.timedelta64,
    min_rows: int | None = None,
    by: object = None,
    **options: Unpack[_FitOptions],
) -> Windows: ...
@overload
def fit(x: Any, y: list[str], *, by: object = None, **options: Unpack[_FitOptions]) -> Groups: ...
@overload
def fit(x: Any = None, y: Any = None, *, by: None = None, **options: Unpack[_FitOptions]) -> Fit: ...
@overload
def fit(x: Any = None, y: Any = None, *, by: object, **options: Unpack[_FitOptions]) -> Groups: ...
@remembered
def fit(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    sigma_x: Any = None,
    through: Any = None,
    log: Log | None = None,
    by: Any = None,
    within: Any = None,
    season: bool = False,
    cluster: Any = None,
    calibration: bool = False,
    axis: int | str | None = None,
    window: Any = None,
    min_rows: int | None = None,
    cost: str | None = None,
    method: str | None = None,
    quantile: float | None = None,
    sigma_ratio: float | None = None,
    errors: str = "auto",
    level: float = 0.95,
    per: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Fit | Groups | Lines:
    """The line y = intercept + slope·x of least cost, and how well it is known.

    x, y      Two columns of values; or, with `data`, their names; or Moments alone, as x.
              With `data`, y may be a list of names, or "Jan..Dec": each column gets a line.
    data      A path, a pattern or a list of paths, or a pandas, polars or Dask frame.
    weights   Relative weights, 1/variance: a column, or a rule: "1/x", "1/x^2", "1/y" or "1/y^2".
    sigma     Known standard deviations of y, in place of weights.
    sigma_x   Those of x, with sigma: they give York's line. For dates they are in days.
    through   A point (x, y) that the line must pass through.
    log       "x", "y" or "both": fit the line to natural logarithms.
    by        A column of labels: fit one line for each. With a list of columns, a label is a tuple.
    within    A column of labels: fit one slope, with an intercept for each.
    season    The same within the calendar month of x, which holds dates or decimal years.
    cluster   A column of labels, such as subjects or sites: allow for any error that a label's rows share.
    calibration  The rows are standards: add each level's recovery, the lack-of-fit test and the limits.
    axis      Of an array y: fit a line along it in each cell. With xarray, x may name a coordinate instead.
    window    A number of rows, or a span such as "90d": fit a line to the window that ends at each row.
    min_rows  The usable rows that a window needs: by default all its rows, or 2 in a span.
    cost      "squared" by default; "huber" keeps outliers in y from dragging the line; "absolute" gives the
              median line.
    quantile  The share of the rows that the line should have beneath it, such as 0.9. It implies "absolute".
    method    Another way to fit a line than by its cost.
    sigma_ratio  σx/σy, for method="deming": 1 by default, which is orthogonal regression.
    errors    "auto" allows for what the residuals show: unequal spread, rows that follow one another, or
              replicates that share an error. "classical" never does; "hc3" and "ar1" always allow for the
              first two.
    level     Of every interval.
    per       "second", "minute", "hour", "day", "week", "month", "year", "decade" or "century": the unit of
              the report and the figure, where x is dates, durations or years. The keys stay in `x_unit`.
    reading   where, missing, skip, lines, sheet, encoding, decimal, date_format, scheduler: see the command.
    """
    shared = {"within": within, "season": season or None}
    options = {"weights": weights, "sigma": sigma, "sigma_x": sigma_x, "through": through, **shared}
    options |= {"quantile": quantile, "sigma_ratio": sigma_ratio, "cluster": cluster}
    chosen = choose_method({"cost": cost, "method": method}, options)
    settings = Settings(
        None, one_of(errors, "errors", ERRORS), confidence_level(level), own=own_options(chosen, options)
    )
    chosen = chosen.given(settings.own)
    refuse_others(chosen, errors, options)
    refuse_with_shared_slope(within, season, {"through": through, "window": window})
    sliding = as_window(window, min_rows, 2 if through is None else 1)
    one_of(per, "per", [*SECONDS_IN, None])
    gridded = asks_for_grid(x, y, axis)
    if cluster is not None:
        refuse_with_cluster(
            errors, sigma=sigma is not None, window=bool(sliding), grid=gridded, calibration=calibration
        )
        settings = settings._replace(errors="cluster")
    if calibration:
        refuse_with_calibration(
            chosen, {"within": within is not None, "season": season, "a window": sliding, "a grid": gridded}
        )
    if sigma_x is not None and (sliding or gridded):
        raise OptionError(
            "sigma_x is a column of a table, and neither a window nor a grid carries it. "
            "Label the rows of each line, and give those labels as by."
        )
    if gridded:
        recipe, others = (
            Recipe(chosen, settings, through),
            {"data": data, "by": by, "window": window, **shared, **reading},
        )
        return fit_grid(recipe, x, y, axis, weights=weights, sigma=sigma, log=log, per=per, others=others)
    rows_for = chosen.title if chosen.needs_rows else "hc3 errors" if errors == "hc3" else None
    purpose: Purpose = "checks" if errors == "classical" or sigma is not None else "errors"
    dataset = gather(
        x,
        y,
        data,
        reading,
        weights=weights,
        sigma=sigma,
        sigma_x=sigma_x,
        by=by,
        within=within,
        season=bool(season),
        clusters=cluster,
        log=log,
        rows_for="windows" if sliding else "a calibration" if calibration else rows_for,
        here=(chosen.needs_rows and not chosen.by_passes) or bool(sliding or calibration),
        several_y=not sliding,
        purpose=None if sliding else "rows" if rows_for or calibration else purpose,
    )
    if per:
        variables = spoken_per(per, dataset.summary.variables, dataset.summary.moments.x_range)
        dataset = dataset._replace(summary=replace(dataset.summary, variables=variables))
    if sliding:
        return Windows(Recipe(chosen, settings, through), dataset, sliding, dataset.rows.index)
    table = solved(Recipe(chosen, settings, through), dataset, shared=within is not None or bool(season))
    if calibration and table.task:
        table.models = calibrated(table.models, table.task)
    if table.models.labels is not None:
        return Groups(table)
    if problem := entry_of(table.models.problem, 0):
        raise NoLineError(problem)
    return Fit(table)
