"""Reads lists of words with their lemmas, which widen a treebank's vocabulary."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, language_and_path
from udgraph.errors import InputError, error_at
from udgraph.files import read_lines

_LONGEST_LINE = 1000
_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


class Listed(NamedTuple):
    form: str
    lemma: str
    upos: str
    feats: str = "_"


def read_word_lists(
    arguments: Sequence[str], languages: Collection[str]
) -> dict[str, list[Listed]]:
    """Each is given as `LANG=FILE` or, for a model of one language, as `FILE`."""
    lists: dict[str, list[Listed]] = defaultdict(list)
    for language, path in map(language_and_path, arguments):
        if language == UNKNOWN_LANGUAGE and len(languages) == 1:
            (language,) = languages
        if language not in languages:
            raise InputError(
                f"{path}: name this word list's language, as LANG={path}. "
                f"The treebanks have: {', '.join(sorted(languages))}."
            )
        lists[language] += _read(path)
    return dict(lists)


def _read(path: str) -> Iterator[Listed]:
    for number, line in enumerate(read_lines(path, _LONGEST_LINE), 1):
        cells = [cell.strip() for cell in normalize("NFC", line.strip()).split("\t")]
        if cells == [""] or line.startswith("#") or cells[0] == "FORM":
            continue
        if not (len(cells) in (3, 4) and all(cells)):
            message = "write FORM, LEMMA, UPOS and, if you wish, FEATS, with a tab between them."
            raise error_at(path, number, message)
        if cells[2] not in _TAGS.split():
            raise error_at(path, number, f"the third column must be a UPOS, one of {_TAGS}.")
        yield Listed(cells[0].lower(), cells[1].lower(), *cells[2:])
