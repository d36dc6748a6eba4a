"""The panel of the cost at each step."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from fitline.moments.source import Array
from fitline.show.figures.cost_surface import OUT_OF_RANGE
from fitline.show.figures.lettering import axis_name, head, name_axes, say_instead
from fitline.show.figures.look import INK
from fitline.show.figures.scales import drawable, exponential, span, tick_plainly
from fitline.show.figures.track import Track
from fitline.show.figures.trails import Trail

_SLIVER = 0.02  # of an axis: too little to see a curve in
_LOG_RATIO = 12  # of the highest cost to the lowest: below this a logarithm shows no more


def draw_costs(ax: Axes, trails: Sequence[Trail], name: str, least: float | None = None) -> list[Track]:
    """On plain axes where those can show the runs. Never log–log, which makes a crawl look like a plunge."""
    head(ax, "The cost at each step")
    settling = [trail for trail in trails if not trail.diverged]
    shown = settling or trails  # beside runs that settle, one that diverges soon leaves by the top
    costs = [trail.run.costs[trail.steps] for trail in shown] + [trail.run.costs[:1] for trail in trails]
    if np.isnan(drawable(np.concatenate(costs))).all():
        say_instead(ax, OUT_OF_RANGE)
        return []
    lengths = [int(trail.steps[-1]) or 1 for trail in shown]
    last = max(lengths)
    log_step = min(lengths) < _SLIVER * last
    heights = np.concatenate([*costs, [least or math.nan]])
    log_cost = _scale_costs(ax, heights, len(shown) < len(trails), not log_step and _hug_the_axes(shown))
    if log_step:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim((-0.25, last * 1.25) if log_step else span(0, last, margin=0.025))
    tick_plainly(ax.xaxis, whole=True)
    tick_plainly(ax.yaxis)
    name_axes(ax, axis_name("step", log=log_step), axis_name(name, log=log_cost))
    if least is not None:
        ax.axhline(least, color=INK, linewidth=1.2, linestyle="--", gid="least")
    return [Track(ax, trail, np.arange(len(trail.run.costs)), trail.run.costs, "cost") for trail in trails]


def _scale_costs(ax: Axes, costs: Array, headroom: bool, squeezed: bool) -> bool:
    """Set the limits, and say whether the scale is logarithmic."""
    costs = costs[~np.isnan(drawable(costs))]
    low, high = costs.min(), costs.max()
    if headroom:
        high += 3 * (high - low or abs(high))
    lowest = costs[costs > 0].min(initial=math.inf)
    if not squeezed or low < 0 or high < _LOG_RATIO * lowest:
        ax.set_ylim(span(low, high, margin=0.07))
        return False
    ax.set(ylim=exponential(span(np.log([lowest, high]), margin=0.07)), yscale="log")
    return True


def _hug_the_axes(trails: Sequence[Trail]) -> bool:
    """Whether plain axes would show only an L: a fall that is over at once, or a rise from next to 0."""
    costs = [drawable(trail.run.costs) for trail in trails]
    highest, lowest = (pick(np.concatenate(costs)) for pick in (np.nanmax, np.nanmin))
    early = math.ceil(_SLIVER * max(map(len, costs)))
    fallen = all((each[early:] - lowest < _SLIVER * (highest - lowest)).all() for each in costs)
    return fallen or all(each[0] < _SLIVER * highest for each in costs)
