"""Records the space between tokens, and their places, so that sentences give their text back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any
from unicodedata import combining, normalize

from udgraph.conllu import Sentence
from udgraph.conllu.ranges import within_token
from udgraph.parse.text.passages import UNNUMBERED, Passage

_SPACE = re.compile(r"\s*")
_ODD_SPACE = re.compile(r"\s(?:\s+|(?<! ))")
"""Any but a single plain one."""
_NO_SPACE = "SpaceAfter=No"
_ESCAPES = str.maketrans(
    {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r", "|": r"\p", "\\": r"\\"}
)
"""UDPipe's. It writes any other whitespace as it is, and reads no other escape."""
_INVALID_IN_CELL = re.compile(r"\s(?=\s|\Z)")
"""The validator refuses a cell that ends in whitespace, or has two such characters in a row."""


def record_spacing(passage: Passage, sentences: Sequence[Sentence]) -> None:
    """Fill in MISC, the comments and the words' ranges. The tokens must spell the passage."""
    text, offset = passage.text, passage.offset
    written = written_places(passage.written, text)
    past_spaces = dict(match.span() for match in _ODD_SPACE.finditer(text))
    place = _skip_space(text, 0)
    notes = [f"SpacesBefore={_escape(text[:place])}"] if place else []
    for sentence in sentences:
        spelled = []
        for token, words in sentence.tokens():
            end = place + len(token.form)
            if not text.startswith(token.form, place):
                end = _end_of_spaced(token.form, text, place)
                notes.append(f"SpacesInToken={_escape(text[place:end])}")
            if len(words) == 1:
                words[0]._put(offset + written[place], offset + written[end])
            else:
                parts = within_token(text[place:end], [word.form for word in words])
                for word, (first, last) in zip(words, parts, strict=True):
                    word._put(offset + written[place + first], offset + written[place + last])
            place = past_spaces.get(end, end + text.startswith(" ", end))
            spelled.append(token.form + " " if place > end else token.form)
            if end in past_spaces:
                notes.append(f"SpacesAfter={_escape(text[end:place])}")
            elif place == end and not (passage.is_last and end == len(text)):
                notes.append(_NO_SPACE)
            if notes:
                token.misc = _NO_SPACE if notes == [_NO_SPACE] else _cell(notes)
                notes = []
        sentence.comments = [UNNUMBERED, f"# text = {''.join(spelled).rstrip()}"]
    if passage.starts_paragraph:
        sentences[0].comments.insert(0, "# newpar")


def cut_passage(passage: Passage, stretches: Iterable[Sequence[Any]]) -> Iterator[Passage]:
    """A passage for each stretch of tokens. Together the stretches must spell the passage."""
    text, written = passage.text, written_places(passage.written, passage.text)
    start = end = 0
    for tokens in stretches:
        for token in tokens:
            end = _skip_space(text, _end_of_spaced(token.form, text, end))
        yield passage._replace(
            text=text[start:end],
            starts_paragraph=passage.starts_paragraph and not start,
            is_last=passage.is_last and end == len(text),
            offset=passage.offset + written[start],
            written=passage.written[written[start] : written[end]],
            tokens=tokens,
        )
        start = end


def _skip_space(text: str, place: int) -> int:
    match = _SPACE.match(text, place)
    return match.end() if match else place


def _end_of_spaced(form: str, text: str, place: int) -> int:
    """The text has other whitespace than the form: a line break after a hyphen, perhaps."""
    for _ in form.replace(" ", ""):
        place = _skip_space(text, place) + 1
    return place


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _cell(notes: list[str]) -> str:
    misc = "|".join(sorted(notes))
    return _INVALID_IN_CELL.sub(lambda match: f"\\u{ord(match[0]):04X}", misc)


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
