"""Enhanced graphs for Stanza's documents."""

from typing import Any

from udgraph.conllu import Sentence, Word
from udgraph.conllu.nodes import NO_HEAD
from udgraph.enhancement.enhancer import enhance
from udgraph.errors import expect, require_extra
from udgraph.files import StrPath
from udgraph.models.choice import language_profile


def enhance_stanza(document: Any, profile: StrPath | None = None) -> Any:
    """Fill in `deps` and `empty_words` of a parsed `stanza.Document`, and return it.

    The profile is that of the document's language by default.
    """
    require_extra("stanza", "enhance_stanza", "stanza")
    from stanza.models.common.doc import Document
    from stanza.models.common.doc import Word as StanzaWord

    expect(document, Document, "document", "a stanza.Document")
    trees = [Sentence([_word(word) for word in theirs.words]) for theirs in document.sentences]
    graphs = enhance(trees, profile or language_profile(document.lang))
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


def _word(word: Any) -> Word:
    lemma, upos, xpos, feats = (
        cell or "_" for cell in (word.lemma, word.upos, word.xpos, word.feats)
    )
    head = NO_HEAD if word.head is None else word.head
    return Word(word.id, word.text, lemma, upos, xpos, feats, head, word.deprel or "_")
