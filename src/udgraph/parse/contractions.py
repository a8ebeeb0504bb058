"""Multiword tokens as edits of their characters, so that unseen ones can be split too.

In "dármelo", the "á" is rewritten as "a", and a word ends with the "r" and with the "e".
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property
from unicodedata import normalize

from udgraph.parse.lexicon import Lexicons

BREAK = "\t"
"""Parts the words of a token, in an expansion or a rewrite."""


class Edit(IntEnum):
    COPY = 0
    SPLIT = 1
    """Copy the character, and end a word."""
    REWRITE = 2


def lower_case(text: str) -> str:
    """Text of the same length: Turkish "İ" alone would grow."""
    return text.replace("İ", "i").lower()


def outputs(token: str, expansion: str) -> list[str]:
    """What each character of a token becomes in its expansion. Both are in lower case."""
    if expansion.replace(BREAK, "") == token:
        pairs = zip(expansion, expansion[1:] + " ", strict=True)
        return [own + BREAK * (after == BREAK) for own, after in pairs if own != BREAK]
    parts = list(token)
    edits = SequenceMatcher(None, token, expansion, False).get_opcodes()
    for kind, start, stop, new_start, new_stop in reversed(edits):
        new = expansion[new_start:new_stop]
        if kind == "insert" and not start:
            parts[0] = new + parts[0]
        elif kind == "insert":
            parts[start - 1] += new
        elif kind != "equal":
            parts[start:stop] = [new] + [""] * (stop - start - 1)
    return parts


def edit_of(character: str, output: str) -> Edit:
    return {character: Edit.COPY, character + BREAK: Edit.SPLIT}.get(output, Edit.REWRITE)


def contexts(token: str, place: int) -> list[str]:
    """Keys for a character among its neighbours, from the most telling to the least."""
    padded = f"  {token}  "
    spans = ((2, 2), (1, 2), (1, 1), (0, 2), (0, 1), (1, 0), (0, 0))
    return [f"{left}{padded[place + 2 - left : place + 3 + right]}" for left, right in spans]


class Splitter:
    def __init__(self, lexicons: Lexicons, treebank: str) -> None:
        self._own = lexicons[treebank]
        self._all = [self._own, *(own for name, own in lexicons.items() if name != treebank)]
        self.spaces_in_tokens = self._own.spaces_in_tokens

    def words(self, token: str, edits: Sequence[int]) -> list[str]:
        """The words of a token: as the network edits it, unless the treebank knows better."""
        lower = lower_case(token)
        options = self._own.expansions.get(lower)
        if " " in token or not (options or any(edits)):
            return [token]
        guess = "".join(self._output(lower, place, edit) for place, edit in enumerate(edits))
        if not options and lower in self._plain_words:
            return [token]
        options = options or next((o for own in self._all if (o := own.expansions.get(lower))), [])
        if options and guess not in options:
            guess = max(options, key=lambda option: (BREAK in option) == any(edits))
        words = [normalize("NFC", word.strip()) for word in _recased(guess, token).split(BREAK)]
        words = [word for word in words if word]
        return words if len(words) > 1 else [token]

    def _output(self, token: str, place: int, edit: int) -> str:
        if edit == Edit.REWRITE:
            for key in contexts(token, place):
                for lexicon in self._all:
                    if key in lexicon.rewrites:
                        return lexicon.rewrites[key]
        return token[place] + BREAK * (edit == Edit.SPLIT)

    @cached_property
    def _plain_words(self) -> set[str]:
        return {lower_case(form) for form, _, _, count in self._own.words if count > 1}


def _recased(expansion: str, token: str) -> str:
    lower = lower_case(token)
    if token == lower:
        return expansion
    recased = []
    for own, plain, output in zip(token, lower, outputs(lower, expansion), strict=True):
        if output.startswith(plain):
            output = own + output[1:]
        elif own != plain:
            output = output[:1].upper() + output[1:]
        recased.append(output.upper() if len(token) > 1 and token.isupper() else output)
    return "".join(recased)
