"""The errors under the official metrics of segmentation, tags, lemmas and basic trees."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from udgraph.conllu import Word, universal
from udgraph.conllu.tree import RELATIONS
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.metrics.breakdowns import word_rows
from udgraph.evaluation.metrics.counts import Mismatch, Unit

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


def tree_totals(side: Side) -> list[int]:
    """How many items a side has for each of the `TREE_METRICS`."""
    words = tokens = len(side.words)
    for sentence in side.sentences:
        for token in sentence.multiword_tokens:
            tokens -= token.last - token.first
    content = sum([_is_content(word.deprel) for word in side.words])
    return [tokens, len(side.sentences), *[words] * 8, *[content] * 3]


def tree_errors(stretch: Stretch) -> list[Mismatch]:
    gold, system, to_gold = stretch.gold, stretch.system, stretch.to_gold
    errors = [] if stretch.has_same_words else list(_segmentation_errors(stretch))
    wrong_columns: dict[int, tuple[str, ...]] = {}
    misattached = set()
    hosts = set()  # The gold words whose function words differ, which counts against MLAS.
    for place, partner in _differing_words(stretch):
        is_wrong_head = is_misattached = True
        columns: tuple[str, ...] = ()
        if place and partner:
            truth, word = gold.words[place - 1], system.words[partner - 1]
            is_wrong_head = gold.heads[place - 1] != to_gold[system.heads[partner - 1]]
            is_misattached = is_wrong_head or universal(truth.deprel) != universal(word.deprel)
            if columns := _wrong_columns(truth, word):
                wrong_columns[place] = columns
        if is_misattached:
            misattached.add(place)
        elif "UPOS" not in columns and "FEATS" not in columns:
            continue
        for side, at in ((gold, place), (system, partner)):
            if not at:
                continue
            if not place or not partner:
                errors.append(Mismatch(side.is_gold, at, Unit.WORD, _WORD_METRICS))
            deprel, head = side.words[at - 1].deprel, side.heads[at - 1]
            if is_misattached:
                metrics, rows = _attachment_metrics(deprel, is_wrong_head), word_rows(side, at)
                errors.append(Mismatch(side.is_gold, at, Unit.ATTACHMENT, metrics, rows))
            if universal(deprel) in _FUNCTIONAL:
                hosts.add(head if side.is_gold else to_gold[head])
    for place in sorted(wrong_columns.keys() | {host for host in hosts if host > 0}):
        # A misattached word has counted against the metrics of content words already.
        is_counted = place not in misattached and _is_content(gold.words[place - 1].deprel)
        columns = wrong_columns.get(place, ())
        if metrics := _word_metrics(columns, place in hosts, is_counted):
            errors.append(Mismatch(True, place, Unit.WORD, metrics, (), columns))
    return errors


@lru_cache(maxsize=10_000)
def scored_features(feats: str) -> str:
    return "|".join(sorted(f for f in feats.split("|") if f.partition("=")[0] in _SCORED_FEATURES))


def _segmentation_errors(stretch: Stretch) -> Iterator[Mismatch]:
    for side, other in ((stretch.gold, stretch.system), (stretch.system, stretch.gold)):
        tokens = set() if stretch.failure else {span[:2] for span in other.spans}
        previous = None
        for place, span in enumerate(side.spans, 1):
            if span != previous and span[:2] not in tokens:
                yield Mismatch(side.is_gold, place, Unit.TOKEN, ("Tokens",))
            previous = span
        sentences = set() if stretch.failure else set(other.sentence_spans)
        for offset, sentence in zip(side.offsets, side.sentence_spans, strict=False):
            if sentence not in sentences:
                yield Mismatch(side.is_gold, offset + 1, Unit.SENTENCE, ("Sentences",))


def _differing_words(stretch: Stretch) -> list[tuple[int, int]]:
    """The places of a gold word and its system partner, with 0 for a partner that is lacking."""
    gold, system, to_gold = stretch.gold, stretch.system, stretch.to_gold
    words, heads = gold.words, gold.heads
    differing = [
        (place, partner)
        for partner, (word, head) in enumerate(zip(system.words, system.heads, strict=True), 1)
        if (place := to_gold[partner]) > 0
        and (
            heads[place - 1] != to_gold[head]
            or (truth := words[place - 1]).deprel != word.deprel
            or truth.upos != word.upos
            or truth.xpos != word.xpos
            or truth.feats != word.feats
            or truth.lemma != word.lemma
        )
    ]
    if stretch.has_same_words:
        return differing
    missed = sorted(set(range(1, len(words) + 1)).difference(to_gold))
    return [(p, 0) for p in missed] + [(0, -p) for p in to_gold if p < 0] + differing


def _wrong_columns(truth: Word, word: Word) -> tuple[str, ...]:
    columns = []
    if truth.upos != word.upos:
        columns.append("UPOS")
    if truth.xpos != word.xpos:
        columns.append("XPOS")
    if truth.feats != word.feats and scored_features(truth.feats) != scored_features(word.feats):
        columns.append("FEATS")
    if truth.lemma not in (word.lemma, "_"):
        columns.append("LEMMA")
    return tuple(columns)


@lru_cache(maxsize=1000)
def _word_metrics(columns: Sequence[str], is_host: bool, is_counted: bool) -> Sequence[str]:
    metrics = {metric for column in columns for metric in METRICS_OF_COLUMN[column]}
    if is_host:
        metrics.add("MLAS")
    return tuple(sorted(metrics if is_counted else metrics.difference(_CONTENT_METRICS)))


@lru_cache(maxsize=1000)
def _attachment_metrics(deprel: str, is_wrong_head: bool) -> Sequence[str]:
    metrics = ("UAS", "LAS") if is_wrong_head else ("LAS",)
    return metrics + _CONTENT_METRICS if _is_content(deprel) else metrics


@lru_cache(maxsize=1000)
def _is_content(deprel: str) -> bool:
    return universal(deprel) in _CONTENT
