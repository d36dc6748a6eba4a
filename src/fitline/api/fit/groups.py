"""The result of `fit` with `by`: one line for each group."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.fit.one import Fit
from fitline.api.fit.shared import SETTINGS, Fitted
from fitline.api.fit.table import FittedTable
from fitline.api.fit.within import as_adjusted, shared_models
from fitline.api.keys import Attribute, figure_of, plain
from fitline.api.predict import A, ByGroup, Inversions, Predictions, invert, parallel, predict
from fitline.api.result import FitLettering, look
from fitline.data.label_order import LabelIndex
from fitline.exceptions import FitlineError, NoLineError, OptionError
from fitline.methods.group_tests import between_lines
from fitline.methods.model import Model, Models
from fitline.moments.exact import defined
from fitline.moments.source import Array, Label, parts_of
from fitline.show.document import Document
from fitline.show.export.contents import Account, groups_answer
from fitline.show.groups_report import groups_report, why_no_group_has_a_line
from fitline.show.terminal_plots import sketch
from fitline.stats.records import column_of, entry_of
from fitline.stats.shared_slope import Sharing
from fitline.stats.variables import Variables
from fitline.text import Audience, counted, listed, printable, quoted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 10


class Groups(Fitted):
    """`result[label]` is one group's Fit. The figures of all are arrays, in the order of `labels`."""

    intercept = Attribute[Array]()
    slope = Attribute[Array]()
    intercept_se = Attribute[Array]()
    slope_se = Attribute[Array]()
    intercept_ci = Attribute[Array]()
    slope_ci = Attribute[Array]()
    slope_p = Attribute[Array]()
    residual_sd = Attribute[Array]()
    r_squared = Attribute[Array]()
    cost = Attribute[Array]()
    df = Attribute[Array]()
    intercept_p = Attribute[Array]()
    classical_slope_se = Attribute[Array]()
    rho = Attribute[Array]()
    clusters = Attribute[Array]()
    chi_squared = Attribute[Array]()
    chi_squared_p = Attribute[Array]()

    def __init__(self, table: FittedTable, saved: Mapping[str, Any] | None = None) -> None:
        self._table, self._dataset, self._models = table, table.dataset, table.models
        self._labels = table.models.labels or ()
        self._index = LabelIndex(self._labels)
        by = self._models.variables.group_name
        self.by: str | list[str] = list(by) if isinstance(by, tuple) else str(by)
        self.rows = int(self._models.rows.sum())
        self.skipped: int = saved["skipped"] if saved else self._dataset.summary.skipped
        if saved:
            self.equal_slopes_p = saved["equal_slopes_p"]
            self.shared_slope = saved.get("shared_slope")

    @property
    def labels(self) -> list[Label]:
        return list(self._labels)

    @property
    def errors(self) -> str:
        """As it was asked for. Each group's own says what was used."""
        return self._models.settings.errors

    @cached_property
    def groups(self) -> list[Fit]:
        return list(self)

    @cached_property
    def equal_slopes_p(self) -> float | None:
        models, task = self._models, self._table.task
        if models.variables.y_columns:  # the test needs independent lines, and columns share their rows
            return None
        if (task := self._table.task) and task.links_lines:
            return None
        assert task is not None
        return defined(between_lines(models, task))

    def __getstate__(self) -> dict[str, Any]:
        """The test needs the rows, which a pickle leaves behind."""
        return self.__dict__ | {"equal_slopes_p": self.equal_slopes_p}

    @cached_property
    def shared_slope(self) -> dict[str, Any] | None:
        """If the slopes do not differ: the one that `within` would give, with its error and interval."""
        models, task, p = self._models, self._table.task, self.equal_slopes_p
        if p is None or p < 1 - self.level or task is None or self.within or self.through:
            return None
        if "within" not in models.method.accepts or self.rows > models.method.most_rows:
            return None
        try:
            self._dataset.rows.require("a shared slope", here=False)
        except FitlineError:
            return None
        sharing = Sharing(task.best, np.zeros(len(models), np.int64))
        task = replace(task, sharing=sharing)
        model = shared_models(models.method, task, sharing, models.skipped, None, self._labels)[0]
        return {
            key: plain(np.asarray(figure_of(model, key))[None])[0]
            for key in ("slope", "slope_se", "slope_ci")
        }

    def __getitem__(self, label: Label) -> Fit:
        if label not in self:
            known = ", ".join(map(quoted, self._labels[:10])) + (", …" if len(self) > 10 else "")
            parts = f" Name one by its {listed(map(printable, self.by))}, in that order." * isinstance(
                self.by, list
            )
            raise OptionError(f"There is no group {quoted(label)}.{parts} The groups are {known}.")
        line = Fit(self._table, self._position(label))
        line._call = self._call and self._call._replace(text=f"{self._call.text}[{label!r}]")
        return line

    def __contains__(self, label: Label) -> bool:
        return self._position(label) >= 0

    def __iter__(self) -> Iterator[Fit]:
        return (Fit(self._table, line) for line in range(len(self)))

    def __len__(self) -> int:
        return len(self._labels)

    def predict(self, x: Any, *, weights: Any = None, sigma: Any = None) -> Predictions:
        """Every group's y at these x. For one group, use `result[label].predict`."""
        lines = self._with_lines()
        parts = [predict(Fit(self._table, line)._predictor(), x, weights, sigma) for line in lines]
        return self._joined(parts, lines)

    def invert(
        self, y: Any, *, replicates: Any = 1, dilution: Any = None, weights: Any = None, sigma: Any = None
    ) -> Inversions:
        """Every group's x at these y."""
        lines = self._with_lines()
        parts = [
            invert(Fit(self._table, line)._predictor(), y, weights, sigma, replicates, dilution)
            for line in lines
        ]
        return self._joined(parts, lines)

    def require_line(self) -> None:
        """Raise NoLineError, with the cause, if no group has a line."""
        if not len(self._models.with_lines):
            raise NoLineError(why_no_group_has_a_line(self._models, self.skipped, self.notes))

    def warnings(self, *, checks: bool | None = None) -> list[str]:
        """Why any group has no line, and then what the checks found. Each begins with its group's label."""
        lineless = np.setdiff1d(np.arange(len(self)), self._models.with_lines).tolist()
        doubted = [] if self.why_unchecked(checks) else sorted(self._table.findings())
        return [
            *(
                f"{printable(self._labels[line])} has no line. {entry_of(self._models.problem, line)}"
                for line in lineless
            ),
            *(
                f"{printable(self._labels[line])}: {check.message}"
                for line in doubted
                for check in self._table.checks(line)
            ),
        ]

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        groups = self._table.records(None, checks)
        return {"groups": groups} | self._attributes(
            f"equal_slopes_p shared_slope rows skipped by errors {SETTINGS}"
        )

    def _document(self, audience: Audience, *, checks: bool | None = None) -> Document:
        why_not = self.why_unchecked(checks)

        def warnings(line: int) -> list[tuple[str, bool]]:
            found = [] if why_not else self._table.checks(line, audience)
            return [(check.message, bool(check.lines)) for check in found]

        return groups_report(
            self._models,
            self.skipped,
            self.equal_slopes_p,
            self.shared_slope,
            self.notes,
            warnings,
            why_not,
            audience,
        )

    def _account(self, labels: Mapping[str, Any]) -> Account:
        from fitline.show.figures.look import COLOURS

        variables = self._models.variables
        if labels.get("panel") != "slopes" and len(self) <= len(COLOURS):  # the figure's axes are x and y
            variables = variables.named(labels.get("x_label"), labels.get("y_label"))
        answer = groups_answer(replace(self._models, variables=variables))
        return Account(answer, self._how_fitted(variables), variables, self.rows, self.skipped, self.notes)

    @property
    def _drawable(self) -> bool:
        return len(self._models.with_lines) > 0

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """A polars frame with a row for each group.

        Beyond a million rows, only `checks=True` starts the checks.
        """
        quick = self._table.is_checked or self.rows <= 1_000_000
        return super().to_frame(checks=quick if checks is None else checks)

    def plot(
        self,
        panel: str | None = None,
        *,
        ax: "Axes | None" = None,
        checks: bool | None = None,
        **labels: Unpack[FitLettering],
    ) -> "Figure":
        """As for one line, with a colour for each group; beyond seven groups, the panel "slopes"."""
        from fitline.show.figures import groups_figure

        self.require_line()
        return groups_figure(
            as_adjusted(self._models),
            self._table.points,
            look(labels),
            panel,
            ax,
            self._table.marks(range(len(self)) if len(self) <= 7 else (), checks),
        )

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        models = self._models
        lines = [
            None if model.problem else model.line
            for model in map(models.__getitem__, range(min(len(self), 20)))
        ]
        labelled = list(zip_longest(self._labels, lines))
        return [sketch(labelled, as_adjusted(models).variables, self._table.points, self.rows, width)]

    @property
    def _fitted(self) -> Models:
        return self._models

    def _key(self, key: str) -> Array:
        return self._extra(figure_of(self._models, key))

    def _extra(self, value: Any) -> Array:
        if np.ndim(value) == 0 or isinstance(value, list):
            value = column_of([value] * len(self))
        if value.dtype == object:
            return column_of([self._table.located(each) for each in value])
        return np.where(np.isinf(value), math.nan, value) if value.dtype.kind == "f" else np.array(value)

    def _joined(self, parts: list[A], lines: list[int]) -> A:
        joined = parts[0].joined(parts, "group", [self._labels[line] for line in lines])
        notes = list(joined.notes)
        if lineless := np.setdiff1d(np.arange(len(self)), lines).tolist():
            names = [quoted(self._labels[line]) for line in lineless[:_MOST_NAMED]]
            if len(lineless) > _MOST_NAMED:
                names.append(f"{len(lineless) - _MOST_NAMED:,} more")
            notes.append(f"There is no line, and so no answer, for {listed(names)}.")
        return replace(joined, model=replace(joined.model, variables=self._cell_variables), notes=notes)

    def _position(self, label: Label | list[Any]) -> int:
        return self._index.position(tuple(label) if isinstance(label, list) else label)

    def _with_lines(self) -> list[int]:
        self.require_line()
        return list(self._models.with_lines.tolist())

    def _predictor(self) -> ByGroup:
        if self._models.variables.y_columns:
            choice = " ".join(f"--group {quoted(part)}" for part in parts_of(self._labels[0]))
            raise OptionError(
                "This model has lines for several columns of y, and a "
                "table's rows cannot choose among those. "
                f"Choose one line, as with {choice}."
            )
        return ByGroup(self._cell_variables, self._model_of)

    @property
    def _cell_variables(self) -> Variables:
        return self._models.variables._replace(group_name=self._models.variables.stratum_name)

    def _model_of(self, label: Label) -> Model:
        if not self.within or self.season:
            return self[label]._predictor()
        *own, last = parts_of(label)
        return parallel(self[tuple(own) if len(own) > 1 else own[0]]._predictor(), last)

    def _saved(self) -> model_file.Contents:
        return model_file.Contents(
            "groups", self._models, self._attributes("skipped equal_slopes_p shared_slope")
        )

    def _headline(self) -> str:
        by = listed(parts_of(self._models.variables.group_name))
        return f"{counted(len(self), 'group')} of {printable(by)}"
