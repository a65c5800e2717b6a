"""Git repositories on disk, and a server for Flux, which cannot read a file:// URL."""

import os
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from function.cli.yaml_text import dump
from tests.cluster.harness.programs import free_port

BRANCH = "main"
ENV = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}


class Repository:
    """A work tree that the engines fetch from directly, so a commit is also a push."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.revision = ""
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch", BRANCH)

    def write(self, path: str, content: str | Iterable[dict[str, Any]]) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else dump(content))

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("-c", "user.name=Tests", "-c", "user.email=tests@example.com", "commit", "--message=Change")
        self.revision = self.git("rev-parse", "HEAD")

    def git(self, *arguments: str) -> str:
        done = subprocess.run(
            ["git", *arguments], cwd=self.folder, env=ENV, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()


@contextmanager
def serving(root: Path) -> Iterator[str]:
    """Serve each repository under a folder, read-only and on loopback. Yields the folder's URL."""

    class Backend(BaseHTTPRequestHandler):
        def answer(self) -> None:
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(["git", "http-backend"], env=ENV | request, input=body, capture_output=True)
            head, _, content = done.stdout.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            self.send_response(int(headers.pop("Status", "200")[:3]))
            for name, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_: Any) -> None:
            """A failed fetch shows in the GitRepository's status."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", free_port()), Backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
