"""Many groups are drawn as their slopes."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import fitline


def grouped(count, x=None):
    rng, groups = np.random.default_rng(1), np.repeat(np.arange(count), 8)
    t = np.tile(np.arange(8), count)
    y = rng.normal(size=count)[groups] * t + rng.normal(size=len(t))
    return fitline.fit(t if x is None else x[t], y, by=[f"$g{group}$" for group in groups])


def drawn(ax):
    """Each slope with its interval, from the top."""
    dots = sorted((y, x) for line in ax.lines if line.get_gid() == "slopes" for x, y in line.get_xydata())
    bars = sorted((a[1], a[0], b[0]) for each in ax.collections for a, b in each.get_segments())
    return np.array(dots)[:, 1], np.array(bars)[:, 1:]


@pytest.mark.parametrize(("count", "ranked"), [(12, False), (60, True), (300, True)])
def test_each_slope_has_its_interval_and_name(count, ranked):
    result = grouped(count)
    (ax,) = result.plot().axes
    order = np.argsort(-result.slope) if ranked else np.arange(count)
    slopes, ends = drawn(ax)
    assert slopes == pytest.approx(result.slope[order])
    assert ends == pytest.approx(result.slope_ci[order])
    if count <= 60:
        assert [text.get_text() for text in ax.get_yticklabels()] == [result.labels[at] for at in order]
        assert not any(text.get_parse_math() for text in ax.get_yticklabels())


def test_a_few_groups_have_the_panel_too_and_dates_a_sensible_unit():
    days = np.datetime64("2000-01-01") + np.timedelta64(400, "D") * np.arange(8)
    result, ax = grouped(3, days), Figure().subplots()
    assert len(result.plot().axes) == 2
    result.plot("slopes", ax=ax)
    assert ax.get_xlabel() == "slope: y per year"
    assert drawn(ax)[0] == pytest.approx(result.slope * 365.25, rel=1e-4)
    with pytest.raises(fitline.OptionError, match='"slopes"'):
        result.plot("forest")
