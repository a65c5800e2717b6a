"""Runs the program, and gives tests the same hold on it as they have on the stand-in."""

import threading
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress

from tests.cluster.harness.core import NAMESPACE
from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.objects import dig, ref
from tests.cluster.harness.programs import free_port
from tests.cluster.harness.provider.aws.api import parse
from tests.cluster.harness.provider.base import Provider, Write
from tests.cluster.harness.provider.faults import Faults
from tests.cluster.harness.provider.real import PROGRAM, audit, endpoint, needs_stand_in
from tests.cluster.harness.provider.real.subjects import subjects, verb_of

CONFIG = ref("aws.m.upbound.io/v1beta1", "ClusterProviderConfig", "default")
KEYS = "[default]\naws_access_key_id = moto\naws_secret_access_key = moto\n"


class CloudFaults(Faults):
    def freeze(self, namespace, kind=None):
        needs_stand_in("a real one cannot be frozen for one namespace; `stopped` stops it for all")


class RealProvider(Provider):
    """Its faults act on its requests to moto. Its log is provider-aws.log, beside the cluster's others."""

    def __init__(self, cluster, aws):
        super().__init__(cluster.kube, [aws])
        self.faults = CloudFaults(self.poll)
        self._cluster, self._api, self._held = cluster, aws.api, []
        self._cleanup, self._health_port = ExitStack(), free_port()
        self._stops, self._stopping = 0, threading.Lock()

    def __enter__(self):
        super().__enter__()
        self._configure(self._cleanup.enter_context(endpoint.serving(self._answer)))
        flags = [
            "--debug",
            "--certs-dir=",  # No conversion webhooks: the namespaced kinds have one version.
            f"--metrics-bind-address=127.0.0.1:{free_port()}",
            f"--health-probe-bind-addr=127.0.0.1:{self._health_port}",
        ]
        env = self.kube.env | {"AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": "*", "no_proxy": "*"}
        self.process = self._cluster.start("provider-aws", [PROGRAM, *flags], env)
        self._cleanup.callback(self.process.stop)
        self.process.wait_until(
            lambda: dig(self.kube.get(CONFIG), "metadata", "finalizers"), "its controllers"
        )
        return self

    def __exit__(self, *_):
        self._cleanup.close()
        super().__exit__()

    def _configure(self, url):
        self._cluster.namespace(NAMESPACE)
        secret = {"namespace": NAMESPACE, "name": "moto", "key": "keys"}
        spec = {
            "credentials": {"source": "Secret", "secretRef": secret},
            "endpoint": {
                "url": {"type": "Static", "static": url},
                "services": ["s3", "s3control", "iam", "sts", "rds", "elasticache"],
                "hostnameImmutable": True,
            },
            "s3_use_path_style": True,
            "skip_metadata_api_check": True,
        }
        self.kube.apply(ref("v1", "Secret", "moto", NAMESPACE, stringData={"keys": KEYS}))
        self.kube.apply(CONFIG | {"spec": spec})

    def cloud(self, name):
        if name != "aws":
            needs_stand_in(f"only it has {name}")
        return super().cloud(name)

    @contextmanager
    def stopped(self, namespace):
        with self._stopping:
            self._stops += 1
            self.process.stop()
        try:
            yield
        finally:
            with self._stopping:
                self._stops -= 1
                if not self._stops:
                    self.process.start().wait_for_port(self._health_port)

    def refused_usages(self, namespace):
        return audit.refused_usages(self._cluster.folder, namespace)

    def poll(self, namespace):
        self._annotate(namespace, {"holdfast.test/poll": uuid.uuid4().hex})

    def abandon(self, namespace):
        self._annotate(namespace, {"crossplane.io/paused": "true"})

    def _annotate(self, namespace, annotations):
        for obj in self.objects(namespace):
            with suppress(ApiError):  # It was on its way out.
                self.kube.patch(obj, {"metadata": {"annotations": annotations}})

    def running(self, namespace, verb, kind=None):
        return any(
            (obj["metadata"]["namespace"], held) == (namespace, verb) and kind in (None, obj["kind"])
            for held, obj in list(self._held)
        )

    def _answer(self, request):
        call = parse(request)
        operations = [(verb_of(call, obj), obj) for obj in subjects(call, self.objects())]
        if call.writes:
            for operation in operations:
                self._hold(operation)
        refusal = next(filter(None, (self.faults.error(*operation) for operation in operations)), None)
        response = self._api.answer(request, refusal)
        if call.writes and response[0] < 300:
            for verb, obj in operations:
                self.writes[obj["metadata"]["namespace"]].append(Write(verb, obj["kind"], call.resource))
        return response

    def _hold(self, operation):
        started = time.monotonic()
        self._held.append(operation)
        while time.monotonic() < started + self.faults.delay(*operation):
            time.sleep(0.1)
        self._held.remove(operation)
