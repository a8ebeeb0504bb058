"""The service's page, in a browser."""

import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from support.serving import QUIET_BROWSER, serving
from tests.notation import conllu, flat

PATIENCE = 60_000
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def server():
    with serving("--max-size", 500_000) as server:
        yield server


@pytest.fixture(scope="module")
def context():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_BROWSER
        )
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    expect.set_options(timeout=None)


@pytest.fixture
def page(context, server):
    page, incidents = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: incidents.append(error))
    page.on("console", lambda note: "Security Policy" in note.text and incidents.append(note.text))
    page.on("request", lambda r: f"{server.url}/" in r.url or incidents.append(r.url))
    page.goto(server.url)
    expect(page.locator("#status")).to_contain_text("1 sentence,")
    yield page
    page.close()
    assert incidents == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def enter(page, text):
    page.fill("#text", text)
    page.press("#text", "Control+Enter")


def saved(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path()).read_text("utf-8")


def test_pointing_at_an_edge_of_each_example_tells_its_rule(page):
    for example, label, rule in (
        ("Relative clause", "ref", "relativiser"),
        ("Gapping", "obj", "remnant"),
        ("Control", "nsubj:xsubj", "control"),
    ):
        button(page, example).click()
        page.locator("text.label.enhanced", has_text=label).first.hover()
        expect(page.get_by_role("tooltip")).to_contain_text(f"Rule “{rule}”")


def test_by_keyboard_to_frames_rules_and_files(page, server):
    enter(page, "Ann wants to sing. Bob left.")
    expect(page.locator("#status")).to_have_text("2 sentences, 8 words")
    expect(page.locator(".frame").nth(1)).to_contain_text("singsubjectAnn")
    page.locator(".drawing").first.focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("tooltip")).to_contain_text("Control")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_be_hidden()
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".conllu").first).to_contain_text("2:nsubj|4:nsubj:xsubj")
    expect(page.locator("#notice")).to_have_text("CoNLL-U copied")
    first = saved(page, "Download CoNLL-U")
    assert page.evaluate("navigator.clipboard.readText()") == first
    whole = server.result("Ann wants to sing. Bob left.", tokenizer="", tagger="", parser="")
    assert f"# newdoc\n{saved(page, 'Download all')}" == whole
    assert whole.startswith(f"# newdoc\n{first}# sent_id = 2")
    assert ">nsubj:xsubj</text>" in saved(page, "Download SVG")


def test_a_link_and_back_restore_the_view(page):
    text = "Q&A: 1+1 is 100% #2.\n\n" + "Bob left.\n\n" * 24
    page.select_option("#model", label="en-fast")
    enter(page, text)
    expect(page.locator("#status")).to_contain_text("25 sentences")
    page.click("#more")
    page.locator(".reveal").last.click()
    button(page, "Copy link").click()
    expect(page.locator("#notice")).to_have_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    button(page, "Gapping").click()
    expect(page.locator("article")).to_have_count(1)
    for restore in (page.go_back, lambda: (page.goto("about:blank"), page.goto(link))):
        restore()
        expect(page.locator("#text")).to_have_value(text)
        expect(page.locator("#model")).to_have_value("english-ewt-udgraph-en-fast")
        expect(page.locator(".conllu:visible")).to_contain_text("# sent_id = 25")


def test_another_language_brings_its_example_and_its_licence(page):
    if not page.locator("#language option[value=fr]").count():
        pytest.skip("needs a model for French")
    page.select_option("#language", "fr")
    expect(page.locator(".edges")).to_contain_text("vendre → femme")
    expect(page.locator("#credits")).to_contain_text("with the profile fr")


def test_users_text_stays_text(page, server):
    forms = ["<script>alert(1)</script>", "</svg>", "<img/src=x>", "&amp;"]
    page.goto(f"{server.url}/#" + urlencode({"text": conllu(flat(*forms)), "open": 1}))
    for part in (".text", ".drawing", ".conllu"):
        expect(page.locator(f"article {part}")).to_contain_text(forms[0])
    expect(page.locator(".frames")).to_contain_text("<img/src=x>")
    page.goto(f"{server.url}/#" + urlencode({"text": "a", "model": forms[2]}))
    expect(page.get_by_role("alert")).to_contain_text("no model “<img/src=x>”")
    assert page.locator("main img, main script").count() == 0


def test_a_dark_phone_shows_arabic_from_its_start(page):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    forms = ["قرأ", *["الكتاب"] * 12]
    enter(page, conllu(flat(*forms)))
    expect(page.locator("#status")).to_have_text("1 sentence, 13 words")
    button(page, "CoNLL-U").click()
    first = page.locator(".drawing text", has_text=forms[0]).bounding_box()
    assert PHONE["width"] / 2 < first["x"] < PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator("article .text")).to_have_css("direction", "rtl")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 15, 18)")


def test_progress_stopping_and_errors(page, server):
    def paste(text):  # Without a layout for each line, which is slow.
        page.evaluate("text => { form.text.value = text; form.requestSubmit(); }", text)

    page.locator("#text").evaluate("field => field.hidden = true")
    paste(f"{'Ann wants to sing. ' * 20}\n\n" * 1000)
    expect(page.locator("#status")).to_contain_text("so far")
    assert 0 < page.locator("progress").evaluate("bar => bar.value") < 1
    button(page, "Stop").click()
    expect(page.locator("#status")).to_contain_text("Stopped after")
    server.wait_for_requests(0)
    paste("word " * 101_000)
    expect(page.get_by_role("alert")).to_contain_text("too large: the limit is 500,000 bytes")
    paste(conllu(flat("a")) + "1\tb\n")
    expect(page.get_by_role("alert")).to_contain_text("Line 5: ")
    page.route("**/analyse", lambda route: route.abort())
    paste("Hello")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
