"""`cost`: J(θ0, θ1) for one data set, as a function."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.dataset import ReadingOptions, gather, require_line
from fitline.api.examples import cost_named, examples_of, is_squared
from fitline.api.keys import flat_frame
from fitline.api.options import as_theta, fixed_point
from fitline.api.result import Lettering, Result, look
from fitline.data.partitions import paired_in_memory
from fitline.data.rows import DataRows
from fitline.exceptions import DataError, OptionError
from fitline.learn import cost as textbook
from fitline.learn.bowl import Bowl
from fitline.learn.examples import Examples
from fitline.learn.losses import SQUARED
from fitline.moments.exact import defined
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.moments.values import flat
from fitline.show.cost_report import Scored, cost_report
from fitline.show.document import Document
from fitline.text import Audience, counted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Cost(Result):
    """The cost J of the line θ0 + θ1·x. Call it as J(θ0, θ1) or J(θ); through a fixed point, as J(θ1).

    Examples
    --------
    >>> J = fitline.cost([1, 2, 3], [1, 2, 3])
    >>> J(1, 1), J.gradient(1, 1)
    (0.5, array([1., 2.]))
    """

    def __init__(
        self,
        dataset: DataRows,
        c: Centred,
        examples: Examples | None = None,
        thetas: Sequence[tuple[float, float]] = (),
    ) -> None:
        """`examples` is None for the squared cost, which needs only the moments."""
        self._dataset, self._centred, self._examples, self._thetas = dataset, c, examples, thetas
        self._loss, self._bowl = (examples.loss, examples.bowl()) if examples else (SQUARED, Bowl.of(c))
        self.cost_function, self.threshold = self._loss.name, self._loss.threshold
        summary = dataset.summary
        self.rows, self.skipped, self.notes = c.rows, summary.skipped, list(summary.notes)
        self.x_name, self.y_name = summary.variables.x.name, summary.variables.y.name

    def __call__(self, *theta: Any) -> Any:
        """J at one θ, exactly; or at arrays of θ0 and θ1, for a grid."""
        parts = self._parameters(theta)
        if not any(map(np.ndim, parts)):
            return self._cost_and_gradient(as_theta(parts, "θ", self._centred))[0]
        theta0, theta1 = np.asarray(parts[0], float), np.asarray(parts[-1], float)
        return self._bowl.cost(0 * theta0 if self._centred.pinned else theta0, theta1)

    def gradient(self, *theta: Any) -> Array:
        """[∂J/∂θ0, ∂J/∂θ1]; through a fixed point, [dJ/dθ1]."""
        parts = [np.asarray(part).item() if np.size(part) == 1 else part for part in self._parameters(theta)]
        return np.array(self._cost_and_gradient(as_theta(parts, "θ", self._centred))[1:])

    def at(self, *thetas: Any) -> "Cost":
        """The same cost with these θ chosen: its report, `to_dict` and figure then show them."""
        chosen = [as_theta(theta, "θ", self._centred) for theta in thetas]
        return Cost(self._dataset, self._centred, self._examples, chosen)

    def to_dict(self) -> dict[str, Any]:
        points = self._points()
        chosen = points[0] if len(points) == 1 else {"points": points}
        return chosen | self._attributes("rows skipped x_name y_name cost_function threshold notes")

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame with a row for each chosen θ."""
        names = ("theta0", "theta1")[-self._centred.parameters :]
        rows = [
            point | {"gradient": dict(zip(names, point["gradient"], strict=True))} for point in self._points()
        ]
        return flat_frame(rows)

    def _document(self, audience: Audience) -> Document:
        summary = self._dataset.summary
        unweighted = summary.points if summary.variables.weighting is None else None
        scored = Scored(self._centred, self._loss, self._bowl.least_cost, self._best, unweighted)
        return cost_report(scored, self._scores(), self.skipped, self.notes, audience)

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Lettering]
    ) -> "Figure":
        """Draw the line beside J. Panels: "line", "contours", "bowl"; through a point, "parabola"."""
        from fitline.show.figures.cost import cost_figure

        summary = self._dataset.summary
        chosen = [score[:3] for score in self._scores()]
        data = self._centred, summary.variables, summary.points
        return cost_figure(*data, self._bowl, self._best, chosen, look(labels), panel, ax)

    @property
    def _best(self) -> Line | None:
        if self._examples:
            return self._examples.best
        return self._centred.best_line() if self._centred.sd_x else None

    def _parameters(self, given: tuple[Any, ...]) -> list[Any]:
        packed = len(given) == 1 and not self._centred.pinned and np.ndim(given[0])
        parts = list(given[0] if packed else given)
        if not self._centred.parameters <= len(parts) <= 2:
            raise OptionError(f"J takes θ0 and θ1, but was given {counted(len(parts), 'value')}.")
        return parts

    def _cost_and_gradient(self, theta: tuple[float, float]) -> list[float]:
        if self._examples is None:
            return self._centred.cost_and_gradient(*theta)
        c = self._centred
        with np.errstate(over="ignore", invalid="ignore"):
            errors = self._examples.errors(Line(*theta, (c.mean_x, c.mean_y) if c.pinned else None))
            pulls, x = self._loss.pull(errors), self._examples.working(scaled=False)[0]
            gradient = [float(pulls.mean()), float(pulls @ x / len(x))]
            return [float(self._loss.cost(errors)), *gradient[-c.parameters :]]

    def _scores(self) -> list[tuple[Any, ...]]:
        """(θ0, θ1, J, *gradient) at each chosen θ."""
        return [(*theta, *self._cost_and_gradient(theta)) for theta in self._thetas]

    def _points(self) -> list[dict[str, Any]]:
        figures = [map(defined, score) for score in self._scores()]
        return [
            {"intercept": a, "slope": b, "cost": j, "gradient": gradient} for a, b, j, *gradient in figures
        ]

    def _headline(self) -> str:
        return f"J over {counted(self.rows, 'row')}"


def cost(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    through: Any = None,
    cost: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Cost:
    """Return the cost of a line on these data, as a function of θ0 and θ1.

    Parameters
    ----------
    x, y, data, through, **reading
        As for `fit`.
    cost : {"squared", "absolute", "huber"}, default "squared"
        Each use of the squared cost takes constant time; the others take a pass over the rows.

    Examples
    --------
    >>> fitline.cost([1, 2, 3], [1, 2, 3])(1, 1)
    0.5
    """
    method = cost_named(cost)
    rows_for = None if is_squared(method) else method.title
    dataset = gather(x, y, data, reading, rows_for=rows_for)
    c = dataset.summary.moments.exactly().centred(fixed_point(through, dataset.summary.variables))
    require_line(dataset, c.problem if rows_for else None, c.pinned)
    return Cost(dataset, c, examples_of(dataset, c, method, through) if rows_for else None)


def squared_error(theta: Array, x: Array, y: Array) -> float:
    """Return J = 1/(2m) · Σ (h(x) − y)², as a plain sum over the examples.

    Examples
    --------
    >>> fitline.squared_error([1, 1], [1, 2, 3], [1, 2, 3])
    0.5
    """
    return textbook.cost(*_flattened(theta, x, y))


def squared_error_gradient(theta: Array, x: Array, y: Array) -> Array:
    """Return ∂J/∂θ0 = 1/m · Σ (h(x) − y) and ∂J/∂θ1 = 1/m · Σ (h(x) − y)·x.

    Examples
    --------
    >>> fitline.squared_error_gradient([1, 1], [1, 2, 3], [1, 2, 3])
    array([1., 2.])
    """
    return textbook.gradient(*_flattened(theta, x, y))


def _flattened(theta: Array, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Make each one-dimensional, since a column minus a row would broadcast to a matrix."""
    x, y = paired_in_memory({"x": x, "y": y}).values()
    x, y = flat(np.asarray(x), "x"), flat(np.asarray(y), "y")
    if len(x) != len(y):
        raise DataError(f"x and y must be of equal length, but have {len(x):,} and {len(y):,} values.")
    return np.ravel(theta).astype(float), x, y
