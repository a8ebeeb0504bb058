"""The library behaves as Python users expect."""

import contextlib
import copy
import dataclasses
import io
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

import udgraph
from tests.notation import CONTROL, GAPPING, RELATIVE, conllu, tree
from udgraph import InputError, LimitError, ModelError, UdgraphError, UdgraphWarning
from udgraph.parallel import in_order, usable_workers

TREE = tree(CONTROL)


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, text=True, env=os.environ | environment)


def forms(words):
    return " ".join(word.form for word in words)


def test_every_name_can_be_had_without_the_extras():
    output = python(
        "import pydoc, sys\n"
        "extras = 'spacy stanza networkx pandas ray torch transformers onnx ufal'\n"
        "sys.modules.update(dict.fromkeys(extras.split()))\n"
        "from udgraph import *\n"
        "print(pydoc.render_doc('udgraph', renderer=pydoc.plaintext))\n"
        "try: to_spacy([])\n"
        "except UdgraphError as error: print(error)"
    )
    assert "to_spacy(sentences" in output
    assert 'pip install ".[spacy]"' in output


def test_telemetry_is_off_when_onnx_runtime_starts():
    script = (
        "import os, sys\n"
        "def hook(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        print(os.environ['ORT_DISABLE_TELEMETRY'])\n"
        "sys.addaudithook(hook)\n"
        "from udgraph.parse.pipeline import ParseOptions, Pipeline\n"  # As a worker does.
        "Pipeline(ParseOptions(('en-fast',))).open()"
    )
    assert python(script, ORT_DISABLE_TELEMETRY="") == "1\n"


def test_a_parser_goes_to_other_processes(english):
    texts = ["Ann wants to sing.", "She lives in Oslo."]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        results = pool.map(english, texts)
    assert results == list(map(english, texts))
    assert results[0][0].words[0].parent.form == "wants"
    assert len(pickle.dumps(english)) < 1000


def test_a_pickled_parser_finds_its_folders_from_anywhere(format_1, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(format_1, tmp_path / "models"))
    parser = udgraph.load("parser", profile="profile")
    pickled = pickle.dumps(parser)
    monkeypatch.chdir(tmp_path)
    first = pickle.loads(pickled)
    assert first("Ann wants to sing.") == parser("Ann wants to sing.")
    assert pickle.loads(pickled)._pipeline is first._pipeline
    os.utime(tmp_path / "models/parser", (0, 0))  # As training it again would.
    assert pickle.loads(pickled)._pipeline is not first._pipeline


def test_threads_share_a_parser(english, examples):
    texts = [sentence.text for sentence in udgraph.read(examples / "gold.conllu")] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(english, texts)) == list(map(english, texts))


def test_enhance_takes_a_path_and_one_name(examples):
    path = examples / "system.conllu"
    expected = udgraph.enhance(udgraph.read(path), only=["case"])
    assert udgraph.enhance(path, only="case") == expected != udgraph.enhance(str(path))


def test_write_takes_a_stream_and_works_in_a_notebook():
    stream = io.StringIO()
    udgraph.write([TREE], stream)
    with contextlib.redirect_stdout(stream):  # Like a notebook's, it has no bytes beneath it.
        udgraph.write([TREE])
    assert stream.getvalue() == TREE.to_conllu() * 2 == conllu(TREE, TREE)


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(None)" for name in ("read", "write", "enhance", "frames", "compchain")),
        *(f"{name}(None)" for name in ("to_networkx", "to_pandas", "Sentence")),
        "read('x', on_invalid=1)",
        "write('out.conllu', [TREE])",
        "write([TREE], io.BytesIO())",
        "enhance(TREE)",
        "enhance(['Ann sings.'])",
        "enhance([TREE], None)",
        "enhance([TREE], only=1)",
        "enhance([TREE], threshold='0.5')",
        "evaluate([TREE], None)",
        "frames(['Ann sings.'])",
        "load(1)",
        "load(language=['en'])",
        "parser(None)",
        "parser(b'Ann sings.')",
        "parser('Ann sings.', None)",
        "parser.reparse(None)",
    ],
)
def test_a_wrong_type_says_what_was_expected(english, call):
    names = {name: getattr(udgraph, name) for name in udgraph.__all__}
    with pytest.raises(UdgraphError, match=r"must be .+, not \w+\.") as caught:
        eval(call, names | {"parser": english, "TREE": TREE, "io": io})
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    "call", ["frames(EMPTY)", "enhance([EMPTY])", "compchain(EMPTY)", "evaluate([EMPTY], [EMPTY])"]
)
def test_a_sentence_without_words_is_refused(call):
    with pytest.raises(InputError, match="there are no words"):
        eval(f"udgraph.{call}", {"udgraph": udgraph, "EMPTY": udgraph.Sentence([])})


def test_subclasses_tell_the_causes_apart(english):
    with pytest.raises(InputError):
        list(udgraph.read("missing.conllu"))
    with pytest.raises(InputError):
        udgraph.evaluate([TREE], [tree(RELATIVE)])
    with pytest.raises(ModelError):
        udgraph.enhance([TREE], "missing")
    with pytest.raises(LimitError):
        english("a " * 4001, "words")


def test_a_word_knows_its_tree():
    the, boy, who, lived, sleeps = tree(RELATIVE).words
    assert (boy.head, boy.parent, sleeps.parent) == (5, sleeps, None)
    assert (boy.children, who.children) == ([the, lived], [])
    assert forms(boy.subtree) == "the boy who lived"
    assert boy.incoming == boy.outgoing == []
    sleeps.head = 2
    assert forms(boy.subtree) == "the boy who lived sleeps"


def test_a_word_knows_its_graph():
    (sentence,) = udgraph.enhance([tree(GAPPING)])
    likes, bob, gap = sentence.words[1], sentence.words[4], sentence.empty_nodes[0]
    assert bob.incoming == [(gap, bob, "nsubj")]
    assert likes.incoming == [(None, likes, "root")]
    assert forms(edge.dependent for edge in gap.outgoing) == "and Bob coffee"
    assert gap.incoming[0].head is likes


def test_words_are_linked_wherever_they_come_from(english, tmp_path):
    udgraph.write([TREE], tmp_path / "file")
    sentences = [
        *udgraph.read(tmp_path / "file"),
        *udgraph.enhance(tmp_path / "file"),
        *english("Ann wants to sing"),
        *english(conllu(TREE), "conllu"),
        *english.reparse([TREE]),
        *(TREE.copy(), copy.deepcopy(TREE), pickle.loads(pickle.dumps(TREE))),
    ]
    assert all(sentence.words[0].parent is sentence.words[1] for sentence in sentences)
    alone = dataclasses.replace(TREE.words[0])
    assert (alone, len(dataclasses.asdict(alone))) == (TREE.words[0], 11)
    with pytest.raises(UdgraphError, match="knows no sentence"):
        alone.parent  # noqa: B018


def test_more_is_submitted_when_a_cluster_grows():
    submitted, cores = [], [1]

    def submit(item):
        submitted.append(future := Future())
        future.set_result(item)
        return future

    results = in_order(submit, range(100), lambda: cores[0])
    assert (next(results), len(submitted)) == (0, 3)
    cores[0] = 10
    assert (next(results), len(submitted)) == (1, 22)
    cores[0] = 1
    assert list(results) == list(range(2, 100))


def test_windows_gets_the_workers_that_it_allows():
    with pytest.warns(UdgraphWarning, match="61"):
        assert usable_workers(64, "win32") == 61
    assert usable_workers(64, "linux") == 64
