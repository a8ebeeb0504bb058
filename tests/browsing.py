"""Fixtures for pages in a real browser. A script's error or a request fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # Tests share the cores with the browser.

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    page, incidents = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: incidents.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or incidents.append(r.url))
    yield page
    page.close()
    assert incidents == []
