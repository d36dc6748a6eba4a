"""Several columns of y: each line is that of its column alone."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from fitline import fit

NAMES = ["sound", "fanning", "drifting", "counts", "huge", "tiny"]


def wide(seed, rows=150):
    rng = np.random.default_rng(seed)
    t, noise = np.sort(rng.uniform(1, 50, rows)), rng.normal(size=(6, rows))
    noise[0, 40] = 30
    ys = [noise[0], noise[1] * t, noise[2].cumsum(), 9 * noise[3], 1e12 + noise[4], 1e-7 * (noise[5] + t)]
    frame = pd.DataFrame(dict(zip(NAMES, ys, strict=True)))
    frame["counts"] = frame.counts.round().astype("Int64")
    frame.insert(0, "t", (pd.Timestamp("2024-01-01") + pd.to_timedelta(t, unit="h")) if seed % 2 else t)
    frame["w"], frame["site"] = rng.uniform(1, 2, rows), rng.choice(["north", "south"], rows)
    return frame.mask(rng.random(frame.shape) < 0.05)


def assert_same(found, alone):
    for key in "rows", "skipped", "errors", "y_name", "y_unit":
        assert getattr(found, key) == getattr(alone, key)
    for key in "slope", "intercept", "slope_se", "slope_ci":
        assert getattr(found, key) == pytest.approx(getattr(alone, key), rel=1e-8, abs=0)
    assert [(c.kind, c.lines) for c in found.checks] == [(c.kind, c.lines) for c in alone.checks]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.long
def test_each_line_is_that_of_its_column_alone(kernel, seed, tmp_path):
    data, options = wide(seed), [{}, {}, {"weights": "w"}, {"sigma": "w"}][seed]
    if seed in (1, 2):
        data.to_csv(data := tmp_path / "wide.csv", index=False)
    result = fit("t", "sound..tiny", data=data, **options)
    assert (result.labels, result.equal_slopes_p) == (NAMES, None)
    for name in NAMES:
        assert_same(result[name], fit("t", name, data=data, **options))
    assert seed > 1 or len({line.errors for line in result}) > 1
    assert any(check.lines for check in result["sound"].checks)


@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"errors": "ar1"}])
@pytest.mark.long
def test_columns_and_groups_together(kernel, options):
    data = wide(5)
    result = fit("t", ["tiny", "sound"], data=data, by="site", **options)
    assert result.labels == [(name, site) for name in ("tiny", "sound") for site in ("north", "south")]
    for name, site in result.labels:
        assert_same(result[name, site], fit("t", name, data=data, by="site", **options)[site])
    own = result.residuals().filter(column="sound", site="north")
    assert own["y"].to_list() == data.sound.iloc[own["position"].to_list()].to_list()


def test_small_values_lose_nothing_beside_large_ones():
    data = wide(1).dropna()
    assert_same(fit("t", ["huge", "tiny"], data=data)["tiny"], fit("t", "tiny", data=data))


def test_dask_gives_the_same_lines():
    data = wide(1)
    result = fit("t", "sound..counts", data=pytest.importorskip("dask.dataframe").from_pandas(data, 3))
    for name in NAMES[:4]:
        assert result[name].slope_se == pytest.approx(fit("t", name, data=data).slope_se, rel=1e-9)


def test_times_may_have_different_ticks_but_not_stand_beside_numbers():
    days = np.datetime64("2024-01-01") + np.array([0, 2, 4, 7], "m8[D]")
    data = pl.DataFrame({"x": [1, 2, 3, 4], "a": days, "b": days.astype("M8[ns]"), "c": [1, 2, 4, 4]})
    assert fit("x", ["a", "b"], data=data).slope == pytest.approx([2.3, 2.3])
    with pytest.raises(fitline.DataError, match='"b" holds dates'):
        fit("x", ["b", "c"], data=data)


def test_a_header_wins_over_a_range(command, tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("A title\n\nx,a,b,a..b\n1,1,2,3\n2,2,4,6\n3,3,6,9\n")
    assert fit("x", "a..b", data=path).slope == 3
    groups = json.loads(command("fit", path, "-x", "x", "-y", "2..b", "-y", "a..b", "--json").out)["groups"]
    assert [(each["group"], each["slope"]) for each in groups] == [("a", 1), ("b", 2), ("a..b", 3)]


def test_a_saved_model_predicts_every_column(tmp_path):
    data = wide(0)
    fit("t", NAMES[:2], data=data).save(tmp_path / "model.json")
    model, alone = fitline.load(tmp_path / "model.json"), [fit("t", name, data=data) for name in NAMES[:2]]
    assert model.predict(3).y == pytest.approx([line.predict(3).y for line in alone])
    assert model.invert(3).x == pytest.approx([line.invert(3).x for line in alone])
    assert model["fanning"].y_name == "fanning"
    with pytest.raises(fitline.OptionError, match='--group "sound"'):
        model.predict_table(data)


def test_refusals_name_their_cause(tmp_path):
    data = pd.DataFrame({"x": [1, 2, 3], "a": [1, 2, 4], "b": [1, -2, 3]})
    for y, words in (["a", "a"], "twice"), ("b..a", "backwards"), ("a..z", 'no column "z"'), ([], "empty"):
        with pytest.raises(fitline.FitlineError, match=words):
            fit("x", y, data=data)
    with pytest.raises(fitline.DataError, match='row 2: with "b" as y, y is -2'):
        fit("x", "a..b", data=data, log="y")
    for verb in fitline.descend, fitline.cost, fitline.Moments.of:
        with pytest.raises(fitline.OptionError, match="Only fit takes several"):
            verb("x", "a..b", data=data)
    with pytest.raises(fitline.OptionError, match="not with a window"):
        fit("x", "a..b", data=data, window=3)
    data.to_csv(tmp_path / "1.csv", index=False)
    data.assign(m=1)[["x", "a", "m", "b"]].to_csv(tmp_path / "2.csv", index=False)
    with pytest.raises(fitline.DataError, match="more columns in one file"):
        fit("x", "a..b", data=str(tmp_path / "*.csv"))
    data.rename(columns={"b": "B"}).to_csv(tmp_path / "2.csv", index=False)
    with pytest.raises(fitline.DataError, match='where it has "B"'):
        fit("x", "a..b", data=str(tmp_path / "*.csv"))


def test_a_warning_that_many_lines_share_is_spelled_out_once():
    x = np.arange(30.0)
    data = pd.DataFrame(
        {"x": x}
        | {name: sign * (x * x + np.sin(9 * x)) for name, sign in zip("abcde", [1, 1, 1, 1, -1], strict=True)}
    )
    report = " ".join(fit("x", "a..e", data=data).report().split())
    assert (report.count("bend upwards"), report.count("bend downwards")) == (1, 1)
    assert "The same goes for b, c and d" in report


def test_an_unlabelled_sum_is_seen_in_any_column(tmp_path):
    (tmp_path / "sum.csv").write_text("x,a,b\n1,5,2\n2,3,4\n3,4,5\n4,9,9\n10,,20\n")
    with pytest.raises(fitline.DataError, match="sum of those above"):
        fit("x", "a..b", data=tmp_path / "sum.csv")
