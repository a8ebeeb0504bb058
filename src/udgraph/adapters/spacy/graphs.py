"""Enhanced graphs within a spaCy `Doc`. This module can be imported without spaCy.

They are kept in `user_data`, so that a `Doc` can be saved and sent like any other. An edge names
its words by their characters, which stay in place when tokens are merged or split.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from udgraph.conllu import Sentence, to_conllu
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import format_id
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.reader import parse_block

_CONLLU = "udgraph"
_RANGES = "udgraph ranges"
_EDGES_BY_INDEX = "udgraph edges"
"""As the first release saved them."""


def _key(start: int) -> tuple[str, str, int, None]:
    """In the form of a token's extension, which spaCy shifts when it cuts or joins `Doc`s."""
    return "._.", "udgraph_edges", start, None


def store_graphs(doc: Any, sentences: list[Sentence], places: Sequence[int]) -> None:
    """`places` has the index of each word's token."""
    tokens = [(token.idx, len(token)) for token in map(doc.__getitem__, places)]
    entries: dict[int, tuple[int, list[Any]]] = {start: (size, []) for start, size in tokens}
    before = -1
    for sentence in sentences:
        for head, (word, empty), label in enhanced_edges(sentence):
            if not empty:
                start, source = tokens[before + word][0], tokens[before + head[0]]
                above = format_id(head) if head[1] else (source[0] - start, source[1])
                entries[start][1].append((above if any(head) else None, label))
        before += len(sentence.words)
    doc.user_data.pop(_EDGES_BY_INDEX, None)
    for token in doc:
        for start in range(token.idx, token.idx + len(token)):
            doc.user_data.pop(_key(start), None)  # Those of tokens that have since been merged.
    doc.user_data.update({_key(start): entry for start, entry in entries.items()})
    doc.user_data[_CONLLU] = "".join(map(to_conllu, sentences))
    doc.user_data[_RANGES] = [own for sentence in sentences for own in word_ranges(sentence)]


def add_extensions() -> None:
    from spacy.tokens import Doc, Token

    Doc.set_extension("udgraph", getter=_sentences, force=True)
    Token.set_extension("enhanced", getter=_incoming, force=True)


def _sentences(doc: Any) -> list[Sentence]:
    blocks = split_blocks(doc.user_data.get(_CONLLU, "").split("\n"))
    sentences = [parse_block(block).linked() for block in blocks]
    words = (word for sentence in sentences for word in sentence.words)
    for word, own in zip(words, doc.user_data.get(_RANGES, ()), strict=False):
        if own:
            word._put(*own)
    return sentences


def _incoming(token: Any) -> list[tuple[Any, str]]:
    doc, edges = token.doc, []
    if _EDGES_BY_INDEX in doc.user_data:
        saved = doc.user_data[_EDGES_BY_INDEX][token.i]
        return [(doc[head] if isinstance(head, int) else head, label) for head, label in saved]
    for start, own in _entries(token):
        for head, label in own:
            if isinstance(head, tuple | list):
                head = _token_for(doc, start + head[0], head[1])
                if head is None or head.i == token.i:
                    continue
            edges.append((head, label))
    return list(
        {(getattr(head, "i", head), label): (head, label) for head, label in edges}.values()
    )


def _entries(token: Any) -> Iterator[tuple[int, Any]]:
    """Those of the words that a token now stands for."""
    doc, first = token.doc, token
    while first.i and _key(first.idx) not in doc.user_data and not doc[first.i - 1].whitespace_:
        first = doc[first.i - 1]  # It may be a later part of a word that was split.
    for start in range(first.idx, token.idx + len(token)):
        if entry := doc.user_data.get(_key(start)):
            owner = _token_for(doc, start, entry[0])
            if owner is not None and owner.i == token.i:
                yield start, entry[1]


def _token_for(doc: Any, start: int, size: int) -> Any:
    """The token that holds a word, or the head of its parts. None if the `Doc` no longer has it."""
    if start < 0 or start + size > doc[-1].idx + len(doc[-1]):
        return None
    span = doc.char_span(start, start + size, alignment_mode="expand")
    return span.root if span else None
