"""A report to hand in: the answer, the text report's own sentences and tables, the figure and the method."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.moments.source import Label, parts_of
from fitline.show.document import Block, Code, Document, Heading, Image, Paragraph, ReportTable, document
from fitline.show.export.answers import Asked
from fitline.show.export.wide_tables import in_parts
from fitline.show.notes import few_notes, rows_used
from fitline.show.numbers import equation, term
from fitline.show.quantities_report import findings, groups_finding
from fitline.show.rounding import slope_found, slope_of
from fitline.stats.references import cited_in
from fitline.stats.variables import Variables
from fitline.text import Audience, counted, listed, number, printable, quoted

if TYPE_CHECKING:
    from fitline.learn.descent import Descent
    from fitline.show.lines_report import Slopes

_MOST_ANSWERS = 3
_NO_RECORD = (
    "The model was saved with no record of how its rows were chosen, so others may have been left out."
)


class Account(NamedTuple):
    """What an exported report says beyond the text report."""

    answer: str
    method: str
    variables: Variables
    rows: int
    skipped: int
    notes: Sequence[str] | None = ()  # how the rows were chosen and read; None if that was not recorded
    noun: str = "row"


def contents(
    account: Account,
    report: Document,
    picture: Image | None,
    predictions: Document,
    call: str | None,
    asked: Asked | None = None,
) -> Document:
    """The figure follows the results, and comes before the report's first heading.

    If the predictions are what was `asked` for, they are the results, and the line comes after them.
    """
    first = next((at for at, block in enumerate(report) if isinstance(block, Heading)), len(report))
    if asked:
        line = Heading("The line"), Paragraph([account.answer]), *report
        body = [Paragraph([asked.answer], strong=True), *predictions, picture, *line]
    else:
        listed_too = [Heading("Predictions"), *predictions] if predictions else []
        body = [
            Paragraph([account.answer], strong=True),
            *report[:first],
            picture,
            *listed_too,
            *report[first:],
        ]
    blocks = document(
        *(
            part
            for block in body
            for part in (in_parts(block) if isinstance(block, ReportTable) else [block])
        ),
        Heading("What was left out"),
        Paragraph(_left_out(account, "line" if asked else "result")),
        Paragraph(asked.notes) if asked else None,
        Heading("Method"),
        Paragraph([account.method]),
    )
    if references := cited_in(account.method):
        blocks += Heading("References"), *(Paragraph([reference]) for reference in references)
    if call:
        blocks += Heading("The call that made it"), Code(call)
    return blocks


def _left_out(account: Account, what: str) -> list[str]:
    variables = account.variables
    noun, weighted = "value" if variables.y_columns else account.noun, variables.weighting == "weights"
    used = f"The {what} rests on {rows_used(account.rows, account.skipped, weighted=weighted, noun=noun)}."
    if account.notes is None:
        return [used, _NO_RECORD]
    if account.notes or account.skipped:
        return [used, *few_notes(account.notes, Audience.PAGE)]
    return [used, "None was left out for a missing value."]


def reworded(block: Block, change: Callable[[str], str]) -> Block:
    match block:
        case Paragraph():
            return block._replace(texts=list(map(change, block.texts)))
        case ReportTable():
            return block._replace(rows=[list(map(change, row)) for row in block.rows])
        case Image():
            return block._replace(description=change(block.description))
    return block._replace(text=change(block.text))


def title_of(variables: Variables) -> str:
    x, y = (term(axis.name, None, log=axis.log) for axis in variables[:2])
    by = f", by {printable(listed(parts_of(variables.group_name)))}" if variables.group_name else ""
    return f"{y} against {x}{_within(variables)}{by}"


def _within(variables: Variables) -> str:
    """A shared slope can have the opposite sign to the plain one, so it is never stated without this."""
    return f" within each {printable(variables.within)}" if variables.within else ""


def _on_which_slope(model: LineTable) -> str:
    return f" This rests on the slope{within}." if (within := _within(model.variables)) else ""


def line_answer(model: LineTable, group: Label | None) -> str:
    whose = "" if group is None else f" for {quoted(group)}"
    if model.problem:
        return f"There is no line{whose}."
    if said := findings(model):
        return " ".join([f"For {quoted(group)}:", *said] if whose else said) + _on_which_slope(model)
    found = slope_found(model, model.x_range, with_error=True)
    return f"The slope {slope_of(model.variables)}{_within(model.variables)}{whose} is {found}."


def groups_answer(models: LineTable) -> str:
    lines = models.with_lines
    if not len(lines):
        return "No group has a line."
    if models.spec.derive or models.spec.crosses:
        return groups_finding(models) + _on_which_slope(models)
    x_range = models.whole_range

    def found(line: int) -> str:
        slope = slope_found(models[line], x_range, with_r_squared=False)
        return f"{slope} for {quoted((models.labels or ())[line])}"

    start = f"The slope {slope_of(models.variables)}{_within(models.variables)}"
    if len(lines) <= _MOST_ANSWERS:
        return f"{start} is {listed(map(found, lines))}."
    least, most = lines[np.argsort(models.estimate.slope[lines])[[0, -1]]]
    return f"{start}, over {counted(len(lines), 'line')}, runs from {found(least)} to {found(most)}."


def lines_answer(slopes: "Slopes", noun: str, count: int) -> str:
    """The range of the slopes of `count` lines. `slopes` need hold only the least and the greatest."""
    if not count:
        return f"No {noun} has a line."
    slope, _, name = slopes.as_read()
    return (
        f"Over {counted(count, noun)}, the {printable(name)} {slope_of(slopes.variables)} runs from "
        f"{number(np.nanmin(slope), 3)} to {number(np.nanmax(slope), 3)}."
    )


def descent_answer(runs: Sequence["Descent"], model: LineTable) -> str:
    lined = [run for run in runs if run.outcome != "diverged"]
    if not lined:
        when = " in every run" if len(runs) > 1 else ""
        return f"Gradient descent diverged{when}, and so learned no line."
    run = min(lined, key=lambda run: run.distance)
    line = equation(run.last, model.variables, model.x_range, least=4)
    which = "gradient descent" if len(runs) == 1 else f"the nearest of {len(runs)} descents to the minimum"
    scaled = " on scaled x" if run.scaled else ""
    state = "had converged to" if run.outcome == "converged" else "had not converged, and stood at"
    return (
        f"After {counted(run.steps, 'step')} at learning rate "
        f"{run.learning_rate:.15g}{scaled}, {which} {state} {line}."
    )


def descent_method(runs: Sequence["Descent"]) -> str:
    first = runs[0]
    rates = listed(dict.fromkeys(f"{run.learning_rate:.15g}" for run in runs))
    starts = listed(dict.fromkeys("({:.6g}, {:.6g})".format(*run.path[0]) for run in runs))
    sizes = dict.fromkeys(
        counted(run.batch_size, "row") if run.batch_size else "all the rows" for run in runs
    )
    cost = "the cost J = (1/2m) Σ (θ0 + θ1 x − y)²" if first.squared else first.loss.title
    if first.scaled:
        cost += ", with x scaled"
    return (
        f"The line θ0 + θ1 x was learned by gradient descent on {cost}, "
        f"from (θ0, θ1) = {starts}, at learning rate {rates}, using {listed(sizes)} in each step."
    )
