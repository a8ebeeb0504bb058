"""Enhancing a treebank that has graphs already, and keeping to registered labels."""

import json
import shutil
from pathlib import Path

import pytest
import udtools
from hypothesis import given, settings, strategies

import udgraph
from support.corpora import trees_only
from tests.notation import (
    CONTROL,
    GAPPING,
    RELATIVE,
    added,
    conllu,
    from_conllu,
    random_trees,
    tree,
)
from udgraph.conllu.graph import enhanced_edges
from udgraph.enhancement import ENHANCEMENTS
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.existing.misfits import misfits
from udgraph.enhancement.profile import load_profile

EDEPRELS = Path(udtools.__file__).parent / "data" / "edeprels.json"
OSLO = "lives/VERB/0:root in/ADP/3:case Oslo/PROPN/1:obl or/CCONJ/5:cc Rome/PROPN/3:conj"
PASSIVE = "bill/NOUN/2:nsubj seems/VERB/0:root be/AUX/4:aux:pass paid/VERB/2:xcomp"
DROPPED = """# sent_id = dropped
# text = Koupil čaj a Eva kávu
0.1	on	on	PRON	_	_	_	_	1:nsubj	Entity=(e1)
1	Koupil	koupit	VERB	_	_	0	root	0:root	_
2	čaj	čaj	NOUN	_	Case=Acc	1	obj	1:obj	_
3	a	a	CCONJ	_	_	4	cc	4.1:cc	_
4	Eva	Eva	PROPN	_	Case=Nom	1	conj	4.1:nsubj	_
4.1	_	_	_	_	_	_	_	1:conj	_
4.2	mu	on	PRON	_	_	_	_	4.1:iobj	_
5	kávu	káva	NOUN	_	Case=Acc	4	orphan	4.1:obj	_

"""


def graph(text, profile="universal", **options):
    return udgraph.enhance([tree(text)], profile, **options)[0]


def test_keep_leaves_graphs_byte_for_byte(run):
    odd = conllu(graph(CONTROL)).replace("2:nsubj|4:nsubj:xsubj", "4:obj|2:nsubj")
    odd = odd.replace("\t_\n", "\t\n", 1).replace("# text = ", "#text=")
    result = run("enhance", "--keep", "--explain", stdin=odd + conllu(tree(OSLO, "s2")))
    assert result.stdout.startswith(odd)
    assert "obl:in(lives, Rome)" in added(from_conllu(result.stdout)[1])
    assert result.stderr == "udgraph: kept 1 graph, and enhanced 1 sentence.\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "line"),
    [
        (CONTROL, "2\txcomp\t", "2\tadvcl\t", 6),
        (CONTROL, "4\tmark\t", "2\tmark\t", 5),
        (CONTROL, "4:mark", "_", 5),
        (CONTROL, "4:nsubj:xsubj", "9:nsubj:xsubj", 3),
        (RELATIVE, "4\tnsubj\t", "4\tobj\t", 4),
    ],
)
def test_keep_lists_a_graph_that_no_longer_fits(run, text, old, new, line):
    edited = conllu(graph(text)).replace(old, new)
    result = run("enhance", "--keep", stdin=edited)
    assert result.stdout == edited
    assert "1 kept graph no longer fits" in result.stderr
    assert f"<stdin>:{line}: sentence 's1'" in result.stderr
    with pytest.warns(udgraph.UdgraphWarning, match="no longer fits"):
        assert udgraph.enhance(from_conllu(edited), keep=True) == from_conllu(edited)


def test_a_treebanks_own_spelling_fits():
    text = conllu(graph("tuli/VERB/0:root välja/ADV/1:compound:prt", "et"))
    assert "\t1:compound\t" in text
    assert misfits(from_conllu(text)[0], load_profile("et").conventions) == []
    assert misfits(from_conllu(text)[0], Conventions()) != []


def test_replacing_is_counted_and_spares_dropped_arguments(run):
    result = run("enhance", "-j", "2", stdin=DROPPED)
    assert "replaced 1 existing graph and 1 empty node, and kept 2 that are not" in result.stderr
    (sentence,) = from_conllu(result.stdout)
    assert {"nsubj(Koupil, [on])", "iobj([Koupil], [mu])", "nsubj([Koupil], Eva)"} <= added(
        sentence
    )
    assert sentence.empty_nodes[0].misc == "Entity=(e1)"
    assert udgraph.enhance([sentence]) == [sentence]
    assert "iobj(Eva, [mu])" in added(udgraph.enhance([sentence], only="case")[0])


def test_a_clause_with_a_dropped_subject_shares_no_other():
    text = conllu(tree("Ann/PROPN/2:nsubj sang/VERB/0:root and/CCONJ/4:cc left/VERB/2:conj"))
    text = text.replace("4\tleft", "3.1\the\the\tPRON\t_\t_\t_\t_\t4:nsubj\t_\n4\tleft")
    assert added(udgraph.enhance(from_conllu(text))[0]) == {
        "nsubj(left, [he])",
        "conj:and(sang, left)",
    }


@pytest.mark.parametrize("text", [OSLO, CONTROL, RELATIVE, GAPPING])
@pytest.mark.parametrize("name", ENHANCEMENTS)
def test_adding_the_missing_enhancement_completes_a_graph(text, name):
    partial = graph(text, only=[other for other in ENHANCEMENTS if other != name])
    assert udgraph.enhance([partial], add=name) == [graph(text)]


def test_adding_keeps_and_builds_on_hand_work():
    sentence = graph(OSLO, only=())
    sentence.words[2].deps = "1:obl:at|5:nmod"
    assert added(udgraph.enhance([sentence], add="case")[0]) == {
        *("obl:at(lives, Oslo)", "nmod:in(Rome, Oslo)", "conj:or(Oslo, Rome)")
    }
    (kept,) = udgraph.enhance(from_conllu(DROPPED), add="control")
    assert conllu(kept) == DROPPED


@settings(max_examples=60)
@given(random_trees(), strategies.sampled_from(ENHANCEMENTS))
def test_any_graph_fits_its_tree_before_and_after_adding(sentence, name):
    (before,) = udgraph.enhance([sentence], only=[other for other in ENHANCEMENTS if other != name])
    (after,) = from_conllu(conllu(*udgraph.enhance([before], add=name)))
    assert misfits(before, Conventions()) == misfits(after, Conventions()) == []
    assert trees_only([after]) == [sentence]
    if name in ("governors", "dependents", "control"):
        assert set(enhanced_edges(before)) <= set(enhanced_edges(after))


def test_add_excludes_keep(run):
    assert "--add" in run("enhance", "--add", "case", "--keep", status=2).stderr


@pytest.mark.filterwarnings("ignore::udgraph.UdgraphWarning")
@pytest.mark.parametrize(
    ("registered", "label"),
    [
        ("obl:až_do:gen\nobl:do:gen", "obl:arg:až_do:gen"),
        ("\ufeff# markers\r\n až_do \r\ndo:gen\r\n", "obl:arg:až_do"),
        ("obl:do:gen, obl:až, obl:gen", "obl:arg:do:gen"),
        ("obl:gen\nnmod:do:gen", "obl:arg:gen"),
        ("", "obl:arg"),
    ],
)
def test_a_label_backs_off_to_the_most_specific(tmp_path, registered, label):
    (tmp_path / "list").write_text(registered, "utf-8")
    text = "šel/VERB/0:root až/ADP/4:case do/ADP/4:case lesa/NOUN/1:obl:arg/Case=Gen"
    assert graph(text, labels=tmp_path / "list").words[3].deps == f"1:{label}"


@pytest.mark.filterwarnings("ignore::udgraph.UdgraphWarning")
def test_the_validators_czech_labels():
    jako = "žil/VERB/0:root jako/SCONJ/3:case král/NOUN/1:obl/Case=Nom"
    spolu = "žil/VERB/0:root spolu/ADV/4:case se=s/ADP/2:fixed psem/NOUN/1:obl/Case=Ins"
    for profile in ("cs", "cs_fictree"):
        assert graph(jako, profile, labels=EDEPRELS).words[2].deps == "1:obl:jako"
        assert graph(spolu, profile, labels=EDEPRELS).words[3].deps == "1:obl:spolu_s:ins"


def test_dropped_markers_are_listed(run):
    stdin = conllu(tree(OSLO), tree(RELATIVE, "s2"), tree(PASSIVE, "s3"))
    result = run("enhance", "-l", "German", "--labels", EDEPRELS, stdin=stdin)
    assert [added(sentence) for sentence in from_conllu(result.stdout)] == [
        {"obl(lives, Rome)"},
        {"ref(boy, who)", "nsubj(lived, boy)"},
        {"nsubj:pass:xsubj(paid, bill)"},
    ]
    assert "dropped 2 unregistered markers from 3 labels" in result.stderr
    assert "2  in  obl  lives [in Oslo] or Rome (s1)" in result.stderr


def test_no_subtype_is_made_up_that_the_language_lacks(run, tmp_path):
    assert added(graph(PASSIVE, "da", labels=EDEPRELS)) == {"nsubj:xsubj(paid, bill)"}
    alone = shutil.copy(EDEPRELS, tmp_path)
    assert added(graph(PASSIVE, "da", labels=alone)) == {"nsubj:pass:xsubj(paid, bill)"}
    output = run("enhance", "-l", "da", "--labels", alone, stdin=conllu(tree(PASSIVE)) * 250).stdout
    assert output.count("nsubj:xsubj") == 250


@pytest.mark.parametrize(
    ("content", "profile", "message"),
    [
        ('{"edeprels": {}}', "universal", "Name it with -l"),
        ('{"deprels": {}}', "de", "not the validator's edeprels.json"),
        ('{"edeprels": {"de": {"mit": 1}}}', "de", "not the validator's edeprels.json"),
        ('{"edeprels":\n', "de", "labels:2: this is not JSON"),
        ("obl:in\nin front of", "de", "labels:2: 'in front of' is no label"),
    ],
)
def test_a_bad_file_of_labels(tmp_path, content, profile, message):
    (tmp_path / "labels").write_text(content)
    with pytest.raises(udgraph.InputError, match=message):
        graph(OSLO, profile, labels=tmp_path / "labels")


def test_a_few_sentences_change_only_what_they_show(run, tmp_path):
    corrected = conllu(graph(CONTROL), graph(CONTROL.replace("Ann", "Bob"))) * 3
    (tmp_path / "few.conllu").write_text(corrected.replace(":xsubj", ""))
    output = run("train", "enhancer", "few.conllu", "-o", "learned").stdout
    assert "rests on 6 held-out sentences" in output
    manifest = json.loads((tmp_path / "learned/manifest.json").read_text())
    assert manifest["scores"]["ELAS"] > manifest["settings"]["universal_scores"]["ELAS"]
    assert added(graph(CONTROL, tmp_path / "learned")) == {"nsubj(sing, Ann)"}
    for text in (OSLO, RELATIVE, GAPPING):
        assert graph(text, tmp_path / "learned") == graph(text)


@pytest.mark.parametrize("number", [1, 2])
def test_a_profile_of_every_format_opens(number):
    """Never write these files again: a new format gets a new folder."""
    folder = Path(__file__).parents[1] / "data" / f"format-{number}" / "profile"
    assert json.loads((folder / "manifest.json").read_text())["format"] == number
    assert "nsubj:xsubj(sing, Ann)" in added(graph(CONTROL, folder))
    assert {"nsubj([likes], Bob)", "obj([likes], coffee)"} <= added(graph(GAPPING, folder))
