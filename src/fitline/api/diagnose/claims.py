"""A student's numbers as a claim about a descent, which replaying that descent bears out or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fitline.api.diagnose.digits import Typed
from fitline.learn.bowl import Bowl
from fitline.learn.mistakes import Mistake
from fitline.learn.replay import Exercise, integer_path, right_path, wrong_paths
from fitline.moments.source import Array

SINGLE = 2.0**-24  # the rounding of float32


@dataclass(frozen=True)
class Claim:
    """That these θ are where an exercise stands after these numbers of steps."""

    typed: Typed
    at: Array
    exercise: Exercise
    bowl: Bowl

    def agrees(self, path: Array) -> Array:
        """For each row of the student's."""
        return self.typed.agree_alike(path[self.at], self.noise(path))

    def noise(self, path: Array) -> Array:
        """In each θ. The data may have been float32, and perhaps θ too, whose rounding then builds up."""
        alpha, bowl, steps = self.exercise.alpha, self.bowl, self.at[:, None]
        sizes = np.fmax.accumulate(np.abs(path))[self.at]
        x_size, y_size = np.hypot(bowl.mean_x, bowl.sd_x), np.hypot(bowl.mean_y, bowl.sd_y)
        rates = alpha * steps * [1, x_size] if self.exercise.scaling is None else np.inf
        pull = y_size * np.minimum(rates, np.array([x_size, 1]) / bowl.sd_x)
        gentlest = self.descended.curvatures[0]
        memory = np.minimum(steps, np.divide(1, alpha * gentlest)) if self.typed.single else 0
        growth = 4 * np.log1p(np.minimum(sizes / (pull + 1e-300), 1e300))
        return np.asarray(SINGLE * (4 * pull + sizes * (8 + memory + growth)))

    @property
    def descended(self) -> Bowl:
        """The bowl in which the steps are taken, which sets the largest learning rate."""
        return self.bowl if self.exercise.scaling is None else self.bowl.rescaled(*self.exercise.scaling)

    def right(self) -> Array | None:
        """The right path, if the claim agrees with it."""
        claim, path = self, right_path(self.exercise)
        if not self.agrees(path).all():
            return None
        if self._is_integer_path():  # whole, but not by rounding
            claim = self._with(self.typed._replace(units=self.typed.units / 20))
        return path if claim.agrees(path).all() else None

    def wrong(self) -> dict[Mistake, Array]:
        """The mistakes that give these numbers, each with its path."""
        if self._is_integer_path():
            return {"integer_theta": integer_path(self.exercise)}  # the others only round to it
        found: dict[Mistake, Array] = {}
        for mistake, path in wrong_paths(self.exercise):
            if self.agrees(path).all():
                found.setdefault(mistake, path)
        return found

    def hidden_by_rounding(self, right: Array) -> list[Mistake]:
        """The mistakes that agree with these digits, but would not with more."""
        exact = self.typed._replace(units=np.zeros_like(self.typed.units))
        if self._with(exact).agrees(right).all():
            return []
        rivals = list(self.wrong())
        lasting = self._with(exact._replace(values=self.seen(right))).wrong() if rivals else {}
        return [mistake for mistake in rivals if mistake not in lasting]

    def seen(self, path: Array) -> Array:
        """What a student would write down of this path."""
        return np.asarray(path[self.at])

    def overflowed(self) -> bool:
        """No step left a value to compare."""
        return not np.isfinite(self.typed.values[self.at > 0]).all(axis=1).any()

    def unmoved(self) -> bool:
        return bool((self.typed.values == self.exercise.start).all())

    def ends_at(self, steps: int | None) -> bool:
        """Whether a run of so many steps leaves these rows. They may be recorded before each update."""
        taken = int(self.at[-1])
        stride = int(self.at[-1] - self.at[-2]) if len(self.at) > 1 else 1
        unrecorded = stride if self.at[0] == 0 else stride - 1
        return steps is None or taken <= steps <= taken + unrecorded

    def _is_integer_path(self) -> bool:
        values = self.typed.values
        return (
            self.exercise.scaling is None
            and np.array_equal(values, np.trunc(values))
            and np.array_equal(values, self.seen(integer_path(self.exercise)))
        )

    def _with(self, typed: Typed) -> Self:
        return replace(self, typed=typed)


def recordings(count: int, steps: int | None) -> Iterator[Array]:
    """The steps that a history may hold: with its start or not, and every step or every so many."""
    strides = {steps // n for n in (count, count - 1) if steps and n and steps % n == 0} - {1}
    for stride in [1, *sorted(strides)]:
        for first in dict.fromkeys([0, 1, stride]):
            at = first + stride * np.arange(count)
            if at[-1]:
                yield at
