"""Words and scores in pandas."""

from collections.abc import Iterable
from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.sentence import COLUMNS
from udgraph.errors import require_extra
from udgraph.evaluation.scorer import Evaluation

_FIELDS = [name.lower() for name in COLUMNS]


def to_pandas(source: Sentence | Iterable[Sentence] | Evaluation) -> Any:
    """A `DataFrame` with a row for each word of the sentences, or for each metric."""
    require_extra("pandas", "to_pandas", "pandas")
    import pandas

    if isinstance(source, Evaluation):
        scores = {name: counts.to_json() for name, counts in source.metrics.items()}
        return pandas.DataFrame.from_dict(scores, orient="index")
    sentences = sentences_in([source] if isinstance(source, Sentence) else source, "source")
    rows = [
        [sentence.sent_id or str(number), *(getattr(word, field) for field in _FIELDS)]
        for number, sentence in enumerate(sentences, 1)
        for word in sentence.words
    ]
    return pandas.DataFrame(rows, columns=["sent_id", *_FIELDS])
