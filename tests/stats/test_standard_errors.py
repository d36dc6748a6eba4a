"""The default errors: how often their intervals hold, and that every way in gives the same ones."""

import dask.array as da
import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from support import ROOT, close

import fitline
from benchmarks.coverage import METHODS, coverage_and_width, fits
from benchmarks.simulated import SOUND, UNSOUND, draws, following


def holds(found, truth=1):
    return (found.slope_ci[:, 0] <= truth) & (truth <= found.slope_ci[:, 1])


def many(kind, rows, sets, **options):
    return fits(kind, rows, sets, seed=1, **options)


@pytest.mark.parametrize("kind", UNSOUND)
@pytest.mark.long
def test_intervals_hold_on_unsound_data(kind):
    coverage, width = coverage_and_width(many(kind, 200, 1500))
    assert coverage >= (0.85 if "walk" in kind or "noise" in kind else 0.9)
    assert width < 1.4
    assert holds(many(kind, 200, 300, errors="classical")).mean() < 0.9


@pytest.mark.parametrize(
    ("kind", "rows", "least_coverage", "most_width"),
    [
        ("A trend", 200, 0.93, 1.23),
        ("A trend, ρ = 0.6", 12, 0.69, 0.6),
        ("A trend, ρ = 0.6", 50, 0.91, 1.37),
        ("A trend, ρ = 0.9", 50, 0.93, 2.14),
        ("AR(2), 0.5 and 0.3", 200, 0.91, 1.18),
        ("A 12-point moving average", 200, 0.96, 3.47),
        ("1/f noise", 200, 0.72, 0.68),
        ("20 stacked clusters", 200, 0.93, 1.29),
        ("A random walk", 200, 0.81, 1.05),
        pytest.param("A drift of 1% of the variance", 20_000, 0.86, 1.45, marks=pytest.mark.slow),
    ],
)
@pytest.mark.long
def test_intervals_are_neither_too_narrow_nor_too_wide(kind, rows, least_coverage, most_width):
    coverage, width = coverage_and_width(many(kind, rows, 3000 if rows <= 200 else 600))
    assert coverage >= least_coverage
    assert width <= most_width


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_every_method_covers_under_a_slow_drift(method):
    coverage, width = coverage_and_width(
        many("A drift of 1% of the variance", 20_000, 150, **METHODS[method])
    )
    assert coverage >= 0.8
    assert width < 1.45


GISTEMP = {"x": "Year", "y": "J-D", "data": "gistemp_GLB.Ts+dSST.csv", "missing": "***"}
SARDINE = {"x": "Time", "y": "Oxygen", "data": "respr_sardine.csv", "where": ["Time>=2000", "Time<=4000"]}


@pytest.mark.parametrize(
    ("call", "half_width"),
    [
        ({"x": "waiting", "y": "eruptions", "data": "faithful.csv"}, 0.0044),
        ({"x": "dose", "y": "len", "data": "ToothGrowth.csv"}, 3.1),
        ({"x": 1, "y": 2, "data": "psmsl_marseille.txt", "missing": -99999, "season": True}, 0.4),
        (SARDINE, 0.3e-4),
        (GISTEMP, 0.0032),
        (GISTEMP | {"where": "Year>=1970"}, 0.0019),
    ],
)
def test_the_widths_on_published_data(shared, call, half_width):
    found = fitline.fit(**call | {"data": shared / call["data"]})
    assert np.ptp(found.slope_ci) / 2 == pytest.approx(half_width, rel=0.25)


def test_the_width_on_the_lake():
    found = fitline.fit(data=ROOT / "examples" / "lake.csv")
    assert np.ptp(found.slope_ci) / 2 * 3652.5 == pytest.approx(0.32, rel=0.25)


@pytest.mark.parametrize("name", [("faithful", "waiting", "eruptions"), ("ToothGrowth", "dose", "len")])
def test_a_cross_section_stays_near_the_ordinary_interval_in_any_order(shared, name):
    table = pl.read_csv(shared / f"{name[0]}.csv")
    x, y = (table[column].to_numpy() for column in name[1:])
    ordinary = np.ptp(fitline.fit(x, y, errors="classical").slope_ci)
    shuffles = [np.random.default_rng(seed).permutation(len(x)) for seed in range(20)]
    for order in (
        np.arange(len(x)),
        np.argsort(x, kind="stable"),
        np.argsort(y),
        np.lexsort((y, x)),
        *shuffles,
    ):
        assert 1 - 1e-12 <= np.ptp(fitline.fit(x[order], y[order]).slope_ci) / ordinary <= 2


def test_sorting_a_mildly_curved_table_seldom_changes_its_interval():
    g = np.random.default_rng(0)
    x = np.sort(g.uniform(-1, 1, (200, 300)), axis=0)
    y = x + 0.3 * x * x + g.normal(0, 0.1, x.shape)
    default, ordinary = (
        np.ptp(fitline.fit(x, y, axis=0, errors=e).slope_ci, axis=1) for e in ("auto", "classical")
    )
    assert np.mean(default > 1.6 * ordinary) < 0.06


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"method": "theil-sen"}])
@pytest.mark.long
def test_the_default_is_never_narrower_than_the_textbooks(options, level):
    for kind in ("A trend, ρ = 0.3", "Spread grows to both ends", "20 stacked clusters"):
        default, ordinary = (
            many(kind, 60, 25, level=level, errors=e, **options) for e in ("auto", "classical")
        )
        assert (np.ptp(default.slope_ci, axis=1) >= np.ptp(ordinary.slope_ci, axis=1) * (1 - 1e-12)).all()


@pytest.mark.parametrize("rho", [0, 0.6, 0.9])
@pytest.mark.parametrize("options", [{}, {"method": "theil-sen"}])
@pytest.mark.long
def test_a_season_costs_little_width(rho, options):
    g, sets = np.random.default_rng(0), 200
    months, by = np.tile(np.arange(120), sets), np.repeat(np.arange(sets), 120)
    x, noise = 2000 + (months + 0.5) / 12, np.concatenate([following(g, 120, rho) for _ in range(sets)])
    plain = fitline.fit(x, x + noise, by=by, **options)
    seasonal = fitline.fit(x, x + noise + 5 * np.sin(months * np.pi / 6), by=by, season=True, **options)
    assert np.median(np.ptp(seasonal.slope_ci, axis=1) / np.ptp(plain.slope_ci, axis=1)) < 1.5
    assert holds(seasonal).mean() >= holds(plain).mean() - 0.04


def test_threads_and_partitions_cut_a_groups_rows_into_the_same_runs():
    g = np.random.default_rng(0)
    x, by = np.arange(600_000.0), g.integers(0, 3, 600_000)
    y = np.where(g.random(len(x)) < 0.01, np.nan, following(g, len(x), 0.5))
    alone = [fitline.fit(x[by == n], y[by == n], errors="blocks").slope_se for n in range(3)]
    assert fitline.fit(x, y, by=by, errors="blocks").slope_se == close(alone, 9)
    x, y, by = (da.from_array(each, 130_000) for each in (x, y, by))
    assert fitline.fit(x, y, by=by, errors="blocks").slope_se == close(alone, 9)


@pytest.mark.parametrize("rows", [50, 200])
@pytest.mark.parametrize("kind", SOUND)
@pytest.mark.long
def test_sound_data_keep_their_ordinary_errors(kind, rows):
    found, ordinary = many(kind, rows, 2000), many(kind, rows, 2000, errors="classical")
    assert 0.93 <= holds(found).mean() <= 0.97
    assert np.mean((found.slope_ci == ordinary.slope_ci).all(axis=1)) >= 0.92
    assert (found.slope == ordinary.slope).all()
    assert (found.classical_slope_se == ordinary.slope_se).all()


@pytest.mark.parametrize(
    "kind", ["x and errors both ρ = 0.8, in time order", "Four rows at each x share an effect, ρ = 0.6"]
)
def test_ar1_uses_the_rows_real_order(kind):
    assert holds(many(kind, 200, 1000, errors="ar1")).mean() >= 0.92


@pytest.mark.parametrize("kind", ["Spread grows to both ends", "A trend, ρ = 0.6"])
@pytest.mark.long
def test_hubers_intervals_hold_too(kind):
    assert holds(many(kind, 200, 200, cost="huber")).mean() >= 0.9


@pytest.mark.long
def test_hubers_intervals_hold_where_the_rows_inside_its_limit_lie_off_centre():
    g, by = np.random.default_rng(0), np.arange(30_000) // 150
    x = g.uniform(0.2, 3, len(by))
    assert (
        0.88 <= holds(fitline.fit(x, x + x * x * g.normal(size=len(x)), by=by, cost="huber")).mean() <= 0.99
    )


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("kind", SOUND | UNSOUND)
@pytest.mark.long
def test_a_group_has_the_errors_of_its_own_rows(kind):
    g, sets = np.random.default_rng(0), list(draws(kind, 300, 3))
    by = g.permutation(900) % 3
    x, y, w = np.empty(900), np.empty(900), g.uniform(1, 2, 900)
    for label, (own_x, own_y) in enumerate(sets):
        x[by == label], y[by == label] = own_x, own_y
    y[g.random(900) < 0.05] = np.nan
    for label, each in enumerate(fitline.fit(x, y, weights=w, by=by)):
        alone = fitline.fit(x[by == label], y[by == label], weights=w[by == label])
        assert (each.errors, each.slope_ci) == (alone.errors, close(alone.slope_ci, 9))
        assert each.predict(1, weights=1).prediction_interval == close(
            alone.predict(1, weights=1).prediction_interval, 9
        )


@pytest.mark.parametrize("kind", UNSOUND)
def test_dask_moments_and_a_saved_model_give_the_same(kind, tmp_path):
    ((x, y),) = draws(kind, 500, 1)
    found = fitline.fit(x, y)
    found.save(tmp_path / "model.json")
    moments = fitline.fit(fitline.Moments.of(x[:99], y[:99]) + fitline.Moments.of(x[99:], y[99:]))
    spread = fitline.fit(da.from_array(x, 77), da.from_array(y, 77))
    for other in (moments, spread, fitline.load(tmp_path / "model.json")):
        assert (other.errors, other.slope_ci) == (found.errors, close(found.slope_ci, 9))
        assert other.predict(1).prediction_interval == close(found.predict(1).prediction_interval, 9)
    assert [check.kind for check in spread.checks] == [check.kind for check in found.checks]


def test_the_report_says_what_was_done_beside_the_ordinary_error():
    data = sm.datasets.engel.load_pandas().data.sample(
        frac=1, random_state=0
    )  # as given, neighbours are alike
    found, model = fitline.fit(data.income, data.foodexp), sm.OLS(data.foodexp, sm.add_constant(data.income))
    assert (found.errors, found.slope_se) == ("hc3", close(model.fit(cov_type="HC3").bse.income, 9))
    ordinary = model.fit()
    assert found.classical_slope_se == close(ordinary.bse.income, 9)
    assert fitline.fit(data.income, data.foodexp, errors="classical").intercept_p == close(
        ordinary.pvalues.const, 9
    )
    named = f"(hc3, {found.df:.1f} degrees of freedom)"
    said = f'allow for unequal spread {named}; the slope\'s ordinary error (errors="classical") would be'
    assert f"{said} {ordinary.bse.income:.6g}." in " ".join(found.report().split())


def test_dates_are_in_order_of_time_however_the_rows_came():
    g = np.random.default_rng(0)
    days, y, shuffled = np.arange(300).astype("M8[D]"), following(g, 300, 0.7), g.permutation(300)
    found = fitline.fit(days[shuffled], y[shuffled])
    assert found.errors in ("ar1", "blocks")
    assert found.slope_ci == close(fitline.fit(days, y).slope_ci, 9)


@pytest.mark.long
def test_an_error_that_was_a_number_stays_one():
    g = np.random.default_rng(0)
    for trial in range(400):
        rows = g.integers(3, 14)
        x = np.append(g.integers(0, 1 + trial % 4, rows - 1), 9)
        y = np.round(np.cumsum(g.normal(size=rows) ** 3), trial % 2)
        found = fitline.fit(np.sort(x), y, through=(-1, 0) if trial % 3 == 0 else None)
        assert None not in (found.slope_se, *found.slope_ci, *found.predict(3).prediction_interval)


def test_prediction_intervals_follow_the_spread():
    g = np.random.default_rng(0)
    for sd in (lambda x: 1 + x, lambda x: 1 + 2 * abs(x - 5), lambda x: 12 - 2 * abs(x - 5)):
        x, new = g.uniform(0, 10, 3000), g.uniform(0, 10, 20_000)
        y, truth = x + sd(x) * g.normal(size=len(x)), new + sd(new) * g.normal(size=len(new))
        for errors in ("auto", "hc3"):
            low, high = fitline.fit(x, y, errors=errors).predict(new).prediction_interval.T
            held = np.bincount(new.astype(int) // 2, (low < truth) & (truth < high)) / np.bincount(
                new.astype(int) // 2
            )
            assert held == pytest.approx([0.95] * 5, abs=0.02)
    back = fitline.fit(x, 9 * x + x * g.normal(size=len(x))).invert([18, 72])
    assert back.x_ci == pytest.approx(np.array([[18], [72]]) / [9 + 1.96, 9 - 1.96], rel=0.04)


def test_prediction_intervals_hold_in_each_fifth_of_the_ames_houses(shared):
    x, y = np.loadtxt(shared / "ames_size_price.csv", delimiter=",", skiprows=1).T
    low, high = fitline.fit(x, y).predict(x).prediction_interval.T
    for fifth in np.array_split(np.argsort(x), 5):
        assert 0.9 <= np.mean((low <= y)[fifth] & (y <= high)[fifth]) <= 0.98


def test_a_saved_model_repeats_its_doubts(command, table):
    x = np.arange(60.0)
    data = table("secret.csv", x=x, y=np.where(x == 30, 9000, x**2 / 9 + np.sin(x * x)))
    fitted = command("fit", data, "--save", "m.json", "--at", 70)
    assert fitted.words.count("bend upwards") == 1
    assert "secret" not in (data.parent / "m.json").read_text()
    assert [check.kind for check in fitline.load("m.json").checks] == ["outliers", "curvature"]
    for form in ([], ["--csv"], ["--json"]):
        words = command("predict", "m.json", 70, *form).words
        assert "bend upwards" in words and "follow: line 32." in words


def test_replicates_that_disagree_get_no_tight_interval(command, table):
    x = np.repeat([1.0, 5, 10, 20, 50], 3)
    command("fit", table(x=x, y=x / 20 + np.sin(x * np.arange(15)) / 200), "--save", "m.json")
    readings = [2.40, 2.42, 0.265, 0.268, 1.001, 1.003]
    asked = (
        "predict",
        "m.json",
        "--inverse",
        "--by",
        "sample",
        "--from",
        table("s.csv", sample="AAAABB", y=readings),
    )
    wild, sound = command(*asked, "--json").json["predictions"]
    assert (wild["replicates_disagree"], sound["replicates_disagree"]) == (True, False)
    half = 3.182446 * np.std(readings[:4], ddof=1) / 2 * 20
    assert wild["x_ci"] == pytest.approx([wild["x"] - half, wild["x"] + half], abs=0.1)
    assert 'replicates of sample "A" disagree' in command(*asked).words


@pytest.mark.long
def test_an_error_that_replicates_share_is_not_averaged_away():
    g, x, held = np.random.default_rng(0), np.repeat(np.arange(20.0), 4), []
    for _ in range(300):
        found = fitline.fit(x, 2 * x + np.repeat(g.normal(size=20), 4) + g.normal(0, 0.2, 80))
        low, high = found.invert(20 + g.normal() + g.normal(0, 0.1), replicates=4).x_ci or (-np.inf, np.inf)
        held.append(low < 10 < high)
    assert np.mean(held) > 0.91


def test_errors_that_follow_one_another_are_seldom_taken_for_unequal_spread():
    assert (
        many("A trend, ρ = 0.9", 200, 500).to_frame(checks=False)["errors"].str.contains("hc3").mean() < 0.12
    )


def test_a_gentle_bend_does_not_hide_a_plain_rise():
    x = np.arange(800.0)
    found = fitline.fit(x, x + 2e-4 * (x - 400) ** 2 + np.random.default_rng(0).normal(size=800))
    assert 0.75 < found.slope_ci[0] < 1 < found.slope_ci[1] < 1.25


def test_rounding_is_no_spread_where_x_hardly_varies_far_from_a_fixed_point():
    for seed in range(20):
        g = np.random.default_rng(seed)
        x = 1 + 1e-10 * g.normal(size=60)
        assert fitline.fit(x, x + g.normal(size=60), through=(0, 0)).errors == "classical"
