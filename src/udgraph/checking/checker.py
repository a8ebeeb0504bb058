"""Checks a treebank: gathers the candidate corrections of its trees and graphs, and ranks them."""

from collections.abc import Iterable, Sequence

from udgraph.checking.columns import Columns
from udgraph.checking.corrections import Corrector
from udgraph.checking.decisions import Dismissals, read_decisions
from udgraph.checking.findings import Finding, ranked
from udgraph.checking.graphs import GraphChecker, adapted
from udgraph.checking.second_opinion import ScoringParser
from udgraph.checking.trees import TreeChecker
from udgraph.conllu import Sentence, check_tree
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.treebanks import treebank_and_split
from udgraph.enhancement.profile import Profile, load_profile
from udgraph.errors import expect
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import profile_language, profile_names
from udgraph.models.choice import language_profile


def check(
    sentences: StrPath | Iterable[Sentence],
    profile: StrPath | None = None,
    *,
    model: StrPath | None = None,
    decisions: StrPath | None = None,
) -> list[Finding]:
    """The likely annotation errors in a treebank, the most likely first. It is not changed.

    Without a `profile`, a file with a UD name, such as `fi_tdt-ud-dev.conllu`, has that of its
    treebank or language. A parser's `model` adds a second opinion on heads, labels and tags. The
    findings that a file of `decisions` dismisses are left out.
    """
    stream = sentences_in(sentences, "sentences")
    expect(model, (*PATH_TYPES, type(None)), "model", "a name or a path")
    expect(decisions, (*PATH_TYPES, type(None)), "decisions", "a path")
    language = None if profile is None else profile_language(profile)
    decided = [] if decisions is None else read_decisions(decisions)
    trees = list(stream)
    for tree in trees:
        check_tree(tree)
    treebank = _treebank_of(trees) if profile is None else str(profile)
    language = treebank.partition("_")[0] if profile is None else language
    parser = None if model is None else ScoringParser(model, language, treebank)
    if not trees:
        return []
    chosen, columns = profile_for(trees, profile), Columns(trees)
    opinion = parser.opinion(trees, columns) if parser else None
    graphs = GraphChecker(trees, chosen)
    candidates = [*TreeChecker(columns, opinion).candidates(), *graphs.candidates()]
    corrector = Corrector(trees, chosen, graphs.agreed)
    return ranked(candidates, trees, corrector, Dismissals(decided, trees).cover)


def profile_for(sentences: Sequence[Sentence], given: StrPath | None) -> Profile:
    if given is None:
        code = _treebank_of(sentences)
        given = code if code in profile_names() else language_profile(code.partition("_")[0])
    return adapted(load_profile(given), sentences)


def _treebank_of(sentences: Sequence[Sentence]) -> str:
    """The code in the files' names, if they all have the same one."""
    named = {treebank_and_split(source) for source in {s.source for s in sentences}}
    codes = {code if split and "_" in code else "" for code, split in named}
    return codes.pop() if len(codes) == 1 else ""
