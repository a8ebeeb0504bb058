"""The labels that an edge may take: a relation, extended by a template.

A template names the source of each part, such as `same marker case` for `obl:arg:on:acc`.
"""

from collections.abc import Iterator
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
_FAMILIES |= dict.fromkeys(("antecedent", "bare-relative"), "relative")
_MARKED_ELSEWHERE = MARKED | {"advmod", "amod", "dep", "xcomp", "obj", "iobj"}


class Question(NamedTuple):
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


class Option(NamedTuple):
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


def question(link: Link, with_case: bool = True) -> Question:
    relation = universal(link.deprel)
    group = family(link)
    marked = relation in (MARKED if group == "tree" else _MARKED_ELSEWHERE)
    markers, cases = label_parts(link, relation) if marked and with_case else ((), ())
    same_role = link.source and (group != "control" or universal(link.source.deprel) in SUBJECTS)
    source = link.source.deprel if link.source and same_role else link.deprel
    if link.rule in ("bare-relative", "relativiser"):
        source = link.deprel
    return Question(group, link.deprel, source, markers, cases)


def spellings(asked: Question, conventions: Conventions) -> Iterator[tuple[str, str]]:
    """Every template with the label that it gives. A missing part is left out."""
    bare = universal(asked.deprel)
    relations = {"same": asked.deprel, "bare": bare, "source": asked.source_deprel}
    if asked.family == "control":
        relations |= {"xsubj": f"{bare}:xsubj", "voice+xsubj": f"{asked.deprel}:xsubj"}
    relations |= {f"={name}": name for name in conventions.rewrites.get(asked.rewrite_key, ())}
    markers = dict(zip(MARKER_SOURCES, asked.markers or repeat(""), strict=False))
    cases = dict(zip(CASE_SOURCES, asked.cases or repeat(""), strict=False))
    for name, relation in relations.items():
        yield f"{name} {NOTHING} {NOTHING}", relation
        if relation.count(":") > 1 or universal(relation) not in MARKED:
            continue
        for marker_source, marker in ((NOTHING, ""), *markers.items()):
            for case_source, case in ((NOTHING, ""), *cases.items()):
                label = ":".join(filter(None, (relation, marker, case)))
                if marker_source != NOTHING or case_source != NOTHING:
                    yield f"{name} {marker_source} {case_source}", label
        if suffix := conventions.suffixes.get(asked.suffix_key):
            yield f"{name} learned {NOTHING}", f"{relation}:{suffix}"


class Labeller:
    """Lists the labels that a treebank's templates allow, the most frequent template's first."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.options = lru_cache(maxsize=20_000)(self._options)
        self.is_plain = lru_cache(maxsize=1000)(self._is_plain)

    def _is_plain(self, deprel: str) -> bool:
        """Whether an edge of the tree always keeps this label."""
        return self.conventions.templates.get(f"tree {universal(deprel)}", [PLAIN]) == [PLAIN]

    def _options(self, asked: Question) -> list[Option]:
        labels = dict(spellings(asked, self.conventions))
        templates = self.conventions.templates
        in_use = templates.get(asked.key) or templates.get(f"tree {universal(asked.deprel)}", [])
        allowed = dict.fromkeys(labels[template] for template in in_use if template in labels)
        options = []
        for label in allowed or [asked.deprel]:
            sources = zip(*(name.split() for name in labels if labels[name] == label), strict=True)
            options.append(Option(label, *(" ".join(dict.fromkeys(names)) for names in sources)))
        return options
