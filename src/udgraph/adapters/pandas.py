"""Words, frames, matches and scores in pandas."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.sentence import COLUMNS
from udgraph.errors import expect, require_extra
from udgraph.evaluation.scorer import Evaluation
from udgraph.files import PATH_TYPES
from udgraph.framing.records import Frame
from udgraph.report.tables.frames import columns_with, rows_of
from udgraph.report.tables.matches import matches_as_table
from udgraph.report.tables.rows import Rows
from udgraph.searching.query import Match
from udgraph.searching.search import MatchStream

_FIELDS = [name.lower() for name in COLUMNS]
_NULLABLE = {int: "Int64", bool: "boolean"}


def to_pandas(
    source: Sentence
    | Frame
    | Match
    | Iterable[Sentence | Frame | list[Frame] | Match]
    | Evaluation,
) -> Any:
    """A `DataFrame` with a row for each word, argument of a frame, match or metric.

    Frames may come in one list, or in a list for each sentence.
    """
    require_extra("pandas", "to_pandas", "pandas")
    import pandas

    if isinstance(source, Evaluation):
        scores = {name: counts.to_json() for name, counts in source.metrics.items()}
        return pandas.DataFrame.from_dict(scores, orient="index")
    if isinstance(source, MatchStream):  # It has its columns even if nothing matches.
        return _table(*matches_as_table(source))
    items: Any = [source] if isinstance(source, Sentence | Frame | Match) else source
    if isinstance(items, Iterable) and not isinstance(items, PATH_TYPES):
        items = list(items)
        if items and isinstance(items[0], Match):
            return _table(*matches_as_table(items))
        if items and isinstance(items[0], Frame | list):
            frames = list(_frames(items))
            fields = [*{name: None for f in frames if f.origin for name in f.origin.fields}]
            return _table(columns_with(fields), rows_of(frames, fields))
    words = [
        [sentence.sent_id or str(number), *(getattr(word, field) for field in _FIELDS)]
        for number, sentence in enumerate(sentences_in(items, "source"), 1)
        for word in sentence.words
    ]
    return pandas.DataFrame(words, columns=["sent_id", *_FIELDS])


def _table(columns: dict[str, type], rows: Rows) -> Any:
    import pandas

    types = {name: _NULLABLE[kind] for name, kind in columns.items() if kind in _NULLABLE}
    return pandas.DataFrame(list(rows), columns=list(columns)).astype(types)


def _frames(items: list[Any]) -> Iterator[Frame]:
    for frame in chain.from_iterable(item if isinstance(item, list) else [item] for item in items):
        expect(frame, Frame, "each item of source", "a Sentence, a Frame or a list of Frames")
        yield frame
