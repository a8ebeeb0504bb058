"""The errors under the official metrics of segmentation, tags, lemmas and basic trees."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, count
from operator import ne

import numpy as np

from udgraph.conllu.coded import Codes, Mask
from udgraph.conllu.tree import RELATIONS
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.batch import Difference, Words
from udgraph.evaluation.metrics.breakdowns import word_rows
from udgraph.evaluation.metrics.counts import Unit
from udgraph.evaluation.metrics.errors import Errors

_WORD_METRICS = ("Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas")
_CONTENT_METRICS = ("CLAS", "MLAS", "BLEX")
TREE_METRICS = ("Tokens", "Sentences", *_WORD_METRICS, "UAS", "LAS", *_CONTENT_METRICS)

METRICS_OF_COLUMN = {
    "UPOS": ("UPOS", "AllTags", "MLAS"),
    "XPOS": ("XPOS", "AllTags"),
    "FEATS": ("UFeats", "AllTags", "MLAS"),
    "LEMMA": ("Lemmas", "BLEX"),
}

_FUNCTIONAL = frozenset({"aux", "cop", "mark", "det", "clf", "case", "cc"})
_CONTENT = RELATIONS - _FUNCTIONAL - {"punct"}
_SCORED_FEATURES = frozenset(
    """PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree
    VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite""".split()  # noqa: SIM905
)


def tree_totals(words: Words) -> Codes:
    """[stretches, (gold, system), TREE_METRICS]: how many items each side has."""
    size, tokens, sentences = words.sizes.transpose(2, 0, 1)
    content = words.count(words.relation.among(*_CONTENT))
    return np.dstack([tokens, sentences, *[size] * 8, *[content] * 3])


def differences(stretch: Stretch) -> Iterator[Difference]:
    """The tokens and sentences that only one side has, and the wrong cells of aligned words."""
    gold, system = _tags(stretch.gold), _tags(stretch.system)
    if not stretch.has_same_words:
        yield from _segmentation(stretch)
        aligned = dict(zip(stretch.to_gold[1:], system, strict=True))
        system = [aligned.get(place, tags) for place, tags in enumerate(gold, 1)]
    for index in compress(count(), map(ne, gold, system)):
        upos, xpos, feats, lemma = gold[index]
        found_upos, found_xpos, found_feats, found_lemma = system[index]
        if upos != found_upos:
            yield "UPOS", True, index + 1
        if xpos != found_xpos:
            yield "XPOS", True, index + 1
        if feats != found_feats and scored_features(feats) != scored_features(found_feats):
            yield "FEATS", True, index + 1
        if lemma not in (found_lemma, "_"):
            yield "LEMMA", True, index + 1


def misattached(words: Words) -> Mask:
    """The words that count against LAS."""
    relation = words.relation.codes
    is_wrong: Mask = _has_wrong_head(words) | (relation != relation[words.partner])
    return is_wrong


def tree_errors(words: Words, is_misattached: Mask) -> list[Errors]:
    index, is_unaligned = words.index, ~words.is_aligned
    is_content, rows = words.relation.among(*_CONTENT), word_rows(words)
    attachment: dict[str, Mask | bool] = {"UAS": _has_wrong_head(words), "LAS": True}
    attachment |= dict.fromkeys(_CONTENT_METRICS, is_content)
    return [
        *(
            Errors(words.differ_in(metric) & is_on_side, index, unit, {metric: True})
            for is_on_side in (words.is_gold, ~words.is_gold)
            for metric, unit in (("Tokens", Unit.TOKEN), ("Sentences", Unit.SENTENCE))
        ),
        Errors(is_unaligned, index, Unit.WORD, dict.fromkeys(_WORD_METRICS, True)),
        Errors(is_unaligned, index, Unit.ATTACHMENT, attachment, rows),
        Errors(is_misattached & words.is_aligned, index, Unit.ATTACHMENT, attachment, rows),
        _column_errors(words, is_misattached, is_content),
    ]


@lru_cache(maxsize=10_000)
def scored_features(feats: str) -> str:
    return "|".join(sorted(f for f in feats.split("|") if f.partition("=")[0] in _SCORED_FEATURES))


def _tags(side: Side) -> list[tuple[str, str, str, str]]:
    tags: list[tuple[str, str, str, str]] = []
    for table in side.tables:
        tags += zip(table.upos, table.xpos, table.feats, table.lemmas, strict=True)
    return tags


def _segmentation(stretch: Stretch) -> Iterator[Difference]:
    for side, other in ((stretch.gold, stretch.system), (stretch.system, stretch.gold)):
        tokens = set() if stretch.failure else set(other.spans)
        previous = None
        for place, span in enumerate(side.spans, 1):
            if span not in tokens and span != previous and (*span[:2], not span[2]) not in tokens:
                yield "Tokens", side.is_gold, place
            previous = span
        sentences = set() if stretch.failure else set(other.sentence_spans)
        for offset, sentence in zip(side.offsets, side.sentence_spans, strict=False):
            if sentence not in sentences:
                yield "Sentences", side.is_gold, offset + 1


def _has_wrong_head(words: Words) -> Mask:
    heads = words.to_gold[words.head]
    is_wrong: Mask = ~words.is_aligned | (heads != heads[words.partner])
    return is_wrong


def _column_errors(words: Words, is_misattached: Mask, is_content: Mask) -> Errors:
    """Of the gold words. MLAS also counts those whose function words differ."""
    columns = {column: words.differ_in(column) for column in METRICS_OF_COLUMN}
    is_retagged = (columns["UPOS"] | columns["FEATS"])[words.to_gold]
    has_changed = (is_misattached | is_retagged) & words.relation.among(*_FUNCTIONAL)
    metrics = {"MLAS": np.zeros(len(is_content), bool)}
    metrics["MLAS"][words.to_gold[words.head[has_changed]]] = True
    for column, is_wrong in columns.items():
        for name in METRICS_OF_COLUMN[column]:
            metrics[name] = metrics.get(name, False) | is_wrong
    for name in metrics.keys() & _CONTENT_METRICS:
        # A misattached word has counted against these already.
        metrics[name] &= is_content & ~is_misattached
    is_wrong = np.any(list(metrics.values()), axis=0)
    return Errors(is_wrong, words.index, Unit.WORD, dict(sorted(metrics.items())), (), columns)
