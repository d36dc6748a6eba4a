"""Judging a student's path or final θ, by replaying the descent with each mistake."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fitline.api.diagnose.digits import Typed
from fitline.exceptions import OptionError
from fitline.learn.bowl import Bowl
from fitline.learn.descent import MOST_STEPS
from fitline.learn.mistakes import Mistake, misreadings
from fitline.learn.replay import Exercise, integer_path, right_path, right_paths, wrong_paths
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, contrasted, values
from fitline.show.numbers import rate
from fitline.text import counted

_SINGLE = 2.0**-24  # the rounding of float32
_NEAR_BEST = 1e-3  # times the SD of y


class _Claim(NamedTuple):
    """That these θ are where an exercise stands after these numbers of steps."""

    typed: Typed
    at: Array
    exercise: Exercise
    bowl: Bowl

    def agrees(self, path: Array, at: Array | None = None) -> Array:
        """For each θ. The data may have been float32, and perhaps θ too, whose rounding then builds up."""
        at, alpha, bowl = self.at if at is None else at, self.exercise.alpha, self.bowl
        steps = at[:, None]
        sizes = np.fmax.accumulate(np.abs(path))[at]
        x_size, y_size = np.hypot(bowl.mean_x, bowl.sd_x), np.hypot(bowl.mean_y, bowl.sd_y)
        pull = y_size * np.minimum(alpha * steps * [1, x_size], np.array([x_size, 1]) / bowl.sd_x)
        memory = np.minimum(steps, np.divide(1, alpha * bowl.curvatures[0])) if self.typed.single else 0
        growth = 4 * np.log1p(np.minimum(sizes / (pull + 1e-300), 1e300))
        noise = _SINGLE * (4 * pull + sizes * (8 + memory + growth))
        return np.asarray(self.typed.agree(path[at], noise).all(axis=1))

    def right(self) -> Array | None:
        claim = self
        if np.array_equal(
            self.typed.values, integer_path(self.exercise)[self.at]
        ):  # whole, but not by rounding
            claim = self._replace(typed=self.typed._replace(units=self.typed.units / 20))
        return next((path for path in right_paths(self.exercise) if claim.agrees(path).all()), None)

    def overflowed(self) -> bool:
        """No step left a θ to compare."""
        return not np.isfinite(self.typed.values[self.at > 0]).all(axis=1).any()

    def unmoved(self) -> bool:
        return bool((self.typed.values == self.exercise.start).all())

    def wrong(self) -> dict[Mistake, Array]:
        found: dict[Mistake, Array] = {}
        for mistake, path in wrong_paths(self.exercise):
            if self.agrees(path).all():
                found.setdefault(mistake, path)
        if "integer_theta" in found and np.array_equal(self.typed.values, found["integer_theta"][self.at]):
            return {"integer_theta": found["integer_theta"]}  # the others only round to it
        return found


def judge_best(typed: Typed, x: Array, y: Array, bowl: Bowl) -> Finding:
    """A θ with no account of its descent can only be held against the best line."""

    def is_near(best: Array, noise: float = 1e-4) -> bool:
        return bool(typed.agree(best, noise * np.abs(best)).all())

    theta, best = typed.values[0], bowl.bottom
    if is_near(best) or bowl.distance(*theta) <= _NEAR_BEST * bowl.sd_y:
        evidence = (
            "It is the best line. A wrong descent can get there too: give its first steps to check those."
        )
        return Finding("Your θ", [], evidence, (), typed.values, best[None])
    found: list[Mistake] = ["swapped_parameters"] if is_near(best[::-1]) else []
    for mistake, u, v in misreadings(x, y):
        slope = np.mean((u - u.mean()) * (v - v.mean())) / u.var()
        line = np.array([v.mean() - slope * u.mean(), slope])
        found += [mistake] if typed.agree(line, 1e-4 * np.abs(line) + 1e-6 * v.std()).all() else []
    evidence = f"It is {contrasted(theta, best)}."
    evidence += (
        "" if found else " The descent may only be unfinished: give its learning rate and steps to tell."
    )
    return Finding(
        "Your θ", list(dict.fromkeys(found)) or ["unknown"], evidence, (), typed.values, best[None]
    )


def judge_theta(typed: Typed, exercise: Exercise, bowl: Bowl) -> Finding:
    claim, steps = _Claim(typed, np.array([exercise.steps]), exercise, bowl), exercise.steps
    found = claim.wrong()
    if (right := claim.right()) is not None:
        if claim.overflowed():
            return _untold("Your θ", claim, right)
        evidence = (
            f"After {counted(steps, 'step')} θ is {values(right[-1])}, as yours is to the digits given."
        )
        return Finding(
            "Your θ", [], evidence + _remark(right, exercise, bowl), list(found), typed.values, right
        )
    right, theirs = right_path(exercise), next(iter(found.values()), typed.values)
    evidence = f"After {counted(steps, 'step')} you have {contrasted(typed.values[0], right[-1])}."
    if "integer_theta" in found and claim.unmoved():
        return _never_moved(Finding("Your θ", list(found), evidence, (), theirs, right))
    if found and np.isfinite(typed.values).all():
        first = int(np.isclose(theirs, right, 1e-5, 0).all(axis=1).argmin())
        evidence += (
            f" Made on these data, the mistake gives your θ. It first shows at step "
            f"{first:,}: {contrasted(theirs[first], right[first])}."
        )
    longer = right_path(exercise._replace(steps=min(10 * steps + 10, MOST_STEPS + 1)))
    counts = np.flatnonzero(claim.agrees(longer, np.arange(len(longer))))
    if len(counts) and "integer_theta" not in found and np.isfinite(typed.values).all():
        count = int(counts[np.abs(counts - steps).argmin()])
        evidence += f" A right descent reaches your θ after {counted(count, 'step')}."
        theirs = theirs if found else longer[: count + 1]
        counted_wrongly: dict[Mistake, Array] = {"step_count": theirs}
        found = counted_wrongly | found if abs(count - steps) == 1 else found | counted_wrongly
    return Finding("Your θ", list(found) or ["unknown"], evidence, (), theirs, right)


def judge_path(
    typed: Typed, x: Array, y: Array, bowl: Bowl, start: Array | None, alpha: float | None, steps: int | None
) -> Finding:
    rows, origin = typed.values, np.zeros(2) if start is None else start
    if len(rows) == 1 and (rows[0] == origin).all():
        raise OptionError("The path holds only its start. Give θ after at least one step.")
    if alpha is None:
        for guess in _rates(rows, origin, bowl):
            finding = judge_path(typed, x, y, bowl, start, guess, steps)
            if "unknown" not in finding.mistakes:
                remark = (
                    f" The learning rate was taken to be {guess:g}; give "
                    f"yours, or a wrong factor cannot show."
                )
                return finding._replace(evidence=finding.evidence + remark)
        raise OptionError("The learning rate cannot be told from this path. Give the one that you used.")
    claims = list(_claims(typed, Exercise(x, y, origin, alpha, 0), bowl, steps, start is None))
    for claim in claims:
        if (right := claim.right()) is not None:
            if claim.overflowed():
                return _untold("Your path", claim, right)._replace(at=claim.at)
            return _right_steps(claim, right, steps)
    if len(rows) > 2 and (rows[1:] == rows[-1]).all() and (rows[-1] != origin).any():
        last = Typed(rows[-1:], typed.units[-1:], typed.single)
        counts = [len(rows), len(rows) - 1] if steps is None else [steps]
        findings = [judge_theta(last, Exercise(x, y, origin, alpha, count), bowl) for count in counts]
        finding = min(
            findings,
            key=lambda each: (bool(each.mistakes), bool({"unknown", "step_count"} & {*each.mistakes})),
        )
        remark = (
            " The path repeats one θ, so only that was judged. If θ changes in place, record theta.copy()."
        )
        return finding._replace(evidence=finding.evidence + remark)
    return _wrong_steps(claims)


def _wrong_steps(claims: list[_Claim]) -> Finding:
    """The reading of the path that a mistake explains; or else the one that stays right for longest."""
    for claim in claims:
        if found := claim.wrong():
            break
    else:
        claim = max(claims, key=lambda each: each.agrees(right_path(each.exercise)).argmin())
    rows, right = claim.typed.values, right_path(claim.exercise)
    first = int(claim.agrees(right).argmin()) if "integer_theta" not in found else int(claim.at[0] == 0)
    evidence = (
        f"It first differs at step {claim.at[first]:,}: you have "
        f"{contrasted(rows[first], right[claim.at[first]])}."
    )
    finding = Finding("Your path", list(found) or ["unknown"], evidence, (), rows, right, claim.at)
    return _never_moved(finding) if "integer_theta" in found and claim.unmoved() else finding


def _never_moved(finding: Finding) -> Finding:
    causes = (
        " Perhaps the update is never assigned to θ, or the start is returned in place of the result. "
        "Or θ is an array of integers, which drops each fraction. If so:"
    )
    return finding._replace(verdict="never moved from its start", evidence=finding.evidence + causes)


def _untold(subject: str, claim: _Claim, right: Array) -> Finding:
    evidence = (
        "It is not finite. The right code also diverges at this learning rate, so nothing can be told. "
        f"Run yours again at {rate(claim.bowl.max_learning_rate / 2)}, and give that result."
    )
    return Finding(subject, ["unknown"], evidence, (), claim.typed.values, right, verdict="cannot be judged")


def _claims(
    typed: Typed, exercise: Exercise, bowl: Bowl, steps: int | None, any_start: bool
) -> Iterator[_Claim]:
    """A path may hold its start or not, and every step or every so many."""
    count = len(typed.values)
    strides = {steps // n for n in (count, count - 1) if steps and n and steps % n == 0} - {1}
    for stride in [1, *sorted(strides)]:
        for first in dict.fromkeys([0, 1, stride]):
            at = first + stride * np.arange(count)
            if at[-1]:
                yield _Claim(typed, at, exercise._replace(steps=int(at[-1])), bowl)
    if (
        any_start
        and count > 1
        and (typed.values[0] != exercise.start).any()
        and np.isfinite(typed.values[0]).all()
    ):
        # The first row's rounding is carried along the path.
        blur = np.minimum(typed.units[0], np.median(typed.units, axis=0))
        carried = 2 * (
            blur
            + blur[::-1] * np.minimum(1, exercise.alpha * np.arange(count)[:, None]) * [abs(bowl.mean_x), 1]
        )
        own = exercise._replace(start=typed.values[0], steps=count - 1)
        yield _Claim(typed._replace(units=typed.units + carried), np.arange(count), own, bowl)


def _right_steps(claim: _Claim, right: Array, steps: int | None) -> Finding:
    rows, taken = claim.typed.values, int(claim.at[-1])
    stride = int(claim.at[-1] - claim.at[-2]) if len(rows) > 1 else 1
    unrecorded = stride if claim.at[0] == 0 else stride - 1  # θ may be recorded before each update
    if steps is not None and not taken <= steps <= taken + unrecorded:
        evidence = f"Each step is right, but the path ends at step {taken:,}, not {steps:,}."
        return Finding(
            "Your path",
            ["step_count"],
            evidence,
            (),
            rows,
            right_path(claim.exercise._replace(steps=steps)),
            claim.at,
        )
    evidence = f"It agrees from {values(claim.exercise.start)} to step {taken:,}, to the digits given."
    evidence += _remark(right, claim.exercise, claim.bowl)
    return Finding("Your path", [], evidence, list(claim.wrong()), rows, right, claim.at)


def _remark(right: Array, exercise: Exercise, bowl: Bowl) -> str:
    if not np.array_equal(right, right_path(exercise), equal_nan=True):
        return " That is the descent on scaled x, turned back into the data's units."
    if exercise.alpha >= bowl.max_learning_rate:
        return f" But it diverges: these data need a learning rate below {rate(bowl.max_learning_rate)}."
    return ""


def _rates(rows: Array, origin: Array, bowl: Bowl) -> Iterable[float]:
    """Those that would explain the first step, in the fewest digits first."""
    moves = [(origin, rows[0]), *pairwise(rows[:2])]
    sizes = np.abs([(after - before) / bowl.gradient(before) for before, after in moves]).ravel()
    usable = sizes[np.isfinite(sizes) & (sizes > 0)]
    return dict.fromkeys(float(f"{size:.{digits}g}") for digits in (1, 2, 3, 12) for size in usable)
