"""Gives each passage of a document its language, while reading only a window ahead."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from udgraph.errors import ModelError, UdgraphError, error_at
from udgraph.models.choice import Chooser
from udgraph.models.identification import OPENING, LanguageIdentifier
from udgraph.parallel import batched
from udgraph.parse.text.passages import Input, Passage, weight_of

_WINDOW = 100_000
"""In characters. A document's first window gives its main language."""
_LAST_LINE_END = re.compile(r"""[.!?…。！？؟।]["'”’»)]*[^\S\n]*\n\s*(?=\S)""")
"""Many files have a paragraph on each line, so the language may change after such a line."""

_Item = Passage | UdgraphError


class LanguageTeller:
    def __init__(self, chooser: Chooser) -> None:
        self._chooser, self._identifier = chooser, LanguageIdentifier(chooser)

    def tell(
        self, items: Iterable[_Item], place: str, is_known: Callable[[str], bool]
    ) -> Iterator[_Item]:
        """One document's passages with their languages. Refuses it if its main one is not known."""
        if not self._identifier.can_tell:
            yield from self._watched(iter(items), place)
            return
        main = ""
        for window in batched(items, _weight, _WINDOW):
            blocks = [_blocks(item) if isinstance(item, Passage) else [] for item in window]
            parts = list(chain.from_iterable(blocks))
            texts = [part.text for part in parts]
            languages = self._identifier.languages(texts, main) if parts else []
            if parts:
                is_first, main = not main, _commonest(texts, languages)
                if is_first and not is_known(main):
                    raise error_at(parts[0].source, 0, self._chooser.refusal(main), ModelError)
            for language in set(languages):
                is_known(language)  # Fetches an encoder here, before several workers need it.
            told = iter(languages)
            for item, block in zip(window, blocks, strict=True):
                if len(block) == 1:
                    yield block[0]._replace(language=next(told))
                else:
                    yield from _joined(zip(block, told, strict=False)) if block else [item]

    def _watched(self, items: Iterator[_Item], place: str) -> Iterator[_Item]:
        opening = next(batched(items, _weight, OPENING), [])
        texts = [item.text for item in opening if isinstance(item, Passage)]
        self._identifier.warn_of_another(texts, place)
        return chain(opening, items)


def _weight(item: _Item) -> int:
    return weight_of(item.text if isinstance(item, Passage) else "")


def _commonest(texts: list[str], languages: list[str]) -> str:
    sizes = dict.fromkeys(languages, 0)
    for text, language in zip(texts, languages, strict=True):
        sizes[language] += len(text)
    return max(sizes, key=sizes.__getitem__)


def _blocks(passage: Passage) -> list[Passage]:
    """A passage of running text, cut after each line that may end a paragraph."""
    if passage.input is not Input.TEXT or not _LAST_LINE_END.search(passage.text):
        return [passage]
    texts, originals = _cut(passage.text), _cut(passage.written)
    if len(texts) != len(originals):  # Normalisation has made or unmade a mark.
        return [passage]
    blocks, offset = [], passage.offset
    for number, (text, written) in enumerate(zip(texts, originals, strict=True), 1):
        blocks.append(
            passage._replace(
                text=text,
                written=written,
                offset=offset,
                starts_paragraph=passage.starts_paragraph and number == 1,
                is_last=passage.is_last and number == len(texts),
            )
        )
        offset += len(written)
    return blocks


def _cut(text: str) -> list[str]:
    ends = [match.end() for match in _LAST_LINE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _joined(blocks: Iterable[tuple[Passage, str]]) -> Iterator[Passage]:
    """The blocks of one passage, put together again wherever their language is the same."""
    for language, pairs in groupby(blocks, lambda pair: pair[1]):
        run = [block for block, _ in pairs]
        yield run[0]._replace(
            text="".join([block.text for block in run]),
            written="".join([block.written for block in run]),
            is_last=run[-1].is_last,
            language=language,
        )
