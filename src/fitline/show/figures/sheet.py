"""From panels to a figure with its title and key, and from a figure to a file."""

import io
import math
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import IO, Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from fitline.exceptions import OptionError
from fitline.show.figures.lettering import head, inches_of, write
from fitline.show.figures.look import Look, style
from fitline.show.figures.pyplot_display import present, show_once
from fitline.text import quoted

Key = list[tuple[Artist, str]]  # what each mark on a panel stands for
Panel = Callable[[Axes], Key]

_SOLID = ("bowl", "surface")  # the panels in three dimensions
_MOST_NAMED = 9
_DPI, _LEAST_DPI, _MOST_PIXELS = 160, 30, 100_000_000
_PANEL_SIZE = (6.4, 5.0)
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Mosaic(NamedTuple):
    rows: list[list[str]]  # a panel spans the cells that bear its name
    main: str
    size: tuple[float, float]
    widths: Sequence[float] | None = None
    heights: Sequence[float] | None = None
    share_x: bool = False


class NotebookFigure(Figure):
    """A figure that a notebook can show without pyplot."""

    chosen_dpi: float | None = None

    def draw(self, renderer: RendererBase) -> None:
        with _quietly():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=100)
        return file.getvalue()


def compose(
    panels: Mapping[str, Panel], layout: Mosaic, look: Look, panel: str | None, ax: Axes | None
) -> Figure:
    """The whole figure, or one panel of it, on the caller's axes if there are any."""
    require_panel(panel, panels)
    if ax is not None:
        if look.dpi is not None:
            raise OptionError("dpi is for a figure that fitline makes. With ax, give it to your own savefig.")
        return _on_axes(panels, panel or layout.main, look, ax)
    if panel is not None:
        layout = Mosaic([[panel]], panel, _PANEL_SIZE)
    width, height = look.size or layout.size
    most = math.isqrt(int(_MOST_PIXELS / max(width * height, 1)))
    if look.dpi is not None and not (isinstance(look.dpi, Real) and _LEAST_DPI <= look.dpi <= most):
        raise OptionError(
            f"At this size, dpi must be from {_LEAST_DPI} to {most}, but it is {quoted(look.dpi)}."
        )
    zoom = min(max(math.sqrt(min(width / layout.size[0], height / layout.size[1])), 0.6), 1.6)
    with matplotlib.style.context(["default", style(zoom)]), _quietly():
        figure = NotebookFigure((width, height), dpi=100, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        solids = [name for name in layout.rows[0] if name in _SOLID]
        axes = figure.subplot_mosaic(
            layout.rows,  # type: ignore[arg-type]
            width_ratios=layout.widths,
            height_ratios=layout.heights,
            sharex=layout.share_x,
            per_subplot_kw={name: {"projection": "3d"} for name in solids},
        )
        key = [entry for name, each in axes.items() for entry in panels[name](each)]
        if layout.share_x:
            for each in axes.values():
                each.label_outer()
        figure.align_ylabels([each for name, each in axes.items() if name not in solids])
        if look.title:
            write(figure.suptitle("", fontsize="x-large", fontweight="bold"), look.title, 0.85 * width)
        _add_key(figure, key)
        for name in solids:  # up to matplotlib 3.11.0, the layout misplaces 3-D ticks that were never drawn
            axes[name].draw(canvas.get_renderer())  # type: ignore[no-untyped-call]
    if look.dpi is not None:
        figure.chosen_dpi = look.dpi
        figure.set_dpi(look.dpi)
    present(figure)
    return figure


def require_panel(panel: str | None, panels: Collection[str]) -> None:
    if panel is not None and panel not in panels:
        known = ", ".join(map(quoted, panels))
        raise OptionError(f"This figure has no panel {quoted(panel)}. Choose one of {known}.")


def note(words: str) -> tuple[Artist, str]:
    """An entry in the key that has no mark."""
    return Line2D([], [], linestyle="none"), words


def caption(words: str) -> tuple[Artist, str]:
    """An entry that stands above the others in the key, on a line of its own."""
    return Text(), words


def first_few(key: Key) -> Key:
    return (
        key
        if len(key) <= _MOST_NAMED + 1
        else [*key[:_MOST_NAMED], note(f"and {len(key) - _MOST_NAMED:,} more")]
    )


def write_figure(figure: Figure, file: IO[bytes], format: str) -> None:
    """Text stays text in SVG and PDF, and the same figure always gives the same bytes."""
    settings = {"svg.fonttype": "none", "svg.hashsalt": "fitline", "pdf.fonttype": 42}
    with matplotlib.style.context(["default", settings]), _quietly():
        dpi = getattr(figure, "chosen_dpi", None) or _DPI
        figure.savefig(file, format=format, dpi=dpi, metadata=_UNDATED.get(format))


def _on_axes(panels: Mapping[str, Panel], name: str, look: Look, ax: Axes) -> Figure:
    if not isinstance(ax, Axes):
        raise OptionError(f"ax must be one matplotlib Axes, but it is of type {type(ax).__name__}.")
    if (name in _SOLID) != (ax.name == "3d"):
        how = "with" if name in _SOLID else "without"
        raise OptionError(f'The panel "{name}" needs axes made {how} projection="3d".')
    with _quietly():
        if key := panels[name](ax):
            _legend(ax, key, 0.8 * inches_of(ax)[0], fontsize="small", edgecolor="none")
        if look.title:
            heading = ax.get_title("left")  # it may be the equation, so it stays, beneath the title
            head(ax, look.title)
            ax.set_title(f"{ax.get_title('left')}\n{heading}".strip(), loc="left", fontsize="large")
    figure = ax.get_figure(root=True)
    assert figure is not None
    show_once(figure)
    return figure


def _add_key(figure: Figure, key: Key) -> None:
    """Beneath the panels, where it hides nothing, in as few rows as fit."""
    count = len({words for mark, words in key if not isinstance(mark, Text)})
    for columns in sorted({math.ceil(count / rows) for rows in range(1, count + 1)}, reverse=True):
        inches = 0.85 * figure.get_figwidth()
        legend = _legend(figure, key, inches, loc="outside lower center", ncols=columns, frameon=False)
        if columns == 1 or legend.get_window_extent().width < 0.97 * figure.bbox.width:
            return
        legend.remove()


def _legend(owner: Figure | Axes, key: Key, inches: float, **options: Any) -> Legend:
    marks = {words: mark for mark, words in reversed(key)}  # the first mark for each meaning
    meanings = list(dict.fromkeys(words for mark, words in key if not isinstance(mark, Text)))
    legend = owner.legend([marks[words] for words in meanings], ["…"] * len(meanings), **options)
    for mark, words in key:
        if isinstance(mark, Text):
            legend.set_title("…", legend.prop)
            write(legend.get_title(), words, inches)
    for text, words in zip(legend.get_texts(), meanings, strict=True):
        write(text, words, inches)
    return legend


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence warnings of overflow, missing letters and cramped layout: the picture shows each."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        yield
