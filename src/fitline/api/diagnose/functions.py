"""Judging a student's cost, gradient, step or descent, by what it returns at a few θ."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from fitline.api.diagnose.calling import Call, Reply, Submission, readings
from fitline.api.diagnose.digits import Typed
from fitline.api.diagnose.expected import AfterSteps, AtProbes
from fitline.api.diagnose.forms import Given
from fitline.api.diagnose.verdicts import FAR, scaled_unasked
from fitline.learn import mistakes, slips
from fitline.learn.bowl import Bowl
from fitline.learn.cost import cost, gradient
from fitline.learn.judge import diverges, steps_to_reach
from fitline.learn.mistakes import Mistake
from fitline.moments.source import Array
from fitline.show import function_report as words
from fitline.show.diagnosis_report import Finding, contrasted, values
from fitline.text import counted

_PROBES = np.array([[0, 0], [0.731, 1.377], [-1.193, 0.419], [2.347, -0.863]])  # in the data's own sizes
_NOISE = 2e-5  # of the terms that are summed, which allows for a loop in float32
_EXACT = 1e-13  # the same, for a loop in float64
_FEW_STEPS = 3  # more than 2, so that a history is not taken for a θ
_MANY_STEPS = 100  # for code that divides by steps // 100, to print its progress


class OwnRun(NamedTuple):
    """How the student runs their code."""

    start: Array
    rate: float | None
    steps: int | None
    scale: bool


class _Run(NamedTuple):
    call: Call
    steps: int
    replies: list[Reply]


class _Verdict(NamedTuple):
    finding: Finding
    factor: int | None = None  # if it is right: 1 for J, or 2 for the mean squared error
    otherwise: Finding | None = None  # if the mean squared error is not allowed
    fit: int = 0  # of a wrong one: the higher, the likelier that it was called as it was meant to be


def judge_functions(
    functions: Mapping[str, Any], given: Given, bowl: Bowl, own_run: OwnRun
) -> tuple[dict[str, Finding], Finding | None, int]:
    """Each one's finding; why their run fails though they are right; and 2 for the mean squared error, or 1.

    The last needs all to agree, and more to show for it than a cost or a gradient that is twice too large.
    """
    verdicts = {
        part: _Trial(Submission(function, part, given), bowl, own_run).verdict()
        for part, function in functions.items()
    }
    factors = {each.factor for each in verdicts.values()}
    doubled = 2 in factors and 1 not in factors and list(functions) not in (["cost"], ["gradient"])
    findings = {
        part: each.finding if doubled or each.otherwise is None else each.otherwise
        for part, each in verdicts.items()
    }
    factor = 2 if doubled else 1
    is_right = findings and not any(each.mistakes for each in findings.values())
    return findings, _trouble(bowl, own_run, factor) if is_right else None, factor


def _trouble(bowl: Bowl, own_run: OwnRun, factor: int) -> Finding | None:
    """What goes wrong when right code runs at the student's own rate."""
    if own_run.rate is None or own_run.scale:  # how x was scaled, and so the bowl, is not known
        return None
    alpha, limit = factor * own_run.rate, bowl.max_learning_rate / factor
    if diverges(bowl, own_run.start, alpha):
        return words.diverging(limit)
    if own_run.steps is None or steps_to_reach(bowl, FAR * bowl.sd_y, own_run.start, alpha) <= own_run.steps:
        return None
    needed = steps_to_reach(bowl, FAR * bowl.sd_y / 10, own_run.start, alpha)
    return words.unconverged(needed, own_run.rate, limit) if bowl.sd_y else None


class _Trial:
    def __init__(self, code: Submission, bowl: Bowl, own_run: OwnRun) -> None:
        self.code, self.bowl, self.own_run, self.subject = code, bowl, own_run, f"Your {code.part}"
        self.x, self.y = code.given.x, code.given.y
        x_size, y_size = np.abs(self.x).mean(), np.abs(self.y).mean() or 1.0
        self.thetas = _PROBES * [y_size, y_size / x_size]
        if code.moves:
            self.thetas[0] = own_run.start
            self.thetas = self.thetas[: 1 if own_run.scale or not code.takes_theta else None]
        self._expected: dict[tuple[bytes, int], AtProbes] = {}

    def verdict(self) -> _Verdict:
        """It is right if it is right in some form that keeps the student's own arrays."""
        if obstacle := self._obstacle():
            return _Verdict(words.not_callable(self.code.part, obstacle))
        faults: list[_Run] = []
        crashes: list[tuple[BaseException, Call]] = []
        for call in self.code.calls():
            try:
                run = _Run(call, *self._replies(call))
            except (Exception, SystemExit) as error:
                crashes += [(error, call)] if call.fair else []
                continue
            if self._nearly_right(run) and (verdict := self._judged(run)).factor:
                if call.fair:
                    return verdict
                return _Verdict(words.right_with_others(self._failure(faults, crashes), call.words))
            faults += [run] if call.fair else []
        return _Verdict(self._failure(faults, crashes))

    def _nearly_right(self, run: _Run) -> list[tuple[Array, bool]]:
        """A quick look at each reading, which spares a search for mistakes in those not meant."""
        found = []
        for answer in self._answers(run.call, run.replies):
            theirs, thetas = self._from_start(answer[0])
            found += [answer] if _factor(theirs, self._expect(thetas, run.steps), _NOISE) else []
        return found

    def _from_start(self, rows: Array) -> tuple[Array, Array]:
        """Their answers, and the θ that each started from. Code that ignores its rate cannot show its own."""
        theirs, start = rows[: len(self.thetas)], rows[len(self.thetas) :][:1]
        is_shown = len(start) and np.isfinite(start).all() and not np.allclose(start, theirs, 1e-12, 0)
        return theirs, start if is_shown else self.thetas

    def _obstacle(self) -> str:
        code = self.code
        if not code.understood:
            return f"It takes ({', '.join(code.parameters)}), and fitline cannot tell what to pass for each."
        if code.part == "descent" and "steps" not in code.roles:
            return "It has no parameter for the number of steps. Add one, or give its result as theta."
        if code.moves and "rate" not in code.roles and self.own_run.rate is None:
            return (
                "It has no parameter for the learning rate. Add one, or give the learning_rate that it uses."
            )
        return ""

    def _failure(self, faults: list[_Run], crashes: list[tuple[BaseException, Call]]) -> Finding:
        if faults:
            return max(map(self._judged, faults), key=lambda each: each.fit).finding
        error, call = max(crashes, key=lambda each: words.progress(each[0]))
        finding = words.not_callable(self.code.part, words.crash(error, call.words))
        return finding._replace(printed=getattr(error, "printed", ""))

    def _rate(self, steps: int) -> float:
        """One at which the steps go only part of the way down, so that each mistake still shows."""
        if "rate" not in self.code.roles:
            return self.own_run.rate or 0.0
        return float(f"{0.31 * self.bowl.max_learning_rate / max(steps, _FEW_STEPS):.3g}")

    def _replies(self, call: Call) -> tuple[int, list[Reply]]:
        if self.code.part != "descent":
            return 1, self._run(call, 1)
        try:
            return _FEW_STEPS, self._run(call, _FEW_STEPS)
        except ZeroDivisionError:
            return _MANY_STEPS, self._run(call, _MANY_STEPS)

    def _run(self, call: Call, steps: int) -> list[Reply]:
        """A reply from each θ. Code that picks its own start then shows it, twice, by a rate of 0."""
        rates = [self._rate(steps)]
        if self.code.moves and not self.code.takes_theta and "rate" in self.code.roles:
            rates += [0.0, 0.0]
        return [self.code.run(call, theta, rate, steps) for rate in rates for theta in self.thetas]

    def _expect(self, thetas: Array, steps: int) -> AtProbes:
        if self.code.moves:
            new: AtProbes = AfterSteps(thetas, self.x, self.y, self._rate(steps), steps, self.own_run.scale)
        else:
            new = AtProbes(cost if self.code.part == "cost" else gradient, thetas, self.x, self.y)
        return self._expected.setdefault((thetas.tobytes(), steps), new)

    def _answers(self, call: Call, replies: list[Reply]) -> Iterator[tuple[Array, bool]]:
        """Each reading of the replies, as rows of (θ0, θ1); and whether it reverses the parameters."""
        found = [readings(reply, 1 if self.code.part == "cost" else 2) for reply in replies]
        is_array = "theta" in self.code.roles or self.code.part == "cost"
        for place in found[0]:
            if all(place in each for each in found):
                rows = np.array([each[place] for each in found])[:, :: -1 if call.slope_first else 1]
                yield rows, False
                if not is_array:
                    yield rows[:, ::-1], True

    def _judged(self, run: _Run) -> _Verdict:
        call, steps, replies = run
        answers = self._nearly_right(run) or self._answers(call, replies)
        verdicts = [self._read(call, steps, replies[0], *answer) for answer in answers]
        best = max(verdicts, key=lambda each: (bool(each.factor), each.fit), default=None)
        verdict = best or self._without_answer(replies)
        printed = replies[0].printed
        return verdict._replace(
            finding=words.called_with(verdict.finding, call.words, printed, self.code.lent),
            otherwise=verdict.otherwise
            and words.called_with(verdict.otherwise, call.words, printed, self.code.lent),
        )

    def _without_answer(self, replies: list[Reply]) -> _Verdict:
        sizes = [part.size for part in replies[0].parts]
        if not sizes:
            return _Verdict(
                words.plain(self.subject, "unknown", "It did not return numbers. Is a return missing?")
            )
        wanted, rows = 1 if self.code.part == "cost" else 2, len(self.x)
        said = f"It returned {counted(sum(sizes), 'number')} in place of {wanted}."
        # A table has a column for each row of the data.
        is_table = any(part.shape in ((2, rows), (rows, 2), (rows, rows)) for part in replies[0].parts)
        return _Verdict(words.plain(self.subject, "broadcast" if is_table else "unknown", said), fit=1)

    def _read(self, call: Call, steps: int, reply: Reply, rows: Array, is_reversed: bool) -> _Verdict:
        if len(rows) > len(self.thetas) and not np.array_equal(rows[1], rows[2], equal_nan=True):
            reason = "It starts somewhere else each time. Make the start a parameter."
            return _Verdict(words.not_callable(self.code.part, reason))
        theirs, thetas = self._from_start(rows)
        expected = self._expect(thetas, steps)
        factor, found = _compared(theirs, expected)
        if factor is None:
            return self._wrong(call, theirs, expected, found, is_reversed)
        if isinstance(expected, AfterSteps) and (slip := _slip_in_history(reply, expected, factor)):
            return _Verdict(words.plain(self.subject, slip, words.WRONG_HISTORY), fit=9)
        said = [words.agreement(len(thetas), steps if self.code.moves else 0, expected.rate)]
        if is_reversed and self.code.takes_theta:
            said.append(words.other_order(self.code.part, slope_first=not call.slope_first))
        elif call.slope_first and "theta" in self.code.roles:
            said.append("Its θ has the slope first.")
        if self.code.moves and abs(self.bowl.mean_x) < 1e-9 * self.bowl.sd_x:
            said.append("But the mean of x is 0, which would hide an update that is not simultaneous.")
        if factor == 1:
            return _Verdict(words.plain(self.subject, None, " ".join(said)), 1)
        doubled = self._wrong(call, theirs, expected, ["factor_of_two"], is_reversed).finding
        return _Verdict(words.plain(self.subject, None, " ".join([*said, words.DOUBLED])), 2, doubled)

    def _wrong(
        self, call: Call, theirs: Array, expected: AtProbes, found: list[Mistake], is_reversed: bool
    ) -> _Verdict:
        right = expected.right[1][0]
        first = int(np.isclose(theirs, right, 1e-9, 0).all(axis=1).argmin())
        order = slice(None, None, -1 if call.slope_first else 1)
        place = f"{'(w, b)' if call.slope_first else 'θ'} = {values(expected.thetas[first, order])}"
        if self.code.moves:
            place = f"From {place}, after {counted(expected.steps, 'step')} at a rate of {expected.rate:g},"
        else:
            place = f"At {place}"
        evidence = f"{place} it gives {contrasted(theirs[first, order], right[first, order])}."
        ratios = [] if found else self._ratios(call, theirs, expected, is_reversed)
        finding = Finding(
            self.subject,
            found or ["unknown"],
            f"{evidence} {words.factors(ratios, len(self.x))}".rstrip(),
            hint=words.factors(ratios, len(self.x), hints=True),
        )
        scaled = expected.scaled(1) + expected.scaled(2) if isinstance(expected, AfterSteps) else []
        if any(np.allclose(theirs[0], each[0], _NOISE, 0) for each in scaled):
            return _Verdict(scaled_unasked(finding), fit=7)
        fit = 2 + sum(each is not None for each in ratios)
        if found:
            fit = 5 if {"broadcast", "swapped_parameters"} & {*found} else 6
        return _Verdict(finding, fit=fit)

    def _ratios(self, call: Call, theirs: Array, expected: AtProbes, is_reversed: bool) -> list[float | None]:
        """The cost, or each derivative, over the right one; None where that varies with θ."""
        if len(theirs) == 1:
            return []
        if expected.steps > 1:  # only a single step shows the gradient that was used
            try:
                answers = [each for each in self._answers(call, self._run(call, 1)) if each[1] == is_reversed]
            except (Exception, SystemExit):
                return []
            if not answers:
                return []
            theirs, expected = answers[0][0], self._expect(expected.thetas, 1)
        origin = expected.thetas if self.code.moves else 0
        moved, right = theirs - origin, expected.right[1][0] - origin
        ratios = (moved * right).sum(axis=0) / (right * right).sum(axis=0)
        steady = (np.abs(moved - ratios * right) <= 1e-4 * np.abs(moved).max(axis=0)).all(axis=0)
        return [float(ratio) if holds else None for ratio, holds in zip(ratios, steady, strict=True)]


def _as_returned(theirs: Array, noise: float) -> Typed:
    """To the digits that they were returned with. Whole numbers were not rounded for show."""
    typed = Typed.of(theirs)
    is_exact = noise < _NOISE or (theirs == np.trunc(theirs)).all()
    return typed._replace(units=np.broadcast_to(0 if is_exact else typed.units.min(axis=0), theirs.shape))


def _factor(theirs: Array, expected: AtProbes, noise: float) -> int | None:
    """1 if they are right for J, and 2 if for the mean squared error."""
    typed = _as_returned(theirs, noise)
    for factor, rights in expected.right.items():
        if any(typed.agree(right, noise * expected.sizes).all() for right in rights):
            return factor if np.isfinite(theirs).all() else None
    return None


def _compared(theirs: Array, expected: AtProbes) -> tuple[int | None, list[Mistake]]:
    """Which right answer it is, or else which mistakes give it. A slight one needs every digit."""
    for for_right, for_wrong in ((30 * _EXACT, _EXACT), (_NOISE, _NOISE)):
        if factor := _factor(theirs, expected, for_right):
            return factor, []
        typed, found = _as_returned(theirs, for_wrong), []
        for mistake, wrong in expected.wrong:
            sizes = np.abs(wrong) + np.minimum(expected.sizes, np.abs(wrong).max(axis=0))
            found += [mistake] if typed.agree(wrong, for_wrong * sizes).all() else []
        if found and np.isfinite(theirs).all():
            return None, ["never_moved"] if "never_moved" in found else list(dict.fromkeys(found))
    return None, []


def _slip_in_history(reply: Reply, expected: AfterSteps, factor: int) -> Mistake | None:
    """A descent's one list with a number for each step should be J, the mean squared error, or its root."""
    lists = [part.ravel() for part in reply.parts if part.size > 2 and np.squeeze(part).ndim == 1]
    if len(lists) != 1 or len(lists[0]) - expected.steps not in (0, 1) or expected.scale:
        return None
    theirs, path = lists[0], expected.paths(factor)[:, 0]

    def is_given_by(formula: mistakes.Formula) -> bool:
        costs = np.array([formula(theta, expected.x, expected.y) for theta in path])
        return any(
            np.allclose(theirs, each, 1e-3, 0) for each in (costs[: len(theirs)], costs[-len(theirs) :])
        )

    if any(map(is_given_by, (cost, mistakes.times(2, cost), lambda *at: np.sqrt(2 * cost(*at))))):
        return None
    wrong = [*mistakes.WRONG_COSTS, *slips.slipped_costs()]
    return next((mistake for mistake, formula in wrong if is_given_by(formula)), "unknown")
