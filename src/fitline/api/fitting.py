"""`fit`: straight to the best line, with its uncertainty."""

from typing import Any, Unpack, overload

from fitline.api.dataset import Dataset, Log, ReadingOptions, gather
from fitline.api.fits import Fit
from fitline.api.groups import Groups, in_natural_order
from fitline.api.options import confidence_level, fixed_point, one_of, straightened
from fitline.api.second_pass import Models, SecondPass
from fitline.core.errors import NoLineError, OptionError
from fitline.core.exact import defined
from fitline.core.groups import equal_slopes_p, welch_equal_slopes_p
from fitline.core.inference import least_squares
from fitline.core.model import NO_LINE, CostName, ErrorsName, Method, Model
from fitline.core.moments import Centred
from fitline.core.source import Label
from fitline.core.sums import Tally
from fitline.core.text import counted
from fitline.core.variables import Variables
from fitline.show.layout import few_notes


class _FitOptions(ReadingOptions, total=False):
    data: Any
    weights: Any
    sigma: Any
    through: Any
    log: Log | None
    cost: CostName
    errors: ErrorsName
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
    cost: CostName = "squared",
    errors: ErrorsName = "classical",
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
    cost      "huber" keeps outliers in y from dragging the line.
    errors    "hc3" allows for unequal spread, and "ar1" for errors that follow one another.
    level     Of every interval.
    reading   where, missing, skip, lines, sheet, encoding, decimal, date_format, scheduler: see the command.
    """
    method = Method(
        cost=one_of(cost, "cost", ["squared", "huber"]),
        errors=one_of(errors, "errors", ["classical", "hc3", "ar1"]),
        level=confidence_level(level),
    )
    robust = "Huber's cost" if cost == "huber" else None if errors == "classical" else f"{errors} errors"
    if cost == "huber" and errors != "classical":
        raise OptionError(f"{errors} errors are for least squares, and Huber's cost has its own. Choose one.")
    dataset = gather(x, y, data, reading, weights=weights, sigma=sigma, by=by, log=log, rows_for=robust)
    summary, variables = dataset.summary, dataset.summary.variables
    if robust and variables.weighting == "sigma":
        raise OptionError(
            f"sigma says that the errors are known, so there is nothing for {robust} to estimate. "
            "Give 1/sigma² as weights instead."
        )
    method = method._replace(through=fixed_point(through, variables))
    point, grouped = straightened(method.through, variables), variables.group_name is not None
    tallies: dict[Label | None, Tally]
    tallies = in_natural_order(summary.tallies) if grouped else {None: summary.whole}
    centred = {label: tally.moments.centred(point) for label, tally in tallies.items()}
    if not any(c.rows for c in centred.values()):
        require_line(dataset, summary.whole.moments.centred(point))
    models: Models = {label: _model(variables, method, tallies[label], c) for label, c in centred.items()}
    if robust:
        models = SecondPass(dataset, robust).refined(models)
    if grouped:
        skipped = sum(tally.skipped for tally in summary.tallies.values())
        return Groups(
            models, dataset, skipped, defined(_equal_slopes_p(models, centred, robust=bool(robust)))
        )
    require_line(dataset, centred[None])
    if problem := models[None].problem:
        raise NoLineError(problem)
    return Fit(models[None], dataset)


def require_line(dataset: Dataset, c: Centred) -> None:
    """Refuse data without a line, saying what became of the rows that were not used."""
    try:
        c.require_line()
    except NoLineError as error:
        skipped = dataset.summary.whole.skipped
        left_out = [f"Left out as missing: {counted(skipped, 'row')}."] if skipped else []
        raise NoLineError(" ".join([str(error), *left_out, *few_notes(dataset.summary.notes)])) from None


def _model(variables: Variables, method: Method, tally: Tally, c: Centred) -> Model:
    problem = None
    try:
        estimate = least_squares(c, variables.x_unit, known_errors=variables.weighting == "sigma")
    except NoLineError as error:
        estimate, problem = NO_LINE, str(error)
    return Model(
        variables, method, estimate, (tally.x_min, tally.x_max), c.rows, tally.skipped, problem=problem
    )


def _equal_slopes_p(models: Models, centred: dict[Label | None, Centred], *, robust: bool) -> float:
    lines = {label: model for label, model in models.items() if model.problem is None}
    if robust:
        return welch_equal_slopes_p(
            [model.estimate for model in lines.values() if model.estimate.slope_se >= 0]
        )
    known_errors = any(model.variables.weighting == "sigma" for model in lines.values())
    return equal_slopes_p([centred[label] for label in lines], known_errors=known_errors)
