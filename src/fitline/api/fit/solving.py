"""From a summary to its table of fitted lines, by any method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fitline.api.dataset import Dataset
from fitline.api.fit.clustered import with_enough_clusters
from fitline.api.fit.table import FittedTable
from fitline.api.fit.within import lines_of_cells, require_seasons, shared_models
from fitline.api.options import fixed_point, straightened
from fitline.exceptions import OptionError
from fitline.methods.method import Method, Settings, Task
from fitline.methods.model import Models
from fitline.moments.best_lines import why_no_line
from fitline.moments.source import Array, Label, parts_of
from fitline.stats.clusters import Clusters
from fitline.stats.estimate import Estimate
from fitline.stats.first_pass import unseen_notes
from fitline.stats.records import column_of, either
from fitline.stats.shared_slope import Sharing
from fitline.stats.variables import Variables


class Recipe(NamedTuple):
    """How the lines are to be fitted, as `fit` was asked."""

    method: Method
    settings: Settings
    through: Any  # as it was given


def solved(recipe: Recipe, dataset: Dataset, *, shared: bool = False) -> FittedTable:
    """A line that its rows do not single out is marked, and spoils no other.

    If `shared`, groups whose labels differ only in their last part share a slope.
    """
    summary, table = dataset.summary, dataset.summary.moments
    settings = settings_for(recipe, summary.variables)
    best = table.solve(straightened(settings.through, summary.variables))
    if summary.labels is None or not summary.rows:
        problem = why_no_line(
            summary.rows, bool(summary.rows) and not math.isnan(best.slope[0]), pinned=best.pinned
        )
        dataset.require_line(problem, best.pinned)
    task = Task(summary.variables, settings, best, table.x_range, dataset.rows, powers=dataset.rows.powers)
    if summary.clustering:
        task = replace(task, clusters=Clusters(summary.clustering.pieces, dataset.rows.in_pieces))
    if shared and summary.labels:
        owners, labels = lines_of_cells(summary.labels)
        task = replace(task, sharing=(sharing := Sharing(best, owners)))
        if summary.variables.season:
            require_seasons(summary, sharing)
        last = [parts_of(label)[-1] for label in summary.labels]
        models = shared_models(recipe.method, task, sharing, table.skipped, labels, last)
    else:
        models = models_of(recipe.method, task, table.skipped, summary.labels)
    if dataset.rows.only_sampled and settings.errors != "classical":
        notes = () if summary.variables.weighting == "sigma" else unseen_notes(task.residuals)
        dataset = dataset._replace(summary=replace(summary, notes=(*summary.notes, *notes)))
    if models.labels is None:
        models = replace(models, skipped=models.skipped + summary.unlabelled)
    return FittedTable(with_enough_clusters(models, task) if task.clusters else models, dataset, task)


def settings_for(recipe: Recipe, variables: Variables) -> Settings:
    errors = recipe.settings.errors
    if variables.weighting == "sigma" and errors in recipe.method.errors:
        raise OptionError(
            f"sigma says that the errors are known, so there is nothing for {errors} errors to estimate. "
            "Give 1/sigma² as weights instead."
        )
    if recipe.through is None:
        return recipe.settings
    return recipe.settings._replace(through=fixed_point(recipe.through, variables))


def models_of(method: Method, task: Task, skipped: Array, labels: Sequence[Label] | None = None) -> Models:
    method.require_room(task.best.rows)
    estimate, extras, problem = method.solve(task)
    best = task.best
    if (lineless := np.isnan(best.slope)).any():
        why = column_of([why_no_line(rows, False, pinned=best.pinned) for rows in range(best.parameters + 1)])
        problem = np.where(lineless, why[np.minimum(best.rows, best.parameters)], problem)
        estimate = either(lineless, Estimate(), estimate)
    counts = task.x_range, best.rows, skipped
    return Models(task.variables, task.settings, method, estimate, *counts, extras, problem, labels)
