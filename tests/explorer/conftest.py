import os
import shutil
from pathlib import Path

import pytest
from explorer.datasets import summary_of
from playwright.sync_api import sync_playwright

from fitline.show.explorer import page
from fitline.stats.variables import Axis

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


# Playwright runs an event loop for as long as it is open, so it must close before another module's tests.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def tab(browser):
    shared = browser.new_page()
    shared.add_init_script(path=Path(__file__).with_name("watch_canvas.js"))
    shared.set_default_timeout(20_000)
    return shared


@pytest.fixture
def explore(tab, tmp_path):
    """Opens a data set's page from a file. Every test also fails on any complaint or any other request."""
    file = tmp_path / "page.html"
    complaints, requests = [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(dataset, *, names=("size", "price"), with_points=True, width=1200, **opening):
        summary = summary_of(dataset)
        variables = summary.variables._replace(
            x=summary.variables.x._replace(name=names[0]), y=Axis(names[1])
        )
        points = summary.points if with_points else None
        file.write_text(
            page(summary.moments.exactly().centred(), variables, points, **opening), encoding="utf-8"
        )
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto(file.as_uri())
        return tab

    yield opened
    tab.evaluate("explorer.playing = false")  # a run that is still playing must not reach into the next test
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert set(requests) == {file.as_uri()}
