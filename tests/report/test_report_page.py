"""What the report does when it is used."""

import pytest
from playwright.sync_api import expect

import udgraph
from tests import browsing
from tests.notation import CONTROL, GAPPING, REPORTED, flat, tree
from udgraph.evaluation.comparison import Settings, compare
from udgraph.evaluation.metrics.chains import ChainOptions
from udgraph.report.pages.evaluation import Exhibits, report_page

browser, page = browsing.browser, browsing.page

WRONG_CONTROL = CONTROL.replace("xcomp", "advcl")
WRONG_REPORT = REPORTED.replace("ccomp", "advcl")
TWO_IN_ONE = f"{CONTROL} Ann/PROPN/6:nsubj wants/VERB/2:conj to/PART/8:mark sing/VERB/6:xcomp"


def numbered(*texts):
    return [tree(text, f"s{number}") for number, text in enumerate(texts, 1)]


@pytest.fixture
def show(page, tmp_path):
    def show(gold, *, chains=ChainOptions(), **systems):  # noqa: B008
        paths = {name: str(tmp_path / name) for name in systems}
        for name, sentences in {"gold": gold, **systems}.items():
            udgraph.write(sentences, tmp_path / name)
        settings = Settings(chains, resamples=20)
        exhibits = [Exhibits(settings, len(paths)) for _ in paths]
        comparison = compare(str(tmp_path / "gold"), paths, settings, None, exhibits)
        (tmp_path / "report.html").write_text(report_page(comparison, chains.every_clause), "utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("article")

    return show


def number(page, key):
    return page.locator(f".system:visible [data-key='{key}']")


def names(page):
    return page.locator("article header bdi")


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
    page.fill("#search", "tea")  # A number opens its whole list, whatever was filtered.
    pairs = page.evaluate(
        """async () => {
            const pairs = {};
            for (const link of every("a[data-key]")) {
                await visit(link.hash);
                pairs[link.dataset.key] = [Number(link.textContent), every("article").length];
            }
            return pairs;
        }"""
    )
    assert [key for key, (said, listed) in pairs.items() if said != listed] == []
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
