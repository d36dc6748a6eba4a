"""What a user may choose about a figure, and the colours and style that all figures share."""

from dataclasses import dataclass
from typing import Any

from matplotlib.colors import LinearSegmentedColormap


@dataclass(frozen=True)
class Look:
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    size: tuple[float, float] | None = None  # width and height, in inches
    residuals: bool = True
    bands: bool = True
    prediction_band: bool = True
    equation: bool = True
    at: Any = None  # the x at which predictions are marked
    dpi: float | None = None


INK = "#1f2933"
SLATE = "#52667a"
GREY = "#a3adb8"

# Okabe and Ito's colours, which colour-blind readers can tell apart. Each also has a shape of its own.
BLUE, GREEN, VERMILION = "#0072b2", "#009e73", "#d55e00"
COLOURS = (BLUE, GREEN, VERMILION, "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "p")

# From the bottom of a bowl to its rim: pale throughout, so that paths stand out.
DEPTHS = LinearSegmentedColormap.from_list("depths", ["#9db7d5", "#cfdded", "#eaf0f6", "#fcfbf7"])
CONTOUR = "#7f98b5"

BEST_LINE: dict[str, Any] = {"color": INK, "lw": 1.2, "ls": "--", "zorder": 4, "gid": "best"}

_STYLE: dict[str, Any] = {
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "legend.columnspacing": 1.6,
    "grid.color": "#edf0f3",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": SLATE,
    "ytick.labelcolor": SLATE,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "lines.solid_capstyle": "round",
    # Text is wrapped before the layout is found, so panels begin at about their final size.
    "figure.subplot.left": 0.07,
    "figure.subplot.right": 0.99,
    "figure.subplot.wspace": 0.12,
}


def style(zoom: float) -> dict[str, Any]:
    """Matplotlib's settings for a figure whose lettering is that many times the usual size."""
    sizes: dict[str, float] = {"font.size": 10, "axes.labelpad": 6, "axes.titlepad": 9}
    sizes |= {f"figure.constrained_layout.{side}_pad": 0.09 for side in "hw"}
    return _STYLE | {name: size * zoom for name, size in sizes.items()}


def colour_and_marker(index: int, among: int) -> tuple[str, str]:
    """A lone series gets the colour that stands out most from the data and the contours."""
    return VERMILION if among == 1 else COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
