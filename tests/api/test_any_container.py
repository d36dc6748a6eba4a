"""The same rows give the same line, interval and p by every method, whatever holds them."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

from fitline import OptionError, fit

ROWS = 60
METHODS = {
    "least squares": {},
    "weighted": {"weights": "w"},
    "huber": {"cost": "huber"},
    "median": {"cost": "absolute"},
    "quantile": {"quantile": 0.8},
    "theil-sen": {"method": "theil-sen"},
    "passing-bablok": {"method": "passing-bablok"},
    "deming": {"method": "deming"},
    "york": {"sigma": "sy", "sigma_x": "sx"},
}
COLUMN_OPTIONS = "weights", "sigma", "sigma_x"
KEYS = "rows", "skipped", "slope", "intercept", "slope_ci", "intercept_ci", "slope_p"
ERRORS = {"sound": "classical", "unequal spread": "hc3", "serial correlation": "ar1"}  # of least squares


def table_of(kind, seed=1):
    random = np.random.default_rng(seed)
    x, noise = np.cumsum(random.uniform(0.5, 1.5, ROWS)), random.normal(size=ROWS)
    if kind == "unequal spread":
        noise *= np.linspace(0.2, 2, ROWS) ** 2
    if kind == "serial correlation":
        for row in range(1, ROWS):
            noise[row] += 0.85 * noise[row - 1]
    y = 3 + 0.1 * x + noise
    y[7] = np.nan
    w, sy, sx = random.uniform(0.5, 1.5, (3, ROWS))
    return pd.DataFrame({"x": x, "y": y, "w": w, "sy": sy, "sx": sx}, index=random.permutation(ROWS))


def shuffled(column):
    """In an order of its own. x keeps the table's, since the others follow it."""
    return column if column.name == "x" else column.sample(frac=1, random_state=sum(column.name.encode()))


COLUMNS = {
    "lists": lambda column: column.tolist(),
    "pandas": shuffled,
    "polars": lambda column: pl.Series(column.to_numpy(), nan_to_null=True),
    "arrow": lambda column: pa.chunked_array([pa.array(column.iloc[:25]), pa.array(column.iloc[25:])]),
    "xarray": lambda column: xr.DataArray(shuffled(column)),
    "dask arrays": lambda column: da.from_array(column.to_numpy(), chunks=25),
    "dask series": lambda column: dd.from_pandas(column.reset_index(drop=True), npartitions=2),
}


def saved(table, path):
    getattr(table, f"to_{path.suffix[1:]}")(path, index=False)
    return path


TABLES = {
    "pandas frame": lambda table, _: table,
    "polars frame": lambda table, _: pl.from_pandas(table),
    "dask frame": lambda table, _: dd.from_pandas(table, npartitions=2, sort=False),
    "csv": lambda table, folder: saved(table, folder / "table.csv"),
    "parquet": lambda table, folder: saved(table, folder / "table.parquet"),
}


def fit_columns(table, options, hold):
    columns = {option: hold(table[options[option]]) for option in COLUMN_OPTIONS if option in options}
    return fit(hold(table.x), hold(table.y), **options | columns)


def fit_in(container, table, options, folder):
    if container in COLUMNS:
        return fit_columns(table, options, COLUMNS[container])
    if container in TABLES:
        return fit("x", "y", data=TABLES[container](table, folder), **options)
    return fit_columns(table, options | {"axis": 0}, lambda column: column.to_numpy()[:, None])


def is_refused(container, method):
    if container.startswith("dask"):  # only sums come back
        return method not in ("least squares", "weighted", "deming")
    return (container, method) == ("grid", "york")


def figures(result):
    """Two numbers for each key, as an interval has. A fit's None is a grid's NaN."""
    return {key: np.resize(np.array(getattr(result, key), float), 2) for key in KEYS}


def case(method, kind):
    is_quick = method == "least squares" or kind == "serial correlation"
    return pytest.param(method, kind, marks=() if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(("method", "kind"), [case(method, kind) for method in METHODS for kind in ERRORS])
@pytest.mark.long
def test_every_container_agrees_with_numpy(method, kind, tmp_path):
    table, options = table_of(kind), METHODS[method]
    expected = fit_columns(table, options, np.asarray)
    assert np.isfinite([expected.slope, expected.intercept, *expected.slope_ci]).all()
    for container in [*COLUMNS, *TABLES, "grid"]:
        if is_refused(container, method):
            with pytest.raises(OptionError):
                fit_in(container, table, options, tmp_path)
            continue
        found = fit_in(container, table, options, tmp_path)
        assert found.errors == expected.errors, container
        for key, values in figures(found).items():
            np.testing.assert_allclose(values, figures(expected)[key], 1e-9, err_msg=f"{key} in {container}")


@pytest.mark.parametrize("kind", ERRORS)
def test_the_data_call_on_each_kind_of_default_errors(kind):
    assert fit("x", "y", data=table_of(kind)).errors == ERRORS[kind]
