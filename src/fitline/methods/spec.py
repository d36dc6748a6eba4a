"""What `fit` was asked for, apart from the data."""

from dataclasses import dataclass
from typing import Any

from fitline.methods.method import Method


@dataclass(frozen=True)
class FitSpec:
    """api/fit/options.py makes one from the keywords, and checks them once."""

    method: Method  # with the values of its own options
    errors: str = "auto"
    level: float = 0.95
    through: Any = None  # a point: as it was given, and then as floats once the kinds of x and y are known
    shares_slope: bool = False  # whether groups whose labels differ only in their last part do
    calibration: bool = False
    predicts: bool = True  # lines that never will need no model of the spread
