"""Aligns two files of the same text, which may differ in their sentences, tokens and words.

The files are cut into stretches, and the words of a stretch are matched as `udeval` matches them.
"""

import os
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, repeat

from udgraph.conllu import Sentence, Word
from udgraph.conllu.table import WordTable
from udgraph.errors import InputError, LimitError, UdgraphError, quote
from udgraph.evaluation.pairing import PendingSentence, pending, token_texts

_LARGEST_COMPARISON = 1_000_000
_CONTEXT_TOKENS = 4
_LOOKAHEAD = 20
_MISSING = "The system's file lacks this sentence."
_REMEDIES = (
    "If the system left sentences out, --skip-invalid counts them as wrong. "
    "To compare two releases on the sentences that they share, use --by-id."
)

TokenSpan = tuple[int, int, bool]
"""The start and the end of a word's token, counted without spaces, and whether it has several."""


class Side:
    """One file's sentences in a stretch. A word's place counts from 1 through all of them."""

    def __init__(self, tables: list[WordTable], is_gold: bool) -> None:
        self.tables, self.is_gold = tables, is_gold
        self.offsets = offsets = [0]
        """How many words come before each sentence, and then how many there are in all."""
        for table in tables:
            offsets.append(offsets[-1] + len(table.forms))

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The scores need only the tables. A report needs these, and the `words`."""
        return [table.sentence for table in self.tables]

    @cached_property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @cached_property
    def forms(self) -> list[str]:
        return [form for table in self.tables for form in table.forms]

    @cached_property
    def heads(self) -> list[int]:
        return [w.head and w.head + place - w.id for place, w in enumerate(self.words, 1)]

    @cached_property
    def spans(self) -> list[TokenSpan]:
        spans: list[TokenSpan] = []
        ends = [0]
        for table, offset in zip(self.tables, self.offsets, strict=False):
            ends = list(accumulate(map(len, token_texts(table)), initial=ends[-1]))
            spans += zip(ends, ends[1:], repeat(False), strict=False)
            for token in sorted(table.multiword_tokens, key=lambda token: token.first):
                start, end, _ = spans[at := offset + token.first - 1]
                spans[at : at + 1] = [(start, end, True)] * (token.last - token.first + 1)
        return spans

    @cached_property
    def sentence_spans(self) -> list[tuple[int, int]]:
        spans = self.spans
        return [(spans[first][0], spans[last - 1][1]) for first, last in pairwise(self.offsets)]

    def sentence_index(self, place: int) -> int:
        return bisect_right(self.offsets, place - 1) - 1

    def sentence_at(self, place: int) -> Sentence:
        return self.sentences[self.sentence_index(place)]


@dataclass(slots=True)
class Stretch:
    """The least text that is whole sentences in both files."""

    number: int
    """How many gold sentences come before it."""
    gold: Side
    system: Side
    to_gold: Sequence[int]
    """For the root and each system word, its gold place, or minus its place if it has none."""
    has_same_words: bool = False
    """Whether it is one sentence, with the same tokens and words on both sides."""
    is_copy: bool = False
    """Whether the two sides have the same lines, so that only one needs a look."""
    failure: str = ""
    """Why the system has no valid sentences here. Its side then repeats the gold one with no word
    aligned, so that everything counts against both precision and recall."""

    def nearest_gold_places(self) -> Sequence[int]:
        """For the root and each system word, the gold word that it matches or else starts in."""
        if self.has_same_words:
            return self.to_gold
        starts, spans = [start for start, _, _ in self.gold.spans], self.system.spans
        return [p if p >= 0 else bisect_right(starts, spans[-p - 1][0]) for p in self.to_gold]


def align(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[Stretch]:
    """The stretches of two streams of sentences, each of which must be a tree."""
    return iter(FileAlignment(pending(gold, "gold"), pending(system, "system")))


class _Queue:
    """A stream of sentences that can be looked into before they are taken."""

    def __init__(self, sentences: Iterable[PendingSentence]) -> None:
        self._unread, self._ahead = iter(sentences), deque[PendingSentence]()
        self.taken = 0

    def peek(self, index: int = 0) -> PendingSentence | None:
        while len(self._ahead) <= index:
            if (sentence := next(self._unread, None)) is None:
                return None
            self._ahead.append(sentence)
        return self._ahead[index]

    def pop(self) -> PendingSentence:
        self.taken += 1
        return self._ahead.popleft()


class FileAlignment:
    """Streams the stretches of two files.

    With `skip_invalid`, a stretch with an invalid gold sentence is left out. One whose system
    sentences are invalid or missing comes as a failure.
    """

    def __init__(
        self,
        gold: Iterable[PendingSentence],
        system: Iterable[PendingSentence],
        skip_invalid: bool = False,
    ) -> None:
        self._gold, self._system, self._skip_invalid = _Queue(gold), _Queue(system), skip_invalid
        self.errors: list[UdgraphError] = []
        """Those of the invalid sentences so far."""

    @property
    def gold_sentences(self) -> int:
        return self._gold.taken

    def __iter__(self) -> Iterator[Stretch]:
        gold, system = self._gold, self._system
        mismatch = None
        while truth := gold.peek():
            number, found = gold.taken, system.peek()
            is_copy = found is not None and found.is_copy_of(truth)
            table = truth.outcome
            if isinstance(table, WordTable) and found:
                partner = table if is_copy else found.outcome
                if isinstance(partner, WordTable) and (is_copy or _is_split_alike(table, partner)):
                    gold.pop()
                    system.pop()
                    sides, mismatch = (Side([table], True), Side([partner], False)), None
                    yield Stretch(number, *sides, range(len(table.forms) + 1), True, is_copy)
                    continue
            sizes = self._common_end()
            if not isinstance(sizes, UdgraphError):
                mismatch = None
            elif self._skip_invalid:
                mismatch, sizes = mismatch or sizes, self._sizes_at_mismatch()
            else:
                raise sizes
            if stretch := self._take(*sizes):
                yield stretch
        while surplus := system.peek():
            if surplus.is_valid:
                raise mismatch or _early_end(surplus, "gold")
            self._take(0, 1)

    def _take(self, gold_size: int, system_size: int) -> Stretch | None:
        number = self._gold.taken
        truth = [self._gold.pop().outcome for _ in range(gold_size)]
        found = [self._system.pop().outcome for _ in range(system_size)]
        errors = [outcome for outcome in truth + found if isinstance(outcome, UdgraphError)]
        self.errors += errors
        gold = Side([outcome for outcome in truth if isinstance(outcome, WordTable)], True)
        if not truth or len(gold.tables) < len(truth):
            return None
        if errors or not found:
            unaligned = range(0, -gold.offsets[-1] - 1, -1)
            failure = f"The system's sentence is invalid: {errors[0]}" if errors else _MISSING
            return Stretch(number, gold, Side(gold.tables, False), unaligned, failure=failure)
        system = Side([outcome for outcome in found if isinstance(outcome, WordTable)], False)
        return Stretch(number, gold, system, _align_words(gold, system))

    def _common_end(self) -> tuple[int, int] | UdgraphError:
        """How many sentences of each file spell the same text, or why none do."""
        queues, sizes, unread = (self._gold, self._system), [0, 0], ["", ""]
        latest: dict[int, PendingSentence] = {}
        while any(unread) or not all(sizes):
            behind = sizes.index(0) if 0 in sizes else unread.index("")
            sentence = queues[behind].peek(sizes[behind])
            if sentence is None:
                return _early_end(latest[1 - behind], ("gold", "system")[behind])
            sizes[behind] += 1
            latest[behind], unread[behind] = sentence, sentence.characters()
            if isinstance(sentence.outcome, UdgraphError) and not unread[behind]:
                return sentence.outcome
            shared = min(map(len, unread))
            if unread[0][:shared] != unread[1][:shared]:
                return _differing_texts(latest[0], latest[1], unread)
            unread = [text[shared:] for text in unread]
        return sizes[0], sizes[1]

    def _sizes_at_mismatch(self) -> tuple[int, int]:
        """An invalid sentence, whose text may be ruined, goes with the other file's next one.

        Otherwise the system is taken to lack the gold sentence. If that is not the cause, the
        system's sentence is never found, and the mismatch is raised at the end of the file.
        """
        truth, found = self._gold.peek(), self._system.peek()
        if not truth or not found:
            return 1, 0
        if not found.is_valid or truth.is_valid:
            return 1, int(not found.is_valid)
        following = filter(None, map(self._gold.peek, range(1, _LOOKAHEAD)))
        after = next((sentence.characters() for sentence in following if sentence.is_valid), "")
        text = found.characters()
        system_lacks_it = after and (text.startswith(after) or after.startswith(text))
        return 1, int(not system_lacks_it)


def _is_split_alike(gold: WordTable, system: WordTable) -> bool:
    if gold.forms != system.forms:
        return False
    tokens = gold.multiword_tokens, system.multiword_tokens
    if tokens[0] == tokens[1]:
        return True
    left, right = ([(token.first, token.last, token.form) for token in side] for side in tokens)
    return left == right


def _early_end(surplus: PendingSentence, side: str) -> UdgraphError:
    if isinstance(outcome := surplus.outcome, UdgraphError):
        return outcome
    return outcome.sentence.error(
        f"the {side} file ends before this text does. Give two files of the same text. {_REMEDIES}"
    )


def _differing_texts(
    gold: PendingSentence, system: PendingSentence, unread: list[str]
) -> UdgraphError:
    same = len(os.path.commonprefix(unread))
    return InputError(
        f"the two texts differ. Score the system on the text of this gold file. {_REMEDIES}\n"
        f"  gold    {_describe_place(gold, len(unread[0]) - same)}\n"
        f"  system  {_describe_place(system, len(unread[1]) - same)}"
    )


def _describe_place(entry: PendingSentence, from_end: int) -> str:
    if isinstance(outcome := entry.outcome, UdgraphError):
        return str(outcome)
    sentence, texts = outcome.sentence, token_texts(outcome)
    ends = list(accumulate(map(len, texts)))
    index = bisect_right(ends, ends[-1] - from_end)
    line = sentence.line_of(list(sentence.tokens())[index][1][0].id)
    before, after = texts[max(index - _CONTEXT_TOKENS, 0) : index], texts[index:][:_CONTEXT_TOKENS]
    return f"{sentence.source}:{line}: {quote(' '.join(before)[-25:] + ' ' + ' '.join(after))}"


def _align_words(gold: Side, system: Side) -> list[int]:
    """Words match by their span or, where a multiword token is involved, by their forms."""
    left, right = gold.spans, system.spans
    to_gold = [-place for place in range(len(right) + 1)]
    i = j = 0
    while i < len(left) and j < len(right):
        (start, end, is_multiword), (other_start, other_end, other_is_multiword) = left[i], right[j]
        if is_multiword or other_is_multiword:
            gold_run, system_run = _multiword_region(left, right, i, j)
            forms = _lower(gold.forms[gold_run]), _lower(system.forms[system_run])
            for in_gold, in_system in _common_subsequence(*forms):
                to_gold[system_run.start + in_system + 1] = gold_run.start + in_gold + 1
            i, j = gold_run.stop, system_run.stop
        elif start == other_start and end == other_end:
            i, j = i + 1, j + 1
            to_gold[j] = i
        elif start <= other_start:
            i += 1
        else:
            j += 1
    return to_gold


def _lower(forms: list[str]) -> list[str]:
    return [form.lower() for form in forms]


def _multiword_region(
    left: list[TokenSpan], right: list[TokenSpan], i: int, j: int
) -> tuple[slice, slice]:
    """The words of both sides under a run of overlapping multiword tokens."""
    sides, at = (left, right), [i, j]
    opener = 0 if left[i][2] else 1
    start, end, _ = sides[opener][at[opener]]
    opposite_start, _, is_multiword = sides[1 - opener][at[1 - opener]]
    at[1 - opener] += not is_multiword and opposite_start < start
    starts = list(at)
    while True:
        due = [
            (*spans[at[side]], side) for side, spans in enumerate(sides) if at[side] < len(spans)
        ]
        if not any(last <= end or (is_multi and first < end) for first, last, is_multi, _ in due):
            return slice(starts[0], at[0]), slice(starts[1], at[1])
        _, last, is_multiword, side = min(due, key=lambda span: span[0])
        end = max(end, last) if is_multiword else end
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
