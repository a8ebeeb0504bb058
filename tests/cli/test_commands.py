import os
import subprocess
import sys

import pytest

from support.corpora import COMMAND
from tests.notation import CONTROL, REPORTED, conllu, from_conllu, tree
from udgraph import UdgraphError
from udgraph.errors import require_extra

GOOD = conllu(tree(CONTROL))
BAD = GOOD + conllu(tree(REPORTED.replace("0:root", "5:root"), "broken")) + GOOD


@pytest.mark.parametrize("command", ["parse", "enhance", "frames", "show"])
def test_empty_input_gives_empty_output(run, command):
    assert run(command).stdout == ""


@pytest.mark.parametrize("command", ["parse", "enhance", "chains", "frames", "show"])
def test_a_missing_file(run, command):
    assert "nothing.conllu: no such file" in run(command, "nothing.conllu", status=1).stderr.lower()


@pytest.mark.parametrize(
    "arguments", ["enhance --only x", "enhance -j 0", "evaluate - -", "show -o x.png", "frob"]
)
def test_bad_usage(run, arguments):
    assert "Usage:" in run(*arguments.split(), status=2).stderr


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(UdgraphError, match=r'pip install ".\[udpipe\]"'):
        require_extra("udpipe", "This", "absent.module")


def test_a_failed_run_leaves_the_output_as_it_was(run, tmp_path):
    (tmp_path / "out").write_text(GOOD)
    assert (
        "<stdin>:11: sentence 'broken'" in run("enhance", "-o", "out", stdin=BAD, status=1).stderr
    )
    assert [file.read_text() for file in tmp_path.iterdir()] == [GOOD]


def test_the_output_may_be_the_input(run, tmp_path):
    (tmp_path / "file").write_text(GOOD)
    run("enhance", "file", "-o", "file")
    assert (tmp_path / "file").read_text() == run("enhance", stdin=GOOD).stdout != GOOD


@pytest.mark.parametrize("command", ["enhance", "frames", "show", "chains --json"])
def test_skip_invalid_lists_what_it_skips(run, command):
    result = run(*command.split(), "--skip-invalid", stdin=BAD)
    assert result.stdout == run(*command.split(), stdin=GOOD * 2).stdout
    assert "skipped <stdin>:11" in result.stderr


@pytest.mark.parametrize("command", ["enhance", "enhance -j 2", "show", "frames"])
def test_a_closed_pipe_ends_quietly(tmp_path, command):
    (tmp_path / "file").write_text(GOOD * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *command.split(), tmp_path / "file"], **pipes) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk(run):
    assert "No space left" in run("enhance", "-o", "/dev/full", stdin=GOOD, status=1).stderr


def test_messages_carry_no_terminal_escapes(run):
    assert "\x1b" not in run("enhance", "\x1b[31m[red]", status=1).stderr


def test_several_files_are_numbered_through(run, tmp_path, validate):
    (tmp_path / "a.txt").write_text("It rains.")
    sentences = from_conllu(run("parse", "a.txt", "-", "--no-enhance", stdin="It pours.").stdout)
    assert [(s.sent_id, s.words[0].deps) for s in sentences] == [("1", "_"), ("2", "_")]
    assert validate(sentences) == []


def test_models_marks_what_is_not_for_commercial_use(run):
    lines = {
        line.split()[0].rstrip(","): line for line in run("models").stdout.splitlines() if line
    }
    assert "not for commercial use" in lines["bg_btb"]
    assert "not for commercial use" not in lines["en"] + lines["universal"]
    assert "unmeasured" in lines["ar"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["numpy", "rich"]),
        (["parse", "-m", "en-fast"], ["torch", "huggingface_hub", "lightgbm", "pandas"]),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "udgraph", *arguments]
    log = subprocess.run(command, input="Ann sings.", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "udgraph.cli" in imported
    assert imported.isdisjoint(unwanted)
