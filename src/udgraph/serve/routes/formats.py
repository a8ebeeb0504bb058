"""The formats of the text in requests and responses: UDPipe's, which include CoNLL-U.

A request's text is read whole, so that a fault in it is refused before any work is done.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.conllu.blocks import Block, split_blocks
from udgraph.conllu.nodes import attribute, with_attribute
from udgraph.conllu.ranges import write_ranges
from udgraph.conllu.reader import parse_block
from udgraph.conllu.sentence import has_space_after, in_documents
from udgraph.conllu.writer import Rendered, render, texts_of
from udgraph.errors import LimitError, UdgraphError, accepted, error_at
from udgraph.parse.text.passages import UNNUMBERED, Input, Passage, plain_lines, split_passages
from udgraph.serve.work.tasks import LONGEST_SENTENCE

_REMEDIES = {
    r"Add --input conllu.*": "Send it without 'tokenizer', or as the field 'conllu'.",
    r"For running text, drop --input\.": "Split it, or send it as running text.",
}
"""These replace the remedies that name the command's options."""
_HORIZONTAL_WORD = re.compile(r"[^ \t\n]+")
_SPACING = ("SpacesBefore", "SpacesInToken", "SpacesAfter")
_ESCAPE = re.compile(r"\\(u[0-9A-F]{4}|[stnrp\\])")
_ESCAPED = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}


def read_text(text: str, source: str, mode: Input = Input.TEXT) -> list[Passage]:
    offset = int(text.startswith("\ufeff"))
    try:
        passages = list(accepted(split_passages(plain_lines(text, ""), mode, source, offset)))
    except UdgraphError as error:
        message = str(error)
        for pattern, remedy in _REMEDIES.items():
            message = re.sub(pattern, remedy, message)
        raise type(error)(message) from None
    if mode is Input.LINES:
        for passage in passages:
            _check_length(len(passage.text.split()), passage)
    return passages


def read_conllu(
    text: str, source: str, parse: Callable[[Block], Sentence] = parse_block
) -> list[Sentence]:
    return _checked(in_documents(map(parse, split_blocks(plain_lines(text), source))))


def read_horizontal(text: str, source: str) -> list[Sentence]:
    """Each line is a sentence. A no-break space stands for a space within a word."""
    rows = (
        (number, [form.replace("\xa0", " ") for form in _HORIZONTAL_WORD.findall(line)])
        for number, line in enumerate(plain_lines(text), 1)
    )
    return _checked(_sentences(rows, source))


def read_vertical(text: str, source: str) -> list[Sentence]:
    """Each line is a word, up to any tab. An empty line ends a sentence, and two a paragraph."""

    def rows() -> Iterator[tuple[int, list[str]]]:
        forms: list[str] = []
        for number, line in enumerate([*plain_lines(text), ""], 1):
            if line.strip():
                forms.append(line.strip().partition("\t")[0])
            else:
                yield number - len(forms), forms
                forms = []

    return _checked(_sentences(rows(), source))


def _sentences(rows: Iterable[tuple[int, list[str]]], source: str) -> Iterator[Sentence]:
    """`rows` has each sentence's line and forms. A row without forms parts two paragraphs."""
    starts_paragraph = True
    for line, given in rows:
        if forms := [" ".join(normalize("NFC", form).split()) for form in given if form.strip()]:
            comments = [*["# newpar"] * starts_paragraph, UNNUMBERED, f"# text = {' '.join(forms)}"]
            words = [Word(*word) for word in enumerate(forms, 1)]
            yield Sentence(words, comments, source=source, line=line)
        starts_paragraph = not forms


def _checked(sentences: Iterable[Sentence]) -> list[Sentence]:
    checked = []
    for sentence in sentences:
        _check_length(len(sentence.words), sentence)
        checked.append(sentence)
    return checked


def _check_length(words: int, place: Passage | Sentence) -> None:
    if words > LONGEST_SENTENCE:
        message = (
            f"this sentence has {words:,} words, and the limit is {LONGEST_SENTENCE:,}. "
            "Split it, or send it as running text."
        )
        raise error_at(place.source, place.line, message, LimitError)


@dataclass(frozen=True)
class OutputFormat:
    """A view that writes a sentence. The last two fields are options of the tokenizer."""

    format: str = "conllu"
    has_option: bool = False
    """Whether the format has its one option, such as `paragraphs`."""
    ranges: bool = False
    normalized_spaces: bool = False

    def __call__(self, sentence: Sentence) -> Rendered:
        if self.normalized_spaces:
            for token, _ in sentence.tokens():
                for name in _SPACING:
                    token.misc = with_attribute(token.misc, name, "")
        if self.format == "conllu":
            return render(write_ranges(sentence) if self.ranges else sentence)
        gap = "\n" * (self.has_option and sentence.starts_paragraph)
        return Rendered(None, [], gap + self._text(sentence))

    def joined(self, sentences: Iterable[Rendered]) -> str:
        text = "".join(texts_of(sentences))
        return text.removeprefix("\n") if self.has_option else text

    def _text(self, sentence: Sentence) -> str:
        if self.format == "horizontal":
            return " ".join(word.form.replace(" ", "\xa0") for word in sentence.words) + "\n"
        if self.format == "vertical":
            return "".join(f"{word.form}\n" for word in sentence.words) + "\n"
        if self.has_option:
            return sentence.spelled_text() + "\n"
        return "".join(_as_written(token) for token, _ in sentence.tokens())


def _as_written(token: Word | MultiwordToken) -> str:
    before, within, after = (_unescaped(attribute(token.misc, name)) for name in _SPACING)
    return before + (within or token.form) + (after or " " * has_space_after(token))


def _unescaped(spaces: str) -> str:
    def character(match: re.Match[str]) -> str:
        meant = _ESCAPED.get(match[1]) or chr(int(match[1][1:], 16))
        return meant if match[1] in _ESCAPED or meant.isspace() else match[0]

    return _ESCAPE.sub(character, spaces)
