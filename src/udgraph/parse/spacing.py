"""Records the space between tokens, so that the sentences give their text back."""

import re
from collections.abc import Sequence

from udgraph.conllu import Sentence
from udgraph.parse.passages import Passage

UNNUMBERED = "# sent_id = ?"
"""Stands until the passages, which may be parsed side by side, are back in order."""

_SPACE = re.compile(r"\s*")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r", "|": r"\p", "\\": r"\\"}


def record_spacing(passage: Passage, sentences: Sequence[Sentence]) -> None:
    """Fill in MISC and the comments. The sentences' tokens must spell the passage."""
    text = passage.text
    place = _skip_space(text, 0)
    notes = [f"SpacesBefore={_escape(text[:place])}"] if place else []
    for sentence in sentences:
        opening = place
        for token, _ in sentence.tokens():
            end = place + len(token.form)
            if " " in token.form:
                end = _end_of_spaced(token.form, text, place)
                if text[place:end] != token.form:
                    notes.append(f"SpacesInToken={_escape(text[place:end])}")
            place = _skip_space(text, end)
            if place > end and text[end:place] != " ":
                notes.append(f"SpacesAfter={_escape(text[end:place])}")
            elif place == end and not (passage.is_last and end == len(text)):
                notes.append("SpaceAfter=No")
            if notes:
                token.misc, notes = "|".join(sorted(notes)), []
        sentence.comments = [UNNUMBERED, f"# text = {' '.join(text[opening:place].split())}"]
    if passage.starts_paragraph:
        sentences[0].comments.insert(0, "# newpar")


def _skip_space(text: str, place: int) -> int:
    match = _SPACE.match(text, place)
    return match.end() if match else place


def _end_of_spaced(form: str, text: str, place: int) -> int:
    for part in form.split(" "):
        place = _skip_space(text, place) + len(part)
    return place


def _escape(text: str) -> str:
    return "".join(_ESCAPES.get(c) or (f"\\u{ord(c):04X}" if c.isspace() else c) for c in text)
