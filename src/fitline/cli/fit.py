"""fitline fit"""

from typing import Annotated, Any

from typer import Option

import fitline
from fitline.cli.options import (
    At,
    Files,
    Printing,
    Save,
    Scheduler,
    Table,
    Through,
    as_point,
    as_values,
    in_groups,
    text,
)
from fitline.cli.output import Picture, check_outputs, print_result, progress_bar, write_csv
from fitline.core.errors import OptionError


@in_groups
def fit(
    files: Files,
    *,
    weights: Annotated[
        str | None,
        text(value="COL", help="Relative weights, 1/variance: a column, or the rule 1/x or 1/x^2."),
    ] = None,
    sigma: Annotated[str | None, text(value="COL", help="Known standard deviations of y.")] = None,
    log: Annotated[str | None, text(value="x|y|both", help="Fit the line to natural logarithms.")] = None,
    by: Annotated[str | None, text(value="COL", help="Fit one line for each value of this column.")] = None,
    cost: Annotated[
        str, text(value="squared|huber", help="huber keeps outliers from dragging the line.")
    ] = "squared",
    errors: Annotated[
        str, text(value="classical|hc3|ar1", help="hc3 allows for unequal spread; ar1 for a trend in time.")
    ] = "classical",
    through: Through = None,
    level: Annotated[float, Option(metavar="P", help="The level of every interval.")] = 0.95,
    checks: Annotated[
        bool | None,
        Option(
            "--checks/--no-checks", help="Check that the line deserves trust. Default: up to a million rows."
        ),
    ] = None,
    at: At = None,
    save: Save = None,
    residuals: Annotated[
        str | None, text(value="OUT.csv", help="Write each row's fitted value, residual, leverage and more.")
    ] = None,
    printing: Printing,
    picture: Picture,
    no_residuals: Annotated[
        bool, Option("--no-residuals", help="Leave the residuals out of the figure.")
    ] = False,
    no_bands: Annotated[bool, Option("--no-bands", help="Leave the bands out of the figure.")] = False,
    table: Table,
    scheduler: Scheduler = None,
) -> None:
    """Find the best line, with its uncertainty.

    \b
    Examples:
      fitline fit houses.csv --at 1500 --plot line.png
      fitline fit climate.xlsx -x Year -y Anomaly --where 'Year>=1970' --errors ar1
      fitline fit standards.csv --weights 1/x^2 --save curve.json
      fitline fit penguins.csv -x flipper -y mass --by species --csv
    """
    labels = picture.labels(styled=no_residuals or no_bands)
    check_outputs([save, residuals, picture.plot], files)
    if scheduler and (checks or residuals):
        option = "--checks" if checks else "--residuals"
        raise OptionError(
            f"The rows themselves are needed for {option}, but with Dask only their sums come back."
        )
    method: Any = {"weights": weights, "sigma": sigma, "log": log, "by": by, "cost": cost, "errors": errors}
    method |= {"through": as_point(through), "level": level, "scheduler": scheduler}
    with progress_bar() as progress:
        result: Any = fitline.fit(
            table.x, table.y, data=files, progress=progress, **method, **table.reading()
        )
        dated = result._dataset.summary.variables.dated
        answers = (
            result.predict(as_values(at, "--at", dated=dated, date_format=table.date_format)) if at else None
        )
        unchecked = result._checking.why_not(checks)
        if picture.plot:
            picture.write(result.plot(residuals=not no_residuals, bands=not no_bands, **labels))
        if residuals:
            write_csv(residuals, result._residual_blocks())
        if save:
            result.save(save)

    def asides() -> list[str]:
        if unchecked:
            return [*result.notes, f"The checks were not run: {unchecked}."]
        return [*result.notes, *([] if by else [f"Warning: {check.message}" for check in result.checks])]

    print_result(result, printing, answers=answers, sketches=result._sketches, asides=asides, checks=checks)
