"""How a phrase looks, and how alike the remnants and their possible counterparts are."""

from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.draft import NOMINALS, Node

_OF_THE_CLAUSE = frozenset({"orphan", "cc", "punct", "conj", "parataxis", "acl", "advcl"})
_MOST_ALIGNED = 8


def look(node: Node, detail: int) -> str:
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
        look(node, 1),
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
        *(("marker", node.lemma_of("case")), ("look", look(node, 1)), ("case", look(node, 2))),
        *(("upos", word.upos), ("number", node.feats.get("Number")), ("amount", _is_amount(node))),
        ("pronoun", word.upos == "PRON"),
    }


class Likeness:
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
            [round(len(own & other) / len(own | other), 2) for other in others]
            for own in map(_marks, remnants)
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
        own = (
            *(*self._whole, best, remnant.lemma_of("case"), remnant.lemma, _is_amount(remnant)),
            *(remnant.feats.get("PronType", ""), remnant.feats.get("Number", "")),
            look(remnants[index - 1], 1) if index else "",
            look(remnants[index + 1], 1) if index + 1 < len(remnants) else "",
        )
        if place is None:
            return (*own, "", *[-2] * 8)
        node, score = self._counterparts[place], scores[place]
        with_pair = self._aligned[index][place] if index < _MOST_ALIGNED else -2
        after = sum(other.id > node.id for other in self._counterparts)
        return (
            *(*own, node.word.upos, score, round(score - best, 2), with_pair),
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
