"""Why a descent with batches, or on another cost, ended as it did, and what would do better."""

from fitline.learn.descent import Descent
from fitline.show.numbers import rate
from fitline.text import Audience, counted, number


def batches_named(run: Descent) -> str:
    return f"{counted(run.batch_size, 'row')} a step" if run.batch_size else "all rows"


def manner(run: Descent) -> str:
    """What sets it apart from the textbook's descent, as the end of a sentence."""
    dealt = f", {batches_named(run)} (seed {run.seed})" if run.batch_size else ""
    return dealt + ("" if run.squared else f", on {run.loss.title}")


def explanation(run: Descent, audience: Audience) -> list[str]:
    return [*_spikes(run), *_causes(run, audience)]


def _spikes(run: Descent) -> list[str]:
    if not run.leapt:
        return []
    return [
        f"At learning rate {run.learning_rate:.15g}, J leapt from {number(run.costs[0], 6)} at the start "
        f"to {number(run.costs[run.peak], 6)} at step {run.peak:,}, its greatest."
    ]


def _causes(run: Descent, audience: Audience) -> list[str]:
    if run.outcome == "diverged" or run.safe_rate:
        safe = f" With {batches_named(run)}, {rate(run.safe_rate)} is safe." if run.safe_rate else ""
        why = " for some batches, which throw the line far off, though others may bring it back"
        return [f"The learning rate is too large{why if run.safe_rate else ''}.{safe}"]
    if run.outcome == "unfinished":
        scaling = "" if run.scaled else f" Scaling x helps{audience.advice(': leave out the learning rate')}."
        return [f"It has not settled about the minimum. Take more steps, or start nearer.{scaling}"]
    if run.outcome == "converged":
        return []
    if run.batch_size:
        return [
            "With a few rows a step it cannot settle: even at the minimum, they pull the line their own way.",
            "A larger batch hovers closer. So does a smaller learning rate, given more steps.",
        ]
    if not run.loss.smooth:
        return [
            "It cannot settle: this cost is as steep beside its "
            "minimum as far off, so the steps never shrink.",
            "A smaller learning rate hovers closer, given more steps.",
        ]
    return [f"Each step overshoots. At a learning rate below {rate(run.bowl.max_learning_rate)} it settles."]
