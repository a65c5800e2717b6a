"""An HTTP server on loopback that hands a program's requests to this process's moto."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from botocore.awsrequest import AWSRequest

from tests.cluster.harness.programs import add_host, free_port
from tests.cluster.harness.provider.aws.api import signed_for
from tests.cluster.harness.provider.aws.common import ACCOUNT

HOST = "moto.test"


@contextmanager
def serving(answer):
    """Give the URL of a server whose every request goes to `answer`."""
    add_host(HOST)
    add_host(f"{ACCOUNT}.{HOST}")  # S3 Control puts the account in front of any endpoint.
    with ThreadingHTTPServer(("127.0.0.1", free_port()), Handler) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        host = self.host_at_aws()
        request = AWSRequest(self.command, f"https://{host}{self.path}", dict(self.headers) | {"Host": host})
        request.data = sent
        status, headers, body = self.server.answer(request.prepare())
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in ("content-length", "status"):
                self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay  # noqa: N815 - the base class's names

    def host_at_aws(self):
        """Return the host name by which moto picks a service. Nothing connects to it."""
        region, service = signed_for(self.headers)
        if self.headers["Host"].startswith(ACCOUNT):
            return f"{ACCOUNT}.s3-control.{region}.amazonaws.com"
        return "iam.amazonaws.com" if service == "iam" else f"{service}.{region}.amazonaws.com"

    def handle(self):
        with suppress(ConnectionError):  # The program was stopped.
            super().handle()
