"""Makes spaCy `Doc`s of sentences, and finds their noun chunks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from udgraph.adapters.spacy.graphs import add_extensions, store_graphs
from udgraph.conllu import Sentence, Word, check_tree, universal
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import expect, require_extra
from udgraph.framing.vocabulary import language_of
from udgraph.models.choice import DEFAULT_MODEL

_NOUNS = frozenset({"NOUN", "PROPN", "PRON"})
_NAMING = frozenset({"compound", "flat", "fixed", "goeswith", "amod", "nummod", "det", "clf"})
_LEFT_OF_NOUN = frozenset({"nmod:poss", "nmod:desc"})
_ANY_LANGUAGE = "xx"
_SENTENCES_ASKED = 50


class DocToken(NamedTuple):
    """A spaCy token. `word` gives its annotation, and is None for whitespace."""

    text: str
    has_space: bool
    head: int
    word: Word | None
    norm: str | None = None
    """Its NORM, where that is not the one that the vocabulary gives to its text."""


def to_spacy(sentences: Iterable[Sentence], vocab: Any = None) -> Any:
    """One `Doc` with a token for each word, and with `token._.enhanced` and `doc._.udgraph`.

    Without `vocab`, `is_stop` and the like are those of the sentences' language.
    """
    require_extra("spacy", "to_spacy", "spacy")
    from spacy.vocab import Vocab

    expect(vocab, Vocab | None, "vocab", "a spaCy Vocab")
    add_extensions()
    sentences = list(sentences_in(sentences, "sentences"))
    vocab = _vocab_for(sentences) if vocab is None else vocab
    entries: list[DocToken] = []
    for sentence in sentences:
        check_tree(sentence)
        before = len(entries) - 1
        for token, words in sentence.tokens():
            is_respelled = "".join(word.form for word in words) != token.form
            norms = _norms(token.form, vocab.lang)
            for word in words:
                has_space = has_space_after(token) if word is words[-1] else is_respelled
                head = before + (word.head or word.id)
                entries.append(DocToken(word.form, has_space, head, word, norms.get(word.form)))
    doc = build_doc(vocab, entries)
    store_graphs(doc, sentences, range(len(doc)))
    return doc


def build_doc(vocab: Any, entries: Sequence[DocToken]) -> Any:
    from spacy.tokens import Doc

    space = Word(0, "", upos="SPACE", xpos="_SP", deprel="dep")
    words = [entry.word or space for entry in entries]
    columns = {"lemmas": "lemma", "pos": "upos", "tags": "xpos", "morphs": "feats"}
    doc = Doc(
        vocab,
        words=[entry.text for entry in entries],
        spaces=[entry.has_space for entry in entries],
        heads=[entry.head for entry in entries],
        deps=[
            "ROOT" if e.head == i else w.deprel
            for i, (e, w) in enumerate(zip(entries, words, strict=True))
        ],
        **{theirs: [_blank(getattr(w, ours)) for w in words] for theirs, ours in columns.items()},
    )
    for index, entry in enumerate(entries):
        if entry.norm:
            doc[index].norm_ = entry.norm
    doc.noun_chunks_iterator = noun_chunks
    return doc


def noun_chunks(doclike: Any) -> Iterator[tuple[int, int, int]]:
    """Each noun with its determiners, adjectives and possessor, but no adposition or clause.

    spaCy's iterator for English cannot serve, since it looks for `dobj` and `pobj`.
    """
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


def _vocab_for(sentences: list[Sentence]) -> Any:
    """Made without a pipeline, since some languages' tokenizers need further packages."""
    from spacy.vocab import create_vocab

    votes = Counter(filter(None, map(language_of, sentences[:_SENTENCES_ASKED])))
    kind = _language_class(max(votes, key=votes.__getitem__, default=DEFAULT_MODEL))
    vocab = create_vocab(kind.lang, kind.Defaults)
    vocab.get_noun_chunks = noun_chunks
    return vocab


def _norms(token: str, language: str) -> dict[str, str]:
    """What spaCy's tokenizer would give as NORM to the parts of a token, such as "not" to "n't"."""
    from spacy.symbols import NORM, ORTH

    parts = _language_class(language).Defaults.tokenizer_exceptions.get(token, ())
    return {part[ORTH]: part[NORM] for part in parts if NORM in part}


@cache
def _language_class(language: str) -> Any:
    from spacy.util import get_lang_class

    try:
        return get_lang_class(language or _ANY_LANGUAGE)
    except ImportError:
        return get_lang_class(_ANY_LANGUAGE)


def _blank(cell: str) -> str:
    return "" if cell == "_" else cell
