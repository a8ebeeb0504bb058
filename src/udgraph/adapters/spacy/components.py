"""The spaCy components `udgraph_parser` and `udgraph`, which spaCy finds by entry points."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from udgraph.adapters.spacy.docs import DocToken, build_doc, noun_chunks
from udgraph.adapters.spacy.graphs import add_extensions, enhanced_trees, enhancer_for, store_graphs
from udgraph.conllu import Sentence, Word
from udgraph.errors import InputError
from udgraph.models.choice import language_profile
from udgraph.parallel import batched
from udgraph.parse.parser import Parser, load

_ANY_LANGUAGE = ("xx", "mul")
_BATCH_CHARACTERS = 100_000

_ErrorHandler = Callable[[str, Any, list[Doc], Exception], None]

add_extensions()


@Language.factory(
    "udgraph_parser",
    default_config={"model": None, "language": None, "profile": None, "enhance": True},
    assigns=[f"token.{name}" for name in ("lemma", "pos", "tag", "morph", "head", "dep")],
    retokenizes=True,
)
def make_parser(
    nlp: Language,
    name: str,
    model: str | None,
    language: str | None,
    profile: str | None,
    enhance: bool,
) -> "ParserComponent":
    """The settings are those of `udgraph.load`. The language is the pipeline's by default."""
    language = language or (None if nlp.lang in _ANY_LANGUAGE else nlp.lang)
    parser = load(model, language=language, profile=profile, enhance=enhance)
    nlp.vocab.get_noun_chunks = noun_chunks  # A Doc that comes back from a worker asks its Vocab.
    return ParserComponent(parser, name, nlp.default_error_handler)


@Language.factory("udgraph", default_config={"profile": None})
def make_component(nlp: Language, name: str, profile: str | None) -> Callable[[Doc], Doc]:
    return _EnhancerComponent(str(profile or language_profile(nlp.lang)))


class ParserComponent:
    """It cuts the text afresh and returns a new `Doc`, since spaCy cannot change tokens freely."""

    def __init__(self, parser: Parser, name: str, error_handler: _ErrorHandler) -> None:
        self._parser, self._name, self._error_handler = parser, name, error_handler

    def __call__(self, doc: Doc) -> Doc:
        return _parsed(doc, self._parser(doc.text))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """Batches go by the length of their texts, whatever `batch_size` is."""
        for batch in batched(docs, lambda doc: len(doc.text) + 1, _BATCH_CHARACTERS):
            yield from self._parse_batch(batch)

    def get_error_handler(self) -> _ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: _ErrorHandler) -> None:
        self._error_handler = error_handler

    def _parse_batch(self, docs: list[Doc]) -> Iterator[Doc]:
        """A `Doc` that fails goes to the error handler alone, and costs the others nothing."""
        results = self._parser.pipe(doc.text for doc in docs)
        for index, doc in enumerate(docs):
            try:
                parsed = _parsed(doc, next(results))
            except Exception as error:
                self._error_handler(self._name, self, [doc], error)
                results = self._parser.pipe(later.text for later in docs[index + 1 :])
            else:
                yield parsed


class _EnhancerComponent:
    """It holds only a profile's name, since spaCy pickles components for its processes."""

    def __init__(self, profile: str) -> None:
        enhancer_for(profile)  # A wrong name is refused at once.
        self._profile = profile

    def __call__(self, doc: Doc) -> Doc:
        if len(doc) and not doc.has_annotation("DEP"):
            raise InputError("the Doc has no tree. Add udgraph after a parser with UD labels.")
        store_graphs(doc, *enhanced_trees(doc, doc, self._profile))
        return doc


class _Group(NamedTuple):
    """The words of one spaCy token."""

    start: int
    end: int
    words: list[Word]


def _parsed(given: Doc, sentences: list[Sentence]) -> Doc:
    text, reached = given.text, 0
    norms = {(token.idx, token.idx + len(token)): token.norm_ for token in given}
    entries: list[DocToken] = []
    places: list[int] = []

    def add_gap(end: int) -> None:
        """Whitespace that is more than one space is a token, which hangs from the one beside it."""
        gap = text[reached:end]
        if entries and gap.startswith(" "):
            entries[-1], gap = entries[-1]._replace(has_space=True), gap[1:]
        if gap:
            entries.append(
                DocToken(gap, False, len(entries) - 1 if entries else int(end < len(text)), None)
            )

    for sentence in sentences:
        before, heads = len(places) - 1, {}
        for start, end, words in _groups(sentence):
            add_gap(start)
            word = _main_word(words)
            heads[len(entries)] = word.head or word.id
            places += [len(entries)] * len(words)
            entries.append(DocToken(text[start:end], False, 0, word, norms.get((start, end))))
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
        for members in [[word] for word in words] if is_spelled else [words]:
            start, end = members[0]._range[0], members[-1]._range[1]
            if start == end and groups:  # A character that normalisation made two words of.
                groups[-1].words.extend(members)
            else:
                groups.append(_Group(start, end, list(members)))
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


def _carry_over(given: Doc, doc: Doc) -> None:
    """What earlier components, or the caller, have put on the `Doc`."""

    def moved(spans: Iterable[Span]) -> list[Span]:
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
