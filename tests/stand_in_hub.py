"""A stand-in for the Hugging Face hub, on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "1" * 40


@dataclass
class Faults:
    """A test may change these while the hub runs."""

    status: int | None = None
    """The answer to every request."""
    budget: int | None = None
    """How many more bytes of files it sends before each connection breaks."""
    breaks_after: int | None = None
    """How many bytes of a file one connection carries."""
    ignores_ranges: bool = False
    sent: list[int] = field(default_factory=list)
    """The size of each piece of a file that it has sent."""


@contextmanager
def hub_with(folder, faults=None):
    """Serves a folder as owner/tiny. Yields the settings that lead there, and the files fetched."""
    files, fetched = {file.name: file.read_bytes() for file in folder.iterdir()}, []
    tree = [{"type": "file", "path": n, "size": len(c), "oid": COMMIT} for n, c in files.items()]
    about = {"id": "owner/tiny", "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
    faults = faults or Faults()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]
            content = files.get(name, json.dumps(tree if "/tree/" in self.path else about).encode())
            wanted = "" if faults.ignores_ranges else self.headers.get("Range", "")
            start = int(wanted.removeprefix("bytes=").partition("-")[0] or 0)
            is_found = "owner/tiny" in self.path
            self.send_response(faults.status or (404 if not is_found else 206 if wanted else 200))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            if self.command == "GET":
                fetched.append(name)
                self.wfile.write(self.cut(content[start:]) if name in files else content)

        do_HEAD = do_GET

        def cut(self, content):
            content = content[: faults.breaks_after][: faults.budget]
            if faults.budget is not None:
                faults.budget -= len(content)
            faults.sent.append(len(content))
            return content

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield (
            {
                "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "NO_PROXY": "127.0.0.1",
            },
            fetched,
        )
        server.shutdown()
