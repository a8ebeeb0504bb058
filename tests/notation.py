"""Sentences as a linguist would jot them down.

A word is `form/UPOS/head:relation`, with `=lemma` after the form and `/FEATS` at the end if needed.
"""

from hypothesis import strategies

from udgraph.conllu import Sentence, Word, to_conllu
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.reader import parse_block
from udgraph.conllu.tree import RELATIONS


def tree(text, sent_id="s1"):
    words = []
    for number, item in enumerate(text.split(), 1):
        name, upos, arc, *feats = item.split("/")
        form, _, lemma = name.partition("=")
        head, _, deprel = arc.partition(":")
        cells = form, lemma or form.lower(), upos, "_", "".join(feats) or "_", int(head), deprel
        words.append(Word(number, *cells))
    return with_comments(words, sent_id)


def flat(*forms):
    """Any forms, under the first as their verb."""
    words = [Word(n, form, form, "NOUN", head=1, deprel="obj") for n, form in enumerate(forms, 1)]
    words[0].upos, words[0].head, words[0].deprel = "VERB", 0, "root"
    return with_comments(words, "s1")


def with_comments(words, sent_id):
    return Sentence(
        words, [f"# sent_id = {sent_id}", f"# text = {' '.join(w.form for w in words)}"]
    )


def added(sentence):
    """The edges beyond the tree, each as `label(head, dependent)`. Empty nodes have brackets."""
    names = {node: f"[{w.form}]" if node[1] else w.form for node, w in sentence.nodes()}
    edges = set(enhanced_edges(sentence)) - set(basic_edges(sentence))
    return {f"{label}({names.get(head, 'ROOT')}, {names[node]})" for head, node, label in edges}


def conllu(*sentences):
    return "".join(map(to_conllu, sentences))


def from_conllu(text):
    return [parse_block(block) for block in split_blocks(text.split("\n"))]


_ODD_RELATIONS = ["conj", "orphan", "xcomp", "acl:relcl", "nsubj", "obj", "case", "cc"] * 4
_WORDS = ["who", "that", "to", "and", "see", "Ann", "5", "’s", "&", "a-b", "ஆக"]
_FEATS = ["_", "PronType=Rel", "Case=Gen", "Case=Acc,Nom", "Voice=Pass", "VerbForm=Part"]


@strategies.composite
def random_trees(draw):
    """Well-formed trees that no grammar would allow."""
    order = draw(strategies.permutations(range(1, draw(strategies.integers(1, 12)) + 1)))
    choices = _WORDS, ["VERB", "NOUN", "PRON", "ADP", "ADV"], _FEATS
    relations = strategies.sampled_from(_ODD_RELATIONS + sorted(RELATIONS - {"root"}))
    words = []
    for rank, number in enumerate(order):
        form, upos, feats = (draw(strategies.sampled_from(options)) for options in choices)
        head, deprel = (
            (draw(strategies.sampled_from(order[:rank])), draw(relations)) if rank else (0, "root")
        )
        words.append(Word(number, form, form, upos, "_", feats, head, deprel))
    return with_comments(sorted(words, key=lambda word: word.id), "s1")


CONTROL = "Ann/PROPN/2:nsubj wants=want/VERB/0:root to/PART/4:mark sing/VERB/2:xcomp"
OBJECT_CONTROL = """Ann/PROPN/2:nsubj persuaded=persuade/VERB/0:root Bob/PROPN/2:obj to/PART/5:mark
    try/VERB/2:xcomp/VerbForm=Inf to/PART/7:mark sing/VERB/5:xcomp/VerbForm=Inf"""
GAPPING = """Ann/PROPN/2:nsubj likes=like/VERB/0:root tea/NOUN/2:obj and/CCONJ/5:cc
    Bob/PROPN/2:conj coffee/NOUN/5:orphan"""
RELATIVE = """the/DET/2:det boy/NOUN/5:nsubj who/PRON/4:nsubj/PronType=Rel
    lived=live/VERB/2:acl:relcl sleeps=sleep/VERB/0:root"""
REPORTED = """Ann/PROPN/2:nsubj said=say/VERB/0:root that/SCONJ/5:mark Bob/PROPN/5:nsubj
    left=leave/VERB/2:ccomp"""
