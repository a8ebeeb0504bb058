"""The way back from normalised text to the characters that its owner wrote."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from unicodedata import combining, normalize


class Reading:
    """Gives lines with `\\n` for any line end, and remembers how they were written."""

    def __init__(self, lines: Iterable[str], offset: int) -> None:
        self.lines = self._translated(lines)
        self._offset = offset
        self._read = self._taken = 0
        self._pairs: deque[int] = deque()
        """The places, in the lines given, of each `\\n` that stands for `\\r\\n`."""

    def take(self, text: str) -> tuple[int, str]:
        """For the next stretch of the lines: its offset, and its text with each CRLF restored."""
        cuts = [0]
        while self._pairs and self._pairs[0] < self._taken + len(text):
            cuts.append(self._pairs.popleft() - self._taken)
        written = "\r".join([text[start:end] for start, end in pairwise([*cuts, len(text)])])
        offset = self._offset
        self._taken += len(text)
        self._offset += len(written)
        return offset, written

    def skip(self) -> None:
        """Pass over all that has been read."""
        self._offset += self._read - self._taken + len(self._pairs)
        self._taken = self._read
        self._pairs.clear()

    def _translated(self, lines: Iterable[str]) -> Iterator[str]:
        follows_return = False
        for line in lines:
            if follows_return and line == "\n":  # A long line's parts may divide the pair.
                follows_return = False
                if self._taken < self._read:
                    self._pairs.append(self._read - 1)
                else:
                    self._offset += 1
                continue
            if follows_return := line.endswith("\r"):
                line = line[:-1] + "\n"
            elif line.endswith("\r\n"):
                line = line[:-2] + "\n"
                self._pairs.append(self._read + len(line) - 1)
            self._read += len(line)
            yield line


def written_places(written: str, text: str) -> Sequence[int]:
    """For each place in `text`, the one in `written`, which is the same but for NFC and `\\r`."""
    if written == text:
        return range(len(text) + 1)
    places: list[int] = []
    for start, end in pairwise(_cluster_edges(written)):
        length = len(normalize("NFC", written[start:end])) - (written[start] == "\r")
        places += (min(start + step, end) for step in range(length))
    return [*places, len(written)]


def _cluster_edges(text: str) -> Iterator[int]:
    """The places across which normalisation changes nothing. A CRLF is one cluster."""
    start = 0
    yield start
    for place, character in enumerate(text[1:], 1):
        before = text[place - 1]
        stands_alone = character.isascii() or before.isspace() or not _joins(text, start, place)
        if stands_alone and before != "\r":
            yield (start := place)
    yield len(text)


def _joins(text: str, start: int, place: int) -> bool:
    character = text[place]
    if combining(normalize("NFD", character)[0]):
        return True
    # Hangul's letters, for one, compose without being marks.
    apart = normalize("NFC", text[start:place]) + normalize("NFC", character)
    return normalize("NFC", text[start : place + 1]) != apart
