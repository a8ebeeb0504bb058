"""Finds the ways in which a pattern fits a sentence, by backtracking along a plan.

The plan starts from the node that is likely to be rarest, and reaches the others along edges
wherever it can. Each constraint is checked as soon as the names in it are bound.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod
from typing import Any

from udgraph.errors import LimitError
from udgraph.searching.graph import FIELDS, SPELLINGS, GraphEdge, SentenceGraph
from udgraph.searching.request import (
    ENHANCED,
    META,
    Attribute,
    Constraint,
    Description,
    Distance,
    EdgeClause,
    FeatureTest,
    GraphMode,
    Inequality,
    Pattern,
    Relation,
    Shape,
    asks_for_enhanced,
    label_features,
)

Binding = dict[str, Any]
"""A node's number, or a `GraphEdge`, for each name. An unnamed edge gets a name such as #1."""

_Check = Callable[[SentenceGraph, Binding], bool]
_Candidates = Callable[[SentenceGraph, Binding], Iterable[Any]]

_MOST_FREE_PARTS = 3
_TYPICAL_WORDS = 25
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass
class _Step:
    """Binds a name to each candidate in turn. An edge also binds its far end, if that is new."""

    name: str
    candidates: _Candidates
    far_node: str | None = None
    far_end: int = 0
    checks: list[_Check] = field(default_factory=list)


class Matcher:
    """The plan for a pattern. `outer` is the main pattern, if this one extends its matches."""

    def __init__(self, pattern: Pattern, mode: GraphMode, outer: Pattern | None = None) -> None:
        outer = outer or Pattern()
        self._pattern, self._mode = pattern, mode
        self._nodes = list(outer.nodes)
        self._bound = {META, *outer.nodes, *outer.edge_names}
        self._edge_names = {*outer.edge_names, *pattern.edge_names}
        edges = [_with_constraints(edge, pattern) for edge in pattern.edges]
        self.sees_enhanced = mode is not GraphMode.TREE or any(map(asks_for_enhanced, edges))
        self._edges = {
            str(edge.name or f"#{number}"): edge
            for number, edge in enumerate(edges)
            if edge.source and edge.target
        }
        self._waiting: list[Constraint | EdgeClause] = [
            *sorted(pattern.constraints, key=lambda clause: isinstance(clause, Shape)),
            *(edge for edge in edges if not (edge.source and edge.target)),
        ]
        self._share = {name: _share_matching(name, pattern) for name in pattern.nodes}
        self.free_parts: list[str] = []
        """The nodes that nothing narrows down or ties to those before them."""
        self._first_checks = self._ready_checks()
        self._steps: list[_Step] = []
        while self._edges or not self._bound.issuperset(pattern.nodes):
            self._add_step(min(self._options(), key=lambda option: option[0])[1])

    def refuse_explosion(self) -> None:
        if len(self.free_parts) > _MOST_FREE_PARTS:
            raise LimitError(
                f"nothing connects the nodes {', '.join(self.free_parts)}, so a sentence would "
                "match in too many ways. Join them with edges or with <, or describe them."
            )

    def extend(self, graph: SentenceGraph, binding: Binding) -> Iterator[Binding]:
        """Each way to bind the new names. It is the same dictionary every time, changed."""
        for check in self._first_checks:
            if not check(graph, binding):
                return iter(())
        return self._descend(0, graph, binding) if self._steps else iter([binding])

    def holds(self, graph: SentenceGraph, binding: Binding) -> bool:
        return next(self.extend(graph, binding.copy()), None) is not None

    def _descend(self, depth: int, graph: SentenceGraph, binding: Binding) -> Iterator[Binding]:
        step = self._steps[depth]
        is_last = depth + 1 == len(self._steps)
        for candidate in step.candidates(graph, binding):
            graph.steps += 1
            binding[step.name] = candidate
            if step.far_node:
                binding[step.far_node] = candidate[step.far_end]
            for check in step.checks:
                if not check(graph, binding):
                    break
            else:
                if is_last:
                    yield binding
                else:
                    yield from self._descend(depth + 1, graph, binding)
        if graph.steps > graph.next_checkpoint:
            graph.check_effort()

    def _options(self) -> Iterator[tuple[float, _Step]]:
        """Each step that could come next, with the number of candidates likely to survive it."""
        bound = self._bound
        for name, edge in self._edges.items():
            source, target = str(edge.source), str(edge.target)
            accepts = _label_test(edge, self._mode)
            breadth = 0.1 if any(test.required_values for test in edge.tests) else 1
            if source in bound and target in bound:
                yield 0, _Step(name, _edges_between(source, target, accepts))
            elif target in bound:
                step = _Step(name, _edges_at(target, False, accepts), source, 0)
                yield breadth * self._share[source], step
            elif source in bound:
                step = _Step(name, _edges_at(source, True, accepts), target, 1)
                yield 2 * breadth * self._share[target], step
            elif breadth < 1:
                step = _Step(target, _dependents(accepts))
                yield _TYPICAL_WORDS * breadth * self._share[target], step
        for clause in self._waiting:
            if isinstance(clause, Relation) and clause.operator in ("<", "->>"):
                is_forward = clause.left in bound
                known, new = clause[1:] if is_forward else (clause.right, clause.left)
                if known in bound and new not in bound:
                    candidates = _related(clause.operator, known, is_forward)
                    breadth = 1 if clause.operator == "<" else 5
                    yield breadth * self._share[new], _Step(str(new), candidates)
        for name in self._pattern.nodes:
            if name not in bound:
                yield _TYPICAL_WORDS * self._share[name], _Step(name, _scan(name, self._pattern))

    def _add_step(self, step: _Step) -> None:
        node = step.far_node if step.name in self._edges else step.name
        if node == step.name and self._share[node] == 1 and not self._is_tied(node):
            self.free_parts.append(node)
        self._edges.pop(step.name, None)
        self._bound.add(step.name)
        if node:
            if not node.endswith("$"):
                others = [name for name in self._nodes if not name.endswith("$")]
                step.checks += [_differs(node, others)] if others else []
            self._nodes.append(node)
            self._bound.add(node)
        step.checks += self._ready_checks()
        self._steps.append(step)

    def _is_tied(self, node: str) -> bool:
        """Whether a clause narrows the node down. Mere precedence leaves too many ways open."""
        if any(node in edge[1:3] and any(edge.tests) for edge in self._pattern.edges):
            return True
        for clause in self._waiting:
            names = _names_in(clause)
            is_loose = isinstance(clause, Description) or clause[0] in ("<<", "<>")
            if node in names and names - {node} <= self._bound and not is_loose:
                return True
        return False

    def _ready_checks(self) -> list[_Check]:
        ready = [clause for clause in self._waiting if _names_in(clause) <= self._bound]
        self._waiting = [clause for clause in self._waiting if not _names_in(clause) <= self._bound]
        return [self._check(clause) for clause in ready]

    def _check(self, clause: Constraint | EdgeClause) -> _Check:
        edge_names = self._edge_names
        match clause:
            case Description():
                return _description_check(clause, edge_names, self._mode)
            case EdgeClause(_, source, target, _):
                accepts = _label_test(clause, self._mode)
                edges = _edges_at(str(source or target), target is None, accepts)
                return lambda graph, binding: bool(edges(graph, binding))
            case Relation():
                return _relation_check(clause, edge_names)
            case Inequality():
                return _inequality_check(clause, edge_names)
            case Shape(name, is_negated):
                return lambda graph, _: graph.has_shape(name) != is_negated


def reader(
    term: Attribute | Distance, edge_names: set[str]
) -> Callable[[SentenceGraph, Binding], str | None]:
    """A function that gives the value of `X.lemma`, `e.label`, `meta.text` or `delta(X,Y)`."""
    if isinstance(term, Distance):
        left, right, is_signed = str(term.left), str(term.right), term.is_signed

        def distance(graph: SentenceGraph, binding: Binding) -> str:
            delta = graph.positions[binding[right]] - graph.positions[binding[left]]
            return str(delta if is_signed else abs(delta))

        return distance
    name, feature = str(term.name), str(term.features[0])
    if len(term.features) > 1:
        readers = [reader(Attribute(name, (one,)), edge_names) for one in term.features]
        return lambda graph, binding: next(filter(None, (r(graph, binding) for r in readers)), None)
    if name == META:
        return lambda graph, _: graph.metadata(feature)
    if name in edge_names:
        return lambda graph, binding: graph.edge_feature(binding[name], feature)
    return lambda graph, binding: graph.column(feature)[binding[name]]


def as_number(value: str | None) -> float | None:
    try:
        return float(value) if value and value[-1] in "0123456789." else None
    except ValueError:
        return None


def _names_in(clause: Constraint | EdgeClause | Attribute | Distance | float) -> set[str]:
    match clause:
        case Description(name, _) | Attribute(name, _):
            return {name}
        case EdgeClause(_, source, target, _):
            return {str(source or target)}
        case Relation(_, left, right) | Distance(left, right, _):
            return {left, right}
        case Inequality(_, first, second):
            return _names_in(first) | _names_in(second)
    return set()


def _share_matching(node: str, pattern: Pattern) -> float:
    """A rough guess at the share of words that fit a node's descriptions."""

    def share(test: FeatureTest) -> float:
        if test.values is None or test.is_negated:
            return 1 if test.feature in FIELDS or test.is_negated else 0.5
        is_lexical = test.feature in ("form", "lemma", *SPELLINGS)
        return min(len(test.required_values) * (0.002 if is_lexical else 0.1), 0.9) or 0.2

    return prod(
        min(sum(prod(map(share, tests)) for tests in description.alternatives), 1)
        for description in pattern.descriptions
        if description.name == node
    )


def _scan(node: str, pattern: Pattern) -> _Candidates:
    """All nodes, narrowed by one test, since that is much quicker a column at a time."""
    tests = [
        test
        for name, alternatives in pattern.descriptions
        if name == node and len(alternatives) == 1
        for test in alternatives[0]
        if test.values is not None and not test.is_negated and not test.otherwise
    ]
    if not tests:
        return lambda graph, _: graph.order
    test = min(tests, key=lambda test: (not test.required_values, test.feature != "lemma"))
    feature, values = str(test.feature), test.values or ()

    def candidates(graph: SentenceGraph, _: Binding) -> list[int]:
        graph.steps += len(graph.nodes) // 10
        column = enumerate(graph.column(feature))
        return [number for number, value in column if value is not None and value in values]

    return candidates


def _with_constraints(edge: EdgeClause, pattern: Pattern) -> EdgeClause:
    """The edge, with what `e.label = …` and `e.enhanced = …` say of its label."""
    tests = [
        test
        for name, alternatives in pattern.descriptions
        if name == edge.name and len(alternatives) == 1
        for test in alternatives[0]
        if test.feature in ("label", "enhanced") and not test.otherwise
    ]
    return edge._replace(tests=(*edge.tests, *tests))


def _label_test(edge: EdgeClause, mode: GraphMode) -> Callable[[str], bool]:
    sees_enhanced = mode is not GraphMode.TREE or asks_for_enhanced(edge)

    @lru_cache(maxsize=10_000)
    def accepts(label: str) -> bool:
        if label.startswith(ENHANCED) and not sees_enhanced:
            return False
        return all(_label_passes(test, label, mode) for test in edge.tests)

    return accepts


def _label_passes(test: FeatureTest, label: str, mode: GraphMode) -> bool:
    if test.feature == "label" and mode is GraphMode.ENHANCED:  # Here the prefix is optional.
        verdicts = test.accepts(label), test.accepts(label.removeprefix(ENHANCED))
        return all(verdicts) if test.is_negated else any(verdicts)
    return test.accepts(label_features(label).get(test.feature))


def _edges_at(node: str, is_outgoing: bool, accepts: Callable[[str], bool]) -> _Candidates:
    def candidates(graph: SentenceGraph, binding: Binding) -> list[GraphEdge]:
        edges = (graph.outgoing if is_outgoing else graph.incoming)[binding[node]]
        graph.steps += len(edges) // 10
        return [edge for edge in edges if accepts(edge.label)]

    return candidates


def _dependents(accepts: Callable[[str], bool]) -> _Candidates:
    def candidates(graph: SentenceGraph, _: Binding) -> set[int]:
        graph.steps += len(graph.edges) // 10
        return {target for _, target, label in graph.edges if accepts(label)}

    return candidates


def _edges_between(source: str, target: str, accepts: Callable[[str], bool]) -> _Candidates:
    incoming = _edges_at(target, False, accepts)
    return lambda graph, binding: [
        edge for edge in incoming(graph, binding) if edge.source == binding[source]
    ]


def _related(symbol: str, known: str, is_forward: bool) -> _Candidates:
    if symbol == "->>":
        return lambda graph, binding: graph.reachable(binding[known], is_forward)

    def neighbour(graph: SentenceGraph, binding: Binding) -> list[int]:
        position = graph.positions[binding[known]] + (1 if is_forward else -1)
        return [graph.order[position]] if 0 <= position < len(graph.order) else []

    return neighbour


def _differs(node: str, others: list[str]) -> _Check:
    return lambda _, binding: binding[node] not in map(binding.__getitem__, others)


def _description_check(description: Description, edge_names: set[str], mode: GraphMode) -> _Check:
    name = str(description.name)

    def compiled(test: FeatureTest) -> _Check:
        if test.feature == "label" and name in edge_names:
            return lambda _, binding: _label_passes(test, binding[name].label, mode)
        read = reader(Attribute(name, (test.feature,)), edge_names)
        if test.otherwise is None:
            return lambda graph, binding: test.accepts(read(graph, binding))
        otherwise = compiled(test.otherwise)
        return lambda graph, binding: (
            otherwise(graph, binding)
            if (value := read(graph, binding)) is None
            else test.accepts(value)
        )

    alternatives = [[compiled(test) for test in tests] for tests in description.alternatives]
    if [len(checks) for checks in alternatives] == [1]:
        return alternatives[0][0]
    cost = sum(map(len, alternatives)) // 2

    def check(graph: SentenceGraph, binding: Binding) -> bool:
        graph.steps += cost
        return any(all(one(graph, binding) for one in checks) for checks in alternatives)

    return check


def _relation_check(relation: Relation, edge_names: set[str]) -> _Check:
    symbol, left, right = map(str, relation)
    if symbol == "->>":
        return lambda graph, binding: binding[left] in graph.reachable(binding[right], False)
    if left in edge_names:
        return lambda graph, binding: (
            _relative_position(graph.span(binding[left]), graph.span(binding[right])) == symbol
        )

    def check(graph: SentenceGraph, binding: Binding) -> bool:
        position = graph.positions[binding[left]]
        if right in edge_names:
            start, end = graph.span(binding[right])
            return start < position < end
        gap = graph.positions[binding[right]] - position
        return gap == 1 if symbol == "<" else gap > 0

    return check


def _relative_position(first: tuple[int, int], second: tuple[int, int]) -> str:
    """As in Grew, edges that only share an end are disjoint, and equal ones cover nothing."""
    if first[1] <= second[0] or second[1] <= first[0]:
        return "<>"
    if first[0] <= second[0] and second[1] <= first[1]:
        return ">>"
    return "<<" if second[0] <= first[0] and first[1] <= second[1] else "><"


def _inequality_check(inequality: Inequality, edge_names: set[str]) -> _Check:
    """It fails where a feature is missing, and where a number is due but the value is none."""
    symbol, *terms = inequality
    compare = _COMPARISONS[inequality.operator]
    is_textual = symbol in ("=", "<>") and all(isinstance(term, Attribute) for term in terms)

    def operand(term: Attribute | Distance | float) -> Callable[[SentenceGraph, Binding], Any]:
        if isinstance(term, float):
            return lambda graph, binding: term
        read = reader(term, edge_names)
        return read if is_textual else lambda graph, binding: as_number(read(graph, binding))

    left, right = operand(inequality.left), operand(inequality.right)

    def check(graph: SentenceGraph, binding: Binding) -> bool:
        first, second = left(graph, binding), right(graph, binding)
        return first is not None and second is not None and compare(first, second)

    return check
