import json

import pytest

import udgraph
from support.corpora import reference
from tests.notation import (
    CONTROL,
    OBJECT_CONTROL,
    RELATIVE,
    REPORTED,
    conllu,
    tree,
)


@pytest.mark.parametrize(
    ("text", "chain"),
    [
        (RELATIVE, "R"),
        (REPORTED, "RC"),
        (OBJECT_CONTROL, "RXX"),
        ("tall/ADJ/0:root go/VERB/1:xcomp", None),
        ("seems/VERB/0:root tall/ADJ/1:xcomp", "R"),
        ("a/VERB/0:root b/VERB/1:ccomp c/VERB/2:xcomp d/VERB/2:ccomp", None),
    ],
)
def test_compchain(text, chain):
    assert udgraph.compchain(tree(text)) == chain


def test_subtypes_are_links_unless_relations_must_be_exact():
    sentence = tree("a/VERB/0:root b/VERB/1:ccomp:obj")
    assert (udgraph.compchain(sentence), udgraph.compchain(sentence, True)) == ("RC", "R")


def test_chains_counts_and_finds(run):
    text = conllu(tree(CONTROL), tree(REPORTED))
    (file,) = json.loads(run("chains", "--json", stdin=text).stdout)["files"]
    assert (file["sentences"], file["counts"]["RC"], file["counts"]["none"]) == (2, 1, 0)
    assert run("chains", "--find", "RC", stdin=text).stdout == conllu(tree(REPORTED))
    assert "∅ R RCC RCX RXC RXX" in run("chains", stdin=text).stdout
    run("chains", "--find", "XR", status=2)


def test_the_papers_counts(data, run):
    files = json.loads(run("chains", data / "ud2.2", "--json").stdout)["files"]
    for row in reference("compchain-counts.tsv"):
        (file,) = [file for file in files if row["file"] in file["path"]]
        found = file["counts"] | {"sentences": file["sentences"]}
        expected = {name: int(n) for name, n in row.items() if name not in ("file", "source")}
        assert {name: found[name] for name in expected} == expected
