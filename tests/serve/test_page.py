"""The service's page, in a browser."""

from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import udgraph
from support.serving import serving
from tests import browsing
from tests.notation import CONTROL, conllu, flat, tree

browser, keyboard = browsing.browser, browsing.keyboard

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def server():
    with serving("--max-size", 500_000) as server:
        yield server


@pytest.fixture
def page(browser, server):
    page, incidents = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.set_default_timeout(browsing.PATIENCE * 1000)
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


def test_the_main_path_by_keyboard(keyboard, server):
    keyboard.open(server.url)
    keyboard.expect("#status", "1 sentence,")
    keyboard.tab_to("#text")
    keyboard.press("Control+a")
    keyboard.type("Ann wants to sing. Bob left.")
    keyboard.tab_to("#model")
    keyboard.press("Down", "Down")
    assert keyboard.evaluate("[model.value, location.hash]") == ["en-fast", ""]  # No parse began.
    keyboard.press("Control+Enter")
    keyboard.expect("#status", ["2 sentences, 8 words"])
    keyboard.expect("#used", ["English, model en-fast, profile en"])
    keyboard.tab_to("#request")
    keyboard.type("pattern { V -[xcomp]-> X }")
    keyboard.press("Enter")
    keyboard.expect("#found", ["1 match in 1 of 2 sentences"])
    keyboard.expect(".matches li", ["V = wants, X = sing"])
    keyboard.expect("text.matched", ["wants", "sing"])
    keyboard.tab_to(".edges button")
    keyboard.expect("#tip", "Control")
    keyboard.tab_to("#text", "Shift+Tab")
    keyboard.press("Control+a")
    keyboard.type("Not parsed yet")
    keyboard.driver.refresh()
    keyboard.expect("#found", ["1 match in 1 of 2 sentences"])
    assert keyboard.evaluate("[text.value, model.value]") == ["Not parsed yet", "en-fast"]


def test_every_point_of_an_arc_tells_its_rule(page):
    button(page, "Relative clause").click()
    expect(page.locator(".edges li")).to_have_count(4)
    page.locator(".drawing").scroll_into_view_if_needed()
    strays = page.evaluate("""() => [...document.querySelectorAll("path.enhanced:not(.target)")]
        .flatMap(line => [...Array(Math.floor(line.getTotalLength()) - 12).keys()].map(length => {
            const { x, y } = line.getPointAtLength(length).matrixTransform(line.getScreenCTM());
            return document.elementFromPoint(x, y).dataset.marks !== line.dataset.marks;
        }))""")
    assert (len(strays) > 300, sum(strays)) == (True, 0)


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
    expect(page.locator(".frame").nth(1)).to_contain_text("singleft opensubjectAnn")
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
        expect(page.locator("#model")).to_have_value("en-fast")
        expect(page.locator(".conllu:visible")).to_contain_text("# sent_id = 25")


def test_typed_text_and_the_scroll_position_outlast_a_reload_and_an_example(page):
    text = "Bob left.\n\n" * 8
    enter(page, text)
    expect(page.locator("article")).to_have_count(8)
    page.evaluate("scrollTo(0, 1500)")
    page.reload()
    expect(page.locator("article")).to_have_count(8)
    assert page.evaluate("scrollY") == 1500
    page.fill("#text", "A draft")
    page.evaluate("scrollTo(0, 120)")
    button(page, "Gapping").click()
    expect(page.locator("article")).to_have_count(1)
    assert page.evaluate("scrollY") == 120
    page.reload()
    button(page, "Back to your text").click()
    expect(page.locator("article .text")).to_have_text("A draft")


def test_it_tells_the_language_and_names_what_it_used(page, server):
    if "large" not in server.request("/languages").json()["models"]:
        pytest.skip("needs the model large")
    page.goto(f"{server.url}/#" + urlencode({"model": "large", "text": "Ich habe keine Zeit."}))
    expect(page.locator("#used")).to_have_text("German, model large, profile universal")
    expect(page.locator("#credits")).to_contain_text("Parsed with the model large (CC BY-SA 4.0)")
    page.goto(f"{server.url}/#model=english-ewt-udgraph-en-fast&text=Hello")
    expect(page.locator("#used")).to_have_text("English, model en-fast, profile en")


def test_pasted_conllu_is_never_parsed_and_the_page_says_so(page):
    page.select_option("#language", "en")
    given = conllu(tree("猫/NOUN/3:nsubj が/ADP/1:case 寝る/VERB/0:root"))
    enter(page, given)
    expect(page.locator("#used")).to_have_text("tree as given, profile universal")
    expect(page.locator("#credits")).not_to_contain_text("Parsed")
    expect(page.locator("#language")).to_be_hidden()
    expect(page.locator(".frame dd").first).to_have_text("猫 が")
    enter(page, conllu(*udgraph.enhance([tree("Bob/PROPN/2:nsubj left/VERB/0:root")])))
    expect(page.locator(".edges")).to_contain_text("the enhancer did not run")
    expect(page.locator("#credits")).to_be_empty()
    rows = conllu(tree(CONTROL)).split("\n", 2)[2]
    for broken, cause in ((rows.replace("\t", " "), "by spaces"), (rows[2:], "Line 1: ")):
        enter(page, broken)
        expect(page.get_by_role("alert")).to_contain_text(cause)


def test_frames_show_factuality_sources_and_referents(page):
    enter(
        page, f"Maria Lopez arrived. {'It rained all day. ' * 600}Lopez said that she did not pay."
    )
    expect(page.locator("#actions")).to_be_visible()
    page.fill("#request", "pattern { V [lemma=pay] }")
    page.press("#request", "Enter")
    paid = page.locator(".frame", has_text="according to")
    expect(paid).to_contain_text("denied")
    expect(paid).to_contain_text("according toLopez = Maria Lopez")


def test_a_result_that_breaks_off_is_marked(page, server):
    first = server.post("/analyse", text="Ann sang. Bob left.").text.splitlines(keepends=True)[0]
    page.route("**/analyse", lambda route: route.fulfill(body=first))
    enter(page, "Ann sang. Bob left.")
    expect(page.locator("#status")).to_have_text(
        "Incomplete: only 1 sentence, 3 words, which is 47% of the text"
    )
    expect(page.locator("#cut")).to_be_visible()
    expect(button(page, "Download this part")).to_be_visible()


def test_users_text_stays_text(page, server):
    forms = ["<script>alert(1)</script>", "</svg>", "<img/src=x>", "&amp;"]
    page.goto(f"{server.url}/#" + urlencode({"text": conllu(flat(*forms)), "open": 1}))
    for part in (".text", ".drawing", ".conllu"):
        expect(page.locator(f"article {part}")).to_contain_text(forms[0])
    expect(page.locator(".frames")).to_contain_text("<img/src=x>")
    page.goto(f"{server.url}/#" + urlencode({"text": "a", "model": forms[2]}))
    expect(page.get_by_role("alert")).to_contain_text("model '<img/src=x>' does not exist")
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
    paste("Ann wants to sing. " * 2000)  # One paragraph.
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
