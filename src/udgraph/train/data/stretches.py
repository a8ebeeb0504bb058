"""Chooses the sentences that the parser's network learns from, and joins some to their next."""

import random
from collections.abc import Iterator
from typing import TypeVar

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import is_synthetic
from udgraph.parallel import batched
from udgraph.parse.text.line_breaks import without_soft_hyphens
from udgraph.train.data.corpus import Corpus

TrainingStretch = list[Sentence]
"""Sentences that are read as one, so that the network learns to find the breaks between them."""
SentenceRun = list[TrainingStretch]

_Item = TypeVar("_Item")

_BLOCK_WORDS = 600
_SAMPLE_WORDS = 6000
# The segmenter is seldom unsure of a break after punctuation. Those after a word are the hard ones.
_JOIN_AFTER_PUNCTUATION = 0.15
_JOIN_AFTER_WORD = 0.5
_LONGEST_JOINED = 70


def choose_blocks(
    corpus: Corpus, most_words: int | None, draw: int = 0
) -> dict[str, list[SentenceRun]]:
    """For each treebank, runs of sentences from all over it, up to `most_words` for a language.

    A higher limit only adds blocks, so runs with different limits can share their encoding.
    """
    chosen: dict[str, list[SentenceRun]] = {}
    for treebank, quota in corpus.quotas(most_words, repeats=1).items():
        runs = list(batched(corpus.sentences(treebank), lambda s: len(s.words), _BLOCK_WORDS))
        chosen[treebank] = []
        for place in random.Random(treebank).sample(range(len(runs)), len(runs)):
            if quota > 0:
                generator = random.Random(f"{treebank} {place} {draw}")
                chosen[treebank].append(list(_stretches(runs[place], generator)))
                quota -= sum(len(sentence.words) for sentence in runs[place])
    return chosen


def take_turn(items: list[_Item], share: float, epoch: int, seed: str) -> list[_Item]:
    """An epoch's share of the items. Over the epochs, all come up before any comes again."""
    order = random.Random(seed).sample(items, len(items))
    start, stop = (round(turn * share * len(items)) for turn in (epoch, epoch + 1))
    return [order[place % len(order)] for place in range(start, stop)]


def samples(corpus: Corpus) -> list[tuple[str, list[str]]]:
    """Some sentences from each treebank, with its name, to set the scales of integers by."""
    share = _SAMPLE_WORDS // len(corpus.treebanks)
    return [
        (treebank, forms([sentence]))
        for treebank, words in corpus.words.items()
        for sentence in corpus.sentences(treebank)[:: words // share + 1]
    ]


def forms(stretch: TrainingStretch) -> list[str]:
    return [without_soft_hyphens(word.form) for sentence in stretch for word in sentence.words]


def _stretches(sentences: list[Sentence], generator: random.Random) -> Iterator[TrainingStretch]:
    stretch = sentences[:1]
    for sentence in sentences[1:]:
        if generator.random() >= _join_chance(stretch, sentence):
            yield stretch
            stretch = []
        stretch.append(sentence)
    yield stretch


def _join_chance(stretch: TrainingStretch, following: Sentence) -> float:
    length = sum(len(sentence.words) for sentence in (*stretch, following))
    if length > _LONGEST_JOINED or following.starts_paragraph or is_synthetic(following):
        return 0.0
    return _JOIN_AFTER_PUNCTUATION if stretch[-1].words[-1].upos == "PUNCT" else _JOIN_AFTER_WORD
