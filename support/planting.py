"""Plants errors in a treebank, to see whether `check` finds them."""

import random
from collections import Counter

import udgraph
from udgraph.checking.variation import is_below
from udgraph.conllu import universal

SENTENCES, ERRORS, READ = 1000, 100, 300
CONFUSED_LABELS = [
    *("nsubj obj", "obj obl", "obl nmod", "ccomp xcomp", "advcl acl", "amod compound"),
    *("case mark", "aux cop", "conj appos", "det amod", "advmod obl", "advcl ccomp"),
]
CONFUSED_TAGS = [
    "NOUN PROPN",
    "NOUN VERB",
    "ADJ ADV",
    "ADJ NOUN",
    "AUX VERB",
    "ADP SCONJ",
    "DET PRON",
]


def confusion(value, pairs, choices):
    others = [b for pair in pairs for a, b in (pair.split(), pair.split()[::-1]) if a == value]
    return choices.choice(others) if others else None


def edges_of(word):
    return [tuple(item.split(":", 1)) for item in word.deps.split("|")]


def store(word, edges):
    word.deps = "|".join(map(":".join, sorted(edges, key=lambda edge: (float(edge[0]), edge[1]))))
    return True


def is_plain(word):
    return word.head and [head for head, _ in edges_of(word)] == [str(word.head)]


def other_head(sentence, word, choices, reach=6):
    """A content word nearby that makes no cycle."""
    near = sentence.words[max(word.id - 1 - reach, 0) : word.id + reach]
    taken = {head for head, _ in edges_of(word)}
    options = [
        other.id
        for other in near
        if other.upos in ("NOUN", "PROPN", "VERB", "ADJ") and str(other.id) not in taken
        if not is_below(other.id, word.id, sentence)
    ]
    return choices.choice(options) if options else None


def wrong_head(sentence, word, choices):
    if is_plain(word) and (head := other_head(sentence, word, choices)):
        word.head = head
        return store(word, [(str(head), edges_of(word)[0][1])])
    return False


def wrong_label(sentence, word, choices):
    if is_plain(word) and (label := confusion(universal(word.deprel), CONFUSED_LABELS, choices)):
        ending = edges_of(word)[0][1].removeprefix(word.deprel)
        word.deprel = label
        return store(
            word, [(str(word.head), label + ending * (label in ("obl", "nmod", "acl", "advcl")))]
        )
    return False


def wrong_tag(sentence, word, choices):
    if tag := confusion(word.upos, CONFUSED_TAGS, choices):
        word.upos = tag
        return True
    return False


def added_edges(word):
    return [edge for edge in edges_of(word) if edge[0] != str(word.head) and edge[1] != "ref"]


def missing_edge(sentence, word, choices):
    if "|" in word.deps and (edges := added_edges(word)):
        return store(word, set(edges_of(word)) - {choices.choice(edges)})
    return False


def extra_edge(sentence, word, choices):
    if word.upos in ("NOUN", "PROPN", "PRON") and (head := other_head(sentence, word, choices)):
        return store(word, [*edges_of(word), (str(head), choices.choice(["nsubj", "obj", "obl"]))])
    return False


def misplaced_edge(sentence, word, choices):
    if (edges := added_edges(word)) and (head := other_head(sentence, word, choices)):
        return store(word, {*edges_of(word), (str(head), edges[0][1])} - {edges[0]})
    return False


def wrong_edge_label(sentence, word, choices):
    """A marker is lost or is another, or an added edge has another relation."""
    head, label = edge = choices.choice(edges_of(word))
    if label.startswith(f"{word.deprel}:") and head == str(word.head):
        markers = [w.lemma.lower() for w in sentence.words if w.upos == "ADP" and w.lemma.isalpha()]
        new = choices.choice([word.deprel, *(f"{word.deprel}:{marker}" for marker in markers[:1])])
    else:
        new = edge in added_edges(word) and confusion(universal(label), CONFUSED_LABELS, choices)
    if new and new != label:
        return store(word, {*edges_of(word), (head, new)} - {edge})
    return False


def stale_edge(sentence, word, choices):
    if is_plain(word) and (head := other_head(sentence, word, choices)):
        return store(word, [(str(head), edges_of(word)[0][1])])
    return False


IN_TREES = [wrong_head, wrong_label, wrong_head, wrong_label, wrong_tag]
IN_GRAPHS = [missing_edge, extra_edge, misplaced_edge, wrong_edge_label, stale_edge]


def plant(sentences, seed=0):
    """One error in each of some sentences. Returns their kinds, by sentence and word."""
    choices, planted = random.Random(seed), {}
    free = [index for index, sentence in enumerate(sentences) if not sentence.empty_nodes]
    for kind in (IN_TREES + IN_GRAPHS) * (ERRORS // 10):
        while True:
            index = choices.choice(free)
            word = choices.choice(sentences[index].words)
            if word.upos != "PUNCT" and kind(sentences[index], word, choices):
                break
        free.remove(index)
        planted[index, word.id] = kind
    return planted


def found_kinds(sentences, planted, profile, model=None):
    places = {id(sentence): index for index, sentence in enumerate(sentences)}
    findings = udgraph.check(sentences, profile, model=model)
    first = [(places[id(finding.sentence)], finding.word) for finding in findings[:READ]]
    return Counter(planted[place] for place in first if place in planted), len(findings)
