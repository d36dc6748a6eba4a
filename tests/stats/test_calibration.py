"""Standard curves, against statsmodels and the textbook's arithmetic."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import fitline

X = np.repeat([1.0, 2, 5, 10, 20, 50], 3)
NOISE = np.random.default_rng(3).normal(size=len(X))
EVEN, FANNED = 2 + 0.5 * X + 0.1 * NOISE, 2 + 0.5 * X * (1 + 0.03 * NOISE)
RULES = {None: 1 + 0 * X, "1/x^2": X**-2, "1/y": 1 / FANNED, "1/y^2": FANNED**-2}


def peer(y, w, design=None):
    return sm.WLS(y, sm.add_constant(X) if design is None else design, w).fit()


@pytest.mark.parametrize("rule", RULES)
def test_levels_lack_of_fit_and_limits(rule, tmp_path):
    y = FANNED if rule else EVEN
    line, means = peer(y, RULES[rule]), peer(y, RULES[rule], pd.get_dummies(X).to_numpy(float))
    read = ((y - line.params[0]) / line.params[1]).reshape(-1, 3)
    sigma = y[:3].std(ddof=1) if rule else line.scale**0.5
    found = fitline.fit(X, y, weights=rule, calibration=True)
    levels = pd.DataFrame(found.levels)
    assert levels.x.tolist() == X[::3].tolist() and set(levels.rows) == {3}
    assert levels["mean"].tolist() == pytest.approx(read.mean(1))
    assert levels.recovery.tolist() == pytest.approx(read.mean(1) / X[::3])
    assert levels.cv.tolist() == pytest.approx(read.std(1, ddof=1) / read.mean(1))
    assert found.lack_of_fit_p == pytest.approx(means.compare_f_test(line)[1])
    assert [found.detection_limit, found.quantitation_limit] == pytest.approx(
        np.array([3.3, 10]) * sigma / line.params[1]
    )
    found.save(tmp_path / "m.json")
    loaded = fitline.load(tmp_path / "m.json")
    assert loaded.to_dict() == found.to_dict() and loaded.report() == found.report()


def test_unequal_spread_takes_sigma_from_the_lowest_level_whatever_the_errors():
    x = np.repeat([1.0, 2, 5, 10, 20, 50], 10)
    y = x * (1 + 0.03 * np.random.default_rng(1).normal(size=60))
    for errors in ("auto", "classical"):
        found = fitline.fit(x, y, calibration=True, errors=errors)
        assert found.detection_limit == pytest.approx(3.3 * y[:10].std(ddof=1) / np.polyfit(x, y, 1)[0])


def test_each_group_has_its_own(command, table):
    path = table(x=[*X, *X, 1], y=[*EVEN, *(9 - 2 * EVEN), 1], plate=["a"] * 18 + ["b"] * 18 + ["c"])
    groups = command("fit", path, "--by", "plate", "--calibration", "--save", "m.json", "--json").json[
        "groups"
    ]
    limit = 3.3 * peer(EVEN, 1.0).scale ** 0.5 / peer(EVEN, 1.0).params[1]
    assert [each["detection_limit"] for each in groups] == [pytest.approx(limit)] * 2 + [None]
    assert fitline.load("m.json").detection_limit[:2] == pytest.approx([limit] * 2)
    assert "b: These data show no lack of fit" in str(fitline.load("m.json"))
    asked = table("u.csv", plate="bab", y=[5, 12, -15])
    rows = command("predict", "m.json", "--inverse", "--from", asked, "--json").json["predictions"]
    assert [row["below_detection"] for row in rows] == [True, False, False]


@pytest.mark.parametrize(
    ("x", "y", "options", "why"),
    [
        (X[2:], FANNED[2:], {"weights": "1/x"}, "which has none"),
        (X, [0.1] * 3 + [*FANNED[3:]], {"weights": "1/x"}, "are all the same"),
        (X, FANNED, {"log": "both"}, "without logarithms"),
        (X - 3, EVEN, {}, "below 0"),
    ],
)
def test_a_limit_that_is_undefined_says_why(x, y, options, why):
    found = fitline.fit(x, y, calibration=True, **options)
    assert found.detection_limit is None and found.invert(5).below_detection is None
    assert why in " ".join(found.report().split())


@pytest.mark.parametrize(
    ("x", "options", "why"),
    [
        (X, {"cost": "huber"}, "belong to least squares"),
        (X, {"window": 5}, "--window"),
        (X, {"within": [0, 1] * 9}, "within"),
        (X.astype(int).astype("M8[D]"), {}, "no natural zero"),
        (np.arange(1001), {}, "at most 1,000 levels"),
    ],
)
def test_refusals(x, options, why):
    with pytest.raises(fitline.FitlineError, match=why):
        fitline.fit(x, np.resize(EVEN, len(x)), calibration=True, **options)


def test_a_rule_in_y_weights_a_new_point():
    line, found = peer(FANNED, FANNED**-2), fitline.fit(X, FANNED, weights="1/y^2", errors="classical")
    expected = line.get_prediction([1, 7], weights=line.predict([1, 7]) ** -2).conf_int(obs=True)[0]
    assert found.predict(7).prediction_interval == pytest.approx(expected)
    low, high = found.invert(6).x_ci
    ends = line.get_prediction([[1, low], [1, high]], weights=6.0**-2).conf_int(obs=True)
    assert [ends[0, 1], ends[1, 0]] == pytest.approx([6, 6])
    with pytest.raises(fitline.DataError, match="y is 0, but the rule 1/y needs"):
        fitline.fit([1, 2, 3], [0, 1, 2], weights="1/y")


@pytest.mark.parametrize("rule", [None, "1/x^2"])
@pytest.mark.parametrize("dilution", [[10, 10, 10], [2, 2, 10]])
def test_dilution_is_undone_before_replicates_are_averaged(rule, dilution):
    y, d = FANNED if rule else EVEN, np.array(dilution)
    line = peer(y, RULES[rule])
    (a, b), signal = line.params, 2 + 0.5 * 60 / d + [0.03, -0.02, 0.01]
    result = np.mean(d * (signal - a) / b)

    def beyond(c):
        """Fieller's: the mean of d·(y − a), less b·c, is 0 but for its error."""
        readings = line.scale * np.sum(d**2 * ((result / d) ** 2 if rule else 1)) / 9
        curve = np.array([d.mean(), c]) @ line.cov_params() @ [d.mean(), c]
        return abs(b * (result - c)) - stats.t.ppf(0.975, 16) * np.sqrt(readings + curve)

    asked = pd.DataFrame({"sample": "s", "y": signal, "d": d})
    curve = fitline.fit(X, y, weights=rule, errors="classical", calibration=True)
    (found,) = curve.predict_table(asked, inverse=True, by="sample", dilution="d").predictions
    assert found.x == pytest.approx(result)
    assert found.x_ci == pytest.approx([optimize.brentq(beyond, result, end) for end in (0, 200)])
    assert not (found.extrapolated or found.replicates_disagree or found.below_quantitation)


def test_in_logarithms_the_dilutions_have_a_geometric_mean():
    curve = fitline.fit(X, 3 * X**2, log="both")
    asked = pd.DataFrame({"sample": "s", "y": [3 * 20**2, 3 * 8**2], "d": [1, 10]})
    assert curve.predict_table(asked, inverse=True, by="sample", dilution="d").x == pytest.approx([40])


def test_marks_are_judged_on_what_was_measured(command, table):
    command("fit", table(x=X, y=EVEN), "--calibration", "--save", "m.json")
    asked = table("u.csv", sample="ABCDDEE", y=[2.05, 3, 12, 42, 6, 12, 12], d=[1000, 100, 100, 1, 10, 1, 10])
    ask = "predict", "m.json", "--inverse", "--from", asked, "--by", "sample", "--dilution", "d"
    rows = pd.DataFrame(command(*ask, "--json").json["predictions"])
    assert rows.below_detection.tolist() == [True, False, False, False, False]
    assert rows.below_quantitation.tolist() == [True, True, False, False, False]
    assert rows.extrapolated.tolist() == [True, False, False, True, False]
    assert rows.replicates_disagree.tolist() == [False, False, False, False, True]
    assert "below_detection,below_quantitation" in command(*ask, "--csv").out
    assert all(each in command(*ask).words for each in ("< LOD,", "< LOQ ", "1; 10"))


@pytest.mark.parametrize("bad", ["", "0", "0.1"])
def test_a_dilution_must_be_a_factor(command, table, bad):
    command("fit", table(x=X, y=EVEN), "--save", "m.json")
    ask = "predict", "m.json", "--from", table("u.csv", y=[5, 6], d=[2, bad]), "--dilution", "d"
    assert f'line 3: "d" is {bad or "missing"}, but a dilution' in command(*ask, "--inverse").words
    assert "needs --inverse" in command(*ask).words


@pytest.mark.parametrize("by", [[], ["--by", "plate"]])
def test_the_unknowns_end_in_a_page(command, table, tmp_path, by):
    command("fit", table(x=X, y=EVEN, plate="p" * 18), *by, "--calibration", "--save", "m.json")
    asked = table("u.csv", plate="pp", sample=["<b>", "B"], y=[2.05, 12], d=[1, 100])
    ran = command("predict", "m.json", "--inverse", "--from", asked, "--dilution", "d", "--report", "r.html")
    page, (a, b) = (tmp_path / "r.html").read_text(encoding="utf-8"), peer(EVEN, 1.0).params
    assert ran.status == 0 and str(tmp_path) not in page
    for each in ("Calibration", "&lt;b&gt;", "&lt; LOD", f">{100 * (12 - a) / b:.0f}<", "--dilution d"):
        assert each in page


def test_replicates_below_the_standards_are_judged_by_the_scatter_of_the_lowest(table):
    x = np.repeat([1, 2, 5, 10, 20], 4)
    curve = fitline.fit(x, x * (1 + np.tile([-0.03, -0.01, 0.01, 0.03], 5)), weights="1/x^2")
    readings = table(sample=[*"aaabbb"], y=[0.03, 0.05, 0.07, 0.03, 0.3, 0.6])
    found = curve.predict_table(readings, inverse=True, by="sample").predictions
    assert [each.replicates_disagree for each in found] == [False, True]
    assert np.diff(found[0].x_ci) > 2 * 4.3 * 0.02 / 3**0.5  # as wide as its own scatter needs
