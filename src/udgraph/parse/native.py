"""udgraph's models as a back end: the segmenter and the network, working together."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from math import inf
from pathlib import Path
from threading import Lock
from typing import Protocol
from weakref import WeakValueDictionary

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.models.folder import Folder
from udgraph.models.manifest import Manifest
from udgraph.parse.format1 import Format1Model
from udgraph.parse.model import Format2Model
from udgraph.parse.segment.segmenter import SURE_END, Token
from udgraph.parse.text.line_breaks import Dehyphenated, tidy
from udgraph.parse.text.offsets import cut_passage
from udgraph.parse.text.passages import LONGEST_RUNNING_SENTENCE, Passage
from udgraph.parse.tree.decoding import Listener, StartOdds

# The segmenter sees only characters. From these log-odds up to SURE_END it is in doubt whether a
# sentence ends, and the network, which sees syntax, has a vote. Tuned on English development data.
_SURE_NO_END = -5.0

_LONGEST_IN_DOUBT = 80
"""In tokens: the network has not learned to find sentences in a longer stretch."""


class Model(Protocol):
    """Of any format. A `convention` is a treebank or, in format 1, a language."""

    def prepare(self, convention: str, /) -> None:
        """Read what the convention needs, so that any damage shows before the work starts."""

    def graph_labels(self, convention: str, /) -> list[str]:
        """The enhanced labels of its training data, if that has enough to trust the list."""

    def dehyphenate(self, text: str, convention: str, /) -> Dehyphenated:
        """A text as the segmenter reads it. It must be tidy, and have a visible character."""

    def tokenize(self, texts: Sequence[Dehyphenated], convention: str, /) -> list[list[Token]]: ...

    def annotate(
        self,
        stretches: Sequence[list[Word]],
        convention: str,
        start_odds: StartOdds = None,
        listener: Listener = None,
        /,
    ) -> None: ...


_open_models: WeakValueDictionary[tuple[Path, int], Model] = WeakValueDictionary()
_opening = Lock()


def open_model(path: Path, manifest: Manifest) -> Model:
    """All parsers of one model share its networks, unless its files have changed."""
    key = path.resolve(), max(file.stat().st_mtime_ns for file in path.iterdir())
    with _opening:
        if (model := _open_models.get(key)) is None:
            kind = Format1Model if manifest.format == 1 else Format2Model
            model = _open_models[key] = kind(Folder(path, manifest))
    return model


class NativeBackend:
    def __init__(self, model: Model, convention: str) -> None:
        self._model, self._convention = model, convention
        model.prepare(convention)
        self.graph_labels = frozenset(model.graph_labels(convention))

    def parse_running(self, passages: Sequence[Passage]) -> list[list[Sentence]]:
        found = iter(self.tokens([passage.text for passage in passages if not passage.tokens]))
        cut = [[list(p.tokens)] if p.tokens else list(stretches_of(next(found))) for p in passages]
        parsed = iter(self.parse_stretches([tokens for stretches in cut for tokens in stretches]))
        return [[sentence for _ in stretches for sentence in next(parsed)] for stretches in cut]

    def split(self, passage: Passage) -> list[Passage]:
        return list(cut_passage(passage, stretches_of(self.tokens([passage.text])[0])))

    def parse_stretches(self, stretches: Sequence[list[Token]]) -> list[list[Sentence]]:
        words = [_words(tokens) for tokens in stretches]
        self._model.annotate(words, self._convention, list(map(_start_odds, stretches)))
        return list(map(_sentences, stretches, words))

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        return [_sentences(tokens, _words(tokens))[0] for tokens in self.tokens(lines)]

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        self._model.annotate([sentence.words for sentence in sentences], self._convention)

    def tokens(self, texts: Sequence[str]) -> list[list[Token]]:
        joined = [self._model.dehyphenate(tidy(text), self._convention) for text in texts]
        return self._model.tokenize(joined, self._convention) if joined else []


def stretches_of(tokens: list[Token]) -> Iterator[list[Token]]:
    """Cut where a sentence surely ends. Each stretch is parsed alone.

    One that is still too long is cut at the likeliest place.
    """
    for sure in _split(tokens, SURE_END):
        for part in _split(sure, 0) if len(sure) > _LONGEST_IN_DOUBT else [sure]:
            start = 0
            while len(part) - start > LONGEST_RUNNING_SENTENCE:
                places = range(
                    start + LONGEST_RUNNING_SENTENCE // 5, start + LONGEST_RUNNING_SENTENCE
                )
                end = max(places, key=lambda place: part[place].end_odds) + 1
                yield part[start:end]
                start = end
            yield part[start:]


def _split(tokens: list[Token], odds: float) -> list[list[Token]]:
    ends = [place for place, token in enumerate(tokens[:-1], 1) if token.end_odds > odds]
    return [tokens[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _words(tokens: list[Token]) -> list[Word]:
    return list(map(Word, count(1), [form for token in tokens for form in token.words]))


def _start_odds(tokens: list[Token]) -> list[float]:
    odds = [-inf]
    for _, words, end_odds in tokens:
        if len(words) > 1:
            odds += [-inf] * (len(words) - 1)
        odds.append(end_odds if end_odds > _SURE_NO_END else -inf)
    return odds[:-1]


def _sentences(tokens: list[Token], words: list[Word]) -> list[Sentence]:
    """A sentence starts at each word with the id 1."""
    sentences: list[Sentence] = []
    starts, place = [], 0
    for form, parts, _ in tokens:
        if (word := words[place]).id == 1:
            sentences.append(Sentence([]))
            starts.append(place)
        if len(parts) > 1:
            token = MultiwordToken(word.id, word.id + len(parts) - 1, form)
            sentences[-1].multiword_tokens.append(token)
        else:
            word.form = form
        place += len(parts)
    for sentence, (start, stop) in zip(sentences, pairwise([*starts, place]), strict=True):
        sentence.words = words[start:stop]
    return sentences
