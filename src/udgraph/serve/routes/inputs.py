"""Reads a request's text whole, so that a fault in it is refused before any work is done."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar
from unicodedata import normalize

from udgraph.conllu import Sentence, Word
from udgraph.conllu.blocks import Block, split_blocks
from udgraph.conllu.reader import parse_block
from udgraph.conllu.sentence import in_documents
from udgraph.errors import LimitError, UdgraphError, accepted, error_at
from udgraph.parse.text.passages import UNNUMBERED, Input, Passage, plain_lines, split_passages
from udgraph.serve.routes.gate import SMALL_REQUEST

_Result = TypeVar("_Result")

LONGEST_SENTENCE = 1000
"""In words, as UDPipe 2 allows. A sentence cannot be sliced, so all requests may wait for it."""

_REMEDIES = {
    r"Add --input conllu.*": "Send it without 'tokenizer', or as the field 'conllu'.",
    r"For running text, drop --input\.": "Split it, or send it as running text.",
}
"""In place of those that name the command's options."""
_HORIZONTAL_WORD = re.compile(r"[^ \t\n]+")


async def promptly(size: int, read: Callable[[], _Result]) -> _Result:
    """Reading something large would hold up the event loop, and a thread costs a small one more."""
    return read() if size <= SMALL_REQUEST else await asyncio.to_thread(read)


def passages(text: str, source: str, presegmented: bool = False) -> list[Passage]:
    mode = Input.LINES if presegmented else Input.TEXT
    after_mark = int(text.startswith("\ufeff"))
    try:
        found = list(accepted(split_passages(plain_lines(text, ""), mode, source, after_mark)))
    except UdgraphError as error:
        message = str(error)
        for pattern, remedy in _REMEDIES.items():
            message = re.sub(pattern, remedy, message)
        raise type(error)(message) from None
    for passage in found if presegmented else ():
        check_length(len(passage.text.split()), passage)
    return found


def conllu(
    text: str, source: str, parse: Callable[[Block], Sentence] = parse_block
) -> list[Sentence]:
    return _checked(in_documents(map(parse, split_blocks(plain_lines(text), source))))


def horizontal(text: str, source: str) -> list[Sentence]:
    """A sentence a line. A no-break space stands for a space within a word."""
    rows = (
        (number, [form.replace("\xa0", " ") for form in _HORIZONTAL_WORD.findall(line)])
        for number, line in enumerate(plain_lines(text), 1)
    )
    return _checked(_sentences(rows, source))


def vertical(text: str, source: str) -> list[Sentence]:
    """A word a line, up to any tab. An empty line ends a sentence, and another a paragraph."""

    def rows() -> Iterator[tuple[int, list[str]]]:
        forms: list[str] = []
        for number, line in enumerate([*plain_lines(text), ""], 1):
            if line.strip():
                forms.append(line.strip().partition("\t")[0])
            else:
                yield number - len(forms), forms
                forms = []

    return _checked(_sentences(rows(), source))


def check_length(words: int, place: Passage | Sentence) -> None:
    if words > LONGEST_SENTENCE:
        message = (
            f"this sentence has {words:,} words, and the limit is {LONGEST_SENTENCE:,}. "
            "Split it, or send it as running text."
        )
        raise error_at(place.source, place.line, message, LimitError)


def _sentences(rows: Iterable[tuple[int, list[str]]], source: str) -> Iterator[Sentence]:
    """`rows` has each sentence's line and forms. One without forms parts two paragraphs."""
    starts_paragraph = True
    for line, given in rows:
        if forms := [" ".join(normalize("NFC", form).split()) for form in given if form.strip()]:
            comments = [*["# newpar"] * starts_paragraph, UNNUMBERED, f"# text = {' '.join(forms)}"]
            words = [Word(*word) for word in enumerate(forms, 1)]
            yield Sentence(words, comments, source=source, line=line)
        starts_paragraph = not forms


def _checked(sentences: Iterable[Sentence]) -> list[Sentence]:
    accepted = []
    for sentence in sentences:
        check_length(len(sentence.words), sentence)
        accepted.append(sentence)
    return accepted
