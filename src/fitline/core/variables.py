"""What x and y are, and how rows become the ones that the line is fitted to."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fitline.core.errors import OptionError, RowError
from fitline.core.source import Array, Block
from fitline.core.values import Unit, is_dated, offsets

Weighting = Literal["weights", "sigma", "1/x", "1/x^2"]
RULE_POWERS = {"1/x": 1, "1/x^2": 2}


@dataclass(frozen=True)
class Variables:
    x_name: str = "x"
    y_name: str = "y"
    x_unit: Unit = None  # dates count in days since 1970-01-01 UTC
    y_unit: Unit = None
    log_x: bool = False  # the line is straight in ln x
    log_y: bool = False
    weighting: Weighting | None = None
    group_name: str | None = None

    @property
    def dated(self) -> bool:
        return self.x_unit == "day"

    @property
    def prepares(self) -> bool:
        return self.log_x or self.log_y or self.weighting not in (None, "weights")

    def prepare(self, block: Block) -> Block:
        """The block with its logarithms taken, and with weights in place of sigmas or a rule."""
        if not self.prepares:
            return block
        needs_zero = self.log_x or self.weighting in RULE_POWERS
        if (is_dated(block.x) and needs_zero) or (is_dated(block.y) and self.log_y):
            raise OptionError(
                "Dates have no natural zero, so they take no logarithm and no rule such as 1/x."
            )
        x, y, weight = offsets(block.x), offsets(block.y), block.weight
        counts = ~(np.isnan(x) | np.isnan(y))
        if block.absent is not None:
            counts &= ~block.absent
        if block.group is not None:
            counts &= block.group >= 0
        if weight is not None:
            counts &= ~np.isnan(weight) & ((weight != 0) | (self.weighting == "sigma"))

        def positive(values: Array, name: str, why: str) -> Array:
            bad = counts & ((values <= 0) | np.isinf(values))
            if bad.any():
                row = bad.argmax()
                raise RowError(
                    int(block.lines[row]), f"{name} is {values[row]:g}, but {why} a finite value above 0."
                )
            return np.where(counts, values, np.nan)

        with np.errstate(over="ignore", divide="ignore"):
            if self.weighting == "sigma":
                assert weight is not None
                sigma = positive(offsets(weight), "sigma", "a known error needs")
                if self.log_y:  # to first order, an error of σ in y is one of σ/y in ln y
                    sigma = sigma / positive(y, "y", "a logarithm needs")
                weight = positive(1 / sigma**2, "1/sigma²", "a weight needs")
            elif self.weighting in RULE_POWERS:
                weight = self.rule_weights(positive(x, "x", f"the rule {self.weighting} needs"))
        why = "a logarithm needs"
        return replace(
            block,
            x=np.log(positive(x, "x", why)) if self.log_x else block.x,
            y=np.log(positive(y, "y", why)) if self.log_y else block.y,
            weight=weight,
        )

    def straightened(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Points of the data as the line sees them: in logarithms, where those were taken."""
        return np.log(x) if self.log_x else np.asarray(x), np.log(y) if self.log_y else np.asarray(y)

    def rule_weights(self, x: Array) -> Array:
        """The rule's weight at each x, in x's own units; NaN where it has none."""
        return np.asarray(1 / np.where(x > 0, x, np.nan) ** RULE_POWERS[str(self.weighting)])
