"""Gapping: an empty node copies the elided predicate, and takes the remnants.

"Ann likes tea, and Bob coffee": conj(likes, [likes]), nsubj([likes], Bob), obj([likes], coffee)
"""

from collections import Counter
from collections.abc import Iterator

from udgraph.conllu import EmptyNode
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link, Node
from udgraph.enhancement.remnants import Match, Matcher, is_predicate

REMNANT = "remnant"
GAP = "gap"


def restore_gaps(draft: Draft, conventions: Conventions, matcher: Matcher) -> list[Link]:
    """Rebuild the tree around empty nodes. Returns the basic edges that this displaced."""
    if "orphan" not in [node.relation for node in draft.nodes]:
        return []
    displaced = []
    for promoted in list(_promoted_remnants(draft)):
        remnants = sorted([promoted, *promoted.roles["orphan"]], key=lambda node: node.id)
        matches = matcher.match(promoted, remnants, conventions)
        moving = [n for n in promoted.children if _belongs_to_gap(n, remnants, conventions)]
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
    _number_empty_nodes(draft)
    return displaced


def _promoted_remnants(draft: Draft) -> Iterator[Node]:
    """The heads of orphans, each before those below it."""
    nodes = [draft.nodes[0]]
    for node in nodes:
        nodes += node.children
        if "orphan" in node.roles:
            yield node


def _belongs_to_gap(node: Node, remnants: list[Node], conventions: Conventions) -> bool:
    if node.relation == "conj":
        is_clause = node.word.upos == "VERB" or "orphan" in node.roles or node.has_subject
        return is_clause or node.id > remnants[-1].id > node.head.id
    if node.relation == "punct" and node.head.word.upos != "VERB":
        inside = [n for n in node.head.children if n.relation not in ("punct", "orphan", "cc")]
        if any(n.id < node.id < node.head.id or node.head.id < node.id < n.id for n in inside):
            return False
    return node.relation in conventions.gap_moves


def _insert_copies(draft: Draft, promoted: Node, matches: list[Match]) -> list[Node]:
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
        if copies:
            copy.attach(copies[-1], "xcomp")
        else:
            copy.attach(_governor(promoted, original), promoted.deprel)
        draft.links.append(Link(copy.head, copy, copy.deprel, GAP))
        draft.nodes.append(copy)
        copies.append(copy)
    return copies


def _governor(promoted: Node, original: Node | None) -> Node:
    """A gap is a conjunct of the predicate, also where the tree hangs it from an argument."""
    head = promoted.head
    if promoted.relation == "conj" and head.head is original and not is_predicate(head):
        return head.head
    return head


def _gap_place(promoted: Node, matches: list[Match]) -> int:
    """The word that the gap follows: as in the full clause, else just after the first remnant."""
    before = [m.remnant for m in matches if m.counterpart and m.counterpart.id < m.chain[0].id]
    remnant = before[-1] if before else matches[0].remnant
    phrase = [remnant]
    for node in phrase:
        outside = ("orphan", "cc", "punct", "mark", "conj") if node is promoted else ()
        phrase += [child for child in node.children if child.relation not in outside]
    places = [node.place for node in phrase]
    return max(places) if before or not matches[0].counterpart else max(min(places) - 1, 0)


def _number_empty_nodes(draft: Draft) -> None:
    counts: Counter[int] = Counter()
    for node in draft.nodes[len(draft.sentence.words) + 1 :]:
        assert isinstance(node.word, EmptyNode)
        counts[node.place] += 1
        node.id = node.word.id = (node.place, counts[node.place])
