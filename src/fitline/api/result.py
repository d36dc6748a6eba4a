"""What every result can do: give its figures, its report and its picture."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypedDict, TypeVar, Unpack

from fitline.api.inline import image_element, text_element
from fitline.text import for_stdout

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fitline.show.figures import Look

R = TypeVar("R", bound="Result")


class Lettering(TypedDict, total=False):
    title: str | None
    x_label: str | None
    y_label: str | None
    size: tuple[float, float] | None  # in inches
    dpi: float | None


class LineLettering(Lettering, total=False):
    at: Any  # one x or many, whose predictions are marked on the line


class FitLettering(LineLettering, total=False):
    """Each of these parts is drawn unless it is False."""

    residuals: bool
    bands: bool
    prediction_band: bool
    equation: bool


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""

    @abstractmethod
    def report(self) -> str:
        """What the command prints."""

    def __str__(self) -> str:
        return for_stdout(self.report())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return text_element(self.report())

    def _attributes(self, names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names.split()}


class Tabular(Protocol):
    """A result that the command can print in each of its forms."""

    def to_dict(self) -> dict[str, Any]: ...
    def to_frame(self) -> "pl.DataFrame": ...
    def report(self) -> str: ...


class Pictured(Result):
    @abstractmethod
    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Lettering]
    ) -> "Figure":
        """The whole figure, or one panel of it, on `ax` if that is given."""

    @abstractmethod
    def _headline(self) -> str:
        """The answer in one line."""

    def __repr__(self) -> str:
        return for_stdout(f"<{type(self).__name__}: {self._headline()}>")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.report())

    def _repr_html_(self) -> str:
        from fitline.show.figures import offstage, write_figure

        picture = io.BytesIO()
        with offstage():
            write_figure(self.plot(), picture, "png")
        return super()._repr_html_() + image_element(picture.getvalue(), "png", self._headline())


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


def look(labels: Lettering) -> "Look":
    from fitline.show.figures import Look

    return Look(**labels)
