"""The page of a search, in a browser."""

from tests import browsing
from tests.notation import flat, tree
from udgraph.errors import accepted
from udgraph.report.pages import matches as pages
from udgraph.searching.query import Query
from udgraph.searching.search import Search

keyboard = browsing.keyboard

HOSTILE = "</script><img/src=x/onerror=alert(1)>"


def page_of(request, keys, sentences):
    run, examples = Search(Query(request, by=keys)), pages.MatchSample()
    for matches in accepted(run.in_sentences(sentences)):
        examples.add(matches)
    return pages.matches_page(run.query, run.counts, examples, run.hints()), examples


def test_a_row_and_a_part_of_its_bar_show_their_sentences(keyboard, tmp_path):
    sentences = [
        *[tree("Ann/PROPN/2:obj sings/VERB/0:root", f"s{number}") for number in range(25)],
        tree("sings/VERB/0:root Bob/PROPN/1:obj", "inverted"),
        tree("sings/VERB/2:dep Eve/PROPN/1:obj", "cycle"),
        flat(HOSTILE, HOSTILE),
    ]
    page, _ = page_of("pattern { V -[obj]-> O }", ["V.lemma", "V#O"], sentences)
    (tmp_path / "page.html").write_text(page, "utf-8")
    keyboard.open(tmp_path / "page.html")
    keyboard.expect("#heading", ["sings (27)"])
    keyboard.expect("#more", ["Show more (7 left)"])
    keyboard.tab_to("a[data-row='1'][data-part='2']")
    keyboard.press("Enter")
    keyboard.expect("article header", ["inverted · V << O", "cycle · V << O"])
    assert keyboard.texts("text.marked") == ["obj", "sings", "Bob"]
    keyboard.tab_to("a[data-row='2']:not([data-part])", "Shift+Tab")
    keyboard.press("Enter")
    keyboard.expect("mark", [f"V{HOSTILE}", f"O{HOSTILE}"])
    assert keyboard.evaluate("document.images.length") == 0
    keyboard.driver.back()
    keyboard.expect("#heading", ["sings, V << O (2)"])


def test_examples_are_bounded_and_a_small_group_keeps_its_own(monkeypatch):
    monkeypatch.setattr(pages, "MOST_DRAWN", 10)
    sentences = [flat("go", "common" if n != 50 else "rare", f"w{n % 9}") for n in range(200)]
    page, examples = page_of("pattern { V -[obj]-> O }", ["O.form"], sentences)
    assert sum(map(len, examples.by_key.values())) <= 40
    assert len(examples.by_key["rare",]) == 1
    assert "<td>199</td>" in page
