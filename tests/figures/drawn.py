"""Reading back what a figure shows."""

import numpy as np
import pytest
from matplotlib.text import Text

X = np.array([1.0, 2.0, 3.0, 4.0, 6.0, 8.0])
Y = np.array([2.9, 5.4, 6.6, 9.5, 12.4, 17.6])


def cost(theta0, theta1, x=X, y=Y):
    return np.mean((theta0 + theta1 * x - y) ** 2) / 2


def panel(figure, name):
    (ax,) = (ax for ax in figure.axes if ax.get_label() == name)
    return ax


def parts(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def places(ax, gid):
    """The corners of the one line, or the places of the one set of dots, that has this id."""
    (artist,) = parts(ax, gid)
    return np.asarray(artist.get_xydata() if hasattr(artist, "get_xydata") else artist.get_offsets())


def key(figure):
    (legend,) = figure.legends or [ax.get_legend() for ax in figure.axes if ax.get_legend()]
    return [text.get_text() for text in legend.get_texts()]


def in_view(ax, points):
    return all(ax.viewLim.contains(x, y) for x, y in points)


def lettering(figure):
    """Each piece of text that drawing the figure puts on it, with its box."""
    seen, draw = [], Text.draw

    def watch(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            seen.append((text.get_text(), text.get_window_extent(renderer).frozen()))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", watch)
        figure.canvas.draw()
    return seen


def clashes(figure):
    """The texts that are cut off, or that overlap another."""
    seen, edge = lettering(figure), figure.bbox.padded(1)
    cut = [words for words, box in seen if not (edge.contains(*box.min) and edge.contains(*box.max))]
    return cut + [
        (words, other)
        for place, (words, box) in enumerate(seen)
        for other, other_box in seen[:place]
        if box.padded(-1).overlaps(other_box.padded(-1))
    ]
