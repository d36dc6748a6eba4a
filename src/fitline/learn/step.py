"""Gradient descent: θj := θj − α·∂J/∂θj, again and again."""

from collections.abc import Callable, Iterator

from fitline.moments.source import Array


def step(theta: Array, gradient: Array, learning_rate: float) -> Array:
    """Every θj moves at once, by the gradient at the old θ."""
    return theta - learning_rate * gradient


def loop(theta: Array, gradient_at: Callable[[Array], Array], learning_rate: float) -> Iterator[Array]:
    """θ at the start, and after each step."""
    while True:
        yield theta
        theta = step(theta, gradient_at(theta), learning_rate)
