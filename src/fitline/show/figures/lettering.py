"""Words on a figure. Users' names appear as they are, in a font that has their letters."""

import textwrap
from functools import lru_cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from fitline.show.figures.look import SLATE
from fitline.text import printable

_MOST_LINES = 3


def write(text: Text, words: str, inches: float) -> None:
    """Put words into a text literally, on as many lines as that width needs."""
    words = printable(words)
    font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    if lacking := frozenset(char for char in words if not font.get_char_index(ord(char))):
        text.set_fontfamily([*text.get_fontfamily(), *_families_with(lacking)])
    points, _, _ = text_to_path.get_text_width_height_descent(words, text.get_fontproperties(), ismath=False)
    if points > 72 * inches:
        letters = max(int(0.92 * len(words) * 72 * inches / points), 8)
        words = textwrap.fill(words, letters, max_lines=_MOST_LINES, placeholder="…")
    text.set(text=words, parse_math=False, usetex=False)


def axis_name(name: str, *, log: bool) -> str:
    return f"{name} (log scale)" if log else name


def name_axes(ax: Axes, x: str, y: str) -> None:
    width, height = inches_of(ax)
    write(ax.xaxis.label, x, width)
    write(ax.yaxis.label, y, max(0.75 * height, 1.6))  # titles and the key will take some of the height


def head(ax: Axes, *lines: str) -> None:
    title, wrapped = ax.set_title("", loc="left", fontsize="large"), []
    for words in lines:
        write(title, words, 0.92 * inches_of(ax)[0])
        wrapped.append(title.get_text())
    title.set_text("\n".join(wrapped))


def say_instead(ax: Axes, words: str) -> None:
    """Explain why a panel is empty."""
    ax.text(0.5, 0.5, words, transform=ax.transAxes, ha="center", va="center", color=SLATE)
    ax.set(xticks=[], yticks=[])


def inches_of(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


@lru_cache(maxsize=64)
def _families_with(letters: frozenset[str]) -> list[str]:
    """Installed fonts that have these letters. Matplotlib's font of placeholders has all, so it goes last."""
    upright = [
        font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)
    ]
    families = []
    for font in sorted(upright, key=lambda font: ("Last" in font.name, "Sans" not in font.name, font.name)):
        try:
            face = FT2Font(font.fname)
        except (OSError, RuntimeError):  # listed in the cache, but since removed or damaged
            continue
        if found := {char for char in letters if face.get_char_index(ord(char))}:
            families.append(font.name)
            letters -= found
        if not letters:
            break
    return families
