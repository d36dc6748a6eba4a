"""The one table of options that do not combine. docs/command.md prints it.

What a method accepts is said in its own file.
"""

from collections.abc import Collection
from typing import NamedTuple

from fitline.exceptions import OptionError

# Not keywords, but what some of their values amount to.
GRID, ESTIMATED_ERRORS, OTHER_METHOD = "a grid", "--errors hc3, ar1 or blocks", "another cost or method"
WEIGHT_COLUMN, DASK = "a column of weights", "a Dask frame"
_READING = ("where", "missing", "skip", "lines", "sheet", "encoding", "decimal", "date_format", "progress")


class Conflict(NamedTuple):
    """Any of the `first` with any of the `second`. The reason may name the two, as {first} and {second}."""

    first: tuple[str, ...]
    second: tuple[str, ...]
    reason: str


CONFLICTS = [
    Conflict(
        ("weights",),
        ("sigma",),
        "Give weights (relative) or sigma (known errors), not both: each sets a row's weight.",
    ),
    Conflict(
        ("within",),
        ("season",),
        "--within and --season each say which rows have an intercept of their own. Keep one.",
    ),
    Conflict(
        ("within", "season"),
        ("through",),
        "{first} gives parallel lines, which cannot all pass through one point. Keep one option.",
    ),
    Conflict(
        ("within", "season"),
        ("window",),
        "A window has one intercept, so it cannot honour {first}. --by gives each group its own windows.",
    ),
    Conflict(("cluster",), ("errors",), "--cluster and --errors each choose the errors. Keep one."),
    Conflict(
        ("sigma",),
        ("cluster", ESTIMATED_ERRORS),
        "sigma says that the errors are known, so there is nothing for {second} to estimate. "
        "Give 1/sigma² as weights instead.",
    ),
    Conflict(
        ("cluster", "sigma_x"),
        ("window", GRID),
        "{first} names a column, and neither a window nor a grid carries it. "
        "Label the rows of each line, and give those labels to --by.",
    ),
    Conflict(
        ("calibration",),
        ("cluster",),
        "A calibration's lack-of-fit test and limits take the standards as independent, so they cannot "
        "honour --cluster. Keep one, or fit a curve for each cluster with --by.",
    ),
    Conflict(
        ("calibration",),
        (OTHER_METHOD,),
        "A calibration's lack-of-fit test and limits belong to least squares. Leave out one of the two.",
    ),
    Conflict(
        ("calibration",),
        ("within", "season", "window", GRID),
        "A calibration judges one line against its own standards, so it cannot go with {second}. "
        "For a curve for each plate or run, use --by.",
    ),
    Conflict(
        ("across",),
        ("-x", "-y"),
        "--across takes x from the headers and y from their cells. Leave out {second}.",
    ),
    Conflict(
        ("across",),
        (WEIGHT_COLUMN, "sigma", "sigma_x"),
        "--across reads no weight or error for each cell, so it cannot honour {second}. "
        "Leave it out, or weight by a rule such as 1/y^2.",
    ),
    Conflict(
        ("across",),
        ("scheduler", DASK),
        "--across reads its table on this machine, so it cannot go with {second}. Give the files alone.",
    ),
    Conflict(
        (GRID,),
        ("data", "across", "by", "window", "within", "season", "scheduler", *_READING),
        "{second} applies to the rows of a table, but a grid is an array whose cells each get one line. "
        "Leave out {second}, or fit a table without axis.",
    ),
    Conflict(
        ("at", "save", "residuals", "checks"),
        ("window",),
        "{first} is for one line or a line for each group, but --window gives one for each row. "
        "Leave it out, or fit one window alone, with --where or --lines.",
    ),
    Conflict(
        ("part",),
        ("within", "season", "window", GRID),
        "--part chooses the rows of one line, or of each with --by, so it cannot go with {second}. "
        "Keep one, or choose a range of x with --where.",
    ),
    Conflict(
        ("derive", "crosses"),
        ("window", GRID),
        "{first} is for one line or a line for each group. "
        "Label the rows of each line, and give those labels to --by.",
    ),
    Conflict(
        ("residuals",),
        ("scheduler",),
        "The rows themselves are needed for --residuals, but with Dask only their sums come back.",
    ),
]


def refuse_conflicts(given: Collection[str]) -> None:
    """`given` has the name of each option that was."""
    for conflict in CONFLICTS if len(given) > 1 else ():
        first = [name for name in conflict.first if name in given]
        second = [name for name in conflict.second if name in given]
        if first and second:
            spell = str if GRID in given else as_option  # only Python has grids
            raise OptionError(conflict.reason.format(first=spell(first[0]), second=spell(second[0])))


def as_option(name: str) -> str:
    return "--" + name.replace("_", "-") if name.isidentifier() else name
