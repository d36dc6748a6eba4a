"""`fit(calibration=True)`: each line's recoveries and limits."""

from dataclasses import replace

import numpy as np

from fitline.exceptions import OptionError
from fitline.methods.line_table import LineTable
from fitline.methods.task import Task
from fitline.stats.calibration import Calibration, calibrate
from fitline.stats.covariance.evidence import has_unequal_spread
from fitline.stats.covariance.names import HC3
from fitline.stats.records import column_of, row_of
from fitline.stats.rows import Used


def calibrated(models: LineTable, task: Task) -> LineTable:
    variables, best = models.variables, task.best
    if variables.x.dated or variables.y.dated:
        raise OptionError("Dates have no natural zero, so they have no recovery and no limit of detection.")
    variables.x.require_as_measured("A calibration's recovery")
    with np.errstate(all="ignore"):
        uneven = task.residuals.has_residuals & has_unequal_spread(task.residuals.sums)
    if task.errors == "auto":
        uneven = uneven | (np.asarray(models.estimate.estimators, int) & HC3 > 0)
    found = [Calibration()] * len(models)
    for line, parts in task.rows.each(models.with_lines):
        rows = Used._make(map(np.concatenate, zip(*parts(), strict=True)))
        estimate, origin = row_of(models.estimate, line), row_of(task.rows.origin, line)
        found[line] = calibrate(
            rows, origin, estimate, variables, pinned=best.pinned, uneven=bool(uneven[line])
        )
    return replace(models, calibration=column_of(found))
