import json
import os
import signal
import subprocess
import time

import psutil
import pytest
from common import COMMAND
from notation import CONTROL, conllu, from_conllu, tree

import udgraph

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
