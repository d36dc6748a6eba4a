"""How a student's function was called, and what came of it, in words."""

import math
import traceback
from collections.abc import Sequence
from pathlib import Path

from fitline.learn.mistakes import Mistake
from fitline.show.diagnosis_report import Finding, adding, faster, safe_rate, too_large
from fitline.text import counted, listed, number, printable

DOUBLED = "It is for the mean squared error, without J's half: the same line, with steps twice as long."
WRONG_HISTORY = "Its steps are right, but the history of J that it returns is not."
_OF_A_FORMULA = "(X, y, theta), (x, y, w, b), (m, b, points) or (theta)"
_SIGNATURES = {
    "cost": _OF_A_FORMULA,
    "gradient": _OF_A_FORMULA,
    "step": "(m, b, points, learning_rate), (X, y, theta, alpha) or (x, y, w, b, alpha)",
    "descent": "(X, y, theta, alpha, num_iters) or "
    "(x, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters)",
}
_PACKAGE = Path(__file__).parents[1]


def plain(subject: str, mistake: Mistake | None, said: str) -> Finding:
    """A finding whose words give no right value away."""
    return Finding(subject, [mistake] if mistake else [], said, hint=said)


def not_callable(part: str, reason: str) -> Finding:
    said = f"{printable(reason)}\nfitline can call a {part} of {_SIGNATURES[part]}, in any order."
    return plain(f"Your {part}", "not_callable", said)._replace(verdict="could not be run by fitline")


def diverging(limit: float) -> Finding:
    verdict = f"is right, but {too_large(limit)}"
    return plain("Your code", None, f"Try {safe_rate(limit)}.")._replace(verdict=verdict)


def unconverged(needed: float, alpha: float, limit: float) -> Finding:
    about = float(f"{needed:.2g}")
    said = f"At this rate the line needs about {about:,.0f} steps to come near the best."
    said += faster(alpha, limit)
    return plain("Your code", None, said)._replace(verdict="is right, but far from converged")


def of_doubled_steps(finding: Finding) -> Finding:
    """Numbers that were judged at twice their rate. Any advice on the rate would be out by that factor."""
    if not finding.mistakes:
        return finding._replace(verdict="", evidence=DOUBLED, hint=DOUBLED)
    if finding.verdict.startswith("cannot be judged"):
        return finding._replace(verdict="cannot be judged, since it overflowed", evidence="", hint="")
    return finding


def called_with(finding: Finding, form: str, printed: str, lent: Sequence[str]) -> Finding:
    """`lent` names the cost or gradient of fitline's that it was given, whose values it may have printed."""
    said = (
        f"It was called with {form}, and a right {listed(lent)}." if lent else f"It was called with {form}."
    )
    return adding(finding, said)._replace(printed=printed, prints_right_values=bool(lent))


def right_with_others(finding: Finding, form: str) -> Finding:
    """It fails on the student's own arrays, and only on those."""
    if finding.mistakes[0] == "unknown":
        finding = finding._replace(mistakes=["broadcast"])
    return adding(finding, f"With {form} it would be right.")


def agreement(thetas: int, steps: int, rate: float) -> str:
    if not steps:
        return f"It agrees at each of {thetas} values of θ."
    return f"It agrees after {counted(steps, 'step')} at a rate of {rate:g}, from {counted(thetas, 'start')}."


def other_order(part: str, slope_first: bool) -> str:
    w, b = ("dj_dw", "dj_db") if part == "gradient" else ("w", "b")
    return f"It returns ({f'{w}, {b}' if slope_first else f'{b}, {w}'}), so unpack it in that order."


def factors(ratios: Sequence[float | None], rows: int, hints: bool = False) -> str:
    """Which derivative is right, and by what factor the other is out."""
    if all(ratio is None for ratio in ratios):
        return ""
    names = ["It"] if len(ratios) == 1 else ["The derivative for the intercept θ0", "that for the slope θ1"]
    said = []
    for name, ratio in zip(names, ratios, strict=True):
        if ratio is None:
            said.append(f"{name} is wrong, and not by a constant factor")
        elif math.isclose(ratio, 1, rel_tol=1e-5):
            said.append(f"{name} is right")
        elif math.isclose(ratio, 2, rel_tol=1e-5):
            said.append(f"{name} is right for the mean squared error, which is twice J")
        elif hints:
            said.append(f"{name} is out by a constant factor")
        else:
            is_rows = math.isclose(ratio, rows, rel_tol=1e-5)
            said.append(
                f"{name} is {number(ratio, 4)} times the right one{' (that is m)' if is_rows else ''}"
            )
    return "; ".join(said) + "."


def crash(error: BaseException, form: str) -> str:
    frames = _their_frames(error)
    where = (
        f", in {frames[0].name}, line {frames[0].lineno}: {frames[0].line}".rstrip(": ") if frames else "."
    )
    what = "called exit()" if isinstance(error, SystemExit) else f"raised {type(error).__name__} ({error})"
    return f"Called with {form}, it {what}{where}"


def progress(error: BaseException) -> tuple[int, bool]:
    """How far the code got. An error of shape may only mean that it wanted other arrays."""
    lines = [frame.lineno or 0 for frame in _their_frames(error)]
    return next(iter(lines), 0), not isinstance(error, ValueError | IndexError | TypeError)


def _their_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
