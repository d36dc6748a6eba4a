"""Why squared? A cost is the mean of what each error e = h(x) − y is charged, and there are other charges.

Each example pulls on the line by the slope of its charge. Squared, that is e itself: it fades as the line
comes near, so a fixed learning rate settles, but one wild example pulls as hard as it is wild.
"""

from dataclasses import dataclass

import numpy as np

from fitline.learn.hypothesis import h
from fitline.moments.source import Array


class Loss:
    """Half the square, as in cost.py."""

    name, formula = "squared", "J = 1/(2m) × Σ (θ0 + θ1 × x - y)²"
    title, heading, divisor = "the squared cost", "error²", 2  # J is the sum of the charges over divisor·m
    threshold: float | None = None
    smooth = True

    def charge(self, error: Array) -> Array:
        return error * error

    def pull(self, error: Array) -> Array:
        return error

    @np.errstate(over="ignore")
    def cost(self, error: Array) -> Array:
        return np.asarray(np.mean(self.charge(error), axis=-1) / self.divisor)

    def gradient(self, theta: Array, x: Array, y: Array) -> Array:
        """∂J/∂θ0 = 1/m · Σ pull   and   ∂J/∂θ1 = 1/m · Σ pull·x"""
        pull = self.pull(h(theta, x) - y)
        return np.array([pull.sum() / len(x), pull @ x / len(x)])


class AbsoluteLoss(Loss):
    """Every example pulls equally hard, however near it is, so the steps never shrink."""

    name, formula = "absolute", "J = 1/(2m) × Σ |θ0 + θ1 × x - y|"
    title, heading, divisor = "the absolute cost", "|error|", 2
    smooth = False

    def charge(self, error: Array) -> Array:
        return np.abs(error)

    def pull(self, error: Array) -> Array:
        return np.asarray(np.sign(error) / 2)


@dataclass
class HuberLoss(Loss):
    """Squared up to a threshold δ, and straight beyond it: it settles, and no example pulls harder than δ."""

    delta: float
    name, title, heading, divisor = "huber", "Huber's cost", "L(error)", 1

    def __post_init__(self) -> None:
        self.threshold = self.delta
        self.formula = (
            f"J = 1/m × Σ L(h(x) - y), with L(e) = e²/2 up to |e| = "
            f"δ = {self.delta:.7g} and δ(|e| - δ/2) beyond"
        )

    def charge(self, error: Array) -> Array:
        pull = self.pull(error)
        return np.asarray(pull * (error - pull / 2))

    def pull(self, error: Array) -> Array:
        return np.asarray(np.clip(error, -self.delta, self.delta))


SQUARED = Loss()
