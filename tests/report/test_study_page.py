"""The study, from the command to the browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import udgraph
from tests import browsing
from tests.notation import CONTROL, REPORTED, flat, tree
from udgraph.evaluation.scorer import ScoreSettings
from udgraph.evaluation.study import run_study
from udgraph.report.pages.study import STUDY_FILES, write_study

browser, page, keyboard = browsing.browser, browsing.page, browsing.keyboard


@pytest.fixture
def files(tmp_path):
    for name, control in (("gold", CONTROL), ("system", CONTROL.replace("xcomp", "advcl"))):
        (tmp_path / name).mkdir()
        sentences = [tree(control), tree(REPORTED), flat("Drink", "tea")]
        udgraph.write(sentences, tmp_path / name / "=1+1 $x^{<b>.conllu")
    return [next((tmp_path / name).iterdir()) for name in ("gold", "system")]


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


@pytest.fixture(scope="module")
def study_page(tmp_path_factory):
    """In the treebank tN, the system gets N of five RX chains wrong."""
    folder = tmp_path_factory.mktemp("study")
    for number in range(1, 5):
        for side, wrong in (("gold", 0), ("system", number)):
            texts = [CONTROL.replace("xcomp", "advcl")] * wrong + [CONTROL] * (5 - wrong)
            (folder / side).mkdir(exist_ok=True)
            sentences = map(tree, [*texts, REPORTED, "Go/VERB/0:root"])
            udgraph.write(sentences, folder / side / f"t{number}.conllu")
    write_study(
        run_study(folder / "gold", folder / "system", ScoreSettings(), None), {}, "", folder
    )
    return folder / "index.html"


def test_the_study_page_by_keyboard(study_page, keyboard):
    keyboard.open(study_page)
    keyboard.expect("main > p", "RC adds a ccomp")
    keyboard.tab_to("nav a[href='#figure6-rc-rx']")
    keyboard.press("Enter", "Right", "Right")
    keyboard.expect("#figure6-rc-rx .readout", ["t3: F1 of RC 1.000, F1 of RX 0.571"])
    assert {"t1", "t2", "t3", "t4"} <= set(keyboard.texts("#figure6-rc-rx text"))


def test_the_study_page_on_a_dark_phone(study_page, page):
    page.set_viewport_size({"width": 390, "height": 600})
    page.emulate_media(color_scheme="dark")
    page.goto(study_page.as_uri())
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
