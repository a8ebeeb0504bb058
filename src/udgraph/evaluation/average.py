"""The macro average, over the treebanks on which every system was scored."""

from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any

from udgraph.evaluation.comparison import Comparison
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.significance import CHAINS, SCORES, Ranking

if TYPE_CHECKING:
    from udgraph.evaluation.significance import Samples


class Average:
    """A system has the average of a score only if it has that score on all those treebanks."""

    def __init__(self, paths: dict[str, str]) -> None:
        self.paths = paths
        self.treebanks: dict[str, Comparison] = {}
        self.left_out: list[str] = []
        self._samples: Samples | None = None

    def add(self, treebank: str, comparison: Comparison | None) -> None:
        """Takes the comparison's samples from it, since only their sum is needed."""
        samples = None
        if comparison:
            samples, comparison.samples = comparison.samples, None
        if not comparison or len(comparison.systems) < len(self.paths):
            self.left_out.append(treebank)
            return
        self.treebanks[treebank] = comparison
        if samples:
            self._samples = self._samples + samples if self._samples else samples

    @property
    def label(self) -> str:
        count, total = len(self.treebanks), len(self.treebanks) + len(self.left_out)
        return f"Average ({count} of {total} treebanks)" if self.left_out else "Average"

    @cached_property
    def ranking(self) -> Ranking:
        scores = []
        for index in range(len(self.paths)):
            runs = [comparison.ranking.scores[index] for comparison in self.treebanks.values()]
            shared = [s for s in SCORES if runs and all(s in run for run in runs)]
            scores.append({score: fmean(run[score] for run in runs) for score in shared})
        if not self._samples:
            return Ranking(list(self.paths), scores)
        from udgraph.evaluation.significance import rank

        return rank(list(self.paths), scores, self._samples)

    def notes(self) -> list[str]:
        if not self.treebanks:
            return ["There is no average, since no treebank has scores for every system."]
        notes = []
        if self.left_out:
            notes.append(
                f"The average leaves out {', '.join(self.left_out)}, where a run is missing."
            )
        for index, name in enumerate(self.paths):
            for score in (GRAPH_METRICS[0], CHAINS):
                runs = self.treebanks.items()
                lacking = [treebank for treebank, c in runs if score not in c.ranking.scores[index]]
                if 0 < len(lacking) < len(self.treebanks):
                    notes.append(
                        f"{name} has no average of {score}, which it lacks on {', '.join(lacking)}."
                    )
        return notes + [f"The average: {note}" for note in self.ranking.notes]

    def to_json(self) -> dict[str, Any]:
        systems = []
        for index, (name, path) in enumerate(self.paths.items()):
            runs = [c.systems[index].scores.metrics for c in self.treebanks.values()]
            f1s = self.ranking.scores[index]
            metrics = {
                metric: {
                    part: fmean(getattr(run[metric], part) for run in runs)
                    for part in ("precision", "recall", "f1")
                }
                for metric in f1s
                if metric != CHAINS
            }
            systems.append(
                {"name": name, "path": path, "metrics": metrics}
                | {"compchains": {"weighted_f1": f1s.get(CHAINS)}}
                | {"bootstrap": self.ranking.bootstrap_json(name)}
            )
        over = {"treebanks": list(self.treebanks), "left_out": self.left_out}
        return {**over, "systems": systems, **self.ranking.to_json(), "notes": self.notes()}
