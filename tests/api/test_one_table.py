"""Every result is a view of one table, by one schema, so no figure depends on how or when it is read."""

import pickle
import re

import numpy as np
import pytest
import statsmodels.api as sm
from support import ROOT, close

import fitline
from fitline.api import schema
from fitline.api.conflicts import CONFLICTS, as_option
from fitline.api.fit import comparison
from fitline.methods.least_squares import LeastSquares


def parallel_rows(rows=90):
    random = np.random.default_rng(0)
    x, labels = random.uniform(1, 9, rows), np.arange(rows) % 3
    return x, 2 + x + 3 * labels + random.normal(size=rows), labels


def dummies(x, y, labels):
    return sm.OLS(y, np.column_stack([x, *(labels == label for label in range(3))])).fit()


def test_a_loaded_shared_slope_has_the_level_that_was_asked_for(tmp_path):
    x, y, labels = parallel_rows()
    fitline.fit(x, y, by=labels).save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json", level=0.99)
    assert loaded.shared_slope["slope_ci"] == close(dummies(x, y, labels).conf_int(0.01)[0], 10)


def test_so_has_one_from_format_2():
    loaded = fitline.load(ROOT / "tests" / "models" / "shared-2.json", level=0.99)
    assert loaded.shared_slope["slope_ci"] == close(dummies(*parallel_rows()).conf_int(0.01)[0], 9)


def test_groups_are_complete_when_fit_returns(monkeypatch):
    x, y, labels = parallel_rows()
    expected = dummies(x, y, labels).params[0]
    groups = fitline.fit(x, y, by=labels)
    for name in ("solve", "solve_shared"):
        monkeypatch.setattr(LeastSquares, name, lambda *_: pytest.fail("a second fit"))
    assert "One slope for all" in str(groups)
    y[:] = 0
    for each in (groups, pickle.loads(pickle.dumps(groups))):
        assert each.shared_slope["slope"] == close(expected, 12)


@pytest.mark.parametrize("options", [{"errors": "classical"}, {"errors": "hc3"}, {"method": "theil-sen"}])
def test_in_many_rows_the_shared_slope_comes_from_the_groups_own(monkeypatch, options):
    x, y, labels = parallel_rows(3003)
    monkeypatch.setattr(comparison, "MOST_REFITTED_ROWS", 100)
    shared, within = (
        fitline.fit(x, y, by=labels, **options).shared_slope,
        fitline.fit(x, y, within=labels, **options),
    )
    assert shared["slope_ci"] == pytest.approx(within.slope_ci, abs=np.ptp(within.slope_ci) / 20)


def test_a_labels_line_has_one_intercept():
    x, y, labels = parallel_rows()
    line = fitline.fit(x, y, within=labels).line_for(2)
    right = dummies(x, y, labels)
    assert [line.intercept, line.line.intercept, line.to_dict()["intercept"]] == close(
        [right.params[3]] * 3, 12
    )
    assert line.intercept_se == close(right.bse[3], 12)


def test_every_view_has_every_key_and_setting():
    x, y, labels = parallel_rows()
    options = {"cost": "huber", "weights": "1/x", "through": (0, 2)}
    one = fitline.fit(x[labels == 0], y[labels == 0], **options)
    groups = fitline.fit(x, y, by=labels, **options)
    grid = fitline.fit(x.reshape(-1, 3), y.reshape(-1, 3), axis=0, **options)
    for view in (groups, grid):
        assert {name: view.to_dict()[name] for name in schema.SETTINGS} == {
            name: one.to_dict()[name] for name in schema.SETTINGS
        }
        assert view.problem.tolist() == [None] * 3
        for name in ("slope", "slope_ci", "intercept", "df", "cost"):
            assert getattr(view, name)[0] == close(getattr(one, name), 9)


def test_a_saved_model_gives_every_key(tmp_path):
    x = np.repeat([1.0, 2, 5, 10], 3)
    found = fitline.fit(x, x + np.sin(np.arange(12)) / 9, calibration=True)
    found.save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert all(getattr(loaded, name) == getattr(found, name) for name in [*schema.KEYS, *schema.SETTINGS])


def test_the_reference_names_every_key():
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "library.md").read_text("utf-8")))
    assert {*schema.KEYS, *schema.SETTINGS} <= named


def test_the_manuals_table_of_refusals_is_the_codes():
    def cell(names):
        return ", ".join(f"`{as_option(name)}`" if name.isidentifier() else name for name in names)

    page = (ROOT / "docs" / "command.md").read_text("utf-8")
    rows = re.findall(
        r"^\| (.*?) \| (.*?) \| .* \|$", page.partition("| Any of |")[2].partition("\n\n")[0], re.M
    )
    assert rows == [(cell(conflict.first), cell(conflict.second)) for conflict in CONFLICTS]
