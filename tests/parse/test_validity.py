"""Decoding keeps to UD's rules, and tags agree with the tree."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.notation import CONTROL, conllu, tree
from udgraph.conllu import universal
from udgraph.parse.tag.tagger import Agreement
from udgraph.parse.tree.validity import MOST_LOSS, Repair, repair, tags_fit, violations
from udgraph.train.data.lexicons import learn_clashes

TREES = {
    "too-many-subjects": "Ann/PROPN/3:nsubj Bob/PROPN/3:nsubj:pass sing/VERB/0:root",
    "too-many-objects": "give/VERB/0:root Ann/PROPN/1:obj tea/NOUN/1:obj",
    "leaf-aux-cop": "Ann/PROPN/2:nsubj can/AUX/3:aux sing/VERB/0:root",
    "leaf-mark-case": "the/DET/2:det in/ADP/3:case town/NOUN/0:root",
    "leaf-punct": "go/VERB/0:root -/PUNCT/1:punct now/ADV/2:advmod",
    "right-to-left-conj": "tea/NOUN/2:conj milk/NOUN/0:root",
    "goeswith-gap": "no/ADV/0:root/Typo=Yes go/VERB/1:parataxis where=_/X/1:goeswith",
    "obl-should-be-nmod": "see/VERB/0:root men/NOUN/1:obj in/ADP/4:case town/NOUN/2:obl",
    "punct-is-nonproj": "old/ADJ/2:amod men/NOUN/3:nsubj sing/VERB/0:root ./PUNCT/1:punct",
    "punct-causes-nonproj": "old/ADJ/3:amod ,/PUNCT/4:punct men/NOUN/4:nsubj sing/VERB/0:root",
    "rel-upos-det": "old/ADJ/2:det men/NOUN/0:root",
    "rel-upos-aux": "like/VERB/2:aux sing/VERB/0:root",
    "rel-upos-mark": "that/PRON/2:mark sing/VERB/0:root",
    "upos-rel-punct": "sing/VERB/0:root !/PUNCT/1:obj",
}
SOUND = [
    CONTROL,
    "it/PRON/4:nsubj:outer is/AUX/4:cop we/PRON/4:nsubj sing/VERB/0:root",
    "not/PART/2:advmod/Polarity=Neg and/CCONJ/3:cc tea/NOUN/0:root",
    "due/ADJ/3:case/ExtPos=ADP to/ADP/1:fixed rain/NOUN/0:root",
    "men/NOUN/2:nsubj sing/VERB/0:root who/PRON/4:nsubj can/VERB/1:acl ./PUNCT/2:punct",
]


def is_valid(words):
    return not violations(words) and all(
        tags_fit(universal(w.deprel), w.upos, w.feats) for w in words
    )


def test_we_and_the_official_validator_reject_the_same_trees():
    sentences = [tree(text, name) for name, text in TREES.items()]
    sentences += [tree(text, f"sound-{number}") for number, text in enumerate(SOUND)]
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "3"]
    run = subprocess.run(command, input=conllu(*sentences), capture_output=True, text=True)
    errors = set(re.findall(r"Sent (\S+)\]: \[L\d (?!WARNING)\w+ (\S+)\]", run.stdout + run.stderr))
    assert {name for name, kind in errors if name == kind} == TREES.keys() == dict(errors).keys()
    assert {s.sent_id for s in sentences if not is_valid(s.words)} == TREES.keys()


@pytest.mark.parametrize(
    ("changes", "relations"),
    [
        ([(2.0, 2, 1, "iobj"), (1.0, 3, 1, "obl")], ["obj", "obl"]),
        ([(0.1, 2, 1, "obj:lvc"), (0.2, 2, 3, "conj"), (3.0, 2, 1, "iobj")], ["iobj", "obj"]),
        ([(MOST_LOSS + 1, 2, 1, "iobj")], ["obj", "obj"]),
    ],
    ids=["the least loss", "no new fault", "not against a sure network"],
)
def test_a_fault_is_mended(changes, relations):
    words = tree(TREES["too-many-objects"]).words
    repair(words, lambda word: [Repair(*own) for own in changes if own[1] == word.id])
    assert [word.deprel for word in words[1:]] == relations


def test_mending_makes_no_cycle():
    words = tree("go/VERB/0:root tea/NOUN/3:conj milk/NOUN/1:obj it/PRON/2:nmod").words
    repair(words, lambda _: [Repair(0, 2, 4, "nmod"), Repair(1, 2, 3, "compound")])
    assert (words[1].head, words[1].deprel) == (3, "compound")


@pytest.mark.parametrize(
    ("passive_subject", "voice"), [("nsubj:pass", "_"), ("nsubj", "Voice=Pass")]
)
def test_a_plain_subject_rules_out_the_passive_only_where_the_treebank_does(passive_subject, voice):
    active = tree("Ann/PROPN/2:nsubj tried/VERB/0:root")
    passive = tree(f"Ann/PROPN/2:{passive_subject} tried/VERB/0:root/Voice=Pass")
    bundles = [("VERB", "_"), ("VERB", "Voice=Pass")]
    agreement = Agreement(bundles, ["nsubj", "nsubj:pass"], learn_clashes([active, passive] * 50))
    odds = agreement.odds(np.array([0, 2]), np.array([1, -1]))[1]
    assert bundles[np.argmax([0, 1] + odds)][1] == voice  # noqa: RUF005
