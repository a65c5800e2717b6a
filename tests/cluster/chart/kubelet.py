"""A stand-in for the kubelet that really runs a Pod's command, under the Pod's own ServiceAccount.

The real Job controller makes the Pods and judges the Jobs, and logs reach Helm through the API server, as on
a cluster. What is missing is the container: the command is looked up in this checkout, not in the image.
"""

import os
import shutil
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.objects import ref
from tests.cluster.harness.programs import free_port
from tests.cluster.harness.waiting import PATIENCE

NODE = "stand-in"


class Kubelet:
    """Runs every Pod once. `logs` has their output by (namespace, name)."""

    def __init__(self, cluster):
        self._cluster, self._kube = cluster, cluster.kube
        self.logs = {}
        port = self._serve_logs()
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        self._kube.create(ref("v1", "Node", NODE, status=status))
        cluster.cleanup.callback(self._kube.watch(ref("v1", "Pod"), self._on_event).close)

    def _on_event(self, event, pod):
        if event == "ADDED":
            threading.Thread(target=self._run, args=[pod], daemon=True).start()

    def _run(self, pod):
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        binding = ref("v1", "Binding", name, namespace, target={"kind": "Node", "name": NODE})
        self._kube.send("POST", self._kube.path(pod, subresource="binding"), binding)
        [container] = pod["spec"]["containers"]
        env = {item["name"]: item["value"] for item in container.get("env", []) if "value" in item}
        done = subprocess.run(
            [*container["command"], *container.get("args", [])],
            env={"PATH": os.environ["PATH"]} | self._credentials(pod) | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=PATIENCE,
        )
        self.logs[namespace, name] = done.stdout
        with suppress(ApiError):  # The Pod may be gone by now.
            self._kube.patch(
                pod, {"status": {"phase": "Failed" if done.returncode else "Succeeded"}}, "status"
            )

    def _credentials(self, pod):
        """Write what a kubelet would mount, and return the variables that say where it is."""
        account = ref("v1", "ServiceAccount", pod["spec"]["serviceAccountName"], pod["metadata"]["namespace"])
        issued = self._kube.send("POST", self._kube.path(account, subresource="token"), {"spec": {}}).json()
        folder = self._cluster.folder / "pods" / pod["metadata"]["uid"]
        folder.mkdir(parents=True)
        (folder / "token").write_text(issued["status"]["token"])
        shutil.copy(self._cluster.certificates / "ca.crt", folder)
        server = urlsplit(self._kube.server)
        return {
            "KUBERNETES_SERVICE_HOST": server.hostname,
            "KUBERNETES_SERVICE_PORT": str(server.port),
            "SERVICE_ACCOUNT_DIR": str(folder),
        }

    def _serve_logs(self):
        logs = self.logs

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                _, _, namespace, name, _ = urlsplit(self.path).path.split("/")
                self.send_response(200)
                self.send_header("Content-Length", str(len(logs[namespace, name])))
                self.end_headers()
                self.wfile.write(logs[namespace, name])

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", free_port()), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._cluster.certificates / "tls.crt", self._cluster.certificates / "tls.key")
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._cluster.cleanup.callback(server.server_close)
        self._cluster.cleanup.callback(server.shutdown)
        return server.server_port
