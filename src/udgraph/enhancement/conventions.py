"""What a treebank does, as tables: the part of a profile that is not a classifier."""

from dataclasses import dataclass, field


@dataclass
class Conventions:
    name: str = ""
    kinds: list[str] = field(default_factory=list)
    """The kinds of candidate (`Link.kind`) that are ever right."""
    templates: dict[str, list[str]] = field(default_factory=dict)
    """By family and relation: the label templates in use, the most frequent first."""
    rewrites: dict[str, list[str]] = field(default_factory=dict)
    """By family and relation with its subtype: other relations that the graphs put there."""
    suffixes: dict[str, str] = field(default_factory=dict)
    """By marker and case: the ending of the label, where no template spells it."""
    usual_subtypes: dict[str, str] = field(default_factory=dict)
    """For a relation that the trees never leave bare: the label that it mostly has."""
    relativisers: list[str] = field(default_factory=list)
    marks_relative_clauses: bool = False
    """Whether a clause with a relativiser is `acl:relcl`, though an older tree may say `acl`."""
    keeps_relativiser_edge: bool = False
    restores_gaps: bool = True
    gap_moves: list[str] = field(default_factory=list)
    """The relations by which a promoted remnant holds what belongs to the elided predicate."""
    role_shares: dict[str, dict[str, float]] = field(default_factory=dict)
    """By the look of a phrase: how often it bears each relation to a verb."""
