"""Runs `udgraph serve` on a free loopback port, for its benchmark and its tests."""

import http.client
import json
import re
import subprocess
import time
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from support.corpora import COMMAND

HOST = "127.0.0.1"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-first-run",
]
ALL_STEPS = {"tokenizer": "", "tagger": "", "parser": ""}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Server(NamedTuple):
    process: subprocess.Popen
    port: int

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def send(self, path, body=None, headers=FORM, method=None):
        """The open connection, for `reply`."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=300)
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        return connection

    def request(self, *arguments, **options):
        return reply(self.send(*arguments, **options))

    def post(self, path, **fields):
        return self.request(path, json.dumps(fields), {"Content-Type": "application/json"})

    def begin(self, data, **parameters):
        return self.send("/process", urlencode({"data": data, **parameters}))

    def result(self, data, **parameters):
        return reply(self.begin(data, **parameters)).json()["result"]

    def requests(self):
        return self.request("/health").json()["requests"]

    def wait_for_requests(self, count):
        deadline = time.monotonic() + 120
        while self.requests() != count:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def reply(connection):
    with closing(connection):
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())


@contextmanager
def serving(*arguments, **options):
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            said = ""
            while not (ready := re.search(rf"http://{HOST}:(\d+)", said)):
                said += (line := process.stderr.readline())
                assert line, said
            yield Server(process, int(ready[1]))
        finally:
            process.kill()
