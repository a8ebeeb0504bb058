"""The JSON routes."""

import json

import jsonschema
import pytest

import udgraph
from support.serving import reply
from tests.notation import CONTROL, GAPPING, added, conllu, from_conllu, tree
from udgraph.enhancement.rules import RULES
from udgraph.serve.routes.views import REASONS


def test_a_request_cannot_name_a_folder(server, format_1):
    for model in (str(format_1 / "parser"), "multi"):
        assert "does not exist" in reply(server.begin("", model=model)).text
    refusal = server.post("/enhance", conllu="", profile=str(format_1 / "profile"))
    assert (refusal.status, "no profile" in refusal.text) == (400, True)


def test_frames_enhance_and_draw(server):
    for source in ({"text": "Ann wants to sing."}, {"conllu": conllu(tree(CONTROL))}):
        (sentence,) = server.post("/frames", **source).json()["sentences"]
        subjects = [(f["predicate"], f["arguments"][0]["text"]) for f in sentence["frames"]]
        assert subjects == [("want", "Ann"), ("sing", "Ann")]
        (sentence,) = server.post("/draw", **source).json()["sentences"]
        assert sentence["svg"].startswith("<svg")
        assert ">nsubj:xsubj<" in sentence["svg"]
    trees = [tree(CONTROL), tree(GAPPING, "s2")]
    for options in ({}, {"profile": "en", "only": ["gapping"], "explain": True}):
        result = server.post("/enhance", conllu=conllu(*trees), **options).json()["conllu"]
        assert result == conllu(*udgraph.enhance(trees, **options))
    assert server.post("/enhance", conllu=result, keep=True).json()["conllu"] == result


def test_analyse_gives_each_added_edge_its_rule(server):
    (graph,) = udgraph.enhance([tree(CONTROL, "given")])
    lines = server.post("/analyse", conllu=conllu(tree(GAPPING), graph)).text.splitlines()
    gapped, given = map(json.loads, lines)
    edges = {f"{e['label']}({e['head_form']}, {e['dependent_form']})": e for e in gapped["edges"]}
    assert set(edges) == added(from_conllu(gapped["conllu"])[0])
    assert edges["obj([likes], coffee)"]["rule"] == "remnant"
    assert {edge["title"] for edge in edges.values()} == {"Gapping"}
    assert "EnhancedBy" not in gapped["conllu"]
    assert (given["conllu"], given["edges"][0]["rule"]) == (conllu(graph), None)
    assert {name for rules in RULES.values() for name in rules} <= set(REASONS)


def test_analyse_names_what_made_each_sentence_and_ends_with_a_progress_of_1(server):
    def analysed(**fields):
        records = list(map(json.loads, server.post("/analyse", **fields).text.splitlines()))
        assert [record["progress"] == 1 for record in records] == [False, True]
        return [(r["language_name"], r["model"], r["profile"], r["is_foreign"]) for r in records]

    text = "Ann wants to sing with all of the other children.\n\nIch habe leider keine Zeit.\n"
    assert analysed(text=text) == [
        ("English", "en-fast", "en", False),
        ("German", None, None, True),
    ]
    named = analysed(text=text, language="English", profile="en_gum")
    assert named == [("English", "en-fast", "en_gum", False)] * 2
    given = conllu(tree(GAPPING), *udgraph.enhance([tree(CONTROL, "given")]))
    assert analysed(conllu=given) == [(None, None, "universal", False), (None, None, None, False)]


def test_frames_are_those_of_the_command_however_a_document_is_sliced(server, run):
    text = f"Maria Lopez arrived. {'It rained all day. ' * 600}Lopez said that she did not pay."
    graphs = server.result(text, tokenizer="ranges", tagger="", parser="")
    lines = run("frames", "-l", "en", "--format", "jsonl", stdin=graphs).stdout.splitlines()
    expected = [json.loads(line)["frames"] for line in lines]
    paid = expected[-1][-1]
    assert (paid["factuality"], paid["source_referent"]) == ("denied", "Maria Lopez")
    sentences = server.post("/frames", text=text).json()["sentences"]
    assert [sentence["frames"] for sentence in sentences] == expected
    records = list(map(json.loads, server.post("/analyse", text=text).text.splitlines()))
    assert records[-1]["revised_frames"]
    shown = {str(number): record["frames"] for number, record in enumerate(records, 1)}
    for record in records:
        shown |= record["revised_frames"]
    assert list(shown.values()) == expected


def test_search(server):
    given = conllu(*udgraph.enhance([tree(GAPPING), tree(CONTROL, "s2")]))
    result = server.post("/search", request="pattern { V -[E:nsubj:xsubj]-> S }", conllu=given)
    (match,) = result.json()["found"]
    assert (match["sentence"], match["nodes"]) == (1, {"V": "4", "S": "1"})


@pytest.mark.parametrize(
    ("path", "fields", "named"),
    [
        ("/frames", {}, "either 'text' or 'conllu'"),
        ("/frames", {"text": "a", "lang": "en"}, "'lang'"),
        ("/frames", {"text": "a", "language": "de"}, "knows the language 'de'"),
        ("/analyse", {"text": "Ich habe leider keine Zeit."}, "text is in German"),
        ("/search", {"conllu": "", "request": "pattern { X -[ }"}, "request:1:"),
        ("/analyse", {"text": 1}, "'text'"),
        ("/analyse", {"conllu": "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n"}, "conllu:1: "),
        ("/enhance", {"conllu": "", "threshold": 2}, "'threshold'"),
        ("/enhance", {"conllu": "", "only": ["all"]}, "'only'"),
        ("/draw", {"conllu": conllu(tree(CONTROL)) * 101}, "100 sentences"),
    ],
)
def test_our_routes_refuse_in_json(server, path, fields, named):
    refusal = server.post(path, **fields)
    assert refusal.status == 400
    assert named in json.loads(refusal.text)["error"]


def test_every_route_answers_as_openapi_says(server):
    api = server.request("/openapi.json").json()
    assert len(api["paths"]) == 9
    for path, methods in api["paths"].items():
        if "get" in methods:
            answer, operation = server.request(f"{path}?data=a&tokenizer"), methods["get"]
        else:
            asked = {"request": "pattern { V -> S }"} if path == "/search" else {}
            answer = server.post(path, conllu=conllu(tree(GAPPING)), **asked)
            operation = methods["post"]
        content = operation["responses"]["200"]["content"][answer.headers.get_content_type()]
        jsonschema.validate(answer.json(), content["schema"] | {"components": api["components"]})
