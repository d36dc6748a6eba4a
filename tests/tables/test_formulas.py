"""Formulas in the place of columns. test_derived.py has the four short forms."""

import re

import numpy as np
import pandas as pd
import pytest

import fitline

A, B = np.array([1.0, 2, 4, 5, 7, 9]), np.array([2.0, 5, 7, 12, 13, 20])
FRAME = pd.DataFrame({"a": A, "b": B, "Load (N)": A * A, "J-D": B - A})
TRIALS = "Pendulum\n\nL,T1,T2,T3\n1,2,2.5,3\n2,4,,5\n3,,,\n4,7,8,9\n"


def line(x, y, sigma=None):
    return pytest.approx(np.polyfit(x, y, 1, w=None if sigma is None else 1 / sigma))


def theta(fit):
    return [fit.slope, fit.intercept]


def test_every_place_and_verb():
    assert theta(fitline.fit("a+b", "b/a", data=FRAME, sigma="0.1*b+a")) == line(A + B, B / A, 0.1 * B + A)
    assert theta(fitline.fit("a", "b", data=FRAME, weights="1/(a+b)^2")) == line(A, B, A + B)
    assert fitline.fit("a", ["a*b", "b-a"], data=FRAME).slope[1] == pytest.approx(np.polyfit(A, B - A, 1)[0])
    york = fitline.fit("a", "b", data=FRAME, sigma="b/10", sigma_x="a/20")
    assert theta(york) == pytest.approx(theta(fitline.fit(A, B, sigma=B / 10, sigma_x=A / 20)))
    assert theta(fitline.descend("a/2", "b-a", data=FRAME)) == pytest.approx(
        np.polyfit(A / 2, B - A, 1), 1e-3
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("J-D", B - A),
        ("j-d ^2", (B - A) ** 2),
        ("SQRT(load (n))", A),
        ("1/2", 1 / B),
        ("2^2", B * B),
        ("`2`/10", B / 10),
        ("mean(1..2)", (A + B) / 2),
        ("`Load (N)`/A", A),
        ("`J-D`", B - A),
    ],
)
def test_headers_and_positions(name, values):
    assert theta(fitline.fit("a", name, data=FRAME)) == line(A, values)


def test_a_header_wins_over_a_formula_and_a_part_of_one_is_noted():
    frame = FRAME.assign(**{"b-a": 3 * A, "2020": B})
    assert fitline.fit("a", "b-a", data=frame).slope == pytest.approx(3)
    fit = fitline.fit("a", "2020*a", data=frame)
    assert fit.slope == pytest.approx(2020)
    assert '"`2020`*a"' in fit.report()
    assert "also a header" not in fitline.fit("a", "2021*a", data=frame).report()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Lod (N)", r'no column "Lod \(N\)"\. Did you mean "Load \(N\)"\? Its columns'),
        ("J-E", r'no column "J-E"\. Did you mean "J-D"\? Its columns'),
        ("bb", r'no column "bb"\. Did you mean "b"\? Its columns'),
        ("ln(bb)/2", r'no column "bb"\. Did you mean "b"\? It is needed'),
        ("log(b)", "Write ln or log10"),
        ("2/10", "a position goes in backticks"),
        ("mean(b..a)", 'Give "a..b"'),
    ],
)
def test_a_slip_is_named(name, said):
    with pytest.raises(fitline.DataError, match=said):
        fitline.fit("a", name, data=FRAME)


@pytest.mark.parametrize(("name", "values"), [("Load (N)/2", A * A / 2), ("J-D*load (N)", (B - A) * A * A)])
def test_the_backticks_that_are_offered_work(name, values):
    with pytest.raises(fitline.DataError, match="backticks") as refusal:
        fitline.fit("a", name, data=FRAME)
    mended = re.search('write "(.*)"', str(refusal.value))[1]
    assert theta(fitline.fit("a", mended, data=FRAME)) == line(A, values)


@pytest.mark.parametrize("option", [{"by": "a+b"}, {"within": "a+b"}, {"where": "a+b>3"}])
def test_labels_and_comparisons_take_no_formula(option):
    with pytest.raises(fitline.DataError, match="A formula can give x, y, weights or sigma, but not this"):
        fitline.fit("a", "b", data=FRAME, **option)


def test_a_mean_passes_over_blanks_and_says_so(save):
    fit = fitline.fit("L", "mean(T1..T3)", data=save(TRIALS))
    assert (theta(fit), fit.skipped) == (line([1, 2, 4], [2.5, 4.5, 8]), 1)
    assert "passes over blank cells, the first in line 5" in " ".join(fit.report().split())
    assert "passes over" not in fitline.fit("L", "mean(T1, T3)", data=save(TRIALS)).report()
    assert theta(fitline.fit("L", "sd(T1..T3)", data=save(TRIALS))) == line([1, 2, 4], [0.5, 0.5**0.5, 1])


def test_a_value_with_no_result(save):
    path = save("t,V\n0,0.1\n1,0.4\n,0.9\n2,0.5\n3,0.64\n")
    with pytest.raises(fitline.DataError, match=r'line 6: "V" is 0.64, so .* ln\(-0.005\) needs'):
        fitline.fit("t", "ln(0.635-V)", data=path)
    assert theta(fitline.fit("t", "ln(0.635-V)", data=path, where="t<3")) == line(
        [0, 1, 2], np.log([0.535, 0.235, 0.135])
    )


def test_a_constant_sigma(save):
    expected = 0.1 / np.sqrt(np.sum((A - A.mean()) ** 2))
    for fit in (
        fitline.fit(A, B, sigma=0.1),
        fitline.fit(data=FRAME[["a", "b"]], sigma=0.1),
        fitline.fit(data=FRAME[["a", "b"]], sigma="0.2/2"),
        fitline.fit(A, np.column_stack([B, B]), axis=0, sigma=0.1),
    ):
        assert fit.slope_se == pytest.approx(expected)
    york = fitline.fit(A, B, sigma=[2] * 6, sigma_x=[0.5] * 6).slope
    assert fitline.fit(A, B, sigma=2, sigma_x=0.5).slope == york
    assert fitline.fit("a", "b", data=FRAME, sigma=2.0, sigma_x=0.5).slope == york
    assert fitline.fit(data=save("0.1,2\n2,4\n3,7\n"), sigma=0.1).rows == 3
    for bad in (0.0, -1.0, np.nan, "1/0.0", "date(2020, 1)"):
        with pytest.raises(fitline.FitlineError):
            fitline.fit("a", "b", data=FRAME, sigma=bad)


def test_a_whole_number_is_a_position_and_the_constant_is_offered(save):
    fit = fitline.fit("a", "b", data=FRAME, sigma=3)
    assert theta(fit) == line(A, B, A * A)
    assert 'weighted by column "Load (N)". For a constant, write 3.0.' in fit.report()
    assert "write sqrt(3.0)" in fitline.fit("a", "b", data=FRAME, sigma="sqrt(3)").report()
    assert "by column 3. For a constant" in fitline.fit(data=save("1,2,1\n2,4,2\n3,7,1\n"), sigma=3).report()
    for names, sigma in ((("a", "b"), 2), (("a", "b"), 9), ((), 2)):
        with pytest.raises(fitline.FitlineError, match=f"For a constant, write {sigma}.0"):
            fitline.fit(*names, data=FRAME[["a", "b"]], sigma=sigma)


def test_dates_from_their_fields(save):
    path = save("Y,M,D,v\n2023,12,31,1\n2024,Feb.,29,4\n2024,NA,1,9\n2024,march,2,2\n")
    days = np.array(["2023-12-31", "2024-02-29", "2024-03-02"], "M8[D]")
    for name, dates in (("date(Y, M, D)", days), ("date(Y, M)", days.astype("M8[M]"))):
        fit = fitline.fit(name, "v", data=path, log="y")
        assert theta(fit) == line(dates.astype("M8[D]").astype(float), np.log([1, 4, 2]))
        assert "Growth rate per day" in fit.report()


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("2023,2,29", r"date\(2023, 2, 29\) needs"),
        ("2023,13,1", r"date\(2023, 13, 1\) needs"),
        ("23,1,1", "a year in full"),
        pytest.param("2023,Spring,1", "is not a month", marks=pytest.mark.slow),
    ],
)
def test_a_day_that_does_not_exist_names_its_line(row, said, save):
    with pytest.raises(fitline.DataError, match=f"line 3: .*{said}"):
        fitline.fit("date(Y, M, D)", "v", data=save(f"Y,M,D,v\n2023,1,1,1\n{row},2\n2024,1,1,4\n"))


@pytest.mark.slow
def test_a_month_has_the_language_of_its_column(save):
    for other, months in (("prosinec", [11, 12]), ("prosinac", [10, 12])):  # Czech, and Croatian
        fit = fitline.fit("date(2021, M)", "v", data=save(f"M,v\nlistopad,0\n{other},1\n"))
        assert 1 / fit.slope == pytest.approx(30 if months[0] == 11 else 61)
    with pytest.raises(fitline.DataError, match="depending on its language"):
        fitline.fit("date(Y, M)", "v", data=save("Y,M,v\n2020,listopad,0\n2021,listopad,1\n"))


@pytest.mark.slow
def test_dask():
    import dask.dataframe as dd

    parts = dd.from_pandas(FRAME.assign(M=["Jan", "Feb", "Mar"] * 2), npartitions=3)
    assert theta(fitline.fit("a*b", "mean(a..b)", data=parts, sigma="b/a")) == line(A * B, (A + B) / 2, B / A)
    dated = [fitline.fit("date(2000+a, M)", "b", data=each).slope for each in (parts, parts.compute())]
    assert dated[0] == pytest.approx(dated[1])
    for fit in (fitline.fit("a", "b", data=parts, sigma=0.1), fitline.fit(parts.a, parts.b, sigma=0.1)):
        assert fit.slope_se == pytest.approx(0.1 / np.sqrt(np.sum((A - A.mean()) ** 2)))
    with pytest.raises(fitline.DataError, match='partition 2, row 1: "a" is 4'):
        fitline.fit("1/(a-4)", "b", data=parts)


def test_a_saved_model_works_its_formulas_out(save, tmp_path):
    fitline.fit("L/2", "mean(T1..T3)", data=save(TRIALS)).save(tmp_path / "model.json")
    model, (slope, start) = fitline.load(tmp_path / "model.json"), np.polyfit([0.5, 1, 2], [2.5, 4.5, 8], 1)
    for text, column in (
        ("n,L\n1,6\n", None),
        ("n,L\n1,6\n", "L"),
        ("L/2,L\n3,1\n", None),
        ("cm\n6\n", "cm/2"),
    ):
        assert model.predict_table(save(text), column).y == pytest.approx([start + 3 * slope])
    found = model.predict_table(save("id,t1,t2,t3\n1,4,6,8\n"), inverse=True)
    assert found.x == pytest.approx([(6 - start) / slope])
    for text, inverse, said in (
        ("in cm\n6\n", False, 'not clear .* "`in cm`/2"'),
        ("T1,T3\n1,2\n", True, 'no column "T2"'),
        ("T1,id,T2,T3\n1,2,3,4\n", True, "other places"),
        ("T1\n1\n", True, "not clear"),
    ):
        with pytest.raises(fitline.DataError, match=said):
            model.predict_table(save(text), inverse=inverse)
    assert "are L/2, not L" in model.predict(3).report()


def test_a_saved_date_takes_its_fields_or_a_date(save):
    fit = fitline.fit("date(Y, M)", "v", data=save("Y,M,v\n2021,1,0\n2021,2,31\n2021,3,59\n"))
    for text in ("M,Y\nApril,2021\n", "day\n2021-04-01\n"):
        assert fit.predict_table(save(text)).y == pytest.approx([90])


def test_a_sum_is_bracketed_and_a_scale_is_an_amount():
    report = fitline.fit("a-1", "b", data=FRAME, log="y").report()
    assert report.count("× (a-1)") == 2
    assert "Growth rate" in report
    assert "Growth rate" not in fitline.fit("1000/a", "b", data=FRAME, log="y").report()
    scaled = fitline.fit("a*1000", "b", data=FRAME, calibration=True)
    assert scaled.invert([5], dilution=10).x == pytest.approx(10 * scaled.invert([5]).x)
