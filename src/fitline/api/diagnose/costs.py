"""Judging a history of J, in which either the descent or the cost's own formula may be wrong."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fitline.api.diagnose.claims import SINGLE, Claim, recordings
from fitline.api.diagnose.digits import Typed
from fitline.api.diagnose.runs import right_history, wrong_history
from fitline.api.diagnose.verdicts import scaled_unasked
from fitline.learn.bowl import Bowl
from fitline.learn.mistakes import WRONG_COSTS, Formula, Mistake
from fitline.learn.replay import Exercise, right_path, scaled_exercises, variants, wrong_paths
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, adding

_SUBJECT = "Your history of J"
_ROWS_FOR_A_FORMULA = 12  # each takes a pass over the data


@dataclass(frozen=True)
class _CostClaim(Claim):
    """That these are J after these numbers of steps."""

    factor: int = 1  # 2 for the mean squared error, which has no half

    def seen(self, path: Array) -> Array:
        return self.factor * self.bowl.cost(*path[self.at].T)[:, None]

    def agrees(self, path: Array) -> Array:
        return self.typed.agree_alike(self.seen(path), self.factor * self._cost_noise(path))

    def _cost_noise(self, path: Array) -> Array:
        """What the noise in θ, and the rounding of each error and of their sum, can do to J."""
        bowl, thetas = self.bowl, path[self.at]
        costs, x_size = bowl.cost(*thetas.T), np.hypot(bowl.mean_x, bowl.sd_x)
        in_line = self.noise(path) @ [1, x_size]
        in_errors = 4 * SINGLE * (np.hypot(bowl.mean_y, bowl.sd_y) + np.abs(thetas) @ [1, x_size])
        from_line = in_line * (bowl.distance(*thetas.T) + in_line)
        return np.asarray(from_line + in_errors * np.sqrt(2 * costs) + 8 * SINGLE * costs)[:, None]

    def wrong(self) -> dict[Mistake, Array]:
        """A mistake in the descent, in J's formula, or the same one in both."""
        found: dict[Mistake, Array] = {}
        for mistake, path in wrong_paths(self.exercise):
            formulas = (formula for name, formula in WRONG_COSTS if name == mistake)
            if self.agrees(path).all() or any(self._is_given_by(each, path) for each in formulas):
                found.setdefault(mistake, path)
        right = right_path(self.exercise)
        for mistake, formula in WRONG_COSTS:
            if self._is_given_by(formula, right):
                found.setdefault(mistake, right)
        if self.factor == 2:  # that is the claim itself
            found.pop("factor_of_two", None)
        return found

    def _is_given_by(self, formula: Formula, path: Array) -> bool:
        x, y, typed = self.exercise.x, self.exercise.y, self.typed
        shares = self._cost_noise(path)[:, 0] / self.bowl.cost(*path[self.at].T)
        for row in np.unique(np.geomspace(1, len(self.at), _ROWS_FOR_A_FORMULA).round().astype(int)) - 1:
            cost = np.array(formula(path[self.at[row]], x, y))
            if not Typed(typed.values[row], typed.units[row], typed.single).agree(
                cost, shares[row] * abs(cost)
            ):
                return False
        return True

    def unmoved(self) -> bool:
        costs, at_start = self.typed.values, self.bowl.cost(*self.exercise.start)
        return bool((costs == costs[0]).all() and self.typed.agree(at_start, 1e-6 * at_start).all())


def judge_costs(typed: Typed, exercise: Exercise, bowl: Bowl, steps: int | None, scale: bool) -> Finding:
    def readings(exercises: Iterable[Exercise], factor: int = 1) -> list[Claim]:
        return [
            _CostClaim(typed, at, each._replace(alpha=factor * each.alpha, steps=int(at[-1])), bowl, factor)
            for each in exercises
            for at in recordings(len(typed.values), steps)
        ]

    claims = readings(variants(exercise, scale))
    if finding := right_history(_SUBJECT, claims, steps):
        return finding
    if finding := right_history(_SUBJECT, readings(variants(exercise, scale), factor=2), steps):
        return adding(finding, "It is the mean squared error, without J's half, under its own gradient.")
    finding = wrong_history(_SUBJECT, claims)
    if not scale and any(claim.right() is not None for claim in readings(scaled_exercises(exercise))):
        return scaled_unasked(finding)
    return finding
