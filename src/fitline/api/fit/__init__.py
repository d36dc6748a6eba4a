"""`fit`: straight to the best line, with its uncertainty."""

import datetime
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack, cast, overload

import numpy as np

import fitline
from fitline import methods
from fitline.api.call import remembered
from fitline.api.dataset import Log, Purpose, ReadingOptions, as_reading, gather, require_line
from fitline.api.fit.checks import Checks
from fitline.api.fit.one import Fit
from fitline.api.fit.options import for_variables, spec_of
from fitline.api.fit.part import PURPOSE, choose, with_part
from fitline.api.fit.per import spoken_per
from fitline.api.fit.solve import solve
from fitline.api.fit.within import require_seasons
from fitline.api.options import one_of
from fitline.data.grids import asks_for_grid
from fitline.data.rows import DataRows
from fitline.exceptions import NoLineError
from fitline.methods.spec import FitSpec
from fitline.moments.best_lines import why_no_line
from fitline.stats.first_pass import unseen_notes
from fitline.stats.part import ChosenPart
from fitline.stats.records import entry_of


class _FitOptions(ReadingOptions, total=False):
    data: Any
    weights: Any
    sigma: Any
    sigma_x: Any
    through: Any
    log: Log | None
    part: str | None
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
    derive: Mapping[str, str] | None
    crosses: Any


@overload
def fit(x: Any, y: Any, *, axis: int | str, **options: Unpack[_FitOptions]) -> "fitline.Lines": ...
@overload
def fit(
    x: Any = None,
    y: Any = None,
    *,
    window: int | str | datetime.timedelta | np.timedelta64,
    min_rows: int | None = None,
    by: object = None,
    **options: Unpack[_FitOptions],
) -> "fitline.Windows": ...
@overload
def fit(
    x: Any = None, *, across: str, by: object = None, **options: Unpack[_FitOptions]
) -> "Fit | fitline.Groups": ...
@overload
def fit(x: Any, y: list[str], *, by: object = None, **options: Unpack[_FitOptions]) -> "fitline.Groups": ...
@overload
def fit(x: Any = None, y: Any = None, *, by: None = None, **options: Unpack[_FitOptions]) -> Fit: ...
@overload
def fit(x: Any = None, y: Any = None, *, by: object, **options: Unpack[_FitOptions]) -> "fitline.Groups": ...
@remembered
def fit(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    across: str | None = None,
    weights: Any = None,
    sigma: Any = None,
    sigma_x: Any = None,
    through: Any = None,
    log: Log | None = None,
    part: str | None = None,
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
    errors: str = "auto",
    level: float = 0.95,
    per: str | None = None,
    derive: Mapping[str, str] | None = None,
    crosses: Any = None,
    **others: Any,
) -> "Fit | fitline.Groups | fitline.Lines":
    """The line y = intercept + slope·x of least cost, and how well it is known.

    Parameters
    ----------
    x, y : columns, or names
        Two columns of values; or, with `data`, their names; or Moments alone, as x. With `data`, y may be a
        list of names, or "Jan..Dec": each column gets a line. A name may be a formula, such as "1/T".
    data : path, pattern, list of paths, or frame
        A frame may be pandas', polars' or Dask's.
    across : str
        In place of x and y, a range such as "1960..2023" whose headers are x, and whose cells are y. Several
        rows give Groups, labelled by `by` or the first column of text.
    weights : column, or "1/x", "1/x^2", "1/y" or "1/y^2"
        Relative weights, 1/variance.
    sigma, sigma_x : columns, or floats
        Known standard deviations of y, in place of weights; and of x, which give York's line.
    through : (x, y)
        A point that the line must pass through.
    log : "x", "y" or "both"
        Fit the line to natural logarithms.
    part : "first", "last", "steepest", "longest", or a range of x such as "2000..4000"
        Fit only that straight part of each line's rows. The errors allow for its having been chosen.
    by, within, cluster : columns of labels
        Fit one line for each label; fit one slope, with an intercept for each; or allow for any error that a
        label's rows share. With a list of columns as `by`, a label is a tuple.
    season : bool
        The same as `within`, for the calendar month of x.
    calibration : bool
        The rows are standards: add each level's recovery, the lack-of-fit test and the limits.
    axis : int or str
        Of an array y: fit a line along it in each cell. With xarray, x may name a coordinate instead.
    window, min_rows
        A number of rows, or a span such as "90d": fit a line to the window that ends at each row; and the
        usable rows that one needs, by default all, or 2 in a span.
    cost : "squared", "huber" or "absolute"
        Huber's keeps outliers in y from dragging the line, and the absolute one gives the median line.
    method : "theil-sen", "passing-bablok", "deming", "york" or "sma"
        Another way to fit a line than by its cost.
    errors : "auto", "classical", "hc3", "ar1" or "blocks"
        The estimator of the standard errors. By default the residuals select it.
    level : float
        Of every interval.
    per : str
        A unit of time from "second" to "century", for the report and the figure. The keys stay in `x_unit`.
    derive : dict
        Quantities to work out with their errors, as formulas of the slope and intercept:
        `{"g": "4*pi^2/slope"}`. With times as x, the slope is per `per`.
    crosses : a value of y, or several
        Find the x at which the line itself reaches each.
    **others
        A method's own options: `quantile`, the share of the rows to have beneath the line, or Deming's
        `sigma_ratio`, σx/σy. And how to read `data`: where, missing, skip, lines, sheet, encoding, decimal,
        date_format, scheduler and progress.

    Returns
    -------
    Fit, or Groups with `by` or several y, Lines with `axis`, or Windows with `window`.

    Examples
    --------
    >>> fitline.fit([1, 2, 3, 4, 5], [2, 4, 5, 8, 11])
    <Fit: y = -0.6 + 2.2 × x>
    """
    keywords = {name: value for name, value in locals().items() if name not in ("x", "y", "others")}
    own = {name: others.pop(name) for name in methods.own_options() if name in others}
    reading = cast(ReadingOptions, others)
    as_reading(reading)  # so that an unknown keyword is refused first
    is_grid = asks_for_grid(x, y, axis)
    spec = spec_of(keywords | others, own, is_grid=is_grid)
    sliding = None
    if window is not None or min_rows is not None:
        from fitline.api.fit.window_options import as_window

        sliding = as_window(window, min_rows, 2 if through is None else 1)
    if is_grid:
        from fitline.api.fit.grid import fit_grid

        return fit_grid(spec, x, y, keywords)

    rows, chosen = _gathered(x, y, spec, keywords, reading), None
    if spec.part:
        rows, chosen = choose(rows, spec.part, one_of(log, "log", ["x", "y", "both", None]))
    if per is not None:
        variables = spoken_per(per, rows.variables, rows.moments.x_range)
        rows = replace(rows, summary=replace(rows.summary, variables=variables))
    spec = for_variables(spec, rows.variables)
    return fitline.Windows(spec, rows, sliding) if sliding else _result(rows, spec, chosen)


def _gathered(
    x: Any, y: Any, spec: FitSpec, keywords: Mapping[str, Any], reading: ReadingOptions
) -> DataRows:
    """The first pass. It is told what will need the rows again, so as to refuse that early, or keep them."""
    method, has_windows = spec.method, keywords["window"] is not None
    purpose: Purpose | None = "rows"
    if has_windows:
        rows_for, purpose = "windows", None
    elif spec.part:
        rows_for = PURPOSE
    elif spec.calibration:
        rows_for = "a calibration"
    elif method.needs_rows:
        rows_for = method.title
    elif spec.errors == "hc3":
        rows_for = "hc3 errors"
    else:
        rows_for = None
        is_ordinary = spec.errors == "classical" or keywords["sigma"] is not None or not method.errors
        purpose = "checks" if is_ordinary else "errors"
    holds_rows = has_windows or spec.calibration or spec.part is not None
    return gather(
        x,
        y,
        keywords["data"],
        reading,
        **{name: keywords[name] for name in ("weights", "sigma", "sigma_x", "by", "within")},
        log=None if spec.part else keywords["log"],
        season=bool(keywords["season"]),
        clusters=keywords["cluster"],
        across=keywords["across"],
        rows_for=rows_for,
        here=holds_rows or (method.needs_rows and not method.by_passes),
        several_y=not has_windows,
        purpose=purpose,
    )


def _result(rows: DataRows, spec: FitSpec, part: ChosenPart | None) -> "Fit | fitline.Groups":
    summary, pinned = rows.summary, spec.through is not None
    require_line(rows, None, pinned)
    table, task = solve(rows, spec)
    if part:
        table = with_part(table, part)
    if summary.labels is None and np.isnan(task.best.slope[0]):
        require_line(rows, why_no_line(summary.rows, False, pinned=pinned), pinned)
    if summary.variables.season:
        require_seasons(summary, table)
    is_ordinary = spec.errors == "classical" or summary.variables.weighting == "sigma"
    if rows.only_sampled and spec.method.errors and not is_ordinary:
        rows = replace(rows, summary=replace(summary, notes=(*summary.notes, *unseen_notes(task.residuals))))

    if table.labels is not None:
        from fitline.api.fit.comparison import comparison_of

        return fitline.Groups(
            Checks(table, rows, task, row_word=rows.place_word), comparison_of(table, task), summary.skipped
        )
    if problem := entry_of(table.problem, 0):
        raise NoLineError(problem)
    if summary.unlabelled:
        table = replace(table, skipped=table.skipped + summary.unlabelled)
    return Fit(Checks(table, rows, task, row_word=rows.place_word))
