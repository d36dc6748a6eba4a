"""`load`: a saved model, as the result that it was."""

from dataclasses import replace

from fitline.api import model_file
from fitline.api.dataset import Dataset
from fitline.api.descend.runs import Run
from fitline.api.fit.groups import Groups
from fitline.api.fit.one import Fit
from fitline.api.fit.table import FittedTable
from fitline.api.options import confidence_level
from fitline.data.output import FilePath
from fitline.data.rows import DataRows
from fitline.data.summary import Summary
from fitline.exceptions import OptionError
from fitline.moments.table import MomentTable


def load(path: FilePath, *, level: float | None = None) -> Fit | Groups | Run:
    """Open a saved model. It predicts exactly what the original did, and keeps its checks, but has no rows.

    `level` gives a fit's intervals another level than it was saved with.
    """
    kind, models, details, findings, row_word = model_file.read(path)
    if level is not None:
        if kind == "run":
            raise OptionError("A line learned by descent has no intervals, so no level. Use fit for those.")
        if not models.method.has_standard_errors and confidence_level(level) != models.settings.level:
            raise OptionError(
                f"{models.method.title} takes its intervals from the rows, which a saved model does not "
                f"hold, so their level stays {models.settings.level}. Fit again at the level that you want."
            )
        models = replace(models, settings=models.settings._replace(level=confidence_level(level)))
    summary = Summary(models.variables, MomentTable.empty(0))
    dataset = Dataset(
        summary, DataRows(summary, why_none="a saved model does not hold them", row_word=row_word)
    )
    if kind == "run":
        return Run(replace(models[0], by_descent=True), dataset, details)
    table = FittedTable(models, dataset, None, None if findings is None else dict(enumerate(findings)))
    return Groups(table, details) if kind == "groups" else Fit(table)
