"""Descent finds the minimum that lies downhill from its start. A line's cost has only one."""

from pathlib import Path

import fitline


def f(theta):
    return theta**4 - 2 * theta**2 + theta / 2


def gradient(theta):
    return 4 * theta**3 - 4 * theta + 1 / 2


print("Two valleys:")
print(fitline.minimize(f, gradient, start=[[-1.6], [1.6]], learning_rate=0.02))

print("One bowl:")
houses = Path(__file__).with_name("houses.csv")
for run in fitline.descend(data=houses, start=[(0, 0), (900, -0.5), (-400, 0.6)]):
    print(
        f"From ({run.start[0]:g}, {run.start[1]:g}): {run.outcome} at ({run.intercept:.6g}, {run.slope:.6g})."
    )
