"""The result of `fit`: one line of the table."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.fit.shared import SETTINGS, Fitted
from fitline.api.fit.table import Check, FittedTable, law_columns
from fitline.api.keys import Attribute, Interval, plain
from fitline.api.one_line import OneLine
from fitline.api.result import FitLettering, look
from fitline.exceptions import NoLineError
from fitline.methods.model import Model, Models
from fitline.show.fit_report import fit_report
from fitline.show.terminal_plots import sketch
from fitline.stats.rows import Points
from fitline.text import quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Fit(OneLine, Fitted):
    """The best line and its uncertainty. What is undefined is None; docs/methods.md defines each figure."""

    intercept_se = Attribute[float | None]()
    slope_se = Attribute[float | None]()
    intercept_ci = Attribute[Interval]()
    slope_ci = Attribute[Interval]()
    slope_p = Attribute[float | None]()
    residual_sd = Attribute[float | None]()
    r_squared = Attribute[float | None]()
    r_squared_kind = Attribute[str]()
    df = Attribute[float | None]()
    chi_squared = Attribute[float | None]()
    chi_squared_p = Attribute[float | None]()
    intercept_p = Attribute[float | None]()
    errors = Attribute[str]()
    classical_slope_se = Attribute[float | None]()
    rho = Attribute[float | None]()
    problem = Attribute[str | None]()

    def __init__(self, table: FittedTable, line: int = 0) -> None:
        self._table, self._line, self._dataset, self._model = table, line, table.dataset, table.models[line]
        labels = table.models.labels
        self.group = None if labels is None else labels[line]
        self._lines = None if labels is None else np.array([line])

    @property
    def law(self) -> dict[str, Any]:
        """After a fit to ln y: factor, and exponent or growth_rate with doubling_time or half_life."""
        return {name: plain(values[None])[0] for name, values in law_columns(self._model).items()}

    @property
    def checks(self) -> list[Check]:
        """Reasons to doubt the line: empty if none was found. The first use reads the rows again."""
        return self._table.checks(self._line)

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        """What the command prints with --json. `checks=False` saves reading the rows again."""
        return self._table.records(self._lines, checks)[0] | self._attributes(SETTINGS)

    def report(self, *, checks: bool | None = None) -> str:
        why_not = self.why_unchecked(checks)
        messages = [] if why_not else [check.message for check in self.checks]
        return fit_report(self._model, self.notes, messages, why_not, self._dataset.rows.place)

    def plot(
        self,
        panel: str | None = None,
        *,
        ax: "Axes | None" = None,
        checks: bool | None = None,
        **labels: Unpack[FitLettering],
    ) -> "Figure":
        """The data and the line, with residuals beneath; or the panel "line" or "residuals" alone."""
        from fitline.show.figures import fit_figure

        marks = [mark._replace(line=0) for mark in self._table.marks([self._line], checks)]
        return fit_figure(Models.of([self._predictor()]), self._points, look(labels), panel, ax, marks)

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        return [sketch([(None, self.line)], self._model.variables, self._points, self.rows, width)]

    @property
    def _points(self) -> Points | None:
        points = self._dataset.summary.points
        return points and (points if self.group is None else points.of_line(self._line))

    def _extra(self, value: Any) -> Any:
        return self._table.located(plain(value))

    def _predictor(self) -> Model:
        if self.problem:
            raise NoLineError(f"Group {quoted(self.group)} has no line. {self.problem}")
        return replace(self._model, doubts=partial(self._table.doubts, self._line))

    def _saved(self) -> model_file.Contents:
        return model_file.Contents("fit", Models.of([self._predictor()]), {})

    def _headline(self) -> str:
        group = "" if self.group is None else f"group {quoted(self.group)}, "
        return group + (self.problem or super()._headline())
