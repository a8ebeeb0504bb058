"""A mistyped command loses no file."""

import gzip
import os
import pty
import shutil
import subprocess
import warnings

import pytest

import udgraph
from support.corpora import COMMAND
from tests.notation import CONTROL, conllu, tree
from udgraph import UdgraphError, UdgraphWarning
from udgraph.outputs import Format, prepare_file

GOOD = conllu(tree(CONTROL))
ROWS = GOOD.split("\n", 2)[2]


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.conllu").write_text(GOOD)
    return tmp_path / "gold.conllu"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("evaluate a b --report", "gold.conllu"),
        ("frames a -o", "gold.conllu"),
        ("show a -o", "gold.svg"),
        ("study a b -o . --treebanks", "index.html"),
        ("deepen --depth 2 gold.conllu -o", "gold.conllu"),
    ],
)
def test_no_command_replaces_a_treebank(run, tmp_path, command, name):
    """The inputs are missing, so the refusal also shows that no work came first."""
    (tmp_path / name).write_text(GOOD)
    assert "would be lost" in run(*command.split(), name, status=1).stderr
    assert (tmp_path / name).read_text() == GOOD


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bare", ROWS.encode()),
        ("spaces", ROWS.replace("\t", " ").encode()),
        ("utf-16", GOOD.encode("utf-16")),
        ("packed.gz", gzip.compress(GOOD.encode())),
        ("cut.conllu.gz", gzip.compress(GOOD.encode())[:20]),
        ("plus", b"# global.columns = ID FORM\n1\tGo\n"),
    ],
    ids=range(6),
)
def test_a_treebank_is_known_by_its_content(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UdgraphError, match="is a CoNLL-U file"):
        prepare_file(tmp_path / name, Format.HTML)


@pytest.mark.parametrize("chosen", ["text", "tsv"])
def test_a_table_may_replace_a_table_whatever_its_name(run, gold, chosen):
    for _ in range(2):
        result = run("frames", gold, "--format", chosen, "-o", "frames.conllu")
        assert "its name says CoNLL-U" in result.stderr


def test_an_extension_of_another_format_gets_a_warning(run, gold, tmp_path):
    assert "gets HTML" in run("evaluate", gold, gold, "--report", "t.tex").stderr
    assert "<html" in (tmp_path / "t.tex").read_text()
    with pytest.warns(UdgraphWarning, match="says TSV"):
        prepare_file(tmp_path / "out.tsv.gz", Format.CONLLU)
    with warnings.catch_warnings(action="error"):
        for name in ("out.conllu.xz", "out.txt", "out"):
            prepare_file(tmp_path / name, Format.CONLLU)


@pytest.mark.parametrize("command", ["parse", "enhance", "frames", "deepen --depth 2"])
def test_a_read_only_file_is_refused_before_any_work(run, gold, command):
    gold.chmod(0o444)
    assert "read-only" in run(*command.split(), "missing", "-o", gold, status=1).stderr
    with pytest.raises(UdgraphError, match="read-only"):
        udgraph.write([], gold)
    assert gold.read_text() == GOOD


def test_skipped_sentences_are_not_lost_in_place(run, gold):
    run("enhance", gold, "--skip-invalid", "-o", gold)
    gold.write_text(mixed := GOOD + GOOD.replace("\t0\t", "\t1\t"))
    assert "would lose" in run("enhance", gold, "--skip-invalid", "-o", gold, status=1).stderr
    assert gold.read_text() == mixed


def test_a_profile_does_not_replace_a_parser(run, format_1, examples, tmp_path):
    shutil.copytree(format_1 / "parser", tmp_path / "model")
    result = run("train", "enhancer", examples / "gold.conllu", "-o", "model", status=1)
    assert "would be lost" in result.stderr
    assert udgraph.load(tmp_path / "model", enhance=False)("Ann sings.")


def test_a_trailing_slash_means_a_folder(run, format_1, gold, tmp_path):
    (tmp_path / "a.txt").write_text("Ann sings.")
    parse = "parse", "-m", format_1 / "parser", "--no-enhance"
    run(*parse, "a.txt", "-o", "out.conllu/")
    assert "Ann" in (tmp_path / "out.conllu/a.conllu").read_text()
    assert "Name them" in run(*parse, "-o", "piped/", stdin="Ann sings.", status=1).stderr
    assert "names a folder" in run("enhance", gold, "-o", "new/", status=1).stderr
    assert not (tmp_path / "new").exists()


def test_what_a_killed_run_left_goes_with_the_next(run, gold, tmp_path):
    ours, others = [".out.123.partial", ".written.7.partial"], [".else.123.partial", ".out.partial"]
    for name in ours + others:
        (tmp_path / name).write_text("half")
    run("frames", gold, "-o", "out")
    udgraph.write([], tmp_path / "written")
    assert sorted(file.name for file in tmp_path.glob(".*")) == others


def test_the_longest_name_can_be_written(tmp_path):
    udgraph.write([tree(CONTROL)], tmp_path / ("x" * 255))
    assert [file.read_text() for file in tmp_path.iterdir()] == [GOOD]


@pytest.mark.parametrize(
    ("command", "notices"),
    [
        ("enhance -l bg", 1),
        ("frames -l it", 1),
        ("parse -l uk", 1),
        ("parse --profile bg", 1),
        ("enhance -l en", 0),
    ],
)
def test_a_terminal_hears_once_of_a_non_commercial_licence(command, notices):
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *command.split()], input=b"", stderr=theirs, check=True)
    os.write(theirs, b"end")
    heard = b""
    while not heard.endswith(b"end"):
        heard += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert heard.count(b"not for commercial use") == notices


def test_a_log_hears_of_no_licence(run):
    assert run("enhance", "-l", "bg").stderr == ""
