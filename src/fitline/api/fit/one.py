"""The result of `fit`: one line of the table."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.fit.shared import SETTINGS, Fitted
from fitline.api.fit.table import Check, FittedTable, intercepts_of, law_columns
from fitline.api.fit.within import as_adjusted
from fitline.api.keys import Attribute, Interval, plain
from fitline.api.one_line import OneLine
from fitline.api.predict import parallel
from fitline.api.result import FitLettering, look
from fitline.exceptions import NoLineError, OptionError
from fitline.methods.model import Model, Models
from fitline.moments.exact import defined
from fitline.moments.source import Label
from fitline.show.document import Document
from fitline.show.export.contents import Account, line_answer
from fitline.show.fit_report import fit_report
from fitline.show.terminal_plots import sketch
from fitline.stats.records import rows_of
from fitline.stats.rows import Points
from fitline.text import Audience, quoted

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
    clusters = Attribute[int | None]()
    problem = Attribute[str | None]()
    _parallel: Model | None = None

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
    def intercepts(self) -> dict[Label, float | None] | None:
        """Where the slope is shared: by label. `intercept` is their mean, weighted as the rows are."""
        return intercepts_of(self._model) if self.within else None

    @property
    def equal_intercepts_p(self) -> float | None:
        return defined(self._model.extras.get("equal_intercepts_p", math.nan))

    @property
    def equal_slopes_p(self) -> float | None:
        return defined(self._model.extras.get("equal_slopes_p", math.nan))

    def line_for(self, label: Label) -> "Fit":
        """Where the slope is shared: this fit, but predicting by one label's line."""
        if not self.within:
            raise OptionError(
                "--group chooses among the lines of a fit with --by or --within, but this has one line."
            )
        chosen = Fit(self._table, self._line)
        chosen._parallel = parallel(chosen._predictor(), label)
        return chosen

    @property
    def checks(self) -> list[Check]:
        """Reasons to doubt the line: empty if none was found. The first use reads the rows again."""
        return self._table.checks(self._line)

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        """What the command prints with --json. `checks=False` saves reading the rows again."""
        return self._table.records(self._lines, checks)[0] | self._attributes(SETTINGS)

    def _document(self, audience: Audience, *, checks: bool | None = None) -> Document:
        why_not = self.why_unchecked(checks)
        messages = [] if why_not else [check.message for check in self._table.checks(self._line, audience)]
        return fit_report(self._model, self.notes, messages, why_not, self._dataset.rows.place, audience)

    def _account(self, labels: Mapping[str, Any]) -> Account:
        variables = self._model.variables
        if labels.get("panel") != "residuals":  # the figure's axes are x and y
            variables = variables.named(labels.get("x_label"), labels.get("y_label"))
        variables = variables._replace(group_name=None)
        answer = line_answer(replace(self._model, variables=variables), self.group)
        return Account(answer, self._how_fitted(variables), variables, self.rows, self.skipped, self.notes)

    @property
    def _drawable(self) -> bool:
        return not self.problem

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
        from fitline.show.figures.look import COLOURS

        marks = [mark._replace(line=0) for mark in self._table.marks([self._line], checks)]
        model, points = self._predictor(), self._dataset.summary.points
        if self.within and not self.season and len(model.parallels) <= len(COLOURS):
            if points and model.cells:
                cells = np.arange(*model.cell_range)
                cells = cells[model.cells.rows[cells] > 0]
                points = rows_of(points, np.isin(np.asarray(points.line), cells))
                points = points._replace(line=np.searchsorted(cells, np.asarray(points.line)))
            return fit_figure(
                model.parallels,
                points,
                look(labels),
                panel,
                ax,
                shared=model,
            )
        return fit_figure(as_adjusted(Models.of([model])), self._points, look(labels), panel, ax, marks)

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        return [
            sketch(
                [(None, self.line)],
                as_adjusted(Models.of([self._model])).variables,
                self._points,
                self.rows,
                width,
            )
        ]

    @property
    def _points(self) -> Points | None:
        points = self._table.points
        return points and (points if points.line is None else points.of_line(self._line))

    def _extra(self, value: Any) -> Any:
        return self._table.located(plain(value))

    def _predictor(self) -> Model:
        if self.problem:
            raise NoLineError(f"Group {quoted(self.group)} has no line. {self.problem}")
        return self._parallel or replace(self._model, doubts=partial(self._table.doubts, self._line))

    def _saved(self) -> model_file.Contents:
        return model_file.Contents("fit", Models.of([self._predictor()]), {})

    def _headline(self) -> str:
        group = "" if self.group is None else f"group {quoted(self.group)}, "
        return group + (self.problem or super()._headline())
