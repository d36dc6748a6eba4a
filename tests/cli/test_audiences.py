"""A report names an option as its reader would type it, and a page to hand in names none."""

import numpy as np
import pandas as pd
import pytest

import fitline

X = np.arange(1.0, 31)
NOISE = np.random.default_rng(0).normal(0, 0.3, 30)
OUTLIER = 2 * X + NOISE + 40 * (X == 15)


@pytest.mark.parametrize(
    ("verb", "y", "options", "finding", "typed", "in_python"),
    [
        ("fit", OUTLIER, {}, "the slope would be about", "--cost huber", 'cost="huber"'),
        ("fit", X + NOISE, {"by": "g"}, "One slope for all", "--within in place", "within= in place"),
        ("fit", X + NOISE, {"sigma_ratio": 2}, "in the ratio", "(--sigma-ratio)", "(sigma_ratio=)"),
        ("descend", X, {"learning_rate": 1e-4, "steps": 9}, "Scaling x helps", "use --scale", "scale=True"),
    ],
)
@pytest.mark.long
def test_each_audience_has_its_own_spelling(
    command, table, tmp_path, verb, y, options, finding, typed, in_python
):
    path = table(x=X, y=y, g=["a", "b"] * 15)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = " ".join(command(verb, path, "-x", "x", "-y", "y", *flags).out.split())
    result = getattr(fitline, verb)("x", "y", data=path, **options)
    shown = " ".join(str(result).split())
    result.report(tmp_path / "page.html", call="", size=(3, 3), dpi=30)
    page = (tmp_path / "page.html").read_text(encoding="utf-8").partition("<body>")[2]

    assert finding in printed and finding in shown and finding in page
    assert typed in printed and in_python not in printed
    assert in_python in shown and "--" not in shown
    assert "--" not in page and in_python.partition("=")[0] + "=" not in page


def test_a_column_named_like_an_option_keeps_its_name(tmp_path):
    result = fitline.fit("--cost huber", "--x", data=pd.DataFrame({"--cost huber": X, "--x": OUTLIER}))
    result.report(tmp_path / "page.html", call="", size=(3, 3), dpi=30)
    for text in (str(result), (tmp_path / "page.html").read_text(encoding="utf-8")):
        assert "--x = " in text and "× --cost huber" in text


def test_keys_keep_the_spelling_of_the_command():
    result = fitline.fit(X, OUTLIER)
    predicted = result.predict(3)
    assert "--cost huber" in result.checks[0].message
    assert "--cost huber" in result.to_dict()["checks"][0]["message"]
    assert "--cost huber" in predicted.warnings[0]
    assert 'cost="huber"' in str(predicted)
