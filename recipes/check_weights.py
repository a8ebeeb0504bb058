"""Fits the weights of `checking/ranking.py`, and prints them: python -m recipes.check_weights

A candidate is right if its cell has a planted error, or if a later release has corrected it. The
files are those that `support/planting.py` and `support/revisions.py` set aside for tuning.
"""

from collections import defaultdict

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from support import planting
from support.revisions import CORRECTED, Revision
from udgraph.checking.checker import profile_for
from udgraph.checking.columns import Columns
from udgraph.checking.graphs import MISFIT, MISSING, GraphChecker
from udgraph.checking.second_opinion import ScoringParser
from udgraph.checking.trees import TreeChecker

PLANTED_IN = {
    "HEAD": [planting.wrong_head],
    "DEPREL": [planting.wrong_label, planting.swapped_label],
    "UPOS": [planting.wrong_tag],
    "DEPS": planting.IN_GRAPHS,
}
OFFSET = 1.5
"""In log-odds. UD 2.2 has far more errors than are planted, and the scores lie between the two."""
REAL_WEIGHT = 0.1
"""So that the many real errors do not drown the few planted ones."""
FOR_THE_RIVAL = ("rival", "crosses", "frequency")


def candidates(sentences, profile, model):
    """Each with its group, its column, the place of its sentence, its word and its signals."""
    columns = Columns(sentences)
    opinion = model and ScoringParser(model, profile, profile).opinion(sentences, columns)
    for rivals in TreeChecker(columns, opinion).rivals():
        for row, index in enumerate(rivals.words):
            signals = {name: float(values[row]) for name, values in rivals.signals.items()}
            place = columns.sentence[index]
            yield rivals.column, rivals.column, place, columns.words[index], signals
    graphs = GraphChecker([] if model else sentences, profile_for(sentences, profile))
    for deviation in graphs.deviations():
        kind, place, (number, _), *_ = deviation
        if kind not in (MISFIT, MISSING):
            yield kind, "DEPS", place, sentences[place].words[number - 1], graphs.signals(deviation)


def examples():
    """Each with its group, its signals, whether it is right, and the name of its file."""
    for treebank, splits, profile, model in planting.PLANTED["tuning"]:
        for kinds in (planting.LABELS_AND_EDGES, planting.MIXED):
            sentences = planting.to_plant_in(treebank, splits)
            errors = planting.plant(sentences, kinds)
            for group, column, place, word, signals in candidates(sentences, profile, model):
                if set(PLANTED_IN.get(column, ())) & set(kinds):
                    is_right = errors.get((place, word.id)) in PLANTED_IN[column]
                    yield group, signals, is_right, f"planted {treebank} {model} {len(kinds)}"
    for treebank, split, model in CORRECTED["tuning"]:
        revision = Revision(treebank, split)
        for group, column, _, word, signals in candidates(revision.old, treebank[:2], model):
            if (is_right := revision.is_corrected(word, column)) is not None:
                yield group, signals, is_right, f"corrected {treebank} {model}"


def fit(group):
    """A logistic regression with an L2 penalty. No evidence may count against its side."""
    names = list(group[0][0])
    features = np.array([[1, *signals.values()] for signals, _, _ in group])
    is_right = np.array([is_right for _, is_right, _ in group])
    is_real = np.array([file.startswith("corrected") for _, _, file in group])
    offset = np.where(is_real, OFFSET, -OFFSET)
    weight = np.where(is_real & (not is_real.all()), REAL_WEIGHT, 1)

    def loss(weights):
        scores, penalised = features @ weights + offset, np.r_[0, weights[1:]]
        value = weight @ (np.logaddexp(0, scores) - is_right * scores) + penalised @ penalised
        return value, features.T @ (weight * (expit(scores) - is_right)) + 2 * penalised

    bounds = [(0, None) if name.endswith(FOR_THE_RIVAL) else (None, 0) for name in names]
    start = np.zeros(len(names) + 1)
    weights = minimize(loss, start, jac=True, bounds=[(None, None), *bounds]).x.round(1).tolist()
    return {name: w for name, w in zip(["bias", *names], weights, strict=True) if w}


if __name__ == "__main__":
    groups = defaultdict(list)
    for name, *example in examples():
        groups[name].append(example)
    print({name: fit(group) for name, group in groups.items()})
