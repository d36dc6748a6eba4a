"""`fit(calibration=True)`: what it cannot go with, and its keys."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fitline.api.keys import plain
from fitline.exceptions import OptionError
from fitline.methods.method import Method, Task
from fitline.methods.model import Models
from fitline.stats.calibration import Calibration, calibrate
from fitline.stats.covariance.evidence import has_unequal_spread
from fitline.stats.covariance.names import HC3
from fitline.stats.records import column_of, row_of
from fitline.stats.rows import Used

KEYS = ("levels", "lack_of_fit_p", "detection_limit", "quantitation_limit")


def refuse_with_calibration(method: Method, others: Mapping[str, object]) -> None:
    if not method.has_r_squared:
        raise OptionError(
            f"A calibration's lack-of-fit test and limits belong to least squares. {method.title} has "
            "neither: leave out one of the two."
        )
    for name, given in others.items():
        if given:
            raise OptionError(
                f"A calibration judges one line against its own standards, so it cannot go with {name}. "
                "For a curve for each plate or run, use --by."
            )


def calibrated(models: Models, task: Task) -> Models:
    variables, best = models.variables, task.best
    if variables.x.dated or variables.y.dated:
        raise OptionError("Dates have no natural zero, so they have no recovery and no limit of detection.")
    variables.x.require_as_measured("A calibration's recovery")
    with np.errstate(all="ignore"):
        uneven = task.residuals.has_residuals & has_unequal_spread(task.residuals.sums)
    if task.settings.errors == "auto":
        uneven = uneven | (np.asarray(models.estimate.estimators, int) & HC3 > 0)
    found = [Calibration()] * len(models)
    for line, parts in task.rows.each(models.with_lines):
        rows = Used._make(map(np.concatenate, zip(*parts(), strict=True)))
        estimate, origin = row_of(models.estimate, line), row_of(task.rows.origin, line)
        found[line] = calibrate(
            rows, origin, estimate, variables, pinned=best.pinned, uneven=bool(uneven[line])
        )
    return replace(models, calibration=column_of(found))


def calibration_key(calibration: Any, key: str) -> Any:
    """Of one line as JSON has it, or an array for many. None if no calibration was asked for."""
    if calibration is None:
        return None
    if isinstance(calibration, np.ndarray):
        own = [calibration_key(each, key) for each in calibration]
        return column_of(own) if key == "levels" else np.array(own, float)
    if key == "levels":
        return [dict(zip(level._fields, map(plain, level), strict=True)) for level in calibration.levels]
    return plain(getattr(calibration, key))
