"""What Fit and Groups have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fitline import methods
from fitline.api import model_file
from fitline.api.dataset import Log
from fitline.api.fit.calibration import KEYS, calibration_key
from fitline.api.fit.residuals import residual_blocks
from fitline.api.fit.table import FittedTable
from fitline.api.one_line import Described
from fitline.data.output import FilePath
from fitline.moments.source import Array
from fitline.show.export.methods import fit_method
from fitline.stats.covariance.words import estimators_of
from fitline.stats.variables import Variables, Weighting

if TYPE_CHECKING:
    import polars as pl

SETTINGS = (
    "x_name y_name x_unit y_unit level through log within season cluster weighting "
    "cost_function method quantile sigma_ratio notes"
)


class Fitted(Described):
    _table: FittedTable
    _lines: Array | None = None  # which of the table's lines these are; None for all

    @property
    def level(self) -> float:
        return self._fitted.settings.level

    @property
    def weighting(self) -> Weighting | None:
        return self._fitted.variables.weighting

    @property
    def log(self) -> Log | None:
        return self._fitted.variables.log

    @property
    def within(self) -> str | None:
        """The column whose values each have an intercept: "month" for a season."""
        return self._fitted.variables.within

    @property
    def season(self) -> bool:
        return self._fitted.variables.season

    @property
    def cluster(self) -> str | None:
        """The column that was named as the clusters."""
        return self._fitted.variables.cluster

    @property
    def cost_function(self) -> str | None:
        """The value of `cost` that gave this line."""
        method = self._fitted.method
        return method.name if method.keyword == "cost" else None

    @property
    def method(self) -> str | None:
        """The value of `method` that gave this line."""
        method = self._fitted.method
        return method.name if method.keyword == "method" else None

    @property
    def quantile(self) -> float | None:
        return self._fitted.settings.own.get("quantile")

    @property
    def sigma_ratio(self) -> float | None:
        return self._fitted.settings.own.get("sigma_ratio")

    def __getattr__(self, key: str) -> Any:
        """A calibration's keys, and a method's own."""
        if key in KEYS:
            return calibration_key(self._fitted.calibration, key)
        for method in () if key.startswith("_") else map(methods.method_of, methods.METHODS):
            if key in method.extras:
                return self._extra(self._fitted.extras.get(key, method.extras[key]))
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {key!r}")

    def why_unchecked(self, checks: bool | None = None) -> str | None:
        """Run the checks as a report would, and return None; or else say why they were not run."""
        return self._table.why_unchecked(checks)

    def save(self, path: FilePath, *, checks: bool | None = None) -> None:
        """Write the model as JSON, for `fitline.load`, with what its checks found.

        It holds no row of the data.
        """
        contents, lines = (
            self._saved(),
            range(len(self._table.models)) if self._lines is None else self._lines,
        )
        if not self.why_unchecked(checks):
            found = self._table.findings()
            contents = contents._replace(findings=[found.get(line, []) for line in lines])
        model_file.write(
            path, contents._replace(row_word=self._dataset.rows.place_word), self._dataset.inputs
        )

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """A polars frame with a row for each line."""
        return self._table.frame(self._lines, checks)

    def residuals(self) -> "pl.DataFrame":
        """Each row's line number, x, y, fitted value, residual, leverage, Cook's distance and x from y.

        To join it back, rows from memory also have their `position`, from 0, and their pandas index.
        """
        import polars as pl

        return pl.concat(self.residual_blocks(), how="vertical_relaxed")

    def residual_blocks(self) -> Iterator["pl.DataFrame"]:
        """The same table a part at a time, for more rows than memory holds."""
        return residual_blocks(self._table, None if self._lines is None else int(self._lines[0]))

    def _how_fitted(self, variables: Variables) -> str:
        fitted = self._fitted
        return fit_method(fitted.method, variables, fitted.settings, estimators_of(fitted.estimate))

    @abstractmethod
    def _extra(self, value: Any) -> Any: ...
