import json

import pytest
from hypothesis import given, settings, strategies

import udgraph
from support import planting
from support.corpora import sentences_of
from tests.notation import CONTROL, GAPPING, conllu, from_conllu, random_trees, tree
from udgraph.report.pages.findings import findings_page

PHRASE = "we/PRON/2:nsubj saw/VERB/0:root the/DET/5:det old/ADJ/5:amod mill/NOUN/2:obj"


def graph(text):
    return conllu(*udgraph.enhance([tree(text)]))


def summary(finding):
    return finding.kind, finding.word, finding.column, finding.found, finding.suggested


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("4:mark", "2:mark", ("misfit", 3, "DEPS", "2:mark", "4:mark")),
        ("4:mark", "4:mark|7:x", ("misfit", 3, "DEPS", "4:mark|7:x", "4:mark")),
        ("|4:nsubj:xsubj", "", ("missing-edge", 1, "DEPS", "2:nsubj", "2:nsubj|4:nsubj:xsubj")),
        ("4:mark", "1:obj|4:mark", ("extra-edge", 3, "DEPS", "1:obj|4:mark", "4:mark")),
        (
            "4:nsubj:xsubj",
            "4:obj",
            ("edge-label", 1, "DEPS", "2:nsubj|4:obj", "2:nsubj|4:nsubj:xsubj"),
        ),
    ],
)
def test_errors_in_graphs(right, wrong, expected):
    good = graph(CONTROL)
    findings = udgraph.check(from_conllu(good + good.replace(right, wrong)))
    assert [summary(finding) for finding in findings] == [expected]
    assert findings[0].line == 9 + findings[0].word


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("5:amod", "5:compound", (4, "DEPREL", "compound", "amod")),
        ("DET/5", "DET/4", (3, "HEAD", "4", "5")),
        ("ADJ", "NOUN", (4, "UPOS", "NOUN", "ADJ")),
        ("mill/", "mill=mil/", (5, "LEMMA", "mil", "mill")),
    ],
)
def test_the_same_words_annotated_otherwise(right, wrong, expected):
    odd = tree(PHRASE.replace(right, wrong), "odd")
    first = udgraph.check([tree(PHRASE)] * 6 + [odd])[0]
    assert (first.sent_id, *summary(first)) == ("odd", "variation", *expected)


def test_a_habit_is_no_error():
    plain = graph(CONTROL).replace("|4:nsubj:xsubj", "")
    assert udgraph.check(from_conllu(plain * 30)) == []


def test_the_parsers_opinion():
    wrong = tree(PHRASE.replace("2:nsubj", "2:iobj").replace("DET/5", "DET/1"))
    assert not any(finding.kind == "parser" for finding in udgraph.check([wrong]))
    found = {summary(finding) for finding in udgraph.check([wrong], "en", model="en-fast")}
    assert found >= {("parser", 1, "DEPREL", "iobj", "nsubj"), ("parser", 3, "HEAD", "1", "5")}
    assert udgraph.check([tree(PHRASE)], "en", model="en-fast") == []


def test_the_line_of_an_empty_node():
    text = graph(GAPPING).replace("2:conj:and", "8:conj:and")
    first = udgraph.check(from_conllu(text))[0]
    assert text.split("\n")[first.line - 1].startswith(f"{first.word}\t")
    assert first.word == "5.1"


def test_the_command(run, tmp_path):
    text = graph(CONTROL.replace("Ann", "<img>")).replace("4:mark", "2:mark")
    (tmp_path / "in.conllu").write_text(text)
    assert "in.conllu:5" in run("check", "in.conllu", "--report", "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "<mark>to</mark>" in page
    assert '<path class="spurious"' in page
    assert "<img>" not in page
    (finding,) = json.loads(run("check", "in.conllu", "--json").stdout)["findings"]
    expected = {"path": "in.conllu", "sent_id": "s1", "line": 5, "word": 3, "kind": "misfit"}
    assert finding.items() >= (expected | {"found": "2:mark", "suggested": "4:mark"}).items()
    assert "an input" in run("check", "in.conllu", "--report", "in.conllu", status=1).stderr
    assert (tmp_path / "in.conllu").read_text() == text
    assert run("check").stdout == "No findings.\n"


@settings(max_examples=40)
@given(strategies.lists(random_trees(), min_size=1, max_size=4), random_trees())
def test_any_treebank_can_be_checked_and_drawn(trees, other):
    sentences = udgraph.enhance(trees)
    for word, stranger in zip(sentences[0].words, udgraph.enhance([other])[0].words, strict=False):
        word.deps = stranger.deps
    before = conllu(*sentences)
    findings = udgraph.check(sentences)
    assert conllu(*sentences) == before
    assert [f.score for f in findings] == sorted((f.score for f in findings), reverse=True)
    assert findings_page(findings, len(findings)).count("<svg") == len(findings)


def test_most_planted_errors_are_found(data):
    sentences = sentences_of("sk_snk", "test")[: planting.SENTENCES]
    found, _ = planting.found_kinds(sentences, planting.plant(sentences), "sk")
    assert found.total() >= 70
