"""What every result can do: give its figures, its report and its picture."""

import io
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypedDict, TypeVar

from fitline.show.document import Document
from fitline.show.layout import as_text
from fitline.text import Audience, for_stdout

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from fitline.show.figures.look import Look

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


class Result:
    """A result supplies `to_dict`, `_document` and `_headline`, and `plot` if it can be drawn."""

    plot: Callable[..., "Figure"]

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""

    @abstractmethod
    def _document(self, audience: Audience) -> Document:
        """The report, worded for this audience."""

    def _headline(self) -> str:
        """The answer in one line."""
        raise NotImplementedError

    @property
    def _drawable(self) -> bool:
        return hasattr(self, "plot")

    def report(self) -> str:
        """What the command prints, but with options as Python spells them."""
        return as_text(self._document(Audience.PYTHON))

    def __str__(self) -> str:
        return for_stdout(self.report())

    def __repr__(self) -> str:
        return for_stdout(f"<{type(self).__name__}: {self._headline()}>")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.report())

    def _repr_html_(self) -> str:
        from fitline.api.inline import image_element, text_element

        text = text_element(self.report())
        return text + image_element(self._picture("png"), "png", self._headline()) if self._drawable else text

    def _picture(self, format: str, draw: Callable[[], "Figure"] | None = None) -> bytes:
        from fitline.show.figures.pyplot_display import not_displayed
        from fitline.show.figures.sheet import write_figure

        file = io.BytesIO()
        with not_displayed():
            write_figure((draw or self.plot)(), file, format)
        return file.getvalue()

    def _attributes(self, names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names.split()}


class Tabular(Protocol):
    """A result that the command can print in each of its forms."""

    def to_dict(self) -> dict[str, Any]: ...
    def to_frame(self) -> "pl.DataFrame": ...
    def _document(self, audience: Audience) -> Document: ...


def command_report(result: Tabular, **options: Any) -> str:
    """The report, with options as the command spells them."""
    return as_text(result._document(Audience.COMMAND, **options))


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
    from fitline.show.figures.look import Look

    return Look(**labels)
