"""The HTML report and the study, from the command to the browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import udgraph
from tests import browsing
from tests.notation import CONTROL, REPORTED, flat, tree
from udgraph.report.pages.study import STUDY_FILES

browser, page = browsing.browser, browsing.page

HOSTILE = flat("<script>alert(1)</script>", "</svg>", "<img/src=x>", "=1+1")


@pytest.fixture
def files(tmp_path):
    for name, control in (("gold", CONTROL), ("system", CONTROL.replace("xcomp", "advcl"))):
        (tmp_path / name).mkdir()
        sentences = udgraph.enhance([tree(control, "control"), tree(REPORTED, "reported"), HOSTILE])
        udgraph.write(sentences, tmp_path / name / "=1+1 $x^{<b>.conllu")
    return [next((tmp_path / name).iterdir()) for name in ("gold", "system")]


def test_the_report_leads_from_numbers_to_sentences(run, files, page, tmp_path):
    run("evaluate", *files, files[0], "--report", "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    articles = page.locator("article")
    expect(articles).to_have_count(3)
    expect(articles.last.locator("svg")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("article img, article script").count() == 0
    for key in ("metric/LAS", "relation/xcomp", "enhancement/control", "confusion/RX/R"):
        page.click("#all")
        expect(articles).to_have_count(3)
        page.locator(f"[data-key='{key}']").first.click()
        expect(articles).to_have_count(1)
    expect(articles.locator("text.label.missed")).to_have_count(2)
    expect(articles.locator("text.label.spurious")).to_contain_text("advcl")
    page.select_option("#system", "1")
    expect(articles).to_have_count(0)
    page.click("#all")
    page.fill("#search", "BOB")
    expect(articles).to_have_count(1)
    expect(articles).to_contain_text("reported")
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light


def test_a_study_names_what_it_cannot_pair_and_keeps_names_as_text(run, files, tmp_path):
    shutil.copy(files[0], tmp_path / "gold/lonely.conllu")
    assert (
        "lonely.conllu has no partner"
        in run("study", "gold", "system", "--treebanks", "gold", "-o", "out").stderr
    )
    assert (
        (tmp_path / "out/table5-f1.tsv").read_text().splitlines()[1].startswith("'=1+1 $x^{<b>\tVO")
    )
    assert len(list((tmp_path / "out").glob("figure*.png"))) == 6
    assert "<b>" not in (tmp_path / "out/index.html").read_text()


def test_word_order_from_a_file(run, files, tmp_path):
    (tmp_path / "orders").write_text('treebank,order\r\n"=1+1 $x^{<b>",object-verb\r\nEWT,VO')
    result = run("study", "gold", "system", "--word-order", "orders", "-o", "out")
    assert "no treebank of the study is called 'EWT'." in result.stderr
    checked = {file for pattern in STUDY_FILES for file in (tmp_path / "out").glob(pattern)}
    assert checked == set((tmp_path / "out").iterdir())
    assert "\tOV\t" in (tmp_path / "out/table5-f1.tsv").read_text()


def test_the_report_for_a_whole_test_file_is_small(data, run, tmp_path):
    pair = (data / f"conll2018/{folder}/en_ewt.conllu.xz" for folder in ("gold", "udpipe-baseline"))
    run("evaluate", *pair, "--report", "report.html")
    assert (tmp_path / "report.html").stat().st_size < 3_000_000


def test_the_study_page_on_a_dark_phone(run, page, tmp_path):
    for side, verb in (("gold", "xcomp"), ("system", "advcl")):
        (tmp_path / side).mkdir()
        for number in range(1, 5):
            sentences = [tree(CONTROL.replace("xcomp", verb))] * number + [tree(REPORTED)] * 2
            udgraph.write(sentences, tmp_path / side / f"t{number}.conllu")
    run("study", "gold", "system", "-o", "out")
    page.set_viewport_size({"width": 390, "height": 600})
    page.emulate_media(color_scheme="dark")
    page.goto((tmp_path / "out/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    texts = page.eval_on_selector_all(
        "figure text",
        """texts => texts.map(text => [
            parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a,
            getComputedStyle(text).fill])""",
    )
    assert min(size for size, _ in texts) > 10
    assert {fill for _, fill in texts} == {page.evaluate("getComputedStyle(document.body).color")}
    assert not re.search("#000000|#ffffff|<img", page.inner_html("main"))

    page.click("#table5-f1 th:has-text('Weighted')")
    page.click("#table5-f1 th:has-text('Weighted')")
    page.click("nav a:has-text('Table 2')")
    page.reload()
    expect(page.locator("#table5-f1 td:first-child")).to_have_text(["t4", "t3", "t2", "t1"])
    expect(page.locator("#table2-chains h2")).to_be_in_viewport()
    page.locator("#table2-chains tr").last.scroll_into_view_if_needed()
    expect(page.locator("#table2-chains tbody tr").first).not_to_be_in_viewport()
    expect(page.locator("#table2-chains thead")).to_be_in_viewport()
