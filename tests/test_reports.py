"""The HTML report, in a real browser, and the study."""

import shutil

import pytest
from notation import CONTROL, REPORTED, flat, tree
from playwright.sync_api import expect, sync_playwright

import udgraph
from udgraph.report.study_folder import STUDY_FILES

HOSTILE = flat("<script>alert(1)</script>", "</svg>", "<img/src=x>", "=1+1")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def page():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, incidents = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: incidents.append(error))
        page.on(
            "request", lambda r: r.url.startswith(("file:", "data:")) or incidents.append(r.url)
        )
        yield page
        assert incidents == []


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
    assert (tmp_path / "report.html").stat().st_size < 8_000_000
