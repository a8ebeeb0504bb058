"""Fixtures for pages in real browsers, which stay off the network.

`page` is a Playwright page in Chromium, for tests of detail. `keyboard` runs a test twice, in
Chromium and in Firefox, with keys alone. It uses Selenium, since Playwright can drive only its
patched build of Firefox.
"""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from support.serving import QUIET_CHROMIUM

PATIENCE = 60
"""In seconds. Tests share the cores with the browser."""
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}
MOST_TAB_STOPS = 300

expect.set_options(timeout=PATIENCE * 1000)


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    assert not os.environ.get("CI"), f"CI must install {names[0]}"
    return pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A script's error or a request fails the test."""
    page, incidents = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: incidents.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or incidents.append(r.url))
    yield page
    page.close()
    assert not incidents, incidents


@pytest.fixture(params=["chromium", "firefox"])
def keyboard(request, tmp_path):
    """A script's error fails the test. Downloads go to the test's folder."""
    start = {"chromium": start_chromium, "firefox": start_firefox}[request.param]
    with start(tmp_path) as driver:
        errors = []
        driver.script.add_javascript_error_handler(lambda error: errors.append(error.text))
        driver.set_window_size(1280, 900)
        yield Keyboard(driver)
    assert not errors, errors


class Keyboard:
    """A user without a mouse. Elements are named by CSS selectors."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get(address.as_uri() if isinstance(address, Path) else address)

    def press(self, *keys):
        """Each is a character, a name in Selenium's `Keys`, or a chord such as `Control+Enter`."""
        actions = ActionChains(self.driver, duration=0)
        for chord in keys:
            names = chord.split("+") if len(chord) > 1 else [chord]
            codes = [getattr(Keys, name.upper()) if len(name) > 1 else name for name in names]
            for code in codes:
                actions.key_down(code)
            for code in reversed(codes):
                actions.key_up(code)
        actions.perform()

    def type(self, text):
        self.press(*text)

    def tab_to(self, selector, key="Tab"):
        """Moves the focus to the element, and fails if the keyboard cannot reach it."""
        self.wait_for("document.querySelector(arguments[0])", selector)
        for _ in range(MOST_TAB_STOPS):
            if self.evaluate("document.activeElement.matches(arguments[0])", selector):
                return
            self.press(key)
        pytest.fail(f"{key} does not reach {selector}")

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression, *arguments):
        wait = WebDriverWait(self.driver, PATIENCE, poll_frequency=0.1)
        return wait.until(lambda _: self.evaluate(expression, *arguments), expression)

    def texts(self, selector):
        """The text of each visible element."""
        return self.evaluate(
            """[...document.querySelectorAll(arguments[0])]
                .filter(element => element.checkVisibility())
                .map(element => element.textContent.replace(/\\s+/g, " ").trim())""",
            selector,
        )

    def expect(self, selector, wanted):
        """Waits for exactly a list of texts, or for a string within one of the texts."""

        def is_shown(_):
            texts = self.texts(selector)
            return any(wanted in t for t in texts) if isinstance(wanted, str) else texts == wanted

        try:
            WebDriverWait(self.driver, PATIENCE, poll_frequency=0.1).until(is_shown)
        except TimeoutException:
            pytest.fail(f"{selector} shows {self.texts(selector)}, and not {wanted!r}")


# Given both paths, Selenium neither downloads a driver nor sends statistics.
def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program("chromium"), True
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.arguments.extend(["--headless", "--disable-gpu", *QUIET_CHROMIUM])
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox-esr", "firefox"), True
    options.add_argument("--headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (QUIET_FIREFOX | saving).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
