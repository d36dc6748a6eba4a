"""What `fit` was asked for, apart from the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fitline.formula import Formula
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
    derive: Mapping[str, Formula] = field(default_factory=dict)  # by the name of each quantity
    crosses: Any = ()  # values of y: as they were given, and then as floats, like `through`
    part: str | None = None  # "first" and so on, or a range of x as it was given
