"""The spaCy component `udgraph_parser`, which cuts a `Doc`'s text afresh and parses it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any, NamedTuple

from udgraph.adapters.spacy_docs import Entry, build_doc
from udgraph.adapters.spacy_graphs import store_graphs
from udgraph.conllu import Sentence, Word
from udgraph.parse.parser import Parser


class _Group(NamedTuple):
    """The words of one spaCy token."""

    start: int
    end: int
    words: list[Word]


class ParserComponent:
    """Each call gives a new `Doc`, since spaCy cannot change a `Doc`'s tokens freely."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def __call__(self, doc: Any) -> Any:
        return _parsed(doc, self._parser(doc.text))

    def pipe(self, docs: Iterable[Any], *, batch_size: int = 0) -> Iterator[Any]:
        """Batches go by the length of their texts, whatever `batch_size` is."""
        ahead, behind = tee(docs)
        for sentences in self._parser.pipe(doc.text for doc in ahead):
            yield _parsed(next(behind), sentences)


def _parsed(given: Any, sentences: list[Sentence]) -> Any:
    text, reached = given.text, 0
    entries: list[Entry] = []
    places: list[int] = []

    def add_gap(end: int) -> None:
        """Whitespace that is more than one space is a token, which hangs from the one beside it."""
        gap = text[reached:end]
        if entries and gap.startswith(" "):
            entries[-1], gap = entries[-1]._replace(has_space=True), gap[1:]
        if gap:
            entries.append(
                Entry(gap, False, len(entries) - 1 if entries else int(end < len(text)), None)
            )

    for sentence in sentences:
        before, heads = len(places) - 1, {}
        for start, end, words in _groups(sentence):
            add_gap(start)
            word = _main_word(words)
            heads[len(entries)] = word.head or word.id
            places += [len(entries)] * len(words)
            entries.append(Entry(text[start:end], False, 0, word))
            reached = end
        for place, head in heads.items():
            entries[place] = entries[place]._replace(head=places[before + head])
    add_gap(len(text))
    doc = build_doc(given.vocab, entries)
    _carry_over(given, doc)
    store_graphs(doc, sentences, places)
    return doc


def _groups(sentence: Sentence) -> list[_Group]:
    """A group for each word; but one for a multiword token that its words do not spell."""
    groups: list[_Group] = []
    for token, words in sentence.tokens():
        is_spelled = "".join(word.form for word in words) == token.form
        for own in [[word] for word in words] if is_spelled else [words]:
            start, end = own[0]._range[0], own[-1]._range[1]
            if start == end and groups:  # A character that normalisation made two words of.
                groups[-1].words.extend(own)
            else:
                groups.append(_Group(start, end, list(own)))
    return groups


def _main_word(words: list[Word]) -> Word:
    """The one nearest to the root, so that no cycle arises, with the lemmas of all."""
    if len(words) == 1:
        return words[0]
    return replace(min(words, key=_depth), lemma=" ".join(word.lemma for word in words))


def _depth(word: Word) -> int:
    depth, above = 0, word.parent
    while above:
        depth, above = depth + 1, above.parent
    return depth


def _carry_over(given: Any, doc: Any) -> None:
    """What earlier components, or the caller, have put on the `Doc`."""
    from spacy.util import filter_spans

    def moved(spans: Iterable[Any]) -> list[Any]:
        found = (
            doc.char_span(
                s.start_char, s.end_char, s.label, s.kb_id, alignment_mode="expand", span_id=s.id
            )
            for s in spans
        )
        return [span for span in found if span]

    doc.user_data, doc.cats = dict(given.user_data), given.cats
    doc._context = given._context  # Where `nlp.pipe(as_tuples=True)` keeps the other half.
    if given.ents:
        doc.ents = filter_spans(moved(given.ents))
    for name, group in given.spans.items():
        doc.spans[name] = moved(group)
