"""The enhancer's rules in plain words, for whoever points at an edge."""

from typing import NamedTuple


class Reason(NamedTuple):
    title: str
    reason: str


_IMPLIED = Reason(
    "Implied subject", "A clause without a subject of its own takes one from the clause around it."
)
REASONS = {
    "case": Reason(
        "Fuller label", "The label also names the preposition, conjunction or case of the phrase."
    ),
    "control": Reason(
        "Control", "An open complement takes its subject from the verb that governs it."
    ),
    "advcl-subject": _IMPLIED,
    "ccomp-subject": _IMPLIED,
    "acl-subject": Reason(
        "Implied subject", "A clause that modifies a noun has it as its subject."
    ),
    "relativiser": Reason(
        "Relative word", "The relative word refers to the word that its clause modifies."
    ),
    "antecedent": Reason(
        "Relative clause", "The modified word plays the relative word's part within the clause."
    ),
    "predicate": Reason(
        "Relative clause",
        "The relative word is the predicate, so the modified word gets its subject.",
    ),
    "bare-relative": Reason(
        "Relative clause", "With no relative word, the modified word fills the clause's free place."
    ),
    "governor": Reason("Shared governor", "Each conjunct has the role that the first one has."),
    "dependent": Reason(
        "Shared dependent", "What depends on the first conjunct belongs to this one too."
    ),
    "neighbour": Reason(
        "Shared dependent", "What depends on a later conjunct belongs to its neighbour too."
    ),
    "gap": Reason(
        "Gapping", "An empty node restores the predicate that was left out, with its edges."
    ),
    "remnant": Reason(
        "Gapping", "This phrase has the role that its counterpart has in the full clause."
    ),
    "displaced": Reason("Gapping", "This profile keeps the tree's edge beside the restored ones."),
    "gap-argument": Reason(
        "Gapping", "The restored predicate shares this argument with the full clause."
    ),
}


def reason_for(rule: str | None) -> Reason:
    if rule is None:
        return Reason("Given", "This edge came with the input.")
    return REASONS.get(rule, Reason("Enhancement", "A rule of the enhancer added this edge."))
