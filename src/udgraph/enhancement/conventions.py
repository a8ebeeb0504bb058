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
    """By the shape of a phrase: how often it bears each relation to a verb."""
    copies_chains: bool = True
    """Whether a gap that spans an `xcomp` gets an empty node for that too."""
    gap_signs: list[str] = field(default_factory=list)
    """The relations and tags of words that may stand for a gap, though they have no `orphan`."""
    follows_guidelines: bool = False
    """Whether UD's guidelines settle what `guidelines.py` asks, in place of the filter."""
    disputed_kinds: list[str] = field(default_factory=list)
    """The kinds of candidate that the filter judges all the same."""
    sure_relativisers: list[str] = field(default_factory=list)
    """Lemmas that are relativisers in any relative clause, whatever their tags say."""
    subject_control: list[str] = field(default_factory=list)
    """Verbs whose subject controls even beside an object, such as "promise"."""
    object_control: dict[str, list[str]] = field(default_factory=dict)
    """Verbs whose object controls, each with the adpositions that may mark it."""
