"""Several system files against one gold file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count, zip_longest
from typing import TYPE_CHECKING, Any

from udgraph import __version__
from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block, read_blocks
from udgraph.conllu.reader import parse_block, parse_tree
from udgraph.errors import InputError, OnInvalid, skipping
from udgraph.evaluation.alignment import Stretch, align
from udgraph.evaluation.chains import ChainOptions
from udgraph.evaluation.graphs import collapse
from udgraph.evaluation.scorer import Evaluation, Findings, Scorer

if TYPE_CHECKING:
    from udgraph.evaluation.significance import Estimate

Observer = Callable[[Stretch, Findings], None]


@dataclass(frozen=True)
class Settings:
    chains: ChainOptions
    like_udeval: bool = False
    resamples: int = 1000
    seed: int = 1

    def signature(self, with_bootstrap: bool = False) -> str:
        """All that a score depends on, besides the files."""
        parts = {
            "udgraph": __version__,
            "empty-nodes": "dropped" if self.like_udeval else "collapsed",
        }
        parts |= {k.replace("_", "-"): "yes" if v else "no" for k, v in asdict(self.chains).items()}
        if with_bootstrap:
            parts |= {"resamples": str(self.resamples), "seed": str(self.seed)}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


@dataclass
class System:
    path: str
    scores: Evaluation
    estimates: dict[str, "Estimate"]
    """Empty unless there are several systems."""

    def to_json(self) -> dict[str, Any]:
        estimates = {name: estimate._asdict() for name, estimate in self.estimates.items()}
        return {"path": self.path, **self.scores.to_json(), "bootstrap": estimates}


@dataclass
class Comparison:
    gold: str
    signature: str
    systems: list[System]

    def to_json(self) -> dict[str, Any]:
        return {"signature": self.signature, "systems": [s.to_json() for s in self.systems]}


def compare(
    gold: str,
    paths: Sequence[str],
    settings: Settings,
    on_invalid: OnInvalid | None = None,
    observers: Sequence[Observer] = (),
) -> Comparison:
    scorers = [Scorer(settings.chains, settings.like_udeval) for _ in paths]
    left_out = _invalid_places([gold, *paths], on_invalid) if on_invalid else set()
    for scorer, path, observer in zip_longest(scorers, paths, observers):
        for stretch in align(_read(gold, left_out), _read(path, left_out)):
            findings = scorer.add(stretch)
            if observer:
                observer(stretch, findings)
    systems = [System(path, s.evaluation(), {}) for path, s in zip(paths, scorers, strict=True)]
    if len(systems) > 1:
        from udgraph.evaluation.significance import CHAINS, bootstrap

        all_estimates = bootstrap(scorers, settings.resamples, settings.seed)
        for system, estimates in zip(systems, all_estimates, strict=True):
            for name in (*system.scores.metrics, CHAINS) if estimates else ():
                is_paired = name == CHAINS or name in systems[0].scores.metrics
                estimate = estimates[name]
                system.estimates[name] = estimate if is_paired else estimate._replace(p_value=None)
    return Comparison(gold, settings.signature(len(systems) > 1), systems)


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
            "the files differ in their sentences, so a bad one cannot be left out of all. Mend it."
        )
    return places


def _sound_place(numbered: tuple[Block, int]) -> int:
    block, place = numbered
    collapse(parse_tree(block))
    return place


def _read(path: str, left_out: set[int]) -> Iterator[Sentence]:
    return (parse_block(b) for place, b in enumerate(read_blocks(path)) if place not in left_out)
