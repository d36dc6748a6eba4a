"""Where each name in `fitline.__all__` comes from, for type checkers. At run time each is loaded alone."""

from fitline.api.cost import Cost, cost, squared_error, squared_error_gradient
from fitline.api.dataset import Moments
from fitline.api.descend import descend
from fitline.api.descend.runs import Run, Runs
from fitline.api.diagnose import Diagnosis, diagnose
from fitline.api.explore import explore
from fitline.api.fit import fit
from fitline.api.fit.checks import Check
from fitline.api.fit.groups import Groups
from fitline.api.fit.lines import Lines
from fitline.api.fit.one import Fit
from fitline.api.fit.windows import Windows
from fitline.api.load import load
from fitline.api.minimize import Minimization, Minimizations, minimize
from fitline.api.predict import Inversions, Predictions
from fitline.api.segments import segments
from fitline.api.segments.result import Segments
from fitline.exceptions import (
    DataError,
    DivergedError,
    FitlineError,
    ModelFileError,
    NoLineError,
    OptionError,
)
from fitline.moments.line import Line
