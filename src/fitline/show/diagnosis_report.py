"""What was found in a student's work, in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fitline.learn.mistakes import Mistake
from fitline.moments.source import Array
from fitline.show.numbers import rate
from fitline.text import counted, listed, number, printable

_MOST_PRINTED, _WIDEST_PRINTED = 8, 200  # lines, and characters of each

# Each mistake's name, and its mend.
_WORDS: dict[Mistake, tuple[str, str]] = {
    "not_simultaneous": (
        "updating one θ before the other's derivative is found",
        "Find both derivatives at the old θ, and only then change θ0 and θ1.",
    ),
    "sum_not_mean": (
        "a sum that is not divided by m",
        "Divide the gradient's sums by m, and the cost's by (2 * m), in brackets.",
    ),
    "factor_of_two": (
        "a factor of two",
        "Here J has 1/(2m) and its gradient 1/m: the square's 2 cancels the half. Some books "
        "leave the half out, which doubles both and finds the same line. "
        "If you do, give your cost and gradient together.",
    ),
    "wrong_sign": ("a wrong sign", "The error is h(x) - y, and a step subtracts: θ := θ - α × gradient."),
    "missing_x": (
        "leaving out an x",
        "h(x) is θ0 + θ1 × x, and θ1's derivative is the mean of (h(x) - y) × x.",
    ),
    "broadcast": (
        "subtracting a row from a column, which makes an m × m table",
        "Give h(x) and y the same shape, as in h.ravel() - y.ravel(), and x too.",
    ),
    "integer_theta": (
        "an array of integers, which drops each fraction",
        "Make the array of floats: np.zeros(2), not np.array([0, 0]).",
    ),
    "not_accumulated": (
        "a sum that keeps only its last row",
        "Add each row's term with +=, not =, and do so inside the loop over the rows.",
    ),
    "early_return": ("a return inside the loop", "Move the return out, so that the loop runs to its end."),
    "divided_in_loop": ("a division inside the loop", "Add up every row first, and then divide once."),
    "not_reset": ("a sum that is never reset", "Set each sum to 0 every time, just before its loop."),
    "stale_gradient": (
        "a gradient that is found only once",
        "Find h(x), the errors and the gradient again in every step, at the new θ.",
    ),
    "skipped_row": ("a loop that skips a row", "Rows count from 0, and range(m) visits them all."),
    "extra_x": ("an x in θ0's derivative", "θ0's derivative is the mean of h(x) - y. Only θ1's has × x."),
    "square_of_sum": ("the square of the sum", "Square each error first, and then add them up."),
    "not_squared": ("errors that are not squared", "J adds up (h(x) - y) ** 2."),
    "swapped_parameters": (
        "θ0 and θ1 in each other's place",
        "θ is (intercept, slope). With w and b, unpack the gradient in the order that it is returned.",
    ),
    "swapped_columns": (
        "x and y in each other's place",
        "x is the input, and y is what the line predicts. Check which column is which.",
    ),
    "scaled_theta": (
        "a θ for scaled data, not turned back",
        "For (x - shift)/scale, the slope is θ1/scale and the intercept θ0 - slope × shift. If y was "
        "scaled too, multiply both by its scale, then add its shift to the intercept.",
    ),
    "step_count": (
        "another number of steps",
        "Check the loop's range, and any early stop: range(n) takes n steps.",
    ),
    "never_moved": (
        "a θ that is never updated",
        "In each step, assign θ := θ - α × gradient, and return that θ.",
    ),
    "too_few_digits": ("too few digits", "Give every digit that your code prints."),
}


class Finding(NamedTuple):
    subject: str  # as in "Your gradient"
    mistakes: Sequence[Mistake]  # all that give what was seen; none if it is right
    evidence: str
    unseen: Sequence[Mistake] = ()  # those that would give the right answer too
    theirs: Array | None = None  # a row for each θ
    right: Array | None = None  # at the start and after each step
    at: Array | None = None  # the step of each of their rows, if they gave a path
    verdict: str = ""  # for the headline, where naming a mistake would claim too much
    hint: str = ""  # what may be said in place of the evidence, without giving a right value away
    printed: str = ""  # by the student's code
    prints_right_values: bool = False  # it may, since it ran with a cost or gradient of fitline's


def hinted(finding: Finding) -> Finding:
    """The finding without the right values."""
    if finding.prints_right_values:
        finding = finding._replace(printed="")
    theirs = finding.theirs
    if theirs is not None and finding.at is None:  # all but its end is a replay, which may be of right steps
        theirs = theirs[-1:]
    return finding._replace(evidence=finding.hint, theirs=theirs, right=None)


def adding(finding: Finding, said: str) -> Finding:
    """With one more sentence, which gives no right value away."""
    return finding._replace(evidence=f"{finding.evidence} {said}", hint=f"{finding.hint} {said}".lstrip())


def too_large(limit: float) -> str:
    return f"this rate diverges: it must be below {rate(limit)}"


def safe_rate(limit: float) -> str:
    return rate(limit / 2, digits=1)


def faster(alpha: float, limit: float) -> str:
    """A sentence to add, if a safe rate is well above theirs."""
    return f" A rate of {safe_rate(limit)} is safe, and faster." if alpha < limit / 4 else ""


def values(given: ArrayLike, digits: int = 6) -> str:
    parts = [number(value, digits) for value in np.ravel(given).tolist()]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def contrasted(theirs: Array, right: Array) -> str:
    digits = next((n for n in range(6, 17) if values(theirs, n) != values(right, n)), 6)
    return f"{values(theirs, digits)}, where the right value is {values(right, digits)}"


def headline(finding: Finding) -> str:
    if finding.verdict:
        return f"{finding.subject} {finding.verdict}"
    if not finding.mistakes:
        return f"{finding.subject} is right"
    if finding.mistakes[0] == "unknown":
        return f"{finding.subject} is not as expected, and none of the usual mistakes explains it"
    if len(finding.mistakes) > 1:
        return f"{finding.subject} fits more than one mistake"
    return f"{finding.subject} has a mistake: {_WORDS[finding.mistakes[0]][0]}"


def message(finding: Finding) -> str:
    said = [f"{headline(finding)}.", finding.evidence]
    known = [_WORDS[mistake] for mistake in finding.mistakes if mistake in _WORDS]
    if len(known) > 1:
        said.append("Each of these gives the same, so this cannot tell them apart:")
        said += [f"- Perhaps {name}. {mend}" for name, mend in known]
    else:
        said += [mend for _, mend in known]
    if finding.unseen:
        names = listed(finding.unseen)
        said.append(
            f"But {names} would look the same here. To rule that out, give the first steps, with every digit."
        )
    return "\n".join(filter(None, said + _shown(finding.printed)))


def _shown(printed: str) -> list[str]:
    lines = [line for line in printed.splitlines() if line.strip()]
    shown = [f"> {printable(line[:_WIDEST_PRINTED])}" for line in lines[:_MOST_PRINTED]]
    more = [f"> … and {counted(len(lines) - len(shown), 'more line')}"] if len(lines) > len(shown) else []
    return ["It printed:", *shown, *more] if lines else []
