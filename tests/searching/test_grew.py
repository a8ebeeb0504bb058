"""Requests that others wrote: those of Grew's documentation, and the UCxn project's rules."""

import re
from urllib.parse import unquote

import pytest

from support.corpora import sentences_of
from support.ucxn import GREW, found_by_rules, marked, ucxn_rules
from tests.notation import tree
from udgraph.errors import InputError
from udgraph.searching.search import search

pytestmark = [
    pytest.mark.skipif(not GREW.is_dir(), reason="needs ../shared/reference/grew"),
    pytest.mark.filterwarnings("ignore::udgraph.errors.UdgraphWarning"),
]


def documentation(*pages):
    return "\n".join((GREW / f"{page}.md").read_text("utf-8") for page in pages)


def test_every_linked_request_runs_and_its_keys_divide_its_matches(examples):
    links = re.findall(r'tryit "(.*?)" ?>}}', documentation("request", "clustering", "conllu"))
    tried = keyed = 0
    for link in links:
        parts = (part.partition("=") for part in link.replace('\\"', '"').split("&"))
        settings = {name.rpartition("?")[2]: unquote(value) for name, _, value in parts}
        if (request := settings.get("request", settings.get("count"))) is None:
            continue
        keys = [
            f"{{ {value} }}" if "whether" in name else value
            for name, value in settings.items()
            if re.search("clust|whether", name)
        ]
        plain, grouped = (
            list(search(request, examples / "gold.conllu", by=by)) for by in ((), keys)
        )
        assert [match.nodes for match in plain] == [match.nodes for match in grouped]
        assert all(list(match.key) == keys for match in grouped)
        tried, keyed = tried + 1, keyed + bool(keys)
    assert tried == len([link for link in links if "custom=" not in link]) > 40
    assert keyed > 25


def test_every_request_and_clause_in_the_text_runs(examples):
    text = documentation("request", "clustering", "conllu")
    blocks = re.findall(r"```grew\n(.*?)```", text, re.DOTALL)
    text = re.sub(r"```.*?```+", "", text, flags=re.DOTALL)
    spans = re.findall(r"`([^`\n]+)`", text)
    is_clause = re.compile(
        r"(!?(X\d?|Y|e\d?|meta)[ .:].*[-<>=].*|\* .*|(length|delta)\(.*|!\w+\..*)"
    )
    snippets = blocks + [span for span in spans if " {" in span or is_clause.fullmatch(span)]
    snippets = [snippet for snippet in snippets if snippet.count("<<") < 2]  # Not a group's name.
    names = "X []; Y []; X1 -> X2; X2 -> X3; X3 -> Xk; e1: X -> Y; e2: Y -> X1"
    refused = []
    for snippet in snippets:
        edge = "e: X -> Y" * (not snippet.startswith("e:"))
        is_whole = snippet.startswith(("pattern", "global"))
        request = snippet if is_whole else f"pattern {{ {names}; {edge}; {snippet} }}"
        try:
            list(search(request, examples / "gold.conllu"))
        except InputError:
            refused.append(snippet)
    assert len(snippets) > 80
    # What is refused: a stray bracket, a lexicon, keys and prose, and what Grew forbids too.
    excuses = r"\] \]|lexicon|…|\(k-1\)|<->|\[gap|(length|delta)\(X,Y\)$|__psor = Fem|, 2\]"
    assert [snippet for snippet in refused if not re.search(excuses, snippet)] == []


def test_the_table_of_complex_edges():
    lines = [line for line in documentation("request").splitlines() if line.startswith("|")]
    header = next(line for line in lines if "Description" in line)
    labels = re.findall(r"`(.*?)`", header)
    sentence = tree(" ".join(["top/X/0:root", *(f"{label}/X/1:{label}" for label in labels)]))
    rows = [line for line in lines if "YES" in line]
    assert len(rows) == 6
    for row in rows:
        clause = re.sub("</?code>|`", "", row.split("|")[1]).replace("&vert;", "|")
        verdicts = zip(labels, re.findall("YES|NO", row), strict=True)
        found = [match["Y"].form for match in search(f"pattern {{ {clause} }}", sentence)]
        assert found == [label for label, verdict in verdicts if verdict == "YES"]


def test_the_ucxn_requests_find_what_ewt_marks(data):
    """On this split nothing differs. The benchmark covers the whole treebank."""
    sentences = sentences_of("en_ewt", "dev")
    found, expected = found_by_rules(sentences), marked(sentences)
    constructions = {rule.construction for rule in ucxn_rules()}
    assert len(ucxn_rules()) == 27
    assert sum(map(len, found.values())) > 200
    assert {name: found[name] ^ expected[name] for name in constructions} == {
        name: set() for name in constructions
    }
