"""Sentences and their enhanced graphs within a spaCy `Doc`. This can be imported without spaCy.

Each sentence is kept in `user_data` as a span's extension is, so that spaCy saves it, and shifts
it when it cuts or joins `Doc`s. It names its words by their characters, which stay in place when
tokens are merged or split.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from udgraph.conllu import Sentence, Word, to_conllu
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import Range, format_id
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.reader import parse_block
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.models.choice import language_profile

_EXTENSION = "._."
_NAME = "udgraph"


class _PlacedSentence(NamedTuple):
    sentence: Sentence
    places: Sequence[Range]
    """For each word, the characters of the token that it had in the `Doc`."""


class _WordEdges(NamedTuple):
    place: Range
    edges: list[tuple[Range | str | None, str]]
    """Each head is a word's place, an empty node's ID, or None for the root."""


_indexes: "WeakKeyDictionary[Any, tuple[int, list[_WordEdges]]]" = WeakKeyDictionary()
"""For each `Doc` that was asked for edges: the size of its `user_data` then, and its words."""


def add_extensions() -> None:
    from spacy.tokens import Doc, Token

    Doc.set_extension("udgraph", getter=_sentences, force=True)
    Token.set_extension("enhanced", getter=_incoming, force=True)


def store_graphs(doc: Any, sentences: list[Sentence], places: Sequence[int]) -> None:
    """`places` has the index of each word's token."""
    for key in [key for key in doc.user_data if _is_ours(key)]:
        del doc.user_data[key]
    _indexes.pop(doc, None)
    placed = list(_distributed(sentences, [_place(doc[index]) for index in places]))
    # Offsets into this `Doc` move with their sentence. Offsets into some other text stay.
    counts_in_doc = all((s.start, s.end) == (spans[0][0], spans[-1][1]) for s, spans in placed)
    text = doc.text
    for sentence, spans in placed:
        start, end = spans[0][0], spans[-1][1]
        doc.user_data[_key(text, start, end)] = {
            "conllu": to_conllu(sentence),
            "language": sentence.language,
            "places": [(first - start, last - start) for first, last in spans],
            "ranges": word_ranges(sentence),
            "start": start if counts_in_doc else None,
        }


def enhanced_trees(
    doc: Any, tokens: Iterable[Any], profile: str
) -> tuple[list[Sentence], list[int]]:
    """The trees that spaCy holds for these tokens, enhanced, and the index of each word's token."""
    wanted = {token.i for token in tokens if _is_word(token)}
    groups = [[token for token in span if token.i in wanted] for span in doc.sents]
    trees = enhancer_for(profile).enhance(_tree(group) for group in groups if group)
    return trees, [token.i for group in groups for token in group]


@lru_cache(maxsize=4)
def enhancer_for(profile: str) -> Enhancer:
    return Enhancer(load_profile(profile))


def _sentences(doc: Any) -> list[Sentence]:
    sentences = [sentence.linked() for sentence, _ in _placed_sentences(doc)]
    names = [sentence.sent_id for sentence in sentences if sentence.sent_id]
    if len(set(names)) < len(names) and all(map(str.isdecimal, names)):  # `Doc`s were joined.
        for number, sentence in enumerate(sentences, 1):
            old, new = f"# sent_id = {sentence.sent_id}", f"# sent_id = {number}"
            sentence.comments = [new if line == old else line for line in sentence.comments]
    return sentences


def _placed_sentences(doc: Any) -> list[_PlacedSentence]:
    """Those that the `Doc` holds whole. Any other tokens, as after `as_doc`, give their tree."""
    placed = list(_stored(doc)) or list(_stored_by_0_2(doc))
    spans = [(places[0][0], places[-1][1]) for _, places in placed]

    def is_left_out(token: Any) -> bool:
        index = bisect_right(spans, token.idx, key=lambda span: span[0])
        return _is_word(token) and (not index or spans[index - 1][1] <= token.idx)

    if (rest := list(filter(is_left_out, doc))) and doc.has_annotation("DEP"):
        trees, indexes = enhanced_trees(doc, rest, language_profile(doc.lang_))
        placed += _distributed(trees, [_place(doc[index]) for index in indexes])
    return sorted(placed, key=lambda pair: pair.places[0])


def _stored(doc: Any) -> Iterator[_PlacedSentence]:
    """`as_doc` also copies the sentences outside its span, which no longer match the text."""
    text, reached = doc.text, 0
    for key in sorted(filter(_is_ours, doc.user_data), key=lambda key: (key[2], -key[3])):
        start, end, entry = key[2], key[3], doc.user_data[key]
        if reached <= start and end <= len(text) and key == _key(text, start, end):
            reached, shift = end, 0 if entry["start"] is None else start - entry["start"]
            (sentence,) = _read(entry["conllu"], entry["ranges"], shift)
            sentence.language = entry["language"]
            yield _PlacedSentence(sentence, [(start + a, start + b) for a, b in entry["places"]])


def _stored_by_0_2(doc: Any) -> Iterator[_PlacedSentence]:
    """That release kept all the sentences under one key."""
    ranges = doc.user_data.get(f"{_NAME} ranges", ())
    if sentences := _read(doc.user_data.get(_NAME, ""), ranges, 0):
        count = sum(len(sentence.words) for sentence in sentences)
        tokens = [_place(token) for token in doc if _is_word(token)]
        places = tokens if len(tokens) == count else [(r[0], r[1]) for r in ranges if r]
        if len(places) == count and places[-1][1] <= len(doc.text):
            yield from _distributed(sentences, places)


def _read(conllu: str, ranges: Sequence[Range | None], shift: int) -> list[Sentence]:
    sentences = [parse_block(block) for block in split_blocks(conllu.split("\n"))]
    words = (word for sentence in sentences for word in sentence.words)
    for word, span in zip(words, ranges, strict=False):
        if span:
            word._put(span[0] + shift, span[1] + shift)
    return sentences


def _distributed(sentences: list[Sentence], places: Sequence[Range]) -> Iterator[_PlacedSentence]:
    end = 0
    for sentence in sentences:
        start, end = end, end + len(sentence.words)
        yield _PlacedSentence(sentence, places[start:end])


def _key(text: str, start: int, end: int) -> tuple[str, str, int, int]:
    return _EXTENSION, f"{_NAME} {crc32(text[start:end].encode()):x}", start, end


def _is_ours(key: Any) -> bool:
    is_extension = isinstance(key, tuple) and len(key) == 4 and key[0] == _EXTENSION
    return is_extension and key[1].startswith(f"{_NAME} ")


def _is_word(token: Any) -> bool:
    return not token.is_space and token.pos_ != "SPACE"


def _place(token: Any) -> Range:
    return token.idx, token.idx + len(token)


def _tree(tokens: list[Any]) -> Sentence:
    """What hangs from a token that is left out, such as odd whitespace, goes to the word above."""
    ids = {token.i: number for number, token in enumerate(tokens, 1)}
    words, root = [], 0
    for number, token in enumerate(tokens, 1):
        head = next((ids[above.i] for above in token.ancestors if above.i in ids), root)
        root = root if head else number
        deprel = "root" if not head else "dep" if token.dep_ in ("ROOT", "") else token.dep_
        texts = token.text, token.lemma_, token.pos_, token.tag_, str(token.morph)
        form, lemma, upos, xpos, feats = (" ".join(text.split()) or "_" for text in texts)
        following = token.doc[token.i + 1 : token.i + 2]
        misc = "_" if token.whitespace_ or following.text.isspace() else "SpaceAfter=No"
        words.append(Word(number, form, lemma, upos, xpos, feats, head, deprel, misc=misc))
        words[-1]._put(*_place(token))
    return Sentence(words)


def _incoming(token: Any) -> list[tuple[Any, str]]:
    """The edges that reach the words of a token from outside it."""
    doc, words, (start, end) = token.doc, _index(token.doc), _place(token)
    edges = {}
    for index in range(bisect_right(words, start, key=lambda word: word.place[1]), len(words)):
        place, incoming = words[index]
        if place[0] >= end:
            break
        if _token_at(doc, place).i == token.i:
            for source, label in incoming:
                head = _token_at(doc, source) if isinstance(source, tuple) else source
                edges[getattr(head, "i", head), label] = head, label
    return [edge for (head, _), edge in edges.items() if head != token.i]


def _index(doc: Any) -> list[_WordEdges]:
    size, words = _indexes.get(doc, (0, []))
    if not words or size != len(doc.user_data):
        words = []
        for sentence, places in _placed_sentences(doc):
            entries = [_WordEdges(place, []) for place in places]
            for head, (word, empty), label in enhanced_edges(sentence):
                if not empty:
                    source = (
                        format_id(head) if head[1] else places[head[0] - 1] if head[0] else None
                    )
                    entries[word - 1].edges.append((source, label))
            words += entries
        _indexes[doc] = len(doc.user_data), words
    return words


def _token_at(doc: Any, place: Range) -> Any:
    """The token that holds a word or, if the word was split, the head of its parts."""
    return doc.char_span(*place, alignment_mode="expand").root
