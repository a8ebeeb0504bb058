"""Compares systems on one gold file, or on a folder of treebanks.

A comparison of files is one of a single treebank. In folders, a run that is missing or cannot be
scored is recorded and the work goes on, and the treebanks are averaged.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from udgraph.conllu.treebanks import find_files, treebank_and_split
from udgraph.errors import InputError, UdgraphError, accepted, attempts
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.ranking import CHAINS, SCORES, Ranking
from udgraph.evaluation.scorer import (
    Coverage,
    Evaluation,
    Scorer,
    ScoreSettings,
    StretchObserver,
    score_by_id,
)
from udgraph.files import STANDARD_STREAM, plain_name
from udgraph.parallel import parallel_map

if TYPE_CHECKING:
    from udgraph.evaluation.bootstrap import Samples

_NAMED_RUNS = 3

_Observe = Callable[[], StretchObserver] | None
_PathParts = tuple[str, ...]


@dataclass
class SystemRun:
    """One system's file for one treebank."""

    name: str
    path: str
    scores: Evaluation
    observer: StretchObserver | None

    @property
    def f1s(self) -> dict[str, float]:
        f1s = {name: counts.f1 for name, counts in self.scores.metrics.items()}
        chains = self.scores.compchains.weighted_f1
        return f1s if chains is None else f1s | {CHAINS: chains}


@dataclass
class TreebankResult:
    name: str
    gold: str
    runs: dict[str, SystemRun]
    """Those that could be scored, by their system's name."""
    missing: dict[str, str | None]
    """Why each other system could not be scored. None means that it has no file."""
    ranking: Ranking

    def to_json(self) -> dict[str, Any]:
        systems = [
            {"name": run.name, "path": run.path, **run.scores.to_json()}
            | {"bootstrap": self.ranking.bootstrap_json(run.name)}
            for run in self.runs.values()
        ]
        return {"systems": systems, **self.ranking.to_json()}


@dataclass
class Average:
    """The macro average over some treebanks, in which a missing run scores 0."""

    paths: dict[str, str]
    treebanks: list[TreebankResult] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    samples: "Samples | None" = None
    """Their sum over the treebanks, since those of each would take much memory."""

    def add(self, treebank: TreebankResult, samples: "Samples | None") -> None:
        self.treebanks.append(treebank)
        if samples:
            samples = samples.among([name in treebank.runs for name in self.paths])
            self.samples = self.samples + samples if self.samples else samples

    def runs_of(self, name: str) -> list[SystemRun]:
        return [treebank.runs[name] for treebank in self.treebanks if name in treebank.runs]

    def coverage(self, name: str) -> Coverage:
        return sum((run.scores.coverage for run in self.runs_of(name)), Coverage())

    @cached_property
    def ranking(self) -> Ranking:
        """A system has the average of a score only if all its runs have that score."""
        scores = []
        for name in self.paths:
            runs = [run.f1s for run in self.runs_of(name)]
            shared = [s for s in SCORES if runs and all(s in run for run in runs)]
            scores.append({score: self._mean([run[score] for run in runs]) for score in shared})
        return _ranking(list(self.paths), scores, self.samples)

    def notes(self) -> Iterator[str]:
        if self.left_out:
            yield f"The average leaves out {', '.join(self.left_out)}, where no run was scored."
        for name in self.paths:
            if zeros := [treebank.name for treebank in self.treebanks if name in treebank.missing]:
                yield f"In the average, {name} scores 0 on {', '.join(zeros)}."
            f1s = {t.name: t.runs[name].f1s for t in self.treebanks if name in t.runs}
            for score in (GRAPH_METRICS[0], CHAINS):
                lacking = [treebank for treebank in f1s if score not in f1s[treebank]]
                if 0 < len(lacking) < len(f1s):
                    where = ", ".join(lacking)
                    yield f"{name} has no average of {score}, which it lacks on {where}."
        yield from (f"The average: {note}" for note in self.ranking.notes)

    def to_json(self) -> dict[str, Any]:
        systems = []
        for (name, path), f1s in zip(self.paths.items(), self.ranking.scores, strict=True):
            runs = [run.scores.metrics for run in self.runs_of(name)]
            metrics = {
                metric: {
                    part: self._mean([getattr(run[metric], part) for run in runs])
                    for part in ("precision", "recall", "f1")
                }
                for metric in f1s
                if metric != CHAINS
            }
            systems.append(
                {"name": name, "path": path, "metrics": metrics}
                | {"compchains": {"weighted_f1": f1s.get(CHAINS)}}
                | self.coverage(name).to_json()
                | {"bootstrap": self.ranking.bootstrap_json(name)}
            )
        over = {"treebanks": [t.name for t in self.treebanks], "left_out": self.left_out}
        return {**over, "systems": systems, **self.ranking.to_json()}

    def _mean(self, values: list[float]) -> float:
        return fmean(values + [0.0] * (len(self.treebanks) - len(values)))


@dataclass
class Comparison:
    gold: str
    paths: dict[str, str]
    """Of each system's file or folder, by its name."""
    settings: ScoreSettings
    treebanks: list[TreebankResult] = field(default_factory=list)
    average: Average | None = None
    """For folders: over the treebanks on whose gold file some system was run."""
    shared_average: Average | None = None
    """Where a run is missing: over the treebanks on which every system was scored."""
    unpaired: list[Path] = field(default_factory=list)
    """The systems' files that have no gold file."""

    @property
    def signature(self) -> str:
        return self.settings.signature(with_bootstrap=len(self.paths) > 1)

    @property
    def faults(self) -> list[str]:
        """Why runs could not be scored."""
        return [fault for t in self.treebanks for fault in t.missing.values() if fault]

    def skipped(self) -> list[str]:
        """The error of each invalid sentence, once though several systems met it."""
        runs = (run for treebank in self.treebanks for run in treebank.runs.values())
        return list(dict.fromkeys(str(error) for run in runs for error in run.scores.skipped))

    def notes(self) -> list[str]:
        """What is missing and what is doubtful. In folders, a note on many runs is given once."""
        if not self.average:
            (only,) = self.treebanks
            notes = [f"{r.path}: {note}" for r in only.runs.values() for note in r.scores.notes]
            return notes + only.ranking.notes
        notes = []
        for name in self.paths:
            if absent := [t.name for t in self.treebanks if t.missing.get(name, "") is None]:
                notes.append(f"{name} has no run for {', '.join(absent)}.")
        subjects: dict[str, list[str]] = {}
        for treebank in self.treebanks:
            for name, fault in treebank.missing.items():
                if fault:
                    notes.append(f"{name} could not be scored on {treebank.name}: {fault}")
            for run in treebank.runs.values():
                for note in run.scores.notes:
                    subjects.setdefault(note, []).append(f"{run.name} on {treebank.name}")
            for note in treebank.ranking.notes:
                subjects.setdefault(note, []).append(treebank.name)
        notes += [f"{path} has no gold file of the same treebank." for path in self.unpaired]
        for note, runs in subjects.items():
            more = f" and {len(runs) - _NAMED_RUNS} more" * (len(runs) > _NAMED_RUNS)
            notes.append(f"{', '.join(runs[:_NAMED_RUNS])}{more}: {note}")
        return [*notes, *self.average.notes()]

    def to_json(self) -> dict[str, Any]:
        signed = {"signature": self.signature}
        if not self.average:
            return signed | self.treebanks[0].to_json()
        missing = [
            {"treebank": treebank.name, "system": name, "fault": fault}
            for treebank in self.treebanks
            for name, fault in treebank.missing.items()
        ]
        average = self.average.to_json() | {"notes": list(self.average.notes()), "missing": missing}
        if self.shared_average:
            average["shared"] = self.shared_average.to_json()
        treebanks = {t.name: signed | t.to_json() for t in self.treebanks if t.runs}
        return {"treebanks": treebanks, "average": signed | average}


class _Runs(NamedTuple):
    """The files of a treebank. Several in one list are a mistake, which scoring reports."""

    treebank: str
    gold: list[str]
    systems: dict[str, list[str]]

    def jobs(self, by_id: bool) -> list["_Runs"]:
        """Each run is scored by itself, unless the sentences that all share must be found first."""
        groups = [self.systems] if by_id else [{n: files} for n, files in self.systems.items()]
        return [self._replace(systems=group) for group in groups if group]


def compare(
    gold: str,
    paths: dict[str, str],
    settings: ScoreSettings,
    workers: int = 1,
    observe: _Observe = None,
) -> Comparison:
    """Score and rank systems, whose files or folders are given by their names.

    `observe` makes an observer for each run, such as one that gathers its errors for a report.
    """
    comparison = Comparison(gold, paths, settings)
    if is_folder(gold):
        plan, comparison.unpaired = _pair_folders(gold, paths)
        comparison.average, comparison.shared_average = Average(paths), Average(paths)
    else:
        files = {name: [path] for name, path in paths.items()}
        plan = [_Runs(treebank_and_split(gold)[0], [gold], files)]
    jobs = [job for runs in plan for job in runs.jobs(settings.by_id)]
    if STANDARD_STREAM in (gold, *paths.values()):
        workers = 1  # Only this process can read it.
    score = partial(_score, settings, observe, is_folder(gold))
    results = parallel_map(score, jobs, max(min(workers, len(jobs)), 1))
    outcomes = (outcome for result in results for outcome in result)
    for runs in plan:
        _add_treebank(comparison, runs, dict(islice(outcomes, len(runs.systems))))
    if not any(treebank.runs for treebank in comparison.treebanks):
        cause = next(iter(comparison.faults), "Give gold and system files the same names.")
        systems = " or ".join(paths.values())
        raise InputError(f"no file of {systems} could be scored against one of {gold}. {cause}")
    shared, average = comparison.shared_average, comparison.average
    if shared and average and len(shared.treebanks) in (0, len(average.treebanks)):
        comparison.shared_average = None
    return comparison


def is_folder(path: str) -> bool:
    return path != STANDARD_STREAM and os.path.isdir(path)


def _score(
    settings: ScoreSettings, observe: _Observe, in_folder: bool, job: _Runs
) -> list[tuple[str, Scorer | UdgraphError]]:
    scorers = {name: Scorer(settings, observe() if observe else None) for name in job.systems}
    outcomes: dict[str, Scorer | UdgraphError] = dict(scorers)
    try:
        gold = _only(job.gold)
        if settings.by_id:
            truth, indexed = settings.index(gold, "gold"), {}
            files = attempts(lambda f: settings.index(_only(f), "system"), job.systems.values())
            for name, file in zip(
                job.systems, files if in_folder else accepted(files), strict=True
            ):
                if isinstance(file, UdgraphError):
                    outcomes[name] = file
                else:
                    indexed[name] = file
            score_by_id(truth, list(indexed.values()), [scorers[name] for name in indexed])
        else:
            for name, scorer in scorers.items():
                scorer.score(gold, _only(job.systems[name]))
                if not scorer.ends and (in_folder or scorer.coverage.total):
                    raise InputError(
                        f"{gold}: there is no sentence to score. Mend the file, or fetch it again."
                    )
    except UdgraphError as error:
        if not in_folder:
            raise
        outcomes = dict.fromkeys(outcomes, error)
    return list(outcomes.items())


def _add_treebank(
    comparison: Comparison, files: _Runs, outcomes: dict[str, Scorer | UdgraphError]
) -> None:
    settings, names = comparison.settings, list(comparison.paths)
    scorers = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Scorer)}
    runs = {
        name: SystemRun(name, files.systems[name][0], scorer.evaluation(), scorer.observer)
        for name, scorer in scorers.items()
    }
    missing = {n: str(outcomes[n]) if n in outcomes else None for n in names if n not in runs}
    samples = None
    if scorers and len(names) > 1:
        from udgraph.evaluation.bootstrap import resample

        samples = resample(list(scorers.values()), settings.resamples, settings.seed)
    ranking = _ranking(list(runs), [run.f1s for run in runs.values()], samples)
    if names[0] in missing:  # `p_value` is against the first system, or against nothing.
        for estimates in ranking.estimates.values():
            estimates.update({s: e._replace(p_value=None) for s, e in estimates.items()})
    treebank = TreebankResult(files.treebank, files.gold[0], runs, missing, ranking)
    comparison.treebanks.append(treebank)
    is_counted = bool(runs) or (bool(outcomes) and _can_be_scored(settings, files))
    for average, counts in (
        (comparison.average, is_counted),
        (comparison.shared_average, not missing),
    ):
        if average and counts:
            average.add(treebank, samples)
        elif average:
            average.left_out.append(treebank.name)


def _can_be_scored(settings: ScoreSettings, files: _Runs) -> bool:
    """Whether the gold file is sound, so that the failure of all the runs is the systems' fault."""
    ((_, outcome),) = _score(settings, None, True, files._replace(systems={"gold": files.gold}))
    return isinstance(outcome, Scorer)


def _ranking(
    names: list[str], scores: list[dict[str, float]], samples: "Samples | None"
) -> Ranking:
    if not samples or len(names) < 2:
        return Ranking(names, scores)
    from udgraph.evaluation.bootstrap import rank

    return rank(names, scores, samples)


def _pair_folders(gold: str, paths: dict[str, str]) -> tuple[list[_Runs], list[Path]]:
    """The runs on each treebank, and the systems' files that have no gold file."""
    truth = _files_by_treebank(gold)
    systems = {name: _files_by_treebank(path) for name, path in paths.items()}
    # Only the splits that were run are expected: nobody misses a run on a release's `train`.
    splits = {name: treebank_and_split(files[0])[1] or "test" for name, files in truth.items()}
    wanted = {splits[name] for files in systems.values() for name in files if name in truth}
    plan = [
        _Runs(name, truth[name], {s: files[name] for s, files in systems.items() if name in files})
        for name in sorted(truth)
        if splits[name] in wanted
    ]
    strays = (files[name] for files in systems.values() for name in files if name not in truth)
    return plan, [Path(file) for files in strays for file in files]


def _files_by_treebank(folder: str) -> dict[str, list[str]]:
    """A file that names no split goes with the test split. Other splits are `en_ewt-dev`."""
    files: dict[str, list[str]] = {}
    for file in find_files(folder):
        treebank, split = treebank_and_split(file)
        name = treebank if split in ("", "test") else f"{treebank}-{split}"
        files.setdefault(name, []).append(str(file))
    return files


def _only(files: list[str]) -> str:
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1]} are of one treebank. Move one of them away.")
    return files[0]


def system_names(paths: Sequence[str], gold: str) -> list[str]:
    """The last part of each path that tells it from the others, or as many parts as it takes."""
    parts = [_path_parts(argument, gold) for argument in paths]
    distinct = set(parts)
    telling = {path: _without_shared_end(path, distinct) for path in distinct}
    names = []
    for path in parts:
        others = distinct - {path}
        name = telling[path][-1]
        if any(telling[other][-1] == name for other in others):
            length = max(_shared_end(path, other) for other in others) + 1
            name = "/".join(path[-length:])
        names.append(name)
    return _numbered(names)


def _path_parts(path: str, gold: str) -> _PathParts:
    if path == STANDARD_STREAM:
        return ("stdin",)
    whole = Path(os.path.abspath(path))
    if os.path.isdir(whole):
        return whole.parts
    # In `udpipe/en_ewt.conllu`, the file is named for the treebank and the folder for the system.
    if (
        treebank_and_split(whole)[0] == treebank_and_split(gold)[0]
        and whole.parent != Path(os.path.abspath(gold)).parent
    ):
        return whole.parent.parts
    name = plain_name(whole)
    return (*whole.parent.parts, Path(name).stem if ".conll" in Path(name).suffix.lower() else name)


def _shared_end(first: _PathParts, second: _PathParts) -> int:
    pairs = enumerate(zip(reversed(first), reversed(second), strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(first), len(second)))


def _without_shared_end(path: _PathParts, everyone: set[_PathParts]) -> _PathParts:
    shared = max((_shared_end(path, other) for other in everyone - {path}), default=0)
    return path[: len(path) - shared] or path


def _numbered(names: list[str]) -> list[str]:
    """A file that is given twice is `name` and then `name~2`."""
    taken, seen, numbered = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}~{seen[name]}" in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name}~{seen[name]}")
    return numbered
