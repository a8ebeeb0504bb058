"""Enhanced graphs for Stanza's documents."""

from itertools import groupby
from typing import Any

from udgraph.conllu import Sentence, Word
from udgraph.conllu.nodes import NO_HEAD
from udgraph.enhancement.enhancer import enhance
from udgraph.errors import expect, require_extra
from udgraph.files import StrPath
from udgraph.models.catalogue import UNIVERSAL
from udgraph.models.choice import Chooser, language_profile
from udgraph.models.identification import LanguageIdentifier


def enhance_stanza(document: Any, profile: StrPath | None = None) -> Any:
    """Fill in `deps` and `empty_words` of a parsed `stanza.Document`, and return it.

    The profile is that of each sentence's language by default. Stanza mostly leaves
    `Document.lang` empty, and the language is then told from the words.
    """
    require_extra("stanza", "enhance_stanza", "stanza")
    from stanza.models.common.doc import Document
    from stanza.models.common.doc import Word as StanzaWord

    expect(document, Document, "document", "a stanza.Document")
    trees = [Sentence([_word(word) for word in theirs.words]) for theirs in document.sentences]
    graphs = _enhanced(trees, profile or (document.lang and language_profile(document.lang)))
    for theirs, graph in zip(document.sentences, graphs, strict=True):
        theirs.enhanced_dependencies.clear()
        theirs.empty_words = []
        for node in graph.empty_nodes:
            cells = {"text": node.form, "lemma": node.lemma, "upos": node.upos, "xpos": node.xpos}
            cells |= {"feats": node.feats, "deps": node.deps, "misc": node.misc}
            entry = {name: cell for name, cell in cells.items() if cell != "_" or name == "text"}
            theirs.empty_words.append(StanzaWord(theirs, {"id": node.id, **entry}))
        for target, word in zip(theirs.words, graph.words, strict=True):
            target.deps = word.deps
    return document


def _enhanced(trees: list[Sentence], profile: StrPath | None) -> list[Sentence]:
    if profile or not trees:
        return enhance(trees, profile or UNIVERSAL)
    languages = LanguageIdentifier(Chooser()).languages([tree.text for tree in trees])
    graphs: list[Sentence] = []
    for language, pairs in groupby(zip(languages, trees, strict=True), lambda pair: pair[0]):
        graphs += enhance([tree for _, tree in pairs], language_profile(language))
    return graphs


def _word(word: Any) -> Word:
    lemma, upos, xpos, feats = (
        cell or "_" for cell in (word.lemma, word.upos, word.xpos, word.feats)
    )
    head = NO_HEAD if word.head is None else word.head
    return Word(word.id, word.text, lemma, upos, xpos, feats, head, word.deprel or "_")
