"""Where words stand in the text that they came from, and `TokenRange`, which says so in MISC."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from udgraph.conllu.nodes import MultiwordToken, Range, Word, attribute, with_attribute
from udgraph.conllu.sentence import Sentence

_TOKEN_RANGE = "TokenRange"
_RANGE = re.compile(r"([0-9]{1,18}):([0-9]{1,18})")


def word_ranges(sentence: Sentence) -> list[Range | None]:
    """Each word's range: the parser's or, failing that, what its token's MISC says."""
    words = sentence.words
    tokens: list[Word | MultiwordToken] = [*words, *sentence.multiword_tokens]
    # A parser places every word, and it is slow to ask each for an attribute that it lacks.
    is_parsed = any(hasattr(word, "_range") for word in (*words[:1], *words[-1:]))
    if not is_parsed and _TOKEN_RANGE not in "".join([token.misc for token in tokens]):
        return [None] * len(words)
    return [span for token, parts in sentence.tokens() for span in token_ranges(token, parts)]


def token_ranges(token: Word | MultiwordToken, words: Sequence[Word]) -> Sequence[Range | None]:
    if all(hasattr(word, "_range") for word in words):
        return [word._range for word in words]
    match = _RANGE.fullmatch(attribute(token.misc, _TOKEN_RANGE))
    if match is None:
        return [None] * len(words)
    start, end = int(match[1]), int(match[2])
    if len(words) == 1:
        return [(start, end)]
    # The text is not at hand. Only its length tells whether its accents were composed.
    for form in ("NFC", "NFD"):
        if len(written := normalize(form, token.form)) == end - start:
            parts = within_token(written, [normalize(form, word.form) for word in words])
            return [(start + first, start + last) for first, last in parts]
    return [(start, end)] * len(words)


def within_token(token: str, forms: Sequence[str]) -> list[Range]:
    """The part of a multiword token that each word spells; or all of it, for one that does not."""
    parts = [(0, len(token))] * len(forms)
    place = 0
    for index, form in enumerate(forms[:-1]):
        if not token.startswith(form, place):
            break
        parts[index] = place, (place := place + len(form))
    place = len(token)
    for index in range(len(forms) - 1, 0, -1):
        if not token.endswith(forms[index], 0, place):
            break
        parts[index] = place - len(forms[index]), place
        place = parts[index][0]
    return parts


def write_ranges(sentence: Sentence) -> Sentence:
    """The sentence, with `TokenRange` on the line of each token whose place is known."""
    for token, words in sentence.tokens():
        ranges = token_ranges(token, words)
        if (first := ranges[0]) and (last := ranges[-1]):
            token.misc = with_attribute(token.misc, _TOKEN_RANGE, f"{first[0]}:{last[1]}")
    return sentence
