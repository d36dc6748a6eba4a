"""`diagnose`: whether a student's own descent is right, and if not, which mistake it has."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.dataset import ReadingOptions, gather, require_line
from fitline.api.diagnose.costs import judge_costs
from fitline.api.diagnose.digits import Typed
from fitline.api.diagnose.forms import Given, untracked
from fitline.api.diagnose.functions import OwnRun, judge_functions
from fitline.api.diagnose.runs import judge_best, judge_path, judge_theta
from fitline.api.keys import flat_frame
from fitline.api.options import positive, whole_number
from fitline.api.result import Lettering, Result, look
from fitline.data.request import Reading
from fitline.data.rows import DataRows
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Wanted
from fitline.exceptions import DataError, OptionError
from fitline.learn.bowl import Bowl
from fitline.learn.descent import MOST_STEPS
from fitline.learn.mistakes import Mistake
from fitline.learn.replay import Exercise
from fitline.moments.exact_moments import Centred
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, headline, hinted, message
from fitline.show.document import Document, document, paragraph
from fitline.show.function_report import of_doubled_steps
from fitline.show.notes import few_notes
from fitline.text import Audience, quoted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_ROWS = 1_000_000
_MOST_ROWS_FOR_FUNCTIONS = 5_000  # one that broadcasts makes a table of this many squared


class Diagnosis(Result):
    """`mistake` is the first that was found. `alternatives` are those that the evidence fits as well.
    `parts` has each part's mistake, or None. As a condition, a diagnosis is true if it is `correct`.

    Examples
    --------
    >>> fitline.diagnose([1, 2, 3], [2, 3, 7], theta=(0.4, 0.9666667), learning_rate=0.1, steps=1).correct
    True
    """

    def __init__(
        self, parts: Mapping[str, Finding], lead: Finding | None, dataset: DataRows, c: Centred, hints: bool
    ) -> None:
        findings = [hinted(each) if hints else each for each in parts.values()]
        last = findings[-1] if lead is None else lead._replace(unseen=findings[-1].unseen)
        findings = findings if lead is None else [lead, *findings]
        self._findings, self._dataset, self._centred = findings, dataset, c
        self.parts = {name: next(iter(each.mistakes), None) for name, each in parts.items()}
        self._main = next((each for each in findings if each.mistakes), last)
        self._drawn = next((each for each in findings if each.theirs is not None), None)
        self.correct = not self._main.mistakes
        self.mistake: Mistake | None = next(iter(self._main.mistakes), None)
        self.alternatives = list(self._main.mistakes[1:] or self._main.unseen)
        self.message = "\n\n".join(map(message, findings))
        self.rows, self.skipped, self.notes = c.rows, dataset.summary.skipped, list(dataset.summary.notes)

    def __bool__(self) -> bool:
        return self.correct

    def to_dict(self) -> dict[str, Any]:
        return self._attributes("correct mistake alternatives parts message rows skipped notes")

    def to_frame(self) -> "pl.DataFrame":
        """The verdict as one row of a polars frame."""
        row = self._attributes("correct mistake message rows skipped")
        return flat_frame([row | {"alternatives": " ".join(self.alternatives)}])

    def _document(self, audience: Audience) -> Document:
        parts = [paragraph(*message(each).splitlines()) for each in self._findings]
        return document(*parts, paragraph(*few_notes(self.notes, audience)))

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Lettering]
    ) -> "Figure":
        """The student's descent over the right one. The panels are "line", "path" and "gap".

        With hints, only the student's own is drawn, and there is no "gap".
        """
        from fitline.show.figures.diagnosis import diagnosis_figure

        if self._drawn is None:
            raise OptionError("The figure shows a descent. Give diagnose a path or a theta.")
        summary = self._dataset.summary
        return diagnosis_figure(
            self._drawn, self._centred, summary.variables, summary.points, look(labels), panel, ax
        )

    def _headline(self) -> str:
        return headline(self._main)

    @property
    def _drawable(self) -> bool:
        return self._drawn is not None


def diagnose(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    cost: Callable[..., Any] | None = None,
    gradient: Callable[..., Any] | None = None,
    step: Callable[..., Any] | None = None,
    descent: Callable[..., Any] | None = None,
    path: Any = None,
    theta: Any = None,
    costs: Any = None,
    learning_rate: float | None = None,
    steps: int | None = None,
    start: Any = None,
    scale: bool = False,
    hints: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Diagnosis:
    """Check your own gradient descent: make each usual mistake on the same data, and compare.

    x, y, data       As for `fit`. x may have its column of ones.
    cost, gradient   Your functions, such as of (X, y, theta), (x, y, w, b) or (m, b, points).
    step, descent    Your function for one update, or for the whole loop, which also takes the rate and steps.
    path             Your (θ0, θ1) after each step, with or without the start; or a file of them.
    theta            Your final (θ0, θ1), which is judged to the digits that it has.
    costs            Your J after each step, with or without the start; or a file of them.
    learning_rate, steps, start   How you ran. The start is (0, 0), or a path's first row.
    scale            You descended on scaled x, and turned θ back into the data's units.
    hints            Name the mistake, but leave out the right values.

    Examples
    --------
    >>> fitline.diagnose([1, 2, 3], [2, 3, 7], theta=(1.2, 2.9), learning_rate=0.1, steps=1).mistake
    'sum_not_mean'
    """
    functions = {"cost": cost, "gradient": gradient, "step": step, "descent": descent}
    functions = {name: each for name, each in functions.items() if each is not None}
    if costs is not None and learning_rate is None:
        raise OptionError("To judge a history of J, give the learning rate.")
    if scale and learning_rate is None and descent is None:
        raise OptionError("scale says how a descent ran. Give its learning rate too.")
    if path is None and theta is None and costs is None:
        if not functions:
            raise OptionError(
                "There is nothing to diagnose. Give your final theta or your "
                "path; from Python, also your cost, gradient, step or descent."
            )
        if learning_rate is None and steps is not None:
            raise OptionError("The steps describe a run. Give its learning rate too.")
    if theta is not None and path is None and (learning_rate is None) != (steps is None):
        raise OptionError("To judge a final theta, give both the learning rate and the number of steps.")
    alpha = None if learning_rate is None else positive(learning_rate, "The learning rate")
    steps = None if steps is None else whole_number(steps, "steps", MOST_STEPS)
    first = None if start is None else _one_theta(start, "start").values[0]
    if first is not None and not np.isfinite(first).all():
        raise OptionError(f"start must be finite, but it is {quoted(start)}.")

    dataset = gather(_without_ones(untracked(x)), untracked(y), data, reading, rows_for="a diagnosis")
    c = dataset.summary.moments.exactly().centred(None)
    require_line(dataset, c.problem, False)
    xs, ys = _columns(dataset, _MOST_ROWS_FOR_FUNCTIONS if functions else _MOST_ROWS)
    bowl = Bowl.of(c)
    variables = dataset.summary.variables
    passed = {"x": x, "y": y, "points": data, "theta": theta if start is None else start, **functions}
    given = Given(xs, ys, (variables.x.name, variables.y.name), passed)
    own_run = OwnRun(np.zeros(2) if first is None else first, alpha, steps, scale)
    with np.errstate(all="ignore"):  # mistakes overflow
        parts, lead, factor = judge_functions(functions, given, bowl, own_run)
        alpha = None if alpha is None else factor * alpha  # the mean squared error's steps are J's at 2α
        if path is not None:
            parts["path"] = judge_path(_path(path), xs, ys, bowl, first, alpha, steps, scale)
        if costs is not None and own_run.rate is not None:
            exercise = Exercise(xs, ys, own_run.start, own_run.rate, 0)
            parts["costs"] = judge_costs(_costs(costs), exercise, bowl, steps, scale)
        if theta is not None and (alpha is None or steps is None):
            if path is not None:
                raise OptionError("To judge a theta beside a path, give the learning rate and the steps.")
            parts["theta"] = judge_best(_one_theta(theta, "theta"), xs, ys, bowl)
        elif theta is not None and alpha is not None and steps is not None:
            exercise = Exercise(xs, ys, own_run.start, alpha, steps)
            parts["theta"] = judge_theta(_one_theta(theta, "theta"), exercise, bowl, scale)
    if factor == 2 and alpha is not None:
        parts |= {name: of_doubled_steps(parts[name]) for name in ("path", "theta") if name in parts}
    return Diagnosis(parts, lead, dataset, c, hints)


def _without_ones(x: Any) -> Any:
    shape = list(getattr(x, "shape", ()))
    return (
        np.asarray(x)[:, 1] if len(shape) == 2 and shape[1] == 2 and (np.asarray(x)[:, 0] == 1).all() else x
    )


def _columns(dataset: DataRows, most: int) -> tuple[Array, Array]:
    if dataset.summary.rows > most:
        raise DataError(
            f"This diagnosis takes up to {most:,} rows, but there are "
            f"{dataset.summary.rows:,}. Run your code on fewer, and give those."
        )
    parts = [used for _, used in dataset.read()]
    x, y = (
        np.concatenate([part[axis] for part in parts]).astype(float) + dataset.origin[axis] for axis in (0, 1)
    )
    return x, y


def _one_theta(given: Any, name: str) -> Typed:
    try:
        parts = given if isinstance(given, list | tuple) else [given]
        with np.errstate(over="ignore"):
            return Typed.of(
                np.concatenate([np.ravel(np.asarray(untracked(part))) for part in parts]).reshape(1, 2)
            )
    except (TypeError, ValueError, ArithmeticError):
        raise OptionError(f"{name} must be two numbers, θ0 and θ1, but it is {quoted(given)}.") from None


def _path(given: Any) -> Typed:
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        given = _table_of_thetas(given)
    try:
        rows = np.asarray(given, float)
        rows = rows.reshape(len(rows), -1)
    except (TypeError, ValueError):
        rows = np.empty((0, 0))
    rows = rows.T if len(rows) == 2 != rows.shape[1] else rows
    if rows.shape[1] != 2 or not 0 < len(rows) <= MOST_STEPS + 1:
        raise OptionError(
            f"path must have θ0 and θ1 for each of up to {MOST_STEPS:,} steps, but it is {quoted(given)}."
        )
    return Typed.of(rows)


def _table_of_thetas(table: Any) -> Array:
    """The columns theta0 and theta1, or b and w, or the only two."""
    for names in (("theta0", "theta1"), ("b", "w")):
        with suppress(DataError, OptionError):
            return np.column_stack(_columns(gather(*names, table, {}), MOST_STEPS + 1))
    try:
        return np.column_stack(_columns(gather(None, None, table, {}), MOST_STEPS + 1))
    except (DataError, OptionError) as error:
        raise DataError(
            f"The path needs columns named theta0 and theta1, or just those two. {error}"
        ) from None


def _costs(given: Any) -> Typed:
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        given = _table_of_costs(given)
    try:
        costs = np.asarray(given, float)
    except (TypeError, ValueError):
        costs = np.empty(0)
    if not 0 < costs.size <= MOST_STEPS + 1 or costs.size not in costs.shape:
        raise OptionError(
            f"costs must have J for each of up to {MOST_STEPS:,} steps, but it is {quoted(given)}."
        )
    return Typed.of(costs.reshape(-1, 1))


def _table_of_costs(table: Any) -> Array:
    """The column cost or J, or the last of one or two."""
    header = opened(table, Wanted((), 1), Reading(), None).header
    column = next((name for name in header if name.lower() in ("cost", "j")), len(header))
    if isinstance(column, int) and column > 2:
        raise DataError(f"The history of J has {column} columns, so one must be named cost or J.")
    return _columns(gather(column, column, table, {}), MOST_STEPS + 1)[1]
