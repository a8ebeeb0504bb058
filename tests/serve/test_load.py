"""Limits, sharing the workers, and stopping. No test is timed: each waits for a state."""

import asyncio
import os
import signal
import socket
import urllib.error
import urllib.request
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import psutil
import pytest
from starlette.exceptions import HTTPException

import udgraph
from support.serving import ALL_STEPS, FORM, HOST, reply, serving
from tests.notation import conllu
from udgraph.conllu.ranges import write_ranges
from udgraph.serve.routes import inputs
from udgraph.serve.routes.gate import LARGE_REQUESTS, Gate, log_fault
from udgraph.serve.routes.udpipe_output import OutputFormat
from udgraph.serve.served import ServedModels
from udgraph.serve.work.excerpts import excerpts, joined
from udgraph.serve.work.scheduler import Scheduler
from udgraph.serve.work.slices import results
from udgraph.serve.work.tasks import Finish, ParseText, backend
from udgraph.serve.work.workers import Worker

SENTENCES = "Ann doesn't want to sing. The cafe\u0301 that Dr. Bob likes closed\r\nin May! "
LINES = "Floods close roads\n- Open the lid\n- Add two eggs\nIt is an inter-\nnational firm.\n"
ENDLESS = SENTENCES * 12_000
"""One paragraph, which would take the best part of a minute."""


@pytest.fixture(scope="module")
def server():
    with serving("-m", "en-fast", "--max-size", 2_000_000, "--max-queue", 2) as server:
        yield server
        with closing(server.begin(ENDLESS, **ALL_STEPS)):
            server.wait_for_requests(1)
            server.process.send_signal(signal.SIGINT)
            with pytest.raises(ConnectionError):  # It takes no new request.
                server.wait_for_requests(0)
            server.process.send_signal(signal.SIGINT)  # This one stops it at once, and quietly.
        assert server.process.communicate()[1] == ""


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [own.laddr for own in sockets if own.status == "LISTEN"] == [(HOST, server.port)]


def test_a_port_in_use_is_named(server, run):
    assert f"port {server.port}: " in run("serve", "--port", server.port, status=1).stderr


def test_too_large_a_request_is_refused_before_it_is_sent(server):
    refusal = server.request("/process", b"", FORM | {"Content-Length": "2000001"})
    assert (refusal.status, "2,000,000 bytes" in refusal.text) == (413, True)
    assert server.request("/enhance", iter([b"x" * 1_500_000] * 2)).status == 413  # In chunks.
    refusal = server.request("/process?data=" + "x" * 500_000)
    assert (refusal.status, "POST" in refusal.text) == (413, True)


def test_a_client_that_reads_only_after_sending_gets_its_413(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(f"{server.url}/process", b"data=" + b"x" * 30_000_000)


def test_long_requests_hold_up_no_short_one_and_end_with_their_clients(server):
    first = server.begin(ENDLESS, **ALL_STEPS)
    server.wait_for_requests(1)
    for _ in range(5):
        assert "nsubj:xsubj" in server.result("Ann wants to sing.", **ALL_STEPS)
    assert server.requests() == 1
    second = server.send("/analyse", f'{{"text": "{"Ann sang. " * 100_000}"}}')
    server.wait_for_requests(2)
    refusal = reply(server.begin("Hello", **ALL_STEPS))
    assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
    first.close()
    second.close()
    server.wait_for_requests(0)


def test_unfinished_uploads_take_no_place_in_the_queue(server):
    stalled = [server.send("/process", b"data=", FORM | {"Content-Length": "99"}) for _ in range(3)]
    assert "Hello" in server.result("Hello", tokenizer="")
    for connection in stalled:
        connection.close()


def test_large_requests_cannot_crowd_out_small_ones():
    gate = Gate(max_size=100_000, max_queue=100)
    with gate.admitted(100_000):
        gate._bytes *= LARGE_REQUESTS
        gate.check(100)
        with pytest.raises(HTTPException, match="503"):
            gate.check(50_000)


def test_a_fault_is_logged_without_its_message(caplog):
    word = "confidential"
    try:
        {}[word]
    except KeyError as error:
        log_fault(error)
    assert "KeyError" in caplog.text
    assert word not in caplog.text


def test_workers_give_the_librarys_result_outlive_a_death_and_finish_on_sigterm(english):
    text = SENTENCES * 60
    expected = "# newdoc\n" + conllu(*map(write_ranges, english(text)))
    with serving("-m", "en-fast", "-j", 2, start_new_session=True) as server:
        children = psutil.Process(server.process.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        assert len(workers) == 2
        workers[0].kill()
        texts = [f"Ann bought {number} books." for number in range(2, 30)]
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda text: server.result(text, **ALL_STEPS), texts))
        assert answers == ["# newdoc\n" + conllu(*english(text)) for text in texts]

        running = server.begin(text, **ALL_STEPS | {"tokenizer": "ranges"})
        server.wait_for_requests(1)
        os.killpg(server.process.pid, signal.SIGTERM)  # As a service manager does.
        assert reply(running).json()["result"] == expected
        assert (server.process.communicate()[1], server.process.returncode) == ("", 0)
        assert not workers[1].is_running()


@dataclass(frozen=True)
class Count:
    """Gives each item the size of its batch."""

    kind: str = "count"

    def prepare(self):
        pass

    def __call__(self, items):
        if "bad" in items:
            raise udgraph.InputError("bad")
        return [(item, len(items)) for item in items]


class Fragile(Worker):
    async def run(self, task, slices):
        if ["fatal"] in slices:
            raise BrokenExecutor
        return await super().run(task, slices)


def scheduled(*requests):
    """Each request is a function of the scheduler. All arrive at once."""

    async def collect(slices):
        return [result async for results in slices for result in results]

    async def main():
        scheduler = Scheduler([Fragile(is_process=False)])
        asked = [asyncio.create_task(collect(request(scheduler))) for request in requests]
        feeding = asyncio.create_task(scheduler.run())
        outcomes = await asyncio.gather(*asked, return_exceptions=True)
        feeding.cancel()
        return outcomes

    return asyncio.run(main())


def counting(*items, kind="count"):
    return lambda scheduler: scheduler.map(Count(kind), list(items), len)


def test_waiting_requests_of_one_kind_share_a_batch():
    outcomes = scheduled(counting("a"), counting("b", kind="other"), counting("c", "d"))
    assert outcomes == [[("a", 3)], [("b", 1)], [("c", 3), ("d", 3)]]


@pytest.mark.parametrize(
    ("item", "error"), [("bad", udgraph.InputError), ("fatal", BrokenExecutor)]
)
def test_a_request_that_fails_spares_its_batch(item, error):
    before, failed, after = scheduled(counting("a"), counting(item), counting("b"))
    assert (before, type(failed), after) == ([("a", 1)], error, [("b", 1)])


@pytest.mark.parametrize("model", ["en-fast", "multi"])
@pytest.mark.parametrize("text", [SENTENCES * 120, LINES * 120, "a\n" * 4000], ids=len)
def test_excerpts_give_the_very_tokens_of_the_whole(model, text):
    native = backend(ServedModels([model]).find("en"))
    parts = excerpts(whole := native.mend(text))
    assert len(parts) > 3
    assert [joined(whole, native.mended_tokens(parts))] == native.tokens([text])


@pytest.mark.parametrize(
    "middle", [SENTENCES * 40, LINES * 40, "a" * 5000], ids=["prose", "lines", "a huge word"]
)
def test_a_paragraph_in_slices_parses_as_a_whole_one(monkeypatch, middle):
    monkeypatch.setattr(Scheduler, "slice_size", lambda *_: 100)
    text = f"Short.\n\n{middle}\n\nAnd short."
    task = ParseText(ServedModels(["en-fast"]).default, Finish(OutputFormat(ranges=True), None))
    (written,) = scheduled(lambda own: results(own, task, inputs.passages(text, "")))
    trees = udgraph.load("en-fast", enhance=False)(text)
    assert OutputFormat().joined([own.rendered for own in written]) == conllu(
        *map(write_ranges, trees)
    )


def test_bad_arguments_are_refused_before_it_starts():
    with pytest.raises(udgraph.InputError, match="jobs must be at least 1"):
        udgraph.run_server(port=0, jobs=0)
    with pytest.raises(udgraph.WrongTypeError, match="port"):
        udgraph.run_server(port="80")
    with socket.create_server((HOST, 0)) as taken, pytest.raises(udgraph.UdgraphError, match="use"):
        udgraph.run_server(port=taken.getsockname()[1])
