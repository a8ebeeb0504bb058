"""UDPipe's API, through real clients."""

import json
import shutil
import subprocess
from urllib.parse import urlencode

import pytest
from udapi.core.document import Document
from udapi.core.root import Root
from udapi.tool.udpipeonline import UDPipeOnline
from ufal import udpipe

import udgraph
from support.serving import ALL_STEPS, reply
from tests.notation import CONTROL, GAPPING, conllu, from_conllu, tree

NAME = "english-ewt-udgraph-en-fast"
TEXT = " Ann doesn't want to sing.  Bob left.\n\nThe café\u00a0closed"
TAGS, TREE = slice(2, 6), slice(6, 9)


@pytest.fixture
def udapi(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    return UDPipeOnline("english", server=server.url)


def cells(text, columns):
    return [line.split("\t")[columns] for line in text.splitlines() if line[:1].isdigit()]


def test_models_and_process_have_udpipes_shapes(server, english):
    models = server.request("/models")
    steps = ["tokenizer", "tagger", "parser"]
    assert models.json() == {"models": {NAME: steps}, "default_model": NAME}
    answer = server.request("/process?" + urlencode({"data": TEXT, **ALL_STEPS})).json()
    assert list(answer) == ["model", "acknowledgements", "result"]
    assert answer["model"] == NAME
    assert "CC BY-SA 4.0" in answer["acknowledgements"][0]
    assert answer["result"] == "# newdoc\n" + conllu(*english(TEXT))
    assert server.result(" \n", **ALL_STEPS) == ""


def test_udapi_gets_graphs(udapi):
    assert udapi.list_models() == [NAME]
    assert udapi.segment_text("Ann sang. Bob left.") == ["Ann sang.", "Bob left."]
    root = Root()
    root.text = "Ann wants to sing."
    udapi.tokenize_tag_parse_tree(root, ranges=True)
    ann = root.descendants[0]
    assert (ann.raw_deps, ann.misc["TokenRange"]) == ("2:nsubj|4:nsubj:xsubj", "0:3")
    document = Document()
    document.from_conllu_string(conllu(tree(CONTROL.replace("xcomp", "dep"))))
    udapi.tag_parse_tree(given := next(document.trees))
    assert given.descendants[3].deprel == "xcomp"
    udapi.process_document(document, tokenize=False)
    assert next(document.trees).descendants[0].raw_deps == "2:nsubj|4:nsubj:xsubj"


def test_udapis_multipart_requests(server, udapi):
    for given in ({"data": conllu(tree(CONTROL))}, {"data": "Zoë\nsings\n", "input": "vertical"}):
        assert udapi.perform_request(given | {"parser": ""}) == server.result(**given, parser="")


@pytest.mark.parametrize(
    "arguments",
    [
        "-F data=@text.txt -F tokenizer= -F tagger= -F parser=",
        "-F data=<text.txt -F tokenizer= -F tagger= -F parser= -H Transfer-Encoding:chunked",
        "-d tokenizer -d tagger -d parser -d data=Zoë+wants+tea.",
        "--http2 -d tokenizer -d tagger -d parser -d data=Zoë+wants+tea.",
        "--http2 -F data=@text.txt -F tokenizer= -F tagger= -F parser= -H Expect:100-continue",
        "-G -d tokenizer -d tagger -d parser --data-urlencode data@text.txt",
    ],
)
def test_curl(server, english, tmp_path, arguments):
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    (tmp_path / "text.txt").write_text("Zoë wants tea.", "utf-8-sig")
    command = ["curl", "-sS", "--noproxy", "*", *arguments.split(), f"{server.url}/process"]
    result = json.loads(subprocess.check_output(command, cwd=tmp_path))["result"]
    assert result == "# newdoc\n" + conllu(*english("Zoë wants tea."))


@pytest.mark.parametrize("source", ["tokenizer", "presegmented", "horizontal"])
@pytest.mark.parametrize("steps", [(), ("tagger",), ("parser",)], ids=str)
def test_a_step_that_does_not_run_leaves_its_columns_blank(server, source, steps):
    given = {"tokenizer": source.removeprefix("tokenizer")}
    given = {"input": source} if source == "horizontal" else given
    whole = server.result("Ann wants to sit on it", **given, tagger="", parser="")
    result = server.result("Ann wants to sit on it", **given, **dict.fromkeys(steps, ""))
    for step, columns in (("tagger", TAGS), ("parser", TREE)):
        blank = [["_"] * len(row) for row in cells(whole, columns)]
        assert cells(result, columns) == (cells(whole, columns) if step in steps else blank)


def test_a_step_that_does_not_run_keeps_the_given_columns(server):
    (graph,) = udgraph.enhance([tree(GAPPING.replace("=like", "=LIKE"))])
    given = conllu(graph)
    assert server.result(given) == server.result(given, tagger="none", parser="none") == given
    tagged = server.result(given, tagger="")
    assert cells(tagged, TREE) == cells(given, TREE)
    assert cells(tagged, TAGS)[1][:3] == ["like", "VERB", "VBZ"]
    given = conllu(tree("sit/VERB/0:root on=upon/ADP/1:dep it/PRON/1:dep"))
    parsed = server.result(given, parser="")
    assert cells(parsed, TAGS) == cells(given, TAGS)
    assert cells(parsed, TREE)[2] == ["1", "obl", "1:obl:upon"]


def test_tokenizer_options(server):
    text = "\ufeffCafe\u0301 😀  shut. Bob left.\r\nAnn sang."
    result = server.result(text, tokenizer="presegmented;ranges")
    assert [s.text for s in from_conllu(result)] == ["Café 😀 shut. Bob left.", "Ann sang."]
    spelled = [text[word.start : word.end] for word in from_conllu(result)[0].words]
    assert spelled[:3] == ["Cafe\u0301", "😀", "shut"]
    assert from_conllu(result)[1].start == text.index("Ann")
    assert "SpacesAfter" in result
    assert "Spaces" not in server.result(text, tokenizer="normalized_spaces")


def by_udpipe(text, source, target):
    reader = udpipe.InputFormat.newInputFormat(source)
    writer = udpipe.OutputFormat.newOutputFormat(target)
    reader.setText(text)
    written = ""
    while reader.nextSentence(sentence := udpipe.Sentence()):
        written += writer.writeSentence(sentence)
    return written + writer.finishDocument()


@pytest.mark.parametrize(
    "output",
    [
        *("conllu=v2", "plaintext", "plaintext=normalized_spaces"),
        *("horizontal", "horizontal=paragraphs", "vertical", "vertical=paragraphs"),
    ],
)
def test_output_formats_are_udpipes(server, output):
    text = TEXT.replace("\u00a0", "\t") + "\n"  # Only we decode our escape of a no-break space.
    given = server.result(text, **ALL_STEPS).replace("Bob", "B b")
    assert server.result(given, output=output) == by_udpipe(given, "conllu", output)


def test_plaintext_gives_the_text_back(server):
    for text in (TEXT, TEXT + "\u2003\u00a0"):
        assert server.result(text, tokenizer="", output="plaintext") == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("horizontal", "a New\u00a0York\td\r\n\r\n e \ng"),
        ("vertical", "New York\tPROPN\nc\n\nd\r\n\r\n\r\ne"),
    ],
)
def test_input_formats_are_udpipes(server, source, text):
    lines = server.result(text, input=source).splitlines(keepends=True)
    assert "".join(s for s in lines if "# text" not in s) == by_udpipe(text, source, "conllu")


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"model": "klingon"}, "model 'klingon' does not exist"),
        ({"model": "en-ewt-udgraph-multi"}, "model"),
        ({"tokenizer": "joint_with_parsing"}, "tokenizer option 'joint_with_parsing'"),
        ({"tokenizer": "ranges=file:ranges.txt"}, "tokenizer option"),
        ({"tagger": "templates=lemmatizer"}, "tagger option"),
        ({"parser": "beam_search=5"}, "parser option 'beam_search=5'"),
        ({"input": "generic_tokenizer"}, "input format 'generic_tokenizer'"),
        ({"output": "matxin"}, "output format 'matxin'"),
        ({"output": "conllu=v1"}, "output option 'v1'"),
        ({"data": conllu(tree(CONTROL)) + "1\tx\n"}, "data:8: "),
        ({"data": conllu(tree(CONTROL)), "tokenizer": ""}, "without 'tokenizer'"),
        ({"data": conllu(tree(CONTROL)).replace("\t", "  "), "tokenizer": ""}, "is CoNLL-U"),
        ({"data": conllu(tree(CONTROL)).replace("1\tAnn", "Ann"), "tokenizer": ""}, "is CoNLL-U"),
        ({"data": "a\0b", "tokenizer": ""}, "NUL"),
        ({"data": b"ok\ncaf\xe9"}, "Line 2 of a parameter is not in UTF-8"),
        ({"data": "a\n" + "a " * 1001, "input": "horizontal"}, "data:2: this sentence has 1,001"),
        ({"data": "Ann, " * 600, "tokenizer": "presegmented"}, "limit is 1,000"),
    ],
)
def test_a_refusal_is_plain_text_that_names_the_cause(server, parameters, named):
    refusal = reply(server.begin(**{"data": "", **parameters}))
    assert (refusal.status, refusal.headers.get_content_type()) == (400, "text/plain")
    assert named in refusal.text


def test_malformed_requests(server):
    assert server.request("/process?tagger").text == "The parameter 'data' is required.\n"
    assert "Content-Type 'application/json'" in server.post("/process", data="a").text
    broken = server.request("/process", "--a\r\n", {"Content-Type": "multipart/form-data"})
    assert (broken.status, "multipart" in broken.text) == (400, True)
    assert server.request("/nothing").status == 404


def test_the_options_of_a_repeated_tokenizer_add_up(server):
    for query, body in (("?tokenizer=ranges", "tokenizer="), ("", "tokenizer=ranges&tokenizer=")):
        answer = server.request(f"/process{query}", f"{body}&data=Hello").json()
        assert "TokenRange=0:5" in answer["result"]


def test_the_language_is_told_unless_it_is_named(server):
    german = "Dies ist ganz bestimmt kein englischer Satz, sondern ein deutscher \ufffd."
    for model in ("", "en-fast"):
        refusal = reply(server.begin(german, model=model, **ALL_STEPS))
        assert (refusal.status, "text is in German" in refusal.text) == (400, True)
    for model in ("en", "english-lines-ud-2.17-251125"):
        assert "nsubj" in server.result(f"{german} Ann sang.", model=model, **ALL_STEPS)
    mixed = f"{'Ann wants to sing with the others. ' * 5}\n\n{german[:-3]}."
    expected = udgraph.load("en-fast")(mixed)
    assert expected[-1].words[0].feats == "Foreign=Yes"
    assert server.result(mixed, **ALL_STEPS) == "# newdoc\n" + conllu(*expected)
