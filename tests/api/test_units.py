"""Units that the data state reach the report, the figure and the saved model."""

import numpy as np
import pytest
import xarray as xr

import fitline

ROWS = "1,2.1,5\n2,3.9,6\n3,6.2,8\n4,7.8,9\n"


@pytest.fixture
def saved(tmp_path):
    def save(units, name="test.csv", separator=","):
        (tmp_path / name).write_text(f"Extension,Load,Heat\n{units}\n{ROWS}".replace(",", separator), "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("units", ["mm,N,°C", "(mm),(N),(odd)", "[mm],[N],-", "a,b,c\nmm,N,"])
def test_a_row_of_units_names_the_slope_and_is_saved(saved, tmp_path, units):
    line = fitline.fit("Extension", "Load", data=saved(units))
    line.save(tmp_path / "line.json")
    assert (line.x_name, line.y_name, line.rows) == ("Extension", "Load", 4)
    for each in (line, fitline.load(tmp_path / "line.json")):
        assert "slope (N per mm)" in str(each)
        assert "intercept (N)" in str(each)


@pytest.mark.parametrize(
    ("words", "separator"),
    [("float,float,int", ","), ("mean,mean,sd", ","), ("14n,14n,14n", ","), ("N,K", " ")],
)
def test_other_words_and_units_that_cannot_be_placed_are_ignored(saved, words, separator):
    report = str(fitline.fit("Extension", "Load", data=saved(words, separator=separator)))
    assert "Ignored 1 line under the header" in report
    assert "slope (" not in report


@pytest.mark.parametrize(
    ("x", "y", "options", "said"),
    [
        ("1/Extension", "Load", {}, "slope (N per 1/Extension)"),
        ("Extension", "Load^2", {}, "slope (Load^2 per mm)"),
        ("Extension", "Load", {"log": "y"}, "Doubling time in mm"),
        ("Extension", ["Load", "Heat"], {}, "The slopes are in y per mm."),
    ],
)
def test_formulas_logarithms_and_mixed_columns_have_no_unit(saved, x, y, options, said):
    assert said in str(fitline.fit(x, y, data=saved("mm,N,K"), **options))


def test_files_in_different_units_are_refused(saved):
    files = [saved("mm,N,K"), saved("mm,kN,K", "other.csv")]
    with pytest.raises(fitline.DataError, match=r'y is in "N" in .*, but in "kN"'):
        fitline.fit("Extension", "Load", data=files)
    assert fitline.fit("Extension", "Heat", data=files).rows == 8


def test_a_wide_table_takes_units_from_its_headers(tmp_path):
    (tmp_path / "wide.csv").write_text("id,400 nm,450 nm,500 nm\n,V,V,V\na,1,2,4\n")
    assert "slope (V per nm)" in str(fitline.fit(data=tmp_path / "wide.csv", across="400..500"))


@pytest.mark.parametrize(
    ("of_x", "of_y", "unit"), [("m/s", "K", "K per (m/s)"), ("s", "kg m-2", "(kg m-2) per s")]
)
def test_compound_units_of_xarray_get_brackets(of_x, of_y, unit):
    x = xr.DataArray([1.0, 2, 3, 4], dims="t", attrs={"units": of_x})
    y = xr.DataArray(np.arange(8.0).reshape(4, 2) ** 2, dims=("t", "cell"), attrs={"units": of_y})
    assert fitline.fit(x, y, axis="t").to_xarray().slope.units == unit
    assert f"slope ({unit})" in str(fitline.fit(x, y[:, 0]))


@pytest.mark.slow
def test_the_figure_and_the_page_of_a_workbook_have_the_units(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [("Extension", "Load"), ("mm", "N"), (1, 2.1), (2, 3.9), (3, 6.2), (4, 7.8)]:
        book.active.append(row)
    book.save(tmp_path / "test.xlsx")
    line = fitline.fit(tmp_path / "test.xlsx")
    above, below = line.plot().axes
    labels = above.get_ylabel(), below.get_ylabel(), below.get_xlabel()
    assert labels == ("Load (N)", "residual (N)", "Extension (mm)")
    line.report(tmp_path / "page.md")
    assert "N per mm (± standard error" in (tmp_path / "page.md").read_text("utf-8")


def test_a_header_with_a_digit_is_found_above_its_units(tmp_path):
    (tmp_path / "test.csv").write_text(
        f"Rate,4,mm/min\nNotes,none\n\nExtension,Load,Strain 1\n(mm),(N),(%)\n{ROWS}"
    )
    assert "slope (N per mm)" in str(fitline.fit("Extension", "Load", data=tmp_path / "test.csv"))
