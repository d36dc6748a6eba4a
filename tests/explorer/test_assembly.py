"""The document itself, without a browser."""

import json
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from explorer.datasets import centred, summary_of

import fitline
from fitline.exceptions import OptionError
from fitline.show.explorer import page
from fitline.stats.variables import Variables


def page_of(dataset, **opening):
    return page(centred(dataset), Variables(), summary_of(dataset).points, **opening)


def facts_in(html):
    return json.loads(re.search(r'<script id="facts"[^>]*>(.*?)</script>', html)[1])


def test_every_script_and_style_is_inlined():
    html = page_of("plain")
    folder = Path(str(files("fitline.show.explorer")))
    sources = [*folder.rglob("*.js"), *folder.rglob("*.css")]
    assert sources
    assert [source.name for source in sources if source.read_text(encoding="utf-8") not in html] == []


def test_it_names_no_address_and_its_policy_allows_none():
    html = page_of("plain")
    assert "://" not in html
    assert re.search(r'"Content-Security-Policy" content="default-src \'none\';', html)
    assert "unsafe" not in html


def test_many_rows_make_a_page_small_enough_to_mail():
    html = page_of("many")
    assert len(facts_in(html)["x"]) < facts_in(html)["rows"]
    assert len(html.encode()) < 250_000


def test_a_bowl_beyond_floats_is_offered_only_scaled():
    facts = facts_in(page_of("huge", scaled=False, learning_rate=1e-300))
    assert facts["bowls"]["raw"] is None
    assert facts["opening"] == {"units": "scaled", "rate": None}


def test_a_start_beyond_floats_is_refused():
    with pytest.raises(OptionError, match="too far from these data"):
        page_of("houses", start=(0.0, 1e308))


@pytest.mark.parametrize("dated", [False, True])
def test_the_rows_furthest_out_are_in_the_sample(tmp_path, dated):
    x = np.arange(40_000)
    y = 2.0 * x + x % 7
    y[20_001] += 500  # far from the line, though amid the others in x and in y
    fitline.explore(x.astype("datetime64[D]") if dated else x + 10**9, y, output=tmp_path / "page.html")
    facts = facts_in((tmp_path / "page.html").read_text(encoding="utf-8"))
    drawn = set(zip(facts["x"], facts["y"], strict=True))
    rows = list(zip(x + (0 if dated else 10**9), y, strict=True))
    assert {rows[0], rows[20_001], rows[-1]} <= drawn <= set(rows)
    assert len(drawn) == len(facts["x"]) == 3000
