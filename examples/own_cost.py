"""Learn a line under log cosh, a cost that grows like e²/2 for small errors and like |e| for large ones."""

import numpy as np

import fitline

x = np.arange(-4.0, 5.0)
y = 1 + 2 * x
y[-1] = -20  # a slip of the pen


def cost(theta):
    return np.mean(np.log(np.cosh(theta[0] + theta[1] * x - y)))


def gradient(theta):
    pull = np.tanh(theta[0] + theta[1] * x - y)
    return [np.mean(pull), np.mean(pull * x)]


found = fitline.minimize(cost, gradient, start=(0, 0), learning_rate=0.1)
print(
    f"The true slope is 2. Log cosh finds {found.theta[1]:.2f}; squared error, {fitline.fit(x, y).slope:.2f}."
)
