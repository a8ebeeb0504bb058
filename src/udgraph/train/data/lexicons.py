"""Learns what a model stores beside its weights: lexicons, classes and common features."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import log

import numpy as np

from udgraph.conllu import Sentence, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import children_of
from udgraph.conllu.treebanks import is_synthetic
from udgraph.models.networks.runtime import Array
from udgraph.parse.lexicon import Entry, Lexicon, Lexicons, form_key
from udgraph.parse.segment.multiword import BREAK, Edit, contexts, edit_of, lower_case, outputs
from udgraph.parse.tag.annotator import spelling_hashes
from udgraph.parse.tag.tagger import ABOVE, BELOW, Classes, feature_names, tags_of, traits
from udgraph.parse.word_list import Dictionary
from udgraph.train.data.corpus import Corpus, Listed

_FEWEST_EXPECTED = 10
_MOST_SHARE = 0.05
"""Of the words that would have a trait if their place made no difference."""


_View = Callable[[Entry], tuple[object, object]]
_ASPECTS: dict[str, tuple[_View, float]] = {
    "tags": (lambda entry: (entry.form, (entry.upos, *feature_map(entry.feats))), 0.75),
    "xpos": (lambda entry: (entry.form, entry.xpos), 0.72),
    "lemmas": (lambda entry: ((entry.form, entry.upos), entry.lemma), 0.88),
}
"""What two treebanks must say alike, and of how many of the words that both have."""
_FEWEST_SHARED = 20
_WORDS_TO_KNOW_MARKERS = 100_000
_WORDS_TO_A_SPACED_TOKEN = 20_000
"""Rarer tokens with a space cannot be learned, and are mostly slips."""

_SPELLINGS = 120_000
_SPELLINGS_OF_A_LANGUAGE = 20_000


def learn_lexicons(corpus: Corpus, language: str, inherited: Lexicons) -> Lexicons:
    """Those of the language's treebanks, on top of those of a model that is being continued."""
    lexicons = dict(inherited)
    for name in corpus.of_language(language):
        sentences = corpus.sentences(name)
        natural = [sentence for sentence in sentences if not is_synthetic(sentence)]
        lexicons[name] = _learn(natural or sentences, inherited.get(name, Lexicon()))
    if listed := [word for word in corpus.word_lists.get(language, ()) if word.upos != "_"]:
        _add_list(lexicons[corpus.of_language(language)[0]], listed)
    for aspect, (view, least) in _ASPECTS.items():
        views = {name: _grouped(map(view, lexicon.entries())) for name, lexicon in lexicons.items()}
        for name, lexicon in lexicons.items():
            shares = {n: _agreement(views[name], views[n]) for n in lexicons if n != name}
            ranked = sorted(shares, key=shares.__getitem__, reverse=True)
            lexicon.kin[aspect] = [other for other in ranked if shares[other] >= least]
    return lexicons


def learn_dictionary(corpus: Corpus, language: str, inherited: Dictionary) -> Dictionary:
    """The listed words that have no tags, with those of a model that is being continued."""
    listed = corpus.word_lists.get(language, ())
    pairs = [(form_key(word.form), word.lemma) for word in listed if word.upos == "_"]
    return Dictionary.of([*pairs, *inherited.pairs()]) if pairs else inherited


def _learn(sentences: list[Sentence], old: Lexicon) -> Lexicon:
    counts: Counter[tuple[str, ...]] = Counter()
    for sentence in sentences:
        # The first part of a broken word has the lemma of the whole, which must not be learned.
        broken = {word.head for word in sentence.words if universal(word.deprel) == "goeswith"}
        counts.update(
            (w.form, "_" if w.id in broken else w.lemma, w.upos, w.feats, w.xpos)
            for w in sentence.words
        )
    spaced = sum(count for (form, *_), count in counts.items() if " " in form)
    has_spaces = spaced * _WORDS_TO_A_SPACED_TOKEN > counts.total()
    counts |= Counter({entry[:5]: entry.times for entry in old.entries()})
    tags = {triple: place for place, triple in enumerate(sorted({key[2:] for key in counts}))}
    relations = {word.deprel for sentence in sentences for word in sentence.words}
    copulas = {w.lemma for s in sentences for w in s.words if universal(w.deprel) == "cop"}
    expansions, rewrites = _contractions(sentences)
    return Lexicon(
        [list(triple) for triple in tags],
        [
            [key[0], "" if key[0] == key[1] else key[1], tags[key[2:]], count]
            for key, count in sorted(counts.items())
        ],
        sorted({*relations, *old.relations, "dep"} - {"root"}),
        old.expansions | expansions,
        old.rewrites | rewrites,
        old.spaces_in_tokens or has_spaces,
        copulas=sorted({*copulas, *old.copulas}),
        graph_labels=_graph_labels(sentences, old.graph_labels),
        clashes=learn_clashes(sentences) or old.clashes,
        listed_lemmas=dict(old.listed_lemmas),
        listed_forms=list(old.listed_forms),
    )


def learn_clashes(sentences: list[Sentence]) -> dict[str, dict[str, float]]:
    """The tags that a treebank hardly ever has at each place in the tree, with their log-odds.

    An English verb with a plain `nsubj` is not passive, though many verbs are.
    """
    placed: Counter[tuple[str, str, str]] = Counter()
    for sentence in sentences:
        children = children_of(sentence)
        for word in sentence.words:
            places = {"", ABOVE + word.deprel, *(BELOW + c.deprel for c in children[word.id])}
            placed.update((place, word.upos, word.feats) for place in places)
    names = feature_names({(upos, feats) for _, upos, feats in placed})
    sizes: Counter[tuple[str, str]] = Counter()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (place, upos, feats), count in placed.items():
        sizes[place, upos] += count
        counts[place, upos].update(dict.fromkeys(traits(upos, feats, names[upos]), count))
    clashes: dict[str, dict[str, float]] = defaultdict(dict)
    for place, upos in sorted(sizes):
        for trait, anywhere in sorted(counts["", upos].items()):
            expected, seen = (
                anywhere * sizes[place, upos] / sizes["", upos],
                counts[place, upos][trait],
            )
            if expected >= _FEWEST_EXPECTED and seen < _MOST_SHARE * expected:
                clashes[place][trait] = round(log((seen + 1) / (expected + 1)), 1)
    return dict(clashes)


def _graph_labels(sentences: list[Sentence], old: list[str]) -> list[str]:
    cells = [word.deps for sentence in sentences for word in sentence.words if word.deps != "_"]
    if len(cells) < _WORDS_TO_KNOW_MARKERS and not old:
        return []
    return sorted({*old, *(edge.partition(":")[2] for cell in cells for edge in cell.split("|"))})


def _add_list(lexicon: Lexicon, words: list[Listed]) -> None:
    lemmas: dict[str, set[str]] = defaultdict(set)
    for upos, listed in lexicon.listed_lemmas.items():
        lemmas[upos].update(listed.split("\t"))
    for word in words:
        lemmas[word.upos].add(word.lemma)
    lexicon.listed_lemmas = {upos: "\t".join(sorted(listed)) for upos, listed in lemmas.items()}
    inflected = (word for word in words if word.form != word.lemma or word.feats != "_")
    rows = dict.fromkeys([*map(tuple, lexicon.listed_forms), *inflected])
    lexicon.listed_forms = [list(row) for row in rows]


def _contractions(sentences: list[Sentence]) -> tuple[dict[str, list[str]], dict[str, str]]:
    readings: dict[str, Counter[str]] = defaultdict(Counter)
    split = {lower_case(token.form) for s in sentences for token in s.multiword_tokens}
    if not split:
        return {}, {}
    well_spelled = set()
    for sentence in sentences:
        for token, words in sentence.tokens():
            if (lower := lower_case(token.form)) in split:
                readings[lower][lower_case(BREAK.join(word.form for word in words))] += 1
                if len(words) > 1 and not any(word.feature("Typo") for word in words):
                    well_spelled.add(lower)
    # Characters cannot tell "its" from a misspelled "it's", so the commoner word stays whole.
    for lower in split - well_spelled:
        if 2 * readings[lower][lower] > readings[lower].total():
            del readings[lower]
    rewrites: dict[str, Counter[str]] = defaultdict(Counter)
    for lower, options in readings.items():
        for expansion in options:
            for place, output in enumerate(outputs(lower, expansion)):
                if edit_of(lower[place], output) is Edit.REWRITE:
                    for key in contexts(lower, place):
                        rewrites[key][output] += 1
    return (
        {
            token: [reading for reading, _ in readings[token].most_common()]
            for token in sorted(readings)
        },
        {key: rewrites[key].most_common(1)[0][0] for key in sorted(rewrites)},
    )


def _grouped(pairs: Iterable[tuple[object, object]]) -> dict[object, set[object]]:
    groups: dict[object, set[object]] = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups


def _agreement(one: dict[object, set[object]], other: dict[object, set[object]]) -> float:
    shared = one.keys() & other.keys()
    return sum(not one[key].isdisjoint(other[key]) for key in shared) / max(
        len(shared), _FEWEST_SHARED
    )


def collect_classes(lexicons: dict[str, Lexicons], inherited: Classes) -> Classes:
    """New classes follow the inherited ones, which keep their rows."""
    every = [lexicon for language in lexicons.values() for lexicon in language.values()]
    tagged = {(upos, feats, xpos) for lexicon in every for upos, feats, xpos in lexicon.tags}
    found = {
        "tags": {tag for upos, feats, _ in tagged for tag in tags_of(upos, feats)},
        "xpos": {xpos for _, _, xpos in tagged},
        "deprel": {relation for lexicon in every for relation in lexicon.relations},
        "treebanks": {name for language in lexicons.values() for name in language},
        "languages": set(lexicons),
    }
    return {
        name: [*old, *sorted(values - set(old))]
        for name, values in found.items()
        for old in [inherited.get(name, [])]
    }


def common_spellings(lexicons: dict[str, Lexicons]) -> Array:
    most = min(_SPELLINGS // len(lexicons), _SPELLINGS_OF_A_LANGUAGE)
    chosen = []
    for language, treebanks in lexicons.items():
        words = [word for lexicon in treebanks.values() for word in lexicon.words]
        hashes = np.array([spelling_hashes(word[0], language) for word in words], np.uint32)
        counts = np.repeat([word[3] for word in words], hashes.shape[1])
        chosen.append(commonest(hashes.ravel(), most, counts))
    return united(chosen)


def commonest(hashes: Array, most: int, counts: Array | None = None) -> Array:
    """Up to `most` of the hashes that occur more than once."""
    distinct, places = np.unique(hashes, return_inverse=True)
    totals = np.bincount(places.ravel(), counts)
    ranked = np.argsort(-totals, kind="stable")
    return distinct[ranked[: max(min(most, (totals > 1).sum()), 1)]]


def united(hashes: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([*hashes]))
