"""What the report does when it is used."""

from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

import udgraph
from support.corpora import trees_only
from tests import browsing
from tests.notation import CONTROL, GAPPING, REPORTED, flat, tree
from udgraph.evaluation.compare import compare
from udgraph.evaluation.metrics.chains import ChainOptions
from udgraph.evaluation.scorer import ScoreSettings
from udgraph.report.pages.evaluation import Exhibits, report_pages

browser, page, keyboard = browsing.browser, browsing.page, browsing.keyboard

HOSTILE = flat("<script>alert(1)</script>", "</svg>", "<img/src=x>", "=1+1")
WRONG_CONTROL = CONTROL.replace("xcomp", "advcl")
WRONG_REPORT = REPORTED.replace("ccomp", "advcl")
TWO_IN_ONE = f"{CONTROL} Ann/PROPN/6:nsubj wants/VERB/2:conj to/PART/8:mark sing/VERB/6:xcomp"


def numbered(*texts):
    return [tree(text, f"s{number}") for number, text in enumerate(texts, 1)]


def write_report(folder, systems, chosen=None, **options):
    settings = ScoreSettings(resamples=20, **options)
    paths = {name: str(folder / name) for name in systems}
    comparison = compare(str(folder / "gold"), paths, settings, 1, partial(Exhibits, settings, 1))
    for path, text in report_pages(comparison, str(folder / "the report.html"), chosen):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text, "utf-8")
    return folder / "the report.html"


@pytest.fixture
def show(page, tmp_path):
    def show(gold, *, chosen=None, chains=ChainOptions(), **systems):  # noqa: B008
        for name, sentences in {"gold": gold, **systems}.items():
            udgraph.write(sentences, tmp_path / name)
        page.goto(
            write_report(tmp_path, systems, chosen, chains=chains, skip_invalid=True).as_uri()
        )
        page.wait_for_selector("article")

    return show


def checked_numbers(page, panel=".system"):
    pairs = page.evaluate(
        """async (panel) => {
            const pairs = {};
            for (const link of every(`${panel} a[data-key]`)) {
                await visit(link.hash);
                pairs[link.dataset.key] = [Number(link.textContent), every("article").length];
            }
            return pairs;
        }""",
        panel,
    )
    assert [key for key, (said, listed) in pairs.items() if said != listed] == []
    return pairs


def number(page, key):
    return page.locator(f".system:visible [data-key='{key}']")


def names(page):
    return page.locator("article header bdi")


def test_the_report_leads_from_numbers_to_sentences(run, page, tmp_path):
    files = [tmp_path / name for name in ("=1+1 $x^{<b>.conllu", "system")]
    for file, control in zip(files, (CONTROL, WRONG_CONTROL), strict=True):
        sentences = [tree(control, "control"), tree(REPORTED, "reported"), HOSTILE]
        udgraph.write(udgraph.enhance(sentences), file)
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


def test_folders_lead_to_each_treebank_by_keyboard(keyboard, tmp_path):
    for name, control in (("gold", CONTROL), ("a", CONTROL), ("b", WRONG_CONTROL)):
        (tmp_path / name).mkdir()
        for treebank in ("en #1", *([f"stray{n}" for n in range(9)] if name == "a" else [])):
            udgraph.write(numbered(REPORTED, control), tmp_path / name / f"{treebank}.conllu")
    keyboard.open(write_report(tmp_path, "ab"))
    assert keyboard.texts(".notice") == []
    keyboard.expect("summary", "notices")
    keyboard.tab_to("a[href$='system=b&show=metric/LAS']")
    keyboard.press("Enter")
    keyboard.expect("article header bdi", ["s2"])
    keyboard.expect("article text.marked", ["xcomp", "advcl"])
    keyboard.tab_to("#all", "Shift+Tab")
    keyboard.press("Enter", "Shift+Tab")
    keyboard.type("bob")
    keyboard.expect("article header bdi", ["s1"])
    keyboard.driver.back()
    keyboard.expect("article header bdi", ["s1", "s2"])
    keyboard.tab_to(".back a", "Shift+Tab")
    keyboard.press("Enter")
    keyboard.expect("#treebanks tbody td:first-child", ["en #1"] * 2)


def test_back_reload_and_a_link_give_the_same_view(page, show):
    gold = numbered(CONTROL, REPORTED)
    show(gold, a=numbered(WRONG_CONTROL, REPORTED), b=numbered(WRONG_CONTROL, WRONG_REPORT))

    def expect_view(system, sentences):
        expect(names(page)).to_have_text(sentences)
        expect(page.locator("#system option:checked")).to_have_text(system)
        expect(number(page, "metric/LAS")).to_have_text(str(len(sentences)))

    number(page, "metric/LAS").click()
    page.select_option("#system", label="b")
    expect_view("b", ["s1", "s2"])
    shared = page.url
    page.go_back()
    expect_view("a", ["s1"])
    page.go_forward()
    page.reload()
    expect_view("b", ["s1", "s2"])
    page.goto("about:blank")
    page.go_back(wait_until="commit")  # A page that is restored may not fire "load" again.
    expect_view("b", ["s1", "s2"])
    page.goto("about:blank")
    page.goto(shared)
    expect_view("b", ["s1", "s2"])


@pytest.mark.parametrize("every_clause", [False, True])
def test_every_number_is_the_length_of_its_list(page, show, every_clause):
    gold = udgraph.enhance(numbered(CONTROL, CONTROL, GAPPING, TWO_IN_ONE))
    system = udgraph.enhance(numbered(TWO_IN_ONE, GAPPING.replace(":obj", ":obl"), *[CONTROL] * 2))
    show(gold, chains=ChainOptions(every_clause=every_clause), system=system)
    pairs = checked_numbers(page)
    assert pairs["confusion/RX/RX"][0] == 3 + every_clause
    assert pairs["metric/Sentences"][0] == 3


def test_one_right_and_another_wrong(page, show):
    gold = udgraph.enhance(numbered(CONTROL, REPORTED, CONTROL, REPORTED))
    a = udgraph.enhance(numbered(WRONG_CONTROL, WRONG_REPORT, CONTROL, WRONG_REPORT))
    # On s4, both are wrong at the same word in different ways, so neither is right.
    show(gold, a=a, b=numbered(CONTROL, REPORTED, WRONG_CONTROL, REPORTED.replace("ccomp", "obj")))
    expect(page.locator("[data-right]")).to_have_text(["1", "2"])
    page.locator("[data-right]").first.click()
    expect(names(page)).to_have_text(["s3"])
    expect(page.locator("#filters")).to_contain_text("a is right, b wrong")
    page.select_option("#system", label="a")
    expect(names(page)).to_have_text(["s1", "s2"])
    for key, sentences in (("relation/advcl", ["s1", "s2"]), ("metric/ELAS", [])):
        number(page, key).click()
        page.select_option("#rival", label="b")
        expect(names(page)).to_have_text(sentences)
    expect(page.locator("#sentences")).to_contain_text("b has no enhanced scores")


@pytest.mark.parametrize("form", ["word", "كلمة"])
def test_on_a_phone_a_key_press_brings_the_error_into_view(page, show, form):
    page.set_viewport_size({"width": 390, "height": 700})
    gold, system = flat(*[form] * 40), flat(*[form] * 40)
    for word in (*gold.words[1:], *system.words[1:]):
        word.head = word.id - 1
    system.words[1].deprel, system.words[30].deprel = "nmod", "iobj"
    show([gold], system=[system])
    page.click("[data-jump]:has-text('Sentences')")
    expect(page.locator("article text:not(.label, .tag)").first).to_be_in_viewport()
    number(page, "relation/iobj").press("Enter")
    marked = page.locator("article text.marked")
    expect(marked).to_have_text(["iobj"])
    expect(marked).to_be_in_viewport(ratio=1)
    expect(page.locator("#heading")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    number(page, "relation/obj").press("Enter")
    expect(marked.first).to_be_in_viewport()
    page.click("text=Next mark")
    expect(marked.last).to_be_in_viewport()


def test_an_arabic_note_runs_from_gold_to_system(page, show):
    gold, system = flat("كتب", "الولد"), flat("كتب", "الولد")
    gold.words[1].lemma = "ولد"
    show([gold], system=[system])
    parts = page.locator("article li bdi")
    expect(parts).to_have_text(["الولد", "ولد", "الولد"])
    lefts = [part.bounding_box()["x"] for part in parts.all()]
    assert lefts == sorted(lefts)


def test_search_takes_whole_words_and_whole_ids(page, show):
    sentences = [flat("He", "sang", "(", "a+b"), flat("the", "singer"), flat("Sing", "do", "n't")]
    sentences[2].words[1].misc = "SpaceAfter=No"
    for sentence, name in zip(sentences, ("s1", "s12", "he-3"), strict=True):
        sentence.comments = [f"# sent_id = {name}"]
    show(sentences, system=sentences)
    for query, found in {
        "he": ["s1"],
        "s12": ["s12"],
        "s1": ["s1"],
        "sing": ["he-3"],
        "( a+b": ["s1"],
        "don't": ["he-3"],
        "sing*": ["s12", "he-3"],
        "thesinger": [],
        "n't": ["he-3"],
    }.items():
        page.fill("#search", query)
        expect(page.locator("#filters button")).to_have_text(f"Search: {query}")
        expect(names(page)).to_have_text(found)
    expect(page.locator("#filters")).to_contain_text("1 of 3 sentences")
    page.click("#filters button")
    expect(names(page)).to_have_count(3)
    expect(page.locator("#search")).to_have_value("")


def test_sorting_and_paging_are_in_the_url(page, show):
    show(numbered(*[CONTROL] * 25), system=numbered(*[WRONG_CONTROL] * 25))
    first_row = page.locator("[data-name=relation] tbody td").first
    recall = page.locator("[data-name=relation] button:has-text('Recall')")
    recall.press("Enter")
    recall.press("Enter")
    page.click("#more")
    page.reload()
    expect(first_row).to_have_text("xcomp")  # advcl has no recall, so it comes last.
    expect(page.locator("article")).to_have_count(25)
    expect(page.locator("#more")).to_be_hidden()
    page.go_back()
    expect(first_row).to_have_text("nsubj")


def test_back_returns_to_each_search_and_a_row_keeps_the_filters(page, show):
    gold = numbered(CONTROL, REPORTED)
    show(gold, a=numbered(WRONG_CONTROL, WRONG_REPORT), b=gold)
    page.type("#search", "sing")
    page.select_option("#rival", label="b")
    number(page, "metric/CLAS").click()
    expect(page.locator("#filters button")).to_contain_text(["CLAS", "b is right", "sing"])
    expect(names(page)).to_have_text(["s1"])
    for query in ("bob", "ann"):
        page.locator("#search").select_text()
        page.keyboard.type(query)
    expect(names(page)).to_have_text(["s1", "s2"])
    for query, sentences in (("bob", ["s2"]), ("sing", ["s1"])):
        page.go_back()
        expect(page.locator("#search")).to_have_value(query)
        expect(names(page)).to_have_text(sentences)
    expect(page.locator("#heading")).to_contain_text("CLAS")


def test_chosen_metrics_and_a_link_to_an_unknown_system(page, show):
    show(numbered(CONTROL), chosen=["UPOS", "MLAS"], a=numbered(CONTROL), b=numbered(CONTROL))
    expect(page.locator("[data-name=systems] th")).to_have_text(["System", "UPOS", "MLAS"])
    for table in (".system:visible [data-name=metric]", "[data-name=intervals]"):
        expect(page.locator(f"{table} td:first-child")).to_have_text(["UPOS", "MLAS"])
    expect(page.locator("#broken-link")).to_be_hidden()
    page.goto(page.url + "#system=c")
    expect(page.locator("#broken-link")).to_contain_text("no system called “c”. It has a, b, and")


@pytest.mark.parametrize("form", ["word", "كلمة"])
def test_a_long_arc_is_shown_at_its_dependent_and_then_at_its_head(page, show, form):
    gold, system = (flat(f"{form}1", *[form] * 58, f"{form}60") for _ in range(2))
    for word in (*gold.words[1:-1], *system.words[1:-1]):
        word.head = word.id - 1
    system.words[-1].deprel = "iobj"
    show([gold], system=[system])
    number(page, "relation/iobj").click()
    head, dependent = (page.locator(f"article text:text-is('{form}{n}')") for n in (1, 60))
    expect(dependent).to_be_in_viewport(ratio=1)
    expect(page.locator("article text.marked")).to_be_in_viewport(ratio=1)
    expect(page.locator("article text.marked")).to_contain_text(f"iobj of \u2068{form}1")
    page.click("text=Next mark")
    expect(head).to_be_in_viewport(ratio=1)


def test_the_chain_of_a_joined_sentence_is_shown_with_both_its_parts(page, show):
    show(numbered(CONTROL, "Go/VERB/0:root"), system=numbered(f"{CONTROL} Go/VERB/2:parataxis"))
    number(page, "confusion/R/RX").click()
    expect(names(page)).to_have_text(["s2"])
    expect(page.locator("article text.label.marked")).to_have_text(["root", "root", "xcomp"])
    expect(page.locator("article li.marked")).to_contain_text("R (Go) → RX (wants, sing)")


def test_what_is_broken_lacking_or_left_out_is_stated_and_listed(page, show):
    texts = [CONTROL.replace("Ann", f"Ann{n}") for n in range(4)]
    gold, system = (udgraph.enhance(numbered(*texts), rules_only=True) for _ in range(2))
    basic, system[0] = trees_only(gold), trees_only(gold)[0]
    gold[1].words[0].deprel = system[2].words[0].deprel = "dobj"
    show(gold, system=system, basic=basic)
    expect(page.locator(".system:visible")).to_contain_text("cover 3 of the 4 gold sentences")
    expect(names(page)).to_have_text(["s1", "s3", "s4"])
    assert checked_numbers(page, ".system:not([hidden])")["metric/ELAS"] == [2, 2]
    number(page, "metric/ELAS").click()
    expect(page.locator("article")).to_contain_text(["gives this sentence no DEPS", "is invalid"])
    page.select_option("#system", label="basic")
    page.click("#errors")
    expect(names(page)).to_have_count(0)


def test_the_report_for_a_whole_test_file_is_small(data, run, tmp_path):
    pair = (data / f"conll2018/{folder}/en_ewt.conllu.xz" for folder in ("gold", "udpipe-baseline"))
    run("evaluate", *pair, "--report", "report.html")
    assert (tmp_path / "report.html").stat().st_size < 3_000_000
