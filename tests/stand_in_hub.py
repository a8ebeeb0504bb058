"""A stand-in for the Hugging Face hub, on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "1" * 40


@contextmanager
def hub_with(folder):
    """Serves a folder as owner/tiny. Yields the settings that lead there, and the files fetched."""
    files, fetched = {file.name: file.read_bytes() for file in folder.iterdir()}, []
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
            if self.command == "GET":
                fetched.append(self.path.rpartition("/")[2])
                self.wfile.write(content)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            {
                "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "NO_PROXY": "127.0.0.1",
            },
            fetched,
        )
        server.shutdown()
