"""Reads the treebanks and word lists of a training run, and chooses what each epoch reads."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import (
    UNKNOWN_LANGUAGE,
    Treebank,
    hold_out,
    is_synthetic,
    language_and_path,
    read_treebanks,
    treebank_and_split,
)
from udgraph.errors import InputError, error_at
from udgraph.files import read_lines
from udgraph.parallel import batched
from udgraph.parse.text.line_breaks import without_soft_hyphens

_LONGEST_LINE = 1000
_QUOTED = re.compile(r'^"(.+)"$')
_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


_TREEBANK_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+")
_MAIN_FAVOUR = 4.0
_MOST_REPEATS = 2.0
_FAMILIAR_SHARE = 0.4
_HELD_OUT_WORDS = 50_000
"""In all, at most: more would cost time and training data, and not change the choice."""
_FEWEST_HELD_OUT_WORDS = 1200

TrainingStretch = list[Sentence]
"""Sentences that are read as one, so that the network learns to find the breaks between them."""
SentenceRun = list[TrainingStretch]

_PlacedRun = tuple[int, list[Sentence]]
_Item = TypeVar("_Item")

_BLOCK_WORDS = 600
_SAMPLE_WORDS = 6000
# The segmenter is seldom unsure of a break after punctuation. Those after a word are the hard ones.
_JOIN_AFTER_PUNCTUATION = 0.15
_JOIN_AFTER_WORD = 0.5
_LONGEST_JOINED = 70


class Listed(NamedTuple):
    form: str
    lemma: str
    upos: str = "_"
    feats: str = "_"


@dataclass
class TrainingTreebank:
    """One file of a treebank."""

    treebank: str
    language: str
    path: str
    sentences: list[Sentence]

    @cached_property
    def words(self) -> int:
        return sum(len(sentence.words) for sentence in self.sentences)


@dataclass
class Corpus:
    train: list[TrainingTreebank]
    dev: list[TrainingTreebank]
    word_lists: dict[str, list[Listed]] = field(default_factory=dict)
    """By language."""

    @classmethod
    def read(
        cls, train_files: Sequence[str], dev_files: Sequence[str], word_lists: Sequence[str] = ()
    ) -> "Corpus":
        """Without `dev_files`, the end of each language's first file is held out."""
        treebanks = read_treebanks(train_files)
        train: list[TrainingTreebank] = []
        for treebank in treebanks:
            train.append(_part(treebank, train))
        dev = [_known(_part(treebank, train), train) for treebank in read_treebanks(dev_files)]
        if not dev:
            firsts = {part.language: place for place, part in reversed([*enumerate(train)])}
            many = len(firsts) * _FEWEST_HELD_OUT_WORDS > _HELD_OUT_WORDS // 2
            most = _FEWEST_HELD_OUT_WORDS if many else _HELD_OUT_WORDS // len(firsts)
            dev = [_part(hold_out(treebanks[i], most), train) for i in sorted(firsts.values())]
        return cls(train, dev, read_word_lists(word_lists, {part.language for part in train}))

    @cached_property
    def treebanks(self) -> dict[str, str]:
        """Each one's language. A language's first treebank is its main one."""
        return {part.treebank: part.language for part in self.train}

    @cached_property
    def languages(self) -> list[str]:
        return sorted(set(self.treebanks.values()))

    @cached_property
    def words(self) -> Counter[str]:
        """By treebank."""
        words: Counter[str] = Counter()
        for part in self.train:
            words[part.treebank] += part.words
        return words

    def of_language(self, language: str) -> list[str]:
        return [name for name, code in self.treebanks.items() if code == language]

    def sentences(self, treebank: str | None = None) -> list[Sentence]:
        """The training sentences of one treebank, or of all."""
        parts = (part for part in self.train if treebank in (part.treebank, None))
        return [sentence for part in parts for sentence in part.sentences]

    def quotas(
        self, words: int | None, familiar: Collection[str] = (), repeats: float = _MOST_REPEATS
    ) -> dict[str, float]:
        """How many words each treebank gives, if each language is to give `words`.

        A small treebank gives more for its size than a large one, and a main one most of all.
        One that is `familiar` to the network gives less.
        """
        if words is None:
            return dict(self.words)
        quotas = {}
        for language in self.languages:
            names = self.of_language(language)
            claims = {name: self.words[name] ** 0.5 for name in names}
            claims[names[0]] *= _MAIN_FAVOUR
            left = float(words)
            for name in sorted(names, key=lambda name: self.words[name] / claims[name]):
                fair = left * claims[name] / sum(claims.values())
                quotas[name] = min(fair, repeats * self.words[name])
                left -= quotas[name]
                quotas[name] *= _FAMILIAR_SHARE if name in familiar else 1
                del claims[name]
        return quotas


def _part(treebank: Treebank, earlier: list[TrainingTreebank]) -> TrainingTreebank:
    """A file that only its language is known of joins that language's main treebank."""
    language, (name, split) = treebank.language, treebank_and_split(Path(treebank.path))
    if given := _TREEBANK_NAME.fullmatch(language):
        name, language = given[0], given[1]
    elif not (split and _TREEBANK_NAME.fullmatch(name) and name.startswith(f"{language}_")):
        name = next((part.treebank for part in earlier if part.language == language), language)
    return TrainingTreebank(name, language, treebank.path, treebank.sentences)


def _known(dev: TrainingTreebank, train: list[TrainingTreebank]) -> TrainingTreebank:
    """Development data is parsed in the nearest convention that the run learns."""
    nearest = max(train, key=lambda p: (p.treebank == dev.treebank, p.language == dev.language))
    return TrainingTreebank(nearest.treebank, nearest.language, dev.path, dev.sentences)


def read_word_lists(
    arguments: Sequence[str], languages: Collection[str]
) -> dict[str, list[Listed]]:
    """Each is given as `LANG=FILE` or, for a model of one language, as `FILE`."""
    lists: dict[str, list[Listed]] = defaultdict(list)
    for language, path in map(language_and_path, arguments):
        if language == UNKNOWN_LANGUAGE and len(languages) == 1:
            (language,) = languages
        if language not in languages:
            raise InputError(
                f"{path}: name this word list's language, as LANG={path}. "
                f"The treebanks have: {', '.join(sorted(languages))}."
            )
        lists[language] += _read(path)
    return dict(lists)


def _read(path: str) -> Iterator[Listed]:
    """A header, if there is one, gives the order of the columns."""
    columns: Sequence[str] = Listed._fields
    for number, line in enumerate(read_lines(path, _LONGEST_LINE), 1):
        cells = [_QUOTED.sub(r"\1", c.strip()) for c in normalize("NFC", line.strip()).split("\t")]
        if cells == [""] or line.startswith("#"):
            continue
        if {"form", "lemma"} <= set(names := [cell.lower() for cell in cells]):
            columns = names
            continue
        row = {
            name: cell for name, cell in zip(columns, cells, strict=False) if name in Listed._fields
        }
        is_whole = {"form", "lemma"} <= row.keys() and all(row.values())
        if len(cells) > len(columns) or not is_whole:
            message = "write FORM, LEMMA and, if you wish, UPOS and FEATS, with a tab between them."
            raise error_at(path, number, message)
        if row.get("upos", "X") not in _TAGS.split():
            raise error_at(path, number, f"the tag must be a UPOS, one of {_TAGS}.")
        yield Listed(**row | {"form": row["form"].lower(), "lemma": row["lemma"].lower()})


def choose_blocks(
    corpus: Corpus, most_words: int | None, draw: int = 0
) -> dict[str, list[SentenceRun]]:
    """For each treebank, runs of sentences from all over it, up to `most_words` for a language.

    A higher limit only adds blocks, so runs with different limits can share their encoding.
    """
    chosen: dict[str, list[SentenceRun]] = {}
    for treebank, quota in corpus.quotas(most_words, repeats=1).items():
        chosen[treebank] = [
            list(_stretches(run, random.Random(f"{run[0].text} {draw}")))
            for _, run in _up_to(quota, _shuffled_runs(corpus, treebank))
        ]
    return chosen


def rehearsal(corpus: Corpus, learned: Collection[str], words: int) -> Corpus:
    """The corpus with only `words` of a language from the files named in `learned`.

    The runs come from the end of `choose_blocks`' order, which an earlier run reached last.
    """
    old = Corpus([part for part in corpus.train if Path(part.path).name in learned], [])
    new = [part for part in corpus.train if Path(part.path).name not in learned]
    quotas, kept = old.quotas(words, repeats=1), []
    for treebank, language in old.treebanks.items():
        runs = sorted(_up_to(quotas[treebank], reversed(_shuffled_runs(old, treebank))))
        kept.append(TrainingTreebank(treebank, language, "", [s for _, run in runs for s in run]))
    return Corpus([*kept, *new], corpus.dev)


def _shuffled_runs(corpus: Corpus, treebank: str) -> list[_PlacedRun]:
    runs = list(batched(corpus.sentences(treebank), lambda s: len(s.words), _BLOCK_WORDS))
    return random.Random(treebank).sample(list(enumerate(runs)), len(runs))


def _up_to(words: float, runs: Iterable[_PlacedRun]) -> Iterator[_PlacedRun]:
    for place, run in runs:
        if words > 0:
            yield place, run
            words -= sum(len(sentence.words) for sentence in run)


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
