"""A small Kubernetes client. Anything with apiVersion, kind and metadata names an object."""

import json
import os
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlencode

import urllib3
import yaml

from tests.cluster.harness.objects import is_true, ref, title
from tests.cluster.harness.programs import tool
from tests.cluster.harness.waiting import PATIENCE, until

# The server answers 429 until its cache of a new kind is warm.
WHEN_BUSY = urllib3.Retry(30, connect=0, read=0, other=0, allowed_methods=None, status_forcelist=[429])


class ApiError(Exception):
    """The API server's refusal."""

    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status, self.message = status, message


class Kube:
    """One identity's connection to the API server."""

    def __init__(self, server, authority, token, kubeconfig):
        self.server, self.kubeconfig = server, kubeconfig
        self._headers = {"Authorization": f"Bearer {token}"}
        self._pool = urllib3.PoolManager(maxsize=64, ca_certs=str(authority), retries=WHEN_BUSY)
        self._resources = {}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [
                {"name": "it", "cluster": {"server": server, "certificate-authority": str(authority)}}
            ],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        kubeconfig.write_text(json.dumps(config))
        kubeconfig.chmod(0o600)

    def send(self, method, path, body=None, *, content_type="application/json", stream=False, **query):
        """Make one request and return the raw response, whose headers hold any warnings."""
        response = self._pool.request(
            method,
            f"{self.server}{path}?{urlencode({k: v for k, v in query.items() if v is not None})}",
            body=None if body is None else json.dumps(body),
            headers=self._headers | {"Content-Type": content_type},
            preload_content=not stream,
            timeout=None if stream else PATIENCE,
        )
        if response.status >= 400:
            is_json = "json" in response.headers.get("Content-Type", "")
            raise ApiError(response.status, response.json()["message"] if is_json else response.data.decode())
        return response

    def path(self, obj, *, collection=False, subresource=None):
        version, metadata = obj["apiVersion"], obj["metadata"]
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        resource = until(lambda: self._discover(root, obj["kind"]), f"{version} to serve {obj['kind']}", 60)
        scope = (
            ["namespaces", metadata["namespace"]]
            if resource["namespaced"] and "namespace" in metadata
            else []
        )
        name = None if collection else metadata.get("name")
        return "/".join(filter(None, [root, *scope, resource["name"], name, subresource]))

    def _discover(self, root, kind):
        if (root, kind) not in self._resources:
            with suppress(ApiError):
                served = self.send("GET", root).json()["resources"]
                self._resources |= {(root, r["kind"]): r for r in served if "/" not in r["name"]}
        return self._resources.get((root, kind))

    def get(self, obj):
        """Return the stored object, or None."""
        try:
            return self.send("GET", self.path(obj)).json()
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def list(self, api_version, kind, namespace=None, labels=None):
        path = self.path(ref(api_version, kind, namespace=namespace))
        items = self.send("GET", path, labelSelector=labels).json()["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in items]

    def apply(self, obj, manager="tests", **query):
        """Apply on the server, refusing unknown fields. Pass dryRun="All" to ask admission only."""
        query = {"fieldManager": manager, "force": "true", "fieldValidation": "Strict", **query}
        return self.send(
            "PATCH", self.path(obj), obj, content_type="application/apply-patch+yaml", **query
        ).json()

    def apply_all(self, objects):
        """Apply in order, and wait until any CRDs and XRDs among them are served."""
        stored = [self.apply(obj) for obj in objects]
        for obj in stored:
            if obj["kind"] in ("CustomResourceDefinition", "CompositeResourceDefinition"):
                self.wait(obj, lambda found: is_true(found, "Established"), "established")
        return stored

    def create(self, obj, **query):
        return self.send("POST", self.path(obj, collection=True), obj, **query).json()

    def replace(self, obj, **query):
        return self.send("PUT", self.path(obj), obj, **query).json()

    def patch(self, obj, changes, subresource=None, **query):
        """Send a merge patch, in which None removes a field."""
        path = self.path(obj, subresource=subresource)
        return self.send("PATCH", path, changes, content_type="application/merge-patch+json", **query).json()

    def delete(self, obj, propagation="Background", **query):
        """Ask for deletion, without waiting for it. An object that is already gone is no error."""
        try:
            self.send("DELETE", self.path(obj), propagationPolicy=propagation, **query)
        except ApiError as error:
            if error.status != 404:
                raise

    def wait(self, obj, check, what="as expected", timeout=PATIENCE):
        """Return the object once it exists and passes the check."""

        def passing():
            found = self.get(obj)
            return found if found and check(found) else None

        return until(passing, lambda: f"{title(obj)} to be {what}:\n{self._describe(obj)}", timeout, 0.7)

    def wait_gone(self, obj, timeout=PATIENCE):
        until(lambda: not self.get(obj), lambda: f"{title(obj)} to go:\n{self._describe(obj)}", timeout, 0.7)

    def _describe(self, obj):
        found = self.get(obj)
        if found:
            found["metadata"].pop("managedFields", None)
        return yaml.safe_dump(found and {key: found.get(key) for key in ("metadata", "status")}, width=200)

    def watch(self, obj, on_event=None):
        """Follow one object, or a collection if it has no name, from its present state on."""
        return Watch(self, obj, on_event)

    def run(self, program, *arguments, stdin=None, check=True, timeout=PATIENCE):
        """Run kubectl, helm or another installed tool under this identity."""
        done = subprocess.run(
            [tool(program), *map(str, arguments)],
            env=os.environ | self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not (check and done.returncode), f"{program} {arguments} failed:\n{done.stdout}{done.stderr}"
        return done

    @property
    def env(self):
        return {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.kubeconfig.parent / "kube-cache"),
        }


class Watch:
    """Every version that the API server stores, passed to `on_event(type, object)` or kept in `versions`."""

    def __init__(self, kube, obj, on_event):
        self.versions = []
        self._on_event = on_event or (lambda _, version: self.versions.append(version))
        self._kube, self._path = kube, kube.path(obj, collection=True)
        self._type = {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
        name = obj["metadata"].get("name")
        self._selector = name and f"metadata.name={name}"
        self._closed, self._version, self._error = threading.Event(), None, None
        # Connected before returning, so that nothing the caller does next can be missed.
        self._response = self._connect()
        threading.Thread(target=self._follow, daemon=True).start()

    def _connect(self):
        if not self._version:
            listed = self._kube.send("GET", self._path, fieldSelector=self._selector).json()
            self._version = listed["metadata"]["resourceVersion"]
            for item in listed["items"]:
                self._on_event("ADDED", self._type | item)
        query = {"watch": "true", "fieldSelector": self._selector, "resourceVersion": self._version}
        return self._kube.send("GET", self._path, stream=True, **query)

    def _follow(self):
        while not self._closed.is_set():
            # The server ends a watch when its CRD changes or goes; carry on from the last version seen.
            with suppress(urllib3.exceptions.HTTPError, ApiError):
                self._response = self._response or self._connect()
                self._read(self._response)
            self._response = None
            self._closed.wait(0.5)

    def _read(self, response):
        for line in response:
            if self._closed.is_set():
                return
            event = json.loads(line)
            if event["type"] == "ERROR":
                self._version, self._error = None, event["object"]["message"]
                return
            self._version = event["object"]["metadata"]["resourceVersion"]
            self._on_event(event["type"], event["object"])

    def close(self):
        self._closed.set()
        if response := self._response:
            with suppress(OSError, RuntimeError, ValueError):  # It has ended by itself.
                response.shutdown()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        assert not self._error, f"the watch may have missed versions: {self._error}"
