"""Matches the words of two sides that spell the same text, as the official scorer does."""

from collections.abc import Iterator
from typing import NamedTuple

from udgraph.conllu import Word
from udgraph.errors import LimitError, quote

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
