"""A saved model, as the result that it was."""

from fitline.api import model_file
from fitline.api.dataset import Dataset
from fitline.api.fits import Fit
from fitline.api.groups import Groups
from fitline.api.options import confidence_level
from fitline.api.runs import Run
from fitline.core.errors import OptionError
from fitline.core.summary import Summary
from fitline.data.output import FilePath


def load(path: FilePath, *, level: float | None = None) -> Fit | Groups | Run:
    """Open a saved model. It predicts exactly what the original did, but has no rows to check or draw.

    `level` gives a fit's intervals another level than it was saved with.
    """
    kind, models, details = model_file.read(path)
    if level is not None:
        if kind == "run":
            raise OptionError("A line learned by descent has no intervals, so no level. Use fit for those.")
        method = next(iter(models.values())).method._replace(level=confidence_level(level))
        models = {label: model._replace(method=method) for label, model in models.items()}
    first = next(iter(models.values()))
    dataset = Dataset(Summary(first.variables, {}), why_no_rows="a saved model does not hold them")
    if kind == "groups":
        return Groups(models, dataset, details["skipped"], details["equal_slopes_p"])
    return Run(first, dataset, details) if kind == "run" else Fit(first, dataset)
