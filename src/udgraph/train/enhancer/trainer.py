"""A whole run of `train enhancer`: from treebank files to a profile's folder."""

from collections.abc import Sequence
from pathlib import Path

from udgraph.conllu import Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges, has_graph
from udgraph.conllu.treebanks import Treebank, hold_out, read_treebanks
from udgraph.enhancement.profile import UNIVERSAL, load_profile
from udgraph.errors import InputError
from udgraph.files import remove_scratch
from udgraph.manifest import FORMATS, Manifest, file_names, prepare_folder
from udgraph.outputs import check_model_folder
from udgraph.train.enhancer.learning import learn_profile, tune


def train_enhancer(
    train_files: Sequence[str], dev_files: Sequence[str], folder: Path, licence: str
) -> Manifest:
    """Without `dev_files`, a tenth is held out for the score, and then learned from as well."""
    check_model_folder(folder, "profile")
    train = [_with_graphs(treebank) for treebank in read_treebanks(train_files)]
    everything = _sentences(train)
    dev = [_with_graphs(treebank) for treebank in read_treebanks(dev_files)]
    dev = dev or [hold_out(treebank) for treebank in train]
    prepare_folder(folder)
    remove_scratch(folder)
    name, matcher = folder.resolve().name, load_profile(UNIVERSAL).matcher
    profile = learn_profile(_sentences(train), name, matcher)
    threshold, scores = tune([(profile, _sentences(dev))])
    if not dev_files:
        profile = learn_profile(everything, name, matcher)
    profile.threshold = threshold
    languages = sorted({treebank.language for treebank in train})
    data = file_names(treebank.path for treebank in train)
    manifest = Manifest("profile", FORMATS["profile"], languages, data, licence, scores)
    profile.save(folder, manifest)
    return manifest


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
