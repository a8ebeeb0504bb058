"""Frames of simple trees, and the formats that they are written in."""

import json

import pytest
from hypothesis import given

import udgraph
from tests.notation import (
    CONTROL,
    GAPPING,
    RELATIVE,
    REPORTED,
    conllu,
    flat,
    random_trees,
    tree,
)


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
