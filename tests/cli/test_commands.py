"""The command as people use it: what it prints, writes and returns."""

import csv
import gzip
import importlib
import io
import math
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from support import HOUSES, close, textbook_path

import fitline
from fitline.api import public

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 8, 11]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def data(table):
    return table(x=X, y=Y)


@pytest.fixture
def steep(table):
    return table(x=[10, 20, 30], y=[25, 45, 65])


def test_json_is_the_librarys_dict(command, data):
    assert command("fit", data, "--json").json == fitline.fit(X, Y).to_dict()
    assert command("descend", data, "--json").json == fitline.descend(X, Y).to_dict()
    found = command("cost", data, "--theta", "-1,2", "--json").json
    assert (found["cost"], found["gradient"]) == (0.7, [-1, -3.4])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "status", "outcome"),
    [
        ([], 0, "converged"),
        (["-a", 0.001, "--steps", 10], 0, "unfinished"),
        (["-a", 1e-7], 1, "unfinished"),
        (["-a", 0.01], 1, "diverged"),
        (["-a", 0.0043, "--steps", 2], 1, "diverged"),
    ],
)
def test_the_exit_status_follows_the_outcome(command, steep, options, status, outcome):
    ran = command("descend", steep, *options, "--json")
    assert (ran.status, ran.json["outcome"]) == (status, outcome)


def test_a_diverged_run_saves_nothing(command, steep):
    ran = command("descend", steep, "-a", 1, "--save", "model.json", "--at", 3)
    assert (ran.status, Path("model.json").exists()) == (1, False)
    assert "no line to save" in ran.err


def test_several_rates_and_starts(command, steep):
    ran = command(
        "descend", steep, "-a", 0.001, "-a", 1, "--start", "0,0", "--start", "-1,3", "--steps", 9, "--csv"
    )
    assert ran.status == 0
    found = [(row["learning_rate"], row["start_slope"], row["outcome"]) for row in rows_of(ran.out)]
    assert found == [
        ("0.001", "0.0", "unfinished"),
        ("0.001", "3.0", "unfinished"),
        ("1.0", "0.0", "diverged"),
        ("1.0", "3.0", "diverged"),
    ]


def test_history(command, data):
    command("descend", data, "-a", 0.1, "--steps", 3, "--history", "steps.csv")
    found = np.genfromtxt("steps.csv", delimiter=",", names=True)
    expected = textbook_path(X, Y, 0.1, 3)
    assert found.dtype.names == ("step", "theta0", "theta1", "cost", "step_length")
    assert np.column_stack([found["theta0"], found["theta1"]]) == close(expected, 13)
    assert (found["cost"][0], found["step_length"][1]) == (23, close(math.hypot(*expected[1]), 13))


def test_save_and_predict(command, data):
    at = command("fit", data, "--save", "model.json", "--at", 6, "--at", -1.5, "--json").json["predictions"]
    assert command("predict", "model.json", 6, -1.5, "--json").json["predictions"] == at
    assert at[0]["prediction_interval"] == pytest.approx([9.232015, 15.967985])
    assert "extrapolation" in command("predict", "model.json", 6).out
    assert "xtrapolation" not in command("predict", "model.json", 5).out
    (back,) = rows_of(command("predict", "model.json", "--inverse", 7, "--csv").out)
    assert [float(back[key]) for key in ("x", "x_ci_low", "x_ci_high")] == close(
        [3.454545, 2.272014, 4.751279], 6
    )


def test_a_dated_line_predicts_at_dates_only(command, table):
    path = table(day=["2024-01-01", "2024-01-02", "2024-01-04"], y=[10, 12, 16])
    assert "y = 10 + 2 × (days since 2024-01-01)" in command("fit", path, "--save", "model.json").out
    (at,) = command("predict", "model.json", "2024-01-11", "--json").json["predictions"]
    assert (at["x"], at["y"]) == ("2024-01-11", close(30, 14))
    assert (
        command("predict", "model.json", "--inverse", 31, "--json").json["predictions"][0]["x"]
        == "2024-01-11T12:00"
    )
    assert "not a date" in command("predict", "model.json", "2030").err
    assert command("fit", path, "--through", "2023-12-27,0", "--json").json["slope"] == 2


def test_predicting_from_a_table_keeps_its_columns(command, data, table):
    command("fit", data, "--save", "model.json")
    path = table("new.csv", id=["007", "=1+1", "c"], x=[6, "", 1], y=[1, 2, 3])
    found = rows_of(command("predict", "model.json", "--from", path, "--csv").out)
    assert [(row["id"], row["y"]) for row in found] == [("007", "1"), ("'=1+1", "2"), ("c", "3")]
    assert [row["y_predicted"] and float(row["y_predicted"]) for row in found] == [
        close(12.6, 14),
        "",
        close(1.6, 14),
    ]


def test_a_table_of_y_alone_is_not_taken_for_x(command, data, table):
    command("fit", data, "--save", "model.json")
    assert "add --inverse" in command("predict", "model.json", "--from", table("new.csv", y=[6, 7])).err


def test_a_descents_predictions_take_no_weights(command, data):
    command("descend", data, "--save", "model.json")
    assert "learned by descent" in command("predict", "model.json", 1, "--weights", 2).err


def test_where_may_keep_nothing_of_one_file(command, table):
    table("a.csv", kind=["a"] * 5, x=X, y=Y)
    table("b.csv", kind=["b"] * 5, x=Y, y=X)
    assert command("fit", "?.csv", "--where", "kind=a", "--json").json["slope"] == 2.2


@pytest.mark.parametrize(
    ("other", "options", "groups"),
    [
        ("male", [], ["male"]),
        ("male", ["--missing", "none"], ["male", "NA"]),
        ("EU", [], ["EU", "NA"]),
        ("EU", ["--missing", "NA"], ["EU"]),
    ],
)
def test_na_is_a_group_only_among_other_codes(command, table, other, options, groups):
    found = command(
        "fit", table(g=[other] * 5 + ["NA"] * 5, x=X * 2, y=Y * 2), "--by", "g", *options, "--json"
    ).json
    assert [each["group"] for each in found["groups"]] == groups
    assert len(found["notes"]) == (0 if options else 1)


def test_replicates_are_averaged(command, data, table):
    command("fit", data, "--save", "model.json")
    path = table("new.csv", well=["a1", "a2", "a3", "a4"], sample=["s", "t", "s", "s"], y=[6, 7, 7, 8])
    s, t = command("predict", "model.json", "--inverse", "--from", path, "--by", "sample", "--json").json[
        "predictions"
    ]
    assert (s["row"], s["y"], s["replicates"], t["replicates"]) == ({"sample": "s"}, 7, 3, 1)
    assert t["x_ci"] == close([2.272014, 4.751279], 6)
    assert s["x_ci"] == close(fitline.fit(X, Y).invert(7, replicates=3).x_ci, 14)


def test_replicates_with_known_errors_are_averaged_by_them(command, table):
    command("fit", table(x=X, y=Y, sd=[0.5] * 5), "--sigma", "sd", "--save", "model.json")
    path = table("new.csv", sample=["s", "s"], y=[6, 11], sd=[1, 2])
    ran = command(
        "predict", "model.json", "--inverse", "--from", path, "--by", "sample", "--sigma", "sd", "--json"
    )
    (found,) = ran.json["predictions"]
    assert found["y"] == 7
    assert found["x_ci"] == close(fitline.load("model.json").invert(7, sigma=1.25**-0.5).x_ci, 14)


def test_each_row_is_predicted_by_its_own_group(command, table):
    command(
        "fit",
        table(kind=list("aabb"), x=[1, 2, 1, 2], y=[1, 2, 10, 20]),
        "--by",
        "kind",
        "--save",
        "model.json",
    )
    ran = command("predict", "model.json", "--from", table("new.csv", kind=list("bab"), x=[3, 4, 5]), "--csv")
    assert [(row["kind"], row["y"]) for row in rows_of(ran.out)] == [
        ("b", "30.0"),
        ("a", "4.0"),
        ("b", "50.0"),
    ]
    assert command("predict", "model.json", 3, "--group", "b", "--json").json["predictions"][0]["y"] == 30
    ran = command("predict", "model.json", "--from", table("new.csv", kind=list("bz"), x=[3, 4]))
    assert 'line 3: There is no group "z"' in ran.err


def test_residuals_and_warnings_name_the_files_lines(command):
    rows = "".join(f"{x},{50 if x == 12 else x + x % 3 / 10}\n" for x in range(1, 13))
    Path("data.csv").write_text(f"# a title\nx,y\n0,\n{rows}")
    assert (
        "One row decides the result: data.csv, line 15."
        in command("fit", "data.csv", "--residuals", "r.csv").words
    )
    assert [(row["line"], float(row["x"])) for row in rows_of(Path("r.csv").read_text())][:2] == [
        ("4", 1),
        ("5", 2),
    ]


def test_several_files_are_one_data_set(command, table):
    table("a.csv", x=X[:2], y=Y[:2])
    table("b.csv", y=Y[2:], x=X[2:])
    assert (
        command("fit", "?.csv", "-x", "x", "-y", "y", "--residuals", "out.csv", "--json").json["slope"] == 2.2
    )
    assert [row["file"] for row in rows_of(Path("out.csv").read_text())] == ["a.csv"] * 2 + ["b.csv"] * 3
    assert "given twice" in command("fit", "a.csv", "./a.csv").err
    table("c.csv", p=X, q=Y)
    assert "Name them with -x and -y" in command("fit", "a.csv", "c.csv").err


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
@pytest.mark.long
def test_figures_are_written(command, data, name, start):
    verb = {"a.png": "fit", "a.SVG": "descend", "a.pdf": "cost"}[name]
    assert command(verb, data, "--plot", name, "--title", "Mine", "--size", "7,4").status == 0
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit nowhere.csv", "nowhere.csv"),
        ("fit data.csv --save data.csv", "is an input"),
        ("fit data.csv --residuals link.csv", "is an input"),
        ("explore data.csv -o data.csv", "is an input"),
        ("descend data.csv --history a --save a", "two outputs"),
        ("fit data.csv --save no/model.json", "no such folder"),
        ("fit data.csv --plot a.gif", "must end in"),
        ("fit data.csv --title T", "no figure"),
        ("fit data.csv --plot a.png --size 900,600", "inches"),
        ("fit data.csv --json --csv", "Choose one"),
        ("fit data.csv --save model.json --at soon", "must be a number"),
        ("fit data.csv --at nan", "must be a number"),
        ("fit data.csv --log y --through 0,0", "logarithm"),
        ("fit data.csv --through 0", "such as 0,0"),
        ("fit data.csv --log x --log y", "takes one value"),
        ("fit data.csv -x x -y y --sigma 1", "being fitted"),
        ("fit data.csv --weights 1/z", "rules for weights"),
        ("fit data.csv --where x>9", "keeps none"),
        ("fit data.csv --residuals -", "Name a file"),
        ("explore data.csv -o page.png", "must end in .html"),
        ("fit data.csv --nonsense", "No such option"),
        ("descend data.csv -a -1", "above 0"),
        ("descend data.csv -a 1 -a 2 --save model.json", "several runs"),
        ("cost data.csv --theta 1", "two numbers"),
        ("predict data.csv 1", "not a fitline model"),
        ("predict nowhere.json 1", "Cannot read"),
        ("predict model.json", "one or the other"),
        ("predict model.json 1 --invers", "no option"),
    ],
)
def test_bad_usage_is_one_clear_error_and_writes_nothing(command, data, arguments, message):
    os.link(data, "link.csv")
    before = data.read_bytes()
    ran = command(*arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert (sorted(os.listdir()), data.read_bytes()) == (["data.csv", "link.csv"], before)


def test_names_and_labels_stay_text(command, table):
    path = table(**{"[red]x\x1b[2J": X * 2, "y": Y * 2, "g": ["=cmd()"] * 5 + ["\x1b]0;t\x07"] * 5})
    for options in (["--at", 1], ["--csv"], ["--json"]):
        ran = command("fit", path, "--by", "g", *options)
        assert ran.status == 0
        assert "\x1b" not in ran.words
    assert "[red]x\\x1b[2J" in command("fit", path, "--by", "g").out
    assert "'=cmd()" in [row["group"] for row in rows_of(command("fit", path, "--by", "g", "--csv").out)]


def test_standard_input_and_a_pipe():
    given = gzip.compress(HOUSES.read_bytes())
    ran = subprocess.run(
        [sys.executable, "-m", "fitline", "fit", "-"], input=given, capture_output=True, check=True
    )
    assert ran.stdout.decode().strip() == fitline.fit(HOUSES).report()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_plots():
    ours, theirs = os.openpty()
    with subprocess.Popen([sys.executable, "-m", "fitline", "descend", HOUSES], stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        while b"In scaled units" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert shown.decode().count("└") == 2


@pytest.mark.parametrize(
    "code", ["import fitline", "from fitline.cli import app; app(['fit', '-h'], standalone_mode=False)"]
)
def test_importing_and_help_load_nothing_heavy(code):
    ran = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True
    )
    loaded = set(ran.stdout.decode(errors="replace").split())
    assert "fitline" in loaded
    assert not loaded & {"numpy", "scipy", "polars", "matplotlib", "pandas"}


def test_a_plain_fit_loads_only_what_it_needs():
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import fitline.__main__"
    ran = subprocess.run([sys.executable, "-c", code, "fit", HOUSES], capture_output=True, check=True)
    loaded = set(ran.stdout.decode(errors="replace").split())
    assert {"polars", "fitline.api.fit.one"} <= loaded
    assert not loaded & {"scipy", "matplotlib", "pandas", "dask", "numpy.random", "numpy.ma"}
    verbs = (
        "learn cli.descend api.cost api.descend api.diagnose api.explore api.load api.minimize api.segments"
    )
    unasked = "learn api.fit.grid api.fit.groups api.fit.windows api.model_file show.export.contents"
    for name in f"{verbs} {unasked}".split():
        assert find_spec(f"fitline.{name}")
        assert f"fitline.{name}" not in loaded


def test_a_mistyped_command_is_refused_and_help_lists_each(command):
    assert "No such command 'options'" in command("options").err  # a file beside the commands
    listed = command("--help").out.partition("Commands:")[2].split()
    assert {"cost", "descend", "diagnose", "explore", "fit", "predict", "segments"} <= set(listed)


def test_type_checkers_see_the_names_that_are_loaded():
    declared = {name: value for name, value in vars(public).items() if not name.startswith("_")}
    assert declared == {name: getattr(fitline, name) for name in fitline.__all__}
    assert set(fitline.__all__) < set(dir(fitline))
    assert not hasattr(fitline, "fi")


def test_the_version_names_the_kernel(command, kernel, request):
    assert request.node.callspec.params["kernel"] in command("--version").out


@pytest.mark.parametrize(("typed", "meant"), [("--alpha", "-a"), ("--iterations", "--steps")])
def test_a_courses_name_for_an_option_leads_to_ours(command, typed, meant):
    assert f"Did you mean '{meant}'?" in command("descend", "any.csv", typed, 1).err


@pytest.mark.parametrize("verb", ["fit", "cost", "diagnose", "descend"])
def test_only_descend_offers_a_gif(verb):
    command = getattr(importlib.import_module(f"fitline.cli.{verb}"), verb)
    plot = next(each for each in command.params if "--plot" in each.opts)
    assert (".gif" in plot.help) == (verb == "descend")
