"""What a request and a clustering key are made of, once they are parsed."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from udgraph.searching.expressions import Expression

ENHANCED = "E:"
"""What Grew puts before the label of an edge in DEPS."""
META = "meta"
"""The name that stands for the sentence, as in `meta.sent_id`."""
FILE, TREEBANK = "#file", "#treebank"
"""The metadata behind the keys `file` and `treebank`, under names that no comment has."""


class GraphMode(StrEnum):
    """The edges that a plain label such as `nsubj` matches."""

    TREE = "tree"
    ENHANCED = "enhanced"
    BOTH = "both"


class FeatureTest(NamedTuple):
    """`Case=Nom|Acc`, `Case<>Nom`, `Case` or `!Case`. Only the last accepts a missing feature."""

    feature: str
    values: frozenset[str] | Expression | None = None
    """None stands for any value."""
    is_negated: bool = False
    otherwise: "FeatureTest | None" = None
    """The test that decides when the feature is missing, as in `X.ExtPos/upos = ADV`."""

    def accepts(self, value: str | None) -> bool:
        if self.values is None:
            return (value is None) == self.is_negated
        return value is not None and (value in self.values) != self.is_negated

    @property
    def required_values(self) -> frozenset[str]:
        """The values of which the feature must have one. It is empty if there is no such list."""
        is_list = isinstance(self.values, frozenset) and not (self.is_negated or self.otherwise)
        return self.values if is_list else frozenset()  # type: ignore[return-value]


FeatureStructure = tuple[FeatureTest, ...]


class Description(NamedTuple):
    """A node, a named edge or `META` passes all the tests of one of the alternatives."""

    name: str
    alternatives: tuple[FeatureStructure, ...]


class EdgeClause(NamedTuple):
    """`e: X -[label]-> Y`. An end that is `*` is None. A whole label is the feature `label`."""

    name: str | None
    source: str | None
    target: str | None
    tests: FeatureStructure


class Relation(NamedTuple):
    """`<`, `<<`, `->>`, `><` or `<>`, between nodes or named edges."""

    operator: str
    left: str
    right: str


class Attribute(NamedTuple):
    """`X.lemma`, or `X.ExtPos/upos` for the first of several features that is there."""

    name: str
    features: tuple[str, ...]


class Distance(NamedTuple):
    """`delta(X,Y)` or, without a sign, `length(X,Y)`."""

    left: str
    right: str
    is_signed: bool


class Inequality(NamedTuple):
    """Compares two terms, or a term and a number. The operator may also be `=` or `<>`."""

    operator: str
    left: Attribute | Distance | float
    right: Attribute | Distance | float


class Shape(NamedTuple):
    """`is_tree`, `is_not_projective` and the like."""

    name: str
    is_negated: bool


Constraint = Description | Relation | Inequality | Shape


@dataclass
class Pattern:
    """The clauses between braces. `nodes` leaves out those that the main pattern has bound."""

    nodes: list[str] = field(default_factory=list)
    edges: list[EdgeClause] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)

    @property
    def edge_names(self) -> list[str]:
        return [edge.name for edge in self.edges if edge.name]

    @property
    def descriptions(self) -> list[Description]:
        return [clause for clause in self.constraints if isinstance(clause, Description)]


@dataclass
class Request:
    pattern: Pattern
    """All `pattern` and `global` items together."""
    required: list[Pattern]
    """The `with` items."""
    excluded: list[Pattern]
    """The `without` items."""


class Intervals(NamedTuple):
    """The key `X.Duration[gap=100, min=0, max=500]`."""

    attribute: Attribute
    gap: float
    least: float | None
    most: float | None


class WordOrder(NamedTuple):
    """The key `S#V#O`."""

    names: tuple[str, ...]


class EdgeBetween(NamedTuple):
    """The key `X -> Y`, or `X <-> Y` for either direction."""

    left: str
    right: str
    is_either_way: bool


class KeyTuple(NamedTuple):
    keys: "tuple[Key, ...]"


Key = Attribute | Distance | Intervals | WordOrder | EdgeBetween | KeyTuple | Pattern
"""A `Pattern` is Grew's `whether`."""


@lru_cache(maxsize=10_000)
def label_features(label: str) -> dict[str, str]:
    """A label as Grew's feature structure: `E:obl:in` is `1=obl, 2=in, enhanced=yes`."""
    rest, _, deep = label.removeprefix(ENHANCED).partition("@")
    relation, _, subtype = rest.partition(":")
    enhanced = "yes" if label.startswith(ENHANCED) else ""
    features = {"label": label, "1": relation, "2": subtype, "deep": deep, "enhanced": enhanced}
    return {name: value for name, value in features.items() if value}


def asks_for_enhanced(edge: EdgeClause) -> bool:
    """Whether a label names `E:` or `enhanced=yes`, and so sees DEPS in every mode."""
    for test in edge.tests:
        if test.feature == "enhanced" and test.accepts("yes"):
            return True
        if test.feature == "label" and test.values is not None and not test.is_negated:
            if isinstance(test.values, Expression):
                return ENHANCED in test.values.pattern
            return any(label.startswith(ENHANCED) for label in test.values)
    return False
