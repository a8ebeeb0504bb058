"""Origins, limits, starting and stopping. No test is timed: each waits for a state."""

import json
import os
import signal
import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
from starlette.exceptions import HTTPException

import udgraph
from support.serving import ALL_STEPS, FORM, HOST, reply, serving
from tests.notation import conllu
from udgraph.conllu.ranges import write_ranges
from udgraph.serve.routes.gate import LARGE_REQUESTS, Gate, log_fault

SENTENCES = "Ann doesn't want to sing. The cafe\u0301 that Dr. Bob likes closed\r\nin May! "
ENDLESS = SENTENCES * 12_000
"""One paragraph, which would take the best part of a minute."""


@pytest.fixture(scope="module")
def limited():
    with serving("-m", "en-fast", "--max-size", 2_000_000, "--max-queue", 2) as server:
        yield server
        with closing(server.begin(ENDLESS, **ALL_STEPS)):
            server.wait_for_requests(1)
            server.process.send_signal(signal.SIGINT)
            with pytest.raises(ConnectionError):  # It takes no new request.
                server.wait_for_requests(0)
            server.process.send_signal(signal.SIGINT)  # This one stops it at once, and quietly.
        assert server.process.communicate()[1] == ""


def test_an_offer_to_upgrade_is_ignored_on_every_request_of_a_connection(server):
    offer = FORM | {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    with closing(HTTPConnection(HOST, server.port)) as connection:
        for body in (b"tokenizer&data=Hello", iter([b"tokenizer&da", b"ta=Hello"])):
            connection.request("POST", "/process", body, offer)
            assert "1\tHello\t" in json.load(connection.getresponse())["result"]
        connection.request("GET", "/health", headers=offer)
        assert json.load(connection.getresponse())["status"] == "ok"


LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": socket.gethostname()}, 200),
        ({"Host": "lab.example:9000"}, 200),
        ({"Origin": "https://lab.example", "Sec-Fetch-Site": "cross-site"}, 200),
        ({"Origin": "http://lab.example"}, 403),
        ({"Origin": "https://lab.example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "other.test:9000", "Origin": "http://other.test:9000"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Host": "notlocalhost"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        (LINK, 403),
    ],
    ids=str,
)
def test_only_its_origin_and_the_allowed_ones_may_call_it(server, headers, status):
    answer = server.request("/process?data=Hello&tokenizer", headers=headers)
    assert (answer.status, "--allow-origin" in answer.text) == (status, status == 403)
    is_shared = headers.get("Origin") == "https://lab.example"
    assert ("Access-Control-Allow-Origin" in answer.headers) == is_shared


def test_a_link_opens_the_page_and_an_allowed_origin_passes_its_preflight(server):
    assert server.request("/", headers=LINK).status == 200
    assert server.request("/", headers=LINK | {"Sec-Fetch-Dest": "iframe"}).status == 403
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-a"}
    for origin, allowed in (("https://lab.example",) * 2, ("https://other.test", None)):
        answer = server.request("/frames", headers=asking | {"Origin": origin}, method="OPTIONS")
        assert answer.headers["Access-Control-Allow-Origin"] == allowed
    with pytest.raises(udgraph.InputError, match="not an origin"):
        udgraph.run_server(port=0, allow_origins="lab.example/page")


def test_it_listens_on_loopback_only(limited):
    sockets = psutil.Process(limited.process.pid).net_connections()
    assert [s.laddr for s in sockets if s.status == "LISTEN"] == [(HOST, limited.port)]


def test_a_port_in_use_is_named(limited, run):
    assert f"port {limited.port}: " in run("serve", "--port", limited.port, status=1).stderr


def test_too_large_a_request_is_refused_before_it_is_sent(limited):
    refusal = limited.request("/process", b"", FORM | {"Content-Length": "2000001"})
    assert (refusal.status, "2,000,000 bytes" in refusal.text) == (413, True)
    assert limited.request("/enhance", iter([b"x" * 1_500_000] * 2)).status == 413  # In chunks.
    refusal = limited.request("/process?data=" + "x" * 500_000)
    assert (refusal.status, "POST" in refusal.text) == (413, True)


def test_a_client_that_reads_only_after_sending_gets_its_413(limited):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(f"{limited.url}/process", b"data=" + b"x" * 30_000_000)


def test_long_requests_hold_up_no_short_one_and_end_with_their_clients(limited):
    first = limited.begin(ENDLESS, **ALL_STEPS)
    limited.wait_for_requests(1)
    for _ in range(5):
        assert "nsubj:xsubj" in limited.result("Ann wants to sing.", **ALL_STEPS)
    assert limited.requests() == 1
    second = limited.send("/analyse", f'{{"text": "{"Ann sang. " * 100_000}"}}')
    limited.wait_for_requests(2)
    refusal = reply(limited.begin("Hello", **ALL_STEPS))
    assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
    first.close()
    second.close()
    limited.wait_for_requests(0)


def test_unfinished_uploads_take_no_place_in_the_queue(limited):
    stalled = [
        limited.send("/process", b"data=", FORM | {"Content-Length": "99"}) for _ in range(3)
    ]
    assert "Hello" in limited.result("Hello", tokenizer="")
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


def test_bad_arguments_are_refused_before_it_starts():
    with pytest.raises(udgraph.InputError, match="jobs must be at least 1"):
        udgraph.run_server(port=0, jobs=0)
    with pytest.raises(udgraph.WrongTypeError, match="port"):
        udgraph.run_server(port="80")
    with socket.create_server((HOST, 0)) as taken, pytest.raises(udgraph.UdgraphError, match="use"):
        udgraph.run_server(port=taken.getsockname()[1])
