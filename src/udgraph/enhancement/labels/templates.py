"""The labels that an edge may take: a relation, extended by a template.

A template names the source of each part, such as `same marker case` for `obl:arg:on:acc`.
"""

from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from udgraph.conllu import universal
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import SUBJECTS, Link
from udgraph.enhancement.rules.case import (
    CASE_SOURCES,
    MARKED,
    MARKER_SOURCES,
    Cases,
    Markers,
    label_parts,
)

NOTHING = "-"
PLAIN = f"same {NOTHING} {NOTHING}"

_FAMILIES = {"tree": "tree", "gap": "tree", "displaced": "tree", "remnant": "remnant"}
_FAMILIES |= dict.fromkeys(("control", "advcl-subject", "ccomp-subject", "acl-subject"), "control")
_FAMILIES |= dict.fromkeys(("antecedent", "predicate", "bare-relative"), "relative")
_MARKED_ELSEWHERE = MARKED | {"advmod", "amod", "dep", "xcomp", "obj", "iobj"}


class LabelQuery(NamedTuple):
    """All that an edge's possible labels depend on."""

    family: str
    deprel: str
    source_deprel: str
    markers: Markers
    cases: Cases

    @property
    def key(self) -> str:
        return f"{self.family} {universal(self.deprel)}"

    @property
    def rewrite_key(self) -> str:
        return f"{self.family} {self.deprel}"

    @property
    def suffix_key(self) -> str:
        lemmas = self.markers[-1] if self.markers else ""
        return f"{universal(self.deprel)} {lemmas} {self.cases[0] if self.cases else ''}"


class LabelChoice(NamedTuple):
    """A label that an edge may take."""

    label: str
    relations: str
    markers: str
    cases: str
    """Like the two before it: all the sources that give this part of the label."""


def family(link: Link) -> str:
    """The group of rules that label alike. Sharing keeps a controlled subject in its group."""
    if link.rule in _FAMILIES:
        return _FAMILIES[link.rule]
    while link.rule not in _FAMILIES and link.source:
        link = link.source
    return "control" if _FAMILIES.get(link.rule) == "control" else "shared"


def label_query(link: Link, with_case: bool = True) -> LabelQuery:
    deprel = source = link.deprel
    relation, group = universal(deprel), family(link)
    marked = relation in (MARKED if group == "tree" else _MARKED_ELSEWHERE)
    markers, cases = label_parts(link, relation) if marked and with_case else ((), ())
    if link.source and link.rule not in ("bare-relative", "relativiser"):
        same_role = group != "control" or universal(link.source.deprel) in SUBJECTS
        source = link.source.deprel if same_role else deprel
    return LabelQuery(group, deprel, source, markers, cases)


def spellings(query: LabelQuery, conventions: Conventions) -> dict[str, str]:
    """Every template with the label that it gives. A missing part is left out."""
    bare = universal(query.deprel)
    relations = {"same": query.deprel, "bare": bare, "source": query.source_deprel}
    if query.family == "control":
        relations |= {"xsubj": f"{bare}:xsubj", "voice+xsubj": f"{query.deprel}:xsubj"}
    relations |= {f"={name}": name for name in conventions.rewrites.get(query.rewrite_key, ())}
    endings = _endings(query.markers, query.cases)
    if suffix := conventions.suffixes.get(query.suffix_key):
        endings = [*endings, (f" learned {NOTHING}", f":{suffix}")]
    labels: dict[str, str] = {}
    for name, relation in relations.items():
        is_open = relation.count(":") < 2 and universal(relation) in MARKED
        labels |= {
            name + sources: relation + end for sources, end in endings[: None if is_open else 1]
        }
    return labels


@lru_cache(maxsize=2000)
def _endings(markers: Markers, cases: Cases) -> list[tuple[str, str]]:
    """The sources of each ending, and the ending. The first is none at all."""
    marker_parts, case_parts = (
        [(f" {NOTHING}", "")]
        + [
            (f" {name}", value and f":{value}")
            for name, value in zip(names, values or repeat(""), strict=False)
        ]
        for names, values in ((MARKER_SOURCES, markers), (CASE_SOURCES, cases))
    )
    return [(a + b, marker + case) for a, marker in marker_parts for b, case in case_parts]


@lru_cache(maxsize=2000)
def _sources(templates: tuple[str, ...]) -> list[str]:
    """For each part of a label, all the sources that these templates name."""
    return [
        " ".join(dict.fromkeys(names)) for names in zip(*map(str.split, templates), strict=True)
    ]


class Labeller:
    """Lists the labels that a treebank's templates allow, the most frequent template's first."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.choices = lru_cache(maxsize=20_000)(self._choices)
        self.extended = {
            key.removeprefix("tree ")
            for key, templates in conventions.templates.items()
            if key.startswith("tree ") and templates != [PLAIN]
        }
        """The relations whose edges in the tree may get another label in the graph."""

    def _choices(self, query: LabelQuery) -> list[LabelChoice]:
        labels = spellings(query, self.conventions)
        templates = self.conventions.templates
        in_use = templates.get(query.key) or templates.get(f"tree {universal(query.deprel)}", [])
        allowed = dict.fromkeys(labels[template] for template in in_use if template in labels)
        if len(allowed) < 2:  # No classifier will ask for its sources.
            return [LabelChoice(next(iter(allowed), query.deprel), "", "", "")]
        return [
            LabelChoice(
                label, *_sources(tuple([name for name, its in labels.items() if its == label]))
            )
            for label in allowed
        ]
