"""The rows in memory, with the cost that was chosen and its best line."""

import numpy as np

from fitline import methods
from fitline.api.fit.options import chosen_method, for_variables
from fitline.api.fit.solve import solve
from fitline.data.rows import DataRows
from fitline.exceptions import DataError
from fitline.learn.examples import Examples
from fitline.learn.losses import SQUARED, AbsoluteLoss, HuberLoss, Loss
from fitline.methods.method import Method
from fitline.methods.spec import FitSpec
from fitline.moments.exact_moments import Centred
from fitline.stats.estimate import Estimate

MOST_ROWS = 1_000_000


def cost_named(name: str | None) -> Method:
    return chosen_method({} if name is None else {"cost": name}, {})


def is_squared(cost: Method) -> bool:
    return cost.name == methods.METHODS[0].name


def examples_of(dataset: DataRows, c: Centred, cost: Method, through: object) -> Examples:
    if c.rows > MOST_ROWS:
        raise DataError(
            f"A batch size or another cost than the squared one holds up to {MOST_ROWS:,} "
            f"rows, but there are {c.rows:,}. Use fit, or fewer rows."
        )
    x, y = map(np.concatenate, zip(*((used.x, used.y) for _, used in dataset.read()), strict=True))
    if is_squared(cost):
        best = c.best_line(dataset.summary.variables.x.unit)
        return Examples(c, x, y, dataset.origin, SQUARED, best)
    spec = for_variables(FitSpec(cost, "classical", through=through), dataset.variables)
    table, _ = solve(dataset, spec)
    return Examples(c, x, y, dataset.origin, _loss(cost, table[0].estimate), table[0].line)


def _loss(cost: Method, found: Estimate) -> Loss:
    """Huber's threshold is the one that `fit` settles on, so that both have one minimum."""
    if cost.name == AbsoluteLoss.name:
        return AbsoluteLoss()
    if np.isnan(found.slope_se) or np.isnan(found.residual_sd):
        raise DataError(
            "Over half the rows lie exactly on one line, so there is no scatter to set "
            "Huber's threshold by. Use the absolute or the squared cost."
        )
    return HuberLoss(cost.clip * found.residual_sd)
