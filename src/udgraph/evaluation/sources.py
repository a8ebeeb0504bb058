"""Which sentences of the files are scored: all but the bad ones, or those that share an ID."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block, read_blocks
from udgraph.conllu.reader import parse_block, parse_tree
from udgraph.errors import InputError, OnInvalid, UdgraphError, skipping
from udgraph.evaluation.metrics.graphs import collapse
from udgraph.evaluation.pairing import Pairing, pair_by_id


class Sources(NamedTuple):
    gold: Iterable[Sentence]
    system: Iterable[Sentence]
    pairing: Pairing | None = None


@dataclass
class _File:
    """A file's sentences, read only when they are needed, in whichever process that is."""

    path: str
    left_out: set[int]

    def __iter__(self) -> Iterator[Sentence]:
        blocks = enumerate(read_blocks(self.path))
        return (parse_block(block) for place, block in blocks if place not in self.left_out)


def in_file_order(gold: str, paths: Sequence[str], on_invalid: OnInvalid | None) -> list[Sources]:
    left_out = _invalid_places([gold, *paths], on_invalid) if on_invalid else set()
    return [Sources(_File(gold, left_out), _File(path, left_out)) for path in paths]


def by_sent_id(gold: str, paths: Sequence[str], on_invalid: OnInvalid | None) -> list[Sources]:
    skipped: set[str] = set()

    def sound(block: Block) -> Sentence:
        try:
            return _sound(block)
        except UdgraphError:
            skipped.add(Sentence([], comments=block.lines).sent_id or "")
            raise

    files = [skipping(sound, read_blocks(path), on_invalid) for path in (gold, *paths)]
    truth, systems = pair_by_id(files[0], files[1:], skipped)
    return [Sources(truth, *system) for system in systems]


def _invalid_places(paths: Sequence[str], on_invalid: OnInvalid) -> set[int]:
    """The numbers of the sentences that are bad in any file, to be left out of them all."""
    places: set[int] = set()
    lengths = set()
    for path in dict.fromkeys(paths):
        if path == "-":
            raise InputError("--skip-invalid reads each file twice. Give a file in place of -.")
        numbers = count()
        sound = set(
            skipping(_sound_place, zip(read_blocks(path), numbers, strict=False), on_invalid)
        )
        length = next(numbers)
        places |= set(range(length)) - sound
        lengths.add(length)
    if places and len(lengths) > 1:
        raise InputError(
            "the files differ in their sentences, so a bad one cannot be left out of all. "
            "Mend it, or use --by-id."
        )
    return places


def _sound_place(numbered: tuple[Block, int]) -> int:
    block, place = numbered
    _sound(block)
    return place


def _sound(block: Block) -> Sentence:
    sentence = parse_tree(block)
    collapse(sentence)
    return sentence
