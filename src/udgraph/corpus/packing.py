"""Holds a long document's output in little memory, until it is known to be sound."""

import pickle
import zlib
from collections.abc import Iterable, Iterator

from udgraph.conllu.writer import Rendered
from udgraph.parallel import batched

_CHUNK_CHARACTERS = 200_000


class Packed:
    """Sentences, compressed. As objects, those of one document could take gigabytes."""

    def __init__(self, sentences: Iterable[Rendered] = ()) -> None:
        self._chunks = [
            zlib.compress(pickle.dumps(chunk), 1)
            for chunk in batched(sentences, lambda sentence: len(sentence.rows), _CHUNK_CHARACTERS)
        ]

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def __iter__(self) -> Iterator[Rendered]:
        for chunk in self._chunks:
            yield from pickle.loads(zlib.decompress(chunk))
