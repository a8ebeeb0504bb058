"""Subjects of clauses that have no subject in the tree."""

from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.conventions import Conventions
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


def listed_control(link: Link, conventions: Conventions) -> bool | None:
    """Whether a controlled subject is right, where the profile lists the verb.

    "Ann promised Bob to stay": nsubj:xsubj(stay, Ann)
    """
    assert link.source
    verb, is_subject = link.source.head, universal(link.source.deprel) in SUBJECTS
    if verb.lemma in conventions.subject_control and not verb.is_passive:
        has_object = any(relation in verb.roles for relation in ("obj", "iobj", "obl"))
        return is_subject if has_object else None
    if (markers := conventions.object_control.get(verb.lemma)) is None:
        return None
    obliques = [
        node
        for node in verb.roles.get("obl", ())
        if node.deprel in ("obl", "obl:arg")
        and (node.lemma_of("case") in markers or node.feats.get("Case") == "Dat")
    ]
    obliques.sort(key=lambda node: (node.deprel == "obl", node.word.upos == "NOUN"))
    objects = [*verb.roles.get("iobj", ()), *verb.roles.get("obj", ()), *obliques]
    return not is_subject and link.origin.dependent is objects[0] if objects else None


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
