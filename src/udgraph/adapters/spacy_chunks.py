"""`noun_chunks` by UD's labels. spaCy's own, for English, look for `dobj` and `pobj`."""

from collections.abc import Iterator
from typing import Any

from udgraph.conllu import universal

_NOUNS = frozenset({"NOUN", "PROPN", "PRON"})
_NAMING = frozenset({"compound", "flat", "fixed", "goeswith", "amod", "nummod", "det", "clf"})
_LEFT_OF_NOUN = frozenset({"nmod:poss", "nmod:desc"})


def noun_chunks(doclike: Any) -> Iterator[tuple[int, int, int]]:
    """Each noun with its determiners, adjectives and possessor, but no adposition or clause."""
    from spacy.util import filter_spans

    doc = doclike.doc
    spans = [
        doc[_start(token) : _end(token)]
        for token in doclike
        if token.pos_ in _NOUNS and not _is_part(token) and universal(token.dep_) != "expl"
    ]
    for span in filter_spans(spans):
        yield span.start, span.end, doc.vocab.strings.add("NP")


def _is_part(token: Any) -> bool:
    is_before = token.i < token.head.i
    return universal(token.dep_) in _NAMING or (is_before and token.dep_ in _LEFT_OF_NOUN)


def _start(noun: Any) -> int:
    first = next((child for child in noun.lefts if _is_part(child)), None)
    if first is None:
        return int(noun.i)
    words = (token for token in first.subtree if token.pos_ not in ("PUNCT", "SPACE"))
    return int(min((token.i for token in words), default=first.i))


def _end(noun: Any) -> int:
    last = noun.i
    for child in noun.rights:
        if _is_part(child):
            last = _end(child) - 1
        elif child.pos_ != "SPACE" and child.text != "-":
            break
    return int(last) + 1
