"""CR2, against the same estimator written with whole matrices, and against R's clubSandwich."""

import numpy as np
import pytest
from support import close

import fitline
from fitline import DataError, NoLineError, OptionError
from fitline.stats.covariance import thresholds

ROWS = np.arange(96)
SUBJECT = (ROWS**2 // 7 + ROWS // 30) % 11
X = 2000 + (ROWS * 37 % 96) / 12 + 0.04 + SUBJECT % 3
Y = 50 + 0.7 * (X - 2000) + 2 * np.sin(SUBJECT * 5) + np.cos(ROWS**2) + np.sin(SUBJECT * 3) * (X - 2004) / 3
W = 1 + ROWS % 5 / 2
WITHIN = {
    "same": SUBJECT,
    "holding clusters": SUBJECT // 3,
    "inside clusters": SUBJECT * 2 + ROWS % 2,
    "crossed": ROWS % 4,
    "mixed": np.where(SUBJECT < 3, SUBJECT + 10, ROWS % 3),
}


def dense_cr2(design, y, clusters, w=1.0):
    """The covariance of the coefficients, and the degrees of freedom of the last."""
    root_w = np.sqrt(w * np.ones(len(y)))
    design, y = design * root_w[:, None], y * root_w
    solve = np.linalg.pinv(design)
    residual_maker = np.eye(len(y)) - design @ solve
    pulls = []
    for cluster in np.unique(clusters):
        own = clusters == cluster
        values, vectors = np.linalg.eigh(residual_maker[own][:, own])
        root = np.where(values > 1e-9, 1 / np.sqrt(np.maximum(values, 1e-9)), 0)
        pulls.append(solve[:, own] @ (vectors * root) @ vectors.T @ residual_maker[own])
    scores, last = np.array(pulls) @ y, np.array(pulls)[:, -1]
    products = last @ last.T
    return scores.T @ scores, np.trace(products) ** 2 / np.sum(products**2)


def design_of(x, labels=0):
    labels = labels + np.zeros(len(x))
    return np.column_stack([labels[:, None] == np.unique(labels), x])


def assert_is_cr2(found, design, y, clusters=SUBJECT, w=1.0):
    covariance, df = dense_cr2(design, y, clusters, w)
    assert (found.errors, found.clusters) == ("cluster", len(set(clusters)))
    assert (found.slope_se, found.df) == close((covariance[-1, -1] ** 0.5, df), 8)
    return covariance


@pytest.mark.parametrize("w", [None, W])
def test_the_slope_and_the_intercept_are_those_of_whole_matrices(w):
    found = fitline.fit(X - 1999, Y, cluster=SUBJECT, weights=w)
    covariance = assert_is_cr2(found, design_of(X - 1999), Y, w=1.0 if w is None else w)
    assert found.intercept_se == close(covariance[0, 0] ** 0.5, 8)
    assert found.slope == close(fitline.fit(X, Y, weights=w).slope, 11)


@pytest.mark.parametrize("w", [None, W])
@pytest.mark.parametrize("kind", WITHIN)
def test_clusters_may_lie_in_any_way_among_the_labels_of_within(kind, w):
    found = fitline.fit(X - 1999, Y, cluster=SUBJECT, within=WITHIN[kind], weights=w)
    w = np.ones(96) if w is None else w
    covariance = assert_is_cr2(found, design_of(X - 1999, WITHIN[kind]), Y, w=w)
    if kind in ("holding clusters", "crossed"):
        shares = np.append(np.bincount(WITHIN[kind], w) / w.sum(), 0)
        assert found.intercept_se == close((shares @ covariance @ shares) ** 0.5, 8)
        low, high = found.line_for(1).predict(0, weights=1 if found.weighting else None).mean_ci
        t = (found.slope_ci[1] - found.slope) / found.slope_se
        assert (high - low) / 2 == close(t * covariance[1, 1] ** 0.5, 8)


def test_an_intercept_that_one_cluster_holds_keeps_its_ordinary_error():
    x = X - np.bincount(SUBJECT, X)[SUBJECT] / np.bincount(SUBJECT)[SUBJECT]
    found = fitline.fit(x, Y, cluster=SUBJECT, within=SUBJECT)
    assert found.intercept_se == close(found.residual_sd / 96**0.5, 9)
    assert found.equal_slopes_p is found.equal_intercepts_p is None


def test_a_season_a_fixed_point_and_logarithms():
    assert_is_cr2(fitline.fit(X, Y, cluster=SUBJECT, season=True), design_of(X - 2000, X % 1 * 12 // 1), Y)
    assert_is_cr2(fitline.fit(X, Y, cluster=SUBJECT, through=(2000, 49)), X[:, None] - 2000, Y - 49)
    assert_is_cr2(fitline.fit(X, Y, cluster=SUBJECT, log="y"), design_of(X - 2000), np.log(Y))


@pytest.mark.parametrize(
    ("options", "se", "df"),
    [
        ({}, 0.09507661687, 7.174414142),
        ({"weights": 1 + SUBJECT % 3}, 0.08780149854, 5.61040142),
        ({"weights": W}, 0.09505312611, 6.741891345),  # of lm(I(y*sqrt(w)) ~ 0 + sqrt(w) + I(x*sqrt(w)))
        ({"season": True}, 0.09131809083, 7.337317005),
        ({"through": (2000, 49)}, 0.09608328448, 7.116202698),
        ({"log": "y"}, 0.00173991419, 7.174414142),
        ({"within": WITHIN["same"]}, 0.08845342487, 6.945693822),
        ({"within": WITHIN["holding clusters"]}, 0.08244670858, 7.116882304),
        ({"within": WITHIN["inside clusters"]}, 0.08859990642, 6.482522179),
        ({"within": WITHIN["crossed"]}, 0.1002297137, 7.192107397),
        ({"within": WITHIN["mixed"]}, 0.07448688301, 7.324372373),
    ],
)
def test_against_r(kernel, options, se, df):
    """clubSandwich 0.5.8: coef_test(model, "CR2", "Satterthwaite", cluster = subject, inverse_var = TRUE)."""
    found = fitline.fit(X, Y, cluster=SUBJECT, **options)
    assert (found.slope_se, found.df) == close((se, df), 8)


def test_sleepstudy(shared):
    path = shared / "sleepstudy.csv"
    for within in (None, "Subject"):
        found = fitline.fit("Days", "Reaction", data=path, cluster="Subject", within=within)
        figures = found.slope, found.slope_se, found.slope_ci[1] - found.slope, found.df
        assert figures == close((10.467286, 1.5457889, 3.2613295, 17), 7)
        assert (found.cluster, found.clusters) == ("Subject", 18)


@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"quantile": 0.4}, {"method": "theil-sen"}])
def test_each_group_and_each_y_has_the_errors_that_it_has_alone(table, options):
    side = ROWS % 2
    path = table(x=X, y=Y, z=Y[::-1], subject=SUBJECT, side=side)
    found = fitline.fit("x", ["y", "z"], data=path, by="side", cluster="subject", **options)
    assert (found.by, found.cluster) == (["column", "side"], "subject")
    for each, (y, own) in zip(found, [(y, side == s) for y in (Y, Y[::-1]) for s in (0, 1)], strict=True):
        alone = fitline.fit(X[own], y[own], cluster=SUBJECT[own], **options)
        assert (*each.slope_ci, each.df, each.clusters) == close(
            (*alone.slope_ci, alone.df, alone.clusters), 8
        )


def test_slopes_are_compared_only_between_groups_that_share_no_cluster():
    assert fitline.fit(X, Y, by=ROWS % 2, cluster=SUBJECT).equal_slopes_p is None
    apart = fitline.fit(X, Y, by=SUBJECT % 2, cluster=SUBJECT)
    assert (apart.by, apart.cluster) == ("group", "cluster")
    assert 0.05 < apart.equal_slopes_p < 1
    covariance, _ = dense_cr2(design_of(X - 2000, SUBJECT % 2), Y, SUBJECT)
    assert apart.shared_slope["slope_se"] == close(covariance[-1, -1] ** 0.5, 8)


@pytest.mark.parametrize("within", [None, "site"])
def test_frames_files_and_dask_agree_and_dask_reads_once(table, within):
    pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"x": X, "y": Y, "subject": [f"s{n}" for n in SUBJECT], "site": ROWS % 4})
    readings = []

    def counted(part):
        readings.append(len(part))
        return part

    parts = dd.from_pandas(frame, npartitions=3)
    design = design_of(X - 2000, ROWS % 4 if within else 0)
    for data in (frame, table(**frame), parts.map_partitions(counted, meta=parts)):
        found = fitline.fit("x", "y", data=data, cluster="subject", within=within)
        assert_is_cr2(found, design, Y)
    assert sum(readings) == 96
    kinds = [
        check.kind for check in fitline.fit("x", "y", data=frame, cluster="subject", within=within).checks
    ]
    assert [check.kind for check in found.checks] == kinds
    assert_is_cr2(
        fitline.fit(parts.x, parts.y, cluster=parts.subject, within=within and parts.site), design, Y
    )


def test_a_row_without_a_cluster_is_left_out_and_counted():
    known = ROWS % 10 > 0
    found = fitline.fit(X, Y, cluster=np.where(known, SUBJECT, np.nan))
    assert (found.rows, found.skipped, len(found.residuals())) == (86, 10, 86)
    assert_is_cr2(found, design_of(X[known] - 2000), Y[known], SUBJECT[known])


def test_x_itself_may_be_the_cluster(table):
    assert_is_cr2(fitline.fit("x", "y", data=table(x=SUBJECT, y=Y), cluster="x"), design_of(SUBJECT), Y)


def test_timestamps_and_extreme_units_give_the_same_errors():
    ticks, usual = ROWS * 37 % 96, fitline.fit(ROWS * 37 % 96, Y, cluster=SUBJECT)
    for x, y in (
        (ticks + 1_700_000_000_000_000_000, Y),
        (ticks * 1e-200, Y * 1e-200),
        (ticks * 1e200, Y * 1e200),
    ):
        found = fitline.fit(x, y, cluster=SUBJECT)
        assert (found.slope_se, found.df) == close((usual.slope_se, usual.df), 9)


def test_an_exact_line_has_no_error():
    assert fitline.fit(ROWS, 2 * ROWS, cluster=SUBJECT).slope_se == 0


@pytest.mark.parametrize("options", [{}, {"within": ROWS % 4}, {"by": ROWS % 2}, {"cost": "huber"}])
def test_a_saved_model_keeps_its_clusters(tmp_path, options):
    found = fitline.fit(X, Y, cluster=SUBJECT, **options)
    found.save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert loaded.to_dict() == found.to_dict()
    assert loaded.predict([2003]).to_dict() == found.predict([2003]).to_dict()


def test_replicates_do_not_average_out_the_error_of_their_cluster():
    rng = np.random.default_rng(0)
    run, x = np.repeat(np.arange(200), 5), np.tile(np.arange(5.0), 200)
    for shared, narrower in ((0, 0.25), (3, (9 / 10 + 1 / 160) ** 0.5)):
        found = fitline.fit(
            x, 10 * x + shared * rng.normal(size=200)[run] + rng.normal(size=1000), cluster=run
        )
        one, many = (np.ptp(found.invert(20, replicates=n).x_ci) for n in (1, 16))
        assert many / one == pytest.approx(narrower, abs=0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": "hc3"}, "each choose the errors"),
        ({"errors": "classical"}, "each choose the errors"),
        ({"sigma": W}, "errors are known"),
        ({"method": "deming"}, "cannot honour cluster"),
        ({"sigma": W, "sigma_x": W}, "cannot honour cluster"),
        ({"method": "passing-bablok"}, "one row for each cluster"),
        ({"window": 5}, "neither a window nor a grid"),
        ({"axis": 0}, "neither a window nor a grid"),
        ({"calibration": True}, "standards as independent"),
        ({"cluster": [SUBJECT, SUBJECT]}, "takes one column"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        fitline.fit(X, Y, **{"cluster": SUBJECT} | options)


def test_bare_moments_and_too_wide_a_crossing_are_refused():
    with pytest.raises(OptionError, match="already summed"):
        fitline.fit(fitline.Moments.of(X, Y), cluster=SUBJECT)
    rows = np.arange(3003)
    with pytest.raises(DataError, match="shares 1,001 labels"):
        fitline.fit(np.sin(rows), np.cos(rows), within=rows // 3, cluster=rows % 3)


@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"method": "theil-sen"}])
def test_a_slope_needs_two_clusters_that_bear_on_it(options):
    with pytest.raises(NoLineError, match="at least 2 clusters"):
        fitline.fit(X, Y, cluster=0 * ROWS, **options)
    with pytest.raises(NoLineError, match="rests on one value"):
        fitline.fit(SUBJECT == 4, Y, cluster=SUBJECT, **options)
    found = fitline.fit(X, Y, by=SUBJECT == 4, cluster=SUBJECT, **options)
    assert (found[False].clusters, found[False].problem) == (10, None)
    assert "at least 2 clusters" in found[True].problem


def subjects(rng, count, slopes_sd):
    label, x = np.repeat(np.arange(count), 8), rng.normal(size=count * 8)
    y = (1 + slopes_sd * rng.normal(size=count))[label] * x + rng.normal(size=count)[label]
    return x, y + rng.normal(size=len(x)), label


def test_enough_labels_whose_slopes_differ_are_clusters_unasked(monkeypatch):
    x, y, label = subjects(np.random.default_rng(1), 8, 2)
    found = fitline.fit(x, y, within=label)
    assert_is_cr2(found, design_of(x, label), y, label)
    assert found.cluster is None
    with monkeypatch.context() as patch:
        patch.setattr(thresholds, "FEWEST_CLUSTERS", 9)
        without = fitline.fit(x, y, within=label)
    assert (without.clusters, without.equal_slopes_p) == (None, found.equal_slopes_p)
    assert fitline.fit(x, y, within=label, errors="classical").clusters is None
    x, y, label = subjects(np.random.default_rng(1), 30, 0)
    assert fitline.fit(x, y, within=label).clusters is None


def test_the_checks_do_not_warn_of_an_order_that_the_clusters_explain():
    label = np.repeat(np.arange(20), 10)
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=20)[label] + rng.normal(size=200) / 3, rng.normal(size=20)[label]
    y = y + rng.normal(size=200)
    assert "serial_correlation" in [check.kind for check in fitline.fit(x, y, errors="classical").checks]
    assert fitline.fit(x, y, cluster=label).checks == []


def test_unequal_spread_is_said_to_spoil_only_the_interval_for_a_new_point():
    x = np.linspace(1, 10, 300)
    y = x + x * np.random.default_rng(4).normal(size=300)
    (check,) = fitline.fit(x, y, cluster=np.arange(300) % 30).checks
    assert "the interval for a new point does not" in check.message
    assert fitline.fit(x, y, cluster=np.arange(300) % 30, weights="1/x^2").checks == []


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"quantile": 0.5}, {"method": "theil-sen"}])
def test_intervals_hold_where_subjects_have_lines_of_their_own(options):
    x, y, label = subjects(np.random.default_rng(3), 300 * 15, 1)
    low, high = fitline.fit(x, y, by=label // 15, cluster=label, **options).slope_ci.T
    assert 0.91 < np.mean((low < 1) & (high > 1)) < 0.99


def test_the_command_on_two_files(command, table):
    columns = {"x": X, "y": Y, "subject": SUBJECT, "site": ROWS % 4}
    halves = [table(f"{n}.csv", **{k: v[n * 48 :][:48] for k, v in columns.items()}) for n in (0, 1)]
    fit = "fit", *halves, "-x", "x", "-y", "y", "--cluster", "subject"
    found = command(*fit, "--season", "--json").json
    assert (found["cluster"], found["clusters"], found["within"]) == ("subject", 11, "month")
    assert found["slope_se"] == close(0.09131809083, 8)
    assert "11 clusters" in command(*fit, "--within", "site", "--residuals", "out.csv").words
