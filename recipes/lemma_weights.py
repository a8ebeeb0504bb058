"""Fits the weights in parse/lemma/ranking.py, and prints them: python -m recipes.lemma_weights

In each language of `large-nc` that has a dictionary, the lexicon forgets the end of the main
treebank's `dev` file. The words that are then unseen, with their gold tags, are the examples.
"""

import gc
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from support.corpora import DATA, REPOSITORY, split_of
from udgraph.models.folder import Folder
from udgraph.models.manifest import Manifest
from udgraph.parse.lemma.lemmatiser import Lemmatiser, _kind
from udgraph.parse.lexicon import with_kin, without_stress
from udgraph.parse.model import read_dictionary, read_lexicons

MODEL = REPOSITORY / "packages/udgraph-large-nc/src/udgraph_large_nc"
MOST_WORDS, MOST_SHARE = 6000, 0.4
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
    kept = [row for row, entry in pairs if entry.times > gone[entry[:5]]]
    dictionary = read_dictionary(folder, treebank[:2])
    return Lemmatiser([replace(main, words=kept), *others], dictionary), gone


def examples(lemmatiser, words):
    """Each is a name for its weights, and the options, each with whether it is right."""
    marks = lemmatiser._marks
    for form, lemma, upos, feats, _ in words:
        if lemma == "_" or not form[0].isalpha() or lemmatiser._look_up(form, upos, feats):
            continue
        bare, is_verb = marks.bare(lemma), upos in ("VERB", "AUX")
        ranker = lemmatiser._ranker(_kind(upos))
        options = ranker.candidates(marks.bare(without_stress(form)), feats)
        yield "verbs" if is_verb else "others", [(o == bare, options[o]) for o in options]
        if marks._joints and bare not in marks._spellings and "-" not in lemma:
            parts = lemma.lower().split(marks._joiner)
            joints = set(np.cumsum(list(map(len, parts[:-1]))).tolist())
            for word, places in [(bare, joints), *((part, ()) for part in parts if joints)]:
                if cuts := marks._joints.cuts(word, upos):
                    whole = not places, dict.fromkeys(next(iter(cuts.values())), 0)
                    yield "joints", [whole, *((cut in places, cuts[cut]) for cut in cuts)]


def fit(choices):
    """Conditional logistic regression, in which any right option counts."""
    choices = [options for options in choices if any(is_right for is_right, _ in options)]
    rows = [row for options in choices for row in options]
    values = np.array([list(evidence.values()) for _, evidence in rows], float)
    is_right, sizes = np.array([row[0] for row in rows]), list(map(len, choices))
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights):
        scores = values @ weights
        chances = np.exp(scores - np.logaddexp.reduceat(scores, starts)[owners])
        right = np.add.reduceat(chances * is_right, starts)
        slopes = chances * (right[owners] - is_right) / (right[owners] + NOISE)
        return weights @ weights / 4 - np.log(right + NOISE).sum(), values.T @ slopes + weights / 2

    weights = minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(rows[0][1], weights.round(2).tolist(), strict=True))


def report(found):
    verbs, others, joints = (
        fit(options for name, options in found if name == wanted)
        for wanted in ("verbs", "others", "joints")
    )
    return {name: (verbs[name], others[name]) for name in verbs}, joints


def main():
    gc.disable()
    folder, found = Folder(MODEL, Manifest.read(MODEL, "parser")), []
    mains = {entry["language"]: name for name, entry in reversed(folder.manifest.treebanks.items())}
    for language, treebank in sorted(mains.items()):
        if read_dictionary(folder, language):
            found += examples(*held_out(folder, treebank))
    print(*report(found), sep="\n")


if __name__ == "__main__":
    main()
