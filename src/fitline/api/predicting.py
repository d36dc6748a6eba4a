"""What the results of `fit` and `descend` have in common: lines that predict, and can be saved."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

from fitline.api.dataset import ReadingOptions, as_reading
from fitline.api.export import Reportable
from fitline.api.keys import plain, plain_interval
from fitline.api.predict import A, Answers, ByGroup, Inversions, Predictions, invert, predict
from fitline.api.schema import FitKeys, value_of
from fitline.data.output import FilePath
from fitline.data.request import Column
from fitline.data.rows import DataRows
from fitline.data.selection import left_out_in
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array
from fitline.show.notes import few_notes
from fitline.show.numbers import equation
from fitline.text import Audience

if TYPE_CHECKING:
    from fitline.api import model_file


class Predicting(Reportable):
    """The names behind one line or many, and their predictions."""

    x_name, y_name, x_unit, y_unit = FitKeys.x_name, FitKeys.y_name, FitKeys.x_unit, FitKeys.y_unit
    through = FitKeys.through

    def __init__(self, table: LineTable, data: DataRows | None) -> None:
        """A saved model has no `data`."""
        self._table, self._data, self._variables, self._spec = table, data, table.variables, table.spec
        self._inputs = data.inputs if data else ()

    @property
    def notes(self) -> list[str]:
        """How the data were read."""
        return list(self._data.summary.notes) if self._data else []

    def predict(self, x: Any, *, weights: Any = None, sigma: Any = None) -> Predictions:
        """y at one x or many. After a weighted fit, `weights` or `sigma` are those of the new points."""
        return self._answered(lambda line: predict(line, x, weights, sigma))

    def invert(
        self, y: Any, *, replicates: Any = 1, dilution: Any = None, weights: Any = None, sigma: Any = None
    ) -> Inversions:
        """x at a measured y, which may be the mean of several `replicates`; times any `dilution`."""
        return self._answered(lambda line: invert(line, y, weights, sigma, replicates, dilution))

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `fitline.load`. It holds no row of the data."""
        self._write_model(path, self._saved())

    def read_times(
        self, texts: Sequence[str], *, of_y: bool = False, date_format: str | None = None
    ) -> Array:
        """Typed dates or durations, to predict at. A year of two digits takes the century of the data."""
        from fitline.data.tables import parse_dates, parse_durations

        if (self.y_unit if of_y else self.x_unit) != "day":
            return parse_durations(texts)
        wall_clock = self._table.variables.season and not of_y
        return parse_dates(texts, date_format, near=self._table.near(of_y=of_y), wall_clock=wall_clock)

    def predict_table(
        self,
        data: Any,
        column: Column | None = None,
        *,
        inverse: bool = False,
        by: Column | None = None,
        dilution: float | str | None = None,
        weights: float | str | None = None,
        sigma: float | str | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Answers:
        """A prediction beside each row of a table, as `fitline predict --from` makes it."""
        from fitline.api.predict_table import predict_table

        asked: Any = {"column": column, "inverse": inverse, "by": by, "weights": weights, "sigma": sigma}
        near = self._table.near(of_y=inverse)
        return predict_table(
            self._predictor(), data, as_reading(reading), near=near, dilution=dilution, **asked
        )

    @property
    def _how_read(self) -> Sequence[str] | None:
        """None for a model that was saved without a record of it."""
        return self._data.summary.how_read if self._data else self._table.selection

    def _write_model(self, path: FilePath, contents: "model_file.Contents") -> None:
        from fitline.api import model_file

        selection = self._table.selection
        if summary := self._data and self._data.summary:
            selection = few_notes([*summary.selection, *left_out_in(summary.notes)], Audience.PAGE)
        models = replace(contents.models, selection=selection)
        model_file.write(path, contents._replace(models=models), self._inputs)

    def _predictor(self) -> LineTable | ByGroup:
        """What predicts; or raise the reason why there is no line."""
        raise NotImplementedError

    def _saved(self) -> "model_file.Contents":
        raise NotImplementedError

    # Groups have their own form of the rest.

    def _answered(self, answer: Callable[[LineTable], A]) -> A:
        return answer(cast(LineTable, self._predictor()))

    def _key(self, name: str) -> Any:
        value = value_of(self._table, name)
        return plain_interval(value) if name.endswith("_ci") else plain(value)

    def _headline(self) -> str:
        return equation(self._table.line, self._variables, self._table.x_range)
