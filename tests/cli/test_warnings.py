"""No form of output loses a warning, and a run with no line at all fails."""

import os

import numpy as np
import pytest

import fitline

X = np.arange(1.0, 41)
NOISE = np.random.default_rng(1).normal(0, 1, 40)
BENT, STRAIGHT = X**2 / 10 + NOISE, 2 * X + NOISE


@pytest.fixture
def groups(table):
    return table(x=[*X, *X, 1], y=[*BENT, *STRAIGHT, 1], g=["bent"] * 40 + ["straight"] * 40 + ["lone"])


@pytest.mark.parametrize("at", [[], ["--at", 30]])
def test_csv_keeps_each_groups_warnings(command, groups, at):
    arguments = "fit", groups, "-x", "x", "-y", "y", "--by", "g", "--csv", *at
    ran = command(*arguments)
    assert ran.status == 0
    assert "Warning: bent: The data bend upwards" in ran.err
    assert "Warning: lone has no line. A line needs at least 2 rows" in ran.err
    assert "Warning: straight" not in ran.err
    assert "Warning" not in ran.out
    unchecked = command(*arguments, "--no-checks").err
    assert "lone has no line" in unchecked
    assert "The checks were not run" in unchecked
    assert "bend" not in unchecked


def test_predictions_keep_the_warnings_of_every_column(command, table):
    path = table(x=X, **{f"c{n}": BENT for n in range(20)})
    ran = command("fit", path, "-x", "x", "-y", "c0..c19", "--at", 30, "--csv")
    assert all(f"Warning: c{n}: The data bend upwards" in ran.err for n in range(20))


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
@pytest.mark.parametrize("inverse", [[], ["--inverse"]])
def test_predict_warns_and_names_a_group_with_no_line(command, groups, form, inverse):
    command("fit", groups, "-x", "x", "-y", "y", "--by", "g", "--save", "m.json")
    said = command("predict", "m.json", 30, *form, *inverse).words
    assert "bent: The data bend upwards" in said
    assert 'There is no line, and so no answer, for "lone".' in said


def test_csv_says_when_a_descent_has_not_converged(command, table):
    arguments = "descend", table(x=X, y=STRAIGHT), "--at", 30, "--csv"
    assert command(*arguments).err == ""
    assert "The descent had not converged after 2 steps" in command(*arguments, "--steps", 2).err
    compared = command(*arguments, "--scale", "-a", 1, "-a", 3, "-a", 0.001, "--steps", 50).err
    assert "Run 1" not in compared
    assert "Run 2 diverged" in compared
    assert "Run 3 had not converged" in compared


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_a_run_in_which_no_group_has_a_line_fails_and_writes_nothing(command, table, form):
    path = table(L=["a", "", "", "b", "", ""], x=[1, 2, 3] * 2, y=[2, 4, 7, 1, 2, 4])
    ran = command("fit", path, "-x", "x", "-y", "y", "--by", "L", "--save", "m.json", *form)
    assert (ran.status, ran.out) == (2, "")
    for part in ('No group of "L" has a line', "only 1 row", "for want of a label: 4 rows"):
        assert part in ran.err
    assert os.listdir() == ["data.csv"]


def test_a_run_in_which_no_column_has_a_line_fails(command, table):
    ran = command("fit", table(x=[5, 5, 5], a=[1, 2, 3], b=[2, 4, 7]), "-x", "x", "-y", "a", "-y", "b")
    assert ran.status == 2
    assert 'No column of y has a line. For "a": x never varies' in ran.err
    assert "label" not in ran.err


def test_the_library_still_returns_groups_that_have_no_line():
    found = fitline.fit([1, 2], [3, 4], by=["a", "b"])
    assert np.isnan(found.slope).all()
    with pytest.raises(fitline.NoLineError, match="only 1 row"):
        found.require_line()
