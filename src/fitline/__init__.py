"""Learn a straight line from data, see how it was learned, and know how far to trust it.

descend(x, y)   learn the line by batch gradient descent, and return the run
fit(x, y)       go straight to the best line, with its uncertainty
segments(x, y)  find where the slope changes
cost(x, y)      the cost J(θ0, θ1) and its gradient
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fitline import forks as _forks

_forks.watch_forks()

__version__ = "0.3.0"
__all__ = [
    "Check",
    "Cost",
    "DataError",
    "Diagnosis",
    "DivergedError",
    "Fit",
    "FitlineError",
    "Groups",
    "Inversions",
    "Line",
    "Lines",
    "Minimization",
    "Minimizations",
    "ModelFileError",
    "Moments",
    "NoLineError",
    "OptionError",
    "Predictions",
    "Run",
    "Runs",
    "Segments",
    "Windows",
    "cost",
    "descend",
    "diagnose",
    "explore",
    "fit",
    "load",
    "minimize",
    "segments",
    "squared_error",
    "squared_error_gradient",
]

if TYPE_CHECKING:
    from fitline.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Load NumPy and the rest on first use, so that importing fitline takes no time."""
        if name not in __all__:
            raise AttributeError(f"module 'fitline' has no attribute {name!r}")
        globals()[name] = getattr(import_module("fitline.api.public"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
