"""Where each name in `fitline.__all__` comes from."""

from fitline.api.costs import Cost, cost
from fitline.api.dataset import Moments
from fitline.api.descending import descend
from fitline.api.exploring import explore
from fitline.api.fits import Fit
from fitline.api.fitting import fit
from fitline.api.groups import Groups
from fitline.api.loading import load
from fitline.api.minimizing import Minimization, Minimizations, minimize
from fitline.api.predictions import Inversions, Predictions
from fitline.api.runs import Run, Runs
from fitline.api.second_pass import Check
from fitline.core.cost import squared_error, squared_error_gradient
from fitline.core.errors import (
    DataError,
    DivergedError,
    FitlineError,
    ModelFileError,
    NoLineError,
    OptionError,
)
from fitline.core.line import Line
