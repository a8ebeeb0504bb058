"""The compchain paper's analysis of one system on many treebanks, and its statistics."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special
from scipy.cluster import hierarchy

from udgraph.conllu import universal
from udgraph.errors import InputError, error_at, quote, warn
from udgraph.evaluation.align import Stretch
from udgraph.evaluation.compare import compare
from udgraph.evaluation.scorer import Evaluation, Judgement, ScoreSettings
from udgraph.files import read_lines

ORDERS = ("VO", "OV")

_ORDER_NAMES = {"vo": "VO", "ov": "OV", "verb-object": "VO", "object-verb": "OV"}
_LONGEST_LINE = 10_000
_SYSTEM = "system"


class LengthEffect(NamedTuple):
    slope: float
    """The change in the log-odds of a right chain, for a unit of log length."""
    auc: float


@dataclass
class StudiedRun:
    """One system file, scored against its treebank."""

    treebank: str
    scores: Evaluation
    order: str | None
    length_effect: LengthEffect | None

    def chain_f1(self, *chains: str) -> float | None:
        """The F1 of some chains, weighted by their support; None if they have none."""
        counts = [c for name, c in self.scores.compchains.classes.items() if name in chains]
        support = sum(c.gold for c in counts)
        return sum(c.f1 * c.gold for c in counts) / support if support else None


@dataclass
class Study:
    runs: list[StudiedRun]
    unpaired: list[str]
    faults: list[str]


class _ObjectOrders:
    """Counts the gold objects that follow their verb, and those that precede it."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, stretch: Stretch, judgement: Judgement) -> None:
        objects = (word for word in stretch.gold.words if universal(word.deprel) == "obj")
        self.counts.update(ORDERS[word.id < word.head] for word in objects)


def run_study(gold: Path, system: Path, settings: ScoreSettings, word_order: Path | None) -> Study:
    orders = read_word_orders(word_order) if word_order else {}
    comparison = compare(str(gold), {_SYSTEM: str(system)}, settings, observe=_ObjectOrders)
    lonely = [Path(t.gold) for t in comparison.treebanks if t.missing == {_SYSTEM: None}]
    unpaired = [f"{p} has no partner of the same treebank." for p in lonely + comparison.unpaired]
    study = Study([], unpaired, comparison.faults)
    for treebank in comparison.treebanks:
        for run in treebank.runs.values():
            assert isinstance(run.observer, _ObjectOrders)
            counts, verdicts = run.observer.counts, run.scores.compchains.verdicts
            order = orders.get(treebank.name) or max(counts, key=counts.__getitem__, default=None)
            effect = length_effect([v.length for v in verdicts], [v.is_right for v in verdicts])
            study.runs.append(StudiedRun(treebank.name, run.scores, order, effect))
    known = {treebank.name for treebank in comparison.treebanks}
    if strangers := [name for name in orders if name not in known]:
        warn(
            f"{word_order}: no treebank of the study is called {', '.join(map(quote, strangers))}. "
            "Use the files' names, such as en_ewt. A treebank not listed has its order measured."
        )
    return study


def read_word_orders(path: Path) -> dict[str, str]:
    """A treebank and `VO` or `OV` on each line, under an optional header."""
    orders: dict[str, str] = {}
    for number, line in enumerate(read_lines(path, _LONGEST_LINE), 1):
        separator = r"[\t,;]" if re.search(r"[\t,;]", line.strip()) else r"\s+"
        cells = [cell.strip(' "') for cell in re.split(separator, line.strip())]
        cells = [cell.strip() for cell in cells if cell.strip()]
        order = _ORDER_NAMES.get(cells[1].lower()) if len(cells) > 1 else None
        is_header = not orders and "order" in line.lower()
        if order:
            orders[cells[0]] = order
        elif cells and not is_header and not cells[0].startswith("#"):
            message = f"{quote(line.strip())}: write a treebank, then VO or OV."
            raise error_at(str(path), number, message)
    if not orders:
        raise InputError(f"{path}: no word orders here. Write a treebank, then VO or OV, a line.")
    return orders


def r_squared(xs: Sequence[float | None], ys: Sequence[float | None]) -> float | None:
    """Over the pairs that have both values; None if they are too few, or do not vary."""
    pairs = np.array([pair for pair in zip(xs, ys, strict=True) if None not in pair], float)
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(pairs.T)[0, 1] ** 2)


def length_effect(lengths: Sequence[int], right: Sequence[bool]) -> LengthEffect | None:
    """A logistic regression of correctness on log length; None unless both vary."""
    if len(set(right)) < 2 or len(set(lengths)) < 2:
        return None
    x, y = np.log(lengths), np.array(right)
    signs = np.where(y, 1, -1)
    fit = optimize.minimize(lambda w: -special.log_expit(signs * (w[0] + w[1] * x)).mean(), [0, 0])
    scores = fit.x[1] * x
    wrong = np.sort(scores[~y])
    beaten = sum(np.searchsorted(wrong, scores[y], side).mean() for side in ("left", "right")) / 2
    return LengthEffect(float(fit.x[1]), float(beaten / len(wrong)))


def seriate(rows: dict[str, list[float | None]]) -> list[str]:
    """The rows' names, in an order in which similar rows are neighbours."""
    names = list(rows)
    if len(names) < 3:
        return names
    values = np.ma.masked_invalid(np.array(list(rows.values()), float))
    filled = (values - values.mean(axis=0)).filled(0)
    tree = hierarchy.linkage(filled, "average", optimal_ordering=True)
    return [names[index] for index in hierarchy.leaves_list(tree)]
