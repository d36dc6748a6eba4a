"""How many digits each tool gets right, against exact arithmetic on the same values."""

import math
import warnings
from fractions import Fraction

import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import fitline
from benchmarks.arrays import POLARS_SLOPE, database
from tests.support import exact_fit

FIGURES = "slope", "intercept", "slope_se"


def by_fitline(x, y):
    found = fitline.fit(x, y)
    return found.slope, found.intercept, found.slope_se


def by_linregress(x, y):
    found = linregress(x, y)
    return found.slope, found.intercept, found.stderr


def by_statsmodels(x, y):
    found = sm.OLS(y, sm.add_constant(x)).fit()
    return *found.params[::-1], found.bse[1]


def by_sklearn(x, y):
    found = LinearRegression().fit(x[:, None], y)
    return found.coef_[0], found.intercept_


def by_polars(x, y):
    return (
        pl.DataFrame({"x": x, "y": y})
        .select(a=POLARS_SLOPE, b=pl.mean("y") - POLARS_SLOPE * pl.mean("x"))
        .row(0)
    )


TOOLS = {
    "fitline": by_fitline,
    "`linregress`": by_linregress,
    "`polyfit`": lambda x, y: np.polyfit(x, y, 1),
    "statsmodels": by_statsmodels,
    "scikit-learn": by_sklearn,
    "polars": by_polars,
    "DuckDB": lambda x, y: (
        database(x=x, y=y).sql("select regr_slope(y, x), regr_intercept(y, x) from rows").fetchall()[0]
    ),
}


def correct_digits(found, exact):
    if found is None or not math.isfinite(found):
        return 0
    error = abs(Fraction(float(found)) / exact - 1)
    return max(int(-math.log10(max(error, 1e-15)) + 1e-9), 0)


def run():
    random = np.random.default_rng(0)
    z, noise = random.uniform(0, 1, 10_000), random.normal(size=10_000)
    cases = {
        "Ordinary": (10 * z, 3 + 20 * z + noise),
        "Unix seconds": (1.7e9 + 100 * z, 3 + 20 * z + noise),
        "int64 nanoseconds": (1_700_000_000_000_000_000 + (1e6 * z).astype(int), 3 + 20 * z + noise),
        "R² near 1": (1000 * z, 0.001 + 2000 * z + 1e-4 * noise),
    }
    exact = {name: exact_fit(*data) for name, data in cases.items()}
    print("Correct digits, up to 15, of the slope / the intercept / the slope's standard error.\n")
    print("| |", " | ".join(cases), "|\n" + "|---" * (len(cases) + 1) + "|")
    warnings.simplefilter("ignore")
    for name, tool in TOOLS.items():
        cells = []
        for case, data in cases.items():
            pairs = zip(tool(*data), FIGURES, strict=False)
            cells.append(
                " / ".join(str(correct_digits(found, getattr(exact[case], key))) for found, key in pairs)
            )
        print(f"| {name} |", " | ".join(cells), "|")
