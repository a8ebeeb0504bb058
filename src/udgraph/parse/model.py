"""A model of the newest format, with its networks open."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from udgraph.conllu import Word
from udgraph.models.folder import (
    CHARACTERS,
    DICTIONARY,
    LABELLER,
    LEXICON,
    NETWORK,
    SEGMENTER,
    SPELLINGS,
    Folder,
)
from udgraph.parse.convention import Convention
from udgraph.parse.lexicon import Lexicon, Lexicons, without_stress
from udgraph.parse.segment.segmenter import Segmenter, Token
from udgraph.parse.segment.skimming import plain_words
from udgraph.parse.tag.annotator import Annotator, VectorReader, WordInputs
from udgraph.parse.text.line_breaks import Dehyphenated, dehyphenate
from udgraph.parse.tree.decoding import Listener, StartOdds
from udgraph.parse.word_list import Dictionary

_CONVENTIONS_KEPT = 4
"""Each takes up to 90 MB, and a corpus may hold every language."""


class Format2Model:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._frozen = folder, (frozen := folder.frozen_encoder())
        reader = VectorReader(frozen.words) if frozen else folder.pieces()
        width = frozen.encoder.embeddings.width if frozen else 0
        self._segmenter = Segmenter(folder.hashes(CHARACTERS), folder.network(SEGMENTER), width)
        self._annotator = Annotator(
            WordInputs(reader, folder.hashes(SPELLINGS)),
            folder.network(NETWORK),
            folder.network(LABELLER),
        )
        self._convention = lru_cache(_CONVENTIONS_KEPT)(self._read_convention)
        self._plain_words = lru_cache(_CONVENTIONS_KEPT)(
            lambda treebank: plain_words(self._convention(treebank).lexicons.values())
        )

    def prepare(self, treebank: str) -> None:
        self._convention(treebank)

    def graph_labels(self, treebank: str) -> list[str]:
        lexicons = self._convention(treebank).lexicons
        every = [label for lexicon in lexicons.values() for label in lexicon.graph_labels]
        return every if lexicons[treebank].graph_labels else []

    def dehyphenate(self, text: str, treebank: str) -> Dehyphenated:
        return dehyphenate(text, self._convention(treebank).lemmatiser.kinds)

    def tokenize(self, texts: Sequence[Dehyphenated], treebank: str) -> list[list[Token]]:
        convention, frozen = self._convention(treebank), self._frozen
        is_helped = convention.language in self._folder.tables["segmented_with_encoder"]
        encode = frozen.texts if frozen and is_helped else None
        is_skimmed = self._folder.manifest.settings.get("skims") and not encode
        plain = self._plain_words(treebank) if is_skimmed else frozenset()
        return self._segmenter.tokenize(texts, convention.ids, convention.splitter, encode, plain)

    def annotate(
        self,
        stretches: Sequence[list[Word]],
        treebank: str,
        start_odds: StartOdds = None,
        listener: Listener = None,
    ) -> None:
        convention = self._convention(treebank)
        words = list(chain.from_iterable(stretches))
        written = [word.form for word in words]
        if convention.ignores_stress:
            for word in words:
                word.form = without_stress(word.form)
        self._annotator.annotate(stretches, convention, start_odds, listener)
        convention.lemmatiser.lemmatise(words)
        for word, form in zip(words, written, strict=True):
            word.form = form

    def _read_convention(self, treebank: str) -> Convention:
        folder = self._folder
        with folder.reading():
            language = folder.manifest.treebanks[treebank]["language"]
            return Convention(
                treebank,
                language,
                folder.tables["classes"],
                read_lexicons(folder, language),
                read_dictionary(folder, language),
                folder.tables.get("revision", 0),
            )


def read_lexicons(folder: Folder, language: str) -> Lexicons:
    with folder.reading():
        content = folder.json(LEXICON.format(language))
        return {treebank: Lexicon(**fields) for treebank, fields in content.items()}


def read_dictionary(folder: Folder, language: str) -> Dictionary:
    """An empty one, unless the manifest lists one for the language."""
    if (name := DICTIONARY.format(language)) not in folder.manifest.checksums:
        return Dictionary()
    with folder.reading():
        return Dictionary(**folder.json(name))
