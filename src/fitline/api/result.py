"""What every result can do: give its figures, its report and its picture."""

import base64
import html
import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, Unpack

from fitline.core.exact import defined
from fitline.core.forks import refuse_after_fork

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fitline.show.figures import Look

R = TypeVar("R", bound="Result")
Interval = list[float | None] | None


class Labels(TypedDict, total=False):
    title: str | None
    x_label: str | None
    y_label: str | None
    size: tuple[float, float] | None  # in inches


class FitLabels(Labels, total=False):
    """Each of these parts is drawn unless it is False."""

    residuals: bool
    bands: bool
    equation: bool


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""

    @abstractmethod
    def report(self) -> str:
        """What the command prints."""

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        # The class keeps a notebook from reading a name with $ in it as mathematics.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(self.report())}</pre>'

    def _attributes(self, names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names.split()}


class Pictured(Result):
    @abstractmethod
    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Labels]
    ) -> "Figure":
        """The whole figure, or one panel of it, on `ax` if that is given."""

    @abstractmethod
    def _headline(self) -> str:
        """The answer in one line."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._headline()}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.report())

    def _repr_html_(self) -> str:
        from fitline.show.figures import write_figure

        picture = io.BytesIO()
        write_figure(self.plot(), picture, "png")
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        alt = html.escape(self._headline())
        return f'{super()._repr_html_()}<img style="max-width: min(100%, 56em)" alt="{alt}" src="{source}">'


class Several(Result, Generic[R]):
    """Runs to compare, as a sequence."""

    runs: list[R]

    def __getitem__(self, position: int) -> R:
        return self.runs[position]

    def __iter__(self) -> Iterator[R]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def to_dict(self) -> dict[str, Any]:
        return {"runs": [run.to_dict() for run in self.runs]}


def look(labels: Labels) -> "Look":
    from fitline.show.figures import Look

    return Look(**labels)


def interval(low: float, high: float) -> Interval:
    ends = [defined(low), defined(high)]
    return None if ends == [None, None] else ends


def flat_frame(rows: Sequence[Mapping[str, Any]]) -> "pl.DataFrame":
    """Records as a table. An interval becomes two columns, and a nested record one for each key."""
    import polars as pl

    refuse_after_fork()
    columns: dict[str, list[Any]] = {}
    for position, row in enumerate(rows):
        for name, value in _flattened(row).items():
            if name not in columns:
                columns[name] = [None] * len(rows)
            columns[name][position] = value
    frame = pl.DataFrame(columns, strict=False)
    return frame.with_columns(pl.col(pl.Null).cast(pl.Float64))


def _flattened(row: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if name.endswith("_ci"):
            flat[f"{prefix}{name}_low"], flat[f"{prefix}{name}_high"] = value or (None, None)
        elif isinstance(value, Mapping):
            flat |= _flattened(value, f"{prefix}{name}_")
        else:
            flat[prefix + name] = value
    return flat
