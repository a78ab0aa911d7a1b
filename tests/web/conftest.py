import os
import shutil

import pytest
from web.serving import serving

# The headless shell opens a page with half the work.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
# Chromium would otherwise call home while it runs.
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = int(os.environ.get("BROWSER_PATIENCE", "60")) * 1000


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as served:
        yield served
        assert served.errors() == ""


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shared"), share=True) as served:
        yield served
        assert served.errors() == ""


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules' tests would meet.
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need Chromium or Chrome on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Opens pages, each in a browser of its own. A script's error, or a breach of its policy, fails the test."""
    contexts, faults = [], []

    def open_page(url, *, phone=False, meter=False):
        size = {"width": 375, "height": 700} if phone else {"width": 1366, "height": 900}
        contexts.append(browser.new_context(viewport=size, reduced_motion="reduce"))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        if not meter:  # It would play a thousand fights after each change.
            page.add_init_script("location.port && localStorage.setItem('shows-meter', 'false')")
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
