"""A whole run of `train enhancer`: from treebank files to a profile's folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from udgraph.conllu import Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges, has_graph
from udgraph.conllu.treebanks import Treebank, hold_out, read_treebanks
from udgraph.enhancement.profile import Profile, load_profile
from udgraph.enhancement.summary import counted
from udgraph.errors import InputError
from udgraph.files import remove_scratch
from udgraph.models.catalogue import UNIVERSAL
from udgraph.models.manifest import FORMATS, Manifest, file_names, prepare_folder
from udgraph.outputs import check_model_folder
from udgraph.train.enhancer.learning import THRESHOLDS, adapt_profile, learn_profile, tune

_FOLDS = 5
_FEW = 300
"""With fewer sentences, each is scored in turn, and `universal` decides what they do not show."""
_LEAST_TO_TUNE = 100

_Fold = tuple[Sequence[Sentence], Sequence[Sentence]]
"""The sentences to learn from, and those to score."""


def train_enhancer(
    train_files: Sequence[str], dev_files: Sequence[str], folder: Path, licence: str
) -> Manifest:
    """The profile is a copy of `universal` if what is learned does worse on held-out sentences.

    Without `dev_files`, those sentences are then learned from as well.
    """
    check_model_folder(folder, "profile")
    train = [_with_graphs(treebank) for treebank in read_treebanks(train_files)]
    everything = _sentences(train)
    dev = _sentences([_with_graphs(treebank) for treebank in read_treebanks(dev_files)])
    splits = [(everything, dev)] if dev else _folds(train)
    scored = sum(len(held_out) for _, held_out in splits)
    prepare_folder(folder)
    remove_scratch(folder)
    name, universal = folder.resolve().name, load_profile(UNIVERSAL)
    learn = partial(_learn, name=name, universal=universal)
    folds = [(learn(rest), held_out) for rest, held_out in splits]
    threshold, scores = tune(folds, THRESHOLDS if scored >= _LEAST_TO_TUNE else [0.5])
    _, baseline = tune([(universal, part) for _, part in splits], [universal.threshold])
    is_better = scores["ELAS"] >= baseline["ELAS"]
    if is_better:
        profile = replace(folds[0][0] if dev else learn(everything), threshold=threshold)
    else:
        profile, scores = universal, baseline
    languages = sorted({treebank.language for treebank in train})
    data = file_names(treebank.path for treebank in train)
    settings = {"scored_sentences": scored, "universal_scores": baseline, "learned": is_better}
    manifest = Manifest("profile", FORMATS["profile"], languages, data, licence, scores, settings)
    profile.save(folder, manifest)
    return manifest


def describe_score(manifest: Manifest) -> str:
    settings = manifest.settings
    basis = f"The score rests on {counted(settings['scored_sentences'], 'held-out sentence')}"
    if not settings["learned"]:
        return f"{basis}. What was learned did worse than {UNIVERSAL}, so the profile follows that."
    return (
        f"{basis}, on which {UNIVERSAL} has {100 * settings['universal_scores']['ELAS']:.2f} ELAS."
    )


def _learn(sentences: Sequence[Sentence], name: str, universal: Profile) -> Profile:
    if len(sentences) < _FEW:
        return adapt_profile(sentences, name, universal)
    return learn_profile(sentences, name, universal.matcher, universal.edges)


def _folds(treebanks: list[Treebank]) -> list[_Fold]:
    sentences = _sentences(treebanks)
    if 1 < len(sentences) < _FEW:
        cuts = sorted({len(sentences) * index // _FOLDS for index in range(_FOLDS + 1)})
        return [(sentences[:a] + sentences[b:], sentences[a:b]) for a, b in pairwise(cuts)]
    held_out = _sentences([hold_out(treebank) for treebank in treebanks])
    return [(_sentences(treebanks), held_out)]


def _with_graphs(treebank: Treebank) -> Treebank:
    treebank.sentences = [sentence for sentence in treebank.sentences if has_graph(sentence)]
    if all(enhanced_edges(s) == basic_edges(s) for s in treebank.sentences):
        raise InputError(
            f"{treebank.path}: there are no enhanced graphs to learn from; DEPS is blank or only "
            "repeats the tree. Run `udgraph enhance` on it, correct the result, and train on that."
        )
    return treebank


def _sentences(treebanks: list[Treebank]) -> list[Sentence]:
    return [sentence for treebank in treebanks for sentence in treebank.sentences]
