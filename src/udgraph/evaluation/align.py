"""Aligns two files of the same text, which may differ in their sentences, tokens and words.

Matches the words of two sides that spell the same text, as the official scorer does.
"""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, eq
from typing import NamedTuple
from unicodedata import normalize

from udgraph.compchains import embedding_depths
from udgraph.conllu import Sentence, Word, check_tree
from udgraph.errors import InputError, LimitError, UdgraphError, quote
from udgraph.evaluation.metrics.counts import Triple

_LARGEST_COMPARISON = 1_000_000


class Span(NamedTuple):
    """The characters of a word's token, counted without spaces."""

    start: int
    end: int
    is_multiword: bool


def align_words(
    gold: list[Word], left: list[Span], system: list[Word], right: list[Span]
) -> list[int]:
    """Words match by their span or, where a multiword token is involved, by their forms."""
    to_gold = [-place for place in range(len(system) + 1)]
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i].is_multiword or right[j].is_multiword:
            gold_run, system_run = _multiword_region(left, right, i, j)
            forms = (
                [word.form.lower() for word in side[run]]
                for side, run in ((gold, gold_run), (system, system_run))
            )
            for in_gold, in_system in _common_subsequence(*forms):
                to_gold[system_run.start + in_system + 1] = gold_run.start + in_gold + 1
            i, j = gold_run.stop, system_run.stop
        elif left[i] == right[j]:
            i, j = i + 1, j + 1
            to_gold[j] = i
        elif left[i].start <= right[j].start:
            i += 1
        else:
            j += 1
    return to_gold


def _multiword_region(left: list[Span], right: list[Span], i: int, j: int) -> tuple[slice, slice]:
    """The words of both sides under a run of overlapping multiword tokens."""
    sides, at = (left, right), [i, j]
    opener = 0 if left[i].is_multiword else 1
    token, opposite = sides[opener][at[opener]], sides[1 - opener][at[1 - opener]]
    at[1 - opener] += not opposite.is_multiword and opposite.start < token.start
    starts, end = list(at), token.end
    while True:
        due = [(spans[at[side]], side) for side, spans in enumerate(sides) if at[side] < len(spans)]
        if not any(s.end <= end or (s.is_multiword and s.start < end) for s, _ in due):
            return slice(starts[0], at[0]), slice(starts[1], at[1])
        span, side = min(due, key=lambda pair: pair[0].start)
        end = max(end, span.end) if span.is_multiword else end
        at[side] += 1


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    if len(left) * len(right) > _LARGEST_COMPARISON:
        raise LimitError(
            f"the multiword tokens from {quote(left[0])} on overlap for {len(left):,} words, "
            "which is too many to align. Check their ranges."
        )
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            matched = longest[i + 1][j + 1] + 1 if left[i] == right[j] else 0
            longest[i][j] = max(matched, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


_CONTEXT_TOKENS = 4
_SCORED_COLUMNS = attrgetter("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps")


class Side:
    """One file's sentences in a stretch. A word's place counts from 1 through all of them."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences = sentences
        self.offsets = [0, *accumulate([len(sentence.words) for sentence in sentences])]
        if len(sentences) == 1:
            self.words = sentences[0].words
            self.heads = [word.head for word in self.words]
        else:
            self.words = [word for sentence in sentences for word in sentence.words]
            self.heads = [w.head and w.head + place - w.id for place, w in enumerate(self.words, 1)]

    @cached_property
    def depths(self) -> list[int]:
        if len(self.sentences) == 1:
            return embedding_depths(self.sentences[0])[1:]
        return [depth for sentence in self.sentences for depth in embedding_depths(sentence)[1:]]

    @cached_property
    def spans(self) -> list[Span]:
        spans: list[Span] = []
        end = 0
        for sentence in self.sentences:
            for token, words in sentence.tokens():
                start, end = end, end + len(_characters(token.form))
                spans += [Span(start, end, token is not words[0])] * len(words)
        return spans

    @cached_property
    def sentence_spans(self) -> list[tuple[int, int]]:
        pairs = zip(self.offsets, self.offsets[1:], strict=False)
        return [(self.spans[first].start, self.spans[last - 1].end) for first, last in pairs]

    def sentence_at(self, place: int) -> Sentence:
        return self.sentences[bisect_right(self.offsets, place - 1) - 1]


@dataclass(slots=True)
class Stretch:
    """The least text that is whole sentences in both files."""

    gold: Side
    system: Side
    to_gold: Sequence[int]
    """For the root and each system word, its gold place; minus its own place if it has none."""
    is_identical: bool
    """Whether it is one sentence, with the same tokens and words on both sides."""
    is_copy: bool = False
    """Whether all their scored columns agree too, so that only one side needs a look."""

    def segmentation_counts(self) -> list[Triple]:
        """Tokens, Sentences and Words."""
        gold, system = self.gold, self.system
        words = len(gold.words)
        if self.is_identical:
            tokens = words - sum([t.last - t.first for t in gold.sentences[0].multiword_tokens])
            return [(tokens, tokens, tokens), (1, 1, 1), (words, words, words)]
        return [
            _overlap(*({span[:2] for span in side.spans} for side in (gold, system))),
            _overlap(set(gold.sentence_spans), set(system.sentence_spans)),
            (sum(place > 0 for place in self.to_gold), words, len(system.words)),
        ]


def align(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[Stretch]:
    """Stream the stretches of two files, checking that each sentence is a tree."""
    unchecked = iter(system)
    streams = _checked(gold), _checked(unchecked)
    while True:
        first, second = next(streams[0], None), next(unchecked, None)
        if first and second and _is_copy(first, second):
            yield Stretch(Side([first]), Side([second]), range(len(first.words) + 1), True, True)
            continue
        if second:
            check_tree(second)
        if first is None or second is None:
            if surplus := first or second:
                raise _surplus(surplus, is_gold=surplus is first)
            return
        if _tokenisation(first) == _tokenisation(second):
            yield Stretch(Side([first]), Side([second]), range(len(first.words) + 1), True)
        else:
            gold_side, system_side = map(Side, _read_to_common_end([first], [second], streams))
            to_gold = align_words(
                gold_side.words, gold_side.spans, system_side.words, system_side.spans
            )
            yield Stretch(gold_side, system_side, to_gold, False)


def _checked(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in sentences:
        check_tree(sentence)
        yield sentence


def _is_copy(gold: Sentence, system: Sentence) -> bool:
    return (
        len(gold.words) == len(system.words)
        and all(map(eq, map(_SCORED_COLUMNS, gold.words), map(_SCORED_COLUMNS, system.words)))
        and gold.multiword_tokens == system.multiword_tokens
        and gold.empty_nodes == system.empty_nodes
    )


def _tokenisation(sentence: Sentence) -> object:
    ranges = [(token.first, token.last, token.form) for token in sentence.multiword_tokens]
    return [word.form for word in sentence.words], ranges


def _characters(form: str) -> str:
    return normalize("NFC", "".join(form.split()))


def token_texts(sentence: Sentence) -> list[str]:
    return [_characters(token.form) for token, _ in sentence.tokens()]


def _overlap(gold: set[tuple[int, int]], system: set[tuple[int, int]]) -> Triple:
    return len(gold & system), len(gold), len(system)


def _read_to_common_end(
    gold: list[Sentence], system: list[Sentence], streams: Sequence[Iterator[Sentence]]
) -> tuple[list[Sentence], list[Sentence]]:
    sides = gold, system
    unread = ["".join(token_texts(side[0])) for side in sides]
    while True:
        shared = min(map(len, unread))
        if unread[0][:shared] != unread[1][:shared]:
            same = len(os.path.commonprefix(unread))
            raise InputError(
                "the two texts differ. Score the system on the text of this gold file, "
                "or pair sentences with evaluate --by-id.\n"
                f"  gold    {_describe_place(gold[-1], len(unread[0]) - same)}\n"
                f"  system  {_describe_place(system[-1], len(unread[1]) - same)}"
            )
        unread = [text[shared:] for text in unread]
        if not any(unread):
            return sides
        behind = unread.index("")
        sentence = next(streams[behind], None)
        if sentence is None:
            raise _surplus(sides[1 - behind][-1], is_gold=behind == 1)
        sides[behind].append(sentence)
        unread[behind] = "".join(token_texts(sentence))


def _describe_place(sentence: Sentence, from_end: int) -> str:
    texts = token_texts(sentence)
    ends = list(accumulate(map(len, texts)))
    index = bisect_right(ends, ends[-1] - from_end)
    line = sentence.line_of(list(sentence.tokens())[index][1][0].id)
    before, after = texts[max(index - _CONTEXT_TOKENS, 0) : index], texts[index:][:_CONTEXT_TOKENS]
    return f"{sentence.source}:{line}: {quote(' '.join(before)[-25:] + ' ' + ' '.join(after))}"


def _surplus(sentence: Sentence, is_gold: bool) -> UdgraphError:
    return sentence.error(
        f"the {'system' if is_gold else 'gold'} file ends before this text does. "
        "Give two files of the same text, or pair sentences with evaluate --by-id."
    )
