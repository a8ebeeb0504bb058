"""The labels, features and values that a request names.

They tell from a sentence's raw text that it cannot match, and they give hints for typing errors.
"""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple
from unicodedata import is_normalized

from udgraph.conllu import Sentence
from udgraph.conllu.graph import readable_edges
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.sentence import FIELD_PREFIX
from udgraph.conllu.tree import RELATIONS
from udgraph.errors import visible
from udgraph.searching.expressions import Expression
from udgraph.searching.graph import (
    ANCHOR,
    COMPUTED_FEATURES,
    COMPUTED_METADATA,
    FIELDS,
    IN_MISC,
    SPELLINGS,
    conllu_name,
    misc_features,
)
from udgraph.searching.query import Query
from udgraph.searching.request import (
    ENHANCED,
    META,
    Attribute,
    EdgeClause,
    FeatureStructure,
    FeatureTest,
    GraphMode,
    Inequality,
    Intervals,
    KeyTuple,
    Pattern,
    asks_for_enhanced,
    label_features,
)

_FEATURE = "#feature"
_LABEL_PARTS = ("label", "1", "2", "deep")
_EDGE_FEATURES = (*_LABEL_PARTS, "enhanced", "length", "delta")
_MOST_NEEDLES = 30
_MOST_KNOWN = 20_000
_OTHER_NAMES = {"cat": "upos", "pos": "upos", "phon": "form", "word": "form", "tag": "xpos"}

Attested = tuple[str, str]
"""A kind and a value that the corpus has: `("upos", "VERB")`, `("-label", "obj")`."""


class Term(NamedTuple):
    """A value that the corpus should have, as one of these kinds of entry."""

    kinds: tuple[str, ...]
    value: str


def prefilter(query: Query) -> Callable[[str], bool]:
    """A quick test that the CoNLL-U text of every sentence with a match passes."""
    demands: list[set[str]] = []
    for pattern in (query.request.pattern, *query.request.required):
        demands += [_label_needles(test) for edge in pattern.edges for test in edge.tests]
        for name, alternatives in pattern.descriptions:
            if name == META or name in (*query.request.pattern.nodes, *pattern.nodes):
                demands += _needles_of(alternatives, is_metadata=name == META)
    useful = [tuple(needles) for needles in demands if 0 < len(needles) <= _MOST_NEEDLES]
    # Words go first, since they are rarer than tags and labels.
    useful.sort(key=lambda needles: (needles[0][-1] != "\t" or needles[0].isupper(), len(needles)))

    def may_match(text: str) -> bool:
        return all(any(map(text.__contains__, needles)) for needles in useful)

    return may_match


def _needles_of(alternatives: tuple[FeatureStructure, ...], is_metadata: bool) -> list[set[str]]:
    """Sets of strings, from each of which the text must have one."""
    demands = [[_needles(test, is_metadata) for test in tests] for tests in alternatives]
    if len(demands) == 1:
        return demands[0]
    firsts = [next(filter(None, sets), set()) for sets in demands]
    return [set().union(*firsts)] if all(firsts) else []


def _needles(test: FeatureTest, is_metadata: bool) -> set[str]:
    feature, values = test.feature, test.required_values
    if test.otherwise or test.accepts(None):
        return set()
    if is_metadata:
        return set() if feature in COMPUTED_METADATA else set(values)
    if feature in COMPUTED_FEATURES or values & {ANCHOR.form, "_", "__EMPTY__"}:
        return set()
    if feature in SPELLINGS:
        return set(values)
    if feature in FIELDS:
        return {f"\t{value}\t" for value in values}
    name = conllu_name(feature).removeprefix(IN_MISC)
    return {f"{name}={value}" for value in values or [""]}


def _label_needles(test: FeatureTest) -> set[str]:
    is_written = test.feature in _LABEL_PARTS
    return {value.removeprefix(ENHANCED) for value in test.required_values if is_written}


class CorpusVocabulary:
    """What a corpus has shown so far, kept while some of the request's terms are still missing."""

    def __init__(self, missing: Iterable[Term]) -> None:
        self.missing = list(dict.fromkeys(missing))
        self.known: set[Attested] = set()

    def may_learn_from(self, text: str) -> bool:
        return any(term.value.removeprefix(IN_MISC) in text for term in self.missing)

    def learn_from(self, sentence: Sentence) -> None:
        if self.missing:
            self.add(_entries(sentence, {term.kinds[0] for term in self.missing}))

    def add(self, entries: set[Attested]) -> None:
        found = {(kind, term.value) for term in self.missing for kind in term.kinds} & entries
        self.known |= entries if len(self.known) < _MOST_KNOWN else found
        if found:
            self.missing = [
                term
                for term in self.missing
                if found.isdisjoint((kind, term.value) for kind in term.kinds)
            ]

    def hints(self) -> list[str]:
        """A sentence for each term that the corpus never has."""
        features = {term.value for term in self.missing if term.kinds == (_FEATURE,)}
        return [visible(self._hint(term)) for term in self.missing if term.kinds[0] not in features]

    def _hint(self, term: Term) -> str:
        kind, value = term.kinds[0], term.value
        choices = {known for known_kind, known in self.known if known_kind in term.kinds}
        if kind == _FEATURE:
            problem = f"no word has the feature `{_grew_name(value)}`."
            if value in ("deprel", "head"):
                return f"{problem} Write the relation as an edge: X -[nsubj]-> Y"
            return problem + _suggestion(_OTHER_NAMES.get(value, value), {*choices, *FIELDS})
        if kind == META:
            choices |= {name for name in COMPUTED_METADATA if name[0] != "#"}
            return f"no sentence has the metadata `{value}`." + _suggestion(value, choices)
        if kind == "-":
            return f"edges have no feature `{value}`. They have {', '.join(_EDGE_FEATURES)}."
        if not kind.startswith(("-", ENHANCED)):
            return f"no word has `{_grew_name(kind)}={value}`." + _suggestion(value, choices)
        part = kind.removeprefix("-").removeprefix(ENHANCED)
        prefix = ENHANCED if kind.startswith(ENHANCED) else ""
        named = f"the label `{prefix}{value}`" if part == "label" else f"`{part}={value}`"
        if (ENHANCED + part, value) in self.known:
            return f"only the enhanced graph has {named}. Search it with --graph enhanced."
        if part == "label" and any(choice.startswith(f"{value}:") for choice in choices):
            return f"no edge has {named} without a subtype. Did you mean `1={value}`?"
        if value in RELATIONS:
            return f"no edge has {named}."
        return f"no edge has {named}." + _suggestion(value, choices)


def terms_of(query: Query) -> Iterator[Term]:
    for subject, test in _tests_in(query):
        if isinstance(subject, EdgeClause):
            yield from _edge_terms(subject, test, query.mode)
        else:
            yield from _feature_terms(test, is_metadata=subject == META)


def expression_hints(query: Query) -> list[str]:
    values = (test.values for _, test in _tests_in(query))
    return list(dict.fromkeys(v.hint for v in values if isinstance(v, Expression) and v.hint))


def _tests_in(query: Query) -> Iterator[tuple[EdgeClause | str, FeatureTest]]:
    """Each use of a feature in the request and its keys, with the edge or the name that has it."""
    request = query.request
    keys = [
        part.attribute if isinstance(part, Intervals) else part
        for key in query.keys.values()
        for part in (key.keys if isinstance(key, KeyTuple) else [key])
    ]
    whethers = [key for key in keys if isinstance(key, Pattern)]
    for pattern in (request.pattern, *request.required, *request.excluded, *whethers):
        yield from ((edge, test) for edge in pattern.edges for test in edge.tests)
        edges = {edge.name: edge for edge in (*request.pattern.edges, *pattern.edges)}
        for name, alternatives in pattern.descriptions:
            yield from ((edges.get(name, name), test) for tests in alternatives for test in tests)
        sides = [side for c in pattern.constraints if isinstance(c, Inequality) for side in c[1:]]
        for term in (*sides, *keys) if pattern is request.pattern else sides:
            if isinstance(term, Attribute):
                yield edges.get(term.name, term.name), FeatureTest(term.features[-1])


def _feature_terms(test: FeatureTest, is_metadata: bool) -> Iterator[Term]:
    while test.otherwise:  # The first choice is expected to be missing often.
        test = test.otherwise
    name = conllu_name(test.feature)
    if is_metadata:
        if test.feature not in COMPUTED_METADATA:
            yield Term((META,), str(test.feature))
    elif name not in ("form", "lemma", *SPELLINGS, *COMPUTED_FEATURES):
        if name not in FIELDS:
            yield Term((_FEATURE,), name)
        yield from (Term((name,), value) for value in _listed(test))


def _edge_terms(edge: EdgeClause, test: FeatureTest, mode: GraphMode) -> Iterator[Term]:
    if test.feature not in _EDGE_FEATURES:
        yield Term(("-",), str(test.feature))
    if test.feature not in _LABEL_PARTS:
        return
    basic, enhanced = f"-{test.feature}", ENHANCED + test.feature
    for value in _listed(test):
        if value.startswith(ENHANCED) or mode is GraphMode.ENHANCED:
            yield Term((enhanced,), value.removeprefix(ENHANCED))
        elif test.feature != "label" and (mode is GraphMode.BOTH or asks_for_enhanced(edge)):
            yield Term((basic, enhanced), value)
        else:
            yield Term((basic,), value)


def _listed(test: FeatureTest) -> list[str]:
    values = test.values if isinstance(test.values, frozenset) else ()
    return sorted(value for value in values if is_normalized("NFC", value))


def _entries(sentence: Sentence, kinds: set[str]) -> set[Attested]:
    """The values of features are many, so only those of the given kinds are listed."""
    names = (comment.removeprefix(FIELD_PREFIX).lstrip("#") for comment in sentence.comments)
    entries = {(META, name.partition("=")[0].strip()) for name in names}
    for _, node in sentence.nodes():
        features = misc_features(node.misc) | feature_map(node.feats)
        entries.update((_FEATURE, name) for name in features)
        features |= {"upos": node.upos, "xpos": node.xpos}
        entries.update((name, features[name]) for name in kinds & features.keys())
    layers = {
        "-": {word.deprel for word in sentence.words},
        ENHANCED: {edge.label for edge in readable_edges(sentence)},
    }
    for layer, labels in layers.items():
        entries.update((layer + k, v) for label in labels for k, v in label_features(label).items())
    return entries


def _suggestion(value: str, choices: set[str]) -> str:
    by_case = {choice.lower(): choice for choice in sorted(choices)}
    close = [by_case[match] for match in get_close_matches(value.lower(), by_case, 1)]
    return f" Did you mean `{_grew_name(close[0])}`?" if close else ""


def _grew_name(feature: str) -> str:
    return feature.replace("[", "__").removesuffix("]")
