"""UDPipe's output formats."""

import re
from dataclasses import dataclass

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.conllu.nodes import attribute, with_attribute
from udgraph.conllu.ranges import write_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.writer import Rendered, render, texts_of
from udgraph.serve.work.tasks import Written

OPTIONS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}

_SPACING = ("SpacesBefore", "SpacesInToken", "SpacesAfter")
_ESCAPE = re.compile(r"\\(u[0-9A-F]{4}|[stnrp\\])")
_ESCAPED = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}


@dataclass(frozen=True)
class OutputFormat:
    """A `View`. The last two fields are the tokenizer's options."""

    format: str = "conllu"
    has_option: bool = False
    ranges: bool = False
    normalized_spaces: bool = False

    def __call__(self, sentence: Sentence) -> Written:
        if self.normalized_spaces:
            for token, _ in sentence.tokens():
                for name in _SPACING:
                    token.misc = with_attribute(token.misc, name, "")
        if self.format == "conllu":
            return Written(render(write_ranges(sentence) if self.ranges else sentence), {})
        gap = "\n" * (self.has_option and sentence.starts_paragraph)
        return Written(Rendered(None, [], gap + self._text(sentence)), {})

    def joined(self, sentences: list[Rendered]) -> str:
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
