"""Counts, from which every score is computed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Counts:
    """How many items are right, of those in the gold data and of those that a system gave."""

    correct: int = 0
    gold: int = 0
    system: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.gold + other.gold, self.system + other.system
        )

    @property
    def precision(self) -> float:
        return self.correct / self.system if self.system else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.system) if self.correct else 0.0

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    def to_class_json(self) -> dict[str, float | None]:
        """The scores of one class among several: None where it has nothing to be scored on."""
        return {
            "precision": self.precision if self.gold or self.system else None,
            "recall": self.recall if self.gold else None,
            "f1": self.f1 if self.gold else None,
            "support": self.gold,
        }


Triple = tuple[int, int, int]
"""The fields of `Counts`, for where there is one for every sentence and metric."""


class Mismatch(NamedTuple):
    """An item that only one side has, filed under a row of a breakdown."""

    table: str
    row: str
    is_gold: bool


def table_of(
    name: str, gold_totals: Iterable[tuple[str, int]], mismatches: Counter[Mismatch]
) -> dict[str, Counts]:
    """A breakdown. An item that is right counts in the row that it has in the gold data."""
    rows: dict[str, Counts] = {}
    for row, total in gold_totals:
        rows[row] = rows.get(row, Counts()) + Counts(total, total, total)
    for (table, row, is_gold), count in mismatches.items():
        if table == name:
            change = Counts(-count, 0, -count) if is_gold else Counts(0, 0, count)
            rows[row] = rows.get(row, Counts()) + change
    return rows
