"""Gathers what the compchain paper's analysis needs, for many treebanks.

The statistics of a study: correlation, logistic regression and seriation.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special
from scipy.cluster import hierarchy

from udgraph.conllu import Sentence, universal
from udgraph.conllu.reader import sentences_in
from udgraph.errors import InputError, UdgraphError, error_at, quote, warn
from udgraph.evaluation.folders import files_by_treebank
from udgraph.evaluation.metrics.chains import ChainOptions
from udgraph.evaluation.scorer import Evaluation, evaluate
from udgraph.files import read_lines


class LengthEffect(NamedTuple):
    slope: float
    """The change in the log-odds of a right chain, for a unit of log length."""
    auc: float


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


ORDERS = ("VO", "OV")

_ORDER_NAMES = {"vo": "VO", "ov": "OV", "verb-object": "VO", "object-verb": "OV"}
_LONGEST_LINE = 10_000


@dataclass
class Run:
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
    runs: list[Run]
    unpaired: list[str]
    faults: list[str]


def run_study(gold: Path, system: Path, options: ChainOptions, word_order: Path | None) -> Study:
    orders = read_word_orders(word_order) if word_order else {}
    pairs, unpaired = _pair(gold, system)
    study = Study([], [f"{path} has no partner of the same treebank." for path in unpaired], [])
    if strangers := [name for name in orders if name not in pairs]:
        warn(
            f"{word_order}: no treebank of the study is called {', '.join(map(quote, strangers))}. "
            "Use the files' names, such as en_ewt. A treebank not listed has its order measured."
        )
    for name, (gold_file, system_file) in pairs.items():
        votes: Counter[str] = Counter()
        try:
            scores = evaluate(
                _counting_orders(sentences_in(gold_file, "gold"), votes),
                system_file,
                **asdict(options),
            )
        except UdgraphError as error:
            study.faults.append(str(error))
            continue
        verdicts = scores.compchains.verdicts
        effect = length_effect([v.length for v in verdicts], [v.is_right for v in verdicts])
        order = orders.get(name) or max(votes, key=votes.__getitem__, default=None)
        study.runs.append(Run(name, scores, order, effect))
    if not study.runs:
        cause = study.faults[0] if study.faults else "Give gold and system files the same names."
        raise InputError(f"no file of {system} could be scored against one of {gold}. {cause}")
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


def _pair(gold: Path, system: Path) -> tuple[dict[str, tuple[Path, Path]], list[Path]]:
    truth, runs = files_by_treebank(gold), files_by_treebank(system)
    pairs = {name: (files[-1], runs[name][-1]) for name, files in truth.items() if name in runs}
    paired = {file for pair in pairs.values() for file in pair}
    files = (file for files in (*truth.values(), *runs.values()) for file in files)
    return pairs, [file for file in files if file not in paired]


def _counting_orders(sentences: Iterable[Sentence], votes: Counter[str]) -> Iterator[Sentence]:
    for sentence in sentences:
        objects = (word for word in sentence.words if universal(word.deprel) == "obj")
        votes.update(ORDERS[word.id < word.head] for word in objects)
        yield sentence
