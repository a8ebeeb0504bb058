"""Checks a treebank: gathers every kind of candidate, and ranks them."""

from collections.abc import Iterable

from udgraph.checking.columns import Columns
from udgraph.checking.findings import Finding, ranked
from udgraph.checking.graphs import graph_candidates
from udgraph.checking.second_opinion import Opinion
from udgraph.checking.variation import odd_heads, odd_values, varied_repeats
from udgraph.conllu import Sentence, check_tree
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.treebanks import treebank_and_split
from udgraph.enhancement.profile import load_profile
from udgraph.errors import expect
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import profile_language, profile_names
from udgraph.models.choice import language_profile


def check(
    sentences: StrPath | Iterable[Sentence],
    profile: StrPath | None = None,
    *,
    model: StrPath | None = None,
) -> list[Finding]:
    """The likely annotation errors in a treebank, the most likely first. It is not changed.

    Without a `profile`, a file with a UD name, such as `fi_tdt-ud-dev.conllu`, has that of its
    treebank or language. A parser's `model` adds a second opinion on heads, labels and tags.
    """
    stream = sentences_in(sentences, "sentences")
    expect(model, (*PATH_TYPES, type(None)), "model", "a name or a path")
    chosen = None if profile is None else load_profile(profile)
    trees = list(stream)
    for tree in trees:
        check_tree(tree)
    treebank = _treebank_of(trees) if profile is None else ""
    language = treebank.partition("_")[0] if profile is None else profile_language(profile)
    name = treebank if treebank in profile_names() else language_profile(language)
    opinion = None if model is None else Opinion(model, language, treebank or str(profile))
    if not trees:
        return []
    columns = Columns(trees)
    candidates = [*odd_values(columns), *odd_heads(columns), *varied_repeats(columns)]
    if opinion:
        candidates = opinion.weigh(candidates, trees)
    candidates += graph_candidates(trees, chosen or load_profile(name))
    return ranked(candidates, trees)


def _treebank_of(sentences: list[Sentence]) -> str:
    """The code in the files' names, if they all have the same one."""
    named = {treebank_and_split(source) for source in {s.source for s in sentences}}
    codes = {code if split and "_" in code else "" for code, split in named}
    return codes.pop() if len(codes) == 1 else ""
