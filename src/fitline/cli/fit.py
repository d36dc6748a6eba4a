"""fitline fit"""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import click

import fitline
from fitline import methods
from fitline.api.conflicts import refuse_conflicts
from fitline.cli import options
from fitline.cli.options import Printing, TableOptions, Verb, offered, option, under
from fitline.cli.output import (
    check_outputs,
    print_asides,
    print_result,
    print_text,
    progress_bar,
    unit_of_keys,
    write_csv,
)
from fitline.cli.picture import PICTURE_AND_REPORT, Picture
from fitline.cli.values import as_definitions, as_point, as_values, number_or_date
from fitline.methods import ERRORS, offers
from fitline.show.notes import few_notes

_WHICH_LINE = "Which line"


class _FitVerb(Verb):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        """With the methods' own options, as the registry has them."""
        holder = click.Command(None)
        for own in (each for offer in methods.METHODS for each in offer.options):
            option(f"--{own.name.replace('_', '-')} {own.value}", own.help, type=own.type)(holder)
            vars(holder.params[-1])["heading"] = _WHICH_LINE
        return [*super().get_params(ctx), *holder.params]


@click.command(cls=_FitVerb, epilog=options.FILES_HELP)
@options.FILES
@under(
    options.READING,
    options.WIDE_TABLE,
    options.ACROSS,
    options.SCHEDULER,
)
@under(
    _WHICH_LINE,
    options.COST,
    offered("--method", {name: offer.purpose for name, offer in offers("method").items()}),
    options.WEIGHTS,
    option("--sigma COL", "Known standard deviations of y: a column, or a constant such as 2.0."),
    option("--sigma-x COL", "Known standard deviations of x, with --sigma. For dates, in days."),
    options.LOG,
    option(
        "--part WHICH|A..B", "Fit only the first, last, steepest or longest straight part, or a range of x."
    ),
    options.THROUGH,
)
@under(
    "How many lines",
    options.BY,
    option("--within COL", "Fit one slope, with an intercept for each value of this column."),
    option("--season", "The same within each calendar month: x holds dates or decimal years."),
    option("--window N|SPAN", "Fit a line to the last N rows at each row, or to a span such as 90d."),
    option("--min-rows N", "The usable rows that a window needs: all N, or 2 in a span.", type=int),
)
@under(
    "What to work out from the line",
    option("--derive NAME=FORMULA...", "A quantity with its error, as in 'g=4*pi^2/slope'."),
    option("--crosses Y...", "The x at which the line itself reaches this y."),
    options.AT,
)
@under(
    "How sure",
    offered("--errors", ERRORS, default="auto"),
    option("--cluster COL", "Allow for any error shared by rows with one value of this column."),
    options.LEVEL,
    option("--calibration", "For standards: add recoveries, lack of fit and the limit of detection."),
    option("--checks/--no-checks", "Check that the line deserves trust, as by default.", default=True),
)
@under(
    options.WRITING,
    options.PRINTING,
    options.PER,
    options.SAVE,
    option("--residuals OUT.csv", "Write each row's fitted value, residual, leverage and more."),
)
@under(
    "What to draw or hand in",
    PICTURE_AND_REPORT,
    option("--no-residuals", "Leave the residuals out of the figure."),
    option("--no-bands", "Leave the bands out of the figure."),
    option("--no-prediction-band", "Leave out the band for a new point, and keep the line's own."),
    option("--no-equation", "Leave the slope and the equation out of the figure."),
)
def fit(
    files: Sequence[str],
    through: str | None,
    checks: bool,
    at: Sequence[str],
    save: str | None,
    residuals: str | None,
    printing: Printing,
    picture: Picture,
    no_residuals: bool,
    no_bands: bool,
    no_prediction_band: bool,
    no_equation: bool,
    table: TableOptions,
    **method: Any,
) -> None:
    """Find the best line, with its uncertainty.

    \b
    Examples:
      fitline fit houses.csv --at 1500 --plot line.png
      fitline fit climate.xlsx -x Year -y Anomaly --where 'Year>=1970'
      fitline fit pendulum.csv -x L -y 'T^2' --derive 'g=4*pi^2/slope'
      fitline fit standards.csv --weights 1/x^2 --calibration --save curve.json
      fitline fit penguins.csv -x flipper -y mass --by species --csv
    """
    labels = picture.labels(styled=no_residuals or no_bands or no_prediction_band or no_equation)
    labels |= {"bands": not no_bands, "equation": not no_equation}
    check_outputs([save, residuals, *picture.outputs], files)
    given = {"at": at, "save": save, "residuals": residuals, "checks": checks and _was_given("checks")}
    given |= {name: method[name] for name in ("window", "scheduler")}
    refuse_conflicts([name for name, value in given.items() if value])
    y = table.one_or_several_y()
    method["by"] = method["by"] or None
    method["through"] = as_point(through)
    method["derive"] = as_definitions(method["derive"]) or None
    method["crosses"] = list(map(number_or_date, method["crosses"])) or None
    with ExitStack() as showing:
        remarks: list[str] = []
        showing.callback(print_asides, remarks)  # once the bar has gone
        progress = showing.enter_context(progress_bar())
        result: fitline.Fit | fitline.Groups | fitline.Windows = fitline.fit(
            table.x, y, data=files, progress=progress, **method, **table.reading()
        )
        if method["per"] and (printing.csv or printing.json):
            remarks.append(unit_of_keys(result.x_unit))
        if not isinstance(result, fitline.Fit):
            result.require_line()
            if isinstance(result, fitline.Windows):
                if picture.plot:
                    picture.write(result.plot(**labels))
                picture.hand_in(result, **labels)
                showing.close()
                _print_windows(result, printing)
                return
        values = as_values(at, "--at", result, table.date_format) if at else None
        answers = result.predict(values) if at else None
        result.why_unchecked(checks)  # runs the checks while the bar shows
        progress("Writing", None)
        labels |= {"residuals": not no_residuals, "prediction_band": not no_prediction_band}
        if picture.plot:
            picture.write(result.plot(checks=checks, at=values, **labels))
        picture.hand_in(result, checks=checks, at=values, **labels)
        if residuals:
            write_csv(residuals, result.residual_blocks())
        if save:
            result.save(save, checks=checks)

    asides = partial(_asides, result, checks, predicting=bool(at))
    print_result(result, printing, answers=answers, sketches=result.sketches, asides=asides, checks=checks)


def _asides(result: "fitline.Fit | fitline.Groups", checks: bool, *, predicting: bool) -> list[str]:
    """The notes and warnings of the report, which CSV has no room for."""
    unchecked = result.why_unchecked(checks)
    if isinstance(result, fitline.Groups):
        warnings = result.warnings(checks=checks)
    else:
        warnings = [] if unchecked else [check.message for check in result.checks]
    said = [f"Warning: {warning}" for warning in warnings]
    if not predicting:
        said = few_notes(said)  # each line's own row names its problem and its checks
    if unchecked:
        said.append(f"The checks were not run: {unchecked}.")
    return [*result.notes, *said]


def _print_windows(windows: "fitline.Windows", printing: Printing) -> None:
    """Print the windows. Standard errors take a pass over each, so only --errors or --level adds them."""
    from fitline.data.output import csv_text

    errors = _was_given("errors") or _was_given("level")
    if printing.json:
        print_result(windows, printing, errors=errors)
    elif printing.csv:
        parts = enumerate(windows.frames(errors=errors))
        whole = all(print_text(csv_text(frame, header=not position)) for position, frame in parts)
        warnings = windows.warnings() if whole else []  # a closed pipe ends the work
        print_asides([*windows.notes, *(f"Warning: {warning}" for warning in warnings)])
    else:
        print_result(windows, printing)


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
