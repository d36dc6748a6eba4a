"""What right code returns at a few θ, and what each mistake returns."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from fitline.learn import mistakes, slips
from fitline.learn.cost import cost, gradient
from fitline.learn.mistakes import Formula, Mistake, Update
from fitline.learn.step import step
from fitline.moments.source import Array

Wrong = tuple[Mistake, Array]


class AtProbes:
    """A cost or a gradient: a row of values for each θ."""

    rate, steps = 0.0, 0

    def __init__(self, formula: Formula, thetas: Array, x: Array, y: Array) -> None:
        self.formula, self.thetas, self.x, self.y = formula, thetas, x, y

    def of(self, formula: Formula) -> Array:
        return np.array([np.ravel(formula(theta, self.x, self.y)) for theta in self.thetas])

    @cached_property
    def right(self) -> dict[int, list[Array]]:
        """For J under 1, and under 2 for the mean squared error, which is twice J."""
        return {factor: [self.of(mistakes.times(factor, self.formula))] for factor in (1, 2)}

    @cached_property
    def sizes(self) -> Array:
        """Of the terms that are summed, which rounding is in proportion to."""
        return np.array([np.ravel(self.formula(abs(t), abs(self.x), -abs(self.y))) for t in self.thetas])

    @cached_property
    def wrong(self) -> list[Wrong]:
        return [*self._wrong_formulas(), *self._others()]

    def _wrong_formulas(self) -> Iterator[Wrong]:
        if self.formula is cost:
            formulas = [*mistakes.WRONG_COSTS, *slips.slipped_costs()]
        else:
            formulas = [*mistakes.WRONG_GRADIENTS, *slips.slipped_gradients()]
            formulas.append(("swapped_parameters", lambda *at: gradient(*at)[::-1]))
        formulas.append(("swapped_parameters", lambda theta, x, y: self.formula(theta[::-1], x, y)))
        formulas.append(("swapped_parameters", lambda t, x, y: np.ravel(self.formula(t[::-1], x, y))[::-1]))
        for mistake, x, y in mistakes.misreadings(self.x, self.y):
            formulas.append((mistake, partial(_on_other_data, self.formula, x, y)))
        for mistake, formula in formulas:
            yield mistake, self.of(formula)
            if mistake != "factor_of_two":  # the same mistake, in code for the mean squared error
                yield mistake, self.of(mistakes.times(2, formula))

    def _others(self) -> Iterator[Wrong]:
        for (right,) in self.right.values():
            yield "integer_theta", np.trunc(right)
            yield "not_reset", np.cumsum(right, axis=0)  # a total that outlives the call
        yield "integer_theta", self.of(lambda theta, x, y: self.formula(np.trunc(theta), x, y))


class AfterSteps(AtProbes):
    """A step or a descent: where it ends, from each θ."""

    def __init__(self, thetas: Array, x: Array, y: Array, rate: float, steps: int, scale: bool) -> None:
        super().__init__(gradient, thetas, x, y)
        self.rate, self.steps, self.scale = rate, steps, scale

    def of(self, formula: Formula) -> Array:
        return self._ends(_descending(formula), self.rate, self.steps)

    def paths(self, factor: int) -> Array:
        """θ by step and by start."""
        found = [self.thetas]
        for _ in range(self.steps):
            found.append(
                np.array([step(t, gradient(t, self.x, self.y), factor * self.rate) for t in found[-1]])
            )
        return np.array(found)

    def scaled(self, factor: int) -> list[Array]:
        """Descents on scaled x, turned back into the data's units."""
        found = []
        for shift, scale in mistakes.scalings(self.x):
            formula = partial(_on_other_data, gradient, (self.x - shift) / scale, self.y)
            heights, rises = self.of(mistakes.times(factor, formula)).T
            found.append(np.column_stack([heights - rises * shift / scale, rises / scale]))
        return found

    @cached_property
    def right(self) -> dict[int, list[Array]]:
        return {n: [self.paths(n)[-1], *(self.scaled(n) if self.scale else [])] for n in (1, 2)}

    @cached_property
    def sizes(self) -> Array:
        terms = AtProbes(gradient, self.thetas, self.x, self.y).sizes
        return np.asarray(abs(self.thetas) / 20 + min(self.steps, 100) * self.rate * terms)

    def _others(self) -> Iterator[Wrong]:
        right, steps = _descending(gradient), self.steps
        yield "never_moved", self.thetas
        for factor, rate in ((1, self.rate), (2, 2 * self.rate)):
            for update in (mistakes.theta0_first, mistakes.theta1_first):
                yield "not_simultaneous", self._ends(update, rate, steps)
            whole = self._ends(lambda t, *rest: np.trunc(right(np.trunc(t), *rest)), rate, steps)
            yield "integer_theta", whole
            yield "integer_theta", np.vstack([whole[:1], self.right[factor][0][1:]])  # in their own start
            yield "swapped_parameters", self.right[factor][0][:, ::-1]
            yield "step_count", self._ends(right, rate, steps + 1)
            if steps > 1:
                yield "step_count", self._ends(right, rate, steps - 1)
                yield "early_return", self._ends(right, rate, 1)
                yield "stale_gradient", self._ends(right, rate * steps, 1)
                for kept in (1, 1 / len(self.x)):
                    ends = [slips.never_reset(t, self.x, self.y, rate, steps, kept) for t in self.thetas]
                    yield "not_reset", np.array(ends)

    def _ends(self, update: Update, rate: float, steps: int) -> Array:
        ends = self.thetas.copy()
        for _ in range(steps):
            ends = np.array([update(theta, self.x, self.y, rate) for theta in ends])
        return ends


def _descending(formula: Formula) -> Callable[[Array, Array, Array, float], Array]:
    return lambda theta, x, y, rate: step(theta, formula(theta, x, y), rate)


def _on_other_data(formula: Formula, x: Array, y: Array, theta: Array, *_data: Array) -> Array:
    return np.asarray(formula(theta, x, y))
