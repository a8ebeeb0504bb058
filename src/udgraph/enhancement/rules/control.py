"""Subjects of clauses that have none of their own."""

from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.draft import SUBJECTS, TREE, Link, Node

_CONTROLLERS = SUBJECTS | {"obj", "iobj", "obl"}


def controlled_subjects(links: list[Link]) -> Iterator[Link]:
    """The subject of an `xcomp` is its governor's object or subject.

    "Ann told Bob to sing": nsubj:xsubj(sing, Bob)
    """
    for link in links:
        if "xcomp" in link.head.roles and (relation := universal(link.deprel)) in _CONTROLLERS:
            for clause in link.head.roles["xcomp"]:
                if not clause.has_subject:
                    subject = "csubj" if relation == "csubj" else "nsubj"
                    yield _subject(clause, link.dependent, subject, "control", link)


def implied_subjects(links: list[Link]) -> Iterator[Link]:
    """Some treebanks give a subject to participles and to other clauses that lack one.

    "Ann left, singing": nsubj(singing, Ann)
    """
    for link in links:
        dependent = link.dependent
        if link.deprel[:5] == "nsubj":
            for relation in ("advcl", "ccomp"):
                for clause in link.head.roles.get(relation, ()):
                    if not clause.has_subject:
                        yield _subject(clause, dependent, "nsubj", f"{relation}-subject", link)
        elif link.deprel == "acl" and link.rule == TREE and not dependent.has_subject:
            yield _subject(dependent, link.head, "nsubj", "acl-subject", link)


def outvoted_controllers(links: list[Link]) -> Iterator[Link]:
    """A clause is controlled by subjects or by objects, not both: the likeliest edge decides."""
    for link in sorted(links, key=lambda link: -link.probability):
        if link.rule == "control" and link.source:
            kind = "subject" if universal(link.source.deprel) in SUBJECTS else "object"
            link.head.controller = link.head.controller or kind
            if link.head.controller != kind:
                yield link


def _subject(clause: Node, subject: Node, relation: str, rule: str, source: Link) -> Link:
    return Link(clause, subject, relation + ":pass" * clause.is_passive, rule, source)
