"""What x and y are. Logarithms and dates are applied on the way in, and undone on the way out, here."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fitline.exceptions import OptionError, RowError
from fitline.formula import is_a_scale
from fitline.moments.source import Array, Block, Floats, GroupName, Label, Sources, parts_of, usable
from fitline.moments.values import Unit, as_dates, is_dated, offsets
from fitline.stats.seasons import YEARS
from fitline.text import quoted

Weighting = Literal["weights", "sigma", "1/x", "1/x^2", "1/y", "1/y^2"]
RULE_POWERS = {"1/x": 1, "1/x^2": 2, "1/y": 1, "1/y^2": 2}
SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
SECONDS_IN |= {"month": 2629800, "year": 31557600, "decade": 315576000, "century": 3155760000}


def with_errors_in_x(root_weight: Array, slope: Floats, sigma_x: Array) -> Array:
    """1/SD of a row's residual, from 1/SD of its y."""
    return np.asarray(1 / np.hypot(1 / root_weight, slope * sigma_x))


class Axis(NamedTuple):
    name: str
    unit: Unit = None  # dates count in days since 1970-01-01 UTC
    log: bool = False  # the line is straight in the natural logarithm
    per: str | None = None  # the unit of time that reports and figures were asked to speak in
    derived_from: Sources = None  # where the name is a formula: "T" for 1/T, or several such headers
    stated_unit: str | None = None  # "N", where a row of units or xarray's attribute said so

    @property
    def label(self) -> str:
        """The name as a header would give it with its unit: "Load (N)"."""
        unit = self.stated_unit
        is_said = not unit or self.name.endswith((f"({unit})", f"[{unit}]"))
        return self.name if is_said else f"{self.name} ({unit})"

    def stated_in(self, unit: object) -> "Axis":
        """Dates and durations count in their own unit, whatever is stated."""
        return self._replace(stated_unit=str(unit) if unit and not self.unit else None)

    @property
    def dated(self) -> bool:
        return self.unit == "day"

    @property
    def per_length(self) -> float:
        """The length of `per` in this axis's own units, which are years if it holds plain numbers."""
        return SECONDS_IN[self.per] / SECONDS_IN[self.unit or "year"] if self.per else 1.0

    @property
    def is_transformed(self) -> bool:
        """Whether it is such as 1/T or log10(dose), and so no amount that grows or is diluted."""
        return bool(self.derived_from) and not is_a_scale(self.name, len(parts_of(self.derived_from)))

    def year(self, ranges: tuple[Floats, Floats]) -> float | None:
        """The length of a year, if this holds dates or every line's range could be calendar years."""
        if self.dated:
            return 365.25
        outside = np.any(ranges[0] < YEARS[0]) or np.any(ranges[1] > YEARS[1])
        return None if self.unit or self.log or outside else 1.0

    def require_as_measured(self, what: str) -> None:
        if self.is_transformed:
            source = quoted(self.derived_from) if isinstance(self.derived_from, str) else "the amount"
            raise OptionError(
                f"{what} applies to {source} itself, but this line knows only {quoted(self.name)}. "
                f"Fit {source} as x, with --log if it needs a logarithm."
            )

    def inward(self, values: ArrayLike) -> Array:
        """Values of the data as the line sees them. Dates and wide integers keep their digits."""
        return np.log(offsets(np.asarray(values))) if self.log else np.asarray(values)

    def as_numbers(self, values: ArrayLike) -> Array:
        """Values of the line in the data's own units, with dates still in days."""
        return np.exp(values) if self.log else np.asarray(values)

    def outward(self, values: ArrayLike) -> Array:
        """Values of the line as the data have them."""
        return as_dates(np.asarray(values)) if self.dated else self.as_numbers(values)


class Variables(NamedTuple):
    x: Axis = Axis("x")
    y: Axis = Axis("y")
    weighting: Weighting | None = None
    group_name: GroupName | None = None
    within: str | None = None  # each value of this has an intercept of its own
    season: bool = False  # and it is the month of x
    y_columns: tuple[str, ...] = ()  # where y is several columns, whose names begin the labels
    of_a_month: bool = False  # whether this is one line of a season's
    cluster: str | None = None  # rows with one value of this may share an error

    @property
    def log(self) -> Literal["x", "y", "both"] | None:
        if self.x.log:
            return "both" if self.y.log else "x"
        return "y" if self.y.log else None

    @property
    def wall_clock(self) -> bool:
        """Whether x is read as the clocks of its own zone show it, and not converted to UTC."""
        return self.season or self.of_a_month

    def named(self, x: str | None, y: str | None) -> "Variables":
        """The same variables under the user's own labels, where there are any."""
        return self._replace(
            x=self.x._replace(name=x or self.x.name), y=self.y._replace(name=y or self.y.name)
        )

    def of_group(self, label: Label) -> "Variables":
        if not self.y_columns:
            return self
        return self._replace(y=self.y._replace(name=parts_of(label)[0]), y_columns=())

    @property
    def stratum_name(self) -> GroupName | None:
        """The columns that label a stratum: the group's, and then any that the slope is within."""
        if self.within is None or self.season:
            return self.group_name
        return (*parts_of(self.group_name), self.within) if self.group_name else self.within

    @property
    def ruled_by(self) -> str | None:
        """Which of "x" and "y" gives the weights, if a rule does."""
        return str(self.weighting)[2] if self.weighting in RULE_POWERS else None

    @property
    def prepares(self) -> bool:
        return self.x.log or self.y.log or self.weighting not in (None, "weights")

    def prepare(self, block: Block) -> Block:
        """The block with its logarithms taken, and with weights in place of sigmas or a rule."""
        if not self.prepares:
            return block
        axes = ("x", self.x, block.x), ("y", self.y, block.y)
        if any(is_dated(values) and (axis.log or self.ruled_by == name) for name, axis, values in axes):
            raise OptionError(
                "Dates have no natural zero, so they take no logarithm and no rule such as 1/x."
            )
        x, y, weight = offsets(block.x), offsets(block.y), block.weight
        sigma = offsets(weight) if self.weighting == "sigma" and weight is not None else None
        # A sigma of 0 is no missing value, but a mistake.
        counts = usable(
            x, y, weight if sigma is None else np.where(sigma == 0, 1.0, sigma), block.group, block.missing
        )

        def positive(values: Array, name: str, why: str) -> Array:
            bad = counts & ((values <= 0) | np.isinf(values))
            if bad.any():
                row = bad.argmax()
                raise RowError(
                    int(block.line_numbers[row]),
                    f"{name} is {values[row]:g}, but {why} a finite value above 0.",
                )
            return np.where(counts, values, np.nan)

        why = "a logarithm needs"
        with np.errstate(over="ignore", divide="ignore"):
            if sigma is not None:
                sigma = positive(sigma, "sigma", "a known error needs")
                if self.y.log:  # to first order, an error of σ in y is one of σ/y in ln y
                    sigma = sigma / positive(y, "y", why)
                weight = positive(1 / sigma**2, "1/sigma²", "a weight needs")
            elif name := self.ruled_by:
                positive(x if name == "x" else y, name, f"the rule {self.weighting} needs")
                weight = np.where(counts, self.rule_weights(x, y), np.nan)
        if (sigma_x := block.sigma_x) is not None:
            positive(np.where(sigma_x == 0, 1, sigma_x), "sigma_x", "a known error needs 0, or")
            sigma_x = sigma_x / positive(x, "x", why) if self.x.log else sigma_x
        return replace(
            block,
            sigma_x=sigma_x,
            x=self.x.inward(positive(x, "x", why)) if self.x.log else block.x,
            y=self.y.inward(positive(y, "y", why)) if self.y.log else block.y,
            weight=weight,
        )

    def straightened(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return self.x.inward(x), self.y.inward(y)

    def rule_weights(self, x: Array, y: Array) -> Array:
        """The rule's weight at each point, in the data's own units; NaN where it has none."""
        values = x if self.ruled_by == "x" else y
        return np.asarray(1 / np.where(values > 0, values, np.nan) ** RULE_POWERS[str(self.weighting)])
