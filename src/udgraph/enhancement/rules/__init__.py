"""The rules that propose edges, and the engine that applies them.

A rule takes the edges that a sentence has just gained, and proposes more. Whatever is accepted
goes through the rules again, so that they compose.
"""

from collections.abc import Callable, Iterator, Set

from udgraph.enhancement.draft import Link
from udgraph.enhancement.rules import control, coordination, gapping, relative

Rule = Callable[[list[Link]], Iterator[Link]]

RULES: dict[str, dict[str, Rule]] = {
    "relative": {
        "antecedent": relative.antecedents,
        "predicate": relative.predicate_antecedents,
        "bare-relative": relative.bare_relatives,
    },
    "control": {
        "control": control.controlled_subjects,
        "advcl-subject": control.implied_subjects,
        "ccomp-subject": control.implied_subjects,
        "acl-subject": control.implied_subjects,
    },
    "governors": {"governor": coordination.shared_governors},
    "dependents": {
        "dependent": coordination.shared_dependents,
        "neighbour": coordination.dependents_of_later_conjuncts,
    },
    "gapping": {"gap-argument": coordination.shared_with_gaps},
}
"""By enhancement, and by the name on their edges. Labels, `ref` and gaps are separate steps."""

TRIGGERS: dict[Rule, Set[str]] = {
    relative.antecedents: {relative.REF},
    relative.predicate_antecedents: {relative.REF},
    relative.bare_relatives: {"acl"},
    control.controlled_subjects: {"xcomp"},
    control.implied_subjects: {"advcl", "ccomp", "acl"},
    coordination.shared_governors: {"conj"},
    coordination.shared_dependents: {"conj"},
    coordination.dependents_of_later_conjuncts: {"conj"},
    coordination.shared_with_gaps: {gapping.GAP},
}
"""A rule runs only on a sentence that has one of these relations."""

ENHANCEMENT_OF = {name: enhancement for enhancement, rules in RULES.items() for name in rules}
ENHANCEMENT_OF |= {"relativiser": "relative", "displaced": "gapping"}
