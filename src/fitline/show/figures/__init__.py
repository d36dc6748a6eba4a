"""Figures of a fit, of the cost, and of descents. They need no display."""

from fitline.show.figures.animation import write_animation
from fitline.show.figures.cost import cost_figure
from fitline.show.figures.descent import descent_figure
from fitline.show.figures.fit import fit_figure
from fitline.show.figures.look import Look
from fitline.show.figures.pyplot_display import not_displayed
from fitline.show.figures.search import search_figure
from fitline.show.figures.sheet import write_figure
from fitline.show.figures.slopes import groups_figure

__all__ = [
    "Look",
    "cost_figure",
    "descent_figure",
    "fit_figure",
    "groups_figure",
    "not_displayed",
    "search_figure",
    "write_animation",
    "write_figure",
]
