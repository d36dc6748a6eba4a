"""Learning a line: the loop of step.py, on the gradient of bowl.py, until there is no point in going on."""

from dataclasses import dataclass, replace

import numpy as np

from fitline.learn import judge
from fitline.learn.bowl import Bowl
from fitline.learn.judge import Outcome
from fitline.learn.losses import SQUARED, Loss
from fitline.learn.stopping import path_from
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.scaling import Scaling
from fitline.moments.source import Array
from fitline.moments.values import Unit

DEFAULT_LEARNING_RATE = 0.5  # on scaled x, each step halves the distance
MOST_STEPS = 1_000_000  # for a run that is not told how many to take


def learn(
    data: Centred,
    start: tuple[float, float],
    learning_rate: float,
    steps: int | None,
    *,
    scaled: bool,
    x_unit: Unit = None,
) -> "Descent":
    bowl = Bowl.of(data, scaled=scaled)
    with np.errstate(over="ignore", invalid="ignore"):  # a diverging run may outgrow floats
        path = path_from(bowl, first_theta(data, start, scaled=scaled), learning_rate, steps, MOST_STEPS)
        run = Descent.of(data, bowl, data.best_line(x_unit), start, path, learning_rate, scaled=scaled)
    cut_short = run.steps < (MOST_STEPS if steps is None else steps)
    return replace(run, stalled=run.outcome == "unfinished" and cut_short, as_asked=run.steps == steps)


def first_theta(data: Centred, start: tuple[float, float], *, scaled: bool) -> Array:
    """The start, in the parameters that the descent works on."""
    theta = Scaling.of(data, scaled=scaled).working(*start)
    return np.array([0.0, theta[1]]) if data.pinned else theta


@dataclass(frozen=True, eq=False)
class Descent:
    """One run of gradient descent: its path, its costs and its outcome."""

    outcome: Outcome
    learning_rate: float
    path: Array  # (θ0, θ1) in the data's own units, at the start and after each step
    costs: Array
    last: Line  # where the run ended; no line to use if it diverged
    best: Line
    scaled: bool
    scaling: Scaling
    bowl: Bowl  # over the working parameters
    working_path: Array
    distance: float  # from the best line at the end, as an RMS over the data
    tolerance: float  # the distance that counts as converged
    stalled: bool = False  # rounding swallowed the steps before it converged
    as_asked: bool = False  # it took the number of steps that it was told to
    # The rest is for by_examples.py.
    loss: Loss = SQUARED
    batch_size: int | None = None
    seed: int | None = None
    hover: float | None = None  # its RMS distance over the last half of its steps, if it hovers
    safe_rate: float | None = None  # for its batches, if it diverged or they threw it about

    @classmethod
    def of(
        cls,
        data: Centred,
        bowl: Bowl,
        best: Line,
        start: tuple[float, float],
        working: Array,
        learning_rate: float,
        *,
        scaled: bool,
    ) -> "Descent":
        """A path, judged and put back into the data's own units."""
        scaling = Scaling.of(data, scaled=scaled)
        path, last = scaling.in_data_units(working), scaling.line(working[-1], data.mean_x, best.x_unit)
        path[-1], path[0] = (last.intercept, last.slope), (path[0, 0] if data.pinned else start[0], start[1])
        return cls(
            outcome=judge.outcome(bowl, working, learning_rate),
            learning_rate=learning_rate,
            path=path,
            costs=bowl.cost(*working.T),
            last=last,
            best=best,
            scaled=scaled,
            scaling=scaling,
            bowl=bowl,
            working_path=working,
            distance=float(bowl.distance(*working[-1])),
            tolerance=judge.tolerance(bowl, working[0]),
        )

    @property
    def peak(self) -> int:
        """The step at which J is greatest."""
        return int(self.costs.argmax())

    @property
    def leapt(self) -> bool:
        """Whether J rose to more than ten times its start."""
        return bool(self.costs[self.peak] / 10 > self.costs[0] > 0)

    @property
    def squared(self) -> bool:
        return self.loss.name == SQUARED.name

    @property
    def foreseeable(self) -> bool:
        """Whether a formula gives its rates and steps to come: only for batch descent on the squared cost."""
        return self.squared and self.batch_size is None

    @property
    def steps(self) -> int:
        return len(self.path) - 1

    @property
    def fastest_learning_rate(self) -> float:
        return judge.fastest_rate(self.bowl, self.working_path[0])

    def steps_needed(self) -> float:
        """Further steps until it converges; infinite if it never does."""
        return judge.steps_to_reach(self.bowl, self.tolerance, self.working_path[-1], self.learning_rate)

    def steps_from_start(self, learning_rate: float) -> float:
        """The steps in which a new run at this rate converges."""
        return judge.steps_to_reach(self.bowl, self.tolerance, self.working_path[0], learning_rate)


def random_start(data: Centred, generator: np.random.Generator) -> tuple[float, float]:
    """A line that is wrong on the scale of these data, whatever their units."""
    height, rise = (2 * (data.sd_y or 1.0) * generator.standard_normal(2)).tolist()
    slope = rise / data.sd_x
    return data.mean_y + (0 if data.pinned else height) - slope * data.mean_x, slope
