import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from explorer.datasets import DATASETS
from playwright.sync_api import sync_playwright

import fitline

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
def tab(browser, request):
    """A module may name a DEVICE to be opened on."""
    shared = browser.new_page(**getattr(request.module, "DEVICE", {}))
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

    def opened(dataset, *, names=("size", "price"), width=1200, height=700, **opening):
        x, y = DATASETS[dataset]
        fitline.explore(pd.Series(x, name=names[0]), pd.Series(y, name=names[1]), output=file, **opening)
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(file.as_uri())
        return tab

    yield opened
    tab.evaluate("explorer.playing = false")  # a run that is still playing must not reach into the next test
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert set(requests) == {file.as_uri()}
