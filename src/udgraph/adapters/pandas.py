"""Words, frames and scores in pandas."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.sentence import COLUMNS
from udgraph.errors import expect, require_extra
from udgraph.evaluation.scorer import Evaluation
from udgraph.files import PATH_TYPES
from udgraph.framing.frames import Frame
from udgraph.report.tables import frames as frame_rows

_FIELDS = [name.lower() for name in COLUMNS]
_NULLABLE = {int: "Int64", bool: "boolean"}


def to_pandas(
    source: Sentence | Frame | Iterable[Sentence] | Iterable[Frame | list[Frame]] | Evaluation,
) -> Any:
    """A `DataFrame` with a row for each word, each argument of some frames, or each metric.

    Frames may come in one list, or in a list for each sentence.
    """
    require_extra("pandas", "to_pandas", "pandas")
    import pandas

    if isinstance(source, Evaluation):
        scores = {name: counts.to_json() for name, counts in source.metrics.items()}
        return pandas.DataFrame.from_dict(scores, orient="index")
    items: Any = [source] if isinstance(source, Sentence | Frame) else source
    if isinstance(items, Iterable) and not isinstance(items, PATH_TYPES):
        items = list(items)
        if items and isinstance(items[0], Frame | list):
            rows = list(frame_rows.rows_of(_frames(items)))
            kinds = {n: _NULLABLE[k] for n, k in frame_rows.COLUMNS.items() if k in _NULLABLE}
            return pandas.DataFrame(rows, columns=list(frame_rows.COLUMNS)).astype(kinds)
    words = [
        [sentence.sent_id or str(number), *(getattr(word, field) for field in _FIELDS)]
        for number, sentence in enumerate(sentences_in(items, "source"), 1)
        for word in sentence.words
    ]
    return pandas.DataFrame(words, columns=["sent_id", *_FIELDS])


def _frames(items: list[Any]) -> Iterator[Frame]:
    for frame in chain.from_iterable(own if isinstance(own, list) else [own] for own in items):
        expect(frame, Frame, "each item of source", "a Sentence, a Frame or a list of Frames")
        yield frame
