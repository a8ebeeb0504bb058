"""Several system files against one gold file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import zip_longest
from math import comb
from typing import TYPE_CHECKING, Any, Protocol

from udgraph import __version__
from udgraph.errors import OnInvalid
from udgraph.evaluation.align import Stretch, align
from udgraph.evaluation.metrics.chains import ChainOptions
from udgraph.evaluation.scorer import Evaluation, Findings, Scorer
from udgraph.evaluation.significance import CHAINS, Ranking
from udgraph.evaluation.sources import Sources, by_sent_id, in_file_order
from udgraph.files import STANDARD_STREAM
from udgraph.parallel import parallel_map

if TYPE_CHECKING:
    from udgraph.evaluation.significance import Samples


class Observer(Protocol):
    """Sees each stretch of one system. It may do so in another process, and come back a copy."""

    def add(self, stretch: Stretch, findings: Findings) -> None: ...


@dataclass(frozen=True)
class Settings:
    chains: ChainOptions
    like_udeval: bool = False
    resamples: int = 1000
    seed: int = 1
    by_id: bool = False

    def signature(self, with_bootstrap: bool = False) -> str:
        """All that a score depends on, besides the files."""
        parts = {
            "udgraph": __version__,
            "empty-nodes": "dropped" if self.like_udeval else "collapsed",
        }
        parts |= {k.replace("_", "-"): "yes" if v else "no" for k, v in asdict(self.chains).items()}
        if self.by_id:
            parts["by-id"] = "yes"
        if with_bootstrap:
            parts |= {"resamples": str(self.resamples), "seed": str(self.seed)}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def enough_resamples(systems: int) -> int:
    """Holm's method multiplies the least p, 1 / resamples, by the number of pairs."""
    return max(1000, 40 * comb(systems, 2))


@dataclass
class System:
    name: str
    path: str
    scores: Evaluation
    observer: Observer | None = None

    @property
    def f1s(self) -> dict[str, float]:
        f1s = {name: counts.f1 for name, counts in self.scores.metrics.items()}
        chains = self.scores.compchains.weighted_f1
        return f1s if chains is None else f1s | {CHAINS: chains}


@dataclass
class Comparison:
    gold: str
    signature: str
    systems: list[System]
    ranking: Ranking
    samples: "Samples | None" = None
    has_faults = False
    """A file that cannot be scored is an error here, where among folders it is a gap."""

    def notes(self) -> list[str]:
        own = [f"{s.path}: {note}" for s in self.systems for note in s.scores.notes]
        return own + self.ranking.notes

    def to_json(self) -> dict[str, Any]:
        systems = [
            {"name": s.name, "path": s.path, **s.scores.to_json()}
            | {"bootstrap": self.ranking.bootstrap_json(s.name)}
            for s in self.systems
        ]
        return {"signature": self.signature, "systems": systems, **self.ranking.to_json()}


def compare(
    gold: str,
    paths: dict[str, str],
    settings: Settings,
    on_invalid: OnInvalid | None = None,
    observers: Sequence[Observer] = (),
    workers: int = 1,
) -> Comparison:
    """Score and rank the systems, whose `paths` are given by their names."""
    files = list(paths.values())
    sources = (by_sent_id if settings.by_id else in_file_order)(gold, files, on_invalid)
    if settings.by_id or STANDARD_STREAM in (gold, *files):
        workers = 1  # What only this process can read, or has read already, is scored here.
    runs = zip_longest(sources, observers)
    results = list(parallel_map(partial(_score, settings), runs, min(workers, len(files))))
    systems = [
        System(name, path, scorer.evaluation(source.pairing), observer)
        for (name, path), source, (scorer, observer) in zip(
            paths.items(), sources, results, strict=True
        )
    ]
    ranking, samples = Ranking(list(paths), [system.f1s for system in systems]), None
    if len(systems) > 1:
        from udgraph.evaluation.significance import rank, resample

        if samples := resample([s for s, _ in results], settings.resamples, settings.seed):
            ranking = rank(ranking.names, ranking.scores, samples)
    return Comparison(gold, settings.signature(len(systems) > 1), systems, ranking, samples)


def _score(
    settings: Settings, run: tuple[Sources, Observer | None]
) -> tuple[Scorer, Observer | None]:
    sources, observer = run
    scorer = Scorer(settings.chains, settings.like_udeval)
    for stretch in align(sources.gold, sources.system):
        findings = scorer.add(stretch)
        if observer:
            observer.add(stretch, findings)
    return scorer, observer
