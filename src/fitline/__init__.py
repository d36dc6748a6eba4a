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
_NAMES_IN = {
    "api.cost": "Cost cost squared_error squared_error_gradient",
    "api.dataset": "Moments",
    "api.descend": "descend",
    "api.descend.runs": "Run Runs",
    "api.diagnose": "Diagnosis diagnose",
    "api.explore": "explore",
    "api.fit": "fit",
    "api.fit.checks": "Check",
    "api.fit.groups": "Groups",
    "api.fit.lines": "Lines",
    "api.fit.one": "Fit",
    "api.fit.windows": "Windows",
    "api.load": "load",
    "api.minimize": "Minimization Minimizations minimize",
    "api.predict": "Inversions Predictions",
    "api.segments": "segments",
    "api.segments.result": "Segments",
    "exceptions": "DataError DivergedError FitlineError ModelFileError NoLineError OptionError",
    "moments.line": "Line",
}

if TYPE_CHECKING:
    from fitline.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Load each name on first use, so that a program waits only for the verbs that it calls."""
        for module, names in _NAMES_IN.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"fitline.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'fitline' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
