"""Every caller of the pipeline gives the same sentences. `tests/corpus` holds Ray to them too."""

import json
from urllib.parse import urlencode

import pytest
import spacy

import udgraph
from support.serving import ALL_STEPS, serving

TEXT = (
    "Ann doesn't want to sing, but she walked re: the inter-\nnational deal  outta Oslo.\n\n"
    "Mae'r tywydd yn braf heddiw, ac rydyn ni'n mynd i'r traeth gyda'r plant.\n\n"
    + "The clerk who served us said that prices would rise. " * 60
    + "\n"
)


def lines(conllu):
    """Each caller names documents and numbers sentences in its own way."""
    return [line for line in conllu.splitlines() if not line.startswith(("# sent_id", "# newdoc"))]


@pytest.fixture(scope="module")
def expected():
    return lines("".join(sentence.to_conllu() for sentence in udgraph.load("en-fast")(TEXT)))


def test_the_command_on_a_stream(run, expected):
    assert "# lang = cy" in expected
    assert lines(run("parse", "-m", "en-fast", stdin=TEXT).stdout) == expected


def test_a_corpus_on_two_cores(run, tmp_path, expected):
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": TEXT}))
    run("parse", "-m", "en-fast", "texts.jsonl", "-j", 2, "-o", "parsed/")
    assert lines((tmp_path / "parsed/texts-000000.conllu").read_text()) == expected


def test_spacy(expected):
    nlp = spacy.blank("xx")
    nlp.add_pipe("udgraph_parser", config={"model": "en-fast"})
    assert lines("".join(sentence.to_conllu() for sentence in nlp(TEXT)._.udgraph)) == expected


def test_the_service(expected):
    with serving("-m", "en-fast") as server:
        reply = server.request("/process", urlencode({"data": TEXT, **ALL_STEPS}))
    assert lines(reply.json()["result"]) == expected
