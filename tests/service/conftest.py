import shutil
from contextlib import contextmanager
from functools import cache

import pytest

from tests.helpers import serving


@pytest.fixture(scope="package")
def address():
    with serving() as (found, _):
        yield found


PROGRAMS = {"chromium": ("chromium", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
OPTIONS = {
    "chromium": {
        "args": [
            "--disable-gpu",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
    },
    "firefox": {
        "channel": "moz-firefox",
        # Its list of downloads would open, and take the focus.
        "firefox_user_prefs": {
            "browser.download.alwaysOpenPanel": False,
            "browser.download.panel.shown": True,
        },
    },
}


@pytest.fixture(scope="module")
def browser_page(tmp_path_factory):
    """Opens the page at an address, with empty storage. It must raise no error, and ask for
    nothing from elsewhere. Browsers are slow to start, so a module's tests share them."""
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=30_000)
    downloads = tmp_path_factory.mktemp("downloads")

    @cache
    def launched(browser):
        if not (program := next(filter(None, map(shutil.which, PROGRAMS[browser])), None)):
            pytest.skip(f"{browser} is not installed")
        return getattr(driver, browser).launch(
            executable_path=program, downloads_path=downloads, **OPTIONS[browser]
        )

    @contextmanager
    def opened(address, browser="chromium"):
        with launched(browser).new_context(viewport={"width": 1280, "height": 900}) as context:
            context.downloads, page, wrong = downloads, context.new_page(), []
            page.on("pageerror", lambda error: wrong.append(error))
            page.on(
                "request",
                lambda asked: (
                    address in asked.url or asked.url[:5] == "data:" or wrong.append(asked.url)
                ),
            )
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(address)
            playwright.expect(page.locator("body")).to_have_attribute("aria-busy", "false")
            yield page
        assert not wrong

    with playwright.sync_playwright() as driver:
        yield opened
