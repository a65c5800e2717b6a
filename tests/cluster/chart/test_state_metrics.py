"""Real kube-state-metrics, with the chart's configuration and only the chart's rights."""

import pytest
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from function.api.names import GROUP
from function.kinds.registry import CLAIM_KINDS
from tests.cluster.chart import bare, helm, samples
from tests.cluster.harness.programs import free_port, tool
from tests.cluster.harness.waiting import until

NAMESPACE = "measured"
PARTS = ("s3.aws/Bucket", "sqs.aws/Queue", "pubsub.gcp/Topic", "pubsub.gcp/Subscription", *samples.NAMESPACED)


@pytest.fixture(scope="module")
def kinds_with(bare_cluster):
    """Give a function that returns the kinds for which a metric has a series with the value 1."""
    objects = helm.render(
        "--show-only=templates/monitoring/state-metrics.yaml", monitoring={"stateMetrics": {"enabled": True}}
    )
    bare_cluster.kube.apply_all(objects)
    config, port = bare_cluster.folder / "state-metrics.yaml", free_port()
    config.write_text(helm.of_kind(objects, "ConfigMap")["holdfast-state-metrics"]["data"]["config.yaml"])
    account = bare_cluster.service_account(helm.NAMESPACE, "holdfast-state-metrics")
    flags = [
        *("--custom-resource-state-only", f"--custom-resource-state-config-file={config}"),
        *("--host=127.0.0.1", f"--port={port}", "--telemetry-host=127.0.0.1"),
        *(f"--telemetry-port={free_port()}", f"--kubeconfig={account.kubeconfig}"),
    ]
    process = bare_cluster.start("state-metrics", [tool("kube-state-metrics"), *flags]).wait_for_port(port)

    def kinds_with(metric, **labels):
        text = urllib3.request("GET", f"http://127.0.0.1:{port}/metrics").data.decode()
        wanted = {"namespace": NAMESPACE, **labels}.items()
        return {
            sample.labels["kind"]
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == metric and sample.value == 1 and wanted <= sample.labels.items()
        }

    yield kinds_with
    process.stop()


def test_every_kind_of_claim_is_reported_with_its_phase_and_owner(bare_cluster, kinds_with):
    for kind in CLAIM_KINDS:
        bare.claim(bare_cluster.kube, kind, NAMESPACE, "stuck", status={"phase": "Stalled"})

    def stalled():
        return kinds_with("holdfast_claim_phase", phase="Stalled", owner="payments")

    until(lambda: stalled() == set(CLAIM_KINDS), lambda: f"every kind, not only {stalled()}")
    assert kinds_with("holdfast_claim_phase", phase="Ready") == set()


def test_a_queues_parts_are_reported_like_a_buckets(bare_cluster, kinds_with):
    bare_cluster.namespace(NAMESPACE)
    metadata = {"namespace": NAMESPACE, "labels": {f"{GROUP}/lifecycle": "data"}}
    synced = {
        "type": "Synced",
        "status": "True",
        "reason": "Test",
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }
    for kind in PARTS:
        part = bare_cluster.kube.apply(samples.managed(kind, spec=samples.OBSERVE, metadata=metadata))
        bare_cluster.kube.patch(part, {"status": {"conditions": [synced]}}, "status")

    def reported():
        return kinds_with("holdfast_part_synced", lifecycle="data")

    wanted = {kind.partition("/")[2] for kind in PARTS}
    until(lambda: reported() == wanted, lambda: f"every part, not only {reported()}")
