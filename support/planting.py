"""Plants errors in a treebank, to see whether `check` finds them.

An error in a tree is made in its graph too, so that no mere comparison of the two finds it. Each
kind is a function that spoils a word if it can, and says whether it did.
"""

import random
from collections import Counter

from support.corpora import split_of
from udgraph.conllu import universal

SENTENCES, ERRORS, READ = 1000, 100, 300
# A treebank, its splits, a profile and a model. Neither of the last two has seen that treebank.
PLANTED = {
    "tuning": [
        ("en_gumnc", ["train"], "en", None),
        ("en_gumnc", ["train"], "en", "en-fast"),
        ("et_ewt", ["train"], "et", None),
        ("cs_pdtc", ["train"], "cs", None),
        ("it_isdt", ["dev"], "universal", None),
        ("uk_iu", ["dev"], "universal", None),
    ],
    "measuring": [
        ("en_gumnc", ["dev", "train"], "en", None),
        ("en_gumnc", ["dev", "train"], "en", "en"),
        ("et_ewt", ["test"], "et", None),
        ("bg_btb", ["test"], "universal", None),
        ("pl_pdb", ["test"], "universal", None),
        ("fr_sequoia", ["test"], "universal", None),
    ],
}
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


def to_plant_in(treebank, splits):
    """Tuning takes the start of a `train` file, and measuring takes its end."""
    sentences = split_of(treebank, splits[0])
    for split in splits[1:]:
        sentences += reversed(split_of(treebank, split))
    return sentences[:SENTENCES]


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
        if other not in word.subtree
    ]
    return choices.choice(options) if options else None


def wrong_head(sentence, word, choices):
    if is_plain(word) and (head := other_head(sentence, word, choices)):
        word.head = head
        return store(word, [(str(head), edges_of(word)[0][1])])
    return False


def relabel(word, label):
    ending = edges_of(word)[0][1].removeprefix(word.deprel)
    word.deprel = label
    keeps_marker = universal(label) in ("obl", "nmod", "acl", "advcl")
    return store(word, [(str(word.head), label + ending * keeps_marker)])


def wrong_label(sentence, word, choices):
    if is_plain(word) and (label := confusion(universal(word.deprel), CONFUSED_LABELS, choices)):
        return relabel(word, label)
    return False


def swapped_label(sentence, word, choices):
    """The label of another word with the same tag, so that the tag does not give it away."""
    other = choices.choice(sentence.words)
    is_different = universal(other.deprel) not in (universal(word.deprel), "root")
    if is_plain(word) and other.upos == word.upos and is_different:
        return relabel(word, other.deprel)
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
MIXED = IN_TREES + IN_GRAPHS
LABELS_AND_EDGES = [swapped_label, missing_edge]


def plant(sentences, kinds, seed=0):
    """One error in each of some sentences. Returns their kinds, by sentence and word."""
    choices, planted = random.Random(seed), {}
    free = [index for index, sentence in enumerate(sentences) if not sentence.empty_nodes]
    for kind in kinds * (ERRORS // len(kinds)):
        while True:
            index = choices.choice(free)
            word = choices.choice(sentences[index].words)
            if word.upos != "PUNCT" and kind(sentences[index], word, choices):
                break
        free.remove(index)
        planted[index, word.id] = kind
    return planted


def found_kinds(sentences, planted, findings):
    """How many errors of each kind are among the first findings."""
    places = {id(sentence): index for index, sentence in enumerate(sentences)}
    first = {(places[id(finding.sentence)], finding.word) for finding in findings[:READ]}
    return Counter(planted[place] for place in first if place in planted)
