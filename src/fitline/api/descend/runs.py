"""The results of `descend`."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.export import Reportable
from fitline.api.inline import Animation
from fitline.api.keys import flat_frame, frame_of
from fitline.api.predict import Predictions
from fitline.api.predicting import Predicting
from fitline.api.result import LineLettering, Several, look
from fitline.api.schema import KEYS, Key
from fitline.data.output import FilePath, refuse_overwriting, require_ending, whole_file
from fitline.data.rows import DataRows
from fitline.exceptions import DivergedError, OptionError
from fitline.learn.descent import Descent
from fitline.learn.judge import Outcome
from fitline.methods import method_of, offers
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.exact import defined
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.show.descent_report import run_report, runs_report
from fitline.show.document import Document, document, formula, paragraph
from fitline.show.export.contents import Account, descent_answer, descent_method
from fitline.show.numbers import rate
from fitline.show.terminal_plots import cost_plot, sketch
from fitline.stats.estimate import Estimate
from fitline.text import Audience, counted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DETAILS = (
    "outcome steps learning_rate max_learning_rate fastest_learning_rate scaled start distance steps_needed "
    "cost_function threshold batch_size seed hover"
)


class Best(NamedTuple):
    """The line of least cost."""

    intercept: float | None
    slope: float | None
    cost: float | None


class Walk(NamedTuple):
    """The steps of one or more descents, and the data that they ran on."""

    descents: Sequence[Descent]
    centred: Centred
    dataset: DataRows

    def account(self, model: LineTable) -> Account:
        about = model.variables, model.rows, model.skipped, self.dataset.summary.how_read
        return Account(descent_answer(self.descents, model), descent_method(self.descents), *about)


class _Descents(Reportable):
    """The figures of one descent or several."""

    _walk: Walk | None  # None for a saved model

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[LineLettering]
    ) -> "Figure":
        """Draw the panels "line", "path" (over the contours) and "cost"; or the path on the "bowl"."""
        from fitline.show.figures.descent import descent_figure

        descents, c, dataset = self._walked()
        summary = dataset.summary
        return descent_figure(descents, c, summary.variables, summary.points, look(labels), panel, ax)

    def animate(
        self, path: FilePath | None = None, panel: str | None = None, **labels: Unpack[LineLettering]
    ) -> Animation | None:
        """Write the figure as a moving GIF. Without a path, return it for a notebook to play."""
        from fitline.show.figures.animation import write_animation

        descents, c, dataset = self._walked()
        if labels.get("dpi") is not None:
            raise OptionError("A moving GIF has one resolution. Leave out dpi, and set its size instead.")
        if path is not None:
            require_ending(path, ".gif")
            refuse_overwriting([path], dataset.inputs)
        summary = dataset.summary
        drawn = io.BytesIO()  # so that a program killed while it draws leaves no draft
        write_animation(descents, c, summary.variables, summary.points, look(labels), drawn, panel)
        if path is None:
            return Animation(drawn.getvalue())
        with whole_file(path) as file:
            file.write(drawn.getvalue())
        return None

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        descents, _, dataset = self._walked()
        nearest = min(descents, key=lambda run: (run.outcome == "diverged", run.distance))
        lines = [] if nearest.outcome == "diverged" else [(None, nearest.last)]
        summary = dataset.summary
        return [
            sketch(lines, summary.variables, summary.points, summary.rows, width),
            cost_plot(descents, width),
        ]

    def _walked(self) -> Walk:
        if self._walk is None:
            raise OptionError(
                "A saved model holds the line, but not the steps that led to it. Descend again."
            )
        return self._walk


class Run(_Descents, Predicting):
    """One descent of `descend`. A diverged run has no line: its intercept, slope and cost are None.

    Examples
    --------
    >>> run = fitline.descend([-1, 1], [0, 8], learning_rate=0.5, steps=2)
    >>> run.theta, run.costs
    (array([3., 3.]), array([16.,  4.,  1.]))
    """

    rows: Key[int] = KEYS["rows"]
    skipped: Key[int] = KEYS["skipped"]
    intercept: Key[float | None] = KEYS["intercept"]
    slope: Key[float | None] = KEYS["slope"]
    cost: Key[float | None] = KEYS["cost"]

    def __init__(
        self, model: LineTable, dataset: DataRows | None, details: Mapping[str, Any], walk: Walk | None = None
    ) -> None:
        super().__init__(model, dataset)
        self._walk = walk
        self.outcome: Outcome = details["outcome"]
        self.steps: int = details["steps"]
        self.learning_rate: float = details["learning_rate"]
        self.max_learning_rate: float | None = details["max_learning_rate"]  # for scaled x, if it was scaled
        self.fastest_learning_rate: float | None = details["fastest_learning_rate"]
        self.scaled: bool = details["scaled"]
        self.start: list[float | None] = details["start"]
        self.distance: float | None = details["distance"]  # from the best line, as an RMS over the data
        self.steps_needed: int | None = details["steps_needed"]  # further steps, until it has converged
        self.best = Best(**details["best"])
        self.cost_function: str = model.method.name
        # Models saved in format 1 have none of the rest.
        self.threshold: float | None = details.get("threshold")  # of Huber's cost
        self.batch_size: int | None = details.get("batch_size")
        self.seed: int | None = details.get("seed")  # that shuffled the batches
        self.hover: float | None = details.get("hover")  # the RMS distance over the last half of the steps

    @classmethod
    def of(
        cls, descent: Descent, dataset: DataRows, c: Centred, through: tuple[float, float] | None
    ) -> "Run":
        summary, bowl, diverged = dataset.summary, descent.bowl, descent.outcome == "diverged"
        estimate = Estimate() if diverged else Estimate.of(descent.last, cost=descent.costs[-1])
        least, most = (float(ends[0]) for ends in summary.moments.x_range)
        spec = FitSpec(method_of(offers()[descent.loss.name]), "classical", through=through)
        counts = c.rows, summary.skipped
        model = LineTable(summary.variables, spec, estimate, (least, most), *counts, by_descent=True)
        needed = limit = fastest = math.nan
        if descent.foreseeable:
            needed = descent.steps_needed()
            limit, fastest = bowl.max_learning_rate, descent.fastest_learning_rate
        best = Best(defined(descent.best.intercept), defined(descent.best.slope), defined(bowl.least_cost))
        details = {
            "outcome": descent.outcome,
            "steps": descent.steps,
            "learning_rate": descent.learning_rate,
            "max_learning_rate": defined(limit or math.nan),
            "fastest_learning_rate": defined(fastest or math.nan),
            "scaled": descent.scaled,
            "start": list(map(defined, descent.path[0])),
            "distance": None if diverged else defined(descent.distance),
            "steps_needed": int(needed) if math.isfinite(needed) else None,
            "threshold": descent.loss.threshold,
            "batch_size": descent.batch_size,
            "seed": descent.seed,
            "hover": descent.hover and defined(descent.hover),
            "best": best._asdict(),
        }
        return cls(model, dataset, details, Walk([descent], c, dataset))

    @property
    def line(self) -> Line:
        """The straight line at which the run ended."""
        return self._predictor().line

    @property
    def theta(self) -> Array:
        """(θ0, θ1) where the run ended."""
        return np.array([self.line.intercept, self.line.slope])

    @property
    def path(self) -> Array:
        """(θ0, θ1) at the start and after each step, one row each."""
        return self._walked().descents[0].path

    @property
    def costs(self) -> Array:
        """J at the start and after each step."""
        return self._walked().descents[0].costs

    def history(self) -> "pl.DataFrame":
        """A polars frame of step, theta0, theta1, cost and step_length."""
        with np.errstate(over="ignore", invalid="ignore"):
            lengths = np.hypot(*np.diff(self.path, axis=0, prepend=math.nan).T)
        columns = np.arange(len(lengths)), *self.path.T, self.costs, lengths
        return frame_of(dict(zip(["step", "theta0", "theta1", "cost", "step_length"], columns, strict=True)))

    def to_dict(self) -> dict[str, Any]:
        figures = self._attributes("rows skipped intercept slope cost") | self._details()
        return figures | self._attributes("x_name y_name x_unit y_unit through notes")

    def to_frame(self) -> "pl.DataFrame":
        """The figures as one row of a polars frame."""
        return flat_frame([self._row()])

    def _document(self, audience: Audience) -> Document:
        if self._walk is None:
            return document(
                formula(self._headline()), paragraph(f"Learned from {counted(self.rows, 'row')}.")
            )
        return run_report(self._walk.descents[0], self._table, self.notes, audience)

    def _account(self, labels: Mapping[str, Any]) -> Account:
        return self._walked().account(self._table)

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[LineLettering]
    ) -> "Figure":
        """Draw the descent: "line", "path" and "cost", or "bowl". A saved model has its line alone."""
        if self._walk is not None:
            return super().plot(panel, ax=ax, **labels)
        from fitline.show.figures.fit import fit_figure

        return fit_figure(self._table.as_many(), None, look(labels), panel, ax)

    def _details(self) -> dict[str, Any]:
        return self._attributes(_DETAILS) | {"best": self.best._asdict()}

    def _row(self) -> dict[str, Any]:
        start = dict(zip(("intercept", "slope"), self.start, strict=True))
        return self._attributes("rows skipped intercept slope cost") | self._details() | {"start": start}

    def _saved(self) -> model_file.Contents:
        return model_file.Contents("run", self._predictor().as_many(), self._details())

    def _predictor(self) -> LineTable:
        if self.outcome == "diverged":
            bound = f"below {rate(self.max_learning_rate)}" if self.max_learning_rate else "smaller"
            raise DivergedError(
                f"The descent diverged, so it has no line. For these data the learning rate must be "
                f"{bound}; or leave it out, and one that works is chosen."
            )
        return self._table

    def _headline(self) -> str:
        how = f"{self.outcome} after {counted(self.steps, 'step')} at learning rate {self.learning_rate!r}"
        return how if self.outcome == "diverged" else f"{super()._headline()}, {how}"


class Runs(_Descents, Several[Run]):
    """A sequence of `Run` on the same data, to compare.

    Examples
    --------
    >>> runs = fitline.descend([1, 2, 3], [3, 5, 7], learning_rate=[0.1, 1])
    >>> [run.outcome for run in runs]
    ['converged', 'diverged']
    """

    _walk: Walk

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs, self._inputs = list(runs), runs[0]._inputs
        self._walk = runs[0]._walked()._replace(descents=[run._walked().descents[0] for run in runs])

    def predict(self, x: Any) -> Predictions:
        """The y at these x of every run that has a line. Runs are numbered from 1."""
        usable = {n: run for n, run in enumerate(self, 1) if run.outcome != "diverged"}
        if not usable:
            return self[0].predict(x)  # raises DivergedError
        return Predictions.joined([run.predict(x) for run in usable.values()], "run", list(usable))

    def history(self) -> "pl.DataFrame":
        """Each run's history, with its number from 1, its learning rate, and any batch size."""
        import polars as pl

        parts = (
            run.history().with_columns(run=n, learning_rate=run.learning_rate)
            for n, run in enumerate(self, 1)
        )
        history = pl.concat(parts)
        if not any(run.batch_size for run in self):
            return history
        sizes = {n: run.batch_size or run.rows for n, run in enumerate(self, 1)}
        return history.with_columns(batch_size=pl.col("run").replace_strict(sizes))

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame with a row for each run."""
        return flat_frame([run._row() for run in self.runs])

    def _document(self, audience: Audience) -> Document:
        return runs_report(self._walk.descents, self.runs[0]._table, self.runs[0].notes, audience)

    def _account(self, labels: Mapping[str, Any]) -> Account:
        return self._walk.account(self.runs[0]._table)

    def _headline(self) -> str:
        return ", ".join(run.outcome for run in self.runs)
