"""What every metric finds: its errors, and the counts that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from udgraph.evaluation.collapse import CollapsedEdge


class Unit(StrEnum):
    """What can be wrong, besides an edge of the enhanced graph."""

    TOKEN = "token"
    SENTENCE = "sentence"
    WORD = "word"
    ATTACHMENT = "attachment"
    """A word's head and relation in the basic tree."""
    GRAPH = "graph"
    """All the enhanced edges of a sentence, for which the system has none."""


class Mismatch(NamedTuple):
    """One error: an item of one side that the other side lacks, or has otherwise.

    The scores count these, and the report shows the same ones.
    """

    is_gold: bool
    place: int
    """Of its word, its dependent or its first word."""
    item: Unit | CollapsedEdge
    metrics: Sequence[str]
    """It counts once against each of these."""
    rows: Sequence[str] = ()
    """Likewise in the breakdowns, such as `relation/obj`."""
    columns: Sequence[str] = ()
    """Those in which an aligned word differs."""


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
