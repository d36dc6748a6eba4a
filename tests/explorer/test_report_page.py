"""The report to hand in, in a browser."""

import pandas as pd
import pytest

import fitline

pytestmark = pytest.mark.slow


def test_names_stay_text_and_the_page_needs_nothing(browser, tmp_path):
    x, y, by = "</title><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "&amp;<!--"
    labels = ["</td></table><b>", "<style>*{display:none}"]
    data = pd.DataFrame({x: range(8), y: [1, 3, 2, 5, 4, 7, 9, 8], by: labels * 4})
    fitline.fit(x, y, by=by, data=data).report(file := tmp_path / "report.html")
    page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, events.append)
    page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
    page.goto(file.as_uri())
    assert page.title() == page.inner_text("h1") == f"{y} against {x}, by {by}"
    assert page.locator("td:first-child").all_inner_texts() == labels
    assert page.locator("script, b, body style").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1200]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert events == [file.as_uri()]
