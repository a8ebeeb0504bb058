"""What the classifiers know of a gap: its promoted word, its remnants and their counterparts.

Saved profiles depend on the order of these columns: new ones go last, in a new profile format.
"""

from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import NOMINALS, Node

_TELLING_ROLES = (
    *("nsubj", "obj", "obl", "iobj", "advmod", "advcl", "mark", "cc", "case", "det", "amod"),
    *("nmod", "nummod", "discourse", "dep", "punct", "parataxis", "appos", "flat", "acl"),
)
_DASHES = frozenset("-–—:")
_MOST_NEIGHBOURS = 30
_OF_THE_CLAUSE = frozenset({"orphan", "cc", "punct", "conj", "parataxis", "acl", "advcl"})
_MOST_ALIGNED = 8


def sign(node: Node) -> str:
    """The class by which a profile knows which words may stand for a gap without an `orphan`."""
    return f"{node.relation} {node.word.upos}"


def finder_features(node: Node, words: list[Node]) -> FeatureRow:
    """For a word without an `orphan`. `words` are the sentence's, each at its id."""
    head, roles, feats = node.head, node.roles, node.feats
    conjunct = roles["conj"][0] if "conj" in roles else None
    children = node.children
    marks = [child.word.form for child in children if child.relation == "punct"]
    beside = [words[i] if 0 < i < len(words) else None for i in (node.place - 1, node.place + 1)]
    return (
        *(node.relation, node.word.upos, node.lemma, shape(node, 2), feats.get("Case", "")),
        *(feats.get("VerbForm", ""), feats.get("PronType", ""), node.word.xpos[:12]),
        *(head.word.upos, head.relation, head.lemma, head.is_predicate, head.has_subject),
        *(shape(node, 1) == shape(head, 1), feats.get("Case") == head.feats.get("Case")),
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
        *(promoted.word.upos, promoted.relation, shape(promoted, 1), len(remnants)),
        *("orphan" in inner_roles, "orphan" in outer_roles, len(inner), len(outer)),
        bool(outer_roles - {"orphan", "punct", "cc", "mark"}),
        inner[0 if node.id == low else -1].relation if inner else "",
        outer[-1 if node.id == low else 0].relation if outer else "",
        *(node.is_predicate, "orphan" in node.roles, shape(node, 2) == shape(promoted, 2)),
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


def shape(node: Node, detail: int) -> str:
    """What a phrase shows of its role, apart from its relation. `detail` runs from 1 to 3."""
    upos, roles = node.word.upos, node.roles
    marker = next((role for role in ("case", "mark") if role in roles), "")
    if upos != "VERB" and marker == "mark" and "cop" not in roles and "orphan" in roles:
        marker = ""  # A promoted remnant holds the marker of the whole clause.
    parts = ["N" if upos in NOMINALS else upos, marker, "subject" * node.has_subject]
    if detail > 1:
        parts += [node.feats.get("Case", ""), node.feats.get("VerbForm", "")]
    if detail > 2:
        parts.append(roles[marker][0].lemma if marker else node.lemma)
    return " ".join(parts)


def traits(node: Node) -> tuple[object, ...]:
    """What a remnant and its counterpart tend to have in common."""
    roles = node.roles
    markers = roles.get("case") or roles.get("mark") or ()
    return (
        shape(node, 1),
        node.feats.get("Case"),
        node.word.upos,
        [marker.lemma for marker in markers],
        node.lemma,
        _is_amount(node),
        [determiner.lemma for determiner in roles.get("det", ())],
        node.word.form[:1].isupper(),
    )


def _is_amount(node: Node) -> bool:
    return "nummod" in node.roles or node.word.upos in ("NUM", "SYM")


def _marks(node: Node) -> set[object]:
    """All that a phrase has near its head, to count what it shares with another."""
    near = [n for role, group in node.roles.items() if role not in _OF_THE_CLAUSE for n in group]
    word = node.word
    return {
        *(("lemma", other.lemma) for other in (node, *near)),
        *(("role", other.relation) for other in near),
        *(("marker", node.lemma_of("case")), ("shape", shape(node, 1)), ("case", shape(node, 2))),
        *(("upos", word.upos), ("number", node.feats.get("Number")), ("amount", _is_amount(node))),
        ("pronoun", word.upos == "PRON"),
    }


class Similarity:
    """The features of a match that depend on all the remnants and counterparts together."""

    def __init__(
        self,
        promoted: Node,
        remnants: list[Node],
        counterparts: list[Node],
        predicate: Node | None,
        treebank: str,
    ) -> None:
        self._promoted, self._remnants, self._counterparts = promoted, remnants, counterparts
        others = [_marks(node) for node in counterparts]
        self._scores = [
            [round(len(marks & other) / len(marks | other), 2) for other in others]
            for marks in map(_marks, remnants)
        ]
        self._aligned = _aligned(self._scores[:_MOST_ALIGNED], len(counterparts))
        self._best_for = [max(column) for column in zip(*self._scores, strict=True)]
        self._predicate = predicate
        self._whole = (
            *(treebank, predicate.word.upos if predicate else "", len(counterparts)),
            *(bool(predicate and predicate.is_predicate), bool(predicate and predicate.is_passive)),
        )

    def features(self, index: int, place: int | None) -> FeatureRow:
        """For a remnant and a counterpart, by their places, or for a remnant that has none."""
        remnant, scores, remnants = self._remnants[index], self._scores[index], self._remnants
        best = max(scores, default=0.0)
        common = (
            *(*self._whole, best, remnant.lemma_of("case"), remnant.lemma, _is_amount(remnant)),
            *(remnant.feats.get("PronType", ""), remnant.feats.get("Number", "")),
            shape(remnants[index - 1], 1) if index else "",
            shape(remnants[index + 1], 1) if index + 1 < len(remnants) else "",
        )
        if place is None:
            return (*common, "", *[-2] * 8)
        node, score = self._counterparts[place], scores[place]
        with_pair = self._aligned[index][place] if index < _MOST_ALIGNED else -2
        after = sum(other.id > node.id for other in self._counterparts)
        return (
            *(*common, node.word.upos, score, round(score - best, 2), with_pair),
            round(score - self._best_for[place], 2),
            self._promoted.head in (node, *node.roles.get("conj", ())),
            after - (len(remnants) - 1 - index),
            node.feats.get("Person", "3") != "3" or node.feats.get("PronType") == "Rel",
            ("case" in node.roles) - ("case" in remnant.roles),
        )


def _aligned(scores: list[list[float]], width: int) -> list[list[float]]:
    """For each pair, how far the best alignment in order that has it falls short of the best."""

    def totals(rows: list[list[float]]) -> list[list[float]]:
        table = [[0.0] * (width + 1)]
        for row in rows:
            above, best = table[-1], [0.0]
            for place, score in enumerate(row):
                best.append(max(best[-1], above[place + 1], above[place] + score))
            table.append(best)
        return table

    before, after = totals(scores), totals([row[::-1] for row in scores[::-1]])
    last = len(scores) - 1
    return [
        [
            round(before[i][j] + score + after[last - i][width - 1 - j] - before[-1][-1], 2)
            for j, score in enumerate(row)
        ]
        for i, row in enumerate(scores)
    ]
