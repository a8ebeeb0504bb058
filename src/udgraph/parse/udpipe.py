"""UDPipe 1 as a back end."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.errors import ModelError, require_extra
from udgraph.parse.text.passages import Passage

_QUOTES = '"“”„«»'  # Single marks are left alone: they are apostrophes as often.


class UDPipeBackend:
    graph_labels = frozenset[str]()

    def __init__(self, path: Path) -> None:
        require_extra("udpipe", "A .udpipe model", "ufal.udpipe")
        from ufal import udpipe

        self._udpipe, self._path = udpipe, path
        self._model = udpipe.Model.load(str(path))
        if self._model is None:
            raise ModelError(
                f"{path}: this is no UDPipe 1 model, or a damaged one. Fetch it again."
            )

    def parse_running(self, passages: Sequence[Passage]) -> list[list[Sentence]]:
        results = [list(self._tokenize(passage.text, "", repair=True)) for passage in passages]
        self.annotate([sentence for sentences in results for sentence in sentences])
        return results

    def split(self, passage: Passage) -> list[Passage]:
        return [passage]

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        return [next(self._tokenize(line, "presegmented", repair=False)) for line in lines]

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        error = self._udpipe.ProcessingError()
        for sentence in sentences:
            theirs = self._udpipe.Sentence()
            for word in sentence.words:
                theirs.addWord(word.form)
            if not (self._model.tag(theirs, "", error) and self._model.parse(theirs, "", error)):
                raise ModelError(f"{self._path}: {error.message} Use a complete model.")
            for word, parsed in zip(sentence.words, list(theirs.words)[1:], strict=True):
                word.lemma = normalize("NFC", " ".join(parsed.lemma.split())) or "_"
                word.upos, word.xpos = parsed.upostag or "X", parsed.xpostag or "_"
                word.feats, word.head, word.deprel = parsed.feats or "_", parsed.head, parsed.deprel

    def _tokenize(self, text: str, options: str, repair: bool) -> Iterator[Sentence]:
        tokenizer = self._model.newTokenizer(options)
        if tokenizer is None:
            raise ModelError(f"{self._path}: it has no tokenizer. Use --input words or conllu.")
        tokenizer.setText(" ".join(text.split()))
        theirs = self._udpipe.Sentence()
        while tokenizer.nextSentence(theirs):
            yield _convert(theirs, repair)


def detach_quotes(form: str) -> list[str]:
    """A token's parts, once quotation marks no longer stick to it: `word",` gives three."""
    core = form.lstrip(_QUOTES)
    stem = core[:-1] if core[-1:] in ".,;:!?" else core
    word = stem.rstrip(_QUOTES)
    word = core if word == stem else word
    if not any(character.isalpha() for character in word):
        return [form]
    return [*form[: len(form) - len(core)], word, *core[len(word) :]]


def _convert(theirs: Any, repair: bool) -> Sentence:
    sentence = Sentence([])
    words = sentence.words
    ranges = {token.idFirst: token for token in theirs.multiwordTokens}
    covered = 0
    for word in list(theirs.words)[1:]:
        if token := ranges.get(word.id):
            covered = token.idLast
            last = len(words) + 1 + covered - word.id
            sentence.multiword_tokens.append(MultiwordToken(len(words) + 1, last, token.form))
        for form in detach_quotes(word.form) if repair and word.id > covered else [word.form]:
            words.append(Word(len(words) + 1, form.strip()))
    return sentence
