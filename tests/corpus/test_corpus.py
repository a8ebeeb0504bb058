import gzip
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import udgraph
from support.corpora import COMMAND
from tests.notation import CONTROL, conllu, from_conllu, tree

PARAGRAPH = "Ann wants to sing. The boy who lived in Oslo said that it rains. "


@pytest.fixture
def parse(format_1):
    return ["parse", "-m", str(format_1 / "parser"), "--no-enhance"]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus/sub").mkdir(parents=True)
    for number in range(30):
        (tmp_path / f"corpus/sub/{number:02}.txt").write_text(f"Part {number}. " + PARAGRAPH * 60)
    return tmp_path / "corpus"


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def started(arguments, output, **options):
    """The command, once it has written its first part."""
    command = [*COMMAND, *arguments, "-o", output]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
    while not any(output.rglob("*.conllu")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process


def test_workers_do_not_change_the_result(run, parse):
    text = (PARAGRAPH + "\n\n") * 1200
    assert run(*parse, "-j", 2, stdin=text).stdout == run(*parse, stdin=text).stdout
    trees = conllu(*(tree(CONTROL, f"s{number}") for number in range(4000)))
    assert run("enhance", "-j", 2, stdin=trees).stdout == run("enhance", stdin=trees).stdout


def test_json_lines_skip_and_report_bad_documents(run, parse, tmp_path, validate):
    good = [json.dumps({"id": name, "text": "Ann sings."}).encode() for name in ("a b/c", 7)]
    (tmp_path / "in.jsonl").write_bytes(
        b"\n".join([good[0], b"{", b'{"text": "\xff"}', b"[]", good[1]])
    )
    for _ in range(2):
        message = run(*parse, "in.jsonl", "-o", "out", status=1).stderr
        assert all(f"line {number}:" in message for number in (2, 3, 4))
    sentences = list(udgraph.read(tmp_path / "out/in-000000.conllu"))
    assert [s.comment("newdoc id") for s in sentences if s.starts_paragraph] == ["a b/c", "7"]
    assert validate(sentences) == []
    assert from_conllu(run(*parse, "in.jsonl", status=1).stdout) == sentences


def test_a_killed_run_resumes_to_the_same_bytes(run, parse, corpus, tmp_path):
    run(*parse, corpus, "-o", "calm")
    with started([*parse, corpus], tmp_path / "out") as process:
        process.kill()
    first = tmp_path / "out/sub/00.conllu"
    assert len(list(first.parent.glob("*.conllu"))) < 30
    run(*parse, corpus, "-o", "out", "-j", 2)
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")
    written = first.stat().st_mtime_ns
    run(*parse, corpus, "-o", "out")
    assert first.stat().st_mtime_ns == written


def test_a_resumed_run_notices_changes(run, parse, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("Ann sings.")
    run(*parse, "in", "-o", "out")
    assert "another model" in run("parse", "in", "-o", "out", status=1).stderr
    assert "another --input" in run(*parse, "in", "-o", "out", "--input", "lines", status=1).stderr
    (tmp_path / "in/a.txt").write_text("Bob sings.")
    assert "has changed" in run(*parse, "in", "-o", "out", status=1).stderr
    (tmp_path / "in/a.txt").rename(tmp_path / "in/b.txt")
    assert "nothing in it gives a.conllu" in run(*parse, "in", "-o", "out", status=1).stderr


def folder_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)


def ids(folder):
    return {
        file.stem: [sentence.sent_id for sentence in udgraph.read(file)]
        for file in folder.glob("*.conllu")
    }


@pytest.mark.parametrize(
    ("name", "part"), [("b.txt", "b.conllu"), ("b.jsonl", "b-000000.conllu")], ids=range(2)
)
def test_a_file_that_the_run_did_not_write_is_kept(run, parse, tmp_path, name, part):
    files = {"in/a.txt": "Ann sings.", f"in/{name}": '{"text": "Bob"}', f"out/{part}": "mine"}
    folder_of(tmp_path, files)
    assert "did not write" in run(*parse, "in", "-o", "out", status=1).stderr
    assert list(contents(tmp_path / "out").values()) == [b"mine"]


def test_resuming_mends_what_is_missing_and_keeps_what_was_edited(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{name}.txt": "Ann sings." for name in "abcd"})
    run(*parse, "in", "-o", "out")
    out, whole = tmp_path / "out", contents(tmp_path / "out")
    journal = out / ".udgraph-journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    folder_of(out, {"a.conllu": "", "c.conllu": "corrected", ".a.conllu.9.partial": "half"})
    (out / "b.conllu").unlink()
    assert "c.conllu: this has changed" in run(*parse, "in", "-o", "out").stderr
    assert contents(out) == whole | {Path("c.conllu"): b"corrected"}


def test_a_journal_that_notes_no_outputs_still_opens(run, parse, tmp_path):
    folder_of(tmp_path, {"in/a.txt": "Ann sings.", "in/b.txt": "Bob sings."})
    run(*parse, "in", "-o", "out")
    out, whole = tmp_path / "out", contents(tmp_path / "out")
    journal = out / ".udgraph-journal.jsonl"
    journal.write_text(re.sub(r', "output": "\w+"', "", journal.read_text()))
    assert "output" not in journal.read_text()
    (out / "b.conllu").write_text("")
    written = (out / "a.conllu").stat().st_mtime_ns
    run(*parse, "in", "-o", "out")
    assert (contents(out), (out / "a.conllu").stat().st_mtime_ns) == (whole, written)


def test_a_part_that_is_tried_again_does_not_lose_its_corrections(run, parse, tmp_path):
    folder_of(tmp_path, {"in.jsonl": '{"text": "Ann sings."}\n{'})
    run(*parse, "in.jsonl", "-o", "out", status=1)
    folder_of(tmp_path, {"out/in-000000.conllu": "corrected"})
    assert "would be lost" in run(*parse, "in.jsonl", "-o", "out", status=1).stderr
    assert (tmp_path / "out/in-000000.conllu").read_text() == "corrected"


def test_the_run_goes_on_past_a_cut_archive_and_a_long_name(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{'b' * 250}.txt": "Ann sings.", "in/c.txt": "Bob sings."})
    packed = gzip.compress(b'{"text": "Ann"}\n' * 3)
    (tmp_path / "in/a.jsonl.gz").write_bytes(packed[:-4])
    message = run(*parse, "in", "-o", "out", status=1).stderr
    assert "cannot be unpacked" in message
    assert "File name too long" in message
    assert ids(tmp_path / "out")["c"] == ["c-1"]
    (tmp_path / "in/a.jsonl.gz").write_bytes(packed)
    (tmp_path / f"in/{'b' * 250}.txt").rename(tmp_path / "in/b.txt")
    run(*parse, "in", "-o", "out")
    assert sorted(map(len, ids(tmp_path / "out").values())) == [1, 1, 3]


def test_ids_are_unique_and_only_those_that_collide_change(run, parse, tmp_path):
    twice = '{"id": "x/y", "text": "Ann"}\n' * 2
    folder_of(tmp_path, {"in/x_y.txt": "Ann", "in/y.jsonl": twice, "in/z z.txt": "Ann"})
    run(*parse, "in", "-o", "out")
    first = {"x_y": ["x_y-1"], "y-000000": ["x_y~2-1", "x_y~3-1"], "z z": ["z_z-1"]}
    assert ids(tmp_path / "out") == first
    folder_of(tmp_path, {"in/x y.txt": "Ann"})
    (tmp_path / "out/x_y.conllu").unlink()
    run(*parse, "in", "-o", "out")
    assert ids(tmp_path / "out") == first | {"x y": ["x_y-1"], "x_y": ["x_y~4-1"]}
    assert len({s.sent_id for s in from_conllu(run(*parse, "in").stdout)}) == 5


def test_ids_that_came_with_the_input_are_kept(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{name}.conllu": conllu(tree(CONTROL)) for name in "ab"})
    result = run(*parse, "in", "--input", "conllu")
    assert "also has the sent_id 's1'" in result.stderr
    assert [sentence.sent_id for sentence in from_conllu(result.stdout)] == ["s1", "s1"]


def test_doubtful_input_is_named(run, parse, tmp_path):
    record = '{"text": "Ann"}\n'
    message = run(*parse, stdin=record + "Zo\ufffd\n").stderr
    assert "<stdin>: this looks like JSON Lines" in message
    assert "<stdin>:2: U+FFFD" in message
    assert run(*parse, stdin="{sic} Ann sings.\n").stderr == ""
    folder_of(tmp_path, {"in/a.json": record, "in/b.txt": "Zo\ufffd"})
    (tmp_path / "empty").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path / "empty")
    message = run(*parse, "in", "empty", "-o", "out.tsv").stderr
    causes = "a.json: this looks", "b.txt: U+FFFD", "link: this link", "empty: this folder has no"
    assert [cause for cause in (*causes, "becomes a folder") if cause not in message] == []


def test_a_dead_worker_is_an_error(parse, corpus, tmp_path):
    with started([*parse, corpus, "-j", "2"], tmp_path / "out") as process:
        psutil.Process(process.pid).children()[0].kill()
        assert "a worker died" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_ctrl_c_stops_every_worker(parse, corpus, tmp_path):
    with started([*parse, corpus, "-j", "2"], tmp_path / "out", start_new_session=True) as process:
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert len(workers) == 2
    assert not psutil.wait_procs(workers, timeout=10)[1]


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every address on loopback.
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    cluster.add_node(**node)
    yield cluster
    cluster.shutdown()


def test_ray_gives_the_same_bytes_though_a_worker_is_killed(run, parse, corpus, tmp_path, cluster):
    assert cluster.address.startswith("127.0.0.1:")
    run(*parse, corpus, "-o", "calm")
    with started([*parse, corpus, "--ray", cluster.address], tmp_path / "out") as process:
        busy = []
        while not busy and process.poll() is None:
            ours = psutil.Process().children(recursive=True)
            busy = [child for child in ours if "ray::_call" in " ".join(child.cmdline())]
        busy[0].kill()
        message = process.communicate(timeout=200)[1]
    assert process.returncode == 0, message
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")


def test_a_run_begun_with_the_first_releases_model_and_profile_resumes(run, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("Ann sings.")
    command = "parse", "texts", "-m", "en-fast", "-o", "parsed/"
    run(*command)
    journal = tmp_path / "parsed/.udgraph-journal.jsonl"
    settings, *entries = journal.read_text().splitlines(keepends=True)
    first = {
        "model": "c012fdc0de67e277f9ea75ac360a15f2e595b17e44d49d6a4664c0d6c04e3fc1",
        "profile": "8fe8015b1b761c74fb3b5da4f48f3e712181dd16676942bab8c5ebcf2130a7d1",
    }
    journal.write_text("".join([json.dumps(json.loads(settings) | first), "\n", *entries]))
    (tmp_path / "texts/b.txt").write_text("Bob dances.")
    assert "another model and profile" in run(*command, "--profile", "universal", status=1).stderr
    assert "an earlier release of this model and profile" in run(*command).stderr
    assert (tmp_path / "parsed/b.conllu").exists()
