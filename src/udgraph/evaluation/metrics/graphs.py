"""The errors in enhanced graphs, under ELAS and EULAS, and those in predicates' arguments."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from udgraph.conllu import Sentence, universal
from udgraph.conllu.coded import CodedColumn, Mask
from udgraph.conllu.graph import enhanced_edges, has_edges
from udgraph.evaluation.align import Side, Stretch, align
from udgraph.evaluation.batch import Edges, StretchBatch, Words
from udgraph.evaluation.collapse import CollapsedEdge, collapsed_cells
from udgraph.evaluation.metrics.breakdowns import (
    ARGUMENTS,
    FROM_TREE,
    argument_role,
    argument_rows,
    enhancement_rows,
)
from udgraph.evaluation.metrics.counts import Counts, Unit
from udgraph.evaluation.metrics.errors import Errors

GRAPH_METRICS = ("ELAS", "EULAS")

Findings = tuple[list[CodedColumn], list[Errors]]
"""The rows of the gold edges in the breakdowns, and the errors."""


def deps_of(side: Side) -> list[str]:
    if len(side.tables) == 1:
        return collapsed_cells(side.tables[0])
    return [cell for table in side.tables for cell in collapsed_cells(table)]


def under_gold_graph(stretch: Stretch, deps: list[str]) -> list[str]:
    """The system's DEPS, blank but for the words that start in a gold sentence with DEPS."""
    graphs = [has_edges(table.deps) for table in stretch.gold.tables]
    starts = [start for start, _ in stretch.gold.sentence_spans]
    cells = zip(deps, stretch.system.spans, strict=True)
    return [cell if graphs[bisect_right(starts, span[0]) - 1] else "_" for cell, span in cells]


def judge_graphs(edges: Edges, is_misattached: Mask, with_arguments: Mask) -> Findings:
    """`with_arguments` marks the stretches whose arguments are read from their graphs."""
    words, head, dependent, label = edges
    stretch, is_gold = words.stretch[dependent], words.is_gold[dependent]
    is_argument = label.satisfies(argument_role) & with_arguments[stretch]
    kinds, depths = enhancement_rows(edges), argument_rows(edges, ARGUMENTS).only(is_argument)
    is_answered = (words.count(dependent)[:, 1] > 0)[stretch]
    is_wrong = edges.unmatched(is_answered)
    metrics = {"ELAS": is_wrong, "EULAS": edges.unmatched(is_wrong, without_subtypes)}
    has_wrong_role = edges.unmatched(is_wrong & is_argument, argument_role)
    is_added = head != words.head[dependent]
    is_from_tree = is_misattached[dependent] | (is_added & is_misattached[head])
    causes = CodedColumn(is_from_tree.astype(np.int64), ["", FROM_TREE])
    is_lacking = ~is_answered & ~words.is_copy[stretch]
    openings, both = words.start[dependent] + 1, dict.fromkeys(GRAPH_METRICS, True)
    return [kinds.at(is_gold), depths.at(is_gold)], [
        Errors(is_wrong, dependent, edges, metrics, [kinds, depths.only(has_wrong_role), causes]),
        Errors(is_lacking, openings, Unit.GRAPH, both, [kinds, depths]),
    ]


def judge_tree_arguments(words: Words, tables: dict[str, Mask]) -> Findings:
    """Each of the `tables` marks the stretches whose arguments it reads from their trees."""
    is_read = np.any(list(tables.values()), axis=0)
    if not is_read.any():
        return [], []
    edges = words.tree(words.deprel.satisfies(argument_role) & is_read[words.stretch])
    stretch, is_gold = words.stretch[edges.dependent], words.is_gold[edges.dependent]
    rows = [argument_rows(edges, table).only(counts[stretch]) for table, counts in tables.items()]
    is_wrong = edges.unmatched(~words.is_copy[stretch], argument_role)
    errors = Errors(is_wrong, edges.dependent, Unit.ATTACHMENT, {}, rows)
    return [table.at(is_gold) for table in rows], [errors]


def graph_counts(gold: Iterable[Sentence], system: Iterable[Sentence]) -> dict[str, Counts]:
    """ELAS and EULAS alone, for training, which needs them many times over."""
    totals, batch = dict.fromkeys(GRAPH_METRICS, Counts()), StretchBatch()
    for stretch in align(gold, system):
        batch.add(stretch, deps_of(stretch.gold), deps_of(stretch.system))
    if batch.sizes:
        edges = Words(batch).graph()
        is_gold = edges.words.is_gold[edges.dependent]
        is_wrong = edges.unmatched(np.ones(len(is_gold), bool))
        wrong = is_wrong, edges.unmatched(is_wrong, without_subtypes)
        for name, is_left in zip(GRAPH_METRICS, wrong, strict=True):
            masks = is_gold & ~is_left, is_gold, ~is_gold
            totals[name] = Counts(*(int(mask.sum()) for mask in masks))
    return totals


def counts_like_udeval(stretch: Stretch) -> Iterator[Counts]:
    """udeval drops the edges of empty nodes, and counts every pair of edges that match."""
    gold, to_gold = _between_words(stretch.gold), stretch.to_gold
    system = [(to_gold[h], to_gold[d], label) for h, d, label in _between_words(stretch.system)]
    for simplify in (str, without_subtypes):
        truth = Counter((head, dependent, simplify(label)) for head, dependent, label in gold)
        right = sum(truth[head, dependent, simplify(label)] for head, dependent, label in system)
        yield Counts(right, len(gold), len(system))


@lru_cache(maxsize=10_000)
def without_subtypes(label: str) -> str:
    return ">".join(map(universal, label.split(">")))


def _between_words(side: Side) -> list[CollapsedEdge]:
    return [
        (head[0] and head[0] + offset, dependent[0] + offset, label)
        for sentence, offset in zip(side.sentences, side.offsets, strict=False)
        for head, dependent, label in enhanced_edges(sentence)
        if not head[1] and not dependent[1]
    ]
