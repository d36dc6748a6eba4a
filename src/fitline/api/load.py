"""`load`: a saved model, as the result that it was."""

from dataclasses import replace

from fitline.api import model_file
from fitline.api.descend.runs import Run
from fitline.api.fit.checks import Checks
from fitline.api.fit.comparison import GroupComparison
from fitline.api.fit.groups import Groups
from fitline.api.fit.one import Fit
from fitline.api.options import confidence_level
from fitline.api.segments.result import Segments
from fitline.data.output import FilePath
from fitline.exceptions import OptionError


def load(path: FilePath, *, level: float | None = None) -> Fit | Groups | Run | Segments:
    """Open a saved model. It predicts exactly what the original did, and keeps its checks, but has no rows.

    Parameters
    ----------
    path : str or path
        A file that `.save()` or `--save` wrote.
    level : float, optional
        Another level for a fit's intervals than it was saved with.

    Examples
    --------
    >>> fitline.fit([1, 2, 3, 4], [2, 4, 5, 9]).save("model.json")
    >>> fitline.load("model.json").slope
    2.2
    """
    kind, table, details, findings, row_word = model_file.read(path)
    if kind == "run":
        if level is not None:
            raise OptionError("A line learned by descent has no intervals, so no level. Use fit for those.")
        return Run(replace(table[0], by_descent=True), None, details)

    if kind == "segments":
        if level is not None and confidence_level(level) != table.spec.level:
            raise OptionError(
                "A break takes its interval from the rows, which a saved model does not hold, so the "
                f"level stays {table.spec.level}. Fit again at the level that you want."
            )
        return Segments(table, None, details["breaks"], details["skipped"])

    comparison = GroupComparison(**{key: details[key] for key in GroupComparison._fields if key in details})
    if level is not None and (level := confidence_level(level)) != table.spec.level:
        if not table.method.has_standard_errors:
            raise OptionError(
                f"{table.method.title} takes its intervals from the rows, which a saved model does not "
                f"hold, so their level stays {table.spec.level}. Fit again at the level that you want."
            )
        table, comparison = replace(table, spec=replace(table.spec, level=level)), comparison.at_level(level)
    checks = Checks(table, found=None if findings is None else dict(enumerate(findings)), row_word=row_word)
    return Groups(checks, comparison, details["skipped"]) if kind == "groups" else Fit(checks)
