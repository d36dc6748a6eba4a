"""Which groups' slopes differ, and by how much."""

import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import fitline
from fitline.stats.welch import holm, welch_pairs


def rows(slopes, sizes=12):
    rng = np.random.default_rng(0)
    by = np.repeat(np.arange(len(slopes)), sizes)
    x = rng.normal(size=len(by))
    return x, np.array(slopes)[by] * x + rng.normal(size=len(by)) * (1 + by % 2) / 4, by


def said(result):
    return " ".join(str(result).split())


def test_insulation_flattens_the_use_of_gas(shared):
    groups = fitline.fit("Temp", "Gas", data=shared / "whiteside.csv", by="Insul", errors="classical")
    (pair,) = groups.differences
    assert (pair["group"], pair["other"]) == ("After", "Before")
    assert [pair["difference"], pair["se"]] == approx([0.11530387, 0.03190392], abs=5e-9)
    assert "After − Before, is 0.115304 ± 0.0319" in said(groups)


@pytest.mark.slow
def test_they_agree_with_scipys_welch_test_and_statsmodels_holm():
    from statsmodels.stats.multitest import multipletests

    x, y, by = rows([1, 1.3, 1.1, 2], [5, 9, 30, 14])
    lines = [stats.linregress(x[by == group], y[by == group]) for group in range(4)]
    # A mean of m − 1 values with this SD has the slope's error and degrees of freedom.
    means = [(f.slope, f.stderr * np.sqrt(n), n) for f, n in zip(lines, np.bincount(by) - 1, strict=True)]
    tests = [stats.ttest_ind_from_stats(*a, *b, equal_var=False) for a, b in combinations(means, 2)]
    found = fitline.fit(x, y, by=by, errors="classical").differences
    assert [(pair["group"], pair["other"]) for pair in found] == list(combinations(range(4), 2))
    assert [pair["difference"] / pair["se"] for pair in found] == approx([test.statistic for test in tests])
    assert [pair["p"] for pair in found] == approx(multipletests([t.pvalue for t in tests], method="holm")[1])
    # At the level of a pair's own p, its interval just reaches 0.
    edge = fitline.fit(x, y, by=by, errors="classical", level=1 - tests[0].pvalue).differences[0]
    assert min(map(abs, edge["ci"])) == approx(0, abs=1e-9)


def test_holm_never_falls_stops_at_1_and_counts_only_tests():
    found = holm(np.array([0.011, np.nan, 0.01, 0.7, 0.6]))
    assert found == approx([0.04, np.nan, 0.04, 1, 1], nan_ok=True)


def test_coverage_and_false_alarms():
    rng, df, sd = np.random.default_rng(0), np.array([6.0, 10, 30, 8]), np.array([1, 3, 2, 1])
    sets = [
        welch_pairs(rng.normal(0, sd), sd * np.sqrt(rng.chisquare(df) / df), df, 0.95) for _ in range(1500)
    ]
    assert np.mean([each.ci.prod(1) < 0 for each in sets]) == approx(0.95, abs=0.01)
    assert 0.02 < np.mean([each.p.min() < 0.05 for each in sets]) < 0.055


def test_known_errors_have_the_normal_distribution():
    groups = fitline.fit([0, 1] * 2, [0, 5, 0, 1], by=list("aabb"), sigma=[1] * 4)
    (pair,) = groups.differences
    assert [pair["difference"], pair["se"], pair["p"]] == approx([4, 2, 2 * stats.norm.sf(2)])
    assert pair["ci"] == approx(stats.norm.interval(0.95, 4, 2))


@pytest.mark.parametrize(
    "options",
    [{"errors": "hc3"}, {"within": [0, 1] * 12}, {"cluster": np.arange(24) // 2}, {"log": "y"}],
    ids=lambda options: next(iter(options)),
)
def test_each_group_has_its_own_errors(options):
    x, y, by = rows([1, 2])
    groups = fitline.fit(x, y + 10, by=by, **options)
    (pair,) = groups.differences
    assert [pair["difference"], pair["se"]] == approx([-np.diff(groups.slope)[0], np.hypot(*groups.slope_se)])


def test_the_report_speaks_in_the_unit_of_time_and_the_keys_in_that_of_the_slope():
    years = np.tile(np.arange(2000, 2005), 2)
    y = years * np.repeat([1, 3], 5) + np.tile([1, -2, 0, 2, -1], 2)
    groups = fitline.fit(years, y, by=list("aaaaabbbbb"), per="decade")
    assert groups.differences[0]["difference"] == approx(-2)
    assert "b − a, is 20 ± 8.165 per decade" in said(groups)


def test_a_group_without_a_line_has_no_pairs_and_one_without_an_error_no_interval():
    x, y, by = rows([1, 2, 3, 4], [12, 1, 2, 12])
    groups, kept = fitline.fit(x, y, by=by), by % 3 == 0
    assert [(pair["group"], pair["other"], pair["ci"] is None) for pair in groups.differences] == [
        (0, 2, True),
        (0, 3, False),
        (2, 3, True),
    ]
    assert groups.differences[1]["p"] == approx(
        fitline.fit(x[kept], y[kept], by=by[kept]).differences[0]["p"]
    )
    assert 'Differences from "2" have no interval' in said(groups)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"y": ["y", "x2"]}, "Columns share their rows"),
        ({"y": "y", "by": "by", "cluster": "site"}, '"site" are in more than one group'),
        ({"y": "y", "by": "by", "method": "theil-sen"}, "has no standard errors"),
    ],
)
def test_where_there_are_none_the_reason_is_given_and_saved(options, why, tmp_path):
    x, y, by = rows([1, 2])
    data = pl.DataFrame({"x": x, "y": y, "x2": x + y, "by": by, "site": np.arange(24) % 6})
    groups = fitline.fit("x", data=data, **options)
    groups.save(tmp_path / "model.json")
    for each in groups, fitline.load(tmp_path / "model.json"):
        assert each.differences is None
        assert why in each.differences_note and said(each).count(why) == 1


def test_they_are_in_json_and_in_a_saved_model_at_any_level(tmp_path):
    x, y, by = rows([1, 2, 3])
    groups = fitline.fit(x, y, by=by)
    groups.save(tmp_path / "model.json")
    assert json.loads(json.dumps(groups.to_dict()))["differences"] == groups.differences
    assert fitline.load(tmp_path / "model.json").differences == groups.differences
    narrower = fitline.fit(x, y, by=by, level=0.8).differences
    assert fitline.load(tmp_path / "model.json", level=0.8).differences == narrower != groups.differences


def test_the_limit():
    x, y, by = rows([1] * 101, 4)
    assert len(fitline.fit(x[4:], y[4:], by=by[4:]).differences) == 4950
    too_many = fitline.fit(x, y, by=by)
    assert too_many.differences is None and "at most 100 groups" in too_many.differences_note


@pytest.mark.parametrize(
    ("slopes", "listed", "words"),
    [
        ([1] * 5, 10, "p allows for there being 10 pairs"),
        ([1] * 6, 0, "do not show that any of the 15 pairs differs"),
        ([1] * 5 + [9], 5, "p is below 0.05 for 5, and only those are listed"),
        ([1, 9] * 4, 10, "p is below 0.05 for 16, and the clearest 10 are listed"),
    ],
)
def test_the_report_lists_at_most_ten(slopes, listed, words):
    x, y, by = rows(slopes)
    report = said(fitline.fit(x, y, by=by))
    assert report.count(" − ") == listed and words in report


@pytest.mark.slow
def test_a_page_has_them_with_their_method(command, table, tmp_path):
    x, y, by = rows([1, 2, 3])
    assert command("fit", table(x=x, y=y, g=by), "--by", "g", "--report", "page.html").status == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "2 − 0" in page and "adjusted for the 3 pairs" in page and "Holm, S. (1979)" in page
