"""Opens a report in the system's Chromium, with no network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}


@contextmanager
def chromium():
    # It may look up no name and start no service of its own, so it reaches nothing but our files.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@contextmanager
def opened(browser, path, viewport=DESKTOP, **options):
    """The page, once it is drawn. An error in it, or a request for anything else, fails."""
    faults = []
    with browser.new_context(viewport=viewport, offline=True, **options) as context:
        page, address = context.new_page(), path.resolve().as_uri()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda ask: ask.url == address or faults.append(ask.url))
        page.goto(address)
        assert not faults, faults
        page.wait_for_selector("#plan svg")
        yield page
    assert not faults, faults
