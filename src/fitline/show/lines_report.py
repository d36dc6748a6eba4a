"""The report of an array of lines: how their slopes are spread."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fitline.moments.source import Array
from fitline.show.document import Document, ReportTable, document, formula, paragraph
from fitline.show.numbers import percent, term, time_unit
from fitline.show.units import slope_unit
from fitline.stats.covariance.words import Estimator, allowed_for
from fitline.stats.variables import Variables
from fitline.text import counted, number, printable

_QUARTILES = {"least": 0, "lower quartile": 25, "median": 50, "upper quartile": 75, "greatest": 100}


class Coordinate(NamedTuple):
    """A coordinate of a grid, in the form that xarray takes."""

    dims: tuple[Any, ...]
    values: Any
    attrs: Mapping[Any, Any] = {}


class Slopes(NamedTuple):
    slope: Array
    interval: Array
    variables: Variables
    x_range: tuple[float, float]
    level: float
    dims: tuple[Any, ...]
    coordinates: Mapping[Any, Coordinate]

    def as_read(self) -> tuple[Array, Array, str]:
        """The slopes and their intervals in the unit in which a person would speak of them, and its name."""
        per, times, *_ = time_unit(self.variables.x, self.x_range)
        unit = slope_unit(self.variables, per)
        return self.slope * times, self.interval * times, f"slope ({unit})" if unit else "slope"


def lines_report(slopes: Slopes, title: str, noun: str, rows: Array, estimators: list[Estimator]) -> Document:
    x, y = (term(axis.name, None, log=axis.log) for axis in slopes.variables[:2])
    slope, interval, name = slopes.as_read()
    found = ~np.isnan(slope)
    count, shape = int(found.sum()), " × ".join(map(str, slope.shape))
    opening = f"{y} = intercept + slope × {x}, for each of {counted(slope.size, noun)}"
    if slope.ndim > 1:
        opening += f" ({shape})"
    lineless = f"No line in {counted(slope.size - count, noun)}: too few rows, or x never varies."
    if not count:
        return document(paragraph(opening, lineless))
    least, most = int(rows[found].min()), int(rows[found].max())
    used = f"{least:,} to {counted(most, 'row')}" if least < most else counted(most, "row")
    quartiles = np.percentile(slope[found], list(_QUARTILES.values()), method="nearest")
    above, below = int(np.sum(interval[..., 0] > 0)), int(np.sum(interval[..., 1] < 0))
    return document(
        formula(opening),
        paragraph(f"{title}, on {used} each.", lineless if count < slope.size else None),
        ReportTable([["", *_QUARTILES], [printable(name), *(number(value, 4) for value in quartiles)]]),
        paragraph(
            f"The {percent(slopes.level)} interval lies above 0 in {counted(above, noun)}, and below it in "
            f"{below:,}. With no slope anywhere, chance would leave about "
            f"{count * (1 - slopes.level):,.0f} clear of 0.",
            *(
                f"The errors of {counted(len(each.lines), noun)} allow for "
                f"{allowed_for(each, slopes.variables)}."
                for each in estimators
                if each.flags
            ),
        ),
    )
