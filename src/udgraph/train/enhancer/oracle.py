"""Runs the rules on a treebank, with its own graphs as the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from udgraph.conllu import Sentence
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link
from udgraph.enhancement.existing.known import Known
from udgraph.enhancement.gaps.matcher import Matcher
from udgraph.enhancement.growth import Grower
from udgraph.enhancement.rules import ENHANCEMENTS


@dataclass
class Trial:
    candidates: list[tuple[Link, bool]] = field(default_factory=list)
    labelled: list[tuple[Link, str]] = field(default_factory=list)
    """The edges of the finished graphs, each with its true label."""


def run_rules(
    sentences: Sequence[Sentence], conventions: Conventions, matcher: Matcher, every_kind: bool
) -> Trial:
    trial = Trial()
    golds = {Draft.of(sentence): Known(sentence) for sentence in sentences}

    def judge(candidates: list[tuple[Draft, Link]]) -> list[bool]:
        verdicts = [golds[draft].label(link) is not None for draft, link in candidates]
        for (draft, link), right in zip(candidates, verdicts, strict=True):
            if golds[draft].knows(link):
                trial.candidates.append((link, right))
        return verdicts

    kinds = None if every_kind else set(conventions.kinds)
    Grower(conventions, matcher, ENHANCEMENTS, kinds).grow(list(golds), judge)
    for draft, gold in golds.items():
        trial.labelled += [(link, label) for link in draft.links if (label := gold.label(link))]
    return trial
