"""A report names the estimator and its figures; a written one says how it was chosen, and cites it."""

import re

import numpy as np
import pytest
from scipy import signal

import fitline
from fitline.stats.references import cited_in

X = np.linspace(1, 10, 120)
NOISE = np.random.default_rng(4).normal(size=120)
DRIFTING = X + signal.lfilter([1], [1, -0.6], NOISE)
MONTHS = np.arange("2000-01", "2010-01", dtype="datetime64[M]").astype("datetime64[D]")


def words(result):
    return " ".join(result.report().split())


def test_one_line_groups_grids_and_windows_name_the_estimator():
    one = fitline.fit(X, DRIFTING, errors="ar1")
    said = f"rows that follow one another (ar1, correlation {one.rho:.2f}, {one.df:.1f} degrees of freedom)"
    assert said in words(one)
    assert f"would be {one.classical_slope_se:.6g}" in words(one)
    for many in (
        fitline.fit(np.tile(X, 2), np.tile(DRIFTING, 2), by=np.repeat(["a", "b"], 120), errors="ar1"),
        fitline.fit(X, np.array([DRIFTING, DRIFTING]), axis=1, errors="ar1"),
        fitline.fit(X, DRIFTING, window=120, errors="ar1"),
    ):
        assert said in words(many)
    assert "allow for" not in words(fitline.fit(X, X + NOISE))


def test_clusters_are_counted(table):
    found = fitline.fit("x", "y", data=table(x=X, y=DRIFTING, site=np.arange(120) // 10), cluster="site")
    assert "rows of one site that share an error (cluster, 12 clusters" in words(found)


def test_prediction_intervals_that_follow_the_spread_are_said_to():
    found = fitline.fit(X, X + NOISE / (1 + abs(X - 5.5)))
    assert found.errors == "classical"
    assert "prediction intervals follow the unequal spread" in words(found)
    assert "prediction intervals" not in words(fitline.fit(X, X + NOISE))


@pytest.mark.parametrize(
    ("options", "cited", "chosen"),
    [
        ({}, "Durbin and Watson 1950", "selected from the residuals by"),
        ({"errors": "classical"}, None, "No other estimator"),
        ({"errors": "hc3"}, "MacKinnon and White 1985", "was specified"),
        ({"errors": "ar1"}, "Santer and others 2000", "was specified"),
        ({"errors": "blocks"}, "Schmeiser 1982", "was specified"),
        ({"cluster": np.arange(120) // 10}, "Bell and McCaffrey 2002", "was specified"),
        ({"cost": "huber"}, "Huber 1964", "selected from the clipped residuals by"),
        ({"quantile": 0.75}, "Powell 1991", "selected from the smoothed signs"),
        ({"method": "theil-sen"}, "Mann 1945", "selected from the ranks"),
        ({"method": "theil-sen", "season": True}, "Hirsch and others 1982", "selected from the ranks"),
        ({"method": "passing-bablok"}, "Passing and Bablok 1983", "No other estimator"),
        ({"method": "deming"}, "Linnet 1990", "No other estimator"),
        ({"sigma": np.ones(120), "sigma_x": np.ones(120)}, "York and others 2004", "No other estimator"),
    ],
)
def test_the_methods_say_how_the_errors_were_chosen_and_list_what_they_cite(options, cited, chosen):
    method = fitline.fit(MONTHS if "season" in options else X, DRIFTING, **options)._account({}).method
    citations = re.findall(r"[(;] ?([A-Z][A-Za-z ]+ \d{4})", method)
    assert chosen in method
    assert cited in citations if cited else not citations
    assert len(cited_in(method)) == len(set(citations))


def test_a_written_report_ends_with_its_references(command, table, tmp_path):
    command("fit", table(x=X, y=DRIFTING), "--errors", "ar1", f"--report={tmp_path}/r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Journal of Geophysical Research 105" in page.split("References")[1]
    assert "Econometri" not in page
