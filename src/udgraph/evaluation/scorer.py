"""Scores one system against gold data. One pass finds the errors, and the scores count them."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from itertools import islice
from operator import add
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from udgraph import __version__
from udgraph.conllu.graph import has_edges
from udgraph.display import renderers
from udgraph.errors import UdgraphError
from udgraph.evaluation.align import FileAlignment, Stretch
from udgraph.evaluation.batch import Edges, StretchBatch, Words
from udgraph.evaluation.collapse import CollapsedEdge
from udgraph.evaluation.metrics import graphs, trees
from udgraph.evaluation.metrics.breakdowns import (
    ARGUMENTS,
    ENHANCEMENT,
    LAS_TABLES,
    TREE_ARGUMENTS,
    Breakdowns,
)
from udgraph.evaluation.metrics.chains import (
    ChainOptions,
    ChainPair,
    ChainScores,
    ChainVerdict,
    paired_chains,
)
from udgraph.evaluation.metrics.counts import Counts, Mismatch
from udgraph.evaluation.metrics.errors import Errors, by_stretch
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.metrics.trees import TREE_METRICS
from udgraph.evaluation.pairing import (
    IndexedFile,
    Pairing,
    PathOrSentences,
    PendingSentence,
    pair_by_id,
    pending,
)

METRICS = (*TREE_METRICS, *GRAPH_METRICS)


@dataclass
class Coverage:
    """How much of the gold data the scores speak of. All are counts of gold sentences."""

    total: int = 0
    """In the gold file."""
    sentences: int = 0
    """Those that are scored: all but the invalid ones, and those that pairing by ID leaves out."""
    scored: int = 0
    """Those that the enhanced scores cover, which are the ones with gold DEPS."""
    chains: int = 0
    """Those that the compchain scores cover."""
    failed: int = 0
    """Those that count as wrong, since the system's sentence is invalid or missing."""
    without_graph: int = 0
    """Those whose enhanced edges count as missed, since the system gives them no DEPS."""

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(*map(add, astuple(self), astuple(other)))

    def to_json(self) -> dict[str, int]:
        return {
            "gold_sentences": self.total,
            "sentences": self.sentences,
            "left_out_sentences": self.total - self.sentences,
            "enhanced_sentences": self.scored,
            "failed_sentences": self.failed,
            "sentences_without_graph": self.without_graph,
        }

    def notes(self) -> list[str]:
        """Whatever is left out or counts against the system. There are none if all is scored."""
        notes, total = [], f"of the {self.total:,} gold sentences"
        if self.sentences < self.total:
            notes.append(f"The scores cover {self.sentences:,} {total}. The rest are left out.")
        if 0 < self.scored < self.sentences:
            notes.append(
                f"The enhanced scores cover {self.scored:,} {total}: those with gold DEPS. "
                "In the others, arguments are read from the basic trees."
            )
        if self.chains < self.sentences:
            notes.append(
                f"The compchain scores cover {self.chains:,} {total}: those that are split alike."
            )
        if self.failed:
            notes.append(
                f"The system's output for {self.failed:,} {total} is invalid or missing, "
                "and counts as wrong."
            )
        if self.without_graph:
            notes.append(
                f"The system gives no DEPS for {self.without_graph:,} {total}, "
                "whose enhanced edges count as missed."
            )
        return notes


@dataclass
class Evaluation:
    """A system's scores. Each `Counts` has a `precision`, a `recall` and an `f1`."""

    metrics: dict[str, Counts]
    compchains: ChainScores = field(repr=False)
    enhancements: dict[str, Counts] = field(repr=False)
    breakdowns: dict[str, dict[str, Counts]] = field(repr=False)
    """LAS by `relation`, `arc_length`, `sentence_length` and `depth`."""
    arguments_by_depth: dict[str, Counts] = field(repr=False)
    errors_from_trees: float | None = field(repr=False)
    """The share of the wrong and missing enhanced edges that lie at a wrongly attached word."""
    notes: list[str]
    coverage: Coverage = field(repr=False)
    pairing: Pairing | None = field(repr=False)
    """With `by_id`: which sentences were added, removed or retyped."""
    skipped: list[UdgraphError] = field(repr=False)
    """With `skip_invalid`: the error of each invalid sentence, in either file."""

    @property
    def arguments(self) -> Counts:
        """The predicate-argument score."""
        return sum(self.arguments_by_depth.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        """All the scores, as `udgraph evaluate --json` gives them for one system."""
        return {
            "metrics": {name: counts.to_json() for name, counts in self.metrics.items()},
            "enhancements": _table_json(self.enhancements),
            "compchains": self.compchains.to_json(),
            "predicate_arguments": self.arguments.to_class_json()
            | {"by_depth": _table_json(self.arguments_by_depth)},
            "breakdowns": {name: _table_json(table) for name, table in self.breakdowns.items()},
            "enhanced_errors_from_trees": self.errors_from_trees,
            **self.coverage.to_json(),
            "by_id": self.pairing.to_json() if self.pairing else None,
            "notes": self.notes,
        }

    def _repr_html_(self) -> str:
        return renderers["evaluation"](self)


def evaluate(
    gold: PathOrSentences,
    system: PathOrSentences,
    *,
    like_udeval: bool = False,
    exact_relations: bool = False,
    same_segmentation: bool = False,
    strict_chains: bool = False,
    every_clause: bool = False,
    by_id: bool = False,
    skip_invalid: bool = False,
) -> Evaluation:
    """Score a system's file or sentences against gold ones of the same text.

    With `by_id`, sentences are paired by `sent_id`, and those whose text differs are left out.
    With `skip_invalid`, an invalid gold sentence is left out, and a sentence that the system broke
    or lacks counts as wrong.
    """
    chains = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    settings = ScoreSettings(chains, like_udeval, by_id, skip_invalid)
    scorer = Scorer(settings)
    if by_id:
        score_by_id(settings.index(gold, "gold"), [settings.index(system, "system")], [scorer])
    else:
        scorer.score(gold, system)
    return scorer.evaluation()


@dataclass(frozen=True)
class ScoreSettings:
    """The options of `udgraph evaluate` on which a score or a test depends."""

    chains: ChainOptions = field(default_factory=ChainOptions)
    like_udeval: bool = False
    by_id: bool = False
    skip_invalid: bool = False
    resamples: int = 1000
    seed: int = 1

    def signature(self, with_bootstrap: bool = False) -> str:
        """All that a score depends on, besides the files."""
        parts = {
            "udgraph": __version__,
            "empty-nodes": "dropped" if self.like_udeval else "collapsed",
        }
        parts |= {k.replace("_", "-"): "yes" if v else "no" for k, v in asdict(self.chains).items()}
        if self.by_id:
            parts["by-id"] = "yes"
        if self.skip_invalid:
            parts["skip-invalid"] = "yes"
        if with_bootstrap:
            parts |= {"resamples": str(self.resamples), "seed": str(self.seed)}
        return "|".join(f"{key}:{value}" for key, value in parts.items())

    def index(self, source: PathOrSentences, name: str) -> IndexedFile:
        return IndexedFile(pending(source, name, self.skip_invalid))


class Judgement(NamedTuple):
    """What the scorer finds in one stretch."""

    errors: list[Mismatch]
    chains: list[ChainPair]
    gold_edges: set[CollapsedEdge]
    system_edges: set[CollapsedEdge]
    """Only those that are scored, which leaves out the ones where the gold data has no DEPS."""


class StretchObserver(Protocol):
    """Sees each stretch of one system. It may do so in another process, and come back a copy."""

    def add(self, stretch: Stretch, judgement: Judgement) -> None: ...


class _Waiting:
    """The stretches that are gathered to be judged together."""

    def __init__(self) -> None:
        self.batch = StretchBatch()
        self.has_gold_graph: list[bool] = []
        self.is_enhanced: list[bool] = []
        """Whether it was known, by then, that there will be enhanced scores."""
        self.udeval_counts: list[list[tuple[int, ...]]] = []
        self.observed: list[tuple[Stretch, list[ChainPair]]] = []


class Scorer:
    """Scores one system. It keeps the counts of each stretch, which a bootstrap resamples."""

    def __init__(self, settings: ScoreSettings, observer: StretchObserver | None = None) -> None:
        self._settings, self.observer = settings, observer
        self._breakdowns = Breakdowns()
        self._waiting = _Waiting()
        self._has_system_graph = False
        self.coverage = Coverage()
        self.pairing: Pairing | None = None
        self.skipped: list[UdgraphError] = []
        self.verdicts: list[ChainVerdict] = []
        self.counts: list[NDArray[Any]] = []
        """For each batch: [stretches, (correct, gold, system), METRICS]."""
        self.ends = array("i")
        """For each stretch, how many gold sentences lie before its end."""

    def score(self, gold: PathOrSentences, system: PathOrSentences) -> None:
        skip = self._settings.skip_invalid
        self.score_pending(pending(gold, "gold", skip), pending(system, "system", skip))

    def score_pending(
        self, gold: Iterable[PendingSentence], system: Iterable[PendingSentence]
    ) -> None:
        alignment = FileAlignment(gold, system, self._settings.skip_invalid)
        for stretch in alignment:
            self._add(stretch)
            if self._waiting.batch.is_full:
                self._judge()
        self._judge()
        self.coverage.total, self.skipped = alignment.gold_sentences, alignment.errors

    def evaluation(self) -> Evaluation:
        breakdowns, sums = self._breakdowns, np.zeros((3, len(METRICS)), np.int64)
        for counts in self.counts:
            sums += counts.sum(axis=0, dtype=np.int64)
        metrics = {name: Counts(*row) for name, row in zip(METRICS, sums.T.tolist(), strict=True)}
        coverage, is_enhanced = self.coverage, self._is_enhanced
        if not is_enhanced:
            metrics = {name: metrics[name] for name in TREE_METRICS}
            coverage = replace(coverage, scored=0, without_graph=0)
        return Evaluation(
            metrics,
            ChainScores(self.verdicts),
            breakdowns.table(ENHANCEMENT) if is_enhanced else {},
            {name: breakdowns.table(name) for name in LAS_TABLES},
            breakdowns.table(ARGUMENTS if is_enhanced else TREE_ARGUMENTS),
            breakdowns.errors_from_trees() if is_enhanced else None,
            self._notes(coverage, metrics["LAS"]),
            coverage,
            self.pairing,
            self.skipped,
        )

    @property
    def _is_enhanced(self) -> bool:
        """A system with no DEPS at all is a basic parser, and has no enhanced scores."""
        return self._has_system_graph and self.coverage.scored > 0

    def _add(self, stretch: Stretch) -> None:
        """Take all that needs the stretch's sentences, which need not be kept after that."""
        gold, waiting = stretch.gold, self._waiting
        differences = () if stretch.is_copy else trees.differences(stretch)
        waiting.batch.add(stretch, *self._scored_deps(stretch), differences)
        waiting.is_enhanced.append(self._is_enhanced)
        if self._settings.like_udeval:
            waiting.udeval_counts.append(list(map(astuple, graphs.counts_like_udeval(stretch))))
        chains = paired_chains(stretch, self._settings.chains)
        for place, truth, found, is_right in chains:
            length = len(gold.tables[gold.sentence_index(max(place, 1))].forms)
            verdict = ChainVerdict(truth.name, found.name, is_right, length, len(self.ends))
            self.verdicts.append(verdict)
        size, coverage = len(gold.tables), self.coverage
        self.ends.append(stretch.number + size)
        coverage.sentences += size
        coverage.chains += size if chains else 0
        coverage.failed += size if stretch.failure else 0
        if self.observer:
            waiting.observed.append((stretch, chains))

    def _scored_deps(self, stretch: Stretch) -> tuple[list[str], list[str]]:
        """Those of each side. The system's count only where the gold data has a graph."""
        gold, size = stretch.gold, len(stretch.gold.tables)
        truth = graphs.deps_of(gold)
        found = truth if stretch.is_copy else graphs.deps_of(stretch.system)
        has_truth, has_found = has_edges(truth), has_edges(found)
        self._has_system_graph |= has_found and not stretch.failure
        with_graph = has_truth if size == 1 else sum(has_edges(t.deps) for t in gold.tables)
        self.coverage.scored += with_graph
        self._waiting.has_gold_graph.append(with_graph == size)
        if with_graph < size:
            found = graphs.under_gold_graph(stretch, found) if has_truth else ["_"] * len(found)
            has_found = has_edges(found)
        if has_truth and not has_found:
            self.coverage.without_graph += with_graph
        return truth, found

    def _judge(self) -> None:
        """Find the errors of the waiting stretches, and count them."""
        waiting, self._waiting = self._waiting, _Waiting()
        if not waiting.batch.sizes:
            return
        words, has_gold_graph = Words(waiting.batch), np.array(waiting.has_gold_graph)
        edges, is_misattached = words.graph(), trees.misattached(words)
        errors = trees.tree_errors(words, is_misattached)
        # Arguments come from the trees where the gold data has no DEPS, or for a basic parser.
        tables = {ARGUMENTS: ~has_gold_graph, TREE_ARGUMENTS: ~np.array(waiting.is_enhanced)}
        for gold_rows, found in (
            graphs.judge_graphs(edges, is_misattached, has_gold_graph),
            graphs.judge_tree_arguments(words, tables),
        ):
            self._breakdowns.add_gold(gold_rows)
            errors += found
        self._breakdowns.add_words(words)
        for kind in errors:
            self._breakdowns.add_errors(kind, words)
        counts = _counts(edges, errors)
        if self._settings.like_udeval:
            counts[..., len(TREE_METRICS) :] = np.transpose(waiting.udeval_counts, (0, 2, 1))
        self.counts.append(counts.astype(np.min_scalar_type(counts.max())))
        if self.observer:
            _show(self.observer, waiting.observed, edges, errors)

    def _notes(self, coverage: Coverage, las: Counts) -> list[str]:
        notes = coverage.notes()
        if self.pairing:
            notes.insert(0, self.pairing.summary())
            if words := self.pairing.unscored_words:
                bound = 100 * (las + Counts(0, words, words)).f1
                notes.append(f"With the unpaired gold counted as wrong, LAS would be {bound:.2f}.")
        if self._settings.like_udeval and 0 < coverage.scored < coverage.sentences:
            notes.append("ELAS and EULAS are udeval's, though, and count edges there as wrong.")
        sides = {"gold": self.coverage.scored, "system": self._has_system_graph}
        if lacking := [side for side, has_any in sides.items() if not has_any]:
            notes.append(
                f"The {' and '.join(lacking)} data have no DEPS column, so the enhanced scores are "
                "left out, and arguments are read from the basic trees. `udgraph enhance` adds one."
            )
        return notes


def _counts(edges: Edges, errors: list[Errors]) -> NDArray[np.int64]:
    """[stretches, (correct, gold, system), METRICS]"""
    words = edges.words
    totals = np.dstack([trees.tree_totals(words), *[words.count(edges.dependent)] * 2])
    gold, system = totals[:, 0], totals[:, 1]
    correct = gold.copy()
    for kind in errors:
        for metric, counts_against in kind.metrics.items():
            correct[:, METRICS.index(metric)] -= words.count(kind.at[counts_against])[:, 0]
    return np.stack([correct, gold, np.where(words.is_copy[:, None], gold, system)], axis=1)


def _show(
    observer: StretchObserver,
    stretches: list[tuple[Stretch, list[ChainPair]]],
    edges: Edges,
    errors: list[Errors],
) -> None:
    spelled = iter(edges.spelled(np.arange(len(edges.head))))
    sizes, listed = edges.words.count(edges.dependent).tolist(), by_stretch(errors, edges.words)
    for (stretch, chains), its_sizes, its_errors in zip(stretches, sizes, listed, strict=True):
        truth, found = (set(islice(spelled, size)) for size in its_sizes)
        observer.add(
            stretch, Judgement(its_errors, chains, truth, truth if stretch.is_copy else found)
        )


def score_by_id(gold: IndexedFile, systems: Sequence[IndexedFile], scorers: list[Scorer]) -> None:
    """Score each system on the sentences that all the files share."""
    names, pairings = pair_by_id(gold, systems)
    for system, pairing, scorer in zip(systems, pairings, scorers, strict=True):
        scorer.score_pending(map(gold.all.__getitem__, names), map(system.all.__getitem__, names))
        scorer.pairing, scorer.skipped = pairing, gold.errors + system.errors
        scorer.coverage.total = len(gold.valid) + len(gold.errors)


def _table_json(rows: dict[str, Counts]) -> dict[str, Any]:
    return {row: counts.to_class_json() for row, counts in rows.items()}
