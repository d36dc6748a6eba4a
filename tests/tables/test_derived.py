"""Columns such as 1/T, and the labels of values in logarithms."""

import numpy as np
import pandas as pd
import pytest

import fitline

T = np.array([290.0, 300, 310, 320, 330, 340])
K = 1e13 * np.exp(-9000 / T) * np.array([1.02, 0.97, 1.01, 1.03, 0.98, 1.0])
FRAME = pd.DataFrame({"T": T, "k": K})
FORMS = {"1/T": 1 / T, "log10(T)": np.log10(T), "sqrt(T)": T**0.5, "T^2": T * T}


def written(tmp_path, text):
    (tmp_path / "rates.csv").write_text(text)
    return tmp_path / "rates.csv"


@pytest.mark.parametrize("name", FORMS)
def test_each_form_in_each_place(name):
    values = FORMS[name]
    for options, expected in (
        ({"x": name, "y": "k"}, np.polyfit(values, K, 1)),
        ({"x": "k", "y": name}, np.polyfit(K, values, 1)),
        ({"x": "T", "y": "k", "weights": name}, np.polyfit(T, K, 1, w=values**0.5)),
        ({"x": "T", "y": "k", "sigma": name}, np.polyfit(T, K, 1, w=1 / values)),
    ):
        fit = fitline.fit(data=FRAME, **options)
        assert [fit.slope, fit.intercept] == pytest.approx(expected)


def test_several_y_and_dask():
    import dask.dataframe as dd

    both = fitline.fit("1/T", ["k", "sqrt(k)"], data=dd.from_pandas(FRAME, npartitions=2))
    assert both.labels == ["k", "sqrt(k)"]
    assert both.slope == pytest.approx([np.polyfit(1 / T, y, 1)[0] for y in (K, K**0.5)])


def test_a_header_wins_and_so_does_a_rule():
    assert fitline.fit("1/T", "k", data=FRAME.assign(**{"1/T": 2 * K})).slope == pytest.approx(0.5)
    assert fitline.fit("T", "k", data=FRAME.assign(x=K), weights="1/x").weighting == "1/x"


def test_the_source_finds_the_header_and_rows_left_out_are_not_judged(tmp_path):
    path = written(tmp_path, "run;day\n1;2\n3;4\n5;6\n7;8\n\nT;k\n0,5;4\n0,25;8\n0;\n2;1\n")
    fit = fitline.fit("1/t", "k", data=path)
    assert (fit.x_name, fit.slope, fit.skipped) == ("1/T", 2, 1)


@pytest.mark.parametrize(("name", "bad"), [("1/T", 0), ("log10(T)", 0), ("sqrt(T)", -2), ("T^2", 1e200)])
def test_a_value_outside_the_domain_names_its_line(name, bad, tmp_path):
    path = written(tmp_path, f"T,k\n1,2\n2,5\n{bad},7\n4,8\n")
    with pytest.raises(fitline.DataError, match=r'line 4: "T" is .* needs'):
        fitline.fit(name, "k", data=path)
    assert fitline.fit(name, "k", data=path, where="k!=7").rows == 3


def test_dates_are_refused():
    with pytest.raises(fitline.OptionError, match="no natural zero"):
        fitline.fit("1/T", "k", data=FRAME.assign(T=pd.date_range("2020", periods=6)))


def test_amounts_are_not_taken_from_a_derived_x():
    with pytest.raises(fitline.OptionError, match='"T" itself'):
        fitline.fit("log10(T)", "k", data=FRAME, calibration=True)
    with pytest.raises(fitline.OptionError, match='"T" itself'):
        fitline.fit("log10(T)", "k", data=FRAME).invert(5, dilution=10)
    logged = fitline.fit("T", "k", data=FRAME, log="x", calibration=True)
    assert logged.invert([5], dilution=10).x[0] == pytest.approx(10 * logged.invert([5]).x[0])


def test_a_saved_model_finds_its_source(tmp_path):
    fitline.fit("1/T", "k", data=FRAME, log="y").save(tmp_path / "model.json")
    model = fitline.load(tmp_path / "model.json")
    expected = np.exp(np.polyval(np.polyfit(1 / T, np.log(K), 1), 1 / 320))
    for text, column in (
        ("n,T\n1,320\n", None),
        ("n,T\n1,320\n", "T"),
        ("T,1/T\n1,0.003125\n", None),
        ("kelvin\n320\n", "1/kelvin"),
    ):
        assert model.predict_table(written(tmp_path, text), column).y == pytest.approx([expected])
    for column in (None, "kelvin"):
        with pytest.raises(fitline.DataError, match=r'not clear.*"1/kelvin"'):
            model.predict_table(written(tmp_path, "kelvin\n320\n"), column)
    assert "are 1/T, not T" in model.predict(1 / 320).report()


def test_a_steep_fall_is_no_percentage():
    report = fitline.fit(1 / T, K, log="y").report()
    assert "-100%" not in report
    assert f"Change in ln(y) per unit of x: {np.polyfit(1 / T, np.log(K), 1)[0]:.0f}" in report


def test_logarithms_are_labelled():
    fit = fitline.fit(T, K, log="y")
    assert " in ln(y)" in fit.report()
    assert fit.residuals()["residual_unit"][0] == "ln(y)"
    many = {"by": [0, 1] * 3}, {"window": 3}, {"axis": 0}
    for result in (fit, *(fitline.fit(T, K, log="y", **options) for options in many)):
        assert result.to_dict()["log"] == result.to_frame()["log"][0] == "y"
    assert "slope (ln(y) per x)" in fitline.fit(T, K, log="y", window=3).report()
