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


def draw_costs(ax: Axes, trails: Sequence[Trail], name: str, least: float | None = None) -> list[Track]:
    """An axis is logarithmic where a linear one would squeeze most of the change against its edge."""
    head(ax, "The cost at each step")
    settling = [trail for trail in trails if not trail.diverged]
    shown = settling or trails  # beside runs that settle, one that diverges soon leaves by the top
    costs = [trail.run.costs[trail.steps] for trail in shown] + [trail.run.costs[:1] for trail in trails]
    if np.isnan(drawable(np.concatenate(costs))).all():
        say_instead(ax, OUT_OF_RANGE)
        return []
    log_cost = _scale_costs(ax, np.concatenate([*costs, [least or math.nan]]), len(shown) < len(trails))

    last = max(int(trail.steps[-1]) for trail in shown) or 1
    log_step = last > 100 and min(map(_busy_until, trails)) < last / 6
    if log_step:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim((-0.25, last * 1.25) if log_step else span(0, last, margin=0.025))
    tick_plainly(ax.xaxis, whole=True)
    tick_plainly(ax.yaxis)
    name_axes(ax, axis_name("step", log=log_step), axis_name(name, log=log_cost))
    if least is not None:
        ax.axhline(least, color=INK, linewidth=1.2, linestyle="--", gid="least")
    return [Track(ax, trail, np.arange(len(trail.run.costs)), trail.run.costs, "cost") for trail in trails]


def _scale_costs(ax: Axes, costs: Array, headroom: bool) -> bool:
    """Set the limits, and say whether the scale is logarithmic."""
    costs = costs[~np.isnan(drawable(costs))]
    low, high = costs.min(), costs.max()
    if headroom:
        high += 3 * (high - low or abs(high))
    lowest = costs[costs > 0].min(initial=math.inf)
    if low < 0 or high < 12 * lowest:
        ax.set_ylim(span(low, high, margin=0.07))
        return False
    ax.set(ylim=exponential(span(np.log([lowest, high]), margin=0.07)), yscale="log")
    return True


def _busy_until(trail: Trail) -> float:
    """The step by which the cost has made most of its change, or has run away."""
    if trail.diverged:
        return float(trail.steps[-1])
    change = np.abs(trail.run.costs[trail.steps] - trail.run.costs[0])
    return float(trail.steps[(change >= 0.9 * change[-1]).argmax()]) if change[-1] else math.inf
