"""Several systems on many treebanks: a folder of gold files, and one of runs for each system."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from udgraph.conllu.treebanks import find_files, treebank_and_split
from udgraph.errors import InputError, UdgraphError
from udgraph.evaluation.average import Average
from udgraph.evaluation.comparison import Comparison, Settings, compare
from udgraph.parallel import parallel_map

_NAMED_RUNS = 3


class MissingRun(NamedTuple):
    """A run that has no scores."""

    treebank: str
    system: str
    fault: str | None
    """Why it could not be scored; None if there is no such file."""


@dataclass
class FolderComparison:
    gold: str
    signature: str
    average: Average
    treebanks: dict[str, Comparison | None] = field(default_factory=dict)
    """Each has only the systems that could be scored on it."""
    gaps: list[MissingRun] = field(default_factory=list)
    unpaired: list[Path] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def has_faults(self) -> bool:
        return any(gap.fault for gap in self.gaps)

    def notes(self) -> list[str]:
        """What is missing and what is doubtful. A note on many runs is given once."""
        notes = []
        for name in self.average.paths:
            if absent := [g.treebank for g in self.gaps if g.system == name and not g.fault]:
                notes.append(f"{name} has no run for {', '.join(absent)}.")
        notes += [
            f"{gap.system} could not be scored on {gap.treebank}: {gap.fault}"
            for gap in self.gaps
            if gap.fault
        ]
        notes += [f"{path} has no gold file of the same treebank." for path in self.unpaired]
        subjects: dict[str, list[str]] = {}
        for treebank, comparison in self.treebanks.items():
            for system in comparison.systems if comparison else ():
                for note in system.scores.notes:
                    subjects.setdefault(note, []).append(f"{system.name} on {treebank}")
            for note in comparison.ranking.notes if comparison else ():
                subjects.setdefault(note, []).append(treebank)
        for note, runs in subjects.items():
            more = f" and {len(runs) - _NAMED_RUNS} more" * (len(runs) > _NAMED_RUNS)
            notes.append(f"{', '.join(runs[:_NAMED_RUNS])}{more}: {note}")
        return notes + self.average.notes()

    def to_json(self) -> dict[str, Any]:
        return {
            "treebanks": {name: c.to_json() for name, c in self.treebanks.items() if c},
            "average": {"signature": self.signature, **self.average.to_json()}
            | {"missing": [gap._asdict() for gap in self.gaps]},
        }


class _Treebank(NamedTuple):
    name: str
    gold: list[Path]
    runs: dict[str, list[Path]]


def files_by_treebank(folder: str | Path) -> dict[str, list[Path]]:
    """A file that names no split goes with the test split. Other splits are `en_ewt-dev`."""
    files: dict[str, list[Path]] = {}
    for file in find_files(folder):
        treebank, split = treebank_and_split(file)
        name = treebank if split in ("", "test") else f"{treebank}-{split}"
        files.setdefault(name, []).append(file)
    return files


def compare_folders(
    gold: str, paths: dict[str, str], settings: Settings, skip_invalid: bool, workers: int
) -> FolderComparison:
    """Score and rank the systems, whose folders are given by their names, on each treebank."""
    truth = files_by_treebank(gold)
    runs = {name: files_by_treebank(path) for name, path in paths.items()}
    treebanks = [
        _Treebank(name, truth[name], {system: own.get(name, []) for system, own in runs.items()})
        for name in _expected(truth, {name for own in runs.values() for name in own})
    ]
    result = FolderComparison(gold, settings.signature(len(paths) > 1), Average(paths))
    for own in runs.values():
        result.unpaired += [file for name in own if name not in truth for file in own[name]]
    job = partial(_compare_on, settings, skip_invalid)
    outcomes = parallel_map(job, treebanks, min(workers, len(treebanks)))
    for (comparison, gaps, skipped), treebank in zip(outcomes, treebanks, strict=True):
        result.treebanks[treebank.name] = comparison
        result.gaps += gaps
        result.skipped += skipped
        result.average.add(treebank.name, comparison)
    if not any(result.treebanks.values()):
        faults = (gap.fault for gap in result.gaps if gap.fault)
        raise InputError(
            f"no file of {' or '.join(paths.values())} could be scored against one of {gold}. "
            + next(faults, "Give gold and system files the same names.")
        )
    return result


def _expected(gold: dict[str, list[Path]], with_runs: set[str]) -> list[str]:
    """The gold files of the splits that were run: nobody misses a run on a release's `train`."""
    splits = {name: treebank_and_split(files[0])[1] or "test" for name, files in gold.items()}
    wanted = {splits[name] for name in with_runs if name in gold} or set(splits.values())
    return sorted(name for name in gold if splits[name] in wanted)


def _compare_on(
    settings: Settings, skip_invalid: bool, treebank: _Treebank
) -> tuple[Comparison | None, list[MissingRun], list[str]]:
    skipped: list[UdgraphError] = []

    def attempt(names: Iterable[str]) -> Comparison | str:
        skipped.clear()
        try:
            gold = _only(treebank.gold)
            paths = {name: _only(treebank.runs[name]) for name in names}
            comparison = compare(gold, paths, settings, skipped.append if skip_invalid else None)
        except UdgraphError as error:
            return str(error)
        if not comparison.systems[0].scores.coverage.sentences:
            return f"{gold}: there is no sentence to score. Remove the file, or fetch it again."
        return comparison

    faults: dict[str, str | None] = {n: None for n, files in treebank.runs.items() if not files}
    names = [name for name in treebank.runs if name not in faults]
    outcome = attempt(names) if names else ""
    if isinstance(outcome, str) and len(names) > 1:  # Find whose fault it is, and do without them.
        faults |= {name: fault for name in names if isinstance(fault := attempt([name]), str)}
        names = [name for name in names if name not in faults]
        outcome = attempt(names) if names else ""
    if isinstance(outcome, str):
        faults |= dict.fromkeys(names, outcome)
    gaps = [MissingRun(treebank.name, name, fault) for name, fault in faults.items()]
    if isinstance(outcome, str):
        return None, gaps, []
    if next(iter(treebank.runs)) in faults:  # `p_value` is against the first system, or nothing.
        for estimates in outcome.ranking.estimates.values():
            estimates.update({s: e._replace(p_value=None) for s, e in estimates.items()})
    return outcome, gaps, list(map(str, skipped))


def _only(files: list[Path]) -> str:
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1]} are of one treebank. Move one of them away.")
    return str(files[0])
