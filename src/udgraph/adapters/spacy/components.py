"""The spaCy components `udgraph` and `udgraph_parser`, which spaCy finds by entry points.

The spaCy component `udgraph_parser`, which cuts a `Doc`'s text afresh and parses it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import tee
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Token

from udgraph.adapters.spacy.docs import DocToken, build_doc, noun_chunks
from udgraph.adapters.spacy.graphs import add_extensions, store_graphs
from udgraph.conllu import Sentence, Word
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import InputError, require_extra
from udgraph.models.choice import language_profile
from udgraph.parse.parser import Parser, load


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
            entries.append(DocToken(text[start:end], False, 0, word))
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


require_extra("spacy", "The spaCy adapter", "spacy")


add_extensions()

_ANY_LANGUAGE = ("xx", "mul")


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
) -> ParserComponent:
    """The settings are those of `udgraph.load`. The language is the pipeline's by default."""
    language = language or (None if nlp.lang in _ANY_LANGUAGE else nlp.lang)
    parser = load(model, language=language, profile=profile, enhance=enhance)
    nlp.vocab.get_noun_chunks = noun_chunks  # A Doc that comes back from a worker asks its Vocab.
    return ParserComponent(parser)


@Language.factory("udgraph", default_config={"profile": None})
def make_component(nlp: Language, name: str, profile: str | None) -> Callable[[Doc], Doc]:
    return _Component(str(profile or language_profile(nlp.lang)))


class _Component:
    """It holds only a profile's name, since spaCy pickles components for its processes."""

    def __init__(self, profile: str) -> None:
        _enhancer(profile)
        self._profile = profile

    def __call__(self, doc: Doc) -> Doc:
        if len(doc) and not doc.has_annotation("DEP"):
            raise InputError("the Doc has no tree. Add udgraph after a parser with UD labels.")
        sentences = [[token for token in span if not token.is_space] for span in doc.sents]
        trees = [_tree(tokens) for tokens in sentences if tokens]
        places = [token.i for tokens in sentences for token in tokens]
        store_graphs(doc, list(_enhancer(self._profile).enhance(trees)), places)
        return doc


@lru_cache(maxsize=4)
def _enhancer(profile: str) -> Enhancer:
    return Enhancer(load_profile(profile))


def _tree(tokens: list[Token]) -> Sentence:
    """spaCy makes tokens of odd whitespace. What hangs from one goes to the word above it."""
    ids = {token.i: number for number, token in enumerate(tokens, 1)}
    words, root = [], 0
    for number, token in enumerate(tokens, 1):
        head = next((ids[above.i] for above in token.ancestors if above.i in ids), root)
        root = root if head else number
        deprel = "root" if not head else "dep" if token.dep_ == "ROOT" else token.dep_
        texts = token.text, token.lemma_, token.pos_, token.tag_, str(token.morph)
        form, lemma, upos, xpos, feats = (" ".join(text.split()) or "_" for text in texts)
        is_joined = (
            not token.whitespace_ and not token.doc[token.i + 1 : token.i + 2].text.isspace()
        )
        misc = "SpaceAfter=No" if is_joined else "_"
        words.append(Word(number, form, lemma, upos, xpos, feats, head, deprel, misc=misc))
    return Sentence(words)
