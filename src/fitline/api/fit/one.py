"""The result of `fit`: one line of the table."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.fit.checks import Check, Checks
from fitline.api.fit.fitted import Fitted, intercepts_of, law_columns
from fitline.api.fit.within import as_adjusted
from fitline.api.keys import plain
from fitline.api.predict import parallel
from fitline.api.result import FitLettering, look
from fitline.api.schema import FitKeys
from fitline.exceptions import NoLineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.exact import defined
from fitline.moments.line import Line
from fitline.moments.source import Label
from fitline.show.document import Document
from fitline.show.fit_report import fit_report
from fitline.stats.records import rows_of
from fitline.stats.rows import Points
from fitline.text import Audience, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fitline.api import model_file
    from fitline.show.export.contents import Account


class Fit(Fitted, FitKeys[int, float | None, list[float | None] | None, str | None]):
    """The best line and its uncertainty. What is undefined is None; docs/methods.md defines each figure.

    Examples
    --------
    >>> best = fitline.fit([1, 2, 3, 4, 5], [2, 4, 5, 8, 11])
    >>> best.slope, round(best.slope_se, 4), round(best.predict(6).y, 4)
    (2.2, 0.2309, 12.6)
    """

    def __init__(self, checks: Checks, line: int = 0, parallel: LineTable | None = None) -> None:
        """That line of the checks' table; or in its place, one of its parallel lines."""
        super().__init__(parallel or checks.table[line], checks.data)
        self._checks, self._line, self._lines = checks, line, range(line, line + 1)
        labels = checks.table.labels
        self.group = None if labels is None else labels[line]

    @property
    def line(self) -> Line:
        """The straight line. Where logarithms were taken it is straight in those; `predict` undoes them."""
        return self._predictor().line

    @property
    def law(self) -> dict[str, Any]:
        """After a fit to ln y: factor, and exponent or growth_rate with doubling_time or half_life."""
        return {name: plain(values[None])[0] for name, values in law_columns(self._table).items()}

    @property
    def intercepts(self) -> dict[Label, float | None] | None:
        """Where the slope is shared: by label. `intercept` is their mean, weighted as the rows are."""
        return intercepts_of(self._table) if self.within else None

    @property
    def equal_intercepts_p(self) -> float | None:
        return defined(self._table.extras.get("equal_intercepts_p", math.nan))

    @property
    def equal_slopes_p(self) -> float | None:
        return defined(self._table.extras.get("equal_slopes_p", math.nan))

    def line_for(self, label: Label) -> "Fit":
        """Where the slope is shared: the line of one label."""
        if not self.within:
            raise OptionError(
                "--group chooses among the lines of a fit with --by or --within, but this has one line."
            )
        return Fit(self._checks, self._line, parallel(self._predictor(), label))

    @property
    def checks(self) -> list[Check]:
        """Reasons to doubt the line: empty if none was found. The first use reads the rows again."""
        return self._checks.of_line(self._line)

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        """What the command prints with --json. `checks=False` saves reading the rows again."""
        return self._records(checks)[0] | self._settings() | {"notes": self.notes}

    def _document(self, audience: Audience, *, checks: bool | None = None) -> Document:
        why_not = self.why_unchecked(checks)
        messages = [] if why_not else [check.message for check in self._checks.of_line(self._line, audience)]
        return fit_report(self._table, self.notes, messages, why_not, self._checks.place, audience)

    def _account(self, labels: Mapping[str, Any]) -> "Account":
        from fitline.show.export.contents import Account, line_answer

        variables = self._table.variables
        if labels.get("panel") != "residuals":  # the figure's axes are x and y
            variables = variables.named(labels.get("x_label"), labels.get("y_label"))
        variables = variables._replace(group_name=None, within=self._checks.table.variables.within)
        answer = line_answer(replace(self._table, variables=variables), self.group)
        return Account(
            answer, self._how_fitted(variables), variables, self.rows, self.skipped, self._how_read
        )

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
        from fitline.show.figures.fit import fit_figure
        from fitline.show.figures.look import COLOURS

        marks = [mark._replace(line=0) for mark in self._checks.marks([self._line], checks)]
        model = self._predictor()
        if self.within and not self.season and len(model.parallels) <= len(COLOURS):
            return fit_figure(model.parallels, self._points_of_strata, look(labels), panel, ax, shared=model)
        traces = self._data.traces[self._line : self._line + 1] if self._data else ()
        return fit_figure(
            as_adjusted(model.as_many()), self._points, look(labels), panel, ax, marks, traces=traces
        )

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        from fitline.show.terminal_plots import sketch

        variables = as_adjusted(self._table.as_many()).variables
        return [sketch([(None, self.line)], variables, self._points, self.rows, width)]

    @property
    def _points(self) -> Points | None:
        points = self._all_points
        return points and (points if points.line is None else points.of_line(self._line))

    @property
    def _points_of_strata(self) -> Points | None:
        """As they were measured, each numbered by its parallel line."""
        points, strata = self._data and self._data.summary.points, self._checks.table.parallel_lines
        if not (points and strata):
            return None
        own = np.flatnonzero((strata.parent == self._line) & (strata.rows > 0))
        points = rows_of(points, np.isin(np.asarray(points.line), own))
        return points._replace(line=np.searchsorted(own, np.asarray(points.line)))

    @property
    def _labelled(self) -> LineTable:
        return replace(self._table.as_many(), labels=None if self.group is None else [self.group])

    def _key(self, name: str) -> Any:
        return self._located(name, super()._key(name))

    def _predictor(self) -> LineTable:
        if self.problem:
            raise NoLineError(f"Group {quoted(self.group)} has no line. {self.problem}")
        return replace(self._table, doubts=partial(self._checks.doubts, self._line))

    def _saved(self) -> "model_file.Contents":
        from fitline.api import model_file

        return model_file.Contents("fit", self._predictor().as_many(), {})

    def _headline(self) -> str:
        group = "" if self.group is None else f"group {quoted(self.group)}, "
        return group + (self.problem or super()._headline())
