"""The provider as a controller: it watches every managed kind and queues passes over their objects."""

import threading
import time
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from botocore.exceptions import ClientError

from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.objects import ref
from tests.cluster.harness.provider.faults import Faults
from tests.cluster.harness.provider.reconciler import Memory, Pass
from tests.cluster.harness.provider.service import CloudError

WORKERS = 4


class Write(NamedTuple):
    """A change that was made in a cloud."""

    verb: str
    kind: str
    name: str


class Provider:
    """Runs in threads of the test process, so tests can reach into its clouds.

    The real one polls every ten minutes. This one looks again only when an object changes, when
    something failed, or on `poll`.
    """

    def __init__(self, kube, clouds):
        self.kube, self.faults = kube, Faults(self.poll)
        self.clouds = {cloud.name: cloud for cloud in clouds}
        self.writes = defaultdict(list)  # By namespace.
        self._services = {(s.group, s.kind): s for cloud in clouds for s in cloud.services}
        self._objects, self._memories, self._due, self._busy = {}, defaultdict(Memory), {}, set()
        self._changed, self._stopped, self._bugs = threading.Condition(), False, []

    def __enter__(self):
        kinds = [ref(f"{group}/v1beta1", kind) for group, kind in self._services]
        with ThreadPoolExecutor(len(kinds)) as pool:  # Each waits a second for the server's cache.
            self._watches = list(pool.map(lambda kind: self.kube.watch(kind, self._on_event), kinds))
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(WORKERS)]
        for worker in self._workers:
            worker.start()
        return self

    def __exit__(self, *_):
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()
        for watch in self._watches:
            watch.close()
        assert not self._bugs, f"the stand-in provider has a bug:\n{self._bugs[0]}"

    def poll(self, namespace):
        """Look at the cloud again for everything in a namespace."""
        with self._changed:
            for obj in self.objects(namespace):
                self._queue(obj["metadata"]["uid"], 0)

    def objects(self, namespace):
        """Return the managed resources in a namespace, as the watches last showed them."""
        with self._changed:
            return [obj for obj in self._objects.values() if obj["metadata"]["namespace"] == namespace]

    def running(self, namespace, verb, kind=None):
        """Tell whether such an operation has begun and not yet reached the cloud."""
        with self._changed:
            objects = [obj for obj in self.objects(namespace) if kind in (None, obj["kind"])]
            operations = [self._memories[obj["metadata"]["uid"]].operation for obj in objects]
        return any(operation and operation[0] == verb for operation in operations)

    def call(self, verb, service, obj, managed):
        if message := self.faults.error(verb, obj):
            raise CloudError(message)
        with service.cloud.lock:
            try:
                result = getattr(service, verb)(managed)
            except ClientError as error:
                raise CloudError(error) from error
        if verb != "read":
            self.writes[obj["metadata"]["namespace"]].append(Write(verb, service.kind, service.key(managed)))
        return result

    def store(self, obj, subresource=None):
        path = self.kube.path(obj, subresource=subresource)
        stored = self.kube.send("PUT", path, obj, fieldManager="provider").json()
        with self._changed:
            if obj["metadata"]["uid"] in self._objects:
                self._remember(stored)
        return stored

    def _remember(self, obj):
        uid = obj["metadata"]["uid"]
        versions = (self._objects.get(uid, obj), obj)
        self._objects[uid] = max(versions, key=lambda version: int(version["metadata"]["resourceVersion"]))

    def _on_event(self, event, obj):
        uid = obj["metadata"]["uid"]
        with self._changed:
            known = self._objects.get(uid)
            if event == "DELETED":
                self._objects.pop(uid, None)
                self._memories.pop(uid, None)
                return
            self._remember(obj)
            if self._objects[uid] is not known:  # Otherwise it is the echo of our own write.
                self._queue(uid, 0)

    def _queue(self, uid, delay):
        due = time.monotonic() + delay
        self._due[uid] = min(due, self._due.get(uid, due))
        self._changed.notify()

    def _next(self):
        with self._changed:
            while not self._stopped:
                due, uid = min(
                    ((t, u) for u, t in self._due.items() if u not in self._busy), default=(None, None)
                )
                if uid and due <= time.monotonic():
                    del self._due[uid]
                    if uid in self._objects:
                        self._busy.add(uid)
                        return self._objects[uid], self._memories[uid]
                else:
                    self._changed.wait(due and due - time.monotonic())
        return None

    def _work(self):
        while work := self._next():
            obj, memory = work
            again = self._reconcile(obj, memory)
            with self._changed:
                self._busy.remove(obj["metadata"]["uid"])
                if again is not None:
                    self._queue(obj["metadata"]["uid"], again)
                self._changed.notify()

    def _reconcile(self, obj, memory):
        if self.faults.frozen(obj):
            return None
        service = self._services[obj["apiVersion"].partition("/")[0], obj["kind"]]
        try:
            return Pass(self, service, obj, memory).run()
        except ApiError as error:
            # A conflict is routine; anything else is admission or RBAC, which a test may soon lift.
            return 0.1 if error.status == 409 else 1
        except Exception:
            self._bugs.append(traceback.format_exc())
            print(self._bugs[-1])
            return None
