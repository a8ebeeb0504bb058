"""Enhanced graphs in spaCy: the component `udgraph`, and `Doc`s from udgraph's sentences.

A `Doc` keeps its graphs as CoNLL-U text, so that it can be saved and sent like any other.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from udgraph.conllu import Sentence, Word, check_tree, to_conllu
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import format_id
from udgraph.conllu.reader import parse_block, split_blocks
from udgraph.conllu.sentence import has_space_after
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import language_profile, load_profile
from udgraph.errors import UdgraphError, require_extra

require_extra("spacy", "The spaCy adapter", "spacy")

from spacy.language import Language  # noqa: E402
from spacy.tokens import Doc, Token  # noqa: E402
from spacy.vocab import Vocab  # noqa: E402

_CONLLU = "udgraph"
_EDGES = "udgraph edges"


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
            raise UdgraphError("the Doc has no tree. Add udgraph after a parser with UD labels.")
        sentences = [[token for token in span if not token.is_space] for span in doc.sents]
        trees = [_tree(tokens) for tokens in sentences if tokens]
        places = [token.i for tokens in sentences for token in tokens]
        _store(doc, list(_enhancer(self._profile).enhance(trees)), places)
        return doc


def to_spacy(sentences: Iterable[Sentence], vocab: Any = None) -> Any:
    """One `Doc` with a token for each word, and with `token._.enhanced` and `doc._.udgraph`."""
    sentences = list(sentences)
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
    _store(doc, sentences, range(len(doc)))
    return doc


def _blank(cell: str) -> str:
    return "" if cell == "_" else cell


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


def _store(doc: Doc, sentences: list[Sentence], places: Sequence[int]) -> None:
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


def _sentences(doc: Doc) -> list[Sentence]:
    return list(map(parse_block, split_blocks(doc.user_data.get(_CONLLU, "").split("\n"))))


def _incoming(token: Token) -> list[tuple[Any, str]]:
    edges = token.doc.user_data[_EDGES][token.i] if _EDGES in token.doc.user_data else ()
    return [(token.doc[head] if isinstance(head, int) else head, label) for head, label in edges]


Doc.set_extension("udgraph", getter=_sentences, force=True)
Token.set_extension("enhanced", getter=_incoming, force=True)
