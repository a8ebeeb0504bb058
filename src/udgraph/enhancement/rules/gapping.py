"""Gapping: an empty node copies the elided predicate, and takes the remnants.

"Ann likes tea, and Bob coffee": conj(likes, [likes]), nsubj([likes], Bob), obj([likes], coffee)
"""

from collections.abc import Set

from udgraph.conllu import EmptyNode
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link, Node
from udgraph.enhancement.gaps.matcher import GapMatcher, RemnantMatch

REMNANT = "remnant"
GAP = "gap"


def restore_gaps(
    draft: Draft, conventions: Conventions, matcher: GapMatcher, unmarked: Set[Node]
) -> list[Link]:
    """Rebuild the tree around empty nodes. Returns the basic edges that this displaced.

    `unmarked` holds the words that stand for a gap without having an `orphan`.
    """
    if "orphan" not in draft.relations and (not unmarked or unmarked.isdisjoint(draft.nodes)):
        return []
    displaced = []
    for promoted in _promoted_remnants(draft, unmarked):
        remnants = sorted([promoted, *promoted.roles.get("orphan", ())], key=lambda node: node.id)
        matches = matcher.match(promoted, remnants, conventions)
        moving = matcher.moving(promoted, remnants, conventions)
        if not conventions.copies_chains:
            for match in matches:
                match.level = 0
        displaced += [
            Link(node.head, node, node.deprel, "displaced")
            for node in (promoted, *moving)
            if node.relation != "orphan" and not node.head.id[1]
        ]
        copies = _insert_copies(draft, promoted, matches)
        for node in moving:
            node.move(copies[0], node.deprel)
        for match in matches:
            match.remnant.move(copies[match.level], match.deprel)
            link = Link(copies[match.level], match.remnant, match.deprel, REMNANT)
            link.probability = match.probability
            draft.links.append(link)
        for node in (copies[0].head, *copies):
            for group in node.roles.values():
                group.sort(key=lambda child: child.id)
    draft.number_empty_nodes()
    draft.relations = {GAP, *(node.relation for node in draft.nodes)}
    return displaced


def _promoted_remnants(draft: Draft, unmarked: Set[Node]) -> list[Node]:
    """Each before those below it."""
    nodes = [draft.nodes[0]]
    for node in nodes:
        nodes += node.children
    return [node for node in nodes if "orphan" in node.roles or node in unmarked]


def _insert_copies(draft: Draft, promoted: Node, matches: list[RemnantMatch]) -> list[Node]:
    """An empty node for the elided predicate, and one for each `xcomp` that the gap spans."""
    deepest = max(matches, key=lambda match: match.level)
    place = _gap_place(promoted, matches)
    copies: list[Node] = []
    for original in deepest.chain[: deepest.level + 1] or (None,):
        word = EmptyNode((place, 0))
        copy = Node((place, len(draft.nodes)), word)
        if original:
            source = original.original or original
            model = source.word
            word.form, word.lemma, word.feats = model.form, model.lemma, model.feats
            word.upos, word.xpos = model.upos, model.xpos
            word.misc = "_" if source.id[1] else f"CopyOf={source.place}"
            copy.original = source
            source.copies = (*source.copies, copy)
        copy.replaced = tuple(match.counterpart for match in matches if match.counterpart)
        if copies:
            copy.attach(copies[-1], "xcomp")
        else:
            copy.attach(_governor(promoted, original), promoted.deprel)
        draft.links.append(Link(copy.head, copy, copy.deprel, GAP))
        draft.nodes.append(copy)
        copies.append(copy)
    return copies


def _governor(promoted: Node, original: Node | None) -> Node:
    """A gap is a conjunct of the predicate, though the tree may hang it lower."""
    head = promoted.head
    if promoted.relation != "conj" or original is None:
        return head
    if head.original is original and head.relation == "conj":
        return head.head
    is_argument = not head.is_predicate and not head.id[1] and original.head is not head
    return original if is_argument and original.id < promoted.id else head


def _gap_place(promoted: Node, matches: list[RemnantMatch]) -> int:
    """The word that the gap follows: as in the full clause, else just after the first remnant."""
    before = [m.remnant for m in matches if m.counterpart and m.counterpart.id < m.chain[0].id]
    remnant = before[-1] if before else matches[0].remnant
    outside = ("orphan", "cc", "punct", "mark", "conj") if remnant is promoted else ()
    places = [node.place for node in remnant.phrase(outside)]
    return max(places) if before or not matches[0].counterpart else max(min(places) - 1, 0)
