"""The word that joins each conjunct to the others, which tells "and" from "or"."""

from udgraph.conllu import NodeId
from udgraph.structure.framing.syntax import Syntax, feature, is_listed, node_of


def conjunctions(syntax: Syntax) -> dict[NodeId, str]:
    """A conjunct without one of its own has the next: "or" for all of "A, B or C"."""
    found = {}
    for first in syntax.words:
        later, latest = syntax.own(node_of(first), "conj"), ""
        for word in reversed(later):
            node = node_of(word)
            latest = " ".join(own.form.lower() for own in syntax.markers(node, "cc")) or latest
            found[node] = " ".join([latest, *_negators(syntax, node)]).strip()
        if later:
            found.setdefault(node_of(first), latest)
    return found


def _negators(syntax: Syntax, node: NodeId) -> list[str]:
    """As in "Ann but not Bob". A predicate's negation has a field of its own."""
    if syntax.nodes[node].upos not in ("NOUN", "PROPN", "PRON") or syntax.auxiliaries(node):
        return []
    return [
        word.form.lower()
        for word in syntax.own(node, "advmod")
        if feature(word, "Polarity") == "Neg" or is_listed(word, syntax.vocabulary.negators)
    ]
