"""The errors that the metrics find in a batch: counted for the scores, and listed for a report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress, groupby, repeat

import numpy as np

from udgraph.conllu.coded import CodedColumn, Codes, Mask
from udgraph.evaluation.batch import Edges, Words
from udgraph.evaluation.collapse import CollapsedEdge
from udgraph.evaluation.metrics.counts import Mismatch, Unit


class Errors:
    """The errors of one kind, each as described by `Mismatch`."""

    def __init__(
        self,
        is_wrong: Mask,
        at: Codes,
        item: Unit | Edges,
        metrics: Mapping[str, Mask | bool],
        rows: Sequence[CodedColumn] = (),
        columns: Mapping[str, Mask] | None = None,
    ) -> None:
        """Each array has an item for every word, or every edge, and `is_wrong` picks the errors.

        `at` is the word at which each lies. A mask of `metrics` tells which count against that one.
        """
        self.is_wrong, self._item = is_wrong, item
        self._chosen = chosen = np.flatnonzero(is_wrong)
        self.at = at[chosen]
        self.metrics = {
            name: np.full(len(chosen), mask) if isinstance(mask, bool) else mask[chosen]
            for name, mask in metrics.items()
        }
        self.rows = [column.at(chosen) for column in rows]
        self._columns = {name: mask[chosen] for name, mask in (columns or {}).items()}

    def listed(self, words: Words) -> Iterator[tuple[int, Mismatch]]:
        """Each with its stretch."""
        items: Sequence[Unit | CollapsedEdge]
        if isinstance(self._item, Edges):
            items = self._item.spelled(self._chosen)
        else:
            items = [self._item] * len(self.at)
        cells = ([rows.names[code] for code in rows.codes.tolist()] for rows in self.rows)
        rows = (tuple(filter(None, row)) for row in zip(repeat(""), *cells))
        sides, places = words.is_gold[self.at].tolist(), words.place[self.at].tolist()
        metrics, columns = _names_that_hold(self.metrics), _names_that_hold(self._columns)
        errors = map(Mismatch, sides, places, items, metrics, rows, columns)
        return zip(words.stretch[self.at].tolist(), errors, strict=True)


def by_stretch(kinds: Sequence[Errors], words: Words) -> list[list[Mismatch]]:
    """Neighbouring kinds that share their `is_wrong` take turns, so a word's errors stay together.

    One error stands for all the edges of a sentence that has no graph.
    """
    errors: list[list[Mismatch]] = [[] for _ in words.sizes]
    graphs: dict[tuple[int, int], tuple[list[str], list[str]]] = {}
    for _, alike in groupby(kinds, key=lambda kind: id(kind.is_wrong)):
        turns = zip(*[kind.listed(words) for kind in alike], strict=True)
        for stretch, error in chain.from_iterable(turns):
            if error.item is not Unit.GRAPH:
                errors[stretch].append(error)
                continue
            if (stretch, error.place) not in graphs:
                metrics, rows = graphs[stretch, error.place] = [], []
                errors[stretch].append(error._replace(metrics=metrics, rows=rows))
            metrics, rows = graphs[stretch, error.place]
            metrics += error.metrics
            rows += error.rows
    return errors


def _names_that_hold(masks: Mapping[str, Mask]) -> Iterator[tuple[str, ...]]:
    if not masks:
        return repeat(())
    flags = zip(*[mask.tolist() for mask in masks.values()], strict=True)
    return (tuple(compress(masks, holding)) for holding in flags)
