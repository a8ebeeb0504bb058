"""Builds trees and graphs for the model-labelled sentences of gapping_sentences.txt.

A line is a full clause and, after each `|`, a gapped one. `rel[...]` is a phrase, and `rel^[...]`
one that belongs to the elided `xcomp`. `/J` marks an adjective, `/R` an adverb and `/V` a verb.
"""

import re
from itertools import pairwise
from pathlib import Path

from udgraph.conllu import Edge, EmptyNode, Sentence, Word, universal
from udgraph.conllu.graph import basic_edges, store_edges

_CLOSED = {
    "DET": "a an the this each another some",
    "ADP": "in on at to for of by from with into under as without along behind near since after "
    "before during against among about toward",
    "PRON": "he she i it we you they her his its my their those nobody everyone",
    "NUM": "one two three four five six nine ten twelve twenty thirty million",
    "AUX": "is was were are will would can should be has have",
    "SYM": "$ %",
    "CCONJ": "and but or",
}
_TAGS = {word: tag for tag, words in _CLOSED.items() for word in words.split()}
_MODIFIERS = {"DET": "det", "ADP": "case", "PRON": "nmod:poss", "NUM": "nummod"}
_MODIFIERS |= {"ADJ": "amod", "ADV": "advmod"}
_PROMOTION = ["nsubj", "obj", "iobj", "obl", "advmod", "xcomp"]
TRAINING_FILE = Path(__file__).with_name("gapping_sentences.txt")
_ITEM = re.compile(r"([a-z:]+)(\^*)\[(.+?)\]|(\S+)")


def gapping_sentences(path=TRAINING_FILE):
    lines = path.read_text("utf-8").splitlines()
    return [_sentence(line) for line in lines if not line.startswith("#")]


def _sentence(line):
    sentence = Sentence([])
    full, *gapped = line.split("|")
    verbs = _full_clause(sentence, full)
    arguments = [w for w in sentence.words if universal(w.deprel) in ("nsubj", "obj")]
    restored = [edge for text in gapped for edge in _gapped_clause(sentence, text, verbs)]
    remnants = {edge.dependent for edge in restored}
    _attach(_add(sentence, ".", "PUNCT"), verbs[0], "punct")
    kept = [edge for edge in basic_edges(sentence) if edge.dependent not in remnants]
    store_edges(sentence, [*kept, *restored, *_shared(arguments, restored, verbs)])
    return sentence


def _shared(arguments, restored, verbs):
    """A copy has the subject and the object that no remnant replaces, and controls its xcomp."""
    for copy in (edge.dependent for edge in restored if edge.label == "conj"):
        by_role = {universal(edge.label): edge for edge in restored if edge.head == copy}
        for word in arguments:
            if word.head == verbs[0].id and universal(word.deprel) not in by_role:
                by_role[universal(word.deprel)] = Edge(copy, (word.id, 0), word.deprel)
        yield from by_role.values()
        for _, node, label in restored:
            if label == "xcomp" and node[1] and node[0] == copy[0]:
                yield Edge(node, by_role["nsubj"].dependent, "nsubj:xsubj")


def _full_clause(sentence, text):
    verbs, waiting = [], []
    for relation, _, phrase, form in _ITEM.findall(text):
        if phrase:
            head = _phrase(sentence, phrase)
            if verbs:
                _attach(head, verbs[-1], relation)
            else:
                waiting.append((head, relation))
        elif form == "to":
            waiting.append((_add(sentence, form, "PART"), "mark"))
        elif form in _TAGS:
            waiting.append((_add(sentence, form), "aux"))
        else:
            verb = _add(sentence, form, "VERB")
            verb.head, verb.deprel = (verbs[-1].id, "xcomp") if verbs else (0, "root")
            verbs.append(verb)
            while waiting:
                word, relation = waiting.pop()
                _attach(word, verb, relation)
    return verbs


def _gapped_clause(sentence, text, verbs):
    """Adds the clause's words, and returns the edges that the graph has in place of theirs."""
    parts = [(_add(sentence, ",", "PUNCT"), "punct", 0)]
    for relation, level, phrase, form in _ITEM.findall(text):
        word = _phrase(sentence, phrase) if phrase else _add(sentence, form)
        parts.append((word, relation or "cc", len(level)))
    ranks = {
        w.id: _PROMOTION.index(r.split(":")[0]) for w, r, _ in parts if r not in ("cc", "punct")
    }
    promoted = sentence.words[min(ranks, key=ranks.get) - 1]
    edges, copies = [], []
    for verb in verbs[: max(level for _, _, level in parts) + 1]:
        node = (promoted.id, len(copies) + 1)
        sentence.empty_nodes.append(EmptyNode(node, verb.form, verb.lemma, verb.upos))
        edges.append(
            Edge(copies[-1], node, "xcomp") if copies else Edge((verb.id, 0), node, "conj")
        )
        copies.append(node)
    for word, relation, level in parts:
        _attach(word, promoted, "orphan" if word.id in ranks else relation)
        edges.append(Edge(copies[level], (word.id, 0), relation))
    _attach(promoted, verbs[0], "conj")
    return edges


def _phrase(sentence, text):
    """A phrase's head. A preposition after a noun opens a phrase that modifies it."""
    groups = [[]]
    for form in text.split():
        word = _add(sentence, form)
        if word.upos == "ADP" and any(other.upos != "ADV" for other in groups[-1]):
            groups.append([])
        groups[-1].append(word)
    heads = [next((w for w in group if w.form == "$"), group[-1]) for group in groups]
    for group, head in zip(groups, heads, strict=True):
        for word in group:
            _attach(word, head, _MODIFIERS.get(word.upos, "compound"))
    for above, head in pairwise(heads):
        _attach(head, above, "nmod")
    return heads[0]


def _add(sentence, text, upos=None):
    form, _, mark = text.partition("/")
    guess = "NUM" if form[0].isdigit() else "PROPN" if form[0].isupper() else "NOUN"
    upos = upos or {"J": "ADJ", "R": "ADV"}.get(mark) or _TAGS.get(form.lower(), guess)
    sentence.words.append(Word(len(sentence.words) + 1, form, form.lower(), upos))
    return sentence.words[-1]


def _attach(word, head, relation):
    word.head, word.deprel = head.id, relation
