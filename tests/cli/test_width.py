"""Every report fits 80 columns, and loses nothing to do so."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from wcwidth import wcswidth

import fitline
from fitline.show import layout
from fitline.show.wrapping import table_text

NAMES = {
    "short": ("x", "y", "g"),
    "long": (
        "Nominal concentration of the analyte in the prepared standard (ng per mL)",
        "Peak area of the analyte over that of its deuterated internal standard",
        "The plate on which this well was read that day",
    ),
    "unbroken": ("concentration_" * 7, "信号強度" * 12, "plate_" * 9),
}
COMMANDS = [
    "fit --at 3.5 --at 1e9",
    "fit --log both --errors hc3",
    "fit --log y --by G --errors hc3 --at 7",
    "fit --weights 1/y^2 --calibration",
    "fit --calibration --by G",
    "fit --within G",
    "fit --cost huber --by G",
    "fit --method passing-bablok --by G",
    "fit --method deming",
    "fit --window 6 --by G",
    "descend --at 4",
    "descend --learning-rate 0.00001234567 --learning-rate 0.5 "
    "--batch-size 2 --steps 20 --start=-1234.5,0.00012345",
    "cost --theta 1234.56789,-0.000123456789",
    "explore -o page.html --no-open",
]
X = np.tile(np.repeat([1, 2, 5, 10, 20, 50], 2), 2)
Y = 0.0123456 * X * np.random.default_rng(0).normal(1, 0.05, len(X)) + 0.001


def assert_fits(report, monkeypatch):
    """`report` gives the text. On an endless page it has the same characters, or fewer."""
    narrow = report()
    assert narrow and max(map(wcswidth, narrow.splitlines())) <= 80, narrow
    with monkeypatch.context() as patch:
        patch.setattr(layout, "_WIDTH", 10_000)
        assert not Counter("".join(report().split())) - Counter("".join(narrow.split()))


@pytest.fixture(params=NAMES)
def named(request, table):
    x, y, g = NAMES[request.param]
    labels = np.repeat([g + "A", g + "B"], 12)
    return table(**{x: X, y: Y, g: labels, "d": np.resize([1, 1, 1, 1000], len(X))}), x, y, g


def printed(command, *arguments):
    ran = command(*arguments)
    assert ran.status in (0, 1), ran.err
    return ran.out


@pytest.mark.parametrize("line", COMMANDS)
@pytest.mark.long
def test_commands(command, named, line, monkeypatch):
    (path, x, y, g), (verb, *options) = named, line.split()
    options = [g if each == "G" else each for each in options]
    assert_fits(lambda: printed(command, verb, path, "-x", x, "-y", y, *options), monkeypatch)


@pytest.mark.parametrize("options", ["", "--inverse --dilution d", "--inverse --dilution d --by d"])
@pytest.mark.long
def test_predictions(command, named, options, monkeypatch):
    path, x, y, g = named
    printed(command, "fit", path, "-x", x, "-y", y, "--by", g, "--calibration", "--save", "m.json")
    assert_fits(lambda: printed(command, "predict", "m.json", "--from", path, *options.split()), monkeypatch)


def test_results_of_the_library_alone(monkeypatch, tmp_path):
    times = np.datetime64("2024-01-01T00:00:07") + np.arange(len(X)) * np.timedelta64(12345, "s")
    fitline.descend(times, Y).save(tmp_path / "run.json")
    results = [
        fitline.fit(times, times[::-1] + X.astype("m8[h]")),
        fitline.fit(times, times + X.astype("m8[h]")).predict(times[:2]),
        fitline.fit(times, Y).invert([0.1, 0.2]),
        fitline.fit(X, np.outer(Y, [1e-9, -1e9, 3]), axis=0),
        fitline.fit([1, 1, 2, 3], [1, 2, 3, 4], by=list("aabb"))["a"],
        fitline.minimize(lambda t: t @ t, lambda t: t, [1 / 3, 2 / 3, 1e-9], 0.1),
        fitline.diagnose(X, Y, cost=lambda x, y, theta: np.mean((theta[0] + theta[1] * x - y) ** 2)),
        fitline.load(tmp_path / "run.json"),
    ]
    for result in results:
        assert_fits(result.report, monkeypatch)


def test_a_table_in_parts_keeps_each_cell_beside_its_label():
    chance = random.Random(1)
    for _ in range(50):
        count = chance.randint(1, 14)
        headings = [" ".join("h" * chance.randint(1, 25) for _ in range(3)) for _ in range(count)]
        rows = [
            [f"row{n}", *(str(chance.randrange(10 ** chance.randint(1, 15))) for _ in headings)]
            for n in range(3)
        ]
        text = table_text([["", *headings], *rows], 1, 80)
        assert max(map(len, text.splitlines())) <= 80
        for label, *cells in rows:
            assert " ".join(re.findall(f"(?m)^{label} (.*)", text)).split() == cells
