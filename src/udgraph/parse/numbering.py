"""Gives parsed sentences their `sent_id`s, once they are back in the order of the input."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from udgraph.conllu import Sentence
from udgraph.conllu.writer import Rendered

UNNUMBERED = "# sent_id = ?"
"""Stands in for the ID while passages are parsed side by side."""

_Parsed = TypeVar("_Parsed", Sentence, Rendered)


def numbered(sentences: Iterable[_Parsed], prefix: str = "") -> Iterator[_Parsed]:
    """Each sentence that lacks an ID gets the prefix and its place, counted from 1."""
    for number, sentence in enumerate(sentences, 1):
        comments = sentence.comments
        if UNNUMBERED in comments:
            comments[comments.index(UNNUMBERED)] = f"# sent_id = {prefix}{number}"
        yield sentence


def titled(sentences: Iterable[Rendered], name: str) -> Iterator[Rendered]:
    """The first sentence gets `# newdoc id`."""
    for number, sentence in enumerate(sentences):
        if not number:
            sentence.comments.insert(0, f"# newdoc id = {name}")
        yield sentence


class Prefixes:
    """The prefixes of `sent_id`s in a corpus, one for each document and no two alike."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._claims = dict.fromkeys(taken, 1)

    def claim(self, document: str) -> str:
        name = re.sub(r"[\s/]", "_", document)  # The format gives a slash a meaning of its own.
        prefix = wanted = f"{name}-"
        while prefix in self._claims:
            self._claims[wanted] += 1
            prefix = f"{name}~{self._claims[wanted]}-"
        self._claims[prefix] = 1
        return prefix
