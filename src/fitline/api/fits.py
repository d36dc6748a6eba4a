"""The result of `fit`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from fitline.api.dataset import Dataset
from fitline.api.learned import Learned
from fitline.api.result import FitLabels, flat_frame, interval, look
from fitline.api.second_pass import Check, Models, SecondPass
from fitline.core.errors import DataError, NoLineError
from fitline.core.exact import defined
from fitline.core.law import law
from fitline.core.model import Model
from fitline.core.source import Label
from fitline.core.text import quoted
from fitline.data import again
from fitline.show.fit_report import fit_report

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS_CHECKED = 1_000_000  # by a report, unless it is asked to check more
FIGURES = (
    "rows skipped intercept slope intercept_se slope_se intercept_ci slope_ci "
    "slope_p residual_sd r_squared cost"
)
SETTINGS = "x_name y_name x_unit y_unit level through log weighting cost_function errors notes"


class Checking:
    """The checks of one or more lines, which share one pass over the rows, on first use."""

    def __init__(self, models: Models, dataset: Dataset) -> None:
        self._models, self._dataset = models, dataset
        self._found: dict[Label | None, list[Check]] | None = None

    def run(self) -> dict[Label | None, list[Check]]:
        if self._found is None:
            self._found = SecondPass(self._dataset, "the checks").checks(self._models)
        return self._found

    def why_not(self, wanted: bool | None) -> str | None:
        """Run the checks if that is wanted and possible, or else say why not. None wants them if quick."""
        if wanted is False:
            return "they were turned off"
        if self._found is not None:
            return None
        if self._dataset.why_no_rows:
            return f"they need the rows, and {self._dataset.why_no_rows}"
        if wanted is None and sum(model.rows for model in self._models.values()) > MOST_ROWS_CHECKED:
            return "there are over a million rows; --checks (in Python, .checks) asks for them"
        try:
            self.run()
        except DataError:
            return "the data have changed or gone since the line was fitted"
        return None


class Fit(Learned):
    """The best line and its uncertainty. What is undefined is None; docs/methods.md defines each figure."""

    def __init__(
        self, model: Model, dataset: Dataset, group: Label | None = None, checking: Checking | None = None
    ) -> None:
        super().__init__(model, dataset)
        self._checking = checking or Checking({None: model}, dataset)
        estimate, method, variables = model.estimate, model.method, model.variables
        self.group, self.problem = group, model.problem
        self.slope_se, self.df = defined(estimate.slope_se), defined(estimate.df)
        self.residual_sd, self.r_squared = defined(estimate.residual_sd), defined(estimate.r_squared)
        self.r_squared_kind = "centred" if method.through is None else "uncentred"
        self.level, self.cost_function, self.errors = method.level, method.cost, method.errors
        self.log = (
            ("both" if variables.log_y else "x") if variables.log_x else "y" if variables.log_y else None
        )
        self.weighting, self.rho = variables.weighting, defined(model.rho)
        self.discounted_rows = model.discounted_rows

    @property
    def intercept_se(self) -> float | None:
        return defined(self._model.intercept_se)

    @property
    def intercept_ci(self) -> list[float | None] | None:
        return interval(*self._model.intercept_with_interval[1:])

    @property
    def slope_ci(self) -> list[float | None] | None:
        return interval(*self._model.slope_with_interval[1:])

    @property
    def slope_p(self) -> float | None:
        return defined(self._model.estimate.slope_p)

    @property
    def chi_squared(self) -> float | None:
        return defined(self._model.chi_squared[0])

    @property
    def chi_squared_p(self) -> float | None:
        return defined(self._model.chi_squared[1])

    @cached_property
    def law(self) -> dict[str, Any]:
        """After a fit to ln y: factor, and exponent or growth_rate with doubling_time or half_life."""
        figures: dict[str, Any] = {}
        for name, (value, low, high) in law(self._model).items():
            figures |= {name: defined(value), f"{name}_ci": interval(low, high)}
        return figures

    @property
    def discounted(self) -> list[dict[str, Any]]:
        """The rows that Huber's cost counted least, up to a thousand: each one's line and weight."""
        paths = self._dataset.paths
        return [
            {"line": again.line_of(line), "weight": weight}
            | ({"file": paths[again.source_of(line)]} if len(paths) > 1 else {})
            for line, weight in self._model.discounted
        ]

    @property
    def checks(self) -> list[Check]:
        """Reasons to doubt the line: empty if none was found. The first use reads the rows again."""
        return self._checking.run()[self.group]

    def residuals(self) -> "pl.DataFrame":
        """Each row's line number, x, y, fitted value, residual, leverage, Cook's distance and x from y."""
        import polars as pl

        return pl.concat(self._residual_blocks(), how="vertical_relaxed")

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        """What the command prints with --json. `checks=False` saves reading the rows again."""
        return self._figures(checks) | self._attributes(SETTINGS)

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """The figures as one row of a polars frame."""
        return flat_frame([self._row(checks)])

    def report(self, *, checks: bool | None = None) -> str:
        why_not = self._checking.why_not(checks)
        messages = [] if why_not else [check.message for check in self.checks]
        return fit_report(self._model, self.notes, messages, why_not, self._place)

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[FitLabels]
    ) -> "Figure":
        """The data and the line, with residuals beneath; or the panel "line" or "residuals" alone."""
        from fitline.show.figures import fit_figure

        points = self._dataset.summary.sample.points
        own = points and (points if self.group is None else points.of_group(self.group))
        return fit_figure(
            {None: self._usable()},
            own,
            look(labels),
            panel,
            ax,
        )

    def _sketches(self, width: int) -> list[str]:
        return [self._dataset.sketch({None: self.line}, width)]

    def _figures(self, checks: bool | None) -> dict[str, Any]:
        figures = self._attributes(FIGURES if self.group is None else f"group {FIGURES} problem")
        for names, applies in {
            "df r_squared_kind": True,
            "chi_squared chi_squared_p": self.weighting == "sigma",
            "rho": self.errors == "ar1",
            "law": self.log in ("y", "both"),
            "discounted_rows discounted": self.cost_function == "huber",
        }.items():
            figures |= self._attributes(names) if applies else {}
        if self.problem or self._checking.why_not(checks):
            return figures | {"checks": None}
        return figures | {"checks": [asdict(check) | {"lines": list(check.lines)} for check in self.checks]}

    def _row(self, checks: bool | None) -> dict[str, Any]:
        row = self._figures(checks)
        row.pop("discounted", None)
        kinds = (
            None if row["checks"] is None else " ".join(check["kind"] for check in row["checks"]) or "none"
        )
        return row | {"checks": kinds}

    def _residual_blocks(self) -> Iterator["pl.DataFrame"]:
        return SecondPass(self._dataset, "residuals").residuals({self.group: self._model})

    @property
    def _place(self) -> Callable[[int], str]:
        sources = self._dataset.sources
        return lambda line: again.place(sources, line) if sources else f"row {again.line_of(line)}"

    def _usable(self) -> Model:
        if self.problem:
            raise NoLineError(f"Group {quoted(self.group)} has no line. {self.problem}")
        return self._model

    def _headline(self) -> str:
        return ("" if self.group is None else f"group {quoted(self.group)}, ") + (
            self.problem or super()._headline()
        )
