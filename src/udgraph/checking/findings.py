"""A finding: the best valid correction of one word, with its evidence."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from udgraph.checking.corrections import (
    Change,
    Corrector,
    changed,
    changes_between,
    edges_at_issue,
    keeps_rules,
    node_at,
    tree_violations,
    word_of,
)
from udgraph.checking.graphs import MISFIT
from udgraph.checking.ranking import Candidate, Cells
from udgraph.conllu import NodeId, Sentence
from udgraph.conllu.graph import has_graph

_LEAST_ODDS = 0.1
_MOST_IN_SENTENCE = 20
_MENDS_VIOLATION = 4.0
"""How much likelier a correction is if the tree breaks one of UD's rules without it."""


@dataclass(frozen=True)
class Example:
    """A word elsewhere in the treebank that is annotated as a finding suggests."""

    path: str
    sent_id: str | None
    line: int
    word: int
    sentence: Sentence = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        return _fields(self) | {"text": self.sentence.text}


@dataclass(frozen=True)
class Finding:
    """A likely error. `found` and `suggested` are values of `column`, on the word's `line`.

    `word` is the ID of a word, or that of an empty node as a string. `score` runs from 0 to 1,
    and ranks the findings; it is no exact probability. `changes` has every cell of the correction,
    and is empty where udgraph knows none.
    """

    id: str
    path: str
    sent_id: str | None
    line: int
    word: int | str
    form: str
    kind: str
    column: str
    found: str
    suggested: str
    why: str
    score: float
    changes: tuple[Change, ...]
    evidence: tuple[Example, ...]
    sentence: Sentence = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The sentence is given by its `text`, and by a `checksum` of its annotation."""
        return _fields(self) | {
            "changes": [asdict(change) for change in self.changes],
            "evidence": [example.to_json() for example in self.evidence],
            "text": self.sentence.text,
            "checksum": checksum(self.sentence),
        }


def _fields(item: Example | Finding) -> dict[str, Any]:
    return {name: value for name, value in vars(item).items() if name != "sentence"}


def checksum(sentence: Sentence) -> str:
    """Of the lines of the words and tokens, without the comments."""
    return _digest(*sentence.to_conllu().split("\n")[len(sentence.comments) :])


def _digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]


def _line_of(sentence: Sentence, node: NodeId) -> int:
    place, index = node
    line = sentence.line_of(place)
    if line and index:
        line += index + (0 if place else len(sentence.comments) - 1)
    return line


def ranked(
    candidates: Iterable[Candidate],
    sentences: Sequence[Sentence],
    corrector: Corrector,
    is_dismissed: Callable[[Finding], bool],
) -> list[Finding]:
    """One finding for each doubtful word, the likeliest first."""
    by_word: dict[tuple[int, NodeId], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_word[candidate.sentence, candidate.node].append(candidate)
    chosen: list[tuple[Candidate, Sentence]] = []
    counts: Counter[int] = Counter()
    for rivals in sorted(by_word.values(), key=lambda rivals: -_total(rivals)):
        index = rivals[0].sentence
        if _total(rivals) >= _LEAST_ODDS and counts[index] < _MOST_IN_SENTENCE:
            counts[index] += 1
            chosen += filter(None, [_best(rivals, sentences[index], corrector)])
    chosen.sort(key=lambda pair: (pair[0].sentence, pair[0].node))
    corrector.follow([(sentences[candidate.sentence], copy) for candidate, copy in chosen])

    findings = []
    names: Counter[str] = Counter()
    for candidate, copy in chosen:
        sentence = sentences[candidate.sentence]
        if candidate.kind == MISFIT:
            copy = _without_misfit(sentence, copy, candidate.node, corrector)
        elif (left := corrector.misfits(copy)) and left - corrector.misfits(sentence):
            continue
        name = _digest(sentence.sent_id, sentence.text, candidate.node, candidate.column)
        names[name] += 1
        name += f"-{names[name]}" if names[name] > 1 else ""
        findings.append(_finding(name, candidate, copy, sentences))
    findings.sort(key=lambda finding: -finding.score)
    return list(_compatible(finding for finding in findings if not is_dismissed(finding)))


def _total(candidates: Iterable[Candidate]) -> float:
    return sum(candidate.odds for candidate in candidates)


def _best(
    rivals: list[Candidate], sentence: Sentence, corrector: Corrector
) -> tuple[Candidate, Sentence] | None:
    """The likeliest of a word's candidates that leaves a valid tree, and that tree."""
    rivals.sort(key=lambda candidate: (candidate.kind != MISFIT, -candidate.odds))
    for candidate in _alternatives(rivals, sentence):
        if copy := corrector.corrected_tree(sentence, candidate.cells):
            odds = candidate.odds + _total(rival for rival in rivals if rival.odds < candidate.odds)
            violations = set() if candidate.column == "DEPS" else tree_violations(sentence)
            if violations and tree_violations(copy) < violations:
                why = f"{candidate.why} As it stands, the tree breaks one of UD's rules."
                odds, candidate = odds * _MENDS_VIOLATION, candidate._replace(why=why)
            return (candidate._replace(odds=odds), copy) if odds >= _LEAST_ODDS else None
    return None


def _alternatives(rivals: list[Candidate], sentence: Sentence) -> Iterator[Candidate]:
    best, in_tree = rivals[0], [rival for rival in rivals if rival.column != "DEPS"]
    for rival in in_tree:
        if best.kind == MISFIT and _sides_with_graph(rival, sentence):
            yield rival._replace(kind=MISFIT, why=f"{best.why} {rival.why}", odds=best.odds)
    # A new tag often needs a new label, and the other way round.
    parsed = [rival for rival in in_tree if rival.kind == "parser"]
    if best.kind == "parser" and len(parsed) > 1:
        yield _joined(parsed)
    labels_and_tags = [rival for rival in in_tree if rival.column in ("DEPREL", "UPOS")]
    for rival in rivals:
        yield rival
        if len(labels_and_tags) > 1 and rival is labels_and_tags[0]:
            yield _joined(labels_and_tags)


def _sides_with_graph(candidate: Candidate, sentence: Sentence) -> bool:
    """Whether it gives the tree an edge that DEPS has already."""
    word, cells = sentence.words[candidate.node[0] - 1], candidate.cells
    head = cells.get((candidate.node, "HEAD"), word.head)
    edge = f"{head}:{cells.get((candidate.node, 'DEPREL'), word.deprel)}:"
    is_there = any(f"{item}:".startswith(edge) for item in word.deps.split("|"))
    return is_there and edge != f"{word.head}:{word.deprel}:"


def _joined(candidates: list[Candidate]) -> Candidate:
    cells: Cells = {}
    for candidate in candidates:
        cells |= {cell: value for cell, value in candidate.cells.items() if cell not in cells}
    return candidates[0]._replace(cells=cells)


def _without_misfit(
    sentence: Sentence, copy: Sentence, node: NodeId, corrector: Corrector
) -> Sentence:
    """The copy if it mends the misfit, or else the enhancer's graph, or else no correction."""
    if has_graph(copy) and corrector.misfits(copy) <= corrector.misfits(sentence) - {node}:
        return copy
    return corrector.enhanced(sentence) or sentence


def _finding(
    name: str, candidate: Candidate, copy: Sentence, sentences: Sequence[Sentence]
) -> Finding:
    sentence, node, column = sentences[candidate.sentence], candidate.node, candidate.column
    old, new = node_at(sentence, node), node_at(copy, node)
    examples = [(sentences[index], word) for index, word in candidate.examples]
    return Finding(
        id=name,
        path=sentence.source,
        sent_id=sentence.sent_id,
        line=_line_of(sentence, node),
        word=word_of(node),
        form=old.form,
        kind=candidate.kind,
        column=column,
        found=str(getattr(old, column.lower())),
        suggested=str(getattr(new, column.lower())),
        why=candidate.why,
        score=round(candidate.odds / (1 + candidate.odds), 4),
        changes=tuple(changes_between(sentence, copy)),
        evidence=tuple(Example(s.source, s.sent_id, s.line_of(w), w, s) for s, w in examples),
        sentence=sentence,
    )


def _compatible(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Without those that a likelier correction makes needless, or that would clash with it."""
    earlier: dict[int, list[Finding]] = defaultdict(list)
    for finding in findings:
        others = earlier[id(finding.sentence)]
        if not others or _fits(finding, [change for other in others for change in other.changes]):
            others.append(finding)
            yield finding


def _heads_at_issue(change: Change | Finding) -> set[str]:
    return {edge.partition(":")[0] for edge in edges_at_issue(change.found, change.suggested)}


def _fits(finding: Finding, changes: list[Change]) -> bool:
    cells = {(change.word, change.column) for change in changes}
    in_tree = [change for change in finding.changes if change.column != "DEPS"]
    if not in_tree:
        others = (c for c in changes if (c.word, c.column) == (finding.word, "DEPS"))
        return not any(_heads_at_issue(finding) & _heads_at_issue(other) for other in others)
    if any((change.word, change.column) in cells for change in in_tree):
        return False
    return keeps_rules(finding.sentence, changed(finding.sentence, [*changes, *in_tree]))
