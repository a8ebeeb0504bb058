"""Random requests on random graphs find what trying every assignment finds.

Each random clause comes with its meaning, written straight from the definition. The corpus is read
from a file, so the planner and the quick test of raw text are both on trial.
"""

import warnings
from collections import Counter
from itertools import product
from random import Random

import pytest

from udgraph.searching.query import node_name
from udgraph.searching.search import search

FEATURES = {"lemma": ["go", "do", "to"], "upos": ["VERB", "NOUN"], "Case": ["Nom", "Acc", None]}
LABELS = ["obj", "nsubj", "nsubj:pass"]


class RandomGraph:
    """`rows` are the IDs in order, from the anchor on. An edge is (head, dependent, label)."""

    def __init__(self, random):
        words = [str(number) for number in range(1, random.randint(1, 4) + 1)]
        self.rows = ["0", *words]
        if random.random() < 0.4:
            after = random.randrange(len(self.rows))
            self.rows.insert(after + 1, f"{after}.1")
        self.features = {
            row: {name: random.choice(values) for name, values in FEATURES.items()}
            for row in self.rows[1:]
        } | {"0": {}}
        order = ["0", *random.sample(words, len(words))]
        self.tree = [
            (random.choice(order[:rank]), order[rank], random.choice(LABELS))
            for rank in range(1, len(order))
        ]
        self.enhanced = sorted(
            {
                (random.choice(self.rows), row, "E:" + random.choice(LABELS))
                for row in self.rows[1:] * 2
            }
        )

    def conllu(self, name):
        lines = [f"# sent_id = {name}"]
        for row in self.rows[1:]:
            lemma, upos, case = self.features[row].values()
            head, _, label = next((e for e in self.tree if e[1] == row), "___")
            deps = "|".join(f"{h}:{name[2:]}" for h, d, name in self.enhanced if d == row)
            feats = f"Case={case}" if case else "_"
            lines.append("\t".join([row, "w", lemma, upos, "_", feats, head, label, deps, "_"]))
        return "\n".join(lines) + "\n\n"

    def seen_as(self, mode):
        """Sets the nodes and the edges that a request sees."""
        self.nodes = [row for row in self.rows if mode != "tree" or "." not in row]
        plain = [(head, dependent, label[2:]) for head, dependent, label in self.enhanced]
        self.edges = {"tree": self.tree, "enhanced": plain, "both": self.tree + self.enhanced}[mode]

    def dominates(self, top, bottom):
        below = {dependent for head, dependent, _ in self.edges if head == top}
        for _ in self.rows:
            below |= {dependent for head, dependent, _ in self.edges if head in below}
        return bottom in below


def random_test(random):
    name = random.choice(list(FEATURES))
    first, second = random.sample([value for value in FEATURES[name] if value], 2)
    text, accepts = random.choice(
        [
            (f"{name}={first}", lambda value: value == first),
            (f"{name}={first}|{second}", lambda value: value in (first, second)),
            (f"{name}<>{first}", lambda value: value not in (first, None)),
            (f'{name}=re"{first[0]}.*"', lambda value: value == first),
            (name, lambda value: value is not None),
            (f"!{name}", lambda value: value is None),
        ]
    )
    return text, lambda features: accepts(features.get(name))


def random_arrow(random):
    label = random.choice(LABELS)
    return random.choice(
        [
            ("->", lambda found: True),
            (f"-[{label}]->", lambda found: found == label),
            (f"-[^{label}]->", lambda found: found != label),
            ("-[1=nsubj]->", lambda found: "nsubj" in found),
            ("-[!2]->", lambda found: "pass" not in found),
        ]
    )


def random_clause(random, names):
    """Its text, and in how many ways it holds: each edge that fits is another match."""
    x, y = random.choice(names), random.choice(names)
    (one, has_one), (two, has_two) = random_test(random), random_test(random)
    arrow, fits = random_arrow(random)
    name, size = random.choice(list(FEATURES)), random.randint(-2, 2)

    def delta(g, b):
        return g.nodes.index(b[y]) - g.nodes.index(b[x])

    def values(g, b):
        return g.features[b[x]].get(name), g.features[b[y]].get(name)

    def edges(g, b):
        return sum((b[x], b[y]) == edge[:2] and fits(edge[2]) for edge in g.edges)

    def of_x(has):
        return lambda g, b: has(g.features[b[x]])

    return random.choice(
        [
            *[(f"{x} {arrow} {y}", edges)] * 4,
            (f"{x} [{one}]", of_x(has_one)),
            (f"{x} [{one}, {two}]", of_x(lambda f: has_one(f) and has_two(f))),
            (f"{x} [{one}]|[{two}]", of_x(lambda f: has_one(f) or has_two(f))),
            (f"{x} {arrow} *", lambda g, b: any(h == b[x] and fits(n) for h, _, n in g.edges)),
            (f"* {arrow} {x}", lambda g, b: any(d == b[x] and fits(n) for _, d, n in g.edges)),
            (f"{x} < {y}", lambda g, b: delta(g, b) == 1),
            (f"{x} >> {y}", lambda g, b: delta(g, b) < 0),
            (f"{x} ->> {y}", lambda g, b: g.dominates(b[x], b[y])),
            (f"delta({x},{y}) <= {size}", lambda g, b: delta(g, b) <= size),
            (f"length({x},{y}) = {size}", lambda g, b: abs(delta(g, b)) == size),
            (f"{x}.{name} = {y}.{name}", lambda g, b: None is not (v := values(g, b))[0] == v[1]),
            (f"{x}.{name} <> {y}.{name}", lambda g, b: len(set(values(g, b)) - {None}) == 2),
        ]
    )


class RandomItem:
    def __init__(self, random, keyword, new_names, old_names=()):
        self.keyword, self.names = keyword, new_names
        names = [*old_names, *new_names]
        self.clauses = [random_clause(random, names) for _ in range(random.randint(1, 3))]
        texts = [f"{name} []" for name in new_names] + [text for text, _ in self.clauses]
        self.text = f"{keyword} {{ {'; '.join(random.sample(texts, len(texts)))} }}"

    def extensions(self, graph, bound):
        for nodes in product(graph.nodes, repeat=len(self.names)):
            binding = bound | dict(zip(self.names, nodes, strict=True))
            distinct = [node for name, node in binding.items() if "$" not in name]
            ways = len(set(distinct)) == len(distinct)
            for _, count_ways in self.clauses:
                ways = ways and ways * count_ways(graph, binding)
            yield from [binding] * ways


@pytest.mark.parametrize("mode", ["tree", "enhanced", "both"])
def test_against_brute_force(mode, tmp_path):
    random = Random(mode)
    graphs = [RandomGraph(random) for _ in range(12)]
    for graph in graphs:
        graph.seen_as(mode)
    path = tmp_path / "random.conllu"
    path.write_text("".join(graph.conllu(number) for number, graph in enumerate(graphs)))
    fruitful = 0
    for _ in range(300):
        pattern = RandomItem(
            random, "pattern", random.sample(["A", "B", "C", "D$"], random.randint(1, 3))
        )
        filters = [
            RandomItem(
                random, keyword, random.choice([[], ["P"], ["Q$"], ["P", "R"]]), pattern.names
            )
            for keyword in random.choices(["with", "without"], k=random.randint(0, 2))
        ]
        expected = Counter(
            (str(number), *sorted(binding.items()))
            for number, graph in enumerate(graphs)
            for binding in pattern.extensions(graph, {})
            if all(any(f.extensions(graph, binding)) == (f.keyword == "with") for f in filters)
        )
        request = "\n".join(item.text for item in (pattern, *filters))
        with warnings.catch_warnings(action="ignore"):
            found = Counter(
                (m.sentence.sent_id, *sorted((name, node_name(n)) for name, n in m.nodes.items()))
                for m in search(request, path, graph=mode)
            )
        assert found == expected, request
        fruitful += bool(expected)
    assert fruitful > 75
