"""What is known of a word that may stand for a gap, and of its dependents.

Saved profiles depend on the order of these columns: new ones go last, in a new profile format.
"""

from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Node
from udgraph.enhancement.gaps.likeness import look

_TELLING_ROLES = (
    *("nsubj", "obj", "obl", "iobj", "advmod", "advcl", "mark", "cc", "case", "det", "amod"),
    *("nmod", "nummod", "discourse", "dep", "punct", "parataxis", "appos", "flat", "acl"),
)
_DASHES = frozenset("-–—:")
_MOST_NEIGHBOURS = 30


def sign(node: Node) -> str:
    return f"{node.relation} {node.word.upos}"


def finder_features(node: Node, words: list[Node]) -> FeatureRow:
    """For a word without an `orphan`. `words` are the sentence's, each at its id."""
    head, roles, feats = node.head, node.roles, node.feats
    conjunct = roles["conj"][0] if "conj" in roles else None
    children = node.children
    marks = [child.word.form for child in children if child.relation == "punct"]
    beside = [words[i] if 0 < i < len(words) else None for i in (node.place - 1, node.place + 1)]
    return (
        *(node.relation, node.word.upos, node.lemma, look(node, 2), feats.get("Case", "")),
        *(feats.get("VerbForm", ""), feats.get("PronType", ""), node.word.xpos[:12]),
        *(head.word.upos, head.relation, head.lemma, head.is_predicate, head.has_subject),
        *(look(node, 1) == look(head, 1), feats.get("Case") == head.feats.get("Case")),
        *(node.place - head.place, len(words), len(children), "cop" in roles),
        *[role in roles for role in _TELLING_ROLES],
        *[node.lemma_of(role) for role in ("cc", "mark", "advmod", "det")],
        *[role in head.roles for role in ("amod", "nummod", "nmod", "obj", "obl", "det")],
        *(conjunct.word.upos if conjunct else "", bool(conjunct and conjunct.is_predicate)),
        *[bool(conjunct and role in conjunct.roles) for role in ("amod", "nummod", "compound")],
        *(marks[0] if marks else "", marks[-1] if marks else "", not _DASHES.isdisjoint(marks)),
        *[other.word.upos if other else "" for other in beside],
        sum(n.lemma == node.lemma for g in head.roles.values() for n in g[:_MOST_NEIGHBOURS]),
    )


def move_features(node: Node, remnants: list[Node], conventions: Conventions) -> FeatureRow:
    """For a dependent of a promoted remnant, which may belong to the elided word."""
    promoted = node.head
    near = [n for n in promoted.children[:_MOST_NEIGHBOURS] if n is not node]
    low, high = sorted((node.id, promoted.id))
    inner = [n for n in near if low < n.id < high]
    outer = [n for n in near if (n.id < low if node.id == low else n.id > high)]
    inner_roles, outer_roles = ({n.relation for n in group} for group in (inner, outer))
    return (
        *(conventions.name, node.relation, node.deprel, node.word.upos, node.lemma),
        *(moves_by_relation(node, remnants, conventions), node.place - promoted.place),
        *(promoted.word.upos, promoted.relation, look(promoted, 1), len(remnants)),
        *("orphan" in inner_roles, "orphan" in outer_roles, len(inner), len(outer)),
        bool(outer_roles - {"orphan", "punct", "cc", "mark"}),
        inner[0 if node.id == low else -1].relation if inner else "",
        outer[-1 if node.id == low else 0].relation if outer else "",
        *(node.is_predicate, "orphan" in node.roles, look(node, 2) == look(promoted, 2)),
        any(n.word.form == node.word.form for n in near),
    )


def moves_by_relation(node: Node, remnants: list[Node], conventions: Conventions) -> bool:
    """A first guess at whether a dependent belongs to the elided word."""
    if node.relation == "conj":
        is_clause = node.word.upos == "VERB" or "orphan" in node.roles or node.has_subject
        return is_clause or node.id > remnants[-1].id > node.head.id
    if node.relation == "punct" and node.head.word.upos != "VERB":
        inside = [n for n in node.head.children if n.relation not in ("punct", "orphan", "cc")]
        if any(n.id < node.id < node.head.id or node.head.id < node.id < n.id for n in inside):
            return False
    return node.relation in conventions.gap_moves
