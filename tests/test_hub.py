"""Models by repository name, against a stand-in for the hub on loopback."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "1" * 40


@pytest.fixture
def hub(format_1):
    files = {file.name: file.read_bytes() for file in (format_1 / "parser").iterdir()}
    tree = [{"type": "file", "path": n, "size": len(c), "oid": COMMIT} for n, c in files.items()]
    about = {"id": "owner/tiny", "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listing = json.dumps(tree if "/tree/" in self.path else about).encode()
            content = files.get(self.path.rpartition("/")[2], listing)
            self.send_response(200 if "owner/tiny" in self.path else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_is_fetched_and_cached(run, hub, tmp_path, format_1):
    env = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "NO_PROXY": "127.0.0.1",
    }
    expected = run("parse", "-m", format_1 / "parser", stdin="Ann sings.").stdout
    assert run("parse", "-m", "owner/tiny", stdin="Ann sings.", env=env).stdout == expected
    assert "Check the name" in run("parse", "-m", "owner/other", env=env, status=1).stderr
    env["HF_HUB_OFFLINE"] = "1"
    assert run("parse", "-m", "owner/tiny", stdin="Ann sings.", env=env).stdout == expected
    assert "your connection" in run("parse", "-m", "owner/other", env=env, status=1).stderr
