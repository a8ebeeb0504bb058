"""udgraph's own models as a back end: the segmenter and the network, working together."""

from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.manifest import Manifest
from udgraph.parse.folder import load_annotator, load_lexicon, load_segmenter
from udgraph.parse.segmenter import Token

# The segmenter sees only characters. Between these log-odds it is in doubt whether a sentence
# ends, and the network, which sees syntax, has a vote. Tuned on English development data.
_SURE_END = 4.0
_SURE_NO_END = -5.0

_LONGEST_IN_DOUBT = 80
"""In tokens: the network has not learned to find sentences in a longer stretch."""
_LONGEST_SENTENCE = 250
"""In tokens: running text with no end in sight is cut at the likeliest place."""


class NativeBackend:
    def __init__(self, folder: Path, manifest: Manifest, language: str) -> None:
        self._language = manifest.languages.index(language)
        self._lexicon = load_lexicon(folder, manifest, self._language)
        self._segmenter = load_segmenter(folder)
        self._annotator = load_annotator(folder)

    def parse_running(self, texts: Sequence[str]) -> list[list[Sentence]]:
        tokenized = self._segmenter.tokenize(texts, self._language, self._lexicon)
        stretches = [(i, part) for i, tokens in enumerate(tokenized) for part in _stretches(tokens)]
        words = [_words(tokens) for _, tokens in stretches]
        odds = [_start_odds(tokens) for _, tokens in stretches]
        self._annotator.annotate(words, self._language, self._lexicon, odds)
        results: list[list[Sentence]] = [[] for _ in texts]
        for (index, tokens), annotated in zip(stretches, words, strict=True):
            results[index] += _sentences(tokens, annotated)
        return results

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        tokenized = self._segmenter.tokenize(lines, self._language, self._lexicon)
        return [_sentences(tokens, _words(tokens))[0] for tokens in tokenized]

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        self._annotator.annotate([s.words for s in sentences], self._language, self._lexicon)


def _stretches(tokens: list[Token]) -> Iterator[list[Token]]:
    for sure in _split(tokens, _SURE_END):
        for part in _split(sure, 0) if len(sure) > _LONGEST_IN_DOUBT else [sure]:
            start = 0
            while len(part) - start > _LONGEST_SENTENCE:
                places = range(start + _LONGEST_SENTENCE // 5, start + _LONGEST_SENTENCE)
                end = max(places, key=lambda place: part[place].end_odds) + 1
                yield part[start:end]
                start = end
            yield part[start:]


def _split(tokens: list[Token], odds: float) -> list[list[Token]]:
    ends = [place for place, token in enumerate(tokens[:-1], 1) if token.end_odds > odds]
    return [tokens[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _words(tokens: list[Token]) -> list[Word]:
    forms = (form for token in tokens for form in token.words)
    return [Word(number, form) for number, form in enumerate(forms, 1)]


def _start_odds(tokens: list[Token]) -> list[float]:
    odds: list[float] = []
    before = -inf
    for token in tokens:
        odds.append(before if before > _SURE_NO_END else -inf)
        odds += [-inf] * (len(token.words) - 1)
        before = token.end_odds
    return odds


def _sentences(tokens: list[Token], words: list[Word]) -> list[Sentence]:
    """A sentence starts at each word with the id 1."""
    sentences: list[Sentence] = []
    place = 0
    for token in tokens:
        own = words[place : place + len(token.words)]
        place += len(own)
        if own[0].id == 1:
            sentences.append(Sentence([]))
        sentences[-1].words += own
        if len(own) > 1:
            sentences[-1].multiword_tokens.append(MultiwordToken(own[0].id, own[-1].id, token.form))
    return sentences
