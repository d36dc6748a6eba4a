"""Published files and figures. They are read from beside the project, and these tests skip without them."""

import json

import pytest
from support import SHARED, close

ENTRIES = json.loads((SHARED / "expected.json").read_text()) if SHARED.is_dir() else []


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
@pytest.mark.usefixtures("kernel")
@pytest.mark.long
def test_each_file_gives_its_result(entry, shared, command):
    ran = command("fit", shared / entry["file"], *entry["args"], "--json")
    if "refused_naming" in entry or (entry.get("may_refuse") and ran.status):
        assert (ran.status, ran.out) == (2, "")
        assert entry.get("refused_naming", "--") in ran.err
        return
    found = ran.json
    assert found["rows"] == entry["rows"]
    assert [found["slope"], found["intercept"]] == close([entry["slope"], entry["intercept"]], 9)
    for name, certified in entry.get("certified", {}).items():
        assert found[name] == close(certified, 13), name


@pytest.mark.usefixtures("kernel")
def test_the_courses_exercise(shared, command):
    path = shared / "ex1data1.txt"
    assert "32.072734" in command("cost", path, "--theta", "0,0").out
    assert "54.242455" in command("cost", path, "--theta", "-1,2").out
    ran = command("descend", path, "-a", "0.01", "--steps", "1500", "--at", "3.5")
    assert ran.status == 0
    for text in (
        "Took 1,500 steps",
        "0.14% above the least",
        "-3.630291",
        "1.166362",
        "0.4519768",
        "-3.895781",
        "1.193034",
    ):
        assert text in ran.out


def test_descent_learns_real_house_prices(shared, command):
    (entry,) = (each for each in ENTRIES if each["file"] == "ames_size_price.csv")
    found = command("descend", shared / entry["file"], "--json").json
    assert (found["rows"], found["outcome"]) == (2930, "converged")
    assert [found["slope"], found["intercept"]] == close([entry["slope"], entry["intercept"]], 10)


@pytest.mark.parametrize(
    ("number", "kinds"), [(1, []), (2, ["curvature"]), (3, ["influence"]), (4, ["influence"])]
)
def test_anscombes_quartet(number, kinds, shared, command):
    found = command("fit", shared / "anscombe.csv", "-x", f"x{number}", "-y", f"y{number}", "--json").json
    assert [check["kind"] for check in found["checks"]] == kinds


@pytest.mark.parametrize("option", [["--season"], ["--within", "month"]])
def test_mauna_loa_within_months(shared, command, option):
    recent = "-x", "decimal date", "-y", "average", "--where", "year>=2020", "--where", "year<=2022"
    found = command("fit", shared / "noaa_co2_mm_mlo.csv", *recent, *option, "--json").json
    assert [found["slope"], found["classical_slope_se"]] == close([2.15875, 0.0619358], 6)
    assert found["equal_intercepts_p"] < 1e-10


def test_penguins_bills_change_sign_within_species(shared, command):
    bills = "fit", shared / "penguins.csv", "-x", "bill_length_mm", "-y", "bill_depth_mm"
    assert command(*bills, "--json").json["slope"] == close(-0.0850213, 6)
    found = command(*bills, "--within", "species", "--save", "model.json", "--json").json
    assert [found["slope"], found["classical_slope_se"]] == close([0.199894281, 0.0174936464], 8)
    (answer,) = command("predict", "model.json", "0", "--group", "Gentoo", "--json").json["predictions"]
    assert answer["y"] == close(found["intercepts"]["Gentoo"], 12)
