"""Parses requests and clustering keys. An error shows the line, a caret and the remedy."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple
from unicodedata import normalize

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from udgraph.errors import InputError, LimitError, UdgraphError, visible
from udgraph.searching.expressions import Expression
from udgraph.searching.graph import FIELDS
from udgraph.searching.request import (
    FILE,
    META,
    TREEBANK,
    Attribute,
    Constraint,
    Description,
    Distance,
    EdgeBetween,
    EdgeClause,
    FeatureStructure,
    FeatureTest,
    Inequality,
    Intervals,
    Key,
    KeyTuple,
    Pattern,
    Relation,
    Request,
    Shape,
    WordOrder,
)

MAX_REQUEST_LENGTH = 100_000
MAX_CLAUSES = 300
MAX_NAMES = 100

_GRAMMAR = r"""
request: item*
item: (PATTERN | WITH | WITHOUT) "{" clauses "}"
    | GLOBAL "{" properties "}"
clauses: clause? ((";" | _NEXT_LINE) clause?)*
properties: test? ((";" | _NEXT_LINE) test?)*

clause: NAME structure ("|" structure)*       -> node
      | [NAME ":"] end arrow end              -> edge
      | NAME (OPERATOR | DOMINATES) NAME      -> relation
      | term OPERATOR (term | values)         -> comparison
      | NUMBER OPERATOR term                  -> comparison
      | [NOT] ATTRIBUTE                       -> presence
?end: NAME | STAR
structure: "[" (test ("," test)* ","?)? "]"
test: [NOT] NAME                              -> bare_test
    | NAME OPERATOR values ["/" test]
values: value ("|" value)* | STAR | OCAML | PERL
?value: NAME | NUMBER | STRING
term: ATTRIBUTE                               -> attribute
    | DISTANCE "(" NAME "," NAME ")"          -> distance

arrow: "->"
     | "-[" [CARET] labels "]->"              -> whole_label
     | "-[" label_test ("," label_test)* "]->"
label_test: NOT LABEL                         -> bare_test
          | LABEL OPERATOR labels             -> test
labels: (LABEL | STRING) ("|" (LABEL | STRING))* -> values
      | (STAR | OCAML | PERL)                 -> values

key: simple_key | "(" simple_key ("," simple_key)* ")" -> key_tuple
?simple_key: term
           | ATTRIBUTE "[" setting ("," setting)* "]" -> intervals
           | NAME ("#" NAME)+                 -> word_order
           | NAME (ARROW | EITHER_WAY) NAME   -> link
           | NAME                             -> named_key
setting: NAME OPERATOR NUMBER
whether: "{" clauses "}" | clauses

PATTERN: "pattern"
WITH: "with"
WITHOUT: "without"
GLOBAL: "global"
NOT: "!"
STAR: "*"
CARET: "^"
ARROW: "->"
LABEL_END: "]->"
DOMINATES: "->>"
EITHER_WAY: "<->"
OPERATOR: /<<|>>|><|<>|<=|>=|[<>=≤≥]/
NAME: /[^\W\d](?:[\w'$]|-(?=\w))*/
ATTRIBUTE.2: NAME /\.\w(?:[\w']|[-\/](?=\w))*/
DISTANCE.2: /(length|delta)(?=\s*\()/
LABEL: /\w[\w'.:@$\/-]*/
NUMBER: /-?[0-9]+(\.[0-9]*)?(?!\w)/
STRING: /"(?:[^"\\]|\\.)*"/s
OCAML.3: /re"(?:[^"\\]|\\.)*"/s
PERL: /\/(?:[^\/\\\n]|\\.)*\/i?/
// Only where a clause may end, and where the next line cannot be its continuation.
_NEXT_LINE.4: /\n(?=[^\S\n]*[\w*!])/
%ignore /[^\S\n]+|\n|%[^\n]*/
"""

_SHAPES = ("tree", "forest", "cyclic", "projective")
_SHAPE_NAMES = [f"is_{no}{shape}" for no in ("", "not_") for shape in _SHAPES]
_MIRRORED = {">": "<", ">>": "<<"}
_OPERANDS = {
    "<": {("node", "node")},
    "->>": {("node", "node")},
    "<<": {("node", "node"), ("node", "edge"), ("edge", "edge")},
    "><": {("edge", "edge")},
    "<>": {("edge", "edge")},
}
_REWRITING = re.compile(r"(commands|rule|package|strat|include|import)\b")
_NO_LEXICONS = "Lexicons are not supported. List the values: lemma=a|b|c"
_KEY_FORMS = "Write a key such as V.lemma, e.label, S#V#O, meta.sent_id, file or { V << S }."
_HABITS = {
    r"!=": "Write <> for a value that differs.",
    r"\[[a-z]+\]\s*[=<,\]]": "Write a layered feature with two underscores: Number__psor",
    r":\w+\s*[;,|}\]]": 'Put a value with a colon in quotes: e.label = "nsubj:pass"',
    r"#(?!BEGIN)|//": "A comment starts with %.",
    r"#BEGIN": _NO_LEXICONS,
}
"""What users of other languages write, by how the text at the error begins."""
_REMEDIES = (
    ("PATTERN", "Write the request as pattern { … }, then any with, without or global { … }."),
    ("LABEL", "Write a label, as in X -[nsubj|obj]-> Y, X -[^punct]-> Y or X -[1=nsubj]-> Y."),
    ("STRING", 'Write a value. Put it in straight quotes unless it is a plain word: form="?"'),
    ("LSQB", "Follow a node's name with [features], -[label]-> Y, or an order such as << Y."),
    ("LABEL_END", "End the label with ]-> and the name of a node."),
    (
        "RSQB",
        "Write features as [upos=VERB, Mood=Ind|Imp], and quote any value that is not a word.",
    ),
    ("RBRACE", "Separate clauses with ; and close the item with }."),
    ("OPERATOR", "Add = or <> and a value. In a label, write 2=* for any value."),
    ("LBRACE", "Put the clauses between { and }."),
    ("NAME", "Write a name, such as X."),
)
_SHOWN_BEFORE, _SHOWN_AFTER = 70, 30


class _Misuse(Exception):
    """What is wrong with well-formed syntax, and the token at which to point."""

    def __init__(self, token: Any, message: str) -> None:
        self.position, self.message = token.start_pos, message


class _Node(NamedTuple):
    """A description in brackets, which declares its node."""

    description: Description


_Clause = _Node | EdgeClause | Constraint


def parse_request(text: str, source: str = "request") -> Request:
    text = _prepared(text, source)
    try:
        items = _parser().parse(text, "request")
        if sum(len(clauses) + 1 for _, clauses in items) > MAX_CLAUSES:
            raise LimitError(f"{source}: a request may have {MAX_CLAUSES} clauses. Split it.")
        main = [c for kind, clauses in items if kind in ("pattern", "global") for c in clauses]
        pattern = _resolve(main, Pattern())
        required, excluded = (
            [_resolve(clauses, pattern) for kind, clauses in items if kind == wanted]
            for wanted in ("with", "without")
        )
    except UnexpectedInput as error:
        raise _pointing(text, source, *_explain(error, text)) from None
    except _Misuse as misuse:
        raise _pointing(text, source, misuse.position, misuse.message) from None
    return Request(pattern, required, excluded)


def parse_key(text: str, pattern: Pattern) -> Key:
    """A key on the names of the main pattern. Clauses, with or without braces, are a `whether`."""
    text = _prepared(re.sub(r"^\s*whether\b(?=\s*[\w{!*])", "", text).strip(), "key")
    try:
        try:
            key: Key = _parser().parse(text, "key")
        except UnexpectedInput:
            key = _resolve(_parser().parse(text, "whether"), pattern)
            if key == Pattern():
                raise
        if isinstance(key, Attribute) and key.name == "global":
            return _resolve(_parser().parse(text, "whether"), pattern)
        _check_key(key, _Scope(pattern))
    except UnexpectedInput as error:
        position, message = _explain(error, text)
        raise _pointing(text, "key", position, message if "{" in text else _KEY_FORMS) from None
    except _Misuse as misuse:
        raise _pointing(text, "key", misuse.position, misuse.message) from None
    return key


def _prepared(text: str, source: str) -> str:
    if len(text) > MAX_REQUEST_LENGTH:
        raise LimitError(f"{source}: it may have {MAX_REQUEST_LENGTH:,} characters. Shorten it.")
    return normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


@cache
def _parser() -> Any:
    starts = ["request", "key", "whether"]
    return Lark(_GRAMMAR, parser="lalr", start=starts, transformer=_Builder())


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar. Names stay tokens, which know where they stand."""

    def request(self, *items: Any) -> list[Any]:
        return list(items)

    def item(self, kind: Token, clauses: list[_Clause]) -> tuple[Token, list[_Clause]]:
        return kind, clauses

    def clauses(self, *clauses: _Clause) -> list[_Clause]:
        return list(clauses)

    def whether(self, clauses: list[_Clause]) -> list[_Clause]:
        return clauses

    def properties(self, *tests: FeatureTest) -> list[_Clause]:
        return [
            _shape(test.feature, test.feature, test.is_negated)
            if test.values is None and test.feature.startswith("is_")
            else Description(META, ((test,),))
            for test in tests
        ]

    def node(self, name: Token, *alternatives: FeatureStructure) -> _Node:
        return _Node(Description(name, alternatives))

    def edge(self, name: Token | None, source: Token, tests: Any, target: Token) -> EdgeClause:
        if source == target == "*" or (name and "*" in (source, target)):
            raise _Misuse(source if source == "*" else target, "Give this end of the edge a name.")
        ends = (None if end == "*" else end for end in (source, target))
        return EdgeClause(name, next(ends), next(ends), tests)

    def relation(self, left: Token, operator: Token, right: Token) -> Relation:
        if operator in _MIRRORED:
            return Relation(_MIRRORED[operator], right, left)
        if operator not in _OPERANDS:
            raise _Misuse(
                operator, f"Compare features, as in {left}.lemma {operator} {right}.lemma"
            )
        return Relation(str(operator), left, right)

    def comparison(self, left: Any, operator: Token, right: Any) -> Constraint:
        symbol = str(operator).replace("≤", "<=").replace("≥", ">=")
        if symbol in ("<<", ">>", "><"):
            raise _Misuse(operator, f"{symbol} stands between two names, as in X {symbol} Y.")
        if isinstance(left, Attribute) and isinstance(right, list) and symbol in ("=", "<>"):
            test = None
            for feature in reversed(left.features):
                test = self.test(feature, operator, right, test)
            return Description(left.name, ((test,),))  # type: ignore[arg-type]
        if isinstance(right, list):
            if [token.type for token in right] != ["NUMBER"]:
                raise _Misuse(right[0], "Write a number here.")
            right = float(right[0])
        return Inequality(symbol, float(left) if isinstance(left, Token) else left, right)

    def presence(self, negation: Token | None, token: Token) -> Constraint:
        name, features = self.attribute(token)
        if name == "global":
            return _shape(token, features[0], negation is not None)
        if negation:
            return Description(name, (tuple(FeatureTest(f, None, True) for f in features),))
        return Description(name, tuple((FeatureTest(feature),) for feature in features))

    def structure(self, *tests: FeatureTest) -> FeatureStructure:
        return tests

    arrow = structure

    def whole_label(self, negation: Token | None, values: list[Token]) -> FeatureStructure:
        return (FeatureTest("label", _values(values), negation is not None),)

    def bare_test(self, negation: Token | None, feature: Token) -> FeatureTest:
        return FeatureTest(feature, None, negation is not None)

    def test(
        self, feature: str, operator: Token, values: list[Token], otherwise: Any = None
    ) -> FeatureTest:
        if operator not in ("=", "<>"):
            raise _Misuse(
                operator, f"Use = or <> here. Compare numbers in a clause: X.{feature} > 1"
            )
        return FeatureTest(feature, _values(values), operator == "<>", otherwise)

    def values(self, *tokens: Token) -> list[Token]:
        return list(tokens)

    def attribute(self, token: Token) -> Attribute:
        name, _, features = token.partition(".")
        return Attribute(token.update("NAME", name), tuple(features.split("/")))

    def distance(self, kind: Token, left: Token, right: Token) -> Distance:
        return Distance(left, right, kind == "delta")

    def key(self, key: Key) -> Key:
        return key

    def key_tuple(self, *keys: Key) -> Key:
        return KeyTuple(keys)

    def intervals(self, token: Token, *settings: tuple[Token, float]) -> Intervals:
        given = {str(name): number for name, number in settings}
        if given.keys() - {"gap", "min", "max"} or given.get("gap", 0) <= 0:
            raise _Misuse(settings[0][0], "Write [gap=10] or [gap=10, min=0, max=50].")
        return Intervals(self.attribute(token), given["gap"], given.get("min"), given.get("max"))

    def setting(self, name: Token, operator: Token, number: Token) -> tuple[Token, float]:
        if operator != "=":
            raise _Misuse(operator, "Use = here.")
        return name, float(number)

    def word_order(self, *names: Token) -> WordOrder:
        return WordOrder(names)

    def link(self, left: Token, arrow: Token, right: Token) -> EdgeBetween:
        return EdgeBetween(left, right, arrow == "<->")

    def named_key(self, name: Token) -> Attribute:
        """Beyond Grew, `author` is short for `meta.author`."""
        if name in (*FIELDS, "deprel", "label") or not name.islower() or len(name) == 1:
            raise _Misuse(name, _KEY_FORMS)
        return Attribute(META, ({"file": FILE, "treebank": TREEBANK}.get(name, str(name)),))


def _values(tokens: list[Token]) -> frozenset[str] | Expression | None:
    first = tokens[0]
    try:
        if first.type == "OCAML":
            return Expression.from_ocaml(_unquoted(first[2:]))
        if first.type == "PERL":
            pattern, _, flag = first[1:].rpartition("/")
            return Expression(pattern, ignore_case=flag == "i")
    except ValueError as error:
        raise _Misuse(first, str(error)) from None
    if first.type == "STAR":
        return None
    values = {_unquoted(token) if token.type == "STRING" else str(token) for token in tokens}
    return frozenset(values | {normalize("NFD", value) for value in values})


def _unquoted(string: str) -> str:
    return re.sub(r'\\([\\"])', r"\1", string[1:-1])


def _shape(token: Any, name: str, is_negated: bool) -> Shape:
    if name not in _SHAPE_NAMES:
        raise _Misuse(token, f"Use one of {', '.join(_SHAPE_NAMES[: len(_SHAPES)])}, or is_not_….")
    return Shape(name.rpartition("_")[2], name.startswith("is_not_") != is_negated)


class _Scope:
    """The names that a clause may use, each of a node or of an edge."""

    def __init__(self, outer: Pattern) -> None:
        self.kinds = dict.fromkeys(outer.nodes, "node") | dict.fromkeys(outer.edge_names, "edge")

    def declare(self, name: str, kind: str) -> bool:
        """Whether the name is new."""
        if name in (META, "global"):
            raise _Misuse(name, f"{name} stands for the sentence. Choose another name.")
        if name not in self.kinds:
            if len(self.kinds) == MAX_NAMES:
                raise _Misuse(name, f"A request may have {MAX_NAMES} names. Split it.")
            self.kinds[str(name)] = kind
            return True
        if "edge" in (kind, self.kinds[name]):
            raise _Misuse(name, f"{name} is taken. Give each edge a name of its own.")
        return False

    def kind(self, name: str) -> str:
        if name == META:
            return META
        if name not in self.kinds:
            by_case = [known for known in self.kinds if known.lower() == name.lower()]
            close = by_case or get_close_matches(name, self.kinds)
            hint = f"Did you mean {close[0]}?" if close else f"Declare it in the pattern: {name} []"
            raise _Misuse(name, f"No node or edge is called {name}. {hint}")
        return self.kinds[name]

    def expect_nodes(self, names: Iterable[str]) -> None:
        for name in names:
            if self.kind(name) != "node":
                raise _Misuse(name, f"{name} is not a node. Name a node here.")


def _resolve(clauses: list[_Clause], outer: Pattern) -> Pattern:
    """Declare the names of some clauses, wherever they stand, and then check each use of one."""
    scope, pattern = _Scope(outer), Pattern()
    for clause in clauses:
        names: Iterable[str | None] = ()
        if isinstance(clause, _Node):
            names = [clause.description.name]
            pattern.constraints.append(clause.description)
        elif isinstance(clause, EdgeClause):
            names = clause.source, clause.target
            pattern.edges.append(clause)
            if clause.name:
                scope.declare(clause.name, "edge")
        else:
            pattern.constraints.append(clause)
        pattern.nodes += [str(name) for name in names if name and scope.declare(name, "node")]
    for constraint in pattern.constraints:
        _check_constraint(constraint, scope)
    return pattern


def _check_constraint(constraint: Constraint, scope: _Scope) -> None:
    match constraint:
        case Description(name, _):
            scope.kind(name)
        case Relation(operator, left, right):
            if (scope.kind(left), scope.kind(right)) not in _OPERANDS[operator]:
                allowed = " or ".join(sorted(f"{a} {operator} {b}" for a, b in _OPERANDS[operator]))
                raise _Misuse(left, f"These names do not fit {operator}. Write {allowed}.")
        case Inequality(_, left_term, right_term):
            name = right_term.name if isinstance(right_term, Attribute) else ""
            if name.startswith("lex") and name not in scope.kinds:
                raise _Misuse(name, _NO_LEXICONS)
            for term in (left_term, right_term):
                if not isinstance(term, float):
                    _check_key(term, scope)


def _check_key(key: Key, scope: _Scope) -> None:
    match key:
        case Attribute(name, _) | Intervals(Attribute(name, _)):
            scope.kind(name)
        case Distance(left, right, _) | EdgeBetween(left, right, _):
            scope.expect_nodes([left, right])
        case WordOrder(names):
            scope.expect_nodes(names)
        case KeyTuple(keys):
            for part in keys:
                _check_key(part, scope)


def _explain(error: UnexpectedInput, text: str) -> tuple[int, str]:
    """Where the parser stopped, and what to do about it."""
    is_at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text.rstrip()) if is_at_end else error.pos_in_stream or 0
    rest = text[position:]
    expected = error.interactive_parser.accepts()
    if "PATTERN" in expected and (keyword := _REWRITING.match(rest)):
        return position, (
            f"`{keyword[0]}` belongs to Grew's rewriting, which udgraph does not do. "
            "Keep only pattern, with, without and global."
        )
    for habit, remedy in _HABITS.items():
        if re.match(habit, rest):
            return position, remedy
    if rest.startswith(".") and (value := re.search(r"=\s*(\w+)\Z", text[:position][-99:])):
        return position - len(value[1]), f"Put a value with a full stop in quotes. {_NO_LEXICONS}"
    remedies = (remedy for terminal, remedy in _REMEDIES if terminal in expected)
    problem = "It ends too soon." if is_at_end else "This cannot stand here."
    return position, f"{problem} {next(remedies, 'Complete the clause.')}"


def _pointing(text: str, source: str, position: int, message: str) -> UdgraphError:
    from rich.cells import cell_len

    before = text[:position].rpartition("\n")[2]
    after = text[position:].partition("\n")[0]
    left, right = (
        visible(part.replace("\t", " ")) for part in (before[-_SHOWN_BEFORE:], after[:_SHOWN_AFTER])
    )
    place = f"{source}:{text.count(chr(10), 0, position) + 1}:{len(before) + 1}"
    return InputError(f"{place}: {message}\n  {left}{right}\n  {' ' * cell_len(left)}^")
