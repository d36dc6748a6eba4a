"""The rows in memory, with the cost that was chosen and its best line."""

import numpy as np

from fitline import methods
from fitline.api.dataset import Dataset
from fitline.api.fit.choice import choose_method
from fitline.api.fit.one import Fit
from fitline.api.fit.solving import Recipe, solved
from fitline.exceptions import DataError
from fitline.learn.examples import Examples
from fitline.learn.losses import SQUARED, AbsoluteLoss, HuberLoss, Loss
from fitline.methods.method import Method, Settings
from fitline.moments.exact_moments import Centred

MOST_ROWS = 1_000_000


def cost_named(name: str | None) -> Method:
    return choose_method({"cost": name}, {})


def is_squared(cost: Method) -> bool:
    return cost.name == methods.METHODS[0].name


def examples_of(dataset: Dataset, c: Centred, cost: Method, through: object) -> Examples:
    if c.rows > MOST_ROWS:
        raise DataError(
            f"A batch size or another cost than the squared one holds up to {MOST_ROWS:,} "
            f"rows, but there are {c.rows:,}. Use fit, or fewer rows."
        )
    x, y = map(np.concatenate, zip(*((used.x, used.y) for _, used in dataset.rows.read()), strict=True))
    if is_squared(cost):
        best = c.best_line(dataset.summary.variables.x.unit)
        return Examples(c, x, y, dataset.rows.origin, SQUARED, best)
    recipe = Recipe(cost, Settings(errors="classical", own=cost.options), through)
    found = Fit(solved(recipe, dataset, shared=False))
    return Examples(c, x, y, dataset.rows.origin, _loss(cost, found), found.line)


def _loss(cost: Method, found: Fit) -> Loss:
    """Huber's threshold is the one that `fit` settles on, so that both have one minimum."""
    if cost.name == AbsoluteLoss.name:
        return AbsoluteLoss()
    if found.slope_se is None or found.residual_sd is None:
        raise DataError(
            "Over half the rows lie exactly on one line, so there is no scatter to set "
            "Huber's threshold by. Use the absolute or the squared cost."
        )
    return HuberLoss(cost.clip * found.residual_sd)
