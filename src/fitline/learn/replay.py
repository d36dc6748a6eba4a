"""Running a descent again: rightly, and with each of the mistakes in mistakes.py."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitline.learn import mistakes
from fitline.learn.cost import gradient
from fitline.learn.mistakes import Formula, Mistake, Update
from fitline.learn.step import step
from fitline.moments.source import Array


class Exercise(NamedTuple):
    x: Array
    y: Array
    start: Array
    alpha: float
    steps: int
    scaling: tuple[float, float] | None = None  # the steps are on (x − shift)/scale, and θ is turned back


def right_path(exercise: Exercise) -> Array:
    return _path(_descending(gradient), exercise)


def scaled_exercises(exercise: Exercise) -> list[Exercise]:
    return [exercise._replace(scaling=scaling) for scaling in mistakes.scalings(exercise.x)]


def variants(exercise: Exercise, scale: bool) -> list[Exercise]:
    """The descents that count as right: on x as given, and if that is allowed, on scaled x."""
    return [*scaled_exercises(exercise), exercise] if scale else [exercise]


def scaled_theta(theta: Array, scaling: tuple[float, float] | None) -> Array:
    """The θ of the same line, over (x − shift)/scale."""
    shift, scale = scaling or (0, 1)
    return np.array([theta[0] + theta[1] * shift, theta[1] * scale])


def wrong_paths(exercise: Exercise) -> Iterator[tuple[Mistake, Array]]:
    if exercise.scaling is None:
        yield "integer_theta", integer_path(exercise)
    yield "swapped_parameters", right_path(exercise._replace(start=exercise.start[::-1]))[:, ::-1]
    for update in (mistakes.theta0_first, mistakes.theta1_first):
        yield "not_simultaneous", _path(update, exercise)
    for mistake, formula in mistakes.WRONG_GRADIENTS:
        yield mistake, _path(_descending(formula), exercise)
    yield "swapped_parameters", _path(_descending(lambda *at: gradient(*at)[::-1]), exercise)
    for mistake, x, y in mistakes.misreadings(exercise.x, exercise.y):
        yield mistake, right_path(exercise._replace(x=x, y=y, scaling=None))


def integer_path(exercise: Exercise) -> Array:
    """The path if θ starts as np.array([0, 0]), whose integers drop the fraction of whatever is stored."""
    matrix, path = _matrix(_descending(gradient), exercise), np.ones((exercise.steps + 1, 3))
    path[0, :2] = np.trunc(exercise.start)
    for taken in range(1, len(path)):
        path[taken] = np.trunc(path[taken - 1] @ matrix)
        if (path[taken] == path[taken - 1]).all() or not np.isfinite(path[taken]).all():
            path[taken:] = path[taken]
            break
    return path[:, :2]


def _descending(formula: Formula) -> Update:
    return lambda theta, x, y, alpha: step(theta, formula(theta, x, y), alpha)


def _matrix(update: Update, exercise: Exercise) -> Array:
    """The matrix that moves (θ0, θ1, 1). An update is linear in θ and y together, so three trials give it."""
    x, y, alpha = exercise.x, exercise.y, exercise.alpha
    return np.array([[*update(unit[:2].copy(), x, unit[2] * y, alpha), unit[2]] for unit in np.eye(3)])


def _path(update: Update, exercise: Exercise) -> Array:
    """The path that the matrix takes. Squaring it doubles its steps, so a long run needs no long loop."""
    if exercise.scaling is not None:
        shift, scale = exercise.scaling
        start = scaled_theta(exercise.start, exercise.scaling)
        scaled = exercise._replace(x=(exercise.x - shift) / scale, start=start, scaling=None)
        heights, rises = _path(update, scaled).T
        return np.column_stack([heights - rises * shift / scale, rises / scale])
    matrix, path = _matrix(update, exercise), np.array([[*exercise.start, 1.0]])
    while len(path) <= exercise.steps:
        path = np.concatenate([path, path[: exercise.steps + 1 - len(path)] @ matrix])
        matrix = matrix @ matrix
    return path[:, :2]
