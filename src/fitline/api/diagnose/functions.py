"""Judging a student's cost or gradient, by its values at a few θ."""

import contextlib
import io
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fitline.api.diagnose.calling import Call, Given, calls
from fitline.api.diagnose.digits import Typed
from fitline.learn import mistakes
from fitline.learn.cost import cost, gradient
from fitline.learn.mistakes import Formula, Mistake
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, contrasted, values
from fitline.text import printable

_PROBES = np.array([[0, 0], [0.731, 1.377], [-1.193, 0.419], [2.347, -0.863]])  # in the data's own sizes
_NOISE = 2e-5  # of the terms that are summed, which allows for a loop in float32


def judge_function(function: Any, name: str, given: Given) -> Finding:
    """It is right if it is right for some shapes of its arguments, unless it broadcasts with the student's
    own.
    """
    trial = _Trial(function, name, given)
    faults: list[tuple[Call, Finding]] = []
    crashes = []
    tried = sorted(calls(function, name, given), key=lambda call: not call.own)
    for call in tried:
        try:
            returned = trial.returned(call)
        except Exception as error:
            crashes.append(error)
            continue
        finding = trial.judged(returned, call)
        if finding.mistakes:
            faults.append((call, finding))
            continue
        tables = [(other, fault) for other, fault in faults if "broadcast" in fault.mistakes and other.own]
        if tables and not call.own and tables[0][0] is tried[0]:  # in the likeliest form, not an odd one
            fault = tables[0][1]
            return fault._replace(evidence=f"{fault.evidence} With {call.shapes} it would be right.")
        if tables:
            caution = f" That needs {call.shapes}: with {tables[0][0].shapes} it makes an m × m table."
            return finding._replace(evidence=finding.evidence + caution)
        return finding
    named = [fault for _, fault in faults if "unknown" not in fault.mistakes]
    sized = [fault for _, fault in faults if fault.evidence.startswith("At")]
    if found := [fault for fault in named if "broadcast" not in fault.mistakes] or named or sized:
        return found[0]
    return Finding(trial.subject, ["unknown"], _crash(crashes[0])) if crashes and not faults else faults[0][1]


class _Trial:
    def __init__(self, function: Callable[..., Any], name: str, given: Given) -> None:
        self.function, self.is_cost, self.subject = function, name == "cost", f"Your {name}"
        self.x, self.y = given.x, given.y
        x_size, y_size = np.abs(self.x).mean(), np.abs(self.y).mean() or 1.0
        self.thetas = _PROBES * [y_size, y_size / x_size]
        self.formula: Formula = cost if self.is_cost else gradient
        self.right = self._at_probes(self.formula, self.x, self.y)
        self.noise = _NOISE * np.array(
            [self.formula(abs(t), abs(self.x), -abs(self.y)) for t in self.thetas]
        ).reshape(self.right.shape)

    def returned(self, call: Call) -> list[Any]:
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")  # shapes that it was not written for may draw some
            return [_numbers(self.function(*call.arguments(theta))) for theta in self.thetas]

    def judged(self, returned: list[Any], call: Call) -> Finding:
        if any(each is None or len(each) != len(returned[0]) for each in returned):
            return Finding(self.subject, ["unknown"], "It did not return numbers. Is a return missing?")
        theirs, wanted = np.array(returned), self.right.shape[1]
        if theirs.shape[1] != wanted:
            tables = (self._at_probes(wide, self.x, self.y) for wide in mistakes.WIDE_GRADIENTS)
            is_table = any(
                t.shape == theirs.shape and np.allclose(theirs, t, 1e-4, self.noise.max()) for t in tables
            )
            evidence = f"With {call.shapes}, it returned {theirs.shape[1]:,} numbers in place of {wanted}."
            return Finding(self.subject, ["broadcast" if is_table else "unknown"], evidence)
        order = slice(None, None, -1 if call.slope_first else 1)
        typed = Typed.of(theirs[:, order])
        if (theirs == np.trunc(theirs)).all():  # whole numbers were not rounded for show
            typed = typed._replace(units=0 * typed.units)
        agree = typed.agree(self.right, self.noise).all(axis=1)
        if agree.all():
            return Finding(self.subject, [], f"It agrees at each of {len(self.thetas)} values of θ.")
        found = [
            mistake
            for mistake, wrong in self._wrong()
            if typed.agree(wrong, _NOISE * np.abs(wrong).max(axis=0)).all()
        ]
        first = int(agree.argmin())
        place = f"{'(w, b)' if call.slope_first else 'θ'} = {values(self.thetas[first, order])}"
        evidence = f"At {place} it gives {contrasted(theirs[first], self.right[first, order])}."
        evidence += f" It was called with {call.shapes}." if "broadcast" in found else ""
        return Finding(self.subject, list(dict.fromkeys(found)) or ["unknown"], evidence)

    def _wrong(self) -> Iterator[tuple[Mistake, Array]]:
        x, y = self.x, self.y
        for mistake, formula in mistakes.WRONG_COSTS if self.is_cost else mistakes.WRONG_GRADIENTS:
            yield mistake, self._at_probes(formula, x, y)
        swapped = self._at_probes(lambda theta, x, y: self.formula(theta[::-1], x, y), x, y)
        for each in (swapped, swapped[:, ::-1], self.right[:, ::-1]):
            yield "swapped_parameters", each
        yield "integer_theta", np.trunc(self.right)
        yield "integer_theta", self._at_probes(lambda theta, x, y: self.formula(np.trunc(theta), x, y), x, y)
        for mistake, other_x, other_y in mistakes.misreadings(x, y):
            yield mistake, self._at_probes(self.formula, other_x, other_y)

    def _at_probes(self, formula: Formula, x: Array, y: Array) -> Array:
        return np.array([np.ravel(formula(theta, x, y)) for theta in self.thetas])


def _numbers(returned: Any) -> Array | None:
    parts = returned if isinstance(returned, list | tuple) else [returned]
    if any(part is None for part in parts):
        return None
    try:
        return np.concatenate([np.asarray(part, float).ravel() for part in parts])
    except (TypeError, ValueError):
        return None


def _crash(error: Exception) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    where = f", in {frames[0].name}, line {frames[0].lineno}: {frames[0].line}".rstrip(": ") if frames else ""
    return printable(f"Your code raised {type(error).__name__} ({error}){where}")
