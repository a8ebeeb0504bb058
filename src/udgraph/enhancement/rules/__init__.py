"""The rules, one file an enhancement.

A rule takes the edges that a sentence has just gained, and proposes more. Whatever is accepted
goes through the rules again, so that they compose.
"""

from collections.abc import Callable, Iterator

from udgraph.enhancement.draft import Link
from udgraph.enhancement.rules import control, dependents, governors, relative

Rule = Callable[[list[Link]], Iterator[Link]]

RULES: dict[str, tuple[Rule, ...]] = {
    "relative": (relative.antecedents, relative.bare_relatives),
    "control": (control.controlled_subjects, control.implied_subjects),
    "governors": (governors.shared_governors,),
    "dependents": (dependents.shared_dependents, dependents.dependents_of_later_conjuncts),
    "gapping": (dependents.shared_with_gaps,),
}
"""Case labels, relativisers and gaps have steps of their own in `Enhancer`."""

ENHANCEMENTS = ("case", "governors", "dependents", "control", "relative", "gapping")
