"""spaCy `Doc`s that hold enhanced graphs. This module can be imported without spaCy.

A `Doc` keeps its graphs as CoNLL-U text, so that it can be saved and sent like any other.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from udgraph.conllu import Sentence, Word, check_tree, to_conllu
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import format_id
from udgraph.conllu.reader import parse_block, sentences_in
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import expect, require_extra

_CONLLU = "udgraph"
_EDGES = "udgraph edges"


def to_spacy(sentences: Iterable[Sentence], vocab: Any = None) -> Any:
    """One `Doc` with a token for each word, and with `token._.enhanced` and `doc._.udgraph`."""
    require_extra("spacy", "to_spacy", "spacy")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    expect(vocab, Vocab | None, "vocab", "a spaCy Vocab")
    add_extensions()
    sentences = list(sentences_in(sentences, "sentences"))
    words: list[Word] = []
    spaces, heads = [], []
    for sentence in sentences:
        check_tree(sentence)
        heads += [len(words) + (word.head or word.id) - 1 for word in sentence.words]
        words += sentence.words
        for token, parts in sentence.tokens():
            is_respelled = "".join(part.form for part in parts) != token.form
            spaces += [is_respelled] * (len(parts) - 1) + [has_space_after(token)]
    columns = {"lemmas": "lemma", "pos": "upos", "tags": "xpos", "morphs": "feats"}
    doc = Doc(
        Vocab() if vocab is None else vocab,
        words=[word.form for word in words],
        spaces=spaces,
        heads=heads,
        deps=[word.deprel if word.head else "ROOT" for word in words],
        **{theirs: [_blank(getattr(w, ours)) for w in words] for theirs, ours in columns.items()},
    )
    store_graphs(doc, sentences, range(len(doc)))
    return doc


def _blank(cell: str) -> str:
    return "" if cell == "_" else cell


def store_graphs(doc: Any, sentences: list[Sentence], places: Sequence[int]) -> None:
    """`places` has the index of each word's token."""
    before = -1
    edges: list[list[tuple[int | str | None, str]]] = [[] for _ in doc]
    for sentence in sentences:
        for head, (word, empty), label in enhanced_edges(sentence):
            if not empty:
                source = (
                    format_id(head) if head[1] else places[before + head[0]] if head[0] else None
                )
                edges[places[before + word]].append((source, label))
        before += len(sentence.words)
    doc.user_data[_CONLLU] = "".join(map(to_conllu, sentences))
    doc.user_data[_EDGES] = edges


def _sentences(doc: Any) -> list[Sentence]:
    blocks = split_blocks(doc.user_data.get(_CONLLU, "").split("\n"))
    return [parse_block(block).linked() for block in blocks]


def _incoming(token: Any) -> list[tuple[Any, str]]:
    edges = token.doc.user_data[_EDGES][token.i] if _EDGES in token.doc.user_data else ()
    return [(token.doc[head] if isinstance(head, int) else head, label) for head, label in edges]


def add_extensions() -> None:
    from spacy.tokens import Doc, Token

    Doc.set_extension("udgraph", getter=_sentences, force=True)
    Token.set_extension("enhanced", getter=_incoming, force=True)
