"""A run's line, as it stood at some of its steps."""

import numpy as np

from fitline.learn.descent import Descent
from fitline.moments.line import Line
from fitline.show.figures.plane import Plane

_MOST_SNAPSHOTS = 7
_ROUND_STEPS = sorted([0, 3, 4, *(lead * 10**power for power in range(7) for lead in (1, 2, 5))])
_LABEL_ROOM = 0.065  # a share of the view's height


def line_at(run: Descent, step: int) -> Line:
    return run.last if step >= run.steps else Line(*run.path[step].tolist())


def draw_snapshots(plane: Plane, run: Descent, colour: str) -> None:
    """Lines far enough apart to be told apart, darker as they go, each with its step beside it."""
    low, high = plane.y_limits
    chosen: dict[int, float] = {}  # the height of each line's right end, as a share of the view
    for step in [run.steps, *(step for step in _ROUND_STEPS if step < run.steps)]:
        height = (line_at(run, step).heights(np.array(plane.x_limits))[1] - low) / (high - low)
        apart = all(abs(height - other) > _LABEL_ROOM for other in chosen.values())
        if 0 <= height <= 1 and apart and len(chosen) < _MOST_SNAPSHOTS:
            chosen[step] = height
    for rank, step in enumerate(sorted(chosen), 1):
        width, alpha = (2.2, 1.0) if step == run.steps else (1.3, 0.2 + 0.55 * rank / len(chosen))
        plane.line(line_at(run, step), plane.x_limits, color=colour, lw=width, alpha=alpha, gid="line")
        label = plane.ax.text(1.015, chosen[step], f"step {step:,}", transform=plane.ax.transAxes)
        label.set(color=colour, fontsize="small", va="center", gid="step")
