import json
from itertools import islice

import pytest
from common import reference, sentences_of
from hypothesis import given
from notation import (
    CONTROL,
    GAPPING,
    OBJECT_CONTROL,
    RELATIVE,
    REPORTED,
    conllu,
    flat,
    from_conllu,
    random_trees,
    tree,
)

import udgraph
from udgraph.structure.deepening import deepen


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


def summary(text):
    return [
        "not " * frame.negated
        + f"{frame.copula} {frame.predicate}".strip()
        + "".join(f" {argument.role}={argument.text}" for argument in frame.arguments)
        for frame in udgraph.frames(tree(text), "en")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONTROL, ["want subject=Ann complement=sing", "sing subject=Ann"]),
        (GAPPING, ["like subject=Ann object=tea", "like subject=Bob object=coffee"]),
        (RELATIVE, ["live subject=the boy", "sleep subject=the boy who lived"]),
        (
            "Ann/PROPN/4:nsubj and/CCONJ/3:cc Bob/PROPN/1:conj sing/VERB/0:root",
            ["sing subject=Ann subject=Bob"],
        ),
        (
            """Bob/PROPN/3:nsubj:pass was=be/AUX/3:aux:pass given=give/VERB/0:root tea/NOUN/3:obj
            by/ADP/6:case Ann/PROPN/3:obl:agent""",
            ["give indirect_object=Bob object=tea subject=Ann"],
        ),
        (
            "Ann/PROPN/5:nsubj is=be/AUX/5:cop not/PART/5:advmod a/DET/5:det vet/NOUN/0:root",
            ["not be vet subject=Ann attribute=a vet"],
        ),
        (
            """Ann/PROPN/4:nsubj did=do/AUX/4:aux not/PART/4:advmod sing/VERB/0:root/VerbForm=Inf
            or/CCONJ/6:cc dance/VERB/4:conj/VerbForm=Inf""",
            ["not sing subject=Ann", "not dance subject=Ann"],
        ),
        ("nespí/VERB/0:root/Polarity=Neg", ["not nespí"]),
    ],
)
def test_frames(text, expected):
    assert summary(text) == expected


def test_a_clause_points_to_its_frame():
    outer, inner = udgraph.frames(tree(REPORTED))
    clause = outer.arguments[1]
    assert (clause.frame, clause.marker, clause.text, clause.span) == (
        inner.id,
        "that",
        "Bob left",
        (4, 5),
    )


@given(random_trees())
def test_any_tree_has_frames_that_hang_together(sentence):
    frames = udgraph.frames(sentence)
    ids = {None, *(frame.id for frame in frames)}
    for argument in (argument for frame in frames for argument in frame.arguments):
        assert argument.frame in ids
        assert 1 <= argument.span[0] <= argument.span[1] <= len(sentence.words)


def test_frame_formats_keep_words_as_text(run):
    text = conllu(flat("adds", "=1+1", "\x1b[31m"))
    header, first, _ = run("frames", "--format", "tsv", stdin=text).stdout.splitlines()
    assert dict(zip(header.split("\t"), first.split("\t"), strict=True))["text"] == "'=1+1"
    record = json.loads(run("frames", "--format", "jsonl", stdin=text).stdout)
    assert record["frames"][0]["arguments"][0]["text"] == "=1+1"
    assert "\x1b" not in run("frames", stdin=text).stdout


def test_deepen_says_when_it_runs_short(run, examples):
    result = run("deepen", examples / "gold.conllu", "--depth", 1, "--count", 100_000)
    texts = [sentence.text for sentence in from_conllu(result.stdout)]
    assert len(texts) == len(set(texts)) > 0
    assert f"only {len(texts)} distinct" in result.stderr
    assert (
        "no plain ccomp or xcomp"
        in run("deepen", "--depth", 2, stdin=conllu(tree(RELATIVE)), status=1).stderr
    )


@pytest.mark.parametrize(
    ("treebank", "split"), [("en_ewt", "test"), ("ta_ttb", "train"), ("nl_lassysmall", "dev")]
)
def test_deepened_sentences_are_valid_and_as_deep_as_asked(data, validate, treebank, split):
    source, made = sentences_of(treebank, split), []
    for depth in (2, 3, 4, 5):
        sentences = list(islice(deepen(source, depth, 1), 40))
        assert {len(udgraph.compchain(sentence)) for sentence in sentences} == {depth + 1}
        made += sentences
    assert made[:40] == list(islice(deepen(source, 2, 1), 40))
    assert all(sentence.comment("synthetic") == "yes" for sentence in made)
    assert validate(made) == []
