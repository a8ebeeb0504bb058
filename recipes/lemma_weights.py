"""Fits and prints the weights in parse/lemma/ranking.py and compounds.py.

python -m recipes.lemma_weights

In each language of `large-nc`, the lexicon forgets the end of the main treebank's `dev` file. The
words that are then unseen are the examples. Some get wrong tags, as they would from a tagger.
"""

import gc
import json
import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import accumulate

import numpy as np
from scipy.optimize import minimize

from support.corpora import DATA, REPOSITORY, split_of
from udgraph.models.folder import Folder
from udgraph.models.manifest import Manifest
from udgraph.parse.convention import REVISION
from udgraph.parse.lemma.lemmatiser import Lemmatiser, kind_of
from udgraph.parse.lexicon import Entry, with_kin, without_stress
from udgraph.parse.model import read_dictionary, read_lexicons

MODEL = REPOSITORY / "packages/udgraph-large-nc/src/udgraph_large_nc"
MOST_WORDS, MOST_SHARE = 6000, 0.4
MISTAGGED = 0.15
STEADY_JOINERS = "#", "_"
"""Hungarian has "+" in only some of the verbs that could have it, so it would teach nothing."""
NOISE = 0.01
"""The chance that a gold lemma is a slip, which keeps such examples from pulling hard."""


def held_out(folder, treebank):
    """A lemmatiser that has forgotten some words, and those words."""
    split = "dev" if any(DATA.glob(f"*/{treebank}/*-dev.*")) else "train"
    words = [word for sentence in split_of(treebank, split) for word in sentence.words]
    words = words[-min(MOST_WORDS, int(MOST_SHARE * len(words))) :]
    gone = Counter((w.form, w.lemma, w.upos, w.feats, w.xpos) for w in words)
    main, *others = with_kin(read_lexicons(folder, treebank[:2]), treebank, "lemmas")
    pairs = zip(main.words, main.entries(), strict=True)
    main = replace(main, words=[row for row, entry in pairs if entry.times > gone[entry[:5]]])
    lemmatiser = Lemmatiser([main, *others], read_dictionary(folder, treebank[:2]), REVISION)
    entries = (Entry(*word, times) for word, times in gone.items())
    return lemmatiser, mistagged(entries, main)


def mistagged(words, lexicon):
    """Some words take the FEATS and XPOS of a rare word with the same UPOS and ending."""
    alike, chance = defaultdict(list), random.Random(0)
    for entry in lexicon.entries(row for row in lexicon.words if row[3] == 1):
        alike[entry.upos, entry.form[-2:]].append(entry)
    for word in words:
        if chance.random() < MISTAGGED:
            other = chance.choice(alike[word.upos, word.form[-2:]] or [word])
            word = word._replace(feats=other.feats, xpos=other.xpos)
        yield word


def examples(lemmatiser, words):
    """Each is a name for its weights, and the options, each with whether it is right."""
    marks = lemmatiser.marks
    for form, lemma, upos, feats, xpos, _ in words:
        if lemma == "_" or not form[0].isalpha() or lemmatiser.look_up(form, upos, feats, xpos):
            continue
        bare, kind = marks.bare_lemma(lemma, form, upos), kind_of(upos)
        options = lemmatiser.ranker(kind).candidates(marks.bare(without_stress(form)), feats, xpos)
        yield "verbs" if kind == "VERB" else "others", [(o == bare, options[o]) for o in options]
        if marks.joiner in STEADY_JOINERS and bare not in marks.spellings and "-" not in form:
            parts = marks.written_parts(lemma, form, upos)
            joints = set(accumulate(map(len, parts[:-1])))
            for word, places in [(bare, joints), *((part, ()) for part in parts if joints)]:
                cuts = marks.joints.cuts(word, upos)
                yield "joints", [(not places, {}), *((cut in places, cuts[cut]) for cut in cuts)]


def fit(choices):
    """Conditional logistic regression, in which any right option counts."""
    choices = [options for options in choices if any(is_right for is_right, _ in options)]
    rows = [row for options in choices for row in options]
    names = sorted({name for _, evidence in rows for name in evidence})
    values = np.array([[evidence.get(name, 0) for name in names] for _, evidence in rows], float)
    is_right, sizes = np.array([row[0] for row in rows]), list(map(len, choices))
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights):
        scores = values @ weights
        chances = np.exp(scores - np.logaddexp.reduceat(scores, starts)[owners])
        right = np.add.reduceat(chances * is_right, starts)
        slopes = chances * (right[owners] - is_right) / (right[owners] + NOISE)
        return weights @ weights / 4 - np.log(right + NOISE).sum(), values.T @ slopes + weights / 2

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def all_examples():
    folder, found = Folder(MODEL, Manifest.read(MODEL, "parser")), defaultdict(list)
    mains = {entry["language"]: name for name, entry in reversed(folder.manifest.treebanks.items())}
    for treebank in sorted(mains.values()):
        for name, options in examples(*held_out(folder, treebank)):
            found[name].append(options)
        gc.collect()
    return found


def main():
    gc.disable()
    weights = {name: fit(choices) for name, choices in all_examples().items()}
    for name, weight in weights["verbs"].items():
        print(f'    "{name}": ({weight}, {weights["others"][name]}),')
    print(json.dumps(weights["joints"], indent=4))


if __name__ == "__main__":
    main()
