"""The page of `check`, as a reviewer uses it."""

import json
import time

import pytest
from playwright.sync_api import expect

import udgraph
from tests import browsing
from tests.notation import CONTROL, conllu, flat, tree
from udgraph.checking.decisions import read_decisions
from udgraph.report.pages.findings import findings_page

browser, page, keyboard = browsing.browser, browsing.page, browsing.keyboard


def graph(text, sent_id):
    return conllu(*udgraph.enhance([tree(text, sent_id)]))


GOOD = "".join(graph(CONTROL, f"s{number}") for number in range(9))
MISFIT = graph(CONTROL.replace("Ann", "<img>"), "misfit").replace("4:mark", "2:mark")
LOST = graph(CONTROL, "lost").replace("|4:nsubj:xsubj", "")


@pytest.fixture
def bank(tmp_path):
    text = GOOD + MISFIT + LOST + graph(CONTROL.replace("xcomp", "advcl"), "label")
    (tmp_path / "bank.conllu").write_text(text)
    return tmp_path / "bank.conllu"


def page_for(bank, decisions=None):
    findings = udgraph.check(bank, decisions=decisions)
    earlier = decisions and read_decisions(decisions)
    text = findings_page(findings, len(findings), [str(bank)], earlier)
    bank.with_suffix(".html").write_text(text, "utf-8")
    return bank.with_suffix(".html")


def test_a_review_by_keyboard(keyboard, bank, tmp_path):
    def search(word):
        keyboard.press("/", "Control+a", *word, "Enter")
        keyboard.expect("#list bdi", [word])

    keyboard.open(page_for(bank))
    keyboard.expect("#progress", "3 open")
    search("to")
    keyboard.press("d")
    keyboard.expect("#progress", "1 dismissed")
    keyboard.press("u", "a")
    search("Ann")
    keyboard.press("d")
    search("sing")
    keyboard.expect(".examples .note", "xcomp")
    keyboard.press("e", *"comp", "Enter")
    keyboard.expect("#message", "“comp” is no value of DEPREL")
    keyboard.press("Home", "c", "Enter")
    keyboard.driver.refresh()
    keyboard.expect("#finding h2", "sing ✓ accepted as DEPREL of 4 = ccomp")
    keyboard.expect("#progress", "0 open, 2 accepted, 1 dismissed")
    keyboard.press("s")

    decisions, deadline = tmp_path / "decisions.jsonl", time.monotonic() + browsing.PATIENCE
    while not (decisions.exists() and decisions.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert udgraph.apply_decisions(bank, decisions) == 2
    edited = graph(CONTROL.replace("xcomp", "ccomp"), "label")
    assert bank.read_text() == GOOD + MISFIT.replace("2:mark", "4:mark") + LOST + edited
    assert [finding.found for finding in udgraph.check(bank, decisions=decisions)] == ["ccomp"]


def test_filters_links_and_a_second_round(page, bank, tmp_path):
    page.goto(page_for(bank).as_uri())
    listed = page.locator("#list a:visible bdi")
    page.select_option("[name=relation]", "advcl")
    expect(listed).to_have_text(["sing"])
    link = page.url.replace("relation=advcl&", "")
    page.select_option("[name=kind]", "misfit")
    expect(page.locator("#finding")).to_have_text("No finding passes these filters.")
    page.select_option("[name=relation]", "")
    expect(page.locator("#finding .text")).to_have_text("<img> wants to sing")
    page.click("#edit")
    page.select_option("[name=HEAD]", "3")
    page.press("[name=DEPREL]", "Enter")
    expect(page.locator("#message")).to_contain_text("cycle")
    page.select_option("[name=HEAD]", "1")
    page.press("[name=DEPREL]", "Enter")
    expect(page.locator("#message")).to_contain_text("DEPS lacks the tree's edge 1:mark")
    page.click("#dismiss")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "first.jsonl")

    page.goto("about:blank")
    page_for(bank, tmp_path / "first.jsonl")
    page.goto(link)
    expect(listed).to_have_count(2)
    expect(page.locator("#finding h2")).to_contain_text("sing")
    page.click("#accept")
    with page.expect_download() as download:
        page.click("#save")
    saved = map(json.loads, download.value.path().read_text().splitlines())
    assert [(r["sent_id"], r["decision"]) for r in saved] == [
        ("misfit", "dismiss"),
        ("label", "accept"),
    ]
    page.goto(link + "0")
    expect(page.locator("#message")).to_contain_text("not on this page")


@pytest.mark.parametrize("form", ["word", "كلمة"])
def test_the_marked_word_is_on_the_screen(page, tmp_path, form):
    sentences = udgraph.enhance([flat(*[form] * 90)] * 3)
    for sentence, place, head in zip(sentences, (2, 45, 89), (88, 2, 3), strict=True):
        sentence.words[place].deps = f"{head}:dep"
    udgraph.write(sentences, tmp_path / "long.conllu")
    page.goto(page_for(tmp_path / "long.conllu").as_uri())
    expect(page.locator("#list a")).to_have_count(3)
    for _ in sentences:
        expect(page.locator("#finding [data-marks=word]")).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#finding > * > .text mark")).to_be_in_viewport()
        page.keyboard.press("j")
