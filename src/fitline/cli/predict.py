"""fitline predict"""

from collections.abc import Sequence
from typing import Any

import click

import fitline
from fitline.cli import options
from fitline.cli.options import Printing, TableOptions, Verb, option, under
from fitline.cli.output import check_outputs, print_asides, print_result
from fitline.cli.picture import REPORT, Picture
from fitline.cli.values import as_number, as_values
from fitline.exceptions import OptionError
from fitline.text import quoted


# Unknown options pass through as values, since a value may be negative; the true ones are refused below.
@click.command(cls=Verb, context_settings={"ignore_unknown_options": True})
@click.argument("model")
@click.argument("values", metavar="[X]...", nargs=-1)
@under(
    "What to predict",
    option("--from FILE", "Predict for each row of this table.", name="file"),
    option("--inverse", "The values are measured y: find x."),
    option("--by COL", "With --from and --inverse: average the replicates of each sample."),
    option("--dilution D|COL", "With --inverse: multiply each x by this, before any are averaged."),
    option("--group LABEL...", "Use this group's line alone: a label for each --by, then for --within."),
)
@under(
    "How sure",
    option("--weights W|COL", "The new points' weight, after a weighted fit."),
    option("--sigma S|COL", "The new points' sigma, after a fit with sigma."),
    option("--level P", "The level of the intervals. Default: the model's.", type=float),
)
@under(options.WRITING, options.PRINTING, REPORT)
@under(options.READING, options.TABLE)
def predict(
    model: str,
    values: Sequence[str],
    file: str | None,
    inverse: bool,
    by: str | None,
    dilution: str | None,
    weights: str | None,
    sigma: str | None,
    group: Sequence[str],
    level: float | None,
    picture: Picture,
    printing: Printing,
    table: TableOptions,
) -> None:
    """Predict with a line saved by --save: y from x, or x from y.

    \b
    Examples:
      fitline predict model.json 1500 2000
      fitline predict model.json --from new_houses.csv --csv
      fitline predict curve.json --inverse --from samples.csv --by sample
    """
    for value in [model, *values]:
        if value.startswith("--"):
            raise OptionError(f"predict has no option {quoted(value)}. See fitline predict --help.")
    if bool(values) == (file is not None):
        raise OptionError("Give the values to predict at, or a table of them with --from: one or the other.")
    if dilution is not None and file is None and not inverse:
        raise OptionError("--dilution corrects an x that is found from y. Add --inverse if the values are y.")
    if picture.report is None and picture != Picture():
        raise OptionError("--title and the figure's options are for a report. Add --report OUT.html.")
    labels = picture.labels()
    for source in filter(None, (model, file)):
        check_outputs(picture.outputs, [source])
    result = fitline.load(model, level=level)
    if group:
        result = _chosen(result, list(group))
    given = {"weights": weights, "sigma": sigma, "dilution": dilution}
    texts = {name: text for name, text in given.items() if text is not None}
    if file is not None:
        column, other = (table.y, table.x) if inverse else (table.x, table.y)
        if other is not None:
            raise OptionError("Name the table's column with -x; with --inverse, where it holds y, with -y.")
        new: Any = {name: _number_or_column(text) for name, text in texts.items()}
        answers = result.predict_table(file, column, inverse=inverse, by=by, **new, **table.reading())
    else:
        if by is not None or table != TableOptions(date_format=table.date_format):
            raise OptionError("--by, -x, -y and the reading options apply to a table. Give one with --from.")
        asked = as_values(values, "Each value", result, table.date_format, of_y=inverse)
        new = {name: as_number(text, f"--{name}") for name, text in texts.items()}
        answers = (result.invert if inverse else result.predict)(asked, **new)
    picture.hand_in(result, answers=answers, **labels)
    print_result(
        answers,
        printing,
        asides=lambda: [*answers.notes, *(f"Warning from the fit: {text}" for text in answers.warnings)],
    )
    if printing.json:  # which holds the warnings, but not the notes
        print_asides(answers.notes)


def _chosen(
    result: "fitline.Fit | fitline.Groups | fitline.Run | fitline.Segments", labels: list[str]
) -> "fitline.Fit | fitline.Segments":
    if isinstance(result, fitline.Segments):
        return result[tuple(labels) if len(labels) > 1 else labels[0]]
    if isinstance(result, fitline.Groups):
        count = len(labels)
        if result.within:  # the labels after the group's own choose among its parallel lines
            count = 1 if isinstance(result.by, str) else len(result.by)
        own, labels = labels[:count], labels[count:]
        result = result[tuple(own) if len(own) > 1 else own[0]]
    if not isinstance(result, fitline.Fit):
        raise OptionError("--group chooses among the lines of a fit, but this model has one line.")
    return result.line_for(tuple(labels) if len(labels) > 1 else labels[0]) if labels else result


def _number_or_column(given: str) -> float | str:
    try:
        return float(given)
    except ValueError:
        return given
