"""The verdicts that a final θ, a path and a history of J have in common."""

from collections.abc import Sequence

from fitline.api.diagnose.claims import Claim
from fitline.learn.judge import diverges, steps_to_reach
from fitline.learn.mistakes import Mistake
from fitline.learn.replay import scaled_theta
from fitline.moments.source import Array
from fitline.show.diagnosis_report import Finding, adding, faster, safe_rate, too_large
from fitline.text import listed, number

FAR = 0.1  # times the SD of y: a gap between two lines that anyone would see on a plot


def agreed(finding: Finding, claim: Claim, right: Array) -> Finding:
    """The verdict on numbers that agree with the right descent. The finding says that they do."""
    limit = claim.descended.max_learning_rate
    if claim.overflowed():
        said = (
            "The numbers are not finite. Right code overflows here too, so nothing can be told. "
            f"Run yours again at {safe_rate(limit)}, and give that result."
        )
        return saying(finding, ["unknown"], said, f"cannot be judged, since {too_large(limit)}")
    if rivals := claim.hidden_by_rounding(right):
        return too_few_digits(finding, rivals)
    finding = finding._replace(unseen=list(claim.wrong()))
    exercise, bowl = claim.exercise, claim.bowl
    if exercise.scaling is not None:
        finding = adding(finding, "That is the descent on scaled x, turned back into the data's units.")
    start, end = (scaled_theta(theta, exercise.scaling) for theta in (right[0], right[-1]))
    if diverges(claim.descended, start, exercise.alpha):
        finding = finding._replace(verdict=f"is right, but {too_large(limit)}")
        return adding(finding, f"Try {safe_rate(limit)}.")
    if bowl.sd_y and bowl.distance(*right[-1]) > FAR * bowl.sd_y:
        more = steps_to_reach(claim.descended, FAR * bowl.sd_y / 10, end, exercise.alpha)
        advice = f"At this rate the line needs about {number(more, 2)} more steps to come near the best."
        advice += faster(exercise.alpha, limit)
        return adding(finding._replace(verdict="is right, but far from converged"), advice)
    return finding


def too_few_digits(finding: Finding, rivals: Sequence[Mistake]) -> Finding:
    doubt = f"{listed(rivals)} would look the same" if rivals else "lines that are far apart round to it"
    said = f"It agrees with the right answer to the digits given, but {doubt}."
    return saying(finding, ["too_few_digits"], said, "has too few digits to be judged")


def never_moved(finding: Finding) -> Finding:
    said = "Perhaps the update is never assigned to θ, or the start is returned in place of the result."
    if "integer_theta" not in finding.mistakes:
        return saying(finding, ["never_moved"], said, "never moved from its start")
    said += " Or θ is an array of integers, which drops each fraction. If so:"
    return saying(finding, ["integer_theta"], said, "never moved from its start")


def scaled_unasked(finding: Finding) -> Finding:
    return adding(finding, "A descent on scaled x gives it. If you meant that, give --scale, or scale=True.")


def saying(finding: Finding, mistakes: Sequence[Mistake], said: str, verdict: str) -> Finding:
    """With words that give no right value away, and so serve as the hint too."""
    return finding._replace(mistakes=mistakes, evidence=said, hint=said, verdict=verdict)
