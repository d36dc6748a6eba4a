"""`fit(cluster=...)`: what it cannot go with, and the lines that have too few clusters."""

from dataclasses import replace

import numpy as np

from fitline.exceptions import OptionError
from fitline.methods.method import Task
from fitline.methods.model import Models
from fitline.stats.estimate import Estimate
from fitline.stats.records import either
from fitline.text import quoted


def refuse_with_cluster(errors: str, *, sigma: bool, window: bool, grid: bool, calibration: bool) -> None:
    if errors != "auto":
        raise OptionError(f"--cluster and --errors {errors} each choose the errors. Keep one.")
    if sigma:
        raise OptionError(
            "sigma says that the errors are known, so there is nothing for --cluster to estimate. "
            "Give 1/sigma² as weights instead."
        )
    if window or grid:
        raise OptionError(
            "--cluster names a column of labels, and neither a window nor a grid carries it. "
            "Label the rows of each line, and give those labels to --by."
        )
    if calibration:
        raise OptionError(
            "A calibration's lack-of-fit test and limits take the standards as independent, so they cannot "
            "honour --cluster. Keep one, or fit a curve for each cluster with --by."
        )


def with_enough_clusters(models: Models, task: Task) -> Models:
    """A line is marked if its clusters cannot judge its slope. It spoils no other."""
    found, name = task.clustered.lines, quoted(models.variables.cluster)
    failed = np.isfinite(models.estimate.slope) & np.isnan(found.df)
    if not failed.any():
        return models
    one = f"Clustered errors need at least 2 clusters, but {name} has one value here. Leave out --cluster."
    alone = (
        f"The slope rests on one value of {name} alone, so no other cluster can show its error. "
        "Measure more clusters."
    )
    why = np.where(found.cluster_count < 2, one, alone).astype(object)
    return replace(
        models,
        estimate=either(failed, Estimate(), models.estimate),
        problem=np.where(failed, why, models.problem),
    )
