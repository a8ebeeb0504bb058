"""Parses a batch of passages, which may come from many documents and languages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from udgraph.conllu import Sentence, Word
from udgraph.errors import LimitError, OnInvalid, UdgraphError, error_at, reject
from udgraph.parse.stages import Stages
from udgraph.parse.text.passages import Input, Passage
from udgraph.parse.text.spacing import record_spacing

LONGEST_SENTENCE = 4000
"""In words. Time and memory grow with the square of a sentence's length."""

Outcome = list[Sentence] | UdgraphError
"""A passage's sentences, or the reason why it is refused, which spares the rest of its batch."""


def parse_batch(
    passages: Sequence[Passage], mode: Input, stages: Callable[[str], Stages]
) -> list[Outcome]:
    places = defaultdict(list)
    for place, passage in enumerate(passages):
        places[passage.language].append(place)
    outcomes: dict[int, Outcome] = {}
    for language, own in places.items():
        parsed = _parse_run([passages[place] for place in own], stages(language), mode)
        outcomes.update(zip(own, parsed, strict=True))
    return [outcomes[place] for place in range(len(passages))]


def accepted(outcomes: Iterable[Outcome], on_invalid: OnInvalid | None) -> Iterator[Sentence]:
    for outcome in outcomes:
        if isinstance(outcome, UdgraphError):
            reject(outcome, on_invalid)
        else:
            yield from outcome


def within_limit(sentence: Sentence) -> Sentence:
    if error := _past_limit(sentence, sentence):
        raise error
    return sentence


def _parse_run(passages: list[Passage], stages: Stages, mode: Input) -> list[Outcome]:
    texts, backend = [passage.text for passage in passages], stages.backend
    outcomes: list[Outcome]
    if mode is Input.TEXT:
        outcomes = [*backend.parse_running(texts)]
    else:
        lines = backend.tokenize(texts) if mode is Input.LINES else _split_words(texts)
        outcomes = [_past_limit(s, p) or [s] for s, p in zip(lines, passages, strict=True)]
    sentences = [s for outcome in outcomes if isinstance(outcome, list) for s in outcome]
    if mode is not Input.TEXT:
        backend.annotate(sentences)
    for passage, outcome in zip(passages, outcomes, strict=True):
        if isinstance(outcome, list):
            record_spacing(passage, outcome)
    stages.finish(sentences)
    return outcomes


def _split_words(lines: list[str]) -> list[Sentence]:
    return [Sentence([Word(*word) for word in enumerate(line.split(), 1)]) for line in lines]


def _past_limit(sentence: Sentence, place: Passage | Sentence) -> UdgraphError | None:
    if len(sentence.words) <= LONGEST_SENTENCE:
        return None
    message = (
        f"this sentence has {len(sentence.words):,} words, and the limit is "
        f"{LONGEST_SENTENCE:,}. Split it, or parse it as running text."
    )
    return error_at(place.source, place.line, message, LimitError)
