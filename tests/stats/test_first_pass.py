"""The sums that the first pass carries, held against the exact second pass, and what they save."""

import pickle

import numpy as np
import polars as pl
import pytest

import fitline
from benchmarks.simulated import KINDS, draws
from fitline.data import files, rows
from fitline.data.arrays import ArraySource
from fitline.data.cluster import Parts
from fitline.data.spool import Spool
from fitline.data.tables import TableSource
from fitline.exceptions import OptionError
from fitline.moments import carrying, powers
from fitline.stats.first_pass import carried_sums
from fitline.stats.residuals import ResidualSums

ESTIMATED = {"u2", "u2_z", "u2_z2", "cook2", "hc3_df"}
EXACT = [name for name in ResidualSums._fields if name not in ESTIMATED and not name.startswith("run_")]
M = 9000


def holed(g, values):
    return np.where((g.random(M) < 0.1) | (np.arange(M) < 1500), np.nan, values)


def with_outlier(values):
    return np.where(np.arange(M) == 0, 1e7, values)  # in the first row, which every pilot sees


def ticks(unit, step):
    return np.datetime64("2024-01-01", unit) + np.arange(M) // 2 * np.timedelta64(step, unit)


# From x, which is normal, and errors that follow one another: x, y and the weights.
CASES = {
    "plain": lambda g, x, e: (x, x + x * e, None),
    "weights": lambda g, x, e: (x, x + e, g.lognormal(size=M) * (g.random(M) < 0.9)),
    "missing values": lambda g, x, e: (holed(g, x), holed(g, x + e), holed(g, 1 + x * x)),
    "float32": lambda g, x, e: (x.astype("f4"), (x + e).astype("f4"), None),
    "few values of x": lambda g, x, e: (np.sort(np.clip(x, -1, 1).round()), e, None),
    "falling x": lambda g, x, e: (-np.arange(M), np.cumsum(e), None),
    "seconds": lambda g, x, e: (ticks("s", 7), 1e6 + np.arange(M) + e, None),
    "nanoseconds": lambda g, x, e: (ticks("ns", 1_000_003), np.arange(M) + e, None),
    "wide integers": lambda g, x, e: (2**60 + np.arange(M) * 10**6, 2**61 + (e * 1e3).astype(int), None),
    "R² near 1": lambda g, x, e: (x, 3 * x + 1e-7 * e, None),
    "an outlier": lambda g, x, e: (x, with_outlier(x + e), None),
    "huge and tiny": lambda g, x, e: (x * 1e-120, (x + e) * 1e150, 1e-80 * (1 + x * x)),
}


def in_parts(x, y, w, cuts):
    parts = (slice(start, end) for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return sum(fitline.Moments.of(x[p], y[p], weights=None if w is None else w[p]) for p in parts)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.long
def test_carried_sums_are_those_of_the_second_pass(kernel, case, monkeypatch):
    g = np.random.default_rng(1)
    x, y, w = CASES[case](g, g.normal(size=M), np.convolve(g.normal(size=M + 2), [1, 1, 1], "valid"))
    whole = in_parts(x, y, w, [])._summary.powers
    monkeypatch.setattr(carrying, "_MOST_BLOCK_STRIPS", M)  # so that no strip lies across the edge of a run
    split = in_parts(x, y, w, [1, 2, 5, 4501])._summary.powers
    for through in [None] if x.dtype.kind == "M" else [None, (0, 0)]:
        task = fitline.fit(x, y, weights=w, through=through)._checks.task
        assert task.residuals.known_sums is None
        exact = task.residuals.sums
        for each in (whole, split):
            found, _ = carried_sums(each, task.best)
            for name in EXACT:
                size = 0 if name.startswith(("step", "y_")) else 1e-7 * (M if name.startswith("e2_z") else 1)
                size = 1e-7 if name in ("step_rz", "step_rq", "step_zq") else size
                assert getattr(found, name) == pytest.approx(getattr(exact, name), rel=1e-6, abs=size), name
            for name in ("run_v", "run_v_z", "run_v_z2", "run_v_r", "run_v_z_r"):
                ours, theirs = getattr(found, name), getattr(exact, name)
                assert ours.sum() == pytest.approx(theirs.sum(), rel=1e-6, abs=1e-6), name
                assert each is whole or ours == pytest.approx(theirs, rel=1e-6, abs=1e-6), name
            assert found.cook2 >= exact.cook2
            assert [*found.u2, *found.u2_z2] == pytest.approx([*exact.u2, *exact.u2_z2], rel=0.01)


def test_moments_stay_small_however_many_are_added(monkeypatch):
    monkeypatch.setattr(powers, "MOST_STRIPS", 512)
    ((x, y),) = draws("A random walk", 40_000, 1)
    total = in_parts(x, y, None, range(400, 40_000, 400))
    strips = total._summary.powers.strips[:, 0]
    assert len(strips) <= 512 and strips.sum() == 40_000 and strips.max() <= 3 * 40_000 / 512
    found = fitline.fit(pickle.loads(pickle.dumps(total)), errors="blocks")
    assert found.slope_se == pytest.approx(fitline.fit(x, y, errors="blocks").slope_se, rel=0.01)


def half_width(found):
    return found.slope_ci[1] - found.slope


def on_dask(x, y, **options):
    array = pytest.importorskip("dask.array")
    return fitline.fit(*(array.from_array(each, len(x) // 3 + 1) for each in (x, y)), **options)


def agree_in_every_container(kind, m, folder):
    ((x, y),) = draws(kind, m, 1)
    pl.DataFrame({"x": x, "y": y}).write_parquet(folder / "rows.parquet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows.DataRows, "powers", None)
        exact = fitline.fit(x, y)
    others = [fitline.fit(x, y), on_dask(x, y), fitline.fit("x", "y", data=folder / "rows.parquet")]
    bare = fitline.fit(in_parts(x, y, None, [m // 5]))
    if m > 12_000 and "Four rows" in kind:
        assert "values of x repeat" in " ".join(bare.notes)
    else:
        assert not bare.notes
        others.append(bare)
    for found in others:
        assert found.errors == exact.errors
        assert half_width(found) == pytest.approx(half_width(exact), rel=0.03 if m > 12_000 else 1e-9)


@pytest.mark.parametrize("m", [12_000, 12_020])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.long
def test_no_container_or_size_changes_the_errors(kind, m, tmp_path):
    agree_in_every_container(kind, m, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("m", [1_048_560, 1_048_580])
@pytest.mark.parametrize("kind", KINDS)
def test_nor_on_either_side_of_the_rows_that_are_kept(kind, m, tmp_path):
    agree_in_every_container(kind, m, tmp_path)


def counting(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or method(*given))
    return calls


@pytest.mark.parametrize(
    ("kind", "errors", "searched"),
    [
        ("Normal errors", "classical", False),
        ("A trend", "classical", False),
        ("A trend, ρ = 0.3", "ar1 or blocks", False),
        ("Spread grows to both ends", "hc3", False),
        ("Four rows at each x share an effect; shuffled", "replicates", True),
    ],
)
@pytest.mark.long
def test_over_a_million_rows_are_read_again_only_if_they_must_be(kind, errors, searched, monkeypatch):
    ((x, y),), passes = draws(kind, 1_100_000, 1), counting(monkeypatch, rows.DataRows, "total")
    readings = counting(monkeypatch, ArraySource, "blocks")
    found = fitline.fit(x, y)
    assert found.errors in errors.split(" or ")
    assert (len(passes), len(readings) > 1) == (searched, searched)


def test_batches_under_much_noise_are_allowed_for():
    g = np.random.default_rng(0)
    x, errors = np.tile(np.arange(6000.0), 100), g.normal(size=600_000)
    errors += np.repeat(g.normal(0, 0.3, 3000), 200)
    groups = fitline.fit(x, x + errors, by=np.arange(len(x)) // 6000)
    assert (
        np.mean([abs(each.slope - 1) <= half_width(each) for each in (groups[n] for n in range(100))]) >= 0.88
    )
    x, errors = np.arange(1_500_000.0), g.normal(size=1_500_000) + np.repeat(g.normal(0, 0.3, 150), 10_000)
    for found in (fitline.fit(x, errors), fitline.fit(fitline.Moments.of(x, errors))):
        assert found.slope_se / found.classical_slope_se == pytest.approx(np.sqrt(1 + 0.09 * 10_000), rel=0.5)


@pytest.mark.parametrize(
    ("kind", "m", "errors", "maps"),
    [
        ("A trend, ρ = 0.6, and growing spread", 30_000, "auto", 1),
        ("A trend, ρ = 0.6, and growing spread", 30_000, "hc3", 2),
        ("Four rows at each x share an effect; shuffled", 30_000, "auto", 2),
        ("Four rows at each x share an effect; shuffled", 3000, "auto", 1),
    ],
)
def test_dask_maps_again_only_to_sort_or_for_exact_hc3(kind, m, errors, maps, monkeypatch):
    ((x, y),), made = draws(kind, m, 1), counting(monkeypatch, Parts, "_run")
    assert on_dask(x, y, errors=errors).errors != "classical"
    assert len(made) == maps


def test_a_row_of_great_leverage_is_weighed_exactly_if_it_can_be_read():
    ((x, y),) = draws("Spread grows to both ends", 20_000, 1)
    x[7], y[7] = 400, 0
    exact = fitline.fit(x, y)
    assert on_dask(x, y).slope_ci == pytest.approx(exact.slope_ci, rel=1e-9)
    assert fitline.fit(fitline.Moments.of(x, y)).slope_se == pytest.approx(exact.slope_se, rel=0.2)


@pytest.fixture
def long_file(tmp_path, monkeypatch):
    for module in (files, rows):
        monkeypatch.setattr(module, "MOST_KEPT_ROWS", 1000)
    ((x, y),) = draws("A trend, ρ = 0.6", 20_000, 1)
    frame = pl.DataFrame({"x": x + 5000, "y": y, "site": np.array(["a", "b"])[x % 2]})
    frame.write_csv(tmp_path / "long.csv")
    return tmp_path / "long.csv", frame


@pytest.mark.parametrize(
    "options", ["", "--errors classical", "--errors hc3", "--by site", "--within site", "--cost huber"]
)
@pytest.mark.long
def test_the_command_parses_a_long_file_once(options, long_file, command, monkeypatch):
    parsed, spooled = counting(monkeypatch, TableSource, "blocks"), counting(monkeypatch, Spool, "keep")
    assert "20,000 rows" in command("fit", long_file[0], "-x", "x", "-y", "y", *options.split()).words
    assert (len(parsed), bool(spooled)) == (1, options not in ("", "--errors classical"))


@pytest.mark.parametrize("disk_is_full", [False, True])
@pytest.mark.long
def test_a_spool_changes_no_result_and_is_not_needed(disk_is_full, long_file, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    if disk_is_full:
        monkeypatch.setattr(Spool, "keep", refuse)
    from_file, from_frame = (fitline.fit("x", "y", data=data, by="site") for data in long_file)
    assert from_file["b"].errors != "classical"
    assert from_file["b"].slope_ci == pytest.approx(from_frame["b"].slope_ci, rel=1e-12)


def test_bare_moments_give_the_named_errors_that_sums_can():
    ((x, y),) = draws("A trend, ρ = 0.6", 30_000, 1)
    moments = in_parts(x, y, None, [10_000])
    for errors, tolerance in (("ar1", 1e-9), ("blocks", 0.03)):
        found, exact = fitline.fit(moments, errors=errors), fitline.fit(x, y, errors=errors)
        assert (found.errors, found.slope_se) == (errors, pytest.approx(exact.slope_se, rel=tolerance))
    with pytest.raises(OptionError, match="hc3"):
        fitline.fit(moments, errors="hc3")


def test_bare_moments_say_when_their_dates_could_not_be_sorted():
    ((days, y),) = draws("A trend, ρ = 0.6", 13_000, 1)
    x = np.datetime64("1980-01-01") + days.astype("m8[D]")
    early, late = fitline.Moments.of(x[:6000], y[:6000]), fitline.Moments.of(x[6000:], y[6000:])
    assert not fitline.fit(early + late).notes
    assert not fitline.fit(late + early, errors="classical").notes
    for unsorted in (late + early, fitline.Moments.of(np.repeat(x, 2), np.repeat(y, 2))):
        assert "out of order or repeated" in " ".join(fitline.fit(unsorted).report().split())
