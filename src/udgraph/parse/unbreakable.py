"""What no token ends within, whatever the network says. `ends` has a flag for each character."""

import re
from collections.abc import Callable

import numpy as np

from udgraph.networks.arrays import Array

_BOUND = r"(?<=[^ ])[\p{M}\p{Emoji_Modifier}\u200d]|(?<=\u200d)[^ ]"
"""A character that no token starts with."""
_EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[#*0-9]\ufe0f?\u20e3)\X"
_ADDRESS = re.compile(
    r"\b(https?://[\w./?=&%#~+:;,@-]{0,2000}[\w/]|[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+)",
    re.ASCII,
)
_CASED_LETTER = re.compile(r"[A-Za-zÀ-ɏͰ-ԯ]")
_LONGEST_WORD = 30


def keep_characters(text: str, ends: Array) -> None:
    """Each emoji is one token, and no letter loses its marks."""
    if text.isascii():
        return
    import regex

    for match in regex.finditer(_BOUND, text):
        ends[match.start() - 1] = False
    for match in regex.finditer(_EMOJI, text):
        start, end = match.span()
        ends[start:end] = False
        ends[end - 1] = True
        if start and text[start - 1] != " ":
            ends[start - 1] = True


def keep_addresses(text: str, ends: Array) -> None:
    """Those of the web and of e-mail."""
    for match in _ADDRESS.finditer(text) if "@" in text or "://" in text else ():
        ends[match.start() : match.end() - 1] = False


def keep_words(text: str, ends: Array, is_word: Callable[[str], bool]) -> None:
    """From slips such as "alot", the network learns to cut between letters; but not in "apart"."""
    for place in np.flatnonzero(ends[:-1]).tolist():
        if text[place + 1] != " " and all(map(_CASED_LETTER.match, text[place : place + 2])):
            before = re.split(r"\W", text[max(place - _LONGEST_WORD, 0) : place])[-1]
            if is_word(before + re.split(r"\W", text[place : place + _LONGEST_WORD])[0]):
                ends[place] = False
