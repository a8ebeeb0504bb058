import json

import pytest
from hypothesis import given, settings, strategies

import udgraph
from support import planting
from tests.notation import CONTROL, GAPPING, conllu, flat, from_conllu, random_trees, tree
from udgraph.checking.corrections import Change, changed, tree_violations
from udgraph.conllu import check_tree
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


def test_a_reason_shows_other_sentences():
    others = [tree(PHRASE, f"s{number}") for number in range(6)]
    first = udgraph.check([*others, tree(PHRASE.replace("5:amod", "5:compound"), "odd")])[0]
    assert first.why == "Elsewhere the same passage has amod 6 times, and compound never."
    assert [(e.sent_id, e.word) for e in first.evidence] == [("s0", 4), ("s1", 4), ("s2", 4)]


def test_a_habit_is_no_error():
    plain = graph(CONTROL).replace("|4:nsubj:xsubj", "")
    assert udgraph.check(from_conllu(plain * 30)) == []


def test_edges_that_are_lost_now_and_then_are_no_habit():
    good = graph(CONTROL)
    findings = udgraph.check(from_conllu(good * 70 + good.replace("|4:nsubj:xsubj", "") * 5))
    assert [finding.kind for finding in findings] == ["missing-edge"] * 5
    assert findings[-1].score > 0.5


def test_a_treebank_may_share_the_root():
    text = "Ann/PROPN/2:nsubj sang/VERB/0:root and/CCONJ/4:cc left/VERB/2:conj"
    usual = graph(text).replace("2:conj:and", "0:root|2:conj:and")
    (finding,) = udgraph.check(from_conllu(usual * 9 + graph(text)))
    assert finding.suggested == "0:root|2:conj:and"


def test_a_treebank_keeps_its_labels():
    usual = graph(CONTROL).replace("nsubj:xsubj", "nsubj:enh")
    rare = usual.replace("nsubj:enh", "nsubj:xoxobj"), usual.replace("4:mark", "1:obj:enh|4:mark")
    lost = usual.replace("|4:nsubj:enh", "")
    (finding,) = udgraph.check(from_conllu(usual * 9 + "".join(rare) + lost))
    assert finding.suggested == "2:nsubj|4:nsubj:enh"


def test_a_new_label_takes_the_graph_along():
    wrong = graph(CONTROL.replace("xcomp", "advcl"))
    (finding,) = udgraph.check(from_conllu(graph(CONTROL) * 6 + wrong))
    assert conllu(changed(finding.sentence, finding.changes)) == graph(CONTROL)
    assert {(c.word, c.column) for c in finding.changes} == {
        (4, "DEPREL"),
        (4, "DEPS"),
        (1, "DEPS"),
    }


def test_a_misfit_may_be_the_fault_of_the_tree():
    good = graph(PHRASE)
    (finding,) = udgraph.check(from_conllu(good * 6 + good.replace("\tamod\t", "\tcompound\t")))
    assert (finding.kind, finding.changes) == ("misfit", (Change(4, "DEPREL", "compound", "amod"),))


def test_a_missing_graph_is_suggested_whole():
    (finding,) = udgraph.check(from_conllu(graph(CONTROL) * 2 + conllu(tree(CONTROL))))
    assert conllu(changed(finding.sentence, finding.changes)) == graph(CONTROL)


def test_the_parsers_opinion():
    wrong = tree(PHRASE.replace("2:nsubj", "2:iobj").replace("DET/5", "DET/1"))
    assert not any(finding.kind == "parser" for finding in udgraph.check([wrong]))
    found = {summary(finding) for finding in udgraph.check([wrong], "en", model="en-fast")}
    assert found >= {("parser", 1, "DEPREL", "iobj", "nsubj"), ("parser", 3, "HEAD", "1", "5")}
    assert udgraph.check([tree(PHRASE)], "en", model="en-fast") == []


def test_a_new_root_takes_the_place_of_the_old():
    wrong = PHRASE.replace("2:nsubj", "0:root").replace("VERB/0:root", "VERB/1:acl")
    (finding,) = udgraph.check(from_conllu(graph(wrong)), "en", model="en-fast")
    assert conllu(changed(finding.sentence, finding.changes)) == graph(PHRASE)


def test_a_noted_typo_is_no_error():
    typo = tree(PHRASE.replace("the/DET/5:det", "them=the/DET/5:det/Typo=Yes"))
    assert udgraph.check([typo], "en", model="en-fast") == []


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
    assert "<img>" not in page
    (finding,) = json.loads(run("check", ".", "--json").stdout)["findings"]
    expected = {"path": "in.conllu", "sent_id": "s1", "line": 5, "word": 3, "kind": "misfit"}
    assert finding.items() >= (expected | {"found": "2:mark", "suggested": "4:mark"}).items()
    (tmp_path / "d.jsonl").write_text(json.dumps(finding | {"decision": "dismiss"}))
    left = run("check", "in.conllu", "--decisions", "d.jsonl", "--report", "page.html")
    assert left.stdout == "No findings.\n"
    assert (tmp_path / "in.conllu").read_text() == text
    (tmp_path / "d.jsonl").write_text(json.dumps(finding | {"decision": "accept"}))
    corrected = run("check", "--decisions", "d.jsonl", "--apply", stdin=text)
    assert corrected.stdout == text.replace("2:mark", "4:mark")
    assert "--decisions" in run("check", "in.conllu", "--apply", status=2).stderr


@settings(max_examples=25)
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
    for finding in (finding for finding in findings if finding.changes):
        corrected = changed(finding.sentence, finding.changes)
        check_tree(corrected)
        assert tree_violations(corrected) <= tree_violations(finding.sentence)


def test_planted_errors_in_an_unseen_treebank(data, validate, tmp_path):
    """Most are found, and all the suggestions together leave a file that is valid."""
    sentences = planting.to_plant_in("en_gumnc", ["dev", "train"])
    errors = planting.plant(sentences, planting.LABELS_AND_EDGES)
    findings = udgraph.check(sentences, "en")
    assert planting.found_kinds(sentences, errors, findings).total() >= 80
    bank, decisions = tmp_path / "bank.conllu", tmp_path / "decisions.jsonl"
    udgraph.write(sentences, bank)
    records = [f.to_json() | {"decision": "accept"} for f in findings if f.changes]
    decisions.write_text("\n".join(map(json.dumps, records)))
    assert udgraph.apply_decisions(bank, decisions, profile="en") == len(records)
    assert len(validate(udgraph.read(bank))) <= len(validate(sentences))


def test_a_huge_sentence_has_few_findings():
    (sentence,) = udgraph.enhance([flat(*map(str, range(1000)))])
    for word in sentence.words[2:]:
        word.deps, word.upos = f"2:obj:x{word.id}", f"TAG{word.id}"
        word.deprel = "obl:" + "".join(chr(97 + int(digit)) for digit in word.form)
    assert len(udgraph.check([sentence])) == 20
