"""The spaCy components `udgraph` and `udgraph_parser`, which spaCy finds by entry points."""

from collections.abc import Callable
from functools import lru_cache

from udgraph.adapters.spacy_chunks import noun_chunks
from udgraph.adapters.spacy_graphs import add_extensions, store_graphs
from udgraph.adapters.spacy_parser import ParserComponent
from udgraph.conllu import Sentence, Word
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import language_profile, load_profile
from udgraph.errors import InputError, require_extra
from udgraph.parse.parser import load

require_extra("spacy", "The spaCy adapter", "spacy")

from spacy.language import Language  # noqa: E402
from spacy.tokens import Doc, Token  # noqa: E402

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
