"""What a warning advises can be done, and mends the interval."""

import re

import numpy as np
import pytest
from scipy import signal

import fitline

SETS = 200
X = np.linspace(1, 10, 100)
LEVELS = np.repeat(np.arange(1.0, 7), 5)


def drift(g):
    return signal.lfilter([1], [1, -0.7], g.normal(size=(SETS, 200)))[:, 100:]


FAULTS = {
    "serial_correlation": (X, drift),
    "unequal_spread": (X, lambda g: X * drift(g)),
    "lack_of_fit": (
        LEVELS,
        lambda g: np.repeat(2 * g.normal(size=(SETS, 6)), 5, 1) + g.normal(size=(SETS, 30)),
    ),
}


def followed(message, options, x):
    options = dict(options)
    if "without --errors" in message:
        del options["errors"]
    if named := re.search(r"with --errors (\w+)", message):
        options["errors"] = named[1]
    if "in place of --sigma" in message:
        options["weights"] = options.pop("sigma") ** -2
    if "--cluster" in message:
        options["cluster"] = x
    if named := re.search(r"--cost (\w+)", message):
        options["cost"] = named[1]
    return options


@pytest.mark.parametrize(
    "options", [{"errors": "classical"}, {"errors": "blocks"}, {"errors": "hc3"}, {"sigma": 1}]
)
@pytest.mark.parametrize("kind", FAULTS)
@pytest.mark.long
def test_intervals_cover_once_the_advice_is_followed(kind, options):
    x, noise = FAULTS[kind]
    x, by = np.tile(x, SETS), np.repeat(range(SETS), len(x))
    y = x + noise(np.random.default_rng(2)).ravel()
    options = {"sigma": np.ones(len(x))} if "sigma" in options else options
    before = fitline.fit(x, y, by=by, **options)
    messages = [check.message for line in before for check in line.checks if check.kind == kind]
    if (kind, options.get("errors")) in (("serial_correlation", "blocks"), ("unequal_spread", "hc3")):
        assert not messages
        return
    assert len(messages) > SETS / 2
    after = fitline.fit(x, y, by=by, **followed(messages[0], options, x))
    low, high = np.transpose(after.slope_ci)
    assert np.mean((low <= 1) & (high >= 1)) > 0.9
    assert not after.to_frame()["checks"].str.contains(kind).any()


@pytest.mark.parametrize("options", [{}, {"cost": "huber"}, {"cost": "absolute"}, {"method": "theil-sen"}])
@pytest.mark.long
def test_the_default_is_not_told_to_drop_an_allowance(options):
    x, by = np.tile(X, 40), np.repeat(range(40), 100)
    found = fitline.fit(x, x + x * drift(np.random.default_rng(2))[:40].ravel(), by=by, **options)
    assert not found.to_frame()["checks"].str.contains("unequal_spread|serial_correlation").any()


@pytest.mark.parametrize(
    ("options", "resists"),
    [
        ({}, True),
        ({"errors": "hc3"}, True),
        ({"within": np.arange(100) % 2}, False),
        ({"calibration": True}, False),
    ],
)
def test_the_remedy_for_an_outlier_is_not_refused(options, resists):
    y = X + np.random.default_rng(2).normal(size=100) + 90 * (np.arange(100) == 50)
    (check,) = fitline.fit(X, y, **options).checks
    assert ("--cost huber" in check.message) == resists
    if resists:
        assert not fitline.fit(X, y, **followed(check.message, options, X)).checks
