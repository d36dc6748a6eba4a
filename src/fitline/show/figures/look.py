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

STYLE: dict[str, Any] = {
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.labelpad": 6,
    "axes.titlepad": 9,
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
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
}


def colour_and_marker(index: int, among: int) -> tuple[str, str]:
    """One thing alone takes the colour that stands out most from the data and the contours."""
    return VERMILION if among == 1 else COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
