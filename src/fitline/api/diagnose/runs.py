"""Judging a student's path or final θ, by replaying the descent with each mistake."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fitline.api.diagnose.claims import Claim, recordings
from fitline.api.diagnose.digits import Typed
from fitline.api.diagnose.verdicts import FAR, agreed, never_moved, scaled_unasked, too_few_digits
from fitline.exceptions import OptionError
from fitline.learn.bowl import Bowl
from fitline.learn.descent import MOST_STEPS
from fitline.learn.mistakes import Mistake, misreadings
from fitline.learn.replay import Exercise, right_path, scaled_exercises, variants
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, adding, contrasted, values
from fitline.text import counted

_NEAR_BEST = 1e-3  # times the SD of y


def judge_best(typed: Typed, x: Array, y: Array, bowl: Bowl) -> Finding:
    """A θ with no account of its descent can only be held against the best line."""
    theta, best = typed.values[0], bowl.bottom
    lines: list[tuple[Mistake, Array, float]] = [("swapped_parameters", best[::-1], 0.0)]
    for mistake, u, v in misreadings(x, y):
        slope = np.mean((u - u.mean()) * (v - v.mean())) / u.var()
        lines.append((mistake, np.array([v.mean() - slope * u.mean(), slope]), 1e-6 * v.std()))
    found = list(dict.fromkeys(mistake for mistake, line, noise in lines if _is_near(typed, line, noise)))
    finding = Finding("Your θ", [], "It is the best line.", (), typed.values, best[None])
    exact = bowl.distance(*theta) <= _NEAR_BEST * bowl.sd_y
    if exact or _is_near(typed, best):
        if not exact and (found or _is_vague(typed, bowl)):
            return too_few_digits(finding, found)
        return adding(finding, "A wrong descent can get there too: give its first steps to check those.")
    finding = finding._replace(mistakes=found or ["unknown"], evidence=f"It is {contrasted(theta, best)}.")
    if found:
        return finding
    return adding(finding, "The descent may only be unfinished: give its learning rate and steps to tell.")


def _is_near(typed: Typed, line: Array, noise: float = 0.0) -> bool:
    return bool(typed.agree_alike(line[None], 1e-4 * np.abs(line) + noise).all())


def _is_vague(typed: Typed, bowl: Bowl) -> bool:
    """Whether lines that are far apart round to this θ."""
    blur = typed.units[0] @ [1, np.hypot(bowl.mean_x, bowl.sd_x)] / 2
    return bool(bowl.sd_y and blur > FAR * bowl.sd_y)


def judge_theta(typed: Typed, exercise: Exercise, bowl: Bowl, scale: bool = False) -> Finding:
    steps = exercise.steps
    claims = [Claim(typed, np.array([steps]), each, bowl) for each in variants(exercise, scale)]
    for claim in claims:
        if (right := claim.right()) is not None:
            evidence = (
                f"After {counted(steps, 'step')} θ is {values(right[-1])}, as yours is to the digits given."
            )
            plain = Finding("Your θ", [], evidence, (), typed.values, right)
            finding = agreed(plain, claim, right)
            rounded = not np.allclose(typed.values, right[-1], 1e-4, 0)
            if not finding.mistakes and rounded and _is_vague(typed, bowl):
                return too_few_digits(plain, [])
            return finding
    claim, found = first_explained(claims) or (claims[0], {})
    right, theirs = right_path(claim.exercise), next(iter(found.values()), typed.values)
    evidence = f"After {counted(steps, 'step')} you have {contrasted(typed.values[0], right[-1])}."
    finding = Finding("Your θ", list(found) or ["unknown"], evidence, (), theirs, right)
    if claim.unmoved():
        return never_moved(finding)
    if claim.overflowed():
        return finding
    if found:
        first = int(np.isclose(theirs, right, 1e-5, 0).all(axis=1).argmin())
        evidence += (
            f" Made on these data, the mistake gives your θ. It first shows at step "
            f"{first:,}: {contrasted(theirs[first], right[first])}."
        )
        finding = finding._replace(evidence=evidence, hint=f"It first shows at step {first:,}.")
    if "integer_theta" not in found:
        finding = _with_step_count(finding, claim, list(found))
    if not scale and any(
        replace(claim, exercise=each).right() is not None for each in scaled_exercises(exercise)
    ):
        finding = scaled_unasked(finding)
    return finding


def _with_step_count(finding: Finding, claim: Claim, found: list[Mistake]) -> Finding:
    """The finding, with any other number of right steps that gives this θ."""
    steps = claim.exercise.steps
    if _is_near(claim.typed, claim.bowl.bottom):
        said = (
            f"Yours is the best line itself, which {counted(steps, 'step')} at this rate cannot reach. "
            "It may come from the closed form, or from a longer run."
        )
        return adding(finding._replace(mistakes=["step_count", *found]), said)
    longer = right_path(claim.exercise._replace(steps=min(10 * steps + 10, MOST_STEPS + 1)))
    counts = np.flatnonzero(replace(claim, at=np.arange(len(longer))).agrees(longer))
    if not len(counts):
        return finding
    count = int(counts[np.abs(counts - steps).argmin()])
    finding = finding._replace(
        mistakes=["step_count", *found] if abs(count - steps) == 1 else [*found, "step_count"],
        theirs=finding.theirs if found else longer[: count + 1],
    )
    return adding(finding, f"A right descent reaches your θ after {counted(count, 'step')}.")


def first_explained(claims: Iterable[Claim]) -> tuple[Claim, dict[Mistake, Array]] | None:
    """The first reading of the numbers that some mistakes explain, with those."""
    return next(((claim, found) for claim in claims if (found := claim.wrong())), None)


def judge_path(
    typed: Typed,
    x: Array,
    y: Array,
    bowl: Bowl,
    start: Array | None,
    alpha: float | None,
    steps: int | None,
    scale: bool = False,
) -> Finding:
    rows, origin = typed.values, np.zeros(2) if start is None else start
    if len(rows) == 1 and (rows[0] == origin).all():
        raise OptionError("The path holds only its start. Give θ after at least one step.")
    if alpha is None:
        for guess in () if scale else _rates(rows, origin, bowl):
            finding = judge_path(typed, x, y, bowl, start, guess, steps)
            if "unknown" not in finding.mistakes:
                taken = f"The learning rate was taken to be {guess:g}"
                return adding(finding, f"{taken}; give yours, or a wrong factor cannot show.")
        raise OptionError("The learning rate cannot be told from this path. Give the one that you used.")
    exercise = Exercise(x, y, origin, alpha, 0)

    def readings(exercises: Iterable[Exercise]) -> list[Claim]:
        return [claim for each in exercises for claim in _claims(typed, each, bowl, steps, start is None)]

    claims = readings(variants(exercise, scale))
    if finding_if_right := right_history("Your path", claims, steps):
        return finding_if_right._replace(theirs=rows)
    if len(rows) > 2 and (rows[1:] == rows[-1]).all() and (rows[-1] != origin).any():
        last = Typed(rows[-1:], typed.units[-1:], typed.single)
        counts = [len(rows), len(rows) - 1] if steps is None else [steps]
        findings = [judge_theta(last, exercise._replace(steps=count), bowl, scale) for count in counts]
        finding = min(
            findings,
            key=lambda each: (bool(each.mistakes), bool({"unknown", "step_count"} & {*each.mistakes})),
        )
        return adding(
            finding,
            "The path repeats one θ, so only that was judged. If θ changes in place, record theta.copy().",
        )
    finding = wrong_history("Your path", claims)._replace(theirs=rows)
    if not scale and any(claim.right() is not None for claim in readings(scaled_exercises(exercise))):
        return scaled_unasked(finding)
    return finding


def right_history(subject: str, claims: list[Claim], steps: int | None) -> Finding | None:
    """The finding on a path or a history of J, if some reading of it is right at each step."""
    for claim in sorted(claims, key=lambda each: not each.ends_at(steps)):
        if (right := claim.right()) is None:
            continue
        taken = int(claim.at[-1])
        if steps is not None and not claim.ends_at(steps):
            said = f"Each step is right, but it ends at step {taken:,}, not {steps:,}."
            right = right_path(claim.exercise._replace(steps=steps))
            return Finding(subject, ["step_count"], said, right=right, at=claim.at, hint=said)
        said = f"It agrees from {values(claim.exercise.start)} to step {taken:,}, to the digits given."
        return agreed(Finding(subject, [], said, right=right, at=claim.at, hint=said), claim, right)
    return None


def wrong_history(subject: str, claims: list[Claim]) -> Finding:
    """By the reading that a mistake explains; or else by the one that stays right for longest."""
    claim, found = first_explained(claims) or (
        max(claims, key=lambda each: each.agrees(right_path(each.exercise)).argmin()),
        {},
    )
    right = right_path(claim.exercise)
    first = int(claim.agrees(right).argmin()) if "integer_theta" not in found else int(claim.at[0] == 0)
    place = f"It first differs at step {claim.at[first]:,}"
    evidence = f"{place}: you have {contrasted(claim.typed.values[first], claim.seen(right)[first])}."
    finding = Finding(
        subject, list(found) or ["unknown"], evidence, (), None, right, claim.at, hint=f"{place}."
    )
    return never_moved(finding) if claim.unmoved() else finding


def _claims(
    typed: Typed, exercise: Exercise, bowl: Bowl, steps: int | None, any_start: bool
) -> Iterator[Claim]:
    rows, count = typed.values, len(typed.values)
    for at in recordings(count, steps):
        yield Claim(typed, at, exercise._replace(steps=int(at[-1])), bowl)
    moves = (rows != rows[0]).any()  # or else the closed form, repeated, would be a descent from itself
    if any_start and moves and (rows[0] != exercise.start).any() and np.isfinite(rows[0]).all():
        # The first row's rounding is carried along the path.
        blur = np.minimum(typed.units[0], np.median(typed.units, axis=0))
        carried = 2 * (
            blur
            + blur[::-1] * np.minimum(1, exercise.alpha * np.arange(count)[:, None]) * [abs(bowl.mean_x), 1]
        )
        own = exercise._replace(start=rows[0], steps=count - 1)
        yield Claim(typed._replace(units=typed.units + carried), np.arange(count), own, bowl)


def _rates(rows: Array, origin: Array, bowl: Bowl) -> Iterable[float]:
    """Those that would explain the first step, in the fewest digits first."""
    moves = [(origin, rows[0]), *pairwise(rows[:2])]
    sizes = np.abs([(after - before) / bowl.gradient(before) for before, after in moves]).ravel()
    usable = sizes[np.isfinite(sizes) & (sizes > 0)]
    return dict.fromkeys(float(f"{size:.{digits}g}") for digits in (1, 2, 3, 12) for size in usable)
