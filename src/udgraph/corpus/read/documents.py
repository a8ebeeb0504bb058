"""The earlier names for reading a corpus, which go once their last users have moved."""

from collections.abc import Iterator
from pathlib import Path

from udgraph.corpus.read.corpus import Corpus, Part
from udgraph.corpus.read.source import ReadOptions as Fields


def read_parts(files: dict[str, Path], fields: Fields) -> Iterator[Part]:
    return Corpus(list(map(str, files.values())), fields).parts()
